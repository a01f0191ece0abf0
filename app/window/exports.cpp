#include "app/window/exports.h"

#include "app/files/files.h"
#include "app/window/documents.h"
#include "core/convert/converter.h"
#include "views/common/saving.h"
#include "views/controls/activity.h"

#include <QFileDialog>

namespace tilescope::window {
namespace {

using views::complain;
using views::toQt;

constexpr int mostPathsShown = 8;

QString listed(const QStringList& lines) {
  const qsizetype more = lines.size() - mostPathsShown;
  return lines.mid(0, mostPathsShown).join('\n') + (more > 0 ? QString("\nand %1 more").arg(more) : "");
}

/// The deepest folder that holds every document on disk, with its last slash.
QString commonFolder(const Documents& documents) {
  QString common;
  for (int place = 0; place < documents.count(); ++place) {
    const Document& document = documents.at(place);
    if (!document.isOnDisk()) continue;
    if (common.isEmpty()) common = document.path().section('/', 0, -2) + "/";
    while (!document.path().startsWith(common)) common = common.section('/', 0, -3) + "/";
  }
  return common;
}

} // namespace

Exports::Exports(Documents& documents, views::Activity& activity, QWidget* window)
    : documents_(documents), activity_(activity), window_(window) {
  QObject::connect(&job_, &views::LatestJob::failed, window,
                   [this](const QString& why) { complain(window_, "Could not export: " + why); });
}

std::optional<QString> Exports::askForModule(const QString& stem) {
  return views::askForPath(window_, "Export Python",
                           QFileInfo(documents_.current()->path()).dir().filePath(stem + ".py"), {"py"});
}

void Exports::exportFile() {
  const views::Subject subject = documents_.current()->subject(); // The file may be reloaded while the dialog is open.
  if (const auto path = askForModule(QFileInfo(subject.path).completeBaseName()))
    write({{*path, subject.conversion->code}}, *path);
}

void Exports::exportKernel() {
  const views::Subject subject = documents_.current()->subject();
  if (!subject.kernel->isConverted())
    return complain(window_, toQt(subject.kernel->fullName()) + " was refused, so it has no code to export.");
  const auto path = askForModule(toQt(subject.kernel->pythonName));
  if (!path) return;
  ConvertOptions options = *subject.options;
  options.kernels = {subject.kernel->fullName()};
  job_.start(
      [options,
       source = SourceText{subject.text.toStdString(), subject.path.toStdString()}](const std::stop_token& stop) {
        ConvertOptions withLaunch = options;
        if (!options.launch && source.path.starts_with('/'))
          withLaunch.launch = files::launchFileOf(source.path).value_or(std::nullopt);
        return Converter().convert(source, withLaunch, stop);
      },
      [this, path](const Conversion& alone) {
        if (!alone.code.empty()) return write({{*path, alone.code}}, *path);
        const std::vector<Diagnostic> found = alone.allDiagnostics();
        complain(window_,
                 "Could not convert the kernel by itself: " + toQt(found.empty() ? "" : found.front().message));
      });
}

bool Exports::areAllConverted() {
  QStringList behind;
  for (int place = 0; place < documents_.count(); ++place) {
    const Document& document = documents_.at(place);
    if (!document.isIdle() || document.freshness() == views::Freshness::Stopped) behind << document.name();
  }
  if (!behind.isEmpty()) complain(window_, "These files have not been converted and checked yet:\n" + listed(behind));
  return behind.isEmpty();
}

void Exports::exportAll() {
  if (!areAllConverted()) return;
  const QString sources = commonFolder(documents_);
  const QString folder = QFileDialog::getExistingDirectory(window_, "Export Python into", sources);
  if (folder.isEmpty() || !areAllConverted()) return;
  std::vector<Output> outputs;
  QSet<QString> taken;
  for (int place = 0; place < documents_.count(); ++place) {
    const Document& document = documents_.at(place);
    if (document.latest()->code.empty()) continue;
    const QString name = folder + "/" + document.path().mid(document.isOnDisk() ? sources.size() : 0);
    const QFileInfo file(name);
    QString stem = file.path() + "/" + file.completeBaseName();
    while (taken.contains(stem)) stem += "_" + file.suffix();
    taken.insert(stem);
    outputs.push_back({stem + ".py", document.latest()->code});
  }
  if (outputs.empty()) return complain(window_, "No open file has a kernel that could be converted.");
  write(std::move(outputs), {});
}

void Exports::write(std::vector<Output> outputs, const QString& agreed) {
  QStringList existing;
  for (const Output& output : outputs) {
    const QString real = QFileInfo(output.path).canonicalFilePath();
    if (documents_.find(real) >= 0)
      return complain(window_, output.path + " is an open source file. Export under another name.");
    if (!real.isEmpty() && output.path != agreed) existing << output.path;
  }
  if (!existing.isEmpty() &&
      views::ask(window_, QMessageBox::Warning, "These files exist. Replace them?\n" + listed(existing),
                 QMessageBox::Yes | QMessageBox::No) != QMessageBox::Yes)
    return;

  const QString done = "Wrote " + (outputs.size() > 1 ? QString("%1 files").arg(outputs.size())
                                                      : QFileInfo(outputs.front().path).fileName());
  job_.start(
      [outputs = std::move(outputs)](const std::stop_token& stop) {
        QStringList failures;
        for (const Output& output : outputs) {
          if (stop.stop_requested()) break;
          QDir().mkpath(QFileInfo(output.path).path());
          const auto written = files::writeAtomically(output.path.toStdString(), output.text);
          if (!written) failures << output.path + ": " + toQt(written.error());
        }
        return failures;
      },
      [this, done](const QStringList& failures) {
        if (failures.isEmpty()) return activity_.say(done);
        complain(window_, "Could not write\n" + listed(failures));
      });
}

} // namespace tilescope::window
