#pragma once

#include "core/base/python_functions.h"
#include "views/common/panel.h"

class QPushButton;

namespace tilescope::views {

class FindBar;
class ListingView;

/// The emitted module over lines that say how fast it should be and what it is, or else why the kernel was refused.
class CuTilePanel : public Panel {
public:
  CuTilePanel(Selection& selection, QWidget* parent);

  bool startSearch() override;

  /// The user accepts that a missing header leaves these macros undefined.
  std::function<void(const std::vector<std::string>& macros)> defaultsAccepted;

private:
  void refresh() override;
  void offerDefaults();
  void showCode(const KernelResult& kernel, bool isNewKernel);
  void showSpeedUp(const KernelResult& kernel);
  void light(bool scrolls) override;

  ListingView* code_;
  FindBar* find_;
  QLabel* speed_;
  QLabel* summary_;
  QPushButton* acceptDefaults_;
  QToolButton* wholeModule_;
  LineSpan own_; ///< The kernel's part of what is shown.
  std::shared_ptr<const Conversion> shownConversion_;
  std::string shownKernel_;
};

} // namespace tilescope::views
