#pragma once

#include "core/graph/collapse.h"
#include "core/graph/layout.h"
#include "views/common/latest_job.h"

#include <QGraphicsView>

class QLabel;

namespace tilescope::views {

class NodeItem;

/// A graph as live items, laid out by Graphviz in the background. It can be zoomed, panned, collapsed and searched.
class GraphView : public QGraphicsView {
public:
  GraphView(const QString& name, QWidget* parent);

  /// The legend and the zoom buttons, for the owner to place.
  QWidget* footer() const { return footer_; }
  /// Gives a panel the actions that export this graph as DOT, SVG and PNG.
  void addExportActions(QWidget* panel);

  /// Where the name is the last graph's, the zoom and the place in view stay.
  void setGraph(graph::Graph graph);
  /// Highlights the nodes whose source lines pass the test.
  void light(std::function<bool(const std::vector<int>&)> isLit, bool scrolls);
  /// Goes to the first or next node with this text, and expands whatever hides it. False if there is none.
  bool search(const QString& text, bool goesOn);
  const std::vector<NodeItem*>& nodes() const { return nodes_; }

  std::function<void(const std::vector<int>& lines)> linesChosen;
  std::function<void(const std::vector<int>& lines)> linesPointed;

private:
  /// How the scale follows the view's size: all of the graph, as much as stays legible, or not at all.
  enum class Fit { Whole, Legible, None };

  void mousePressEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  bool viewportEvent(QEvent* event) override;
  void drawForeground(QPainter* painter, const QRectF& exposed) override;

  void fillFooter();
  void layOut();
  void fillScene(const graph::Layout& layout);
  void showTop();
  void fillLegend();
  void fit(Fit how);
  void zoom(double factor);
  void revealLit();
  NodeItem* nodeAt(const QPoint& point) const;
  /// `node` is of the whole graph.
  void makeCurrent(int node);
  void choose(const NodeItem* item);
  void toggleCluster(int cluster);

  std::shared_ptr<const graph::Graph> whole_ = std::make_shared<graph::Graph>();
  graph::ClusterSet collapsed_;
  graph::CollapsedGraph shown_;
  std::vector<NodeItem*> nodes_; ///< Parallel to those of `shown_`.
  int current_ = -1;             ///< Of the whole graph.
  bool isNew_ = true;            ///< The next layout is of another graph than the one in view.
  Fit fit_ = Fit::Legible;
  QString message_;
  std::function<bool(const std::vector<int>&)> isLit_;
  QWidget* footer_;
  QLabel* legend_;
  LatestJob job_{this};
};

} // namespace tilescope::views
