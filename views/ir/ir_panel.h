#pragma once

#include "views/common/latest_job.h"
#include "views/common/panel.h"

class QComboBox;
class QLineEdit;
class QStackedWidget;
class QTreeWidget;

namespace tilescope::views {

class FindBar;
class GraphView;
class ListingView;

/// The kernel at any stage from the front end to the tile IR: as a graph, as text, or beside what a pass started from.
class IrPanel : public Panel {
public:
  IrPanel(Selection& selection, QWidget* parent);
  ~IrPanel() override;

  bool startSearch() override;

private:
  struct Stage;
  enum Page { GraphPage, TextPage, PassesPage };

  void refresh() override;
  void light(bool scrolls) override;
  QWidget* buildPassesPage();
  void link(ListingView* view);
  void listStages();
  void showStage();
  void showListings(int place);

  std::shared_ptr<const Conversion> shownConversion_;
  const KernelResult* shownKernel_ = nullptr;
  std::vector<Stage> stages_;
  QComboBox* stage_;
  QStackedWidget* pages_;
  GraphView* graph_;
  QLineEdit* search_;
  ListingView* text_;
  FindBar* findText_;
  QTreeWidget* passes_;
  QLabel* reason_;
  ListingView* before_;
  ListingView* after_;
  LatestJob job_{this};
};

} // namespace tilescope::views
