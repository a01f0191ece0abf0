#pragma once

#include "core/graph/layout.h"

#include <QGraphicsItem>

namespace tilescope::views {

/// A node that can be clicked. Its text is drawn, never parsed.
class NodeItem : public QGraphicsItem {
public:
  enum { Type = UserType + 1 };

  NodeItem(graph::Node node, const graph::Box& box);

  const graph::Node& node() const { return node_; }
  bool isLit() const { return isLit_; }
  void setLit(bool isLit);
  /// The one that the keys act on, or that a search found.
  void setCurrent(bool isCurrent);

  int type() const override { return Type; }
  QRectF boundingRect() const override;
  void paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* widget) override;

private:
  graph::Node node_;
  QRectF box_;
  bool isLit_ = false;
  bool isCurrent_ = false;
};

/// The frame and title of an open cluster.
class ClusterItem : public QGraphicsItem {
public:
  enum { Type = UserType + 2 };

  ClusterItem(int cluster, const std::string& title, const graph::Box& box);

  int cluster() const { return cluster_; }
  bool isOnTitle(const QPointF& point) const;

  int type() const override { return Type; }
  QRectF boundingRect() const override;
  void paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* widget) override;

private:
  int cluster_;
  QString title_;
  QRectF box_;
};

/// Adds the curve and arrow of an edge.
void addEdge(QGraphicsScene& scene, const graph::Route& route, graph::Edge::Kind kind);
/// A role's colour, as it reads on the theme's paper.
QColor colourOf(graph::Role role);

} // namespace tilescope::views
