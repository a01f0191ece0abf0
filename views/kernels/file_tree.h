#pragma once

#include "core/triage/kernel.h"

#include <QList>

#include <span>

class QTreeWidget;
class QTreeWidgetItem;
class QWidget;

namespace tilescope::views {

/// The open files by folder, with their kernels, and under each of those its instantiations.
class FileTree {
public:
  explicit FileTree(QWidget* parent);

  QTreeWidget* widget() const { return tree_; }
  QString pathOf(int file) const;
  /// `file` may be one past the last. Says whether it got a new row, which has no kernels yet.
  bool setFile(int file, const QString& path, bool isModified);
  /// Leaves alone the rows of kernels that are as they were `before`. Shows only the rows that match `search`.
  void setKernels(int file, std::span<const triage::Kernel> kernels, std::span<const triage::Kernel> before,
                  bool isStale, const QString& search);
  void removeFile(int file);
  /// `place` is -1 for the file itself.
  void setChosen(int file, int place);

  std::function<void(int file, int place)> chosen;

private:
  QTreeWidgetItem* folderRow(const QString& path);

  QTreeWidget* tree_;
  QList<QTreeWidgetItem*> fileRows_;
};

} // namespace tilescope::views
