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

namespace tilescope::mapping {
enum class Landmark;
class SteppedBlock;
} // namespace tilescope::mapping

namespace tilescope::views {

class BlockView;
class ListingView;

/// The teaching view: one block, a step at a time, beside the matching lines of its conversion.
class ThreadsPanel : public Panel {
public:
  ThreadsPanel(Selection& selection, QWidget* parent);

private:
  void refresh() override;
  void light(bool scrolls) override;
  void resizeEvent(QResizeEvent* event) override;
  void addControls();
  void record();
  const advisor::BlockRecording& recording() const;
  void leap(mapping::Landmark landmark);
  void follow(int thread);
  void showCode();
  void lightCode();
  void listRaces();
  void showStep();
  Lines stepLines(int step) const;

  std::shared_ptr<const advisor::Inspection> inspection_;
  std::shared_ptr<const mapping::SteppedBlock> stepped_; ///< It has steps.
  QString kernelName_;                                   ///< While it stays the same, so do the block and the step.
  int chosenThread_ = 0;
  int followedThread_ = 0;          ///< The one under the pointer, or else the chosen one.
  std::pair<int, int> kernelLines_; ///< Of the code.
  QSlider* step_;
  QSpinBox* block_;
  QToolButton* play_ = nullptr;
  QLabel* text_;
  QLabel* variables_;
  QComboBox* races_;
  QSplitter* sides_;
  BlockView* threads_;
  QLabel* caption_;
  QToolButton* showsFaithful_;
  ListingView* code_;
  QTimer beat_;
  LatestJob job_{this};
  LatestJob codeJob_{this};
};

} // namespace tilescope::views
