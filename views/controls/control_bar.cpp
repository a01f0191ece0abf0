#include "views/controls/control_bar.h"

#include "core/base/gpus.h"
#include "core/convert/conversion.h"
#include "views/common/widgets.h"

#include <QAbstractItemView>
#include <QAction>
#include <QComboBox>
#include <QHBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QTimer>
#include <QToolButton>
#include <QToolTip>

namespace tilescope::views {
namespace {

constexpr auto automatic = "auto";

QToolButton* framedButton(QWidget* parent) {
  auto* button = new QToolButton(parent);
  button->setProperty("framed", true);
  return button;
}

QLayout* joined(const QList<QToolButton*>& buttons) {
  auto* row = new QHBoxLayout;
  row->setSpacing(0);
  for (QToolButton* button : buttons) {
    button->setProperty("segment", button == buttons.front() ? "first" : button == buttons.back() ? "last" : "middle");
    row->addWidget(button);
  }
  return row;
}

QList<QToolButton*> buttonsFor(const QList<QAction*>& actions, QWidget* parent) {
  QList<QToolButton*> buttons;
  for (QAction* action : actions) {
    buttons << framedButton(parent);
    buttons.back()->setDefaultAction(action);
    if (action->menu()) buttons.back()->setPopupMode(QToolButton::InstantPopup);
  }
  return buttons;
}

void addLabelled(QHBoxLayout& row, const QString& text, QWidget* control) {
  auto* label = new QLabel(text, control->parentWidget());
  label->setBuddy(control);
  row.addSpacing(8);
  row.addWidget(label);
  row.addWidget(control);
}

} // namespace

ControlBar::ControlBar(const QList<QAction*>& actions, const QList<QAction*>& layouts, QWidget* parent)
    : QFrame(parent), kernel_(narrowCombo(this, "kernel", "The kernel that the panels show")),
      target_(narrowCombo(this, "target", "The GPU architecture to choose tile shapes for")),
      block_(new QComboBox(this)), blockNote_(plainLabel(this, "blockNote")),
      lifted_(
          formButton("Lifted", Form::Lifted,
                     "Use whole-tile operations, such as ct.sum and ct.mma, wherever they are provably equivalent")),
      faithful_(formButton(
          "Faithful", Form::Faithful,
          "Mirror the CUDA kernel: each thread block becomes a tile block, and each thread one element of a tile")),
      options_(new QWidget(this)), firstRow_(new QHBoxLayout), badge_(new QFrame(this)),
      verdictSign_(new QLabel(badge_)), verdict_(plainLabel(badge_, "verdict")) {
  setObjectName("controls");
  setFrameShape(StyledPanel);
  block_->setObjectName("block");
  block_->setAccessibleName("Block shape");
  block_->setEditable(true);
  block_->setInsertPolicy(QComboBox::NoInsert);
  block_->setCompleter(nullptr);
  block_->setMinimumContentsLength(5);
  listBlocks({});
  connect(block_, &QComboBox::activated, this, &ControlBar::readBlock);
  connect(block_->lineEdit(), &QLineEdit::editingFinished, this, &ControlBar::readBlock);
  kernel_->setMinimumContentsLength(24);
  kernel_->setMinimumWidth(110);
  connect(kernel_, &QComboBox::activated, this, &ControlBar::kernelChosen);
  target_->setMinimumContentsLength(5);
  for (const Gpu& gpu : knownGpus())
    if (target_->findData(gpu.architecture) < 0)
      target_->addItem(QString("sm_%1").arg(gpu.architecture), gpu.architecture);
  connect(target_, &QComboBox::activated, this, [this] { Q_EMIT targetChosen(target_->currentData().toInt()); });
  blockNote_->setProperty("muted", true);
  blockNote_->setWordWrap(false);
  blockNote_->setMinimumWidth(blockNote_->fontMetrics().horizontalAdvance("32x32, 1 of 2"));
  blockNote_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

  badge_->setObjectName("badge");
  verdict_->setWordWrap(false);
  auto* badgeRow = new QHBoxLayout(badge_);
  badgeRow->setContentsMargins(8, 3, 10, 3);
  badgeRow->addWidget(verdictSign_);
  badgeRow->addWidget(verdict_);

  auto* options = new QHBoxLayout(options_);
  options->setContentsMargins({});
  options->setSpacing(5);
  addLabelled(*options, "&Kernel", kernel_);
  addLabelled(*options, "&Target", target_);
  options->addSpacing(8);
  options->addLayout(joined({lifted_, faithful_}));
  addLabelled(*options, "&Block", block_);
  options->addWidget(blockNote_, 1);

  auto* rows = new QVBoxLayout(this);
  rows->setContentsMargins(8, 2, 8, 5);
  rows->setSpacing(5);
  setMinimumWidth(1); // Otherwise it would never learn that the window is too narrow for one row.
  rows->addLayout(firstRow_);
  auto* buttons = new QHBoxLayout;
  for (QToolButton* button : buttonsFor(actions, this)) buttons->addWidget(button);
  firstRow_->addLayout(buttons);
  firstRow_->addWidget(options_, 1);
  firstRow_->addStretch();
  firstRow_->addLayout(joined(buttonsFor(layouts, this)));
  firstRow_->addSpacing(8);
  firstRow_->addWidget(badge_);
  onThemeChange(this, [this] {
    showVerdict();
    QTimer::singleShot(0, this, &ControlBar::fitRows);
  });
}

void ControlBar::resizeEvent(QResizeEvent* /*event*/) { fitRows(); }

void ControlBar::fitRows() {
  const bool isInFirstRow = firstRow_->indexOf(options_) >= 0;
  const int needed = firstRow_->minimumSize().width() +
                     (isInFirstRow ? 0 : options_->minimumSizeHint().width() + firstRow_->spacing());
  const bool fits = needed <= layout()->contentsRect().width();
  if (fits == isInFirstRow) return;
  (isInFirstRow ? firstRow_ : layout())->removeWidget(options_);
  if (fits)
    firstRow_->insertWidget(1, options_, 1);
  else
    layout()->addWidget(options_);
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

void ControlBar::present(const Subject& subject, const std::optional<Dim3>& block) {
  const KernelResult* kernel = subject.kernel;
  listKernels(subject);
  const int architecture = subject.options->architecture;
  if (target_->findData(architecture) < 0) target_->addItem(QString("sm_%1").arg(architecture), architecture);
  target_->setCurrentIndex(target_->findData(architecture));
  (subject.options->form == Form::Lifted ? lifted_ : faithful_)->setChecked(true);
  block_->setEnabled(kernel != nullptr);
  if (!block_->lineEdit()->isModified()) {
    const bool isKnown = kernel && !kernel->blocks.shapes.empty();
    if (isKnown && kernel->blocks.origin != BlockOrigin::Option) listBlocks(kernel->blocks.shapes);
    block_->setEditText(block ? toQt(formatShape(*block)) : automatic);
    const QString chosen = isKnown && !block ? toQt(describeBlocks(kernel->blocks)) : QString();
    const size_t shapes = chosen.isEmpty() ? 0 : kernel->blocks.shapes.size();
    const QString first = shapes > 0 ? toQt(formatShape(kernel->blocks.shapes.front())) : QString();
    blockNote_->setText(shapes > 1 ? first + QString(", 1 of %1").arg(shapes) : first);
    blockNote_->setToolTip(plainTooltip(shapes > 1
                                            ? chosen + ". The generated code supports all of these shapes, and the "
                                                       "other panels show the first. Choose a shape to see it."
                                            : chosen));
  }
  status_ = statusOf(kernel, subject.freshness);
  showVerdict();
}

void ControlBar::listBlocks(const std::vector<Dim3>& own) {
  QStringList shapes{automatic};
  for (const Dim3& shape : own) shapes << toQt(formatShape(shape));
  shapes << QStringList{"32", "64", "128", "256", "512", "1024", "16x16", "32x8", "32x32", "8x8x8"};
  shapes.removeDuplicates();
  if (std::exchange(listedBlocks_, shapes) == shapes) return;
  block_->clear();
  block_->addItems(shapes);
}

void ControlBar::listKernels(const Subject& subject) {
  const int count = subject.conversion ? std::ssize(subject.conversion->kernels) : 0;
  while (kernel_->count() > count) kernel_->removeItem(kernel_->count() - 1);
  for (int place = 0; place < count; ++place) {
    const KernelResult& kernel = subject.conversion->kernels[place];
    if (place == kernel_->count()) kernel_->addItem({});
    if (kernel_->itemText(place) != toQt(kernel.fullName())) kernel_->setItemText(place, toQt(kernel.fullName()));
    if (&kernel == subject.kernel) kernel_->setCurrentIndex(place);
  }
  kernel_->setEnabled(count > 0);
  kernel_->view()->setMinimumWidth(count > 1 ? 3 * kernel_->width() / 2 : 0);
}

void ControlBar::showVerdict() {
  const Theme theme = currentTheme();
  const Status& status = status_;
  // One width for all verdicts, so that the row keeps still while the text is typed.
  QFont bold = kernel_->font();
  bold.setBold(true);
  verdict_->setMinimumWidth(QFontMetrics(bold).horizontalAdvance("Matches the source") + 2);
  const QColor colour = theme.colourOf(status.tone);
  verdict_->setText(status.headline);
  verdictSign_->setPixmap(iconOf(status.tone).pixmap(QSize(16, 16), devicePixelRatioF()));
  badge_->setToolTip(plainTooltip(status.detail));
  const QString sheet = QString("#badge { background: %1; border: 1px solid %2; border-radius: 12px; }"
                                "#verdict { color: %2; font-weight: bold; }")
                            .arg(theme.wash(colour).name(), colour.name());
  if (sheet != badge_->styleSheet()) badge_->setStyleSheet(sheet);
}

void ControlBar::readBlock() {
  const QString text = block_->currentText().trimmed();
  const auto shape = parseBlockShape(text.toStdString());
  block_->lineEdit()->setModified(false);
  if (shape || text.isEmpty() || text == automatic) {
    Q_EMIT blockChosen(shape ? std::optional(*shape) : std::nullopt);
  } else {
    blockNote_->setText("Not applied: " + toQt(shape.error()));
    blockNote_->setToolTip(plainTooltip(blockNote_->text()));
    QToolTip::showText(block_->mapToGlobal(block_->rect().bottomLeft()), blockNote_->toolTip(), block_);
  }
}

} // namespace tilescope::views
