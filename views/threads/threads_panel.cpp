#include "views/threads/threads_panel.h"

#include "core/advisor/stepping.h"
#include "core/convert/translate.h"
#include "core/emit/emitter.h"
#include "views/common/listing_view.h"
#include "views/common/widgets.h"
#include "views/threads/block_view.h"

#include <QComboBox>
#include <QLabel>
#include <QScrollArea>
#include <QSlider>
#include <QSpinBox>
#include <QSplitter>
#include <QToolButton>
#include <QVBoxLayout>

namespace tilescope::views {
namespace {

constexpr int beatMs = 600;

struct Recorded {
  tl::expected<advisor::BlockRecording, std::string> block;
  emit::Module faithful;
};

emit::Module faithfulForm(const simt::Kernel& kernel, const Dim3& block) {
  try {
    const Translation translation = translate(kernel, {.block = block, .form = Form::Faithful});
    return emit::emitModule(
        "",
        {{.name = kernel.name, .range = kernel.range, .note = "Faithful form.", .programs = {&translation.program}}});
  } catch (const std::exception& error) {
    return {.text = std::string("# This kernel has no faithful form: ") + error.what()};
  }
}

Recorded recordBlock(const advisor::Inspection& inspection, int64_t place, const std::stop_token& stop) {
  const Dim3& grid = inspection.profile->grid;
  const Dim3 index{place % grid[0], place / grid[0] % grid[1], place / grid[0] / grid[1]};
  return {advisor::recordBlock(inspection, {.blockIndex = index}, stop),
          faithfulForm(inspection.kernel, inspection.profile->block)};
}

} // namespace

ThreadsPanel::ThreadsPanel(Selection& selection, QWidget* parent)
    : Panel(selection, parent), step_(new QSlider(Qt::Horizontal, this)), block_(new QSpinBox(this)),
      text_(noteLabel(this, "stepText")),
      races_(narrowCombo(this, "races", "The accesses that race; choose one to jump to its step")),
      sides_(new QSplitter(this)), threads_(new BlockView(this)),
      faithful_(new ListingView(ListingView::Language::Python, this)) {
  auto* scroller = new QScrollArea(this);
  scroller->setWidget(threads_);
  scroller->setWidgetResizable(true);
  scroller->setFocusPolicy(Qt::NoFocus);
  faithful_->setObjectName("faithfulForm");
  faithful_->setAccessibleName("The faithful form, with the lines of this step highlighted");
  faithful_->lineChosen = [this](int line) {
    select(faithful_->sourcesOf(line));
    light(true);
  };
  sides_->setHandleWidth(1);
  sides_->addWidget(scroller);
  sides_->addWidget(stacked({captionLabel("The same step in cuTile, in the faithful form"), faithful_}));
  text_->setWordWrap(false);
  text_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  content()->addWidget(text_);
  content()->addWidget(races_);
  content()->addWidget(sides_, 1);
  addControls();
  setFocusProxy(step_);
  addPictureActions(this, "Threads", [this] { return threads_->picture("threads"); });
  addTableAction(this, "Threads", [this] { return threads_->table(); });

  threads_->clicked = [this](const Canvas::Spot*) { select(stepLines(step_->value())); };
  threads_->pointed = [this](const Canvas::Spot* spot) { threads_->follow(spot ? spot->id : -1); };
  connect(races_, &QComboBox::activated, this, [this] { step_->setValue(races_->currentData().toInt()); });
  connect(&job_, &LatestJob::failed, this,
          [this](const QString& why) { showNotice("The block could not be simulated", why); });
}

void ThreadsPanel::addControls() {
  const auto add = [this](const QString& name, const QString& sign, const QString& meaning,
                          QSlider::SliderAction move) {
    QToolButton* button = signButton(this, name, sign, meaning);
    button->setAutoRepeat(true);
    connect(button, &QToolButton::clicked, this, [this, move] { step_->triggerAction(move); });
    addTool(button);
  };
  add("stepBack", "◀", "Step back (Left)", QSlider::SliderSingleStepSub);
  add("stepForward", "▶", "Step forward (Right)", QSlider::SliderSingleStepAdd);
  play_ = signButton(this, "play", "Play", "Play or pause");
  play_->setCheckable(true);
  step_->setObjectName("step");
  step_->setAccessibleName("Step");
  block_->setObjectName("blockNumber");
  block_->setAccessibleName("The block to simulate");
  block_->setPrefix("block ");
  block_->setKeyboardTracking(false);
  addTool(play_);
  addTool(step_, 1);
  addTool(block_);

  connect(step_, &QSlider::valueChanged, this, [this](int step) {
    showStep();
    select(stepLines(step));
  });
  connect(block_, &QSpinBox::valueChanged, this, &ThreadsPanel::record);
  connect(play_, &QToolButton::toggled, this, [this](bool plays) {
    if (!plays) return beat_.stop();
    if (step_->value() == step_->maximum()) step_->setValue(0);
    beat_.start(beatMs);
  });
  connect(&beat_, &QTimer::timeout, this, [this] {
    step_->triggerAction(QSlider::SliderSingleStepAdd);
    if (step_->value() == step_->maximum() || !isOnScreen()) play_->setChecked(false);
  });
}

void ThreadsPanel::refresh() {
  const auto inspection = awaitInspection("one of its blocks");
  if (std::exchange(inspection_, inspection) == inspection) return;
  play_->setChecked(false);
  job_.cancel();
  if (!inspection) return;
  if (!inspection->profile) return showNotice("No launch to simulate", toQt(inspection->whyNoProfile));
  const QSignalBlocker quietBlock(block_);
  const QSignalBlocker quietStep(step_);
  block_->setMaximum(std::min<int64_t>(volume(inspection->profile->grid) - 1, std::numeric_limits<int>::max()));
  if (std::exchange(kernelName_, subject().path + toQt(inspection->kernel.name)) != kernelName_) {
    block_->setValue(0);
    step_->setValue(0);
    showNotice("Simulating a block…", {});
  }
  record();
}

void ThreadsPanel::record() {
  if (!inspection_ || !inspection_->profile) return;
  job_.start([inspection = inspection_,
              place = block_->value()](const std::stop_token& stop) { return recordBlock(*inspection, place, stop); },
             [this](Recorded recorded) {
               if (!recorded.block) return showNotice("The block could not be simulated", toQt(recorded.block.error()));
               if (recorded.block->steps.empty()) return showNotice("No steps", "This kernel does nothing.");
               showContent();
               recording_ = std::make_shared<const advisor::BlockRecording>(std::move(*recorded.block));
               emit::Module& module = recorded.faithful;
               faithful_->setListing(module.text,
                                     std::make_shared<ListingView::SourceLines>(std::move(module.sourceLines)));
               if (!module.kernels.empty()) faithful_->scrollToLine(module.kernels.front().firstLine);
               const QSignalBlocker quiet(step_);
               step_->setMaximum(std::ssize(recording_->steps) - 1);
               listRaces();
               showStep();
             });
}

void ThreadsPanel::listRaces() {
  races_->clear();
  for (const advisor::RecordedRace& race : recording_->races)
    for (const auto* access : {&race.first, &race.second}) {
      const advisor::Step& step = recording_->steps[access->step];
      races_->addItem(iconOf(Tone::Bad),
                      QString("Race on %1[%2], %3 access: thread %4, line %5, ")
                              .arg(toQt(race.array))
                              .arg(race.element)
                              .arg(access == &race.first ? "first" : "second")
                              .arg(access->thread)
                              .arg(step.range.line) +
                          toQt(step.text),
                      access->step);
      races_->setItemData(races_->count() - 1, plainTooltip(toQt(race.text)), Qt::ToolTipRole);
    }
  races_->setVisible(races_->count() > 0);
}

Lines ThreadsPanel::stepLines(int step) const { return recording_ ? linesOf(recording_->steps[step].range) : Lines(); }

void ThreadsPanel::showStep() {
  if (!recording_) return;
  const int place = step_->value();
  const advisor::Step& step = recording_->steps[place];
  const bool isCutShort = place == step_->maximum() && !recording_->ending.empty();
  text_->setText(QString("Step %1 of %2, line %3:  ").arg(place + 1).arg(step_->maximum() + 1).arg(step.range.line) +
                 toQt(step.text) + (isCutShort ? "\nThe simulation ends here: " + toQt(recording_->ending) : ""));
  text_->setToolTip(plainTooltip(text_->text()));
  threads_->setStep(recording_, place);
  if (races_->currentData() != place && races_->findData(place) >= 0) races_->setCurrentIndex(races_->findData(place));

  // Of the lines for the step's statement, those that name its array or variable are the closest match.
  const Lines statement = faithful_->linesFor(stepLines(place));
  Lines named = statement;
  const QString name = toQt(step.array.empty() ? step.variable : step.array);
  std::erase_if(named, [&](int line) { return name.isEmpty() || !faithful_->text(line - 1).contains(name); });
  faithful_->lightLines(statement);
  faithful_->reveal(named.empty() ? statement : named);
}

void ThreadsPanel::light(bool scrolls) {
  if (!scrolls || !recording_ || !isCurrent() || selection().isPointed()) return;
  const int count = step_->maximum() + 1;
  for (int ahead = 0; ahead < count; ++ahead) {
    const int step = (step_->value() + ahead) % count;
    if (!isLit(stepLines(step))) continue;
    const QSignalBlocker quiet(step_);
    step_->setValue(step);
    return showStep();
  }
}

void ThreadsPanel::resizeEvent(QResizeEvent* /*event*/) {
  const bool isWide = width() >= 110 * fontMetrics().averageCharWidth();
  sides_->setOrientation(isWide ? Qt::Horizontal : Qt::Vertical);
  sides_->setSizes({isWide || height() > 30 * fontMetrics().height() ? 1400 : 3000, 1000});
}

} // namespace tilescope::views
