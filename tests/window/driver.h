#pragma once

#include "app/window/main_window.h"
#include "views/common/listing_view.h"
#include "views/source/source_editor.h"

#include <QApplication>
#include <QLabel>
#include <QMessageBox>
#include <QTemporaryDir>
#include <QTest>
#include <QTimer>

class QAbstractItemView;
class QListWidget;
class QMimeData;
class QTreeWidget;

namespace tilescope::test {

extern const QByteArray scale;
extern const QByteArray recursive;

QByteArray read(const QString& path);

/// Drives the window as a user does. Each test gets a new window and an empty folder.
class Driver : public QObject {
  Q_OBJECT

protected:
  template <class Widget = QWidget>
  Widget* named(const QString& name, const QString& panelName = {}) const {
    const QWidget* root = panelName.isEmpty() ? window_.get() : dock(panelName);
    auto* found = root->findChild<Widget*>(name);
    if (!found) throw std::runtime_error("nothing is named " + name.toStdString());
    return found;
  }
  QWidget* dock(const QString& name) const;
  views::SourceEditor* source() const;
  views::ListingView* python() const { return static_cast<views::ListingView*>(named("python")); }
  QListWidget* evidence() const;
  QTreeWidget* table(const QString& name) const;
  QString verdict() const { return named<QLabel>("verdict")->text(); }
  bool settles() const;
  /// Closes the window, and opens another with the same settings.
  void restart();
  /// Opens another with the same settings, after this one has ended without being closed.
  void reopen(const ConvertOptions& options);

  QString write(const QString& name, const QByteArray& text) const;
  bool drop(const QMimeData& data, const QWidget* onto) const;
  bool dropPath(const QString& path, const QWidget* onto = nullptr) const;
  /// Brings a panel to the front, as its entry in the View menu does, and waits for it.
  bool show(const QString& panel) const;
  void press(Qt::Key key, Qt::KeyboardModifiers modifiers = Qt::ControlModifier) const;
  void click(const QString& name, const QString& panelName = {}) const;
  void trigger(const QString& action, const QString& panelName = {}) const;
  static void clickLine(views::CodeView* view, int line);
  static void clickRow(QAbstractItemView* view, const QModelIndex& row);
  /// Types over a field's text, and presses Enter.
  static void enter(QWidget* field, const QString& text);

  // These answer the next dialog of their kind to open.
  void willPress(QMessageBox::StandardButton button);
  void willPressEnter();
  void willChoose(const QString& path, const QString& title = {});

  std::unique_ptr<QTemporaryDir> folder_;
  std::unique_ptr<window::MainWindow> window_;
  QString prompt_; ///< The last message box's.

private Q_SLOTS:
  void init();
  void cleanup();

private:
  template <class Dialog, class Answer>
  void whenAsked(const Answer& answer);
};

// Each runs the tests of one file, and gives how many failed.
int testDisk(int argc, char** argv);
int testEditor(int argc, char** argv);
int testFiles(int argc, char** argv);
int testPanels(int argc, char** argv);
int testShell(int argc, char** argv);
int testTriage(int argc, char** argv);
int testTuning(int argc, char** argv);

} // namespace tilescope::test
