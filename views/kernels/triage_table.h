#pragma once

#include "core/triage/triage.h"

#include <QObject>
#include <QSet>

class QTreeWidget;
class QTreeWidgetItem;

namespace tilescope::views {

/// The kernels of all open files in one table, which a click on a heading sorts. It has more columns when it is wide.
class TriageTable : public QObject {
public:
  explicit TriageTable(QWidget* parent);

  QTreeWidget* widget() const { return table_; }
  /// `fileNames` has one for each file that the instantiations count.
  void present(const triage::Triage& triage, const triage::Filter& filter, const QStringList& fileNames);
  void setChosen(int file, int place);

  std::function<void(int file, int place)> chosen;

private:
  bool eventFilter(QObject* watched, QEvent* event) override;
  void listInstantiations(QTreeWidgetItem& row);

  QTreeWidget* table_;
  QStringList fileNames_;
  QSet<QString> expanded_; ///< The keys of kernels.
};

} // namespace tilescope::views
