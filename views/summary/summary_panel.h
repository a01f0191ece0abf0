#pragma once

#include "core/advisor/summary.h"
#include "views/common/panel.h"
#include "views/common/saving.h"

class QPushButton;

namespace tilescope::views {

class LineCard;
class UseBars;

/// Why the kernel takes as long as it does, which lines cost the most, and whether tiles help.
class SummaryPanel : public Panel {
public:
  SummaryPanel(Selection& selection, QWidget* parent);

  std::function<std::optional<advisor::Measurement>(const Subject&)> measurementOf;
  std::function<void(const advisor::SourceEdit&)> editAsked;
  std::function<void()> sizesAsked;

private:
  void refresh() override;
  void light(bool scrolls) override;
  void addCard(QVBoxLayout& column);
  void showLines();
  Table table() const;

  std::shared_ptr<const advisor::Inspection> inspection_;
  advisor::Summary summary_;
  QLabel* sign_;
  QLabel* answer_;
  QLabel* reason_;
  QLabel* basis_;
  UseBars* bars_;
  QLabel* linesTitle_;
  QPushButton* giveSizes_; ///< Below the reason why nothing is modelled.
  QList<LineCard*> cards_;
};

} // namespace tilescope::views
