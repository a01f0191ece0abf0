#pragma once

#include "views/common/status.h"

#include <QTreeWidget>

namespace tilescope::views {

/// The open files, and under each its kernels with their states.
class KernelList : public QTreeWidget {
  Q_OBJECT

public:
  explicit KernelList(QWidget* parent);

  /// Shows a file at a place in the list, which may be one past its end. `conversion` may be null.
  void setFile(int file, const QString& title, const QString& path, const Conversion* conversion, Freshness freshness);
  void removeFile(int file);
  /// `kernel` is -1 for the file itself.
  void setChosen(int file, int kernel);

Q_SIGNALS:
  void chosen(int file, int kernel);
};

} // namespace tilescope::views
