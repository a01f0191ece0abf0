#pragma once

#include "views/common/code_view.h"
#include "views/common/selection.h"
#include "views/common/status.h"

class QStackedLayout;

namespace tilescope::views {

/// The emitted module under a line that says what it is, or else why the kernel was refused.
class CuTilePanel : public QWidget {
public:
  CuTilePanel(Selection& selection, QWidget* parent);

  /// Either pointer may be null. Neither is kept.
  void present(const Conversion* conversion, const KernelResult* kernel, Freshness freshness);

private:
  class PythonView;

  QWidget* buildNotice();
  void showNotice(const Conversion* conversion, const KernelResult* kernel, Freshness freshness);
  void light(bool scroll);

  Selection& selection_;
  QLabel* summary_;
  PythonView* code_;
  QStackedLayout* pages_;
  QLabel* noticeTitle_ = nullptr;
  QLabel* noticeText_ = nullptr;
  std::vector<std::vector<int>> sourceLines_; ///< Empty while the result is stale: its line numbers are.
  std::string shownKernel_;
  std::pair<int, int> kernelLines_;
};

} // namespace tilescope::views
