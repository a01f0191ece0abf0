#include "app/window/workspace.h"

#include "app/window/documents.h"
#include "core/advisor/profile/profile.h"
#include "views/common/panel_dock.h"
#include "views/controls/control_bar.h"
#include "views/cutile/cutile_panel.h"
#include "views/ir/ir_panel.h"
#include "views/kernels/kernels_panel.h"
#include "views/lesson/lesson_panel.h"
#include "views/mapping/mapping_panel.h"
#include "views/memory/memory_panel.h"
#include "views/pattern/pattern_panel.h"
#include "views/problems/problems_panel.h"
#include "views/run/run_panel.h"
#include "views/source/source_editor.h"
#include "views/source/source_panel.h"
#include "views/threads/threads_panel.h"
#include "views/tiles/tiles_panel.h"

#include <QApplication>

namespace tilescope::window {
namespace {

using namespace views;

std::optional<Dim3> ownBlock(const Document& document) {
  const auto& blocks = document.options().blockOfKernel;
  const auto found = document.kernel() ? blocks.find(document.kernel()->fullName()) : blocks.end();
  return found == blocks.end() ? std::nullopt : std::optional(found->second);
}

template <class Value>
void setOrErase(std::map<std::string, Value>& values, const std::string& key, const std::optional<Value>& value) {
  values.erase(key);
  if (value) values[key] = *value;
}

} // namespace

Workspace::Workspace(Documents& documents, QSettings& settings, const QList<QAction*>& actions, QWidget* parent)
    : QMainWindow(parent), documents_(documents), layouts_(*this, settings),
      controls_(new ControlBar(actions, layouts_.actions(), this)) {
  setWindowFlags(Qt::Widget);
  setDockOptions(AllowNestedDocks | AllowTabbedDocks);
  setMenuWidget(controls_);
  addPanels();
  addPanel("run", "Run", new views::RunPanel(selection_, settings, this));
  connectControls();
  connect(&documents, &Documents::changed, this, &Workspace::documentChanged);
  connect(&documents, &Documents::currentChanged, this, &Workspace::switchDocument);
  connect(&documents, &Documents::closing, this, [this](int place) {
    delete editing_.take(&documents_.at(place)).editor;
    kernels_->removeFile(place);
  });
  // Queued, because another kernel rebuilds the panel that may still be choosing.
  connect(&selection_, &Selection::changed, this, &Workspace::followSelection, Qt::QueuedConnection);
}

Workspace::~Workspace() {
  controls_->disconnect(this);
  // The panels refer to the selection, and are told that they are hidden as they go.
  for (PanelDock* dock : std::exchange(docks_, {})) delete dock;
}

template <class Panel>
Panel* Workspace::addPanel(const QString& name, const QString& title, Panel* panel) {
  auto* added = new PanelDock(name, title, panel, this);
  added->hide();
  connect(added, &PanelDock::enlargementToggled, this, [this, added] { layouts_.toggleEnlarged(added); });
  docks_ << added;
  return panel;
}

void Workspace::addPanels() {
  kernels_ = addPanel("kernels", "Kernels", new KernelsPanel(selection_, this));
  source_ = addPanel("source", "Source", new SourcePanel(selection_, this));
  addPanel("pattern", "Pattern", new PatternPanel(selection_, this));
  auto* cutile = addPanel("cutile", "cuTile", new CuTilePanel(selection_, this));
  addPanel("ir", "IR", new IrPanel(selection_, this));
  auto* tiles = addPanel("tiles", "Tiles", new TilesPanel(selection_, this));
  auto* memory = addPanel("memory", "Memory", new MemoryPanel(selection_, this));
  addPanel("mapping", "Mapping", new MappingPanel(selection_, this));
  addPanel("threads", "Threads", new ThreadsPanel(selection_, this));
  auto* problems = addPanel("problems", "Problems", new ProblemsPanel(selection_, this));
  lesson_ = addPanel("lesson", "Lesson", new LessonPanel(selection_, this));

  kernels_->kernelChosen = [this](int file, int kernel) { chooseKernel(file, kernel); };
  kernels_->exampleChosen = [this](const QString& name) { exampleChosen(name); };
  cutile->defaultsAccepted = [this](const std::vector<std::string>& macros) {
    changeOptions([&](ConvertOptions& options, const std::string&) {
      options.undefines.insert(options.undefines.end(), macros.begin(), macros.end());
    });
  };
  tiles->configurationChosen = [this](const std::optional<tile::Configuration>& asked) {
    changeOptions(
        [&](ConvertOptions& options, const std::string& kernel) { setOrErase(options.tileOfKernel, kernel, asked); });
  };
  memory->editAsked = problems->editAsked = [this](const advisor::SourceEdit& edit) {
    editor()->replaceRange(edit.range, QByteArray::fromStdString(edit.replacement));
    documents_.current()->hurry();
  };
  problems->placeChosen = [this](int line, int column) { editor()->moveCaret(line, column); };
  lesson_->lessonChosen = [this](int lesson) { lessonChosen(lesson); };
  lesson_->solutionAsked = [this](const Lesson& lesson) { solve(lesson); };
}

void Workspace::connectControls() {
  connect(controls_, &ControlBar::kernelChosen, this,
          [this](int kernel) { chooseKernel(documents_.currentPlace(), kernel); });
  connect(controls_, &ControlBar::targetChosen, this, [this](int architecture) {
    changeOptions([&](ConvertOptions& options, const std::string&) { options.architecture = architecture; });
  });
  connect(controls_, &ControlBar::formChosen, this, [this](Form form) {
    changeOptions([&](ConvertOptions& options, const std::string&) { options.form = form; });
  });
  connect(controls_, &ControlBar::blockChosen, this, [this](const std::optional<Dim3>& block) {
    if (!documents_.current()) return;
    if (block == ownBlock(*documents_.current())) return present();
    changeOptions(
        [&](ConvertOptions& options, const std::string& kernel) { setOrErase(options.blockOfKernel, kernel, block); });
  });
}

void Workspace::changeOptions(const std::function<void(ConvertOptions&, const std::string& kernel)>& change) {
  Document* document = documents_.current();
  if (!document) return;
  ConvertOptions options = document->options();
  change(options, document->kernel() ? document->kernel()->fullName() : "");
  document->setOptions(std::move(options));
}

void Workspace::solve(const Lesson& lesson) {
  editor()->replaceBytes(lesson.solved(lesson.kernel));
  if (lesson.field("form") == "faithful")
    changeOptions([](ConvertOptions& options, const std::string&) { options.form = Form::Faithful; });
}

PanelDock* Workspace::dock(const QString& name) const {
  const auto found = std::ranges::find(docks_, name, &QObject::objectName);
  return found == docks_.end() ? nullptr : *found;
}

PanelDock* Workspace::focusedDock() const {
  for (PanelDock* panel : docks_)
    if (panel->isAncestorOf(QApplication::focusWidget())) return panel;
  return dock("source");
}

void Workspace::raisePanel(const QString& name) {
  PanelDock* found = dock(name);
  if (!found) return;
  layouts_.raise(found);
  found->panel()->setFocus();
}

SourceEditor* Workspace::editor() const { return documents_.current() ? source_->editor() : nullptr; }

const QList<Lesson>& Workspace::lessons() const { return lesson_->lessons(); }

void Workspace::showGallery() {
  raisePanel("kernels");
  kernels_->showGallery();
}

void Workspace::showEvent(QShowEvent* event) {
  QMainWindow::showEvent(event);
  layouts_.start();
}

void Workspace::documentChanged(int place) {
  const Document& document = documents_.at(place);
  kernels_->setFile(place, document.path(), document.isModified(), document.shown(), document.freshness());
  if (place == documents_.currentPlace()) present();
}

void Workspace::switchDocument() {
  Document* document = documents_.current();
  if (!document) return;
  SourceEditor*& editor = editing_[document].editor;
  if (!editor) {
    editor = source_->addEditor(document->text());
    connect(editor, &SourceEditor::textChanged, document, [document, editor] { document->setText(editor->bytes()); });
    connect(document, &Document::reloaded, editor, &SourceEditor::replaceBytes);
  }
  source_->showEditor(editor);
  selection_.select({}, this);
  present();
}

void Workspace::present() {
  const Document& document = *documents_.current();
  const Subject subject = document.subject();
  kernels_->setChosen(documents_.currentPlace(), document.kernelPlace());
  controls_->present(subject, ownBlock(document));
  for (PanelDock* panel : docks_) panel->panel()->present(subject);
  if (!document.latest() || document.freshness() == Freshness::Converting) return;

  dock("source")->setWindowTitle(toQt(platformTitle(document.latest()->platform)));
  if (!document.isIdle()) return;
  const size_t problems = document.latest()->allDiagnostics().size();
  dock("problems")->setWindowTitle(problems == 0 ? "Problems" : QString("Problems (%1)").arg(problems));
  if (document.kernel() && !std::exchange(editing_[&document].wasIntroduced, true) && !document.isModified())
    introduce();
}

void Workspace::introduce() {
  const KernelResult& kernel = *documents_.current()->kernel();
  const auto isSlow = [](const Diagnostic& found) { return found.code.starts_with("W4"); };
  SourceRange range = kernel.nameRange;
  if (const Diagnostic* error = firstError(kernel.diagnostics))
    range = error->range;
  else if (const auto slow = std::ranges::find_if(kernel.diagnostics, isSlow); slow != kernel.diagnostics.end())
    range = slow->range;
  else if (kernel.pattern && !kernel.pattern->best.evidence.empty())
    range = kernel.pattern->best.evidence.front().range;
  if (!selection_.lines().empty() || dock("lesson")->isVisible()) return;
  // Only the source scrolls: the other panels open at their beginnings, where the answers are.
  selection_.select(linesOf(range), nullptr);
  editor()->reveal(linesOf(range));
}

void Workspace::chooseKernel(int file, int kernel) {
  if (file != documents_.currentPlace()) documents_.makeCurrent(file);
  Document& document = *documents_.current();
  if (kernel < 0 || !document.shown() || kernel >= std::ssize(document.shown()->kernels)) return;
  document.chooseKernel(kernel);
  const SourceRange name = document.kernel()->nameRange;
  if (name.file == 0 && !isStale(document.freshness())) editor()->moveCaret(name.line, name.column);
}

void Workspace::followSelection() {
  Document* document = documents_.current();
  if (!document || isStale(document->freshness()) || !document->kernel() || selection_.isPointed()) return;
  const auto isSelected = [&](const KernelResult& kernel) {
    return kernel.range.file == 0 && std::ranges::any_of(selection_.lines(), [&](int line) {
             return line >= kernel.range.line && line <= kernel.range.endLine;
           });
  };
  const auto& kernels = document->shown()->kernels;
  const auto found = std::ranges::find_if(kernels, isSelected);
  if (found != kernels.end() && !isSelected(*document->kernel())) document->chooseKernel(found - kernels.begin());
}

} // namespace tilescope::window
