#include "views/source/source_panel.h"

#include "core/advisor/inspection.h"
#include "core/base/walk.h"
#include "core/convert/conversion.h"
#include "views/common/find_bar.h"
#include "views/source/source_editor.h"

#include <QStackedWidget>
#include <QVBoxLayout>

namespace tilescope::views {
namespace {

/// For each source line, whether it has code, an op, evidence or a diagnostic.
QBitArray linkedLines(const Conversion& conversion, int lineCount) {
  QBitArray lines(lineCount + 1);
  const auto addLine = [&](int line) {
    if (line > 0 && line <= lineCount) lines.setBit(line);
  };
  const auto add = [&](const SourceRange& range) {
    if (range.file == 0) addLine(range.line);
  };
  for (const std::vector<int>& sources : conversion.sourceLines)
    for (const int line : sources) addLine(line);
  for (const KernelResult& kernel : conversion.kernels) {
    for (const Diagnostic& diagnostic : kernel.diagnostics) add(diagnostic.range);
    if (kernel.inspection)
      walk(kernel.inspection->kernel.region, [&](const simt::Op& op) { add(userRange(op.origins)); });
    if (kernel.pattern)
      for (const patterns::Evidence& evidence : kernel.pattern->best.evidence) add(evidence.range);
  }
  return lines;
}

/// The chosen kernel's come last, so that they win on a line that several kernels share.
std::vector<advisor::LineTraffic> trafficOf(const Conversion& conversion, const KernelResult* chosen) {
  std::vector<advisor::LineTraffic> traffic;
  const auto add = [&](const KernelResult& kernel) {
    if (kernel.inspection && kernel.inspection->profile)
      std::ranges::copy(advisor::trafficByLine(*kernel.inspection->profile), std::back_inserter(traffic));
  };
  std::ranges::for_each(conversion.kernels, add);
  if (chosen) add(*chosen);
  return traffic;
}

} // namespace

SourcePanel::SourcePanel(Selection& selection, QWidget* parent)
    : Panel(selection, parent), editors_(new QStackedWidget(this)),
      find_(new FindBar([this] { return editor(); }, this)) {
  neverLooksStale();
  content()->addWidget(editors_, 1);
  content()->addWidget(find_);
}

SourceEditor* SourcePanel::addEditor(const QByteArray& text) {
  auto* editor = new SourceEditor(text, editors_);
  editor->lineChosen = [this](int line) { selection().select({line}, this); };
  editor->linePointed = [this](int line) { point(isLinked(line) ? std::vector{line} : std::vector<int>()); };
  editors_->addWidget(editor);
  return editor;
}

void SourcePanel::showEditor(SourceEditor* editor) {
  editors_->setCurrentWidget(editor);
  setFocusProxy(editor);
  annotated_.reset();
  linking_.cancel();
  linkedLines_.clear();
}

SourceEditor* SourcePanel::editor() const { return static_cast<SourceEditor*>(editors_->currentWidget()); }

bool SourcePanel::startSearch() { return find_->start(); }

void SourcePanel::startReplacing() { find_->start(true); }

void SourcePanel::refresh() {
  const auto& latest = subject().latest;
  if (!editor() || !latest || subject().freshness < Freshness::Broken) return;
  if (std::exchange(annotated_, latest) != latest) {
    editor()->setPlatform(latest->platform);
    editor()->setDiagnostics(latest->allDiagnostics());
    // This visits every op of every kernel.
    linking_.start([latest, count = editor()->lines()](const std::stop_token&) { return linkedLines(*latest, count); },
                   [this](QBitArray lines) {
                     linkedLines_ = std::move(lines);
                     light(false);
                   });
  }
  if (subject().freshness == Freshness::Fresh) editor()->setTraffic(trafficOf(*latest, subject().kernel));
}

bool SourcePanel::isLinked(int line) const {
  return line > 0 && line < linkedLines_.size() && linkedLines_.testBit(line);
}

void SourcePanel::light(bool scrolls) {
  if (!editor()) return;
  std::vector<int> lit = selection().lines();
  if (scrolls) editor()->reveal(lit);
  std::erase_if(lit, [&](int line) { return isStale(subject().freshness) || !isLinked(line); });
  editor()->lightLines(lit);
}

} // namespace tilescope::views
