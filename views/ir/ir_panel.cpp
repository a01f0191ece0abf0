#include "views/ir/ir_panel.h"

#include "core/advisor/inspection.h"
#include "core/convert/conversion.h"
#include "core/graph/ir_graph.h"
#include "core/graph/ir_text.h"
#include "views/common/find_bar.h"
#include "views/common/listing_view.h"
#include "views/common/saving.h"
#include "views/common/widgets.h"
#include "views/graph/graph_view.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QSplitter>
#include <QStackedWidget>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace tilescope::views {

/// One of the two IRs is there. A pass that did not apply has the IR that it was given.
struct IrPanel::Stage {
  QString name;
  QString reason;
  bool applied = true;
  std::shared_ptr<const simt::Kernel> kernel;
  std::shared_ptr<const tile::Program> program;

  graph::Listing listing(const std::string& title) const {
    return kernel ? graph::listingOf(*kernel) : graph::listingOf(*program, title);
  }
};

namespace {

struct Comparison {
  graph::Listing before, after;
  std::vector<int> removed, added;
};

void showListing(ListingView& view, graph::Listing listing) {
  view.setListing(listing.text, std::make_shared<const ListingView::SourceLines>(std::move(listing.sourceLines)));
}

} // namespace

IrPanel::IrPanel(Selection& selection, QWidget* parent)
    : Panel(selection, parent), stage_(narrowCombo(this, "stage", "The compiler stage to show")),
      pages_(new QStackedWidget(this)), graph_(new GraphView("IR graph", this)),
      search_(searchField(this, "findNode", "Find a node; Enter goes to the next")),
      text_(new ListingView(ListingView::Language::Ir, this)), findText_(new FindBar([this] { return text_; }, this)),
      passes_(flatTable(this, "Passes", {"Pass", "What it did, or why it was skipped"}, 1)),
      reason_(noteLabel(this, "reason")), before_(new ListingView(ListingView::Language::Ir, this)),
      after_(new ListingView(ListingView::Language::Ir, this)) {
  pages_->addWidget(stacked({graph_, graph_->footer()}));
  pages_->addWidget(stacked({text_, findText_}));
  pages_->addWidget(buildPassesPage());
  content()->addWidget(reason_);
  content()->addWidget(pages_, 1);
  addTool(stage_, 3);
  addTool(pageButtons(pages_, {"Graph", "Text", "Passes"}));
  addTool(search_, 1);
  setFocusProxy(graph_);
  graph_->addExportActions(this);
  addTableAction(this, "Passes", [this] { return tableOf("passes", *passes_->model()); });

  for (const auto& [view, name] : {std::pair{text_, "IR text"}, {before_, "IR before"}, {after_, "IR after"}}) {
    view->setObjectName(name);
    view->setAccessibleName(name);
    link(view);
  }
  graph_->linesChosen = [this](const std::vector<int>& lines) { select(lines); };
  graph_->linesPointed = [this](const std::vector<int>& lines) { point(lines); };
  connect(stage_, &QComboBox::currentIndexChanged, this, &IrPanel::showStage);
  connect(pages_, &QStackedWidget::currentChanged, this, &IrPanel::showStage);
  onChosenRow(passes_, [this](const QModelIndex& row) { stage_->setCurrentIndex(row.row()); });
  const auto search = [this](bool goesOn) { setMissed(search_, !graph_->search(search_->text(), goesOn)); };
  connect(search_, &QLineEdit::textEdited, this, [search] { search(false); });
  connect(search_, &QLineEdit::returnPressed, this, [search] { search(true); });
  connect(&job_, &LatestJob::failed, this, [this](const QString& why) { showNotice("The IR cannot be drawn", why); });
}

IrPanel::~IrPanel() = default;

QWidget* IrPanel::buildPassesPage() {
  auto* sides = new QSplitter(Qt::Horizontal);
  sides->addWidget(stacked({captionLabel("Before"), before_}));
  sides->addWidget(stacked({captionLabel("After"), after_}));
  sides->setHandleWidth(1);
  sides->setSizes({1000, 1000});
  auto* page = new QSplitter(Qt::Vertical);
  page->addWidget(passes_);
  page->addWidget(sides);
  page->setHandleWidth(1);
  page->setSizes({1000, 1400});
  return page;
}

void IrPanel::link(ListingView* view) {
  view->neverWrap();
  view->lineChosen = [this, view](int line) { select(view->sourcesOf(line)); };
  view->linePointed = [this, view](int line) { point(view->sourcesOf(line)); };
}

bool IrPanel::startSearch() {
  if (pages_->currentIndex() == GraphPage) return focusField(search_);
  pages_->setCurrentIndex(TextPage);
  return findText_->start();
}

void IrPanel::refresh() {
  const KernelResult* kernel = subject().kernel;
  if (!(kernel && kernel->outline) && !awaitInspection("its IR")) return;
  showContent();
  if (std::exchange(shownKernel_, kernel) == kernel) return;
  shownConversion_ = subject().conversion;
  listStages();
  showStage();
}

void IrPanel::listStages() {
  const auto& inspection = shownKernel_->inspection;
  if (shownKernel_->outline)
    stages_ = {{"SIMT IR (partial)", "The part of the kernel that the front end could translate", true,
                shownKernel_->outline}};
  else
    stages_ = {
        {"SIMT IR", "The source kernel, as translated by the front end", true, {inspection, &inspection->kernel}}};
  if (!shownKernel_->shapes.empty()) {
    const ShapeResult& shape = shownKernel_->shapes.front();
    for (const PassRecord& pass : shape.passes)
      stages_.push_back(
          {toQt(pass.name), toQt(pass.reason), pass.applied, pass.after ? pass.after : stages_.back().kernel});
    if (shape.program)
      stages_.push_back({"Tile IR", "The lowered program, with one op for each cuTile call", true, {}, shape.program});
  }

  const QString chosen = stage_->currentText();
  const QSignalBlocker quietCombo(stage_);
  const QSignalBlocker quietTable(passes_);
  stage_->clear();
  passes_->clear();
  for (const Stage& stage : stages_) {
    const bool isPass = &stage != &stages_.front() && stage.kernel;
    stage_->addItem(isPass ? "after " + stage.name : stage.name);
    auto* row = new QTreeWidgetItem(passes_, {stage.name, (stage.applied ? "" : "Not applied: ") + stage.reason});
    row->setIcon(0, iconOf(stage.applied ? Tone::Good : Tone::Neutral));
    row->setToolTip(1, plainTooltip(row->text(1)));
  }
  stage_->setCurrentIndex(std::max(0, stage_->findText(chosen)));
  stage_->view()->setMinimumWidth(stage_->view()->sizeHintForColumn(0) + 24);
}

void IrPanel::showStage() {
  if (stages_.empty()) return;
  const int place = stage_->currentIndex();
  const Stage& stage = stages_[place];
  const QSignalBlocker quiet(passes_);
  passes_->setCurrentItem(passes_->topLevelItem(place));
  reason_->setText(passes_->currentItem()->text(1));
  reason_->setVisible(place > 0 && stage.kernel && !stage.reason.isEmpty() && pages_->currentIndex() != PassesPage);
  search_->setEnabled(pages_->currentIndex() == GraphPage);
  if (pages_->currentIndex() != GraphPage) return showListings(place);
  job_.start(
      [stage, name = shownKernel_->name](const std::stop_token&) {
        return stage.kernel ? graph::simtGraph(*stage.kernel) : graph::tileGraph(*stage.program, name + "_tile");
      },
      [this](graph::Graph graph) { graph_->setGraph(std::move(graph)); });
}

void IrPanel::showListings(int place) {
  job_.start(
      [before = stages_[std::max(place - 1, 0)], after = stages_[place],
       name = shownKernel_->name](const std::stop_token&) {
        Comparison both{before.listing(name), after.listing(name)};
        both.removed = graph::linesMissingFrom(both.before, both.after);
        both.added = graph::linesMissingFrom(both.after, both.before);
        return both;
      },
      [this](Comparison both) {
        if (pages_->currentIndex() == TextPage) {
          showListing(*text_, std::move(both.after));
          return light(true);
        }
        showListing(*before_, std::move(both.before));
        showListing(*after_, std::move(both.after));
        before_->markChanges(both.removed, Tone::Bad);
        after_->markChanges(both.added, Tone::Good);
        before_->reveal(both.removed);
        after_->reveal(both.added);
        light(false);
      });
}

void IrPanel::light(bool scrolls) {
  graph_->light([this](const std::vector<int>& lines) { return isCurrent() && isLit(lines); }, scrolls);
  for (ListingView* view : {text_, before_, after_}) {
    if (!view->isVisible()) continue;
    const std::vector<int> lit = isCurrent() ? view->linesFor(selection().lines()) : std::vector<int>();
    view->lightLines(lit);
    if (scrolls) view->reveal(lit);
  }
}

} // namespace tilescope::views
