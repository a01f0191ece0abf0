#include "views/memory/memory_panel.h"

#include "core/advisor/inspection.h"
#include "views/common/widgets.h"
#include "views/memory/heatmap_view.h"

#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace tilescope::views {
namespace {

using advisor::AccessProfile;

constexpr int linesForTable = 28; ///< The panel's height, in lines of text, from which the table has room.
constexpr int linesForMethod = 16;
constexpr int mostRowsInView = 7;
constexpr int lettersForAllColumns = 84;

enum Column { SpaceColumn = 2, RequestsColumn = 3, UnitColumn = 6 };

Tone toneOf(const AccessProfile& access) {
  if (access.counters.requests == 0) return Tone::Neutral;
  const double efficiency = access.counters.efficiency();
  return efficiency >= 0.9 ? Tone::Good : efficiency >= 0.5 ? Tone::Caution : Tone::Bad;
}

QString nameOf(const AccessProfile& access) { return toQt(kindName(access.kind)) + " " + toQt(access.array); }

QStringList rowOf(const AccessProfile& access) {
  const advisor::Counters& counters = access.counters;
  const double ideal = counters.idealTransactions / std::max<double>(1, counters.requests);
  return {QString::number(access.range.line),
          nameOf(access),
          toQt(advisor::spaceName(access.space)),
          QString::number(counters.requests),
          QString::number(counters.transactionsPerRequest(), 'g', 3),
          QString::number(ideal, 'g', 3),
          toQt(heatmap::transactionsName(access))};
}

} // namespace

MemoryPanel::MemoryPanel(Selection& selection, QWidget* parent)
    : Panel(selection, parent), access_(narrowCombo(this, "access", "The access that the heatmaps show")),
      table_(flatTable(this, "Accesses", {"Line", "Access", "Memory", "Requests", "Per request", "Ideal", "Unit"},
                       UnitColumn)),
      sign_(new QLabel(this)), cost_(noteLabel(this, "cost")), fix_(new QPushButton(this)),
      maps_(new HeatmapView(this)), method_(noteLabel(this, "method")) {
  fix_->setObjectName("pad");
  method_->setProperty("muted", true);
  auto* verdict = new QHBoxLayout;
  verdict->setContentsMargins(8, 2, 6, 0);
  verdict->addWidget(sign_);
  verdict->addWidget(cost_, 1);
  verdict->addWidget(fix_);
  content()->addWidget(table_);
  content()->addLayout(verdict);
  content()->addWidget(maps_, 1);
  content()->addWidget(method_);
  addTool(access_, 1);
  setFocusProxy(access_);
  addPictureActions(this, "Heatmaps", [this] { return maps_->picture("heatmaps"); });
  addTableAction(this, "Heatmaps", [this] { return maps_->table("heatmaps"); });
  addTableAction(this, "Accesses", [this] { return tableOf("accesses", *table_->model()); });

  connect(access_, &QComboBox::activated, this, &MemoryPanel::choose);
  onChosenRow(table_, [this](const QModelIndex& row) { choose(row.row()); });
  onPointedRow(table_,
               [this](const QModelIndex& row) { point(row.isValid() ? linesOf(access(row.row()).range) : Lines()); });
  maps_->clicked = [this](const Canvas::Spot*) { choose(access_->currentIndex()); };
  maps_->pointed = [this](const Canvas::Spot* spot) {
    point(spot ? linesOf(access(access_->currentIndex()).range) : Lines());
  };
  connect(fix_, &QPushButton::clicked, this, [this] {
    editAsked(advisor::SourceEdit(*inspection_->profile->arrayOf(access(access_->currentIndex())).padding->edit));
  });
}

const AccessProfile& MemoryPanel::access(int place) const { return inspection_->profile->accesses[place]; }

void MemoryPanel::refresh() {
  fix_->setEnabled(isCurrent());
  const auto inspection = awaitInspection("its memory traffic");
  if (!inspection) return;
  if (!inspection->profile) return showNotice("No launch to simulate", toQt(inspection->whyNoProfile));
  if (inspection->profile->accesses.empty())
    return showNotice("No memory accesses", "This kernel does not access any array.");
  showContent();
  if (const auto before = std::exchange(inspection_, inspection); before != inspection)
    listAccesses(!before || before->kernel.name != inspection->kernel.name ||
                 before->profile->accesses.size() != inspection->profile->accesses.size());
  showAccess();
}

void MemoryPanel::listAccesses(bool isOtherKernel) {
  const advisor::Profile& profile = *inspection_->profile;
  const auto worst = std::ranges::min_element(profile.accesses, {}, [](const AccessProfile& access) {
    return access.counters.requests == 0 ? 2 : access.counters.efficiency();
  });
  const bool keepsChoice = !isOtherKernel && access(access_->currentIndex()).counters.requests > 0;
  const int chosen = keepsChoice ? access_->currentIndex() : worst - profile.accesses.begin();
  const QSignalBlocker quiet(table_);
  access_->clear();
  table_->clear();
  for (const AccessProfile& access : profile.accesses) {
    const QIcon sign = iconOf(toneOf(access));
    access_->addItem(sign, QString("line %1: ").arg(access.range.line) + nameOf(access));
    (new QTreeWidgetItem(table_, rowOf(access)))->setIcon(1, sign);
  }
  access_->setCurrentIndex(chosen);
  method_->setText("With " + toQt(profile.launch) + "; " + toQt(profile.method));
  maps_->setAccessibleDescription(method_->text());
}

void MemoryPanel::choose(int place) {
  access_->setCurrentIndex(place);
  showAccess();
  select(linesOf(access(place).range));
}

void MemoryPanel::showAccess() {
  const AccessProfile& shown = access(access_->currentIndex());
  const QSignalBlocker quiet(table_);
  table_->setCurrentItem(table_->topLevelItem(access_->currentIndex()));
  table_->setFixedHeight(table_->header()->sizeHint().height() + 2 +
                         table_->sizeHintForRow(0) * std::min(access_->count(), mostRowsInView));
  maps_->setMaps(heatmap::requestMap(shown), heatmap::touchMap(shown));
  sign_->setPixmap(iconOf(toneOf(shown)).pixmap(QSize(14, 14), devicePixelRatioF()));

  const auto& padding = inspection_->profile->arrayOf(shown).padding;
  const bool canPad = padding && padding->edit;
  cost_->setText(toQt(heatmap::costSentence(shown) + (padding && !canPad ? " " + padding->advice : "")));
  cost_->setToolTip(plainTooltip(method_->text()));
  fix_->setVisible(canPad);
  if (!canPad) return;
  fix_->setText("Pad " + toQt(shown.array));
  fix_->setToolTip(plainTooltip(toQt(padding->advice)));
}

void MemoryPanel::light(bool scrolls) {
  if (!inspection_) return;
  int first = -1;
  for (int place = access_->count() - 1; place >= 0; --place) {
    const bool isLitRow = isCurrent() && isLit(linesOf(access(place).range));
    tintRow(*table_->topLevelItem(place), isLitRow);
    if (isLitRow) first = place;
  }
  if (!scrolls || first < 0 || selection().isPointed() || isLit(linesOf(access(access_->currentIndex()).range))) return;
  access_->setCurrentIndex(first);
  showAccess();
}

void MemoryPanel::resizeEvent(QResizeEvent* /*event*/) {
  const bool isTall = height() >= linesForTable * fontMetrics().height();
  table_->setVisible(isTall);
  method_->setVisible(height() >= linesForMethod * fontMetrics().height());
  const bool isNarrow = width() < lettersForAllColumns * fontMetrics().averageCharWidth();
  for (const Column column : {SpaceColumn, RequestsColumn}) table_->setColumnHidden(column, isNarrow);
}

} // namespace tilescope::views
