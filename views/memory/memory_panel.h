#pragma once

#include "views/common/panel.h"

class QComboBox;
class QPushButton;
class QTreeWidget;

namespace tilescope::advisor {
struct AccessProfile;
struct SourceEdit;
} // namespace tilescope::advisor

namespace tilescope::views {

class HeatmapView;

/// Each access of the kernel: what it costs against the ideal, its heatmaps, and the padding that would help it.
class MemoryPanel : public Panel {
public:
  MemoryPanel(Selection& selection, QWidget* parent);

  /// The user wants this edit made to the current text.
  std::function<void(const advisor::SourceEdit&)> editAsked;

private:
  void refresh() override;
  void light(bool scrolls) override;
  void resizeEvent(QResizeEvent* event) override;
  void listAccesses(bool isOtherKernel);
  void choose(int place);
  void showAccess();
  const advisor::AccessProfile& access(int place) const;

  std::shared_ptr<const advisor::Inspection> inspection_; ///< It has a profile with accesses.
  QComboBox* access_;
  QTreeWidget* table_;
  QLabel* sign_;
  QLabel* cost_;
  QPushButton* fix_;
  HeatmapView* maps_;
  QLabel* method_;
};

} // namespace tilescope::views
