#include "views/mapping/mapping_view.h"

#include "views/common/theme.h"

#include <QKeyEvent>
#include <QMouseEvent>

#include <ranges>

namespace tilescope::views {

using mapping::Element;
using mapping::Focus;

MappingView::MappingView(QWidget* parent) : Canvas("Threads and tiles over their arrays", parent) {
  setFocusPolicy(Qt::StrongFocus);
  fade_.setStartValue(0.0);
  fade_.setEndValue(1.0);
  connect(&fade_, &QVariantAnimation::valueChanged, this, qOverload<>(&QWidget::update));
}

void MappingView::setOverview(std::shared_ptr<const mapping::Overview> overview) {
  const auto before = std::exchange(overview_, std::move(overview));
  const mapping::Mapping& mapping = overview_->mapping;
  const auto keeps = [&](Element element) {
    if (before->mapping.kernel != mapping.kernel || element.array >= std::ssize(mapping.arrays)) return false;
    const mapping::Array &old = before->mapping.arrays[element.array], &now = mapping.arrays[element.array];
    return old.name == now.name && old.columns == now.columns && old.cells() == now.cells();
  };
  chosen_ = before && chosen_.element && keeps(*chosen_.element) ? focusOn(mapping, *chosen_.element, overview_->first)
                                                                 : overview_->first;
  note_ = toQt(describeSizes(mapping));
  pointed_.reset();
  target_.reset();
  arrangedFor_.reset();
  stage_ = {};
  relight();
}

std::optional<int> MappingView::phase() const {
  const auto phases = static_cast<int>(overview_->mapping.blocks[focus().block].phases.size());
  return phase_ && phases > 0 ? std::optional(std::min(*phase_, phases - 1)) : std::nullopt;
}

void MappingView::setPhase(std::optional<int> phase, int fadeMs) {
  phase_ = phase;
  relight();
  if (fadeMs <= 0) return;
  fade_.setDuration(fadeMs);
  fade_.start();
}

void MappingView::choose(Focus focus) {
  chosen_ = std::move(focus);
  pointed_.reset();
  relight();
  focusChosen(highlight_.lines);
}

void MappingView::relight() {
  if (!overview_) return;
  const mapping::Mapping& mapping = overview_->mapping;
  fade_.stop();
  highlight_ = highlightOf(mapping, focus(), phase());
  steps_ = stepsOfTileBlock(mapping, focus(), highlight_);
  phaseText_ = phase() ? toQt(describePhase(mapping, focus().block, *phase())) : QString();
  setAccessibleDescription(toQt(describeFocus(mapping, focus())));
  stage_.light(mapping, focus(), highlight_);
  update();
}

QRectF MappingView::boxOf(Side side, Element element) {
  arrange();
  for (const Plot& plot : stage_.plots)
    if (plot.side == side && plot.array == element.array) return plot.boxOf(static_cast<int>(element.cell));
  return {};
}

Table MappingView::table() const {
  Table table{"dependences", {{"Element", "Access", "Block", "Thread", "Phase", "Lines"}}};
  if (!overview_) return table;
  const mapping::Mapping& mapping = overview_->mapping;
  std::vector<uint32_t> related = focus().related;
  std::ranges::sort(related);
  for (const uint32_t number : related) {
    const mapping::Access& access = mapping.accesses[number];
    if (access.cell < 0) continue;
    QStringList lines;
    for (const int line : mapping.linesOfSites[access.site]) lines << QString::number(line);
    table.rows.push_back({toQt(nameOf(mapping, {access.array, access.cell})), access.writes ? "write" : "read",
                          QString::number(mapping.blockOf(number)), QString::number(access.thread),
                          QString::number(access.phase + 1), lines.join(' ')});
  }
  return table;
}

std::optional<MappingView::Target> MappingView::targetAt(const QPointF& point) const {
  for (size_t plot = 0; plot < stage_.plots.size(); ++plot)
    if (const auto cell = stage_.plots[plot].cellAt(point)) return Target{plot, *cell};
  return std::nullopt;
}

Focus MappingView::focusOf(Target target) const {
  const mapping::Mapping& mapping = overview_->mapping;
  const auto [number, cell] = target;
  const Plot& plot = stage_.plots[number];
  if (plot.kind == Plot::Kind::Array) return focusOn(mapping, {plot.array, cell}, chosen_);
  if (plot.kind == Plot::Kind::Threads) return focusOnThread(mapping, chosen_.block, cell);
  return plot.side == Side::Cuda ? focusOnThread(mapping, cell, chosen_.thread) : focusOnTileBlock(mapping, cell);
}

void MappingView::pointAt(std::optional<Target> target) {
  if (std::exchange(target_, target) == target) return;
  pointed_ = target ? std::optional(focusOf(*target)) : std::nullopt;
  setCursor(target ? Qt::CrossCursor : Qt::ArrowCursor);
  relight();
  focusPointed(target ? highlight_.lines : std::vector<int>());
}

void MappingView::mouseMoveEvent(QMouseEvent* event) { pointAt(targetAt(event->position())); }

void MappingView::leaveEvent(QEvent* /*event*/) { pointAt(std::nullopt); }

void MappingView::mousePressEvent(QMouseEvent* event) {
  if (const auto target = targetAt(event->position())) choose(focusOf(*target));
}

void MappingView::keyPressEvent(QKeyEvent* event) {
  static const std::map<int, QPoint> moves{
      {Qt::Key_Left, {-1, 0}}, {Qt::Key_Right, {1, 0}}, {Qt::Key_Up, {0, -1}}, {Qt::Key_Down, {0, 1}}};
  const bool changesArray = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
  if (!overview_ || (!moves.contains(event->key()) && !changesArray)) return Canvas::keyPressEvent(event);
  arrange();
  const mapping::Mapping& mapping = overview_->mapping;
  const auto isArray = [](const Plot& plot) { return plot.kind == Plot::Kind::Array && plot.side == Side::Cuda; };
  std::vector<int> drawn;
  for (const Plot& plot : stage_.plots | std::views::filter(isArray)) drawn.push_back(plot.array);
  const auto place = std::ranges::find(drawn, chosen_.element ? chosen_.element->array : -1);
  if (changesArray || place == drawn.end())
    return choose(focusOn(mapping, {drawn[(place - drawn.begin() + 1) % drawn.size()], 0}, chosen_));
  const Plot& plot = *std::ranges::find(stage_.plots, *place, &Plot::array);
  const QPoint move = moves.at(event->key());
  const int64_t cell =
      chosen_.element->cell + move.x() + int64_t{move.y()} * std::min(plot.place.sheet.lineLength(), plot.columns);
  if (cell >= 0 && cell < plot.count) choose(focusOn(mapping, {plot.array, cell}, chosen_));
}

} // namespace tilescope::views
