#include "app/window/main_window.h"

#include "app/files/files.h"
#include "app/window/examples.h"
#include "app/window/workspace.h"
#include "views/source/source_editor.h"

#include <QApplication>
#include <QClipboard>
#include <QDockWidget>
#include <QDropEvent>
#include <QFileDialog>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QScreen>
#include <QStackedWidget>

namespace tilescope::window {
namespace {

using views::toQt;

constexpr int maxFailuresShown = 10;

/// Qt's ready-made boxes would read a file's name as markup.
int ask(QWidget* parent, QMessageBox::Icon icon, const QString& text, QMessageBox::StandardButtons buttons) {
  QMessageBox box(icon, "tilescope", text, buttons, parent);
  box.setTextFormat(Qt::PlainText);
  return box.exec();
}

std::vector<std::string> localPaths(const QMimeData& data) {
  std::vector<std::string> paths;
  for (const QUrl& url : data.urls())
    if (url.isLocalFile()) paths.push_back(url.toLocalFile().toStdString());
  return paths;
}

} // namespace

MainWindow::MainWindow(ConvertOptions options)
    : options_(std::move(options)), examples_(loadExamples()),
      open_(command("open", "&Open…", QKeySequence::Open, [this] { askToOpen(); })),
      export_(command("export", "&Export Python…", Qt::CTRL | Qt::Key_E, [this] { exportPython(); })),
      copy_(command("copy", "Copy &Python", Qt::CTRL | Qt::SHIFT | Qt::Key_C,
                    [this] { QApplication::clipboard()->setText(toQt(workspace_->current()->shown()->code)); })),
      pages_(new QStackedWidget(this)), welcome_(new views::WelcomePage(examples_, this)),
      workspace_(new Workspace({open_, export_, copy_}, this)) {
  pages_->addWidget(welcome_);
  pages_->addWidget(workspace_);
  setCentralWidget(pages_);
  buildMenus();
  setAcceptDrops(true);
  qApp->installEventFilter(this);
  resize(QSize(1366, 768).expandedTo(screen()->availableSize() * 0.8));
  if (QApplication::platformName() != "offscreen") resize(size().boundedTo(screen()->availableSize()));

  connect(workspace_, &Workspace::changed, this, &MainWindow::refresh);
  connect(welcome_, &views::WelcomePage::openAsked, this, &MainWindow::askToOpen);
  connect(welcome_, &views::WelcomePage::typingAsked, this, [this] { openText({}, {}); });
  connect(welcome_, &views::WelcomePage::exampleChosen, this,
          [this](int place) { openText(examples_[place].fileName, examples_[place].text); });
  connect(&watcher_, &QFileSystemWatcher::fileChanged, this, [this](const QString& path) {
    watcher_.addPath(path); // A file that was replaced is no longer watched.
    for (int place = 0; place < workspace_->count(); ++place)
      if (workspace_->document(place).path() == path) workspace_->document(place).reload();
  });
  refresh();
}

QAction* MainWindow::command(const QString& name, const QString& text, const QKeySequence& keys,
                             std::function<void()> run) {
  auto* action = new QAction(text, this);
  action->setObjectName(name);
  action->setShortcut(keys);
  connect(action, &QAction::triggered, this, std::move(run));
  return action;
}

void MainWindow::buildMenus() {
  QMenu* file = menuBar()->addMenu("&File");
  file->addAction(command("new", "&New", QKeySequence::New, [this] { openText({}, {}); }));
  file->addAction(open_);
  QMenu* gallery = file->addMenu("E&xamples");
  for (const views::Example& example : examples_)
    gallery->addAction(example.title, this, [this, example] { openText(example.fileName, example.text); });
  file->addSeparator();
  needDocument_ = {
      command("save", "&Save", QKeySequence::Save, [this] { save(*workspace_->current(), false); }),
      command("saveAs", "Save &As…", Qt::CTRL | Qt::SHIFT | Qt::Key_S, [this] { save(*workspace_->current(), true); }),
      command("close", "&Close", Qt::CTRL | Qt::Key_W, [this] {
        if (mayDiscard(workspace_->currentPlace())) workspace_->closeCurrent();
      })};
  file->addActions(needDocument_);
  file->addSeparator();
  file->addActions({export_, copy_});
  file->addSeparator();
  file->addAction(command("quit", "&Quit", Qt::CTRL | Qt::Key_Q, [this] { close(); }));

  QMenu* edit = menuBar()->addMenu("&Edit");
  edit->addAction(command("undo", "&Undo", QKeySequence::Undo, [this] { workspace_->editor()->undo(); }));
  edit->addAction(command("redo", "&Redo", QKeySequence::Redo, [this] { workspace_->editor()->redo(); }));
  needDocument_ << edit->actions();
  edit->addSeparator();
  edit->addAction(command("pasteAsNew", "&Paste as New File", Qt::CTRL | Qt::SHIFT | Qt::Key_V, [this] {
    if (const QMimeData* data = QApplication::clipboard()->mimeData()) takeDrop(*data);
  }));

  QMenu* view = menuBar()->addMenu("&View");
  for (QDockWidget* dock : workspace_->docks()) view->addAction(dock->toggleViewAction());
  view->addSeparator();
  view->addAction(command("resetLayout", "&Reset Layout", {}, [this] { workspace_->resetLayout(); }));
  needDocument_ << view->actions();
}

void MainWindow::refresh() {
  const Document* document = workspace_->current();
  pages_->setCurrentIndex(document ? 1 : 0);
  setWindowTitle(document ? document->name() + "[*] - tilescope" : "tilescope[*]");
  setWindowModified(document && document->isModified());
  for (QAction* action : needDocument_) action->setEnabled(document != nullptr);
  // Only code that is the text's own, and has been through the check, leaves the window.
  const bool hasCode = document && document->freshness() == views::Freshness::Fresh && !document->shown()->code.empty();
  export_->setEnabled(hasCode);
  copy_->setEnabled(hasCode);
}

QStringList MainWindow::open(const std::vector<std::string>& paths) {
  QStringList failures;
  std::optional<int> first;
  for (const std::string& path : paths) {
    const auto sources = files::isFolder(path) ? files::sourcesBelow(path) : std::vector{path};
    if (!sources || sources->empty()) {
      failures << toQt(path + ": " + (sources ? "there is no .cu or .cuh file in it" : sources.error()));
      continue;
    }
    for (const std::string& source : *sources) {
      const auto place = addFile(source);
      if (!place) failures << toQt(source) + ": " + place.error();
      if (place && !first) first = *place;
    }
  }
  if (first) {
    workspace_->makeCurrent(*first);
    workspace_->editor()->setFocus();
  }
  return failures;
}

tl::expected<int, QString> MainWindow::addFile(const std::string& path) {
  const bool isPiped = path == "-";
  for (int place = 0; place < workspace_->count(); ++place) {
    const Document& document = workspace_->document(place);
    if (document.isOnDisk() && files::isSameFile(document.path().toStdString(), path)) return place;
  }
  const QFileInfo file(toQt(path));
  if (!isPiped && file.exists() && !file.isFile()) return tl::unexpected<QString>("it is not a regular file");
  const auto text = files::readText(path);
  if (!text) return tl::unexpected(toQt(text.error()));
  if (text->find('\0') != std::string::npos) return tl::unexpected<QString>("it is not a text file");
  if (!isPiped) watcher_.addPath(file.absoluteFilePath());
  return workspace_->add(isPiped ? "stdin.cu" : file.absoluteFilePath(), QByteArray::fromStdString(*text), options_);
}

void MainWindow::openText(const QString& name, const QByteArray& text) {
  const QString title = name.isEmpty() ? QString("untitled%1.cu").arg(++untitledCount_) : name;
  // An example can be had again; any other text is an edit until it is saved.
  workspace_->makeCurrent(workspace_->add(title, name.isEmpty() ? QByteArray() : text, options_));
  workspace_->editor()->replaceBytes(text);
  workspace_->editor()->setFocus();
}

void MainWindow::reportFailures(const QStringList& failures) {
  if (failures.isEmpty()) return;
  const QString more = failures.size() > maxFailuresShown ? "\n…" : "";
  fail("Could not open\n" + failures.mid(0, maxFailuresShown).join('\n') + more);
}

void MainWindow::raisePanel(const QString& name) {
  for (QDockWidget* dock : workspace_->docks()) {
    if (dock->objectName() != name) continue;
    dock->show();
    dock->raise();
    dock->widget()->setFocus();
  }
}

bool MainWindow::isIdle() const {
  for (int place = 0; place < workspace_->count(); ++place)
    if (!workspace_->document(place).isIdle()) return false;
  return true;
}

bool MainWindow::eventFilter(QObject* watched, QEvent* event) {
  const QEvent::Type type = event->type();
  const bool isDrag = type == QEvent::DragEnter || type == QEvent::DragMove || type == QEvent::Drop;
  if ((!isDrag && type != QEvent::DragLeave) || !watched->isWidgetType() ||
      static_cast<QWidget*>(watched)->window() != this)
    return false;
  if (type != QEvent::DragMove) welcome_->setArmed(false);
  auto* drop = isDrag ? static_cast<QDropEvent*>(event) : nullptr;
  if (!drop || drop->source()) return false; // Text that is dragged within an editor moves as usual.

  const QMimeData& data = *drop->mimeData();
  const bool isUsable = data.hasUrls() ? !localPaths(data).empty() : data.hasText();
  drop->setDropAction(Qt::CopyAction);
  drop->setAccepted(isUsable);
  if (isUsable && type == QEvent::DragEnter) welcome_->setArmed(true);
  if (isUsable && type == QEvent::Drop) takeDrop(data);
  return true;
}

void MainWindow::takeDrop(const QMimeData& data) {
  if (!data.hasUrls()) return openText({}, data.text().toUtf8());
  // Later, so that the program that is dragged from does not wait for the box to close.
  QTimer::singleShot(0, this, [this, failures = open(localPaths(data))] { reportFailures(failures); });
}

void MainWindow::askToOpen() {
  const Document* document = workspace_->current();
  const QString folder = document && document->isOnDisk() ? QFileInfo(document->path()).path() : QString();
  std::vector<std::string> paths;
  for (const QString& path : QFileDialog::getOpenFileNames(this, "Open", folder, "CUDA (*.cu *.cuh);;All files (*)"))
    paths.push_back(path.toStdString());
  reportFailures(open(paths));
}

std::optional<QString> MainWindow::askForPath(const QString& title, const QString& suggestion, const QString& suffix) {
  QFileDialog dialog(this, title, suggestion, "*." + suffix + ";;All files (*)");
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setDefaultSuffix(suffix);
  if (dialog.exec() != QDialog::Accepted) return std::nullopt;
  return dialog.selectedFiles().front();
}

bool MainWindow::save(Document& document, bool asksForPath) {
  const bool keepsPath = document.isOnDisk() && !asksForPath;
  const auto path = keepsPath ? document.path() : askForPath("Save", document.path(), "cu");
  if (!path) return false;
  if (keepsPath && document.hasChangedOnDisk() &&
      ask(this, QMessageBox::Warning, document.name() + " has changed on disk. Replace it with this text?",
          QMessageBox::Save | QMessageBox::Cancel) != QMessageBox::Save)
    return false;
  const auto saved = document.saveAs(*path);
  if (saved)
    watcher_.addPath(*path);
  else
    fail("Could not save " + *path + ": " + toQt(saved.error()));
  return saved.has_value();
}

void MainWindow::exportPython() {
  const Document& document = *workspace_->current();
  const std::string code = document.shown()->code; // The file may be reloaded while the dialog is open.
  const QFileInfo source(document.path());
  const auto path = askForPath("Export Python", source.dir().filePath(source.completeBaseName() + ".py"), "py");
  if (!path) return;
  for (int place = 0; place < workspace_->count(); ++place) {
    const Document& other = workspace_->document(place);
    if (other.isOnDisk() && files::isSameFile(other.path().toStdString(), path->toStdString()))
      return fail(*path + " is an open source file. Export under another name.");
  }
  if (const auto written = files::writeAtomically(path->toStdString(), code); !written)
    fail("Could not write " + *path + ": " + toQt(written.error()));
}

bool MainWindow::mayDiscard(int place) {
  Document& document = workspace_->document(place);
  if (!document.isModified()) return true;
  workspace_->makeCurrent(place);
  const int answer = ask(this, QMessageBox::Question, "Save the changes to " + document.name() + "?",
                         QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
  return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save(document, false));
}

void MainWindow::closeEvent(QCloseEvent* event) {
  for (int place = 0; place < workspace_->count(); ++place)
    if (!mayDiscard(place)) return event->ignore();
  event->accept();
}

void MainWindow::fail(const QString& message) { ask(this, QMessageBox::Warning, message, QMessageBox::Ok); }

} // namespace tilescope::window
