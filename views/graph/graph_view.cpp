#include "views/graph/graph_view.h"

#include "core/graph/dot.h"
#include "views/common/saving.h"
#include "views/common/theme.h"
#include "views/graph/graph_items.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QMouseEvent>
#include <QScrollBar>
#include <QToolButton>

#include <cmath>

namespace tilescope::views {
namespace {

constexpr double zoomStep = 1.2;
constexpr double leastLegible = 0.72;
constexpr double comfortable = 0.9;
constexpr double mostFitted = 1.6;
constexpr double clusterTitleHeight = 30;
constexpr std::ptrdiff_t enoughNodes = 4;

} // namespace

GraphView::GraphView(const QString& name, QWidget* parent)
    : QGraphicsView(parent), footer_(new QWidget(parent)), legend_(plainLabel(footer_, "legend")) {
  setObjectName(name);
  setAccessibleName(name);
  setAccessibleDescription(
      "Arrow keys move between nodes, Enter collapses and expands, + and - zoom, and 0 shows the whole graph.");
  setScene(new QGraphicsScene(this));
  setRenderHints(QPainter::Antialiasing | QPainter::TextAntialiasing);
  setDragMode(ScrollHandDrag);
  setViewportUpdateMode(FullViewportUpdate);
  setResizeAnchor(AnchorViewCenter);
  viewport()->setMouseTracking(true);
  legend_->setTextFormat(Qt::RichText);
  legend_->setProperty("muted", true);
  legend_->setContentsMargins(8, 2, 4, 3);
  fillFooter();
  onThemeChange(this, [this] {
    legend_->setStyleSheet(QString("font-size: %1pt;").arg(QFont().pointSizeF() * 0.88));
    if (!nodes_.empty()) layOut();
  });
}

void GraphView::fillFooter() {
  auto* row = new QHBoxLayout(footer_);
  row->setContentsMargins({});
  row->setSpacing(0);
  row->addWidget(legend_, 1);
  const auto add = [&](QToolButton* button, const auto& run) {
    button->setFocusPolicy(Qt::NoFocus); // The view itself has keys for these.
    connect(button, &QToolButton::clicked, this, run);
    row->addWidget(button, 0, Qt::AlignBottom);
  };
  add(signButton(footer_, "zoomOut", "−", "Zoom out (- or Ctrl+wheel)"), [this] { zoom(1 / zoomStep); });
  add(signButton(footer_, "zoomIn", "+", "Zoom in (+ or Ctrl+wheel)"), [this] { zoom(zoomStep); });
  add(signButton(footer_, "fit", "fit", "Show the whole graph (0)"), [this] { fit(Fit::Whole); });
}

void GraphView::addExportActions(QWidget* panel) {
  addExportAction(panel, "Graph", "dot", [this] {
    saveBytes(this, toQt(whole_->name), "dot", QByteArray::fromStdString(graph::toDot(shown_.graph)));
  });
  addPictureActions(panel, "Graph", [this] {
    return Picture{toQt(whole_->name), sceneRect().size(), [this](QPainter& painter) {
                     painter.setRenderHints(renderHints());
                     scene()->render(&painter, QRectF({}, sceneRect().size()), sceneRect());
                   }};
  });
}

void GraphView::setGraph(graph::Graph graph) {
  isNew_ = isNew_ || graph.name != whole_->name;
  if (isNew_ || graph.clusters.size() != whole_->clusters.size()) collapsed_ = graph::collapseToFit(graph);
  whole_ = std::make_shared<const graph::Graph>(std::move(graph));
  current_ = -1;
  layOut();
}

void GraphView::layOut() {
  if (nodes_.empty()) message_ = "Laying out…";
  job_.start(
      [whole = whole_, collapsed = collapsed_](const std::stop_token& stop) {
        graph::CollapsedGraph shown = graph::collapse(*whole, collapsed);
        auto layout = graph::layOut(shown.graph, stop);
        return std::pair(std::move(shown), std::move(layout));
      },
      [this](std::pair<graph::CollapsedGraph, tl::expected<graph::Layout, std::string>> result) {
        shown_ = std::move(result.first);
        nodes_.clear();
        scene()->clear();
        message_ = result.second ? "" : toQt(result.second.error());
        if (shown_.graph.nodes.empty()) message_ = "This kernel does nothing.";
        if (result.second) fillScene(*result.second);
        fillLegend();
        viewport()->update();
      });
}

void GraphView::fillScene(const graph::Layout& layout) {
  const graph::Graph& graph = shown_.graph;
  for (int cluster = 0; cluster < std::ssize(graph.clusters); ++cluster)
    if (const auto& box = layout.clusters[cluster])
      scene()->addItem(new ClusterItem(cluster, graph.clusters[cluster].title, *box));
  for (size_t edge = 0; edge < graph.edges.size(); ++edge)
    addEdge(*scene(), layout.edges[edge], graph.edges[edge].kind);
  for (size_t node = 0; node < graph.nodes.size(); ++node)
    scene()->addItem(nodes_.emplace_back(new NodeItem(graph.nodes[node], layout.nodes[node])));
  setSceneRect(scene()->itemsBoundingRect().adjusted(-6, -6, 6, 6));

  const bool isNew = std::exchange(isNew_, false);
  fit(isNew ? Fit::Legible : fit_);
  if (isNew && !nodes_.empty()) showTop();
  if (isLit_) light(isLit_, isNew);
  if (current_ >= 0) makeCurrent(current_);
}

void GraphView::showTop() {
  // A wide graph may have one node in a corner, so this takes the highest place that shows several.
  const QSizeF room = mapToScene(viewport()->rect()).boundingRect().size();
  const auto viewFrom = [&](const NodeItem* item) {
    const QRectF box = item->boundingRect();
    return QRectF({box.center().x() - room.width() / 2, box.top() - clusterTitleHeight}, room);
  };
  const auto worth = [&](const NodeItem* item) {
    const QRectF view = viewFrom(item);
    const auto held =
        std::ranges::count_if(nodes_, [&](auto* other) { return view.intersects(other->boundingRect()); });
    return std::pair(std::min(held, enoughNodes), -view.top());
  };
  centerOn(viewFrom(*std::ranges::max_element(nodes_, {}, worth)).center());
}

void GraphView::fillLegend() {
  QStringList entries;
  for (const graph::Role role : graph::rolesIn(shown_.graph))
    if (role != graph::Role::Compute && role != graph::Role::Collapsed)
      entries
          << QString("<font color='%1'>■</font> %2").arg(colourOf(role).name(), toQt(roleName(role)).remove(" memory"));
  if (std::ranges::any_of(shown_.graph.nodes, &graph::Node::isUniform)) entries << "╌ uniform";
  for (QString& entry : entries) entry = "<nobr>" + entry + "</nobr>";
  legend_->setText(entries.join(" &nbsp; "));
}

void GraphView::light(std::function<bool(const std::vector<int>&)> isLit, bool scrolls) {
  isLit_ = std::move(isLit);
  for (NodeItem* item : nodes_) item->setLit(isLit_(item->node().lines));
  if (scrolls) revealLit();
}

void GraphView::revealLit() {
  const QRectF inView = mapToScene(viewport()->rect()).boundingRect();
  const auto isSeen = [&](const NodeItem* item) { return item->isLit() && inView.contains(item->boundingRect()); };
  const auto first = std::ranges::find_if(nodes_, &NodeItem::isLit);
  if (first != nodes_.end() && std::ranges::none_of(nodes_, isSeen)) centerOn(*first);
}

bool GraphView::search(const QString& text, bool goesOn) {
  const std::vector<int> found = graph::findNodes(*whole_, text.toStdString());
  if (found.empty()) return text.isEmpty();
  const auto next = std::ranges::upper_bound(found, goesOn ? current_ : -1);
  const int node = next == found.end() ? found.front() : *next;
  const size_t before = collapsed_.size();
  graph::expandTo(*whole_, node, collapsed_);
  if (collapsed_.size() != before) layOut();
  makeCurrent(node);
  linesChosen(whole_->nodes[node].lines);
  return true;
}

void GraphView::makeCurrent(int node) {
  current_ = node;
  if (job_.isBusy() || nodes_.empty()) return;
  NodeItem* current = nodes_[shown_.nodeOf[node]];
  for (NodeItem* item : nodes_) item->setCurrent(item == current);
  ensureVisible(current, 12, 12);
}

void GraphView::choose(const NodeItem* item) {
  if (job_.isBusy()) return; // The items may be of an older graph.
  const int place = std::ranges::find(nodes_, item) - nodes_.begin();
  makeCurrent(std::ranges::find(shown_.nodeOf, place) - shown_.nodeOf.begin());
  linesChosen(item->node().lines);
}

void GraphView::toggleCluster(int cluster) {
  if (cluster == graph::noCluster || job_.isBusy()) return;
  if (collapsed_.erase(cluster) == 0) collapsed_.insert(cluster);
  layOut();
}

void GraphView::fit(Fit how) {
  fit_ = how;
  if (how == Fit::None || nodes_.empty()) return;
  const QSizeF room = maximumViewportSize() - QSize(2, 2);
  const double text = QFontInfo(QFont()).pixelSize() / 12.0;
  const double whole = std::min(room.width() / sceneRect().width(), room.height() / sceneRect().height());
  double scale = std::clamp(whole, 0.01, mostFitted * text);
  // What is too tall to be seen whole is fitted across, so that the wheel alone reaches all of it.
  if (how == Fit::Legible && scale < leastLegible * text) {
    const double across = (room.width() - verticalScrollBar()->sizeHint().width()) / sceneRect().width();
    scale = std::clamp(across, leastLegible * text, comfortable * text);
  }
  setTransform(QTransform::fromScale(scale, scale));
}

void GraphView::zoom(double factor) {
  fit_ = Fit::None;
  const double scale = std::clamp(transform().m11() * factor, 0.02, 6.0);
  setTransform(QTransform::fromScale(scale, scale));
}

NodeItem* GraphView::nodeAt(const QPoint& point) const { return qgraphicsitem_cast<NodeItem*>(itemAt(point)); }

void GraphView::mousePressEvent(QMouseEvent* event) {
  if (const NodeItem* item = nodeAt(event->pos())) return choose(item);
  QGraphicsView::mousePressEvent(event);
}

void GraphView::mouseDoubleClickEvent(QMouseEvent* event) {
  if (const NodeItem* item = nodeAt(event->pos())) return toggleCluster(item->node().standsFor);
  for (QGraphicsItem* item : items(event->pos())) {
    const auto* cluster = qgraphicsitem_cast<ClusterItem*>(item);
    if (cluster && cluster->isOnTitle(mapToScene(event->pos()))) return toggleCluster(cluster->cluster());
  }
}

void GraphView::keyPressEvent(QKeyEvent* event) {
  if (nodes_.empty() || job_.isBusy()) return QGraphicsView::keyPressEvent(event);
  const int place = current_ < 0 ? -1 : shown_.nodeOf[current_];
  const int last = std::ssize(nodes_) - 1;
  switch (event->key()) {
  case Qt::Key_Down:
  case Qt::Key_Right: return choose(nodes_[std::min(place + 1, last)]);
  case Qt::Key_Up:
  case Qt::Key_Left: return choose(nodes_[std::max(place - 1, 0)]);
  case Qt::Key_Plus:
  case Qt::Key_Equal: return zoom(zoomStep);
  case Qt::Key_Minus: return zoom(1 / zoomStep);
  case Qt::Key_0: return fit(Fit::Whole);
  case Qt::Key_Return:
  case Qt::Key_Enter: {
    const graph::Node& node = nodes_[std::max(place, 0)]->node();
    return toggleCluster(node.role == graph::Role::Collapsed ? node.standsFor : node.cluster);
  }
  default: return QGraphicsView::keyPressEvent(event);
  }
}

void GraphView::wheelEvent(QWheelEvent* event) {
  if (!event->modifiers().testFlag(Qt::ControlModifier)) return QGraphicsView::wheelEvent(event);
  setTransformationAnchor(AnchorUnderMouse);
  zoom(std::pow(zoomStep, event->angleDelta().y() / 120.0));
  setTransformationAnchor(AnchorViewCenter);
}

void GraphView::resizeEvent(QResizeEvent* event) {
  QGraphicsView::resizeEvent(event);
  fit(fit_);
}

bool GraphView::viewportEvent(QEvent* event) {
  if (event->type() == QEvent::MouseMove || event->type() == QEvent::Leave) {
    const NodeItem* item = event->type() == QEvent::Leave ? nullptr : nodeAt(static_cast<QMouseEvent*>(event)->pos());
    linesPointed(item ? item->node().lines : std::vector<int>());
  }
  return QGraphicsView::viewportEvent(event);
}

void GraphView::drawForeground(QPainter* painter, const QRectF& /*exposed*/) {
  if (message_.isEmpty()) return;
  painter->save();
  painter->resetTransform();
  painter->setPen(currentTheme().muted);
  painter->drawText(viewport()->rect().adjusted(16, 0, -16, 0), Qt::AlignCenter | Qt::TextWordWrap, message_);
  painter->restore();
}

} // namespace tilescope::views
