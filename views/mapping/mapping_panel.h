#pragma once

#include "views/common/latest_job.h"
#include "views/common/panel.h"

class QSlider;
class QToolButton;

namespace tilescope::views {

class MappingView;

/// How threads become tiles: one small launch, traced on both sides and played a phase at a time.
class MappingPanel : public Panel {
public:
  MappingPanel(Selection& selection, QWidget* parent);

private:
  void refresh() override;
  void light(bool scrolls) override;
  void keyPressEvent(QKeyEvent* event) override;
  void addControls();
  void trace();
  void countPhases();
  void showPhase();
  /// To the next phase, or to the first of the next block.
  void advance();
  int beatMs() const;
  Lines linesOfPhase(int position) const;

  std::shared_ptr<const advisor::Inspection> inspection_;
  QString kernelName_; ///< While it stays the same, the old picture stays until the new one is ready.
  MappingView* view_;
  QSlider* phase_; ///< At 0, all phases are shown.
  QToolButton* play_ = nullptr;
  QToolButton* ownSizes_ = nullptr;
  QTimer beat_;
  LatestJob job_{this};
};

} // namespace tilescope::views
