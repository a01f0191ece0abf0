#include "app/window/documents.h"
#include "app/window/exports.h"
#include "app/window/file_commands.h"
#include "app/window/main_window.h"
#include "app/window/workspace.h"
#include "core/gallery/gallery.h"
#include "views/common/panel_dock.h"
#include "views/common/saving.h"
#include "views/controls/activity.h"
#include "views/lesson/lesson.h"
#include "views/run/run_panel.h"
#include "views/source/source_editor.h"
#include "views/source/source_panel.h"

#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QInputDialog>
#include <QMenuBar>
#include <QPointer>

namespace tilescope::window {
namespace {

using views::Look;
using views::toQt;

constexpr auto guide =
    R"(Move the text cursor, or point at a line, row, node or cell, to highlight the same source lines in every panel.

Double-click a panel's title to let it fill the window. Drag the title to move it. The ⋯ button exports its pictures and tables.

In a graph, drag to pan, use Ctrl+wheel to zoom, and press 0 to show the whole graph. The arrow keys move between nodes, and a double-click or Enter collapses or expands one.

In the Threads panel, Left and Right move one step, and Home and End go to the first and last step.

Keys
)";

QString shortcutsIn(const QList<QAction*>& actions) {
  QString text;
  for (const QAction* action : actions) {
    if (action->menu()) text += shortcutsIn(action->menu()->actions());
    if (!action->shortcut().isEmpty())
      text += action->shortcut().toString(QKeySequence::NativeText) + "\t" + action->iconText() + "\n";
  }
  return text;
}

/// Calls a slot of whichever editor or field has the keyboard.
std::function<void()> onFocused(const char* slot) {
  return [slot] {
    QWidget* focused = QApplication::focusWidget();
    if (focused && focused->metaObject()->indexOfSlot(QByteArray(slot) + "()") >= 0)
      QMetaObject::invokeMethod(focused, slot);
  };
}

/// In the listing that has the keyboard, or else in the source.
void askForLine(Workspace& workspace) {
  QPointer<views::CodeView> view = dynamic_cast<views::CodeView*>(QApplication::focusWidget());
  if (!view) {
    workspace.raisePanel("source");
    view = workspace.editor();
  }
  bool isChosen = false;
  const int line = QInputDialog::getInt(&workspace, "Go to Line", QString("Line, from 1 to %1:").arg(view->lines()),
                                        view->caretLine(), 1, view->lines(), 1, &isChosen);
  if (!isChosen || !view) return;
  view->reveal({line});
  view->setCursorPosition(line - 1, 0);
  view->setFocus();
}

} // namespace

QAction* MainWindow::command(QMenu* menu, const QString& name, const QString& text, const QKeySequence& keys,
                             std::function<void()> run) {
  QAction* action = menu->addAction(text, keys, this, std::move(run));
  action->setObjectName(name);
  return action;
}

void MainWindow::buildFileMenu() {
  QMenu* file = menuBar()->addMenu("&File");
  command(file, "new", "&New", QKeySequence::New, [this] { files_->openText({}); });
  open_->setObjectName("open");
  open_->setShortcut(QKeySequence::Open);
  connect(open_, &QAction::triggered, files_.get(), &FileCommands::askForFiles);
  file->addAction(open_);
  command(file, "openFolder", "Open &Folder…", Qt::CTRL | Qt::SHIFT | Qt::Key_O, [this] { files_->askForFolder(); });
  QMenu* recent = file->addMenu("Open &Recent");
  recent->setObjectName("recent");
  connect(recent, &QMenu::aboutToShow, this, [this, recent] { files_->fillWithRecent(*recent); });
  QMenu* examples = file->addMenu("E&xamples");
  QMenu* archetype = nullptr;
  for (const gallery::Entry& entry : gallery::entries()) {
    if (!archetype || archetype->title() != toQt(entry.archetype)) archetype = examples->addMenu(toQt(entry.archetype));
    archetype->addAction(toQt(entry.name), this, [this, &entry] { files_->openExample(toQt(entry.name)); });
  }

  file->addSeparator();
  needDocument_ << command(file, "save", "&Save", QKeySequence::Save, [this] {
    files_->save(*documents_->current(), false);
  }) << command(file, "saveAs", "Save &As…", Qt::CTRL | Qt::SHIFT | Qt::Key_S, [this] {
    files_->save(*documents_->current(), true);
  }) << file->addMenu(export_);
  export_->menuAction()->setIconText("Export ▾");
  needCode_ << command(export_, "export", "&Python for This File…", Qt::CTRL | Qt::Key_E, [this] {
    exports_->exportFile();
  }) << command(export_, "exportKernel", "Python for This &Kernel…", {}, [this] { exports_->exportKernel(); });
  needDocument_ << command(export_, "exportAll", "Python for &All Open Files…", Qt::CTRL | Qt::SHIFT | Qt::Key_E,
                           [this] { exports_->exportAll(); });
  needCode_ << command(export_, "copy", "&Copy Python", Qt::CTRL | Qt::SHIFT | Qt::Key_C,
                       [this] { exports_->copyCode(); });
  QAction* withTests = export_->addAction("With a py&test File for Each Module");
  withTests->setObjectName("withTests");
  withTests->setCheckable(true);
  connect(withTests, &QAction::toggled, this, [this](bool isOn) { exports_->setWritesTests(isOn); });
  export_->addSeparator();
  needDocument_ << command(export_, "port", "Port an &Extension to a Package…", {},
                           [this] { exports_->portExtension(); });
  export_->addSeparator();
  needDocument_ << command(export_, "report", "&Report on This File…", Qt::CTRL | Qt::Key_P,
                           [this] { exports_->report(false); })
                << command(export_, "reportAll", "Report on All &Open Files…", Qt::CTRL | Qt::SHIFT | Qt::Key_P,
                           [this] { exports_->report(true); });

  file->addSeparator();
  needDocument_ << command(file, "close", "&Close", Qt::CTRL | Qt::Key_W, [this] {
    files_->closeCurrent();
  }) << command(file, "closeAll", "C&lose All", Qt::CTRL | Qt::SHIFT | Qt::Key_W, [this] { files_->closeAll(); });
  command(file, "quit", "&Quit", Qt::CTRL | Qt::Key_Q, [this] { close(); });
}

void MainWindow::buildEditMenu() {
  QMenu* edit = menuBar()->addMenu("&Edit");
  command(edit, "undo", "&Undo", QKeySequence::Undo, [this] { workspace_->editor()->undo(); });
  command(edit, "redo", "&Redo", QKeySequence::Redo, [this] { workspace_->editor()->redo(); });
  edit->addSeparator();
  command(edit, "cut", "Cu&t", QKeySequence::Cut, onFocused("cut"));
  command(edit, "copyText", "&Copy", QKeySequence::Copy, onFocused("copy"));
  command(edit, "paste", "&Paste", QKeySequence::Paste, onFocused("paste"));
  command(edit, "selectAll", "Select &All", QKeySequence::SelectAll, onFocused("selectAll"));
  edit->addSeparator();
  command(edit, "search", "&Find…", QKeySequence::Find, [this] {
    if (workspace_->focusedDock()->panel()->startSearch()) return;
    workspace_->raisePanel("source");
    workspace_->dock("source")->panel()->startSearch();
  });
  command(edit, "replace", "R&eplace…", Qt::CTRL | Qt::Key_H, [this] {
    workspace_->raisePanel("source");
    static_cast<views::SourcePanel*>(workspace_->dock("source")->panel())->startReplacing();
  });
  command(edit, "goToLine", "&Go to Line…", Qt::CTRL | Qt::Key_G, [this] { askForLine(*workspace_); });
  needDocument_ << edit->actions();
  command(edit, "pasteAsNew", "Paste as &New File", Qt::CTRL | Qt::SHIFT | Qt::Key_V, [this] {
    const QMimeData* data = QApplication::clipboard()->mimeData();
    if (data && FileCommands::canTake(*data)) files_->take(*data);
  });
}

void MainWindow::buildViewMenu() {
  QMenu* view = menuBar()->addMenu("&View");
  view->addActions(workspace_->layouts().actions());
  command(view, "resetLayout", "&Reset Layout", {}, [this] { workspace_->layouts().reset(); });
  command(view, "enlarge", "En&large Panel", Qt::CTRL | Qt::Key_M, [this] {
    views::PanelDock* dock = workspace_->focusedDock();
    workspace_->layouts().toggleEnlarged(dock);
    dock->panel()->setFocus();
  });
  view->addSeparator();
  QMenu* shown = view->addMenu("&Panels");
  QMenu* going = view->addMenu("&Go to Panel");
  const QStringList numbered{"kernels", "source", "pattern", "cutile",   "ir",
                             "tiles",   "memory", "threads", "problems", "lesson"};
  for (views::PanelDock* dock : workspace_->docks()) {
    shown->addAction(dock->toggleViewAction());
    const qsizetype number = numbered.indexOf(dock->objectName()) + 1;
    const QKeySequence keys(number > 0 ? QString("Alt+%1").arg(number % 10) : QString());
    needDocument_ << command(going, "show " + dock->objectName(), dock->windowTitle(), keys,
                             [this, dock] { workspace_->raisePanel(dock->objectName()); });
  }
  const auto turn = [this](int step) {
    documents_->makeCurrent((documents_->currentPlace() + documents_->count() + step) % documents_->count());
  };
  command(view, "nextFile", "&Next File", Qt::CTRL | Qt::Key_PageDown, [turn] { turn(1); });
  command(view, "previousFile", "Pre&vious File", Qt::CTRL | Qt::Key_PageUp, [turn] { turn(-1); });
  needDocument_ << view->actions();
  view->addSeparator();
  buildLookMenu(view);
}

void MainWindow::buildLookMenu(QMenu* view) {
  command(view, "larger", "Zoom &In", {}, [this] {
    changeLook({look_.scheme, look_.zoom + 1});
  })->setShortcuts({Qt::CTRL | Qt::Key_Plus, Qt::CTRL | Qt::Key_Equal});
  command(view, "smaller", "Zoom &Out", QKeySequence::ZoomOut, [this] { changeLook({look_.scheme, look_.zoom - 1}); });
  command(view, "actualSize", "&Actual Size", Qt::CTRL | Qt::Key_0, [this] { changeLook({look_.scheme, 0}); });
  QAction* wrap = view->addAction("&Wrap Long Lines", Qt::ALT | Qt::Key_Z, this, [this](bool wraps) {
    views::CodeView::setWrapsAll(wraps);
    settings_.setValue("wrap", wraps);
  });
  wrap->setObjectName("wrap");
  wrap->setCheckable(true);
  wrap->setChecked(settings_.value("wrap", true).toBool());
  views::CodeView::setWrapsAll(wrap->isChecked());
  command(view, "fullScreen", "&Full Screen", Qt::Key_F11,
          [this] { setWindowState(windowState() ^ Qt::WindowFullScreen); });
  QMenu* colours = view->addMenu("&Colours");
  auto* schemes = new QActionGroup(colours);
  for (const char* name : {"System", "Light", "Dark"}) {
    const auto scheme = static_cast<Look::Scheme>(schemes->actions().size());
    QAction* action =
        command(colours, QString(name).toLower(), name, {}, [this, scheme] { changeLook({scheme, look_.zoom}); });
    schemes->addAction(action)->setCheckable(true);
    connect(colours, &QMenu::aboutToShow, action,
            [this, action, scheme] { action->setChecked(look_.scheme == scheme); });
  }
}

void MainWindow::buildRunMenu() {
  QMenu* run = menuBar()->addMenu("&Run");
  needDocument_ << command(run, "convertAgain", "&Convert Again", Qt::Key_F5, [this] {
    documents_->current()->setOptions(documents_->current()->options());
    for (int place = 0; place < documents_->count(); ++place) documents_->at(place).resume();
  });
  needDocument_ << command(run, "stop", "&Stop Converting", Qt::SHIFT | Qt::Key_F5,
                           [this] { activity_->cancelAsked(); });
  views::PanelDock* dock = workspace_->dock("run");
  exports_->lastRun = [panel = static_cast<views::RunPanel*>(dock->panel())] { return panel->results(); };
  run->addSeparator();
  run->addActions(dock->panel()->actions());
  // The panel learns of the current kernel only while it can be seen.
  connect(run, &QMenu::aboutToShow, this, [this] {
    if (documents_->current()) workspace_->raisePanel("run");
  });
}

void MainWindow::buildLearnMenu() {
  QMenu* learn = menuBar()->addMenu("&Learn");
  for (int place = 0; place < workspace_->lessons().size(); ++place)
    command(learn, QString("lesson%1").arg(place + 1),
            QString("%1. ").arg(place + 1) + workspace_->lessons()[place].field("title"), {},
            [this, place] { files_->openLesson(place); });
}

void MainWindow::buildHelpMenu() {
  QMenu* help = menuBar()->addMenu("&Help");
  command(help, "guide", "&Using the Window", Qt::Key_F1,
          [this] { views::showText(this, "Using the window", guide + shortcutsIn(menuBar()->actions())); });
  command(help, "about", "&About tilescope", {}, [this] {
    views::ask(this, QMessageBox::Information,
               "tilescope converts CUDA kernels to cuTile, checks each conversion in simulation, and explains "
               "it.\n\nIts source code is under the MIT licence. This program links QScintilla, so it is distributed "
               "under GPL-3. The code that it generates belongs to you.",
               QMessageBox::Ok);
  });
}

} // namespace tilescope::window
