#include "views/run/run_panel.h"

#include "core/run/client/doctor.h"
#include "core/run/client/measurement.h"
#include "core/run/client/model.h"
#include "core/run/client/prepare.h"
#include "core/run/client/tuning.h"
#include "core/run/protocol/codec.h"
#include "core/run/protocol/job_folder.h"
#include "core/run/protocol/summary.h"
#include "views/common/widgets.h"
#include "views/project/launch_in_use.h"
#include "views/run/run_banner.h"
#include "views/run/run_pages.h"
#include "views/run/run_status.h"
#include "views/run/run_work.h"
#include "views/run/target_box.h"

#include <QAction>
#include <QCheckBox>
#include <QDir>
#include <QFileDialog>
#include <QHBoxLayout>
#include <QPushButton>
#include <QToolButton>

namespace tilescope::views {
namespace {

Table tableOf(const run::Results& results) {
  Table table{"run"};
  for (const std::vector<std::string>& row : run::resultRows(results)) {
    table.rows.emplace_back();
    for (const std::string& cell : row) table.rows.back() << toQt(cell);
  }
  return table;
}

std::string modelledSizesOf(const KernelResult& kernel) {
  return kernel.inspection && kernel.inspection->model ? kernel.inspection->model->profile.launch : "";
}

std::optional<run::Results> recordingOf(const Subject& subject) {
  if (subject.kernel == nullptr || isStale(subject.freshness)) return std::nullopt;
  return run::recordedRunOf(subject.text.toStdString(), *subject.conversion, *subject.kernel);
}

RunPages::Page bestPageFor(const run::KernelRun* kernel) {
  if (kernel == nullptr) return RunPages::Native;
  if (!kernel->launches.front().original.timing) return RunPages::Details;
  if (run::wasTuned(*kernel)) return RunPages::Tuning;
  return kernel->launches.size() > 2 ? RunPages::Throughput : RunPages::Time;
}

QString detailsOf(const run::Results& results) {
  const run::Machine& machine = results.machine;
  QString text = toQt(run::summaryText(results));
  if (!results.error.empty()) text += toQt("error: " + results.error + "\n");
  if (!machine.host.empty()) text += toQt("\nRun on " + machine.host + " at " + machine.date + ".\n");
  return text;
}

} // namespace

RunPanel::RunPanel(Selection& selection, QSettings& settings, QWidget* parent) : Panel(selection, parent) {
  neverLooksStale();
  pages_ = new RunPages(this);
  makeActions();
  content()->addWidget(makeControls(settings));
  banner_ = new RunBanner(this);
  content()->addWidget(banner_);
  content()->addWidget(pages_, 1);
  connect(&worker_, &RunWorker::progressed, this, [this](const QString& text) {
    if (cancel_->isEnabled()) banner_->setDetail(notice_.value().detail = text);
  });
  connect(&banner_->keepButton(), &QPushButton::clicked, this, &RunPanel::keepTile);
  connect(pages_, &QTabWidget::currentChanged, this, &RunPanel::remodel);
  connect(&pages_->keepLaunchButton(), &QPushButton::clicked, this, &RunPanel::keepLaunch);
  showResults();
}

QAction* RunPanel::addCommand(const QString& name, const QString& text, const std::function<void()>& act) {
  auto* action = new QAction(text, this);
  action->setObjectName(name);
  connect(action, &QAction::triggered, this, act);
  addAction(action);
  return action;
}

void RunPanel::makeActions() {
  run_ = addCommand("runOnGpu", "&Run on GPU", [this] { runKernel(); });
  run_->setShortcut(QKeySequence("Ctrl+R"));
  cancel_ = addCommand("cancelRun", "Cancel GPU Run", [this] {
    worker_.cancel();
    cancel_->setEnabled(false);
    banner_->setDetail("Cancelling…");
  });
  bothForms_ = addCommand("runBothForms", "Run &Both Forms", [] {});
  bothForms_->setCheckable(true);
  idleActions_ = {addCommand("runNative", "Run &Native Kernels", [this] { runNative(); }),
                  addCommand("checkSetUp", "Check &Set-up", [this] { checkSetUp(); }),
                  addCommand("forgetTarget", "&Forget This Target", [this] { target_->forget(); }),
                  addCommand("openRun", "&Open Saved Run…", [this] {
                    const QString path = QFileDialog::getOpenFileName(this, "Open a Saved Run", {}, "Results (*.json)");
                    if (!path.isEmpty()) openRun(path);
                  })};
  save_ = addCommand("saveRun", "Save Run…", [this] {
    run::Results saved = results_.value_or(latest_.value_or(run::Results{}));
    saved.native = native_;
    saveBytes(this, "run", "json",
              QByteArray::fromStdString(output::withChecksum(run::encode(saved, true), output::Kind::Run)));
  });
  addCommand("saveLaunch", "Save Launch…", [this] { saveLaunch(); });
  pin_ = addCommand("pinRun", "&Pin This Run", [this] { pin(pin_->isChecked()); });
  pin_->setCheckable(true);
  pin_->setIconText("Pin");
  pin_->setToolTip("Keep this run in the plots, to compare it with later runs");
  addPictureActions(this, "Plot", [this] { return pages_->picture(); });
  addTableAction(this, "Times", [this] { return tableOf(shownResults() ? *shownResults() : run::Results{}); });
}

QWidget* RunPanel::makeControls(QSettings& settings) {
  auto* controls = new QWidget(this);
  controls->setObjectName("runControls");
  const auto option = [&](const QString& name, const QString& text, const QString& help) {
    auto* box = new QCheckBox(text, controls);
    box->setObjectName(name);
    box->setToolTip(help);
    return box;
  };
  runButton_ = new QPushButton(controls);
  runButton_->setObjectName("runButton");
  connect(runButton_, &QPushButton::clicked, this, [this] { (isRunning() ? cancel_ : run_)->trigger(); });
  target_ = new TargetBox(settings, controls);
  connect(target_, &QComboBox::currentTextChanged, this, [this] {
    if (!results_ && !isRunning()) showResults();
  });
  sweep_ = option("runSweep", "Sweep", "Also run smaller problem sizes, for the throughput plots");
  sweep_->setChecked(true);
  tune_ = option("runTune", "Tune", "Also time other tile shapes");
  auto* pin = new QToolButton(controls);
  pin->setDefaultAction(pin_);

  auto* row = new QHBoxLayout(controls);
  row->setContentsMargins(6, 2, 6, 4);
  row->addWidget(runButton_);
  row->addWidget(target_, 1);
  for (QWidget* widget : std::initializer_list<QWidget*>{sweep_, tune_, pin}) row->addWidget(widget);

  kernels_ = narrowCombo(this, "runKernels", "Which kernel of the saved run to show");
  connect(kernels_, &QComboBox::activated, this, [this] {
    isPinnedShown_ = false;
    showResults();
  });
  row->addWidget(kernels_);
  return controls;
}

void RunPanel::refresh() {
  pages_->launch().present(subject());
  // Keeping a tile converts the file again, which must not take the answer away.
  const bool tellsOfKeptTile = notice_ && notice_->detail == toQt(sim::launchPathBeside(subject().path.toStdString()));
  if (!isRunning() && !tellsOfKeptTile) notice_.reset();
  findRecording();
  remodel();
  showResults();
}

void RunPanel::findRecording() {
  const bool wasShown = showsRecording();
  const auto nameOf = [](const auto& results) { return results ? results->kernels.front().path : ""; };
  const std::string before = nameOf(recorded_);
  recorded_ = recordingOf(subject());
  if (nameOf(recorded_) != before) isPinnedShown_ = false;
  if (wasShown == showsRecording() || pages_->currentIndex() == RunPages::Launch) return;
  pages_->setCurrentIndex(shownKernel() != nullptr ? bestPageFor(shownKernel()) : RunPages::Roofline);
}

void RunPanel::remodel() {
  const KernelResult* kernel = subject().kernel;
  const auto inspection = kernel != nullptr ? kernel->inspection : nullptr;
  // While the text is being converted again the last model stays, so that the plot does not flicker.
  if (pages_->currentIndex() != RunPages::Roofline || shownKernel() != nullptr || (!inspection && !isCurrent())) return;
  const std::pair wanted(inspection, pages_->launch().toPlainText());
  if (std::exchange(modelled_, wanted) == wanted) return;
  const auto present = [this](const tl::expected<advisor::Inspection, std::string>& modelled) {
    model_ = modelled ? modelled->model : nullptr;
    modelNote_ = toQt(modelled ? run::describeModel(*modelled) : modelled.error());
    showResults();
  };
  modelJob_.cancel();
  const auto launch = pages_->launch().launch();
  if (!inspection) return present(tl::make_unexpected(""));
  if (!launch) return present(tl::make_unexpected("The launch cannot be used: " + launch.error()));
  if (!model_) modelNote_ = "Modelling…";
  sim::LaunchFile file;
  if (const auto* own = *launch ? sim::launchOfKernel(**launch, kernel->fullName()) : nullptr) file = *own;
  const auto program = kernel->isConverted() ? kernel->shapes.front().program : nullptr;
  modelJob_.start(
      [inspection, program, file](const std::stop_token& stop) {
        return advisor::remodelled(*inspection, program.get(), file, stop);
      },
      present);
}

void RunPanel::runKernel() {
  const Subject& now = subject();
  if (now.kernel == nullptr || !now.options) {
    notice_ = {Tone::Caution, {}, "There is no kernel to run", "Open or type a kernel first."};
    return showResults();
  }
  pages_->launch().present(now);
  auto launch = pages_->launch().launch();
  if (!launch) {
    notice_ = {Tone::Bad, {}, "The launch cannot be used", toQt(launch.error())};
    pages_->setCurrentIndex(RunPages::Launch);
    return showResults();
  }
  const std::string name = now.kernel->fullName();
  ConvertOptions options = *now.options;
  options.kernels = {name};
  options.keepIr = options.keepBuffers = false;
  const run::PrepareOptions wanted{.bothForms = bothForms_->isChecked(),
                                   .candidates = tune_->isChecked() ? run::usualCandidates : 0,
                                   .sweep = sweep_->isChecked() ? std::optional(run::Sweep{}) : std::nullopt};
  const Origin origin{now.path,
                      now.text,
                      name,
                      now.conversion->code,
                      options.form == Form::Lifted && options.tf32 == tile::Tf32::Never,
                      modelledSizesOf(*now.kernel)};
  const SourceText source{now.text.toStdString(), now.path.toStdString()};
  start(kernelWork(source, options, *launch, wanted, target_->target()),
        [this, origin](run::Results results) { take(std::move(results), origin); });
}

void RunPanel::runNative() {
  start(nativeWork(target_->target()), [this](run::Results results) {
    if (!results.native.empty()) native_ = results.native;
    pages_->setCurrentIndex(results.native.empty() ? RunPages::Details : RunPages::Native);
    latest_ = std::move(results);
  });
}

void RunPanel::checkSetUp() {
  start(setUpWork(target_->target()), [this](run::Results results) {
    latest_ = std::move(results);
    pages_->setCurrentIndex(RunPages::Details);
  });
}

void RunPanel::start(RunWorker::Work work, std::function<void(run::Results)> done) {
  if (isRunning()) return;
  target_->remember();
  worker_.start(std::move(work), [this, done = std::move(done)](run::Results results) {
    notice_.reset();
    done(std::move(results));
    showResults();
    runEnded();
  });
  notice_ = {Tone::Neutral, {}, "Running…", "preparing the job"};
  cancel_->setEnabled(true);
  showResults();
}

void RunPanel::openRun(const QString& path) {
  auto results = run::readResults(path.toStdString());
  notice_.reset();
  if (results)
    take(std::move(*results), std::nullopt);
  else
    notice_ = {Tone::Bad, {}, "The file cannot be opened", toQt(results.error())};
  showResults();
}

void RunPanel::take(run::Results results, std::optional<Origin> origin) {
  // A run that never reached a GPU does not push aside one that did.
  if (origin && (results.machine.card.name.empty() || (results_ && !run::hasStarted(results)))) {
    latest_ = std::move(results);
    return;
  }
  latest_.reset();
  if (!results.native.empty()) native_ = results.native;
  kernels_->clear();
  for (const run::KernelRun& kernel : results.kernels) kernels_->addItem(toQt(kernel.name));
  if (subject().kernel != nullptr)
    kernels_->setCurrentIndex(std::max(kernels_->findText(toQt(subject().kernel->fullName())), 0));
  results_ = std::move(results);
  isPinnedShown_ = false;
  origin_ = std::move(origin);
  pages_->setCurrentIndex(bestPageFor(shownKernel()));
}

/// It is the user's text, and may well be meant for the launch file in use.
void RunPanel::saveLaunch() {
  const auto path =
      askForPath(this, "Save Launch", QFileInfo(subject().path).completeBaseName() + ".large.json", {"json"});
  if (!path) return;
  output::Writer agreed(true);
  if (subject().latest) agreed.protectAll(subject().latest->files);
  if (const auto saved = agreed.saveEdited(path->toStdString(), pages_->launch().toPlainText().toStdString()); !saved)
    complain(this, saved.error());
}

void RunPanel::keepLaunch() {
  if (subject().kernel == nullptr) return;
  const LaunchEditor& editor = pages_->launch();
  const std::string kernel = subject().kernel->fullName();
  const std::string launch =
      project::launchFrom(editor.toPlainText().toStdString(), kernel, editor.folder().toStdString(),
                          projectOf(subject()).value_or(project::Project()));
  const auto file = editor.launch();
  if (file && !launch.empty()) return editAsked({.key = project::Edit::Key::Launch, .value = launch, .kernel = kernel});
  notice_ = {Tone::Bad, {}, "The launch cannot be used", file ? "It is for another kernel." : toQt(file.error())};
  showResults();
}

void RunPanel::keepTile() {
  const run::KernelRun* kernel = shownKernel();
  const auto winner = kernel != nullptr ? run::winnerOf(*kernel) : std::nullopt;
  if (!winner || !results_) return;
  const std::string path = sim::launchPathBeside(subject().path.toStdString());
  if (const auto kept = run::keepWinner(output::Writer(), path, kernel->name, *winner, results_->machine.card))
    notice_ = {Tone::Good, {}, toQt("Tile " + winner->tile + " was saved in the launch file"), toQt(path)};
  else
    notice_ = {Tone::Bad, {}, "The tile could not be saved", toQt(kept.error().message)};
  showResults();
}

void RunPanel::pin(bool isPinned) {
  pinned_ = isPinned && shownKernel() != nullptr ? std::optional(*shownKernel()) : std::nullopt;
  isPinnedShown_ = true;
  showResults();
}

bool RunPanel::showsRecording() const { return recorded_ && (!results_ || (origin_ && !isRunOf(subject()))); }

const run::Results* RunPanel::shownResults() const {
  const std::optional<run::Results>& shown = showsRecording() ? recorded_ : results_;
  return shown ? &*shown : nullptr;
}

const run::KernelRun* RunPanel::shownKernel() const {
  if (showsRecording()) return &shownResults()->kernels.front();
  const int place = kernels_->currentIndex();
  return results_ && place >= 0 && place < std::ssize(results_->kernels) ? &results_->kernels[place] : nullptr;
}

bool RunPanel::isRunOf(const Subject& subject) const {
  if (!origin_ || subject.kernel == nullptr) return false;
  const std::string sizes = modelledSizesOf(*subject.kernel);
  return origin_->path == subject.path && origin_->text == subject.text &&
         origin_->kernel == subject.kernel->fullName() && origin_->code == subject.conversion->code &&
         (sizes.empty() || origin_->sizes.empty() || sizes == origin_->sizes);
}

std::optional<advisor::Measurement> RunPanel::measurementOf(const Subject& subject) const {
  const std::optional<run::Results> results = isRunOf(subject) ? results_ : recordingOf(subject);
  if (!results || results->kernels.empty()) return std::nullopt;
  auto measured = run::measurementOf(results->kernels.front(), results->machine.card, *subject.kernel);
  if (measured) measured->isRecorded = !isRunOf(subject);
  return measured;
}

Status RunPanel::status() const {
  if (notice_) return *notice_;
  if (latest_) return statusOfRun(*latest_, nullptr);
  const run::Results* results = shownResults();
  if (results == nullptr) return statusBeforeRun(!target_->target().via.empty());
  Status status = statusOfRun(*results, shownKernel());
  if (showsRecording()) {
    status.headline.prepend("Recorded on " + toQt(results->machine.card.name) + ". ");
    status.detail = "This run ships with tilescope: " + toQt(shownKernel()->launches.front().work.launch);
  } else if (!origin_) {
    status.headline.prepend("Saved run. ");
  } else if (!isRunOf(subject())) {
    status.tone = Tone::Neutral;
    status.headline.prepend("Out of date: the kernel or its settings have changed. ");
  }
  return status;
}

void RunPanel::showResults() {
  const bool isBusy = isRunning();
  const run::KernelRun* kernel = shownKernel();
  runButton_->setText(isBusy ? "Cancel" : "Run");
  banner_->present(status(), isBusy);
  run_->setEnabled(!isBusy);
  if (!isBusy) cancel_->setEnabled(false);
  for (QAction* action : idleActions_) action->setEnabled(!isBusy);
  pin_->setEnabled(kernel != nullptr || pinned_);
  save_->setEnabled(results_ || !native_.empty());
  kernels_->setVisible(kernels_->count() > 1 && !showsRecording());
  const KernelResult* current = subject().kernel;
  const bool isKeepable =
      origin_ ? isRunOf(subject()) && origin_->isUsual : kernel && current && kernel->name == current->fullName();
  banner_->keepButton().setVisible(!isBusy && kernel && isKeepable && run::winnerOf(*kernel) &&
                                   QFileInfo(subject().path).isAbsolute());

  const run::Results* results = shownResults();
  const run::Shown shown{kernel, pinned_ && !isPinnedShown_ ? &*pinned_ : nullptr,
                         results ? results->machine.card : run::Card{}};
  const bool hasModel = model_ && kernel == nullptr;
  pages_->setModelNote(kernel == nullptr ? modelNote_ : QString());
  const bool isCheck = latest_ && latest_->kernels.empty() && latest_->native.empty() && latest_->error.empty();
  pages_->present(shown, hasModel ? &model_->prediction : nullptr, native_,
                  isCheck   ? toQt(run::partLines(latest_->machine.parts))
                  : latest_ ? detailsOf(*latest_)
                  : results ? detailsOf(*results)
                            : "Nothing has run yet.");
}

} // namespace tilescope::views
