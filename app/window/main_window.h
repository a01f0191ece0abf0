#pragma once

#include "views/common/theme.h"

#include <QMainWindow>
#include <QSettings>

#include <memory>

class QStackedWidget;

namespace tilescope {
struct ConvertOptions;
}

namespace tilescope::views {
class Activity;
class WelcomePage;
} // namespace tilescope::views

namespace tilescope::window {

class Documents;
class Drafts;
class Exports;
class FileCommands;
class Workspace;

/// Holds the first screen and the workspace, under the menus. menus.cpp builds those.
class MainWindow : public QMainWindow {
public:
  /// Each document starts with `options`. What the window remembers is in the file at `settingsPath`.
  /// Unsaved edits are kept beside that file, and those of a window that did not close are opened again.
  MainWindow(const ConvertOptions& options, const QString& settingsPath);
  ~MainWindow() override;

  Documents& documents() const { return *documents_; }
  Workspace& workspace() const { return *workspace_; }
  Drafts& drafts() const { return *drafts_; }
  FileCommands& files() const { return *files_; }
  /// For this run only.
  void useScheme(views::Look::Scheme scheme);
  /// Whether every document has its final result, and every panel shows it.
  bool isIdle() const;

private:
  void closeEvent(QCloseEvent* event) override;
  /// Takes drops on any part of the window, ahead of the editors.
  bool eventFilter(QObject* watched, QEvent* event) override;
  void connectParts();
  void recoverEdits(const ConvertOptions& options);
  void refresh();
  void showActivity();

  QAction* command(QMenu* menu, const QString& name, const QString& text, const QKeySequence& keys,
                   std::function<void()> run);
  void buildFileMenu();
  void buildEditMenu();
  void buildViewMenu();
  void buildLookMenu(QMenu* view);
  void buildRunMenu();
  void buildLearnMenu();
  void buildHelpMenu();
  void changeLook(const views::Look& look);

  QSettings settings_;
  views::Look look_;
  std::unique_ptr<Documents> documents_;
  QAction* open_;
  QMenu* export_;
  QList<QAction*> needDocument_;
  QList<QAction*> needCode_;
  QStackedWidget* pages_;
  views::WelcomePage* welcome_;
  views::Activity* activity_;
  QString news_; ///< Shown once the progress message is gone.
  std::unique_ptr<Workspace> workspace_;
  std::unique_ptr<FileCommands> files_;
  std::unique_ptr<Exports> exports_;
  std::unique_ptr<Drafts> drafts_;
};

} // namespace tilescope::window
