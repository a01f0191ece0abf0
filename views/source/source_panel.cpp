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

/// The source lines that have code, an op, evidence or a diagnostic.
std::set<int> linkedLines(const Conversion& conversion) {
  std::set<int> lines;
  const auto add = [&](const SourceRange& range) {
    if (range.file == 0) lines.insert(range.line);
  };
  for (const std::vector<int>& sources : conversion.sourceLines) lines.insert(sources.begin(), sources.end());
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
  editor->linePointed = [this](int line) {
    point(linkedLines_.contains(line) ? std::vector{line} : std::vector<int>());
  };
  editors_->addWidget(editor);
  return editor;
}

void SourcePanel::showEditor(SourceEditor* editor) {
  editors_->setCurrentWidget(editor);
  setFocusProxy(editor);
  annotated_.reset();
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
    linkedLines_ = linkedLines(*latest);
  }
  if (subject().freshness == Freshness::Fresh) editor()->setTraffic(trafficOf(*latest, subject().kernel));
}

void SourcePanel::light(bool scrolls) {
  if (!editor()) return;
  std::vector<int> lit = selection().lines();
  if (scrolls) editor()->reveal(lit);
  std::erase_if(lit, [&](int line) { return isStale(subject().freshness) || !linkedLines_.contains(line); });
  editor()->lightLines(lit);
}

} // namespace tilescope::views
