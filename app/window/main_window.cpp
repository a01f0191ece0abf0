#include "app/window/main_window.h"

#include "app/window/documents.h"
#include "app/window/drafts.h"
#include "app/window/exports.h"
#include "app/window/file_commands.h"
#include "app/window/panel_focus.h"
#include "app/window/workspace.h"
#include "views/controls/activity.h"
#include "views/welcome/welcome_page.h"

#include <QApplication>
#include <QDropEvent>
#include <QFileInfo>
#include <QMenuBar>
#include <QScreen>
#include <QStackedWidget>

namespace tilescope::window {
namespace {

constexpr int mostNotesShown = 30;

/// Applies the look before any widget is made, which is much quicker than restyling them.
views::Look restoreLook(const QSettings& settings) {
  const views::Look look{static_cast<views::Look::Scheme>(std::clamp(settings.value("scheme").toInt(), 0, 2)),
                         std::clamp(settings.value("zoom").toInt(), views::Look::leastZoom, views::Look::mostZoom)};
  views::applyTheme(*qApp, look);
  return look;
}

} // namespace

MainWindow::MainWindow(const ConvertOptions& options, const QString& settingsPath)
    : settings_(settingsPath, QSettings::IniFormat), look_(restoreLook(settings_)),
      documents_(std::make_unique<Documents>()), open_(new QAction("&Open…", this)),
      export_(new QMenu("&Export", this)), pages_(new QStackedWidget(this)), welcome_(new views::WelcomePage(this)),
      activity_(new views::Activity(this)),
      workspace_(std::make_unique<Workspace>(*documents_, settings_, QList{open_, export_->menuAction()}, this)),
      files_(std::make_unique<FileCommands>(*documents_, *workspace_, settings_, options)),
      exports_(std::make_unique<Exports>(*documents_, *activity_, this)),
      drafts_(std::make_unique<Drafts>(*documents_, QFileInfo(settingsPath).path() + "/unsaved")) {
  pages_->addWidget(welcome_);
  pages_->addWidget(workspace_.get());
  setCentralWidget(pages_);
  pages_->setMinimumSize(640,
                         400); // Large text may cut the control bar short, but never push the window off the screen.
  buildFileMenu();
  buildEditMenu();
  buildViewMenu();
  buildRunMenu();
  buildLearnMenu();
  buildHelpMenu();
  menuBar()->setCornerWidget(activity_);
  focusClickedPanels(*workspace_);
  setAcceptDrops(true);
  qApp->installEventFilter(this);
  const bool hasScreen = QApplication::platformName() != "offscreen";
  if (!hasScreen || !restoreGeometry(settings_.value("geometry").toByteArray())) {
    resize(QSize(1366, 768).expandedTo(screen()->availableSize() * 0.8));
    if (hasScreen) resize(size().boundedTo(screen()->availableSize()));
  }
  files_->opener().skipped = [this](const QStringList& notes) {
    news_ = "Some files were skipped; point here to see which";
    activity_->setToolTip(views::plainTooltip(notes.mid(0, mostNotesShown).join('\n')));
  };
  connectParts();
  refresh();
  recoverEdits(options);
}

// Hidden first, so that no half-destroyed panel hears that the pointer or the keyboard has left it.
MainWindow::~MainWindow() { hide(); }

void MainWindow::connectParts() {
  connect(documents_.get(), &Documents::currentChanged, this, &MainWindow::refresh);
  connect(documents_.get(), &Documents::changed, this, [this](int place) {
    if (place == documents_->currentPlace()) refresh();
    if (documents_->busyCount() == 0 && news_.isEmpty()) showActivity();
  });
  auto* pulse = new QTimer(this);
  connect(pulse, &QTimer::timeout, this, &MainWindow::showActivity);
  pulse->start(150);
  activity_->cancelAsked = [this] {
    if (exports_->isBusy()) return exports_->cancel();
    files_->opener().cancel();
    documents_->putOffAll();
  };

  connect(welcome_, &views::WelcomePage::openAsked, open_, &QAction::trigger);
  connect(welcome_, &views::WelcomePage::typingAsked, this, [this] { files_->openText({}); });
  connect(welcome_, &views::WelcomePage::lessonAsked, this, [this] { files_->openLesson(0); });
  connect(welcome_, &views::WelcomePage::exampleChosen, files_.get(), &FileCommands::openExample);
  connect(welcome_, &views::WelcomePage::galleryAsked, this, [this] {
    files_->openExample("simple");
    workspace_->showGallery();
  });
}

void MainWindow::recoverEdits(const ConvertOptions& options) {
  drafts_->failed = [this](const QString& reason) {
    activity_->say("Edits cannot be backed up for crash recovery: " + reason);
  };
  const QStringList names = drafts_->recover(options);
  if (names.isEmpty()) return;
  documents_->makeCurrent(0);
  news_ = "Recovered unsaved edits: " + names.join(", ");
}

void MainWindow::refresh() {
  const Document* document = documents_->current();
  pages_->setCurrentIndex(document ? 1 : 0);
  setWindowTitle(document ? document->name().replace("[*]", "[*][*]") + "[*] - tilescope" : "tilescope[*]");
  setWindowModified(document && document->isModified());
  for (QAction* action : needDocument_) action->setEnabled(document != nullptr);
  // Code can be exported only if it is up to date and has been checked.
  const bool hasCode = document && document->freshness() == views::Freshness::Fresh && !document->shown()->code.empty();
  for (QAction* action : needCode_) action->setEnabled(hasCode);
}

void MainWindow::showActivity() {
  const int busy = documents_->busyCount();
  const int total = documents_->count();
  if (exports_->isBusy())
    activity_->setBusy("Exporting…");
  else if (files_->opener().isBusy())
    activity_->setBusy("Opening…");
  else if (busy > 1)
    activity_->setBusy(QString("Converted %1 of %2 files").arg(total - busy).arg(total), total - busy, total);
  else if (const auto [done, kernels] = documents_->current() ? documents_->current()->progress() : std::pair(0, 0);
           kernels > 1)
    activity_->setBusy(QString("Converted %1 of %2 kernels").arg(done).arg(kernels), done, kernels);
  else if (busy == 1 && !(documents_->current() && documents_->current()->isBeingTyped()))
    activity_->setBusy("Converting…");
  else if (!news_.isEmpty())
    activity_->say(std::exchange(news_, {}));
  else
    activity_->setIdle();
}

void MainWindow::useScheme(views::Look::Scheme scheme) {
  look_.scheme = scheme;
  views::applyTheme(*qApp, look_);
}

void MainWindow::changeLook(const views::Look& look) {
  look_.zoom = std::clamp(look.zoom, views::Look::leastZoom, views::Look::mostZoom);
  useScheme(look.scheme);
  settings_.setValue("scheme", static_cast<int>(look_.scheme));
  settings_.setValue("zoom", look_.zoom);
}

bool MainWindow::isIdle() const {
  return !files_->opener().isBusy() && !exports_->isBusy() && documents_->busyCount() == 0 &&
         std::ranges::none_of(workspace_->findChildren<views::LatestJob*>(), &views::LatestJob::isBusy);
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

  const bool isUsable = FileCommands::canTake(*drop->mimeData());
  drop->setDropAction(Qt::CopyAction);
  drop->setAccepted(isUsable);
  if (isUsable && type == QEvent::DragEnter) welcome_->setArmed(true);
  if (isUsable && type == QEvent::Drop) files_->take(*drop->mimeData());
  return true;
}

void MainWindow::closeEvent(QCloseEvent* event) {
  event->setAccepted(files_->mayDiscardAll());
  if (!event->isAccepted()) return;
  drafts_->discard();
  workspace_->layouts().save();
  settings_.setValue("geometry", saveGeometry());
}

} // namespace tilescope::window
