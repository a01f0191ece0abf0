#include "app/window/workspace.h"

#include "views/common/panel_dock.h"
#include "views/controls/control_bar.h"
#include "views/cutile/cutile_panel.h"
#include "views/kernels/kernel_list.h"
#include "views/pattern/pattern_panel.h"
#include "views/problems/problem_list.h"
#include "views/source/source_editor.h"

#include <QStackedWidget>

namespace tilescope::window {
namespace {

using namespace views;

/// The source lines that have code or evidence.
std::set<int> linkedLines(const Document& document) {
  std::set<int> lines;
  if (isStale(document.freshness())) return lines;
  for (const std::vector<int>& sources : document.shown()->sourceLines) lines.insert(sources.begin(), sources.end());
  if (const KernelResult* kernel = document.kernel(); kernel && kernel->pattern) {
    std::vector<patterns::Match> matches = kernel->pattern->runnersUp;
    matches.push_back(kernel->pattern->best);
    for (const patterns::Match& match : matches)
      for (const patterns::Evidence& evidence : match.evidence)
        if (evidence.range.file == 0) lines.insert(evidence.range.line);
  }
  return lines;
}

std::optional<Dim3> ownBlock(const Document& document) {
  const auto& blocks = document.options().blockOfKernel;
  const auto found = document.kernel() ? blocks.find(document.kernel()->fullName()) : blocks.end();
  return found == blocks.end() ? std::nullopt : std::optional(found->second);
}

} // namespace

Workspace::Workspace(const QList<QAction*>& actions, QWidget* parent)
    : QMainWindow(parent), controls_(new ControlBar(actions, this)), kernels_(new KernelList(this)),
      editors_(new QStackedWidget(this)), pattern_(new PatternPanel(selection_, this)),
      cutile_(new CuTilePanel(selection_, this)), problems_(new ProblemList(this)) {
  setWindowFlags(Qt::Widget);
  setDockNestingEnabled(true);
  setMenuWidget(controls_);
  docks_ = {panelDock("kernels", "Kernels", kernels_, this), panelDock("source", "CUDA", editors_, this),
            panelDock("pattern", "Pattern", pattern_, this), panelDock("cutile", "cuTile", cutile_, this),
            panelDock("problems", "Problems", problems_, this)};
  resetLayout();
  connectControls();
}

QDockWidget* Workspace::dock(const QString& name) const {
  return findChild<QDockWidget*>(name, Qt::FindDirectChildrenOnly);
}

void Workspace::resetLayout() {
  for (QDockWidget* panel : docks_) removeDockWidget(panel);
  addDockWidget(Qt::TopDockWidgetArea, dock("kernels"));
  splitDockWidget(dock("kernels"), dock("source"), Qt::Horizontal);
  splitDockWidget(dock("source"), dock("cutile"), Qt::Horizontal);
  splitDockWidget(dock("kernels"), dock("pattern"), Qt::Vertical);
  splitDockWidget(dock("source"), dock("problems"), Qt::Vertical);
  for (QDockWidget* panel : docks_) panel->show();
  const auto across = [&](int percent) { return width() * percent / 100; };
  const auto down = [&](int percent) { return height() * percent / 100; };
  resizeDocks({dock("kernels"), dock("source"), dock("cutile")}, {across(21), across(37), across(42)}, Qt::Horizontal);
  resizeDocks({dock("kernels"), dock("pattern"), dock("source"), dock("problems")},
              {down(34), down(66), down(78), down(22)}, Qt::Vertical);
}

void Workspace::showEvent(QShowEvent* event) {
  QMainWindow::showEvent(event);
  // Only now is the size known that the panels share.
  if (!std::exchange(hasLayout_, true)) resetLayout();
}

void Workspace::connectControls() {
  connect(kernels_, &KernelList::chosen, this, &Workspace::chooseKernel);
  // Queued, because another kernel rebuilds the panel that may still be choosing.
  connect(&selection_, &Selection::changed, this, &Workspace::followSelection, Qt::QueuedConnection);
  connect(problems_, &ProblemList::placeChosen, this, [this](int line, int column) {
    editor()->moveCaret(line, column);
    editor()->setFocus();
  });
  connect(controls_, &ControlBar::formChosen, this, [this](Form form) {
    ConvertOptions options = current()->options();
    if (std::exchange(options.form, form) != form) current()->setOptions(options);
  });
  connect(controls_, &ControlBar::blockChosen, this, [this](const std::optional<Dim3>& block) {
    if (!current() || !current()->kernel()) return;
    if (block == ownBlock(*current())) return present();
    ConvertOptions options = current()->options();
    options.blockOfKernel.erase(current()->kernel()->fullName());
    if (block) options.blockOfKernel[current()->kernel()->fullName()] = *block;
    current()->setOptions(options);
  });
}

int Workspace::add(const QString& path, const QByteArray& text, const ConvertOptions& options) {
  const Document* added =
      files_.emplace_back(OpenFile{std::make_unique<Document>(path, text, options, jobs_)}).document.get();
  connect(added, &Document::changed, this, [this, added] { documentChanged(added); });
  documentChanged(added);
  return count() - 1;
}

void Workspace::makeCurrent(int place) {
  current_ = place;
  OpenFile& file = files_[place];
  if (!file.editor) {
    file.editor = new SourceEditor(file.document->text(), selection_, editors_);
    editors_->addWidget(file.editor);
    connect(file.editor, &SourceEditor::textChanged, file.document.get(),
            [document = file.document.get(), editor = file.editor] { document->setText(editor->bytes()); });
    connect(file.document.get(), &Document::reloaded, file.editor, &SourceEditor::replaceBytes);
  }
  editors_->setCurrentWidget(file.editor);
  editors_->setFocusProxy(file.editor);
  jobs_.hurry(file.document.get());
  selection_.select({}, this);
  present();
}

void Workspace::closeCurrent() {
  const int closed = std::exchange(current_, -1);
  editors_->setFocusProxy(nullptr);
  delete files_[closed].editor;
  files_.erase(files_.begin() + closed);
  kernels_->removeFile(closed);
  if (files_.empty())
    Q_EMIT changed();
  else
    makeCurrent(std::min(closed, count() - 1));
}

void Workspace::documentChanged(const Document* document) {
  const int place =
      std::ranges::find_if(files_, [&](const OpenFile& file) { return file.document.get() == document; }) -
      files_.begin();
  kernels_->setFile(place, document->name() + (document->isModified() ? " •" : ""), document->path(), document->shown(),
                    document->freshness());
  if (place == current_) present();
}

void Workspace::present() {
  const Document& document = *current();
  const Freshness freshness = document.freshness();
  const KernelResult* kernel = document.kernel();
  kernels_->setChosen(current_, document.kernelPlace());
  controls_->present(kernel, freshness, document.options().form, ownBlock(document));
  pattern_->present(kernel && kernel->pattern ? &*kernel->pattern : nullptr, isStale(freshness));
  cutile_->present(document.shown(), kernel, freshness);
  presentSource();
  if (kernel && !std::exchange(files_[current_].wasIntroduced, true) && !document.isModified()) introduce(*kernel);
  Q_EMIT changed();
}

void Workspace::introduce(const KernelResult& kernel) {
  SourceRange range = kernel.nameRange;
  if (const Diagnostic* error = firstError(kernel.diagnostics))
    range = error->range;
  else if (kernel.pattern && !kernel.pattern->best.isNone())
    range = kernel.pattern->best.evidence.front().range;
  if (range.file == 0 && selection_.lines().empty()) selection_.select({range.line}, cutile_);
}

void Workspace::presentSource() {
  const Document& document = *current();
  const bool isBehind = document.freshness() == Freshness::Converting;
  const Conversion nothing;
  const Conversion& latest = document.latest() ? *document.latest() : nothing;
  const std::vector<Diagnostic> diagnostics = latest.allDiagnostics();
  problems_->present(diagnostics, latest.files, isBehind);
  dock("problems")->setWindowTitle(diagnostics.empty() ? "Problems" : QString("Problems (%1)").arg(diagnostics.size()));
  if (!isBehind) editor()->setDiagnostics(diagnostics);
  editor()->setLinkedLines(linkedLines(document));
}

void Workspace::chooseKernel(int file, int kernel) {
  if (file != current_) makeCurrent(file);
  if (kernel < 0) return;
  current()->chooseKernel(kernel);
  const SourceRange name = current()->kernel()->nameRange;
  if (name.file == 0 && !isStale(current()->freshness())) editor()->moveCaret(name.line, name.column);
}

void Workspace::followSelection() {
  if (!current() || isStale(current()->freshness()) || !current()->kernel()) return;
  const auto isSelected = [&](const KernelResult& kernel) {
    return kernel.range.file == 0 && std::ranges::any_of(selection_.lines(), [&](int line) {
             return line >= kernel.range.line && line <= kernel.range.endLine;
           });
  };
  const auto& kernels = current()->shown()->kernels;
  const auto found = std::ranges::find_if(kernels, isSelected);
  if (found != kernels.end() && !isSelected(*current()->kernel())) current()->chooseKernel(found - kernels.begin());
}

} // namespace tilescope::window
