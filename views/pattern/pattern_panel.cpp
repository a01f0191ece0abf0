#include "views/pattern/pattern_panel.h"

#include "core/advisor/inspection.h"
#include "core/convert/conversion.h"
#include "views/common/saving.h"
#include "views/common/widgets.h"
#include "views/pattern/evidence_list.h"

#include <QScrollBar>
#include <QVBoxLayout>

namespace tilescope::views {
namespace {

using Row = EvidenceList::Row;

constexpr size_t mostFactsOfAKind = 24;

int lineOf(const SourceRange& range) { return range.file == 0 ? range.line : 0; }

QString placeOf(const SourceRange& range) { return lineOf(range) > 0 ? QString("line %1").arg(range.line) : QString(); }

Lines linesOf(const QModelIndex& row) {
  const int line = row.data(EvidenceList::LineRole).toInt();
  return line > 0 ? Lines{line} : Lines();
}

QString variantsOf(const patterns::Match& match) {
  QString text = toQt(match.variant);
  for (const std::string& other : match.alsoVariants) text += " or " + toQt(other);
  return text;
}

void addMatch(EvidenceList& list, const patterns::Match& match, Row kind) {
  const QString subtitle = kind == Row::Best ? variantsOf(match) : "also considered, with a lower score";
  list.addRow(kind, toQt(match.archetype), subtitle)->setData(EvidenceList::WeightRole, match.confidence);
  for (const patterns::Evidence& evidence : match.evidence)
    list.addRow(Row::Evidence, toQt(evidence.text), placeOf(evidence.range), lineOf(evidence.range))
        ->setData(EvidenceList::WeightRole, evidence.weight);
}

struct Fact {
  std::string text;
  QString subtitle;
  SourceRange range;
};

Fact factOf(const advisor::Reduction& reduction) {
  return {reduction.name + " is reduced with " + reduction.operation + " across the " + reduction.across,
          placeOf(reduction.range), reduction.range};
}

Fact factOf(const advisor::Induction& counter) {
  return {counter.name + " starts at " + counter.start + " and is updated with " + counter.step, placeOf(counter.range),
          counter.range};
}

Fact factOf(const advisor::ClassedAccess& access) {
  return {std::string(kindName(access.kind)) + " " + access.array + "[" + access.index + "]",
          placeOf(access.range) + ", " + toQt(className(access.shape)), access.range};
}

Fact factOf(const advisor::Dependence& dependence) {
  constexpr const char* kinds[] = {"read after write", "write after read", "write after write"};
  return {dependence.array + ": " + kinds[static_cast<int>(dependence.kind)] +
              (dependence.crossesThreads ? ", across threads" : "") +
              (dependence.isLoopCarried ? ", loop-carried" : ""),
          QString("line %1, then line %2").arg(dependence.first.line).arg(dependence.second.line), dependence.second};
}

template <class Item>
void addFacts(EvidenceList& list, const QString& heading, const std::vector<Item>& items) {
  if (items.empty()) return;
  list.addRow(Row::Section, heading);
  for (size_t place = 0; place < std::min(items.size(), mostFactsOfAKind); ++place) {
    const Fact fact = factOf(items[place]);
    list.addRow(Row::Fact, toQt(fact.text), fact.subtitle, lineOf(fact.range));
  }
  if (items.size() > mostFactsOfAKind)
    list.addRow(Row::Fact, QString("and %1 more").arg(items.size() - mostFactsOfAKind));
}

void addInspection(EvidenceList& list, const advisor::Inspection& inspection) {
  const advisor::Semantics& semantics = inspection.semantics;
  list.addRow(Row::Section, "Parallelism: " + toQt(semantics.parallelism));
  list.addRow(Row::Fact, toQt(semantics.parallelismText));
  if (inspection.profile)
    list.addRow(Row::Fact, QString::number(inspection.profile->work.flopsPerByte(), 'g', 3) + " FLOP per byte",
                toQt(inspection.profile->method));
  const advisor::Occupancy& occupancy = inspection.resources.occupancy;
  list.addRow(
      Row::Fact,
      QString("%1% occupancy, limited by %2").arg(qRound(100 * occupancy.fraction)).arg(toQt(occupancy.limitedBy)),
      "modelled for " + toQt(inspection.gpu.name));
  addFacts(list, "Reductions", semantics.reductions);
  addFacts(list, "Induction variables", semantics.inductions);
  addFacts(list, "Dependences", semantics.dependences);
  addFacts(list, "Accesses", semantics.accesses);
}

} // namespace

PatternPanel::PatternPanel(Selection& selection, QWidget* parent)
    : Panel(selection, parent), list_(new EvidenceList(this)) {
  content()->addWidget(list_);
  setFocusProxy(list_);
  onChosenRow(list_, [this](const QModelIndex& row) { select(linesOf(row)); });
  onPointedRow(list_, [this](const QModelIndex& row) { point(linesOf(row)); });
  addTableAction(this, "Evidence", [this] {
    Table table{"evidence", {{"Text", "Weight", "Detail"}}};
    for (int place = 0; place < list_->count(); ++place) {
      const QListWidgetItem& row = *list_->item(place);
      table.rows.push_back(
          {row.text(), row.data(EvidenceList::WeightRole).toString(), row.data(EvidenceList::SubtitleRole).toString()});
    }
    return table;
  });
}

void PatternPanel::refresh() {
  const KernelResult* kernel = subject().kernel;
  if (!kernel || !kernel->pattern) return showWhyEmpty("its pattern");
  showContent();
  if (kernel == shownKernel_) return;
  const bool isSameKernel = shownKernel_ && shownKernel_->name == kernel->name;
  shownConversion_ = subject().conversion;
  shownKernel_ = kernel;

  const int scrolled = isSameKernel ? list_->verticalScrollBar()->value() : 0;
  const QSignalBlocker notTheUsersChoice(list_);
  list_->clear();
  if (kernel->pattern->best.isNone())
    list_->addRow(Row::Best, "No known pattern", "The conversion does not depend on a pattern.");
  else
    addMatch(*list_, kernel->pattern->best, Row::Best);
  for (const patterns::Match& match : kernel->pattern->runnersUp) addMatch(*list_, match, Row::Section);
  if (kernel->inspection) addInspection(*list_, *kernel->inspection);
  list_->doItemsLayout();
  list_->verticalScrollBar()->setValue(scrolled);
}

void PatternPanel::light(bool scrolls) {
  for (int place = 0; place < list_->count(); ++place) {
    QListWidgetItem* row = list_->item(place);
    const bool isLitRow = isLit(linesOf(list_->indexFromItem(row)));
    row->setData(EvidenceList::LitRole, isLitRow);
    if (isLitRow && std::exchange(scrolls, false)) list_->scrollToItem(row);
  }
}

} // namespace tilescope::views
