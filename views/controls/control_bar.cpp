#include "views/controls/control_bar.h"

#include <QComboBox>
#include <QHBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QToolButton>

namespace tilescope::views {
namespace {

constexpr auto automatic = "auto";

QToolButton* framedButton(QWidget* parent) {
  auto* button = new QToolButton(parent);
  button->setProperty("framed", true);
  return button;
}

} // namespace

ControlBar::ControlBar(const QList<QAction*>& actions, QWidget* parent)
    : QFrame(parent), block_(new QComboBox(this)), blockNote_(plainLabel(this, "blockNote")),
      lifted_(formButton("Lifted", Form::Lifted, "Rewrite into whole-tile operations wherever that is proved right")),
      faithful_(formButton("Faithful", Form::Faithful, "One tile block for each CUDA block, one lane for each thread")),
      badge_(new QFrame(this)), verdictSign_(new QLabel(badge_)), verdict_(plainLabel(badge_, "verdict")) {
  setObjectName("controls");
  setFrameShape(StyledPanel);
  block_->setObjectName("block");
  block_->setAccessibleName("Block shape");
  block_->setEditable(true);
  block_->setInsertPolicy(QComboBox::NoInsert);
  block_->setCompleter(nullptr);
  block_->setMinimumContentsLength(8);
  block_->addItems({automatic, "32", "64", "128", "256", "512", "1024", "16x16", "32x8", "32x32", "8x8x8"});
  connect(block_, &QComboBox::activated, this, &ControlBar::readBlock);
  connect(block_->lineEdit(), &QLineEdit::editingFinished, this, &ControlBar::readBlock);
  auto* blockLabel = new QLabel("&Block", this);
  blockLabel->setBuddy(block_);
  blockNote_->setProperty("muted", true);
  blockNote_->setWordWrap(false);
  blockNote_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

  badge_->setObjectName("badge");
  verdict_->setWordWrap(false);
  auto* badgeRow = new QHBoxLayout(badge_);
  badgeRow->setContentsMargins(9, 4, 13, 4);
  badgeRow->addWidget(verdictSign_);
  badgeRow->addWidget(verdict_);

  auto* forms = new QHBoxLayout;
  forms->setSpacing(0);
  forms->addWidget(lifted_);
  forms->addWidget(faithful_);
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(8, 6, 10, 7);
  for (QAction* action : actions) {
    QToolButton* button = framedButton(this);
    button->setDefaultAction(action);
    row->addWidget(button);
  }
  row->addSpacing(18);
  row->addLayout(forms);
  row->addSpacing(18);
  row->addWidget(blockLabel);
  row->addWidget(block_);
  row->addWidget(blockNote_, 1);
  row->addWidget(badge_);
}

QToolButton* ControlBar::formButton(const QString& name, Form form, const QString& hint) {
  QToolButton* button = framedButton(this);
  button->setText(name);
  button->setObjectName(name.toLower());
  button->setToolTip(hint);
  button->setCheckable(true);
  button->setAutoExclusive(true);
  connect(button, &QToolButton::clicked, this, [this, form] { Q_EMIT formChosen(form); });
  return button;
}

void ControlBar::present(const KernelResult* kernel, Freshness freshness, Form form, const std::optional<Dim3>& block) {
  (form == Form::Lifted ? lifted_ : faithful_)->setChecked(true);
  block_->setEnabled(kernel != nullptr);
  if (!block_->lineEdit()->isModified()) {
    block_->setEditText(block ? toQt(formatShape(*block)) : automatic);
    const bool isKnown = kernel && !kernel->blocks.shapes.empty() && !isStale(freshness);
    blockNote_->setText(isKnown && !block ? toQt(describeBlocks(kernel->blocks)) : QString());
  }

  const Theme theme = currentTheme();
  const Status status = statusOf(kernel, freshness);
  const QColor colour = theme.colourOf(status.tone);
  verdict_->setText(status.headline);
  verdictSign_->setPixmap(iconOf(status.tone).pixmap(QSize(16, 16), devicePixelRatioF()));
  badge_->setToolTip(plainTooltip(status.detail));
  badge_->setStyleSheet(QString("#badge { background: %1; border: 1px solid %2; border-radius: 12px; }"
                                "#verdict { color: %2; font-weight: bold; }")
                            .arg(theme.wash(colour).name(), colour.name()));
}

void ControlBar::readBlock() {
  const QString text = block_->currentText().trimmed();
  const auto shape = parseBlockShape(text.toStdString());
  block_->lineEdit()->setModified(false);
  if (shape || text.isEmpty() || text == automatic) {
    Q_EMIT blockChosen(shape ? std::optional(*shape) : std::nullopt);
  } else {
    blockNote_->setText("Not applied: " + toQt(shape.error()));
  }
}

} // namespace tilescope::views
