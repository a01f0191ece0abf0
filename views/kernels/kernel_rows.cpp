#include "views/kernels/kernel_rows.h"

#include "views/common/status.h"
#include "views/common/widgets.h"
#include "views/kernels/short_name.h"

#include <QPainter>
#include <QStyledItemDelegate>
#include <QTreeWidget>

namespace tilescope::views {
namespace {

constexpr int neighboursEachWay = 8;

class NamePainter : public QStyledItemDelegate {
public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    const QString state = index.data(Qt::AccessibleDescriptionRole).toString() + " ";
    QStyleOptionViewItem name = option;
    name.rect.adjust(0, 0, -option.fontMetrics.horizontalAdvance(state), 0);
    if (option.state.testFlag(QStyle::State_Selected)) painter->fillRect(option.rect, option.palette.highlight());
    initStyleOption(&name, index);
    QStyle& style = *option.widget->style();
    const int room = style.subElementRect(QStyle::SE_ItemViewItemText, &name, option.widget).width() - 6;
    const auto fits = [&](const QString& text) { return name.fontMetrics.horizontalAdvance(text) <= room; };
    if (!fits(name.text)) name.text = shortName(name.text, neighboursOf(index), fits);
    style.drawControl(QStyle::CE_ItemViewItem, &name, painter, option.widget);
    painter->setPen(currentTheme().muted);
    painter->drawText(option.rect, Qt::AlignRight | Qt::AlignVCenter, state);
  }

private:
  static QStringList neighboursOf(const QModelIndex& index) {
    QStringList names;
    for (int row = index.row() - neighboursEachWay; row <= index.row() + neighboursEachWay; ++row)
      if (row != index.row()) names << index.siblingAtRow(row).data().toString();
    return names;
  }
};

void showState(QTreeWidgetItem& row, const triage::Instantiation& worst, const QString& facts,
               const std::string& reason, bool isStale) {
  const Status status = isStale ? statusOf(nullptr, Freshness::Stopped)
                                : statusOf(worst.standing, worst.blocker ? toQt(worst.blocker->code) : QString());
  const QString state = isStale ? "Out of date" : status.headline;
  row.setIcon(0, iconOf(status.tone));
  row.setData(0, Qt::AccessibleDescriptionRole, status.word);
  row.setData(0, WordsRole, QStringList{facts, status.word, state, toQt(reason)}.join(' '));
  row.setToolTip(0, plainTooltip(QStringList{row.text(0), state + "; " + facts, toQt(reason)}.join('\n').trimmed()));
}

QString factsOf(const std::string& pattern, const std::string& form, const std::string& speed) {
  return toQt(pattern + "; " + form + (speed.empty() ? "" : "; " + speed));
}

void pointTo(QTreeWidgetItem& row, const triage::Instantiation& instantiation) {
  row.setData(0, FileRole, static_cast<int>(instantiation.file));
  row.setData(0, PlaceRole, static_cast<int>(instantiation.place));
}

bool showMatches(QTreeWidgetItem& row, const QString& text, bool isUnderMatch) {
  const bool matches =
      isUnderMatch || (row.text(0) + " " + row.data(0, WordsRole).toString()).contains(text, Qt::CaseInsensitive);
  bool shows = matches;
  for (int place = 0; place < row.childCount(); ++place) shows |= showMatches(*row.child(place), text, matches);
  if (row.isHidden() == shows) row.setHidden(!shows);
  const bool isMatchingKernel = matches && row.data(0, PlaceRole).isValid();
  if (shows && !text.isEmpty() && !isMatchingKernel) row.setExpanded(true);
  return shows;
}

} // namespace

QTreeWidget* kernelTree(QWidget* parent, const QString& name, const QStringList& headings) {
  QTreeWidget* tree = flatTable(parent, name, headings, 0);
  tree->setHeaderHidden(headings.size() == 1);
  tree->setRootIsDecorated(true);
  tree->setIndentation(11);
  tree->setItemDelegateForColumn(0, new NamePainter(tree));
  return tree;
}

void showKernel(QTreeWidgetItem& row, const triage::Kernel& kernel, const triage::Instantiation& chosen, bool isStale) {
  const size_t count = kernel.instantiations.size();
  row.setText(0, toQt(kernel.title()));
  row.setData(0, KeyRole, toQt(kernel.definition + kernel.name));
  pointTo(row, chosen);
  const QString facts = factsOf(kernel.example().pattern, kernel.tally(&triage::Instantiation::form), kernel.speed());
  showState(row, kernel.worst(), count > 1 ? QString("%1 instantiations; ").arg(count) + facts : facts, kernel.reason(),
            isStale);
}

void showInstantiation(QTreeWidgetItem& row, const triage::Instantiation& instantiation, bool isStale) {
  row.setText(0, "<" + toQt(instantiation.arguments) + ">");
  pointTo(row, instantiation);
  showState(row, instantiation, factsOf(instantiation.pattern, instantiation.form, instantiation.speed),
            instantiation.reason, isStale);
}

void embolden(QTreeWidgetItem& row) {
  QFont bold;
  bold.setBold(true);
  row.setFont(0, bold);
}

bool showMatches(QTreeWidgetItem& row, const QString& text) { return showMatches(row, text, false); }

} // namespace tilescope::views
