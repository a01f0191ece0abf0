#pragma once

#include "core/convert/conversion.h"
#include "views/welcome/welcome_page.h"

#include <QFileSystemWatcher>
#include <QMainWindow>

class QMimeData;
class QStackedWidget;

namespace tilescope::window {

class Document;
class Workspace;

/// The menus, the ways in and out of a document, and the prompts that guard edits.
class MainWindow : public QMainWindow {
public:
  /// Each document starts with these options.
  explicit MainWindow(ConvertOptions options = {});

  /// Opens files and folders, and shows the first. Gives a sentence for each that could not be opened.
  QStringList open(const std::vector<std::string>& paths);
  void reportFailures(const QStringList& failures);
  void raisePanel(const QString& name);
  /// Whether every document has its final result.
  bool isIdle() const;

protected:
  void closeEvent(QCloseEvent* event) override;
  /// Takes drops on any part of the window, ahead of the editors.
  bool eventFilter(QObject* watched, QEvent* event) override;

private:
  QAction* command(const QString& name, const QString& text, const QKeySequence& keys, std::function<void()> run);
  void buildMenus();
  void refresh();
  tl::expected<int, QString> addFile(const std::string& path);
  void openText(const QString& name, const QByteArray& text);
  void takeDrop(const QMimeData& data);

  void askToOpen();
  std::optional<QString> askForPath(const QString& title, const QString& suggestion, const QString& suffix);
  bool save(Document& document, bool asksForPath);
  void exportPython();
  /// Offers to save the edits; false if the user would rather go on with them.
  bool mayDiscard(int place);
  void fail(const QString& message);

  const ConvertOptions options_;
  const QList<views::Example> examples_;
  QFileSystemWatcher watcher_;
  QAction* open_;
  QAction* export_;
  QAction* copy_;
  QList<QAction*> needDocument_;
  QStackedWidget* pages_;
  views::WelcomePage* welcome_;
  Workspace* workspace_;
  int untitledCount_ = 0;
};

} // namespace tilescope::window
