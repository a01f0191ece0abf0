#pragma once

#include "views/common/panel.h"

namespace tilescope::views {

class EvidenceList;

/// The best pattern and the runners-up, each with its evidence as signed bars that add up to its score; then what the
/// kernel's variables and accesses do.
class PatternPanel : public Panel {
public:
  PatternPanel(Selection& selection, QWidget* parent);

private:
  void refresh() override;
  void light(bool scrolls) override;

  EvidenceList* list_;
  std::shared_ptr<const Conversion> shownConversion_;
  const KernelResult* shownKernel_ = nullptr;
};

} // namespace tilescope::views
