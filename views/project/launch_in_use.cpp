#include "views/project/launch_in_use.h"

#include "core/base/decoding.h"
#include "core/convert/inputs.h"
#include "core/gallery/gallery.h"
#include "core/os/files.h"
#include "core/project/entries.h"

#include <QFileInfo>

namespace tilescope::views {
namespace {

using Origin = LaunchInUse::Origin;

LaunchInUse read(Origin origin, const std::string& path) {
  const QFileInfo file(toQt(path));
  return {origin, file.fileName(), os::readFile(path).and_then(decodeText).value_or(DecodedText()).text,
          file.path().toStdString()};
}

/// A faulty one counts, so that it can be fixed.
bool covers(const LaunchInUse& launch, const std::string& kernel) {
  if (launch.text.empty()) return false;
  const auto file = sim::parseLaunchFile(launch.text, launch.folder);
  return !file || sim::launchOfKernel(*file, kernel) != nullptr;
}

} // namespace

tl::expected<project::Project, std::string> projectOf(const Subject& subject) {
  const auto& unsaved = subject.options->unsavedEdits;
  return project::projectOf(subject.path.toStdString(), unsaved ? *unsaved : std::vector<project::Edit>());
}

LaunchInUse launchInUse(const Subject& subject) {
  const std::string path = subject.path.toStdString(), kernel = subject.kernel->fullName();
  if (const auto& given = subject.options->launch; given && sim::launchOfKernel(*given, kernel) != nullptr)
    return read(Origin::Option, given->path);
  if (const auto project = projectOf(subject)) {
    const std::vector<project::Item> items = project::itemsOf(*project, path);
    if (const project::Item* launch = project::launchOf(items, kernel))
      return {Origin::Project, "tilescope.json", launch->value, project::folderOf(project->path)};
  }
  std::vector<LaunchInUse> files;
  if (subject.path.startsWith('/'))
    files = {read(Origin::File, largeLaunchPathBeside(path)), read(Origin::File, sim::launchPathBeside(path))};
  else if (const gallery::Entry* example = gallery::find(QFileInfo(subject.path).completeBaseName().toStdString()))
    files = {{Origin::File, "the example's launch", std::string(example->largeLaunch)}};
  const auto found = std::ranges::find_if(files, [&](const LaunchInUse& file) { return covers(file, kernel); });
  return found == files.end() ? LaunchInUse() : *found;
}

} // namespace tilescope::views
