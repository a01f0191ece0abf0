#include "views/mapping/mapping_panel.h"

#include "core/convert/conversion.h"
#include "core/mapping/map_kernel.h"
#include "views/common/theme.h"
#include "views/mapping/mapping_view.h"

#include <QKeyEvent>
#include <QSlider>
#include <QToolButton>
#include <QVBoxLayout>

namespace tilescope::views {
namespace {

constexpr int slowestBeatMs = 1100;
constexpr int fastestBeatMs = 150;
constexpr int blockMs = 9000;
constexpr int fadeMs = 300;

} // namespace

MappingPanel::MappingPanel(Selection& selection, QWidget* parent)
    : Panel(selection, parent), view_(new MappingView(this)), phase_(new QSlider(Qt::Horizontal, this)) {
  content()->addWidget(view_, 1);
  setFocusProxy(view_);
  addControls();
  addPictureActions(this, "Mapping", [this] { return view_->picture("mapping"); });
  addTableAction(this, "Dependences", [this] { return view_->table(); });
  view_->setLineTest([this](const Lines& lines) { return isLit(lines); });
  view_->focusPointed = [this](const Lines& lines) { point(lines); };
  view_->focusChosen = [this](const Lines& lines) {
    countPhases();
    select(lines);
  };
  connect(&job_, &LatestJob::failed, this,
          [this](const QString& why) { showNotice("The kernel could not be traced", why); });
}

void MappingPanel::addControls() {
  const auto addStep = [this](const QString& name, const QString& sign, const QString& meaning,
                              QSlider::SliderAction move) {
    QToolButton* button = signButton(this, name, sign, meaning);
    button->setAutoRepeat(true);
    connect(button, &QToolButton::clicked, this, [this, move] { phase_->triggerAction(move); });
    addTool(button);
  };
  addStep("allPhases", "All", "Show all phases at once (Home)", QSlider::SliderToMinimum);
  addStep("phaseBack", "◀", "Previous phase (Page Up)", QSlider::SliderSingleStepSub);
  addStep("phaseForward", "▶", "Next phase (Page Down)", QSlider::SliderSingleStepAdd);
  play_ = signButton(this, "playPhases", "Play", "Play or pause (Space)");
  play_->setCheckable(true);
  ownSizes_ = signButton(this, "ownSizes", "Own sizes", "Draw the launch that the other panels examine");
  ownSizes_->setCheckable(true);
  phase_->setObjectName("phase");
  phase_->setAccessibleName("Phase");
  // The keys then stay with the picture.
  phase_->setFocusProxy(view_);
  phase_->setPageStep(1);
  addTool(play_);
  addTool(phase_, 1);
  addTool(ownSizes_);

  connect(phase_, &QSlider::valueChanged, this, [this](int position) {
    showPhase();
    select(linesOfPhase(position));
  });
  connect(ownSizes_, &QToolButton::clicked, this, &MappingPanel::trace);
  connect(play_, &QToolButton::toggled, this, [this](bool plays) {
    if (!plays) return beat_.stop();
    phase_->setValue(phase_->value() % std::max(phase_->maximum(), 1) + 1);
    beat_.start(beatMs());
  });
  connect(&beat_, &QTimer::timeout, this, &MappingPanel::advance);
}

void MappingPanel::keyPressEvent(QKeyEvent* event) {
  switch (event->key()) {
  case Qt::Key_Space: return play_->toggle();
  case Qt::Key_Home: return phase_->triggerAction(QSlider::SliderToMinimum);
  case Qt::Key_End: return phase_->triggerAction(QSlider::SliderToMaximum);
  case Qt::Key_PageUp: return phase_->triggerAction(QSlider::SliderSingleStepSub);
  case Qt::Key_PageDown: return phase_->triggerAction(QSlider::SliderSingleStepAdd);
  default: Panel::keyPressEvent(event);
  }
}

void MappingPanel::refresh() {
  const auto inspection = awaitInspection("the picture of its threads and tiles");
  if (std::exchange(inspection_, inspection) == inspection) return;
  play_->setChecked(false);
  job_.cancel();
  if (!inspection) return;
  if (std::exchange(kernelName_, subject().path + toQt(subject().kernel->fullName())) != kernelName_) {
    const QSignalBlocker quiet(phase_);
    phase_->setValue(0);
    ownSizes_->setChecked(false);
    showNotice("Tracing the kernel…", {});
  }
  trace();
}

void MappingPanel::trace() {
  if (!inspection_) return;
  const KernelResult& kernel = *subject().kernel;
  const ShapeResult* shape = kernel.isConverted() && !kernel.shapes.empty() ? &kernel.shapes.front() : nullptr;
  job_.start(
      [inspection = inspection_, program = shape ? shape->program : nullptr,
       tiling = shape ? shape->tiling : tile::Tiling(),
       keepsOwn = ownSizes_->isChecked()](const std::stop_token& stop) {
        return mapping::mapKernel({*inspection, program.get(), tiling, keepsOwn}, stop);
      },
      [this](tl::expected<mapping::Overview, std::string> traced) {
        if (!traced) return showNotice("The kernel could not be traced", toQt(traced.error()));
        showContent();
        ownSizes_->setVisible(mapping::ownLaunchOf(*inspection_) &&
                              (ownSizes_->isChecked() || !traced->mapping.isOwnLaunch));
        view_->setOverview(std::make_shared<const mapping::Overview>(std::move(*traced)));
        countPhases();
        showPhase();
      });
}

void MappingPanel::countPhases() {
  const QSignalBlocker quiet(phase_);
  phase_->setMaximum(std::ssize(view_->overview()->mapping.blocks[view_->chosenFocus().block].phases));
}

void MappingPanel::showPhase() {
  const int position = phase_->value();
  view_->setPhase(position > 0 ? std::optional(position - 1) : std::nullopt,
                  play_->isChecked() ? std::min(fadeMs, beatMs()) : 0);
}

int MappingPanel::beatMs() const {
  return std::clamp(blockMs / std::max(phase_->maximum(), 1), fastestBeatMs, slowestBeatMs);
}

void MappingPanel::advance() {
  if (!isOnScreen() || !view_->overview()) return play_->setChecked(false);
  if (phase_->value() < phase_->maximum()) return phase_->triggerAction(QSlider::SliderSingleStepAdd);
  const mapping::Mapping& mapping = view_->overview()->mapping;
  const mapping::Focus& focus = view_->chosenFocus();
  const int next = (focus.block + 1) % static_cast<int>(mapping.blocks.size());
  view_->choose(focusOnThread(mapping, next, focus.thread));
  phase_->setValue(1);
  beat_.start(beatMs());
}

Lines MappingPanel::linesOfPhase(int position) const {
  if (position == 0 || !view_->overview()) return {};
  return view_->overview()->mapping.blocks[view_->chosenFocus().block].phases[position - 1].lines;
}

void MappingPanel::light(bool scrolls) {
  view_->update();
  if (!scrolls || phase_->value() == 0 || selection().isPointed()) return;
  for (int ahead = 0; ahead < phase_->maximum(); ++ahead) {
    const int position = (phase_->value() - 1 + ahead) % phase_->maximum() + 1;
    if (!isLit(linesOfPhase(position))) continue;
    const QSignalBlocker quiet(phase_);
    phase_->setValue(position);
    return showPhase();
  }
}

} // namespace tilescope::views
