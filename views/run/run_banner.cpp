#include "views/run/run_banner.h"

#include "views/common/widgets.h"

#include <QGridLayout>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>

namespace tilescope::views {

RunBanner::RunBanner(QWidget* parent)
    : QWidget(parent), sign_(new QLabel(this)), headline_(headingLabel(this, "runHeadline", 1)),
      detail_(plainLabel(this, "runDetail")), progress_(new QProgressBar(this)),
      keepButton_(new QPushButton("Keep Tile", this)) {
  detail_->setProperty("muted", true);
  detail_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  progress_->setAccessibleName("Running");
  progress_->setRange(0, 0);
  progress_->setFixedSize(70, 8);
  keepButton_->setObjectName("keepTile");
  keepButton_->setToolTip("Save the fastest tile shape in the launch file, so that later conversions use it");

  auto* grid = new QGridLayout(this);
  grid->setContentsMargins(8, 2, 6, 4);
  grid->setVerticalSpacing(0);
  grid->addWidget(sign_, 0, 0);
  grid->addWidget(headline_, 0, 1);
  grid->addWidget(detail_, 1, 1);
  grid->addWidget(progress_, 0, 2);
  grid->addWidget(keepButton_, 0, 3, 2, 1);
  grid->setColumnStretch(1, 1);
}

void RunBanner::present(const Status& status, bool isBusy) {
  sign_->setPixmap(iconOf(status.tone).pixmap(16));
  headline_->setText(status.headline);
  detail_->setText(status.detail);
  progress_->setVisible(isBusy);
}

void RunBanner::setDetail(const QString& text) { detail_->setText(text); }

} // namespace tilescope::views
