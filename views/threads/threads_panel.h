#pragma once

#include "views/common/latest_job.h"
#include "views/common/panel.h"

class QComboBox;
class QSlider;
class QSpinBox;
class QSplitter;
class QToolButton;

namespace tilescope::advisor {
struct BlockRecording;
}

namespace tilescope::views {

class BlockView;
class ListingView;

/// The teaching view: one block, a step at a time, beside the matching lines of the faithful form.
class ThreadsPanel : public Panel {
public:
  ThreadsPanel(Selection& selection, QWidget* parent);

private:
  void refresh() override;
  void light(bool scrolls) override;
  void resizeEvent(QResizeEvent* event) override;
  void addControls();
  void record();
  void listRaces();
  void showStep();
  Lines stepLines(int step) const;

  std::shared_ptr<const advisor::Inspection> inspection_;
  std::shared_ptr<const advisor::BlockRecording> recording_; ///< It has steps.
  QString kernelName_;                                       ///< While it stays the same, so do the block and the step.
  QSlider* step_;
  QSpinBox* block_;
  QToolButton* play_ = nullptr;
  QLabel* text_;
  QComboBox* races_;
  QSplitter* sides_;
  BlockView* threads_;
  ListingView* faithful_;
  QTimer beat_;
  LatestJob job_{this};
};

} // namespace tilescope::views
