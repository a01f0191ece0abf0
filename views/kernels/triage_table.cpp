#include "views/kernels/triage_table.h"

#include "views/common/theme.h"
#include "views/common/widgets.h"
#include "views/kernels/kernel_rows.h"

#include <QEvent>
#include <QHeaderView>
#include <QScrollBar>
#include <QTreeWidget>

namespace tilescope::views {
namespace {

using triage::Instantiation;

enum Column { NameColumn, SpeedColumn, FormColumn, PatternColumn, FileColumn, ReasonColumn, ColumnCount };
constexpr int speedRole = Qt::UserRole;

class Row : public QTreeWidgetItem {
public:
  Row(std::optional<double> speedUp, const std::string& speed, const QStringList& others) {
    if (speedUp) setData(SpeedColumn, speedRole, *speedUp);
    setText(SpeedColumn, speedUp ? QString::number(*speedUp, 'f', *speedUp < 10 ? 2 : 0) + "×" : QString());
    setToolTip(SpeedColumn, plainTooltip(speed.empty() ? QString() : "Modelled: " + toQt(speed)));
    setTextAlignment(SpeedColumn, Qt::AlignRight | Qt::AlignVCenter);
    for (int column = FormColumn; column < ColumnCount; ++column) setText(column, others[column - FormColumn]);
    setToolTip(ReasonColumn, plainTooltip(text(ReasonColumn)));
  }

  /// Empty cells come last either way.
  bool operator<(const QTreeWidgetItem& other) const override {
    const int column = treeWidget()->sortColumn();
    if (text(column).isEmpty() != other.text(column).isEmpty())
      return text(column).isEmpty() == (treeWidget()->header()->sortIndicatorOrder() == Qt::DescendingOrder);
    if (column == SpeedColumn) return data(column, speedRole).toDouble() < other.data(column, speedRole).toDouble();
    return text(column).compare(other.text(column), Qt::CaseInsensitive) < 0;
  }

  std::vector<Instantiation> instantiations; ///< Of a kernel. They get rows when it is expanded.
};

Row* rowFor(const triage::Kernel& kernel, const triage::Filter& filter, const QStringList& fileNames) {
  const auto held = std::ranges::find(kernel.instantiations, filter.blocker, &Instantiation::blocker);
  const Instantiation& chosen = filter.blocker ? *held : kernel.worst();
  auto* row = new Row(kernel.speedUp(), kernel.speed(),
                      {toQt(kernel.tally(&Instantiation::form)), toQt(kernel.example().pattern), fileNames[chosen.file],
                       toQt(kernel.reason())});
  showKernel(*row, kernel, chosen, false);
  if (kernel.pace() == triage::Pace::Faster) row->setForeground(SpeedColumn, currentTheme().good);
  if (kernel.pace() == triage::Pace::Slower) row->setForeground(SpeedColumn, currentTheme().caution);
  row->instantiations = kernel.instantiations;
  if (kernel.instantiations.size() > 1) row->setChildIndicatorPolicy(QTreeWidgetItem::ShowIndicator);
  return row;
}

} // namespace

TriageTable::TriageTable(QWidget* parent)
    : QObject(parent),
      table_(kernelTree(parent, "Triage", {"Kernel", "Speed", "Form", "Pattern", "File", "What holds it back"})) {
  table_->headerItem()->setToolTip(SpeedColumn, "The modelled speed-up; for a template, the geometric mean");
  // The rows are in the order of the files until a heading is clicked.
  table_->header()->setSortIndicator(-1, Qt::AscendingOrder);
  table_->header()->setSectionsClickable(true);
  connect(table_->header(), &QHeaderView::sectionClicked, this, [this] { table_->setSortingEnabled(true); });
  table_->header()->setSectionResizeMode(ReasonColumn, QHeaderView::Stretch);
  table_->installEventFilter(this);
  onChosenRow(table_, [this](const QModelIndex& index) {
    const QModelIndex name = index.siblingAtColumn(NameColumn);
    chosen(name.data(FileRole).toInt(), name.data(PlaceRole).toInt());
  });
  connect(table_, &QTreeWidget::itemExpanded, this, [this](QTreeWidgetItem* row) {
    expanded_ << row->data(NameColumn, KeyRole).toString();
    listInstantiations(*row);
  });
  connect(table_, &QTreeWidget::itemCollapsed, this,
          [this](QTreeWidgetItem* row) { expanded_.remove(row->data(NameColumn, KeyRole).toString()); });
}

bool TriageTable::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() != QEvent::Resize) return false;
  const bool isWide = table_->width() > 150 * table_->fontMetrics().averageCharWidth();
  for (int column = FormColumn; column < ColumnCount; ++column) table_->setColumnHidden(column, !isWide);
  return false;
}

void TriageTable::listInstantiations(QTreeWidgetItem& row) {
  if (row.childCount() > 0) return;
  QList<QTreeWidgetItem*> children;
  for (const Instantiation& each : static_cast<Row&>(row).instantiations) {
    children << new Row(each.speedUp, each.speed,
                        {toQt(each.form), toQt(each.pattern), fileNames_[each.file], toQt(each.briefReason())});
    showInstantiation(*children.back(), each, false);
  }
  row.addChildren(children);
}

void TriageTable::present(const triage::Triage& triage, const triage::Filter& filter, const QStringList& fileNames) {
  const QSignalBlocker notTheUsersChoice(table_);
  fileNames_ = fileNames;
  QList<QTreeWidgetItem*> rows;
  for (const triage::Kernel& kernel : triage.kernels)
    if (filter.admits(kernel)) rows << rowFor(kernel, filter, fileNames);
  const int top = table_->verticalScrollBar()->value();
  table_->clear();
  table_->addTopLevelItems(rows);
  for (QTreeWidgetItem* row : rows) {
    if (!expanded_.contains(row->data(NameColumn, KeyRole).toString())) continue;
    listInstantiations(*row);
    row->setExpanded(true);
  }
  table_->doItemsLayout();
  table_->verticalScrollBar()->setValue(top);
}

void TriageTable::setChosen(int file, int place) {
  const QSignalBlocker notTheUsersChoice(table_);
  const auto isChosen = [&](const Instantiation& each) {
    return std::cmp_equal(each.file, file) && std::cmp_equal(each.place, place);
  };
  QTreeWidgetItem* found = nullptr;
  for (int number = 0; number < table_->topLevelItemCount() && !found; ++number)
    if (auto* row = static_cast<Row*>(table_->topLevelItem(number)); std::ranges::any_of(row->instantiations, isChosen))
      found = row;
  for (int number = 0; found && found->isExpanded() && number < found->childCount(); ++number)
    if (QTreeWidgetItem* row = found->child(number); row->data(0, FileRole) == file && row->data(0, PlaceRole) == place)
      found = row;
  // New results must not scroll the table away from what the user is reading.
  table_->setAutoScroll(false);
  table_->setCurrentItem(found);
  table_->setAutoScroll(true);
}

} // namespace tilescope::views
