#include "views/controls/activity.h"

#include "views/common/theme.h"

#include <QAction>
#include <QHBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QToolButton>

namespace tilescope::views {

Activity::Activity(QWidget* parent)
    : QWidget(parent), text_(plainLabel(this, "activity")), bar_(new QProgressBar(this)),
      cancel_(signButton(this, "cancel", "Cancel", "Cancel the current task")) {
  text_->setWordWrap(false);
  text_->setProperty("muted", true);
  text_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  bar_->setTextVisible(false);
  bar_->setFixedWidth(110);
  bar_->setAccessibleName("Progress");
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 8, 0);
  row->addWidget(text_, 1);
  row->addWidget(bar_);
  row->addWidget(cancel_);
  text_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  onThemeChange(this, [this] { setFixedHeight(sizeHint().height()); });
  present(false, {});

  moment_.setSingleShot(true);
  moment_.setInterval(700);
  fading_.setSingleShot(true);
  fading_.setInterval(6000);
  connect(&moment_, &QTimer::timeout, this, [this] { present(true, busyText_); });
  connect(&fading_, &QTimer::timeout, this, [this] {
    if (bar_->isHidden()) showText({});
  });
  connect(cancel_, &QToolButton::clicked, this, [this] { cancelAsked(); });
}

QSize Activity::sizeHint() const {
  const QFontMetrics metrics{QFont()};
  int menus = 0;
  for (const QAction* menu : parentWidget()->actions()) menus += metrics.horizontalAdvance(menu->text()) + 20;
  return {std::max(window()->width() - menus, 0), metrics.height() + 6};
}

void Activity::resizeEvent(QResizeEvent* /*event*/) { showText(wholeText_); }

void Activity::showText(const QString& text) {
  wholeText_ = text;
  text_->setText(text_->fontMetrics().elidedText(text, Qt::ElideMiddle, text_->width()));
}

void Activity::setBusy(const QString& text, int done, int total) {
  if (std::exchange(busyText_, text).isEmpty()) moment_.start();
  bar_->setMaximum(total);
  if (bar_->isHidden()) return;
  bar_->setValue(done);
  if (text != wholeText_) showText(text);
}

void Activity::setIdle() {
  busyText_.clear();
  moment_.stop();
  if (!bar_->isHidden()) present(false, {});
}

void Activity::say(const QString& text) {
  setIdle();
  showText(text);
  fading_.start();
}

void Activity::present(bool showsProgress, const QString& text) {
  bar_->setVisible(showsProgress);
  cancel_->setVisible(showsProgress);
  layout()->activate();
  showText(text);
}

} // namespace tilescope::views
