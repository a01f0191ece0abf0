#pragma once

#include "views/common/panel.h"

class QProgressBar;
class QPushButton;

namespace tilescope::views {

/// The two lines above the plots that say how a run went, or how far it has come.
class RunBanner : public QWidget {
public:
  explicit RunBanner(QWidget* parent);

  void present(const Status& status, bool isBusy);
  void setDetail(const QString& text);
  QPushButton& keepButton() { return *keepButton_; }

private:
  QLabel* sign_;
  QLabel* headline_;
  QLabel* detail_;
  QProgressBar* progress_;
  QPushButton* keepButton_;
};

} // namespace tilescope::views
