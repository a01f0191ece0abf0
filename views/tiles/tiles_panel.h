#pragma once

#include "core/tile/ir/configuration.h"
#include "views/common/latest_job.h"
#include "views/common/panel.h"

class QComboBox;
class QStackedWidget;
class QTreeWidget;

namespace tilescope::views {

class CoverView;
class GraphView;

/// The tile configuration: as a graph, as tiles over the arrays, and among the other candidates. It can be edited.
class TilesPanel : public Panel {
public:
  TilesPanel(Selection& selection, QWidget* parent);

  /// The user wants the kernel tiled so; nothing means the default.
  std::function<void(const std::optional<tile::Configuration>&)> configurationChosen;

private:
  enum Page { GraphPage, ArraysPage, ChoicesPage };

  void refresh() override;
  void light(bool scrolls) override;
  bool hasOwnConfiguration() const;
  void showRefusal();
  void listCandidates(const tile::Tiling& tiling);
  void showReasons(const QModelIndex& pointed);
  void resizeEvent(QResizeEvent* event) override;
  void showPage();
  void showCovers();
  void readConfiguration();

  std::shared_ptr<const Conversion> shownConversion_;
  const KernelResult* shownKernel_ = nullptr; ///< It has a tile program.
  QComboBox* configuration_;
  QLabel* fault_;
  QStackedWidget* pages_;
  GraphView* graph_;
  CoverView* covers_;
  QTreeWidget* candidates_;
  QLabel* reasons_;
  QLabel* extents_;
  QString hint_; ///< Stands below the candidates while the pointer is on none.
  LatestJob job_{this};
};

} // namespace tilescope::views
