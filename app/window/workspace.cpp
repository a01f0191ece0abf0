#include "app/window/workspace.h"

#include "app/window/documents.h"
#include "app/window/project_saver.h"
#include "views/common/panel_dock.h"
#include "views/compare/compare_panel.h"
#include "views/controls/control_bar.h"
#include "views/cutile/cutile_panel.h"
#include "views/ir/ir_panel.h"
#include "views/kernels/kernels_panel.h"
#include "views/lesson/lesson_panel.h"
#include "views/mapping/mapping_panel.h"
#include "views/memory/memory_panel.h"
#include "views/pattern/pattern_panel.h"
#include "views/problems/problems_panel.h"
#include "views/project/project_panel.h"
#include "views/project/remedy_buttons.h"
#include "views/run/run_panel.h"
#include "views/source/source_editor.h"
#include "views/source/source_panel.h"
#include "views/summary/summary_panel.h"
#include "views/threads/threads_panel.h"
#include "views/tiles/tiles_panel.h"

#include <QApplication>
#include <QComboBox>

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
  addTuningPanels(settings);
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
    for (const std::string& macro : macros) editProject({project::Edit::Key::Undefine, macro});
  };
  tiles->configurationChosen = [this](const std::optional<tile::Configuration>& asked) {
    changeOptions(
        [&](ConvertOptions& options, const std::string& kernel) { setOrErase(options.tileOfKernel, kernel, asked); });
  };
  memory->editAsked = problems->editAsked = [this](const advisor::SourceEdit& edit) { editSource(edit); };
  remedies_ = new RemedyButtons(this);
  cutile->addNoticeButton(remedies_);
  remedies_->chosen = problems->remedies().chosen = [this](const project::Remedy& remedy) { apply(remedy); };
  problems->placeChosen = [this](int line, int column) { editor()->moveCaret(line, column); };
  lesson_->lessonChosen = [this](int lesson) { lessonChosen(lesson); };
  lesson_->solutionAsked = [this](const Lesson& lesson) { solve(lesson); };
}

void Workspace::addTuningPanels(QSettings& settings) {
  auto* run = addPanel("run", "Run", new RunPanel(selection_, settings, this));
  auto* summary = addPanel("summary", "Summary", new SummaryPanel(selection_, this));
  auto* compare = addPanel("compare", "Compare", new ComparePanel(selection_, this));
  project_ = addPanel("project", "Project", new ProjectPanel(selection_, this));
  saver_ = new ProjectSaver(this);

  saver_->answered = [this](const QString& fault, bool wasMade) {
    project_->answer(fault, wasMade);
    if (!fault.isEmpty()) layouts_.raise(dock("project"));
  };
  project_->editAsked = run->editAsked = [this](project::Edit edit) { editProject(std::move(edit)); };
  project_->remedyChosen = [this](const project::Remedy& remedy) { apply(remedy); };
  summary->editAsked = [this](const advisor::SourceEdit& edit) { editSource(edit); };
  summary->sizesAsked = [this] { apply({project::Remedy::Option::Sizes}); };
  summary->measurementOf = compare->measurementOf = [run](const Subject& of) { return run->measurementOf(of); };
  run->runEnded = [this] {
    if (documents_.current()) present();
  };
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

void Workspace::editSource(const advisor::SourceEdit& edit) {
  editor()->replaceRange(edit.range, QByteArray::fromStdString(edit.replacement));
  documents_.current()->hurry();
}

void Workspace::editProject(project::Edit edit) {
  Document* document = documents_.current();
  if (!document) return;
  if (edit.firstLaunch.empty())
    edit.firstLaunch = project::launchFrom(document->suggestedLaunch(), edit.kernel, {}, {});
  // The toolbar's block would hide the new one.
  if (edit.key == project::Edit::Key::Block && ownBlock(*document))
    changeOptions([](ConvertOptions& options, const std::string& kernel) { options.blockOfKernel.erase(kernel); });
  saver_->make(*document, std::move(edit));
}

void Workspace::apply(const project::Remedy& remedy) {
  using Option = project::Remedy::Option;
  using Key = project::Edit::Key;
  if (remedy.option == Option::Architecture) return controls_->findChild<QComboBox*>("target")->showPopup();
  if (!remedy.isComplete) {
    raisePanel(remedy.option == Option::Tile ? "tiles" : "project");
    return remedy.option == Option::Tile ? void() : project_->prompt(remedy);
  }
  if (remedy.option == Option::AllInstantiations) return editProject({.key = Key::Launch, .kernel = remedy.value});
  if (remedy.option == Option::Define) return editProject({Key::Define, remedy.value});
  if (remedy.option == Option::Undefine) return editProject({Key::Undefine, remedy.value});
  changeOptions([&](ConvertOptions& options, const std::string& kernel) {
    if (remedy.option == Option::Form) options.form = Form::Faithful;
    if (const auto tile = tile::parseConfiguration(remedy.value); tile && remedy.option == Option::Tile)
      options.tileOfKernel[kernel] = *tile;
  });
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
    connect(document, &Document::moved, this, [this, document] {
      if (document->options().unsavedEdits) saver_->make(*document, std::nullopt);
    });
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
  std::vector<project::Remedy> remedies = remediesFor(subject);
  // The cuTile panel has a button of its own for these.
  std::erase_if(remedies, [](const auto& remedy) { return remedy.option == project::Remedy::Option::Undefine; });
  remedies_->offer(remedies);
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
