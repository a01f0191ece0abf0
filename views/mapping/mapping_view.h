#pragma once

#include "core/mapping/wording.h"
#include "views/common/canvas.h"
#include "views/mapping/stage.h"

#include <QVariantAnimation>

#include <memory>

namespace tilescope::views {

/// The same arrays twice: under a CUDA kernel's blocks, warps and threads, and cut into its conversion's tiles. The
/// focus follows the pointer, and returns to where it was last put with a click or the arrow keys.
class MappingView : public Canvas {
public:
  explicit MappingView(QWidget* parent);

  /// Keeps the chosen element, if the new picture has it in an array of the same shape.
  void setOverview(std::shared_ptr<const mapping::Overview> overview);
  const mapping::Overview* overview() const { return overview_.get(); }
  const mapping::Focus& chosenFocus() const { return chosen_; }
  /// Shows one phase, or else all, and fades to it over `fadeMs`.
  void setPhase(std::optional<int> phase, int fadeMs = 0);
  void choose(mapping::Focus focus);
  /// Marks the arrays and the tile operations that are on lit lines.
  void setLineTest(std::function<bool(const std::vector<int>&)> isLit) { isLit_ = std::move(isLit); }

  const mapping::Highlight& highlight() const { return highlight_; }
  /// Where an element is drawn; empty if it is not.
  QRectF boxOf(Side side, mapping::Element element);
  /// The accesses that are related to the focus.
  Table table() const;

  /// With the source lines of the focus; none when the pointer has left.
  std::function<void(const std::vector<int>&)> focusPointed = [](const std::vector<int>&) {};
  std::function<void(const std::vector<int>&)> focusChosen = [](const std::vector<int>&) {};

private:
  using Target = std::pair<size_t, int>; ///< A plot, and one of its cells.

  void draw(QPainter& painter) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

  const mapping::Focus& focus() const { return pointed_ ? *pointed_ : chosen_; }
  std::optional<int> phase() const;
  void arrange();
  void relight();
  void pointAt(std::optional<Target> target);
  std::optional<Target> targetAt(const QPointF& point) const;
  mapping::Focus focusOf(Target target) const;

  void drawHalf(QPainter& painter, Side side);
  void drawLabelOf(QPainter& painter, const Plot& plot);
  void drawSteps(QPainter& painter);
  QString headingOf(Side side) const;
  QString captionOf(Side side) const;
  QList<Swatch> keyOf(Side side) const;

  std::shared_ptr<const mapping::Overview> overview_;
  QString note_;
  mapping::Focus chosen_;
  std::optional<mapping::Focus> pointed_;
  std::optional<Target> target_;
  std::optional<int> phase_;
  std::function<bool(const std::vector<int>&)> isLit_ = [](const std::vector<int>&) { return false; };

  mapping::Highlight highlight_;
  std::vector<mapping::TileStep> steps_;
  QString phaseText_;
  std::optional<std::pair<QSize, QFont>> arrangedFor_;
  Stage stage_;
  QRectF changeBox_;
  QRectF focusBox_;
  QRectF noteBox_;
  QVariantAnimation fade_;
};

} // namespace tilescope::views
