#include "views/kernels/kernels_panel.h"

#include "core/convert/conversion.h"
#include "core/gallery/gallery.h"
#include "views/common/saving.h"
#include "views/common/widgets.h"
#include "views/kernels/kernel_rows.h"
#include "views/kernels/triage_bar.h"
#include "views/kernels/triage_table.h"

#include <QLineEdit>
#include <QStackedWidget>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace tilescope::views {

KernelsPanel::KernelsPanel(Selection& selection, QWidget* parent)
    : Panel(selection, parent), search_(searchField(this, "findKernel", "Search by name, pattern or status")),
      pages_(new QStackedWidget(this)), bar_(new TriageBar(this)), files_(this), table_(new TriageTable(this)),
      gallery_(kernelTree(this, "Gallery", {"Name"})) {
  neverLooksStale();
  for (QTreeWidget* page : {files_.widget(), table_->widget(), gallery_}) pages_->addWidget(page);
  auto* tools = new QWidget(this);
  tools->setObjectName("kernelTools");
  auto* top = new QHBoxLayout(tools);
  top->setContentsMargins(4, 3, 4, 3);
  top->setSpacing(3);
  top->addWidget(pageButtons(pages_, {"Open", "Triage", "Gallery"}));
  top->addWidget(search_, 1);
  content()->addWidget(tools);
  content()->addWidget(bar_);
  content()->addWidget(pages_, 1);
  setFocusProxy(files_.widget());
  fillGallery();
  offerTable();

  changes_.setSingleShot(true);
  connect(&changes_, &QTimer::timeout, this, &KernelsPanel::triageAgain);
  connect(search_, &QLineEdit::textChanged, this, &KernelsPanel::search);
  connect(pages_, &QStackedWidget::currentChanged, this, [this] {
    if (pages_->currentWidget() != table_->widget()) filter_ = {};
    setFocusProxy(pages_->currentWidget());
    showTriage();
  });
  onThemeChange(bar_, [this] { showTriage(); });
  bar_->filterChosen = [this](const triage::Filter& filter) {
    filter_ = filter;
    if (pages_->currentWidget() == table_->widget()) return showTriage();
    pages_->setCurrentWidget(table_->widget());
  };
  files_.chosen = table_->chosen = [this](int file, int kernel) { kernelChosen(file, kernel); };
  const auto open = [this](QTreeWidgetItem* row) {
    if (row->parent()) exampleChosen(row->data(0, KeyRole).toString());
  };
  connect(gallery_, &QTreeWidget::itemActivated, this, open);
  connect(gallery_, &QTreeWidget::itemClicked, this, open);
}

void KernelsPanel::offerTable() {
  addTableAction(this, "Kernels", [this] {
    Table table{"kernels", {{"File", "Kernel", "Status", "Pattern and form", "Modelled speed", "What holds it back"}}};
    for (const triage::Kernel& kernel : triage_.kernels)
      for (const triage::Instantiation& each : kernel.instantiations)
        if (filter_.admits(kernel))
          table.rows.push_back({files_.pathOf(static_cast<int>(each.file)),
                                toQt(each.arguments.empty() ? kernel.name : kernel.name + "<" + each.arguments + ">"),
                                statusOf(each.standing, {}).headline, toQt(each.pattern + ", " + each.form),
                                toQt(each.speed), toQt(each.reason)});
    return table;
  });
}

void KernelsPanel::fillGallery() {
  QTreeWidgetItem* group = nullptr;
  std::vector<gallery::Entry> entries(gallery::entries().begin(), gallery::entries().end());
  std::ranges::copy(gallery::nativeEntries(), std::back_inserter(entries));
  for (const gallery::Entry& entry : entries) {
    if (!group || group->text(0) != toQt(entry.archetype)) {
      group = new QTreeWidgetItem(gallery_, {toQt(entry.archetype)});
      embolden(*group);
    }
    auto* row = new QTreeWidgetItem(group, {toQt(entry.name)});
    row->setData(0, KeyRole, toQt(entry.name));
    row->setData(0, WordsRole, toQt(entry.summary()));
    row->setToolTip(0, plainTooltip(toQt(entry.summary())));
  }
}

void KernelsPanel::setFile(int file, const QString& path, bool isModified, const Conversion* conversion,
                           Freshness freshness) {
  const bool isNew = files_.setFile(file, path, isModified);
  if (file == isStale_.size()) {
    kernels_.emplace_back();
    isStale_ << false;
  }
  // While the text is typed, the last states stay.
  if (freshness == Freshness::Converting && !isNew) return;

  const auto isFinished = [&](const KernelResult& kernel) {
    return freshness == Freshness::Fresh || (freshness == Freshness::Checking && isSettled(kernel));
  };
  std::vector<triage::Kernel> kernels;
  if (conversion) kernels = triage::kernelsOf(*conversion, isFinished);
  const bool isOutOfDate = freshness == Freshness::Stopped || freshness == Freshness::Broken;
  if (isNew || isOutOfDate != isStale_[file]) kernels_[file].clear();
  if (!isNew && !kernels.empty() && kernels == kernels_[file]) return;
  files_.setKernels(file, kernels, kernels_[file], isOutOfDate, search_->text());
  kernels_[file] = std::move(kernels);
  isStale_[file] = isOutOfDate;
  changes_.start();
}

void KernelsPanel::removeFile(int file) {
  files_.removeFile(file);
  kernels_.erase(kernels_.begin() + file);
  isStale_.remove(file);
  // The table's rows count files, so none may outlive this call.
  triage_ = {};
  showTriage();
  changes_.start();
}

void KernelsPanel::setChosen(int file, int kernel) {
  chosen_ = {file, kernel};
  files_.setChosen(file, kernel);
  table_->setChosen(file, kernel);
}

void KernelsPanel::triageAgain() {
  triage_ = triage::triageOf(kernels_);
  const bool isAtWork = triage_.count({triage::Standing::Pending}) > 0;
  if (filter_.blocker && !isAtWork && triage_.count(filter_) == 0) filter_ = {};
  showTriage();
}

void KernelsPanel::showTriage() {
  const bool showsTable = pages_->currentWidget() == table_->widget();
  bar_->setVisible(showsTable || (pages_->currentWidget() != gallery_ && triage_.kernels.size() > 1));
  bar_->present(triage_, filter_);
  QStringList names;
  for (int file = 0; showsTable && file < isStale_.size(); ++file) names << files_.pathOf(file).section('/', -1);
  const triage::Triage nothing;
  table_->present(showsTable ? triage_ : nothing, filter_, names);
  table_->setChosen(chosen_.first, chosen_.second);
  if (showsTable && !search_->text().isEmpty()) search();
}

void KernelsPanel::showGallery() {
  pages_->setCurrentWidget(gallery_);
  startSearch();
}

bool KernelsPanel::startSearch() { return focusField(search_); }

void KernelsPanel::search() {
  for (QTreeWidget* tree : {files_.widget(), table_->widget(), gallery_})
    for (int place = 0; place < tree->topLevelItemCount(); ++place)
      showMatches(*tree->topLevelItem(place), search_->text());
}

} // namespace tilescope::views
