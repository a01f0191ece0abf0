#pragma once

#include "core/project/edits.h"
#include "views/common/latest_job.h"

#include <QPointer>

#include <deque>

namespace tilescope::window {

class Document;

/// Makes edits to project files in order, off the GUI thread. One that cannot be saved, because the text has no file
/// yet or the folder is read-only, still holds for its document, and is saved with the next.
class ProjectSaver : public QObject {
public:
  explicit ProjectSaver(QObject* parent);
  ~ProjectSaver() override;

  /// Without an edit, it only tries again to save those that are not.
  void make(Document& document, std::optional<project::Edit> edit);

  /// `fault` is empty if all went well.
  std::function<void(const QString& fault, bool wasMade)> answered;

private:
  struct Request {
    QPointer<Document> document;
    std::string path;
    std::optional<project::Edit> edit;
  };

  static std::vector<project::Edit> editsOf(const Request& request);
  void startNext();

  std::deque<Request> waiting_; ///< The first is under way.
  std::unique_ptr<views::LatestJob> job_ = std::make_unique<views::LatestJob>(this);
};

} // namespace tilescope::window
