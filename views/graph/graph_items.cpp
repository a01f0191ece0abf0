#include "views/graph/graph_items.h"

#include "core/graph/dot.h"
#include "views/common/theme.h"

#include <QCursor>
#include <QGraphicsScene>
#include <QPainter>

namespace tilescope::views {
namespace {

constexpr double halo = 4;
constexpr double titleHeight = 22;

QRectF toRect(const graph::Box& box) { return {box.x, box.y, box.width, box.height}; }

QPointF toPoint(const graph::Point& point) { return {point.x, point.y}; }

QFont labelFont() {
  QFont font = codeFont();
  font.setPixelSize(static_cast<int>(graph::labelPoints));
  font.setHintingPreference(QFont::PreferNoHinting); // So that text scales with its box.
  return font;
}

} // namespace

QColor colourOf(graph::Role role) {
  const QColor colour(graph::roleColour(role));
  return currentTheme().paper.lightness() < 128 ? colour.lighter(125) : colour;
}

NodeItem::NodeItem(graph::Node node, const graph::Box& box) : node_(std::move(node)), box_(toRect(box)) {
  const std::string hint =
      node_.role == graph::Role::Collapsed ? "Double-click to expand" : std::string(roleName(node_.role));
  setToolTip(plainTooltip(toQt(node_.title + "\n" + node_.detail).trimmed() + "\n" + toQt(hint)));
  setCursor(Qt::PointingHandCursor);
  setZValue(2);
}

void NodeItem::setLit(bool isLit) {
  if (std::exchange(isLit_, isLit) != isLit) update();
}

void NodeItem::setCurrent(bool isCurrent) {
  isCurrent_ = isCurrent;
  update();
}

QRectF NodeItem::boundingRect() const { return box_.adjusted(-halo, -halo, halo + 1, halo + 1); }

void NodeItem::paint(QPainter* painter, const QStyleOptionGraphicsItem* /*option*/, QWidget* /*widget*/) {
  const Theme theme = currentTheme();
  const QColor colour = colourOf(node_.role);
  if (isLit_) {
    painter->setPen(Qt::NoPen);
    painter->setBrush(theme.glow);
    painter->drawRoundedRect(box_.adjusted(-halo, -halo, halo, halo), 8, 8);
  }
  painter->setPen(isCurrent_ ? QPen(theme.text, 2) : QPen(colour, 1.1, node_.isUniform ? Qt::DashLine : Qt::SolidLine));
  painter->setBrush(node_.role == graph::Role::Compute ? theme.paper : theme.wash(colour, 0.18));
  if (node_.role == graph::Role::Collapsed) painter->drawRoundedRect(box_.translated(3, 3), 5, 5);
  painter->drawRoundedRect(box_, 5, 5);

  painter->setFont(labelFont());
  painter->setPen(theme.text);
  const QRectF text = box_.adjusted(0, 4, 0, -4);
  painter->drawText(text, Qt::AlignHCenter | Qt::AlignTop, toQt(graph::shortened(node_.title)));
  painter->setPen(theme.muted);
  painter->drawText(text, Qt::AlignHCenter | Qt::AlignBottom, toQt(graph::shortened(node_.detail)));
}

ClusterItem::ClusterItem(int cluster, const std::string& title, const graph::Box& box)
    : cluster_(cluster), title_(toQt(graph::shortened(title))), box_(toRect(box)) {
  setToolTip("Double-click the title to collapse");
}

bool ClusterItem::isOnTitle(const QPointF& point) const { return point.y() < box_.top() + titleHeight; }

QRectF ClusterItem::boundingRect() const { return box_.adjusted(-1, -1, 1, 1); }

void ClusterItem::paint(QPainter* painter, const QStyleOptionGraphicsItem* /*option*/, QWidget* /*widget*/) {
  const Theme theme = currentTheme();
  QColor shade = theme.muted;
  shade.setAlphaF(0.06F);
  painter->setPen(theme.border);
  painter->setBrush(shade);
  painter->drawRoundedRect(box_, 7, 7);
  painter->setFont(labelFont());
  painter->setPen(theme.muted);
  painter->drawText(QRectF(box_.left() + 7, box_.top(), box_.width() - 7, titleHeight), Qt::AlignVCenter, title_);
}

void addEdge(QGraphicsScene& scene, const graph::Route& route, graph::Edge::Kind kind) {
  if (route.curve.empty()) return;
  QPainterPath path(toPoint(route.curve.front()));
  for (size_t at = 1; at + 2 < route.curve.size(); at += 3)
    path.cubicTo(toPoint(route.curve[at]), toPoint(route.curve[at + 1]), toPoint(route.curve[at + 2]));
  const QColor colour = currentTheme().comment;
  constexpr Qt::PenStyle styles[] = {Qt::SolidLine, Qt::DashLine, Qt::DotLine};
  scene.addPath(path, QPen(colour, 1, styles[static_cast<int>(kind)]))->setZValue(1);

  const QPointF base = path.currentPosition();
  const QPointF along = toPoint(route.tip) - base;
  const QPointF across(-along.y() * 0.42, along.x() * 0.42);
  scene.addPolygon(QPolygonF({base + across, toPoint(route.tip), base - across}), Qt::NoPen, colour)->setZValue(1);
}

} // namespace tilescope::views
