#include "views/tiles/tiles_panel.h"

#include "core/advisor/inspection.h"
#include "core/convert/conversion.h"
#include "core/graph/ir_graph.h"
#include "core/sim/inference/lazy_launch.h"
#include "core/tile/ir/program.h"
#include "views/common/widgets.h"
#include "views/graph/graph_view.h"
#include "views/tiles/cover_view.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QStackedWidget>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace tilescope::views {
namespace {

constexpr auto automatic = "auto";
constexpr int lettersForReasons = 100;

enum Column { WhyColumn = 3 };

QString textOf(const tile::Configuration& configuration) {
  const std::string text = tile::formatConfiguration(configuration);
  return text.empty() ? automatic : toQt(text);
}

QString joined(const std::vector<std::string>& words, const QString& separator) {
  QStringList list;
  for (const std::string& word : words) list << toQt(word);
  return list.join(separator);
}

/// "TM = 64, TN = 128", which the graph and the code call by name.
QString describeExtents(const ShapeResult& shape) {
  const tile::Tiling& tiling = shape.tiling;
  if (tiling.extentNames.empty())
    return "One tile element per thread, for a block of " + toQt(formatShape(shape.block));
  QStringList extents;
  for (size_t place = 0; place < std::min(tiling.extentNames.size(), tiling.chosen.extents.size()); ++place)
    extents << toQt(tiling.extentNames[place]) + QString(" = %1").arg(tiling.chosen.extents[place]);
  const bool isFitted = std::ranges::any_of(shape.program->values, [](const auto& value) {
    return std::ranges::any_of(value.type.shape, &tile::Dim::isFitted);
  });
  return extents.join(", ") + (isFitted ? "; the launcher shrinks them for small problem sizes" : "");
}

} // namespace

TilesPanel::TilesPanel(Selection& selection, QWidget* parent)
    : Panel(selection, parent),
      configuration_(
          narrowCombo(this, "tile", "The tile shape and compiler hints, such as 128x64x32,occupancy=2, or auto")),
      fault_(noteLabel(this, "tileFault")), pages_(new QStackedWidget(this)),
      graph_(new GraphView("Tiles graph", this)), covers_(new CoverView(this)),
      candidates_(flatTable(this, "Candidates", {"Tile", "Modelled time", "Occupancy", "Why"}, WhyColumn)),
      reasons_(noteLabel(this, "reasons")), extents_(captionLabel({})) {
  extents_->setObjectName("extents");
  configuration_->setEditable(true);
  configuration_->setInsertPolicy(QComboBox::NoInsert);
  configuration_->setCompleter(nullptr);
  fault_->hide();
  pages_->addWidget(stacked({extents_, graph_, graph_->footer()}));
  pages_->addWidget(covers_);
  pages_->addWidget(stacked({candidates_, reasons_}));
  content()->addWidget(fault_);
  content()->addWidget(pages_, 1);
  content()->addStretch();
  addTool(configuration_, 1);
  addTool(pageButtons(pages_, {"Graph", "Arrays", "Choices"}));
  setFocusProxy(configuration_);
  graph_->addExportActions(this);
  addPictureActions(this, "Arrays", [this] {
    pages_->setCurrentIndex(ArraysPage);
    return covers_->picture("tiles");
  });
  addTableAction(this, "Choices", [this] { return tableOf("tiles", *candidates_->model()); });

  graph_->linesChosen = [this](const Lines& lines) { select(lines); };
  graph_->linesPointed = [this](const Lines& lines) { point(lines); };
  const auto linesAt = [this](const Canvas::Spot* spot) {
    return spot && spot->id < std::ssize(covers_->covers()) ? covers_->covers()[spot->id].lines : Lines();
  };
  covers_->clicked = [this, linesAt](const Canvas::Spot* spot) { select(linesAt(spot)); };
  covers_->pointed = [this, linesAt](const Canvas::Spot* spot) { point(linesAt(spot)); };
  connect(pages_, &QStackedWidget::currentChanged, this, &TilesPanel::showPage);
  connect(configuration_, &QComboBox::activated, this, &TilesPanel::readConfiguration);
  connect(configuration_->lineEdit(), &QLineEdit::editingFinished, this, [this] {
    if (configuration_->lineEdit()->isModified()) readConfiguration();
  });
  onPointedRow(candidates_, [this](const QModelIndex& row) { showReasons(row); });
  onChosenRow(candidates_, [this](const QModelIndex& row) {
    configuration_->setEditText(row.siblingAtColumn(0).data().toString());
    readConfiguration();
  });
}

bool TilesPanel::hasOwnConfiguration() const {
  return subject().kernel && subject().options->tileOfKernel.contains(subject().kernel->fullName());
}

void TilesPanel::refresh() {
  const KernelResult* kernel = subject().kernel;
  if (!kernel || !kernel->isConverted() || !kernel->shapes.front().program) return showRefusal();
  showContent();
  pages_->show();
  if (std::exchange(shownKernel_, kernel) == kernel) return;
  shownConversion_ = subject().conversion;
  fault_->hide();
  listCandidates(kernel->shapes.front().tiling);
  // The field above is too narrow for the hints.
  const QString hints = toQt(tile::formatConfiguration({.hints = kernel->shapes.front().tiling.chosen.hints}));
  extents_->setText(describeExtents(kernel->shapes.front()) + (hints.isEmpty() ? "" : "; " + hints));
  showPage();
}

void TilesPanel::showRefusal() {
  shownKernel_ = nullptr;
  const Diagnostic* error = hasOwnConfiguration() ? firstError(subject().kernel->diagnostics) : nullptr;
  if (!error) return showWhyEmpty("its tile configuration");
  // The tile may be the cause, so its field must stay within reach.
  showContent();
  pages_->hide();
  fault_->setText("Not converted: " + toQt(error->message) + "\nChoose another tile shape above, or auto.");
  fault_->show();
}

void TilesPanel::listCandidates(const tile::Tiling& tiling) {
  const QSignalBlocker quiet(candidates_);
  const QString typed = configuration_->lineEdit()->isModified() ? configuration_->currentText() : QString();
  configuration_->clear();
  configuration_->addItem(automatic);
  candidates_->clear();
  candidates_->headerItem()->setText(0, tiling.extentNames.empty() ? "Hints" : joined(tiling.extentNames, " x "));
  hint_ = tiling.extentNames.empty()
              ? "This tile has the shape of the CUDA block, so only the compiler hints can be changed."
              : "Click a row to convert with that tile.";
  for (const tile::Candidate& candidate : tiling.candidates) {
    configuration_->addItem(textOf(candidate.configuration));
    auto* row = new QTreeWidgetItem(
        candidates_, {textOf(candidate.configuration), QString::number(candidate.cost, 'f', 2) + "×",
                      QString("%1%").arg(qRound(100 * candidate.occupancy)), joined(candidate.reasons, "; ")});
    row->setToolTip(WhyColumn, plainTooltip(joined(candidate.reasons, "\n")));
    if (candidate.configuration != tiling.chosen) continue;
    candidates_->setCurrentItem(row);
    if (!candidate.reasons.empty()) hint_ = "In use: " + row->text(WhyColumn);
  }
  showReasons({});
  configuration_->view()->setMinimumWidth(configuration_->view()->sizeHintForColumn(0) + 24);
  configuration_->setCurrentIndex(configuration_->findText(textOf(tiling.chosen)));
  configuration_->setEditText(typed.isEmpty() ? textOf(tiling.chosen) : typed);
  configuration_->lineEdit()->setToolTip(plainTooltip(textOf(tiling.chosen) + "\n" + configuration_->toolTip()));
  configuration_->lineEdit()->setModified(!typed.isEmpty());
  if (typed.isEmpty()) configuration_->lineEdit()->home(false);
}

void TilesPanel::showReasons(const QModelIndex& pointed) {
  reasons_->setText(pointed.isValid() ? pointed.siblingAtColumn(WhyColumn).data().toString() : hint_);
}

void TilesPanel::resizeEvent(QResizeEvent* /*event*/) {
  const bool isNarrow = width() < lettersForReasons * fontMetrics().averageCharWidth();
  candidates_->setColumnHidden(WhyColumn, isNarrow);
  // The rows must keep still under the pointer while the text below them changes.
  reasons_->setFixedHeight(2 * reasons_->fontMetrics().lineSpacing() + 10);
}

void TilesPanel::showPage() {
  if (!shownKernel_) return;
  if (pages_->currentIndex() == ArraysPage) showCovers();
  if (pages_->currentIndex() != GraphPage) return;
  job_.start([program = shownKernel_->shapes.front().program, name = shownKernel_->name](
                 const std::stop_token&) { return graph::configurationGraph(*program, name + "_tiles"); },
             [this](graph::Graph graph) { graph_->setGraph(std::move(graph)); });
}

void TilesPanel::showCovers() {
  const auto& inspection = shownKernel_->inspection;
  if (!inspection) return; // It comes with the check.
  if (!inspection->profile)
    return covers_->setCovers({}, "The arrays' sizes are unknown: " + toQt(inspection->whyNoProfile));
  std::vector<graph::Cover> covers = graph::coversOf(*shownKernel_->shapes.front().program, inspection->launch->launch);
  const QString note =
      covers.empty() ? "This kernel uses gathers and scatters, in which every element has its own index, so its tiles "
                       "are not rectangles of an array. The Memory panel shows the addresses that it accesses."
                     : "For " + toQt(inspection->profile->launch);
  covers_->setCovers(std::move(covers), note);
  light(false);
}

void TilesPanel::readConfiguration() {
  const QString text = configuration_->currentText().trimmed();
  configuration_->lineEdit()->setModified(false);
  const auto asked = tile::parseConfiguration(text.toStdString());
  const bool isAutomatic = text.isEmpty() || text == automatic;
  fault_->setVisible(!isAutomatic && !asked);
  if (isAutomatic || asked)
    configurationChosen(isAutomatic ? std::nullopt : std::optional(*asked));
  else
    fault_->setText("Not applied: " + toQt(asked.error()));
}

void TilesPanel::light(bool scrolls) {
  const auto test = [this](const Lines& lines) { return isLit(lines); };
  graph_->light(test, scrolls);
  covers_->light(test);
}

} // namespace tilescope::views
