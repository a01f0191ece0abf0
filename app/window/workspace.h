#pragma once

#include "app/window/document.h"
#include "views/common/selection.h"

#include <QMainWindow>

class QStackedWidget;

namespace tilescope::views {
class ControlBar;
class CuTilePanel;
class KernelList;
class PatternPanel;
class ProblemList;
class SourceEditor;
} // namespace tilescope::views

namespace tilescope::window {

/// The open documents, and the docked panels that show the current one.
class Workspace : public QMainWindow {
  Q_OBJECT

public:
  /// `actions` get buttons in the control bar.
  Workspace(const QList<QAction*>& actions, QWidget* parent);

  int count() const { return std::ssize(files_); }
  Document& document(int place) const { return *files_[place].document; }
  int currentPlace() const { return current_; }
  /// Null if nothing is open.
  Document* current() const { return current_ < 0 ? nullptr : &document(current_); }
  views::SourceEditor* editor() const { return current_ < 0 ? nullptr : files_[current_].editor; }
  const QList<QDockWidget*>& docks() const { return docks_; }

  /// Gives the new document's place. It does not become the current one.
  int add(const QString& path, const QByteArray& text, const ConvertOptions& options);
  void makeCurrent(int place);
  void closeCurrent();
  void resetLayout();

Q_SIGNALS:
  /// Another document is the current one, or that one has changed.
  void changed();

private:
  struct OpenFile {
    std::unique_ptr<Document> document;
    views::SourceEditor* editor = nullptr; ///< Made when the file is first shown.
    bool wasIntroduced = false;
  };

  QDockWidget* dock(const QString& name) const;
  void connectControls();
  void showEvent(QShowEvent* event) override;
  void documentChanged(const Document* document);
  void present();
  void presentSource();
  /// Brings a newly opened file's first kernel into view, with the line that says most about it lit.
  void introduce(const KernelResult& kernel);
  void chooseKernel(int file, int kernel);
  void followSelection();

  JobQueue jobs_;
  std::vector<OpenFile> files_;
  int current_ = -1;
  bool hasLayout_ = false;
  views::Selection selection_;
  views::ControlBar* controls_;
  views::KernelList* kernels_;
  QStackedWidget* editors_;
  views::PatternPanel* pattern_;
  views::CuTilePanel* cutile_;
  views::ProblemList* problems_;
  QList<QDockWidget*> docks_;
};

} // namespace tilescope::window
