#include "views/kernels/triage_bar.h"

#include "views/common/theme.h"
#include "views/common/widgets.h"

#include <QHeaderView>
#include <QToolButton>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace tilescope::views {
namespace {

using triage::Pace;
using triage::Standing;

constexpr int blockersInView = 3;

} // namespace

TriageBar::TriageBar(QWidget* parent)
    : QWidget(parent), grid_(new QGridLayout),
      blockerList_(flatTable(this, "Blockers", {"Held back by", "Kernels"}, 0)) {
  grid_->setContentsMargins(4, 0, 4, 2);
  grid_->setSpacing(0);
  const auto add = [&](const QString& name, const QString& text, const triage::Filter& filter, const QString& meaning) {
    QToolButton* button = signButton(this, name, {}, meaning);
    button->setCheckable(true);
    connect(button, &QToolButton::clicked, this, [this, filter] { filterChosen(filter); });
    counts_.push_back({text, filter, button});
  };
  add("allKernels", "All %1", {}, "All kernels of the open files");
  add("readyKernels", "%1 can move", {Standing::Ready},
      "Kernels whose instantiations all convert and match in the check, and whose source has no error");
  add("fasterKernels", "%1 faster", {Standing::Ready, Pace::Faster},
      "Kernels that can move, and are modelled to be faster in cuTile");
  add("slowerKernels", "%1 slower", {Standing::Ready, Pace::Slower},
      "Kernels that can move, but are modelled to be slower in cuTile");
  grid_->setColumnStretch(std::ssize(counts_), 1);

  blockerList_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  onChosenRow(blockerList_, [this](const QModelIndex& index) { filterChosen({.blocker = blockers_[index.row()]}); });
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  setMinimumWidth(1);
  column->addLayout(grid_);
  column->addWidget(blockerList_);
}

void TriageBar::present(const triage::Triage& triage, const triage::Filter& filter) {
  for (const Count& count : counts_) {
    count.button->setText(count.text.arg(triage.count(count.filter)));
    count.button->setChecked(count.filter == filter);
  }
  placeCounts();
  const QSignalBlocker notTheUsersChoice(blockerList_);
  listBlockers(triage);
  const auto chosen = std::ranges::find(blockers_, filter.blocker);
  blockerList_->setCurrentItem(blockerList_->topLevelItem(chosen - blockers_.begin()));
}

void TriageBar::resizeEvent(QResizeEvent* /*event*/) { placeCounts(); }

void TriageBar::placeCounts() {
  int needed = grid_->contentsMargins().left() + grid_->contentsMargins().right();
  for (const Count& count : counts_) needed += count.button->sizeHint().width();
  const int columns = needed <= width() ? std::ssize(counts_) : 2;
  if (std::exchange(columns_, columns) == columns) return;
  for (int place = 0; place < std::ssize(counts_); ++place)
    grid_->addWidget(counts_[place].button, place / columns, place % columns, Qt::AlignLeft);
}

void TriageBar::listBlockers(const triage::Triage& triage) {
  const int count = std::ssize(triage.blockers);
  while (blockerList_->topLevelItemCount() > count) delete blockerList_->takeTopLevelItem(count);
  blockers_.clear();
  for (const triage::BlockerCount& each : triage.blockers) {
    QTreeWidgetItem* row = blockerList_->topLevelItem(std::ssize(blockers_));
    if (!row) row = new QTreeWidgetItem(blockerList_);
    blockers_.push_back(each.blocker);
    row->setIcon(0, iconOf(each.blocker.code.empty() ? Tone::Caution : Tone::Bad));
    row->setText(0, toQt(each.title));
    row->setToolTip(0, plainTooltip(row->text(0) + "\n\nFor example, " + toQt(each.example)));
    row->setText(1, QString::number(each.kernels));
    row->setTextAlignment(1, Qt::AlignCenter);
  }
  blockerList_->setVisible(count > 0);
  blockerList_->setFixedHeight(blockerList_->header()->sizeHint().height() + 4 +
                               std::min(count, blockersInView) * std::max(blockerList_->sizeHintForRow(0), 0));
}

} // namespace tilescope::views
