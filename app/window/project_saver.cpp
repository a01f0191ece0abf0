#include "app/window/project_saver.h"

#include "app/window/document.h"
#include "core/project/project_file.h"

namespace tilescope::window {
namespace {

struct Result {
  std::vector<project::Edit> unsaved;
  std::string fault;
  bool wasMade = true;
};

Result trySaving(const std::string& path, const std::vector<project::Edit>& edits) {
  if (const auto sound = project::settingsFor(path, &edits); !sound)
    return {.fault = "Nothing was changed: " + sound.error(), .wasMade = false};
  if (project::placesFor(path).empty()) return {edits};
  const output::Outcome saved = project::save(path, edits);
  return saved ? Result() : Result{edits, "This setting holds only until the file is closed: " + saved.error().message};
}

} // namespace

ProjectSaver::ProjectSaver(QObject* parent) : QObject(parent) {
  connect(job_.get(), &views::LatestJob::failed, this, [this](const QString& why) {
    waiting_.clear();
    answered(why, false);
  });
}

ProjectSaver::~ProjectSaver() {
  job_.reset(); // Waits for the one that is under way, which can safely be made twice.
  for (const Request& request : waiting_) trySaving(request.path, editsOf(request));
}

void ProjectSaver::make(Document& document, std::optional<project::Edit> edit) {
  waiting_.push_back({&document, document.path().toStdString(), std::move(edit)});
  if (waiting_.size() == 1) startNext();
}

std::vector<project::Edit> ProjectSaver::editsOf(const Request& request) {
  const auto unsaved = request.document ? request.document->options().unsavedEdits : nullptr;
  std::vector<project::Edit> edits = unsaved ? *unsaved : std::vector<project::Edit>();
  if (request.edit) edits.push_back(*request.edit);
  return edits;
}

void ProjectSaver::startNext() {
  if (waiting_.empty()) return;
  job_->start([path = waiting_.front().path,
               edits = editsOf(waiting_.front())](const std::stop_token&) { return trySaving(path, edits); },
              [this](Result result) {
                if (Document* document = waiting_.front().document; document != nullptr && result.wasMade) {
                  ConvertOptions options = document->options();
                  options.unsavedEdits = result.unsaved.empty()
                                             ? nullptr
                                             : std::make_shared<std::vector<project::Edit>>(std::move(result.unsaved));
                  document->setOptions(std::move(options));
                }
                waiting_.pop_front();
                answered(views::toQt(result.fault), result.wasMade);
                startNext();
              });
}

} // namespace tilescope::window
