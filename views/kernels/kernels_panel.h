#pragma once

#include "core/triage/triage.h"
#include "views/common/panel.h"
#include "views/kernels/file_tree.h"

#include <QTimer>

class QLineEdit;
class QStackedWidget;
class QTreeWidget;

namespace tilescope::views {

class TriageBar;
class TriageTable;

/// The open files with their kernels, the triage of all those kernels, and the gallery by archetype.
class KernelsPanel : public Panel {
public:
  KernelsPanel(Selection& selection, QWidget* parent);

  /// Shows a file at a place in the list, which may be one past its end. `conversion` may be null.
  void setFile(int file, const QString& path, bool isModified, const Conversion* conversion, Freshness freshness);
  void removeFile(int file);
  /// `kernel` is -1 for the file itself.
  void setChosen(int file, int kernel);
  void showGallery();
  bool startSearch() override;

  std::function<void(int file, int kernel)> kernelChosen;
  /// By its name in core/gallery.
  std::function<void(const QString& name)> exampleChosen;

private:
  void refresh() override {}
  void fillGallery();
  void offerTable();
  void search();
  void triageAgain();
  void showTriage();

  QLineEdit* search_;
  QStackedWidget* pages_;
  TriageBar* bar_;
  FileTree files_;
  TriageTable* table_;
  QTreeWidget* gallery_;
  std::vector<std::vector<triage::Kernel>> kernels_; ///< Of each file.
  QList<bool> isStale_;
  triage::Triage triage_;
  triage::Filter filter_;
  std::pair<int, int> chosen_{-1, -1};
  QTimer changes_; ///< Gathers the changes of many files into one triage.
};

} // namespace tilescope::views
