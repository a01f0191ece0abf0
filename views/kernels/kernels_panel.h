#pragma once

#include "views/common/panel.h"

class QLineEdit;
class QStackedWidget;
class QTreeWidget;
class QTreeWidgetItem;

namespace tilescope::views {

/// The open files by folder, and under each its kernels with their states; and the gallery by archetype.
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
  QTreeWidgetItem* folderRow(const QString& path);
  void filter();

  QLineEdit* search_;
  QStackedWidget* pages_;
  QTreeWidget* files_;
  QTreeWidget* gallery_;
  QList<QTreeWidgetItem*> fileRows_;
};

} // namespace tilescope::views
