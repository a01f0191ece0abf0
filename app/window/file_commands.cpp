#include "app/window/file_commands.h"

#include "app/window/documents.h"
#include "app/window/workspace.h"
#include "core/gallery/gallery.h"
#include "views/common/panel_dock.h"
#include "views/common/saving.h"
#include "views/lesson/lesson.h"
#include "views/source/source_editor.h"

#include <QAbstractButton>
#include <QFileDialog>
#include <QMenu>
#include <QMimeData>
#include <QSettings>

namespace tilescope::window {
namespace {

using views::ask;
using views::toQt;

constexpr int mostFailuresShown = 10;
constexpr int mostRecent = 10;

std::vector<std::string> localPaths(const QMimeData& data) {
  std::vector<std::string> paths;
  for (const QUrl& url : data.urls())
    if (url.isLocalFile()) paths.push_back(url.toLocalFile().toStdString());
  return paths;
}

} // namespace

FileCommands::FileCommands(Documents& documents, Workspace& workspace, QSettings& settings, ConvertOptions options)
    : documents_(documents), workspace_(workspace), settings_(settings), options_(std::move(options)),
      opener_(documents, options_, this) {
  opener_.opened = [this] { workspace_.editor()->setFocus(); };
  opener_.failed = [this](const QStringList& failures) {
    const QString more = failures.size() > mostFailuresShown ? "\n…" : "";
    views::complain(workspace_.window(), "Could not open\n" + failures.mid(0, mostFailuresShown).join('\n') + more);
  };
  workspace_.exampleChosen = [this](const QString& name) { openExample(name); };
  workspace_.lessonChosen = [this](int lesson) { openLesson(lesson); };
}

void FileCommands::open(const std::vector<std::string>& paths) {
  for (size_t place = std::min<size_t>(paths.size(), mostRecent); place-- > 0;)
    remember(QFileInfo(toQt(paths[place])).canonicalFilePath());
  opener_.open(paths);
}

QString FileCommands::lastFolder() const {
  const Document* document = documents_.current();
  const QString last =
      document && document->isOnDisk() ? document->path() : settings_.value("recent").toStringList().value(0);
  return last.section('/', 0, -2);
}

void FileCommands::askForFiles() {
  std::vector<std::string> paths;
  for (const QString& path :
       QFileDialog::getOpenFileNames(workspace_.window(), "Open", lastFolder(),
                                     "Kernels (*.cu *.cuh *.hip *.cl *.ocl *.metal);;Headers, host programs and "
                                     "scripts (*.h *.hpp *.cpp *.py *.ipynb);;All files (*)"))
    paths.push_back(path.toStdString());
  open(paths);
}

void FileCommands::askForFolder() {
  const QString folder = QFileDialog::getExistingDirectory(workspace_.window(), "Open Folder", lastFolder());
  if (!folder.isEmpty()) open({folder.toStdString()});
}

void FileCommands::openText(const QByteArray& text) {
  QString name;
  while (name.isEmpty() || documents_.find(name) >= 0) name = QString("untitled%1.cu").arg(++untitledCount_);
  documents_.makeCurrent(documents_.add({name, {}, options_}));
  workspace_.editor()->replaceBytes(text);
  workspace_.editor()->setFocus();
  documents_.current()->hurry();
}

void FileCommands::show(const QString& name, const QByteArray& text, std::string_view launch,
                        const ConvertOptions& options) {
  const int known = documents_.find(name);
  documents_.makeCurrent(known >= 0 ? known : documents_.add({name, text, options, std::string(launch)}));
}

bool FileCommands::openExample(const QString& name) {
  const gallery::Entry* entry = gallery::find(name.toStdString());
  if (entry) show(name + ".cu", QByteArrayView(entry->source).toByteArray(), entry->smallLaunch, options_);
  return entry != nullptr;
}

void FileCommands::openLesson(int lesson) {
  const views::Lesson& chosen = workspace_.lessons()[lesson];
  workspace_.layouts().choose("learn");
  show(chosen.fileName, chosen.kernel, chosen.field("launch").toStdString(), chosen.optionsFrom(options_));
  workspace_.raisePanel("lesson");
  workspace_.raisePanel(chosen.field("panel"));
  workspace_.editor()->setFocus();
}

bool FileCommands::canTake(const QMimeData& data) {
  return data.hasUrls() ? !localPaths(data).empty() : data.hasText();
}

void FileCommands::take(const QMimeData& data) {
  if (data.hasUrls())
    open(localPaths(data));
  else
    openText(data.text().toUtf8().replace("\r\n", "\n"));
}

void FileCommands::remember(const QString& path) {
  if (path.isEmpty()) return;
  QStringList recent = settings_.value("recent").toStringList();
  recent.removeAll(path);
  recent.prepend(path);
  settings_.setValue("recent", recent.mid(0, mostRecent));
}

void FileCommands::fillWithRecent(QMenu& menu) {
  menu.clear();
  for (const QString& path : settings_.value("recent").toStringList())
    menu.addAction(QString(path).replace('&', "&&"), this, [this, path] { open({path.toStdString()}); });
  if (menu.isEmpty()) return menu.addAction("No recent files")->setEnabled(false);
  menu.addSeparator();
  menu.addAction("&Clear the List", this, [this] { settings_.remove("recent"); });
}

bool FileCommands::save(Document& document, bool asksForPath) {
  QWidget* window = workspace_.window();
  const bool keepsPath = document.isOnDisk() && !asksForPath;
  const auto path =
      keepsPath ? document.path() : views::askForPath(window, "Save", document.path(), {"cu", "cuh", "cl", "metal"});
  if (!path) return false;
  if (const QString real = QFileInfo(*path).canonicalFilePath();
      real != document.path() && *path != document.path() &&
      std::max(documents_.find(real), documents_.find(*path)) >= 0) {
    views::complain(window, *path + " is open. Close it first, or save under another name.");
    return false;
  }
  if (keepsPath && !document.format().isExact) {
    views::complain(window, document.name() + " has bytes that are not valid " + toQt(document.format().encoding) +
                                ", and saving would lose them. Use Save As to save the text as it is shown.");
    return false;
  }
  const auto agreesTo = [&](const QString& question) {
    return ask(window, QMessageBox::Warning, question, QMessageBox::Save | QMessageBox::Cancel) == QMessageBox::Save;
  };
  if (const std::string fault = document.encodingFault();
      !fault.empty() && !agreesTo(document.name() + ": " + toQt(fault) +
                                  ".\nSave it as UTF-8? Any text that looks garbled here will stay garbled."))
    return false;
  if (keepsPath && document.hasChangedOnDisk() &&
      !agreesTo(document.name() + " has changed on disk. Overwrite it with this text?"))
    return false;
  output::Outcome saved = document.saveAs(output::Writer(), *path);
  if (!saved && saved.error().yieldsToForce) {
    if (!agreesTo(toQt(saved.error().message) + ". Overwrite it anyway?")) return false;
    saved = document.saveAs(output::Writer(true), *path);
  }
  if (saved)
    remember(QFileInfo(*path).canonicalFilePath());
  else
    views::complain(window, saved.error());
  return saved.has_value();
}

int FileCommands::offerToSave(int place, bool isOneOfMany) {
  Document& document = documents_.at(place);
  document.followDisk();
  if (!document.isModified()) return QMessageBox::Discard;
  documents_.makeCurrent(place);
  const int answer = ask(workspace_.window(), QMessageBox::Question, "Save the changes to " + document.name() + "?",
                         QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel |
                             (isOneOfMany ? QMessageBox::NoToAll : QMessageBox::NoButton));
  return answer == QMessageBox::Save && !save(document, false) ? QMessageBox::Cancel : answer;
}

void FileCommands::closeCurrent() {
  const int place = documents_.currentPlace();
  if (offerToSave(place, false) != QMessageBox::Cancel) documents_.close(place);
}

void FileCommands::closeAll() {
  if (!mayDiscardAll()) return;
  opener_.cancel();
  documents_.makeCurrent(-1);
  while (documents_.count() > 0) documents_.close(documents_.count() - 1);
}

bool FileCommands::mayDiscardAll() {
  int edited = 0;
  for (int place = 0; place < documents_.count(); ++place) edited += documents_.at(place).isModified() ? 1 : 0;
  for (int place = 0; place < documents_.count(); ++place) {
    const int answer = offerToSave(place, edited > 1);
    if (answer == QMessageBox::Cancel || answer == QMessageBox::NoToAll) return answer == QMessageBox::NoToAll;
  }
  return true;
}

} // namespace tilescope::window
