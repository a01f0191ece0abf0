#include "views/cutile/cutile_panel.h"

#include "core/advisor/inspection.h"
#include "core/convert/conversion.h"
#include "views/common/find_bar.h"
#include "views/common/listing_view.h"
#include "views/common/widgets.h"
#include "views/cutile/module_excerpt.h"

#include <QLabel>
#include <QPushButton>
#include <QToolButton>
#include <QVBoxLayout>

namespace tilescope::views {
namespace {

/// Scintilla wraps even folded lines before it paints, so a longer module is shown a kernel at a time.
constexpr size_t mostFoldedLines = 800;

void tint(QLabel* strip, Tone tone) {
  const Theme theme = currentTheme();
  strip->setStyleSheet(QString("background: %1; font-size: %2pt;")
                           .arg(theme.wash(theme.colourOf(tone)).name())
                           .arg(QFont().pointSizeF() * 0.9));
}

QString speedText(const advisor::SpeedUp& speedUp) {
  if (speedUp.isLoss())
    return toQt("Keep this kernel in CUDA: " + speedUp.reason() + ". Modelled: " + speedUp.summary() + ", with " +
                speedUp.launch + ".");
  if (speedUp.isTooSmall) return "Modelled: the launch is too small to tell which is faster.";
  return toQt("Modelled: " + speedUp.summary() + ", with " + speedUp.launch + ".");
}

} // namespace

CuTilePanel::CuTilePanel(Selection& selection, QWidget* parent)
    : Panel(selection, parent), code_(new ListingView(ListingView::Language::Python, this)),
      find_(new FindBar([this] { return code_; }, this)), speed_(noteLabel(this, "speed")),
      summary_(noteLabel(this, "summary")), acceptDefaults_(new QPushButton(this)),
      wholeModule_(
          signButton(this, "wholeModule", "Whole module", "Show every kernel's code, and the helper functions")) {
  code_->setObjectName("python");
  code_->setAccessibleName("cuTile Python");
  code_->lineChosen = [this](int line) { select(code_->sourcesOf(line)); };
  code_->linePointed = [this](int line) { point(code_->sourcesOf(line)); };
  content()->addWidget(code_, 1);
  content()->addWidget(find_);
  content()->addWidget(speed_);
  content()->addWidget(summary_);
  setFocusProxy(code_);
  wholeModule_->setCheckable(true);
  addTool(wholeModule_);
  connect(wholeModule_, &QToolButton::clicked, this, [this] {
    showCode(*subject().kernel, true);
    light(false);
  });
  acceptDefaults_->setObjectName("acceptDefaults");
  addNoticeButton(acceptDefaults_);
  connect(acceptDefaults_, &QPushButton::clicked, this,
          [this] { defaultsAccepted(subject().kernel->undecidedMacros); });
}

bool CuTilePanel::startSearch() { return find_->start(); }

void CuTilePanel::offerDefaults() {
  QStringList macros;
  if (subject().kernel && !isStale(subject().freshness))
    for (const std::string& name : subject().kernel->undecidedMacros) macros << toQt(name);
  acceptDefaults_->setVisible(!macros.isEmpty());
  acceptDefaults_->setText(macros.size() == 1 ? "Accept the Default for " + macros.front()
                                              : QString("Accept the Defaults for %1 Macros").arg(macros.size()));
  acceptDefaults_->setToolTip("Convert as if no missing header defined " + macros.join(" or ") + ", as -U does");
}

void CuTilePanel::refresh() {
  offerDefaults();
  const KernelResult* kernel = subject().kernel;
  if (!kernel || !kernel->isConverted()) {
    shownKernel_.clear();
    return showWhyEmpty("its cuTile code");
  }
  showContent();
  const Status status = statusOf(kernel, subject().freshness);
  summary_->setText(toQt(describeConversion(*kernel)) + " " + status.detail);
  tint(summary_, status.tone);
  showSpeedUp(*kernel);

  const auto& conversion = subject().conversion;
  const bool isNewKernel = std::exchange(shownKernel_, conversion->files.front() + kernel->fullName()) != shownKernel_;
  if (std::exchange(shownConversion_, conversion) != conversion || isNewKernel) showCode(*kernel, isNewKernel);
  code_->setGrey(subject().freshness == Freshness::Broken);
}

void CuTilePanel::showCode(const KernelResult& kernel, bool isNewKernel) {
  const auto& conversion = subject().conversion;
  const bool isLong = conversion->sourceLines.size() > mostFoldedLines;
  wholeModule_->setVisible(isLong);
  const bool showsAll = isLong && wholeModule_->isChecked();
  std::shared_ptr<const std::string> text(conversion, &conversion->code);
  std::shared_ptr<const ListingView::SourceLines> sourceLines(conversion, &conversion->sourceLines);
  own_ = {kernel.firstLine, kernel.lastLine};
  if (isLong && !showsAll) {
    const auto excerpt = std::make_shared<const ModuleExcerpt>(excerptOf(*conversion, kernel));
    text = {excerpt, &excerpt->text};
    sourceLines = {excerpt, &excerpt->sourceLines};
    own_ = excerpt->own;
  }
  const int top = code_->firstVisibleLine();
  // What the user has unfolded stays so until the code changes.
  if (!code_->setListing(*text, sourceLines) && !isNewKernel) return;
  const std::vector<LineSpan> shown = deviceFunctions(*text, *sourceLines, own_);
  code_->foldAllBut(showsAll || shown.empty() ? std::vector<LineSpan>{{1, code_->lines()}} : shown);
  code_->setFirstVisibleLine(top);
  if (isNewKernel) code_->scrollToLine(shown.empty() ? 1 : shown.front().first);
}

void CuTilePanel::showSpeedUp(const KernelResult& kernel) {
  // The strip keeps its place while a new prediction is under way, so that the code does not jump.
  speed_->setVisible(kernel.inspection ? kernel.inspection->speedUp.has_value() : !speed_->isHidden());
  const advisor::SpeedUp* speedUp =
      kernel.inspection && kernel.inspection->speedUp ? &*kernel.inspection->speedUp : nullptr;
  speed_->setText(speedUp ? speedText(*speedUp) : "Modelling…");
  speed_->setToolTip(speedUp && speedUp->isEnlarged ? "These sizes were chosen to fill the GPU." : "");
  tint(speed_, speedUp && speedUp->isLoss() ? Tone::Caution : Tone::Neutral);
}

void CuTilePanel::light(bool scrolls) {
  const KernelResult* kernel = subject().kernel;
  if (!kernel || isStale(subject().freshness)) return code_->lightLines({});
  const std::vector<int> lit = code_->linesFor(selection().lines());
  code_->lightLines(lit);
  // Instantiations of a template share source lines; scroll to the chosen one.
  std::vector<int> inKernel = lit;
  std::erase_if(inKernel, [&](int line) { return line < own_.first || line > own_.last; });
  if (scrolls) code_->reveal(inKernel.empty() ? lit : inKernel);
}

} // namespace tilescope::views
