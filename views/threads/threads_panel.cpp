#include "views/threads/threads_panel.h"

#include "core/convert/conversion.h"
#include "core/emit/emitter.h"
#include "core/mapping/stepped_block.h"
#include "core/mapping/wording.h"
#include "core/sim/simt/thread_faults.h"
#include "views/common/listing_view.h"
#include "views/common/widgets.h"
#include "views/threads/block_view.h"

#include <QComboBox>
#include <QLabel>
#include <QScrollArea>
#include <QShortcut>
#include <QSlider>
#include <QSpinBox>
#include <QSplitter>
#include <QToolButton>
#include <QVBoxLayout>

namespace tilescope::views {
namespace {

constexpr int beatMs = 600;

struct Leap {
  mapping::Landmark landmark;
  const char* name;
  Qt::Key key;
};

constexpr std::array<Leap, 3> leaps{{{mapping::Landmark::Line, "Line", Qt::Key_L},
                                     {mapping::Landmark::Iteration, "Iteration", Qt::Key_I},
                                     {mapping::Landmark::Barrier, "Barrier", Qt::Key_B}}};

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

tl::expected<mapping::SteppedBlock, std::string> stepBlock(const advisor::Inspection& inspection, int64_t place,
                                                           const std::stop_token& stop) {
  const Dim3 index = sim::coordinates(place, inspection.profile->grid);
  return advisor::recordBlock(inspection, {.blockIndex = index}, stop).map([&](advisor::BlockRecording recording) {
    return mapping::SteppedBlock(inspection, std::move(recording));
  });
}

} // namespace

ThreadsPanel::ThreadsPanel(Selection& selection, QWidget* parent)
    : Panel(selection, parent), step_(new QSlider(Qt::Horizontal, this)), block_(new QSpinBox(this)),
      text_(noteLabel(this, "stepText")), variables_(noteLabel(this, "variables")),
      races_(narrowCombo(this, "races", "The accesses that race; choose one to jump to its step")),
      sides_(new QSplitter(this)), threads_(new BlockView(this)), caption_(captionLabel({})),
      showsFaithful_(
          signButton(this, "showFaithful", "Faithful", "Show the form that has one tile element for each thread")),
      code_(new ListingView(ListingView::Language::Python, this)) {
  auto* scroller = new QScrollArea(this);
  scroller->setWidget(threads_);
  scroller->setWidgetResizable(true);
  scroller->setFocusPolicy(Qt::NoFocus);
  code_->setObjectName("stepCode");
  code_->setAccessibleName("The cuTile code, with the lines of this step highlighted");
  code_->lineChosen = [this](int line) {
    select(code_->sourcesOf(line));
    light(true);
  };
  sides_->setHandleWidth(1);
  sides_->addWidget(scroller);
  auto* heading = new QWidget(this);
  auto* headingRow = new QHBoxLayout(heading);
  headingRow->setContentsMargins(0, 0, 6, 0);
  headingRow->addWidget(caption_, 1);
  headingRow->addWidget(showsFaithful_);
  showsFaithful_->setCheckable(true);
  connect(showsFaithful_, &QToolButton::toggled, this, &ThreadsPanel::showCode);
  sides_->addWidget(stacked({heading, code_}));
  for (QLabel* line : {text_, variables_}) {
    line->setWordWrap(false);
    line->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    content()->addWidget(line);
  }
  variables_->setContentsMargins(variables_->contentsMargins() -
                                 QMargins(0, variables_->contentsMargins().top(), 0, 0));
  content()->addWidget(races_);
  content()->addWidget(sides_, 1);
  addControls();
  setFocusProxy(step_);
  addPictureActions(this, "Threads", [this] { return threads_->picture("threads"); });
  addTableAction(this, "Threads", [this] { return threads_->table(); });

  threads_->clicked = [this](const Canvas::Spot* spot) {
    if (spot && spot->id >= 0) follow(chosenThread_ = spot->id);
    step_->setFocus();
    select(stepLines(step_->value()));
  };
  threads_->pointed = [this](const Canvas::Spot* spot) { follow(spot && spot->id >= 0 ? spot->id : chosenThread_); };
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
  for (const auto& [landmark, name, key] : leaps) {
    QToolButton* button =
        signButton(this, QString("next") + name, name,
                   QString("Go to the next %1 (%2)").arg(QString(name).toLower(), QKeySequence(key).toString()));
    connect(button, &QToolButton::clicked, this, [this, to = landmark] { leap(to); });
    new QShortcut(key, step_, button, &QToolButton::click, Qt::WidgetShortcut);
    addTool(button);
  }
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

void ThreadsPanel::leap(mapping::Landmark landmark) {
  if (stepped_) step_->setValue(stepped_->next(landmark, step_->value()));
}

void ThreadsPanel::refresh() {
  const auto inspection = awaitInspection("one of its blocks");
  if (std::exchange(inspection_, inspection) == inspection) return;
  play_->setChecked(false);
  job_.cancel();
  codeJob_.cancel();
  if (!inspection) return;
  if (!inspection->profile) return showNotice("No launch to simulate", toQt(inspection->whyNoProfile));
  const QSignalBlocker quietBlock(block_);
  const QSignalBlocker quietStep(step_);
  block_->setMaximum(std::min<int64_t>(volume(inspection->profile->grid) - 1, std::numeric_limits<int>::max()));
  if (std::exchange(kernelName_, subject().path + toQt(inspection->kernel.name)) != kernelName_) {
    block_->setValue(0);
    step_->setValue(0);
    chosenThread_ = 0;
    showNotice("Simulating a block…", {});
  }
  record();
  showCode();
}

void ThreadsPanel::record() {
  if (!inspection_ || !inspection_->profile) return;
  job_.start([inspection = inspection_,
              place = block_->value()](const std::stop_token& stop) { return stepBlock(*inspection, place, stop); },
             [this](tl::expected<mapping::SteppedBlock, std::string> block) {
               if (!block) return showNotice("The block could not be simulated", toQt(block.error()));
               if (block->recording().steps.empty()) return showNotice("No steps", "This kernel does nothing.");
               showContent();
               stepped_ = std::make_shared<const mapping::SteppedBlock>(std::move(*block));
               if (chosenThread_ >= volume(recording().block)) chosenThread_ = 0;
               followedThread_ = chosenThread_;
               const QSignalBlocker quiet(step_);
               step_->setMaximum(std::ssize(recording().steps) - 1);
               listRaces();
               showStep();
             });
}

void ThreadsPanel::showCode() {
  if (!inspection_ || !inspection_->profile) return;
  const KernelResult& kernel = *subject().kernel;
  const auto show = [this](const std::string& text, const ListingView::SourceLines& sources, int first, int last) {
    code_->setListing(text, std::make_shared<ListingView::SourceLines>(sources));
    code_->scrollToLine(first);
    kernelLines_ = {first, last};
    lightCode();
  };
  const bool isLifted = kernel.form == Form::Lifted;
  showsFaithful_->setVisible(isLifted);
  caption_->setText(isLifted && !showsFaithful_->isChecked() ? "The same step in cuTile, lifted"
                                                             : "The same step in cuTile, in the faithful form");
  codeJob_.cancel();
  if (kernel.isConverted() && !(isLifted && showsFaithful_->isChecked()))
    return show(subject().conversion->code, subject().conversion->sourceLines, kernel.firstLine, kernel.lastLine);
  codeJob_.start([inspection = inspection_](
                     const std::stop_token&) { return faithfulForm(inspection->kernel, inspection->profile->block); },
                 [show](const emit::Module& module) {
                   show(module.text, module.sourceLines, module.kernels.empty() ? 1 : module.kernels.front().firstLine,
                        INT_MAX);
                 });
}

const advisor::BlockRecording& ThreadsPanel::recording() const { return stepped_->recording(); }

void ThreadsPanel::listRaces() {
  races_->clear();
  for (const advisor::RecordedRace& race : recording().races)
    for (const auto* access : {&race.first, &race.second}) {
      const advisor::Step& step = recording().steps[access->step];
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

Lines ThreadsPanel::stepLines(int step) const { return stepped_ ? linesOf(recording().steps[step].range) : Lines(); }

void ThreadsPanel::showStep() {
  if (!stepped_) return;
  const int place = step_->value();
  const advisor::Step& step = recording().steps[place];
  const bool isCutShort = place == step_->maximum() && !recording().ending.empty();
  text_->setText(QString("Step %1 of %2, line %3:  ").arg(place + 1).arg(step_->maximum() + 1).arg(step.range.line) +
                 toQt(step.text) + (isCutShort ? "\nThe simulation ends here: " + toQt(recording().ending) : ""));
  text_->setToolTip(plainTooltip(text_->text()));
  threads_->setStep(stepped_, place);
  if (races_->currentData() != place && races_->findData(place) >= 0) races_->setCurrentIndex(races_->findData(place));
  follow(followedThread_);
  lightCode();
}

void ThreadsPanel::follow(int thread) {
  if (!stepped_) return;
  threads_->follow(followedThread_ = thread);
  QStringList ofLoops, others;
  for (const mapping::Variable& variable : stepped_->variablesOf(thread, step_->value()))
    (variable.isOfLoop ? ofLoops : others) << toQt(variable.name + " = " + variable.value);
  const Dim3& shape = recording().block;
  variables_->setText("Thread " + toQt(mapping::formatIndex(sim::coordinates(thread, shape), shape)) +
                      (ofLoops.empty() ? "" : ", in iteration " + ofLoops.join(", ")) +
                      (others.empty() ? "" : ":  " + others.join(", ")));
  variables_->setToolTip(plainTooltip(variables_->text()));
}

void ThreadsPanel::lightCode() {
  if (!stepped_) return;
  const advisor::Step& step = recording().steps[step_->value()];
  Lines statement = code_->linesFor(stepLines(step_->value()));
  std::erase_if(statement, [this](int line) { return line < kernelLines_.first || line > kernelLines_.second; });
  // Of the lines for the step's statement, those that name its array or variable are the closest match.
  Lines named = statement;
  const QString name = toQt(step.array.empty() ? step.variable : step.array);
  std::erase_if(named, [&](int line) { return name.isEmpty() || !code_->text(line - 1).contains(name); });
  code_->lightLines(statement);
  code_->reveal(named.empty() ? statement : named);
}

void ThreadsPanel::light(bool scrolls) {
  if (!scrolls || !stepped_ || !isCurrent() || selection().isPointed()) return;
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
