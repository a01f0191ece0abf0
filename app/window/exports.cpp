#include "app/window/exports.h"

#include "app/files/extension_sources.h"
#include "app/files/files.h"
#include "app/window/documents.h"
#include "core/convert/converter.h"
#include "core/convert/inputs.h"
#include "core/port/port.h"
#include "core/report/pytest.h"
#include "core/report/report.h"
#include "views/common/saving.h"
#include "views/controls/activity.h"

#include <QApplication>
#include <QClipboard>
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

SourceText sourceOf(const views::Subject& subject) { return {subject.text.toStdString(), subject.path.toStdString()}; }

/// With the launch file that lies beside the source.
ConvertOptions optionsOf(const views::Subject& subject) {
  ConvertOptions options = *subject.options;
  if (subject.path.startsWith('/')) std::ignore = useLaunchFilesBeside(subject.path.toStdString(), options);
  return options;
}

/// The subject, converted again with only its chosen kernel.
views::Subject aloneOf(const views::Subject& subject, const std::stop_token& stop) {
  ConvertOptions options = optionsOf(subject);
  options.kernels = {subject.kernel->fullName()};
  return {.conversion = std::make_shared<Conversion>(Converter().convert(sourceOf(subject), options, stop)),
          .path = subject.path,
          .text = subject.text,
          .options = std::make_shared<ConvertOptions>(options)};
}

} // namespace

Exports::Exports(Documents& documents, views::Activity& activity, QWidget* window)
    : documents_(documents), activity_(activity), window_(window) {
  QObject::connect(&job_, &views::LatestJob::failed, window,
                   [this](const QString& why) { complain(window_, "Could not export: " + why); });
}

std::optional<QString> Exports::askForModule(const QString& stem) {
  return views::askForName(window_, "Export Python",
                           QFileInfo(documents_.current()->path()).dir().filePath(stem + ".py"), {"py"});
}

std::vector<Exports::Output> Exports::outputsFor(const views::Subject& subject, const QString& path) const {
  std::vector<Output> outputs{{path, output::Kind::Module,
                               [subject](const std::stop_token&, QStringList&) { return subject.conversion->code; }}};
  if (!writesTests_) return outputs;
  const std::string module = path.toStdString();
  outputs.push_back({toQt(report::pytestPath(module)), output::Kind::Test,
                     [subject, module](const std::stop_token& stop, QStringList&) {
                       return report::pytestFile(sourceOf(subject), optionsOf(subject), *subject.conversion, module,
                                                 stop);
                     }});
  return outputs;
}

void Exports::exportFile() {
  const views::Subject subject = documents_.current()->subject();
  if (const auto path = askForModule(QFileInfo(subject.path).completeBaseName()))
    write(outputsFor(subject, *path), {subject});
}

void Exports::copyCode() {
  const views::Subject subject = documents_.current()->subject();
  if (areCurrent({subject})) QApplication::clipboard()->setText(toQt(subject.conversion->code));
}

void Exports::exportKernel() {
  const views::Subject subject = documents_.current()->subject();
  if (!subject.kernel->isConverted())
    return complain(window_,
                    toQt(subject.kernel->fullName()) + " could not be converted, so there is no code to export.");
  const auto path = askForModule(toQt(subject.kernel->pythonName));
  if (!path) return;
  job_.start([subject](const std::stop_token& stop) { return aloneOf(subject, stop); },
             [this, path, subject](const views::Subject& alone) {
               if (!alone.conversion->code.empty()) return write(outputsFor(alone, *path), {subject});
               const std::vector<Diagnostic> found = alone.conversion->allDiagnostics();
               const Diagnostic* error = firstError(found);
               complain(window_, "Could not convert the kernel by itself: " + toQt(error ? error->message : ""));
             });
}

void Exports::report(bool isOnAll) {
  if (!areConverted(isOnAll)) return;
  report::Contents contents{.run = lastRun(), .hidesFolder = true};
  std::vector<views::Subject> subjects;
  for (int place = 0; place < documents_.count(); ++place)
    if (isOnAll || place == documents_.currentPlace()) subjects.push_back(documents_.at(place).subject());
  for (const views::Subject& subject : subjects) contents.files.push_back({subject.text.toStdString(), subject.latest});
  const QFileInfo source(documents_.current()->path());
  const QString name = isOnAll ? commonFolder(documents_) + "report" : source.dir().filePath(source.completeBaseName());
  const auto path = views::askForName(window_, "Write a Report", name + ".html", {"html", "md", "json"});
  if (!path) return;
  const auto format = report::formatOf(path->toStdString());
  if (!format) return complain(window_, "The report's file name must end in .html, .md or .json.");
  write({{*path, report::kindOf(*format),
          [contents, format](const std::stop_token& stop, QStringList& remarks) {
            report::Report made = report::makeReport(contents, *format, stop);
            for (const std::string& sentence : made.leftOut) remarks << toQt(sentence);
            return std::move(made.text);
          }}},
        subjects);
}

bool Exports::areConverted(bool all) {
  QStringList behind;
  for (int place = 0; place < documents_.count(); ++place) {
    const Document& document = documents_.at(place);
    if (!all && place != documents_.currentPlace()) continue;
    if (!document.isIdle() || document.freshness() == views::Freshness::Stopped) behind << document.name();
  }
  if (!behind.isEmpty()) complain(window_, "These files have not been converted and checked yet:\n" + listed(behind));
  return behind.isEmpty();
}

void Exports::exportAll() {
  if (!areConverted(true)) return;
  const QString sources = commonFolder(documents_);
  const QString folder = QFileDialog::getExistingDirectory(window_, "Export Python into", sources);
  if (folder.isEmpty() || !areConverted(true)) return;
  std::vector<Output> outputs;
  std::vector<views::Subject> subjects;
  QSet<QString> taken;
  for (int place = 0; place < documents_.count(); ++place) {
    const Document& document = documents_.at(place);
    if (document.latest()->code.empty()) continue;
    const QString name = folder + "/" + document.path().mid(document.isOnDisk() ? sources.size() : 0);
    const QFileInfo file(name);
    QString stem = file.path() + "/" + file.completeBaseName();
    while (taken.contains(stem)) stem += "_" + file.suffix();
    taken.insert(stem);
    std::ranges::move(outputsFor(subjects.emplace_back(document.subject()), stem + ".py"), std::back_inserter(outputs));
  }
  if (outputs.empty()) return complain(window_, "No open file has a kernel that could be converted.");
  write(std::move(outputs), subjects);
}

void Exports::portExtension() {
  const QString sources = QFileDialog::getExistingDirectory(window_, "Port the Extension in", commonFolder(documents_));
  if (sources.isEmpty()) return;
  for (int place = 0; place < documents_.count(); ++place)
    if (const Document& document = documents_.at(place);
        document.isModified() && document.path().startsWith(sources + "/"))
      return complain(window_, "Save " + document.name() + " first, because a port reads the files on disk.");
  const std::string folder =
      QFileDialog::getExistingDirectory(window_, "Write the Package into", sources).toStdString();
  if (folder.empty()) return;
  // Blocks and tiles in the window are chosen for one kernel.
  const ConvertOptions& own = documents_.current()->options();
  const ConvertOptions options{.includeFolders = own.includeFolders,
                               .defines = own.defines,
                               .architecture = own.architecture,
                               .undefines = own.undefines};
  activity_.say("Porting " + QFileInfo(sources).fileName() + "…");
  job_.start(
      [path = sources.toStdString(), folder, options](const std::stop_token& stop) {
        return files::readExtension({path}).map([&](const std::vector<SourceText>& texts) {
          return port::portExtension(texts, {files::packageNameOf(folder), options}, stop);
        });
      },
      [this, folder, options](const tl::expected<port::Package, std::string>& package) {
        if (package) return writePackage(*package, folder, options);
        complain(window_, "Could not port: " + toQt(package.error()));
      });
}

void Exports::writePackage(const port::Package& package, const std::string& folder, const ConvertOptions& options) {
  if (package.functions.empty())
    return complain(window_, "Could not port: " + toQt(std::string(port::nothingToPort)) + ".");
  output::Writer writer;
  for (const Conversion& file : package.files) writer.protectAll(inputsOf(file, options));
  output::Outcome written = writer.write(folder, package.folder);
  if (!written && written.error().yieldsToForce) {
    if (!views::confirm(window_, toQt(written.error().message) + ".\nReplace it, and any other file of the package?"))
      return;
    writer.force();
    written = writer.write(folder, package.folder);
  }
  if (!written) return complain(window_, written.error());
  const QString summary = toQt(port::summaryOf(package));
  activity_.say(summary.section('\n', 0, 0));
  if (!package.isComplete()) views::showText(window_, "What Was Not Ported", summary);
}

bool Exports::areCurrent(const std::vector<views::Subject>& subjects) {
  QStringList changed;
  for (const views::Subject& subject : subjects) {
    const int place = documents_.find(subject.path);
    if (place < 0) continue;
    Document& document = documents_.at(place);
    document.followDisk();
    if (!document.isIdle() || document.latest() != subject.latest.get()) changed << document.name();
  }
  if (!changed.isEmpty())
    complain(window_, "Nothing was exported, because these files or their dependencies have just changed. Try again "
                      "once they have been converted.\n" +
                          listed(changed));
  return changed.isEmpty();
}

void Exports::write(std::vector<Output> outputs, const std::vector<views::Subject>& subjects) {
  output::Writer writer;
  for (int place = 0; place < documents_.count(); ++place)
    if (const Document& document = documents_.at(place); document.isOnDisk() && document.latest())
      writer.protectAll(inputsOf(*document.latest(), document.options()));
    else if (document.isOnDisk())
      writer.protect(document.path().toStdString());
  QStringList obstacles;
  for (const Output& output : outputs) {
    const output::Outcome allowed = writer.check(output.path.toStdString(), output.kind);
    if (!allowed && !allowed.error().yieldsToForce) return complain(window_, allowed.error());
    if (!allowed) obstacles << toQt(allowed.error().message) + ".";
  }
  if (!obstacles.isEmpty()) {
    if (!views::confirm(window_, listed(obstacles) + (obstacles.size() > 1 ? "\nReplace them?" : "\nReplace it?")))
      return;
    writer.force();
  }
  if (!areCurrent(subjects)) return;

  const QString done = "Wrote " + (outputs.size() > 1 ? QString("%1 files").arg(outputs.size())
                                                      : QFileInfo(outputs.front().path).fileName());
  job_.start(
      [writer, outputs = std::move(outputs)](const std::stop_token& stop) {
        QStringList remarks;
        QStringList failures;
        for (const Output& output : outputs) {
          const auto text = output.make(stop, remarks);
          if (stop.stop_requested()) break;
          if (!text)
            failures << "Could not write " + output.path + ": " + toQt(text.error());
          else if (const auto written = writer.write(output.path.toStdString(), output.kind, *text); !written)
            failures << "Not exported: " + toQt(written.error().message);
        }
        return std::pair(failures, remarks);
      },
      [this, done](const std::pair<QStringList, QStringList>& outcome) {
        const auto& [failures, remarks] = outcome;
        if (failures.isEmpty()) return activity_.say(done + ". " + remarks.join(' '));
        complain(window_, listed(failures));
      });
}

} // namespace tilescope::window
