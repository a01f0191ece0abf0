#include "views/problems/problems_panel.h"

#include "core/advisor/catalogue/catalogue.h"
#include "core/convert/checked_fix.h"
#include "views/common/saving.h"
#include "views/common/widgets.h"
#include "views/project/remedy_buttons.h"

#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>
#include <QSplitter>
#include <QTextBrowser>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace tilescope::views {
namespace {

QString escaped(std::string_view text) { return toQt(text).toHtmlEscaped(); }

QString placeOf(const SourceRange& range, const Conversion& conversion) {
  if (range.line == 0) return {};
  return (range.file == 0 ? "" : toQt(conversion.pathOf(range)).section('/', -1) + ":") + QString::number(range.line);
}

QString explanationOf(const Diagnostic& diagnostic) {
  const auto paragraph = [](const QString& lead, std::string_view text) {
    return text.empty() ? QString() : "<p><b>" + lead + "</b> " + escaped(text) + "</p>";
  };
  const auto code = [](std::string_view text) {
    return text.empty() ? QString()
                        : "<pre style='white-space: pre-wrap; margin-left: 12px'>" + escaped(text).trimmed() + "</pre>";
  };
  QString own = paragraph(escaped(diagnostic.code), diagnostic.message) + paragraph("Fix:", diagnostic.workaround);
  const advisor::CodeEntry* entry = advisor::explain(diagnostic.code);
  if (!entry) return own;
  return own + paragraph(escaped(entry->title) + ".", entry->explanation) + code(entry->example) +
         paragraph("In general:", entry->fix) + code(entry->fixed);
}

} // namespace

ProblemsPanel::ProblemsPanel(Selection& selection, QWidget* parent)
    : Panel(selection, parent), severity_(narrowCombo(this, "severity", "The lowest severity to show")),
      search_(searchField(this, "filter", "Filter by code or text")),
      table_(flatTable(this, "Problems", {"Code", "Line", "Message"}, 2)), explanation_(new QTextBrowser(this)),
      fix_(new QPushButton(this)), remedies_(new RemedyButtons(this)), fixSearch_(this) {
  neverLooksStale();
  severity_->addItems({"Errors", "Errors and warnings", "All"});
  severity_->setCurrentIndex(static_cast<int>(Severity::Info));
  explanation_->setObjectName("explanation");
  explanation_->setAccessibleName("Explanation and fix");
  explanation_->document()->setDocumentMargin(8);
  auto* splitter = new QSplitter(Qt::Vertical, this);
  splitter->setHandleWidth(1);
  splitter->addWidget(table_);
  fix_->setObjectName("fix");
  fix_->hide();
  auto* details = new QWidget(this);
  auto* column = new QVBoxLayout(details);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(0);
  auto* offer = new QHBoxLayout;
  offer->setContentsMargins(8, 6, 8, 0);
  offer->addWidget(fix_);
  offer->addWidget(remedies_, 1);
  offer->addStretch();
  column->addLayout(offer);
  column->addWidget(explanation_);
  splitter->addWidget(details);
  splitter->setSizes({1000, 1200});
  content()->addWidget(splitter);
  addTool(severity_, 1);
  addTool(search_, 1);
  setFocusProxy(table_);
  addTableAction(this, "Problems", [this] { return tableOf("problems", *table_->model()); });

  connect(severity_, &QComboBox::currentIndexChanged, this, &ProblemsPanel::filter);
  connect(search_, &QLineEdit::textChanged, this, &ProblemsPanel::filter);
  connect(table_, &QTreeWidget::currentItemChanged, this, &ProblemsPanel::explain);
  onChosenRow(table_, [this](const QModelIndex& row) {
    const SourceRange range = diagnostics_[row.row()].range;
    if (!linesOf(range).empty()) placeChosen(range.line, range.column);
  });
  onPointedRow(table_, [this](const QModelIndex& row) {
    point(row.isValid() ? linesOf(diagnostics_[row.row()].range) : Lines());
  });
}

bool ProblemsPanel::startSearch() { return focusField(search_); }

void ProblemsPanel::refresh() {
  if (!subject().latest) {
    shown_.reset();
    return showWhyEmpty("any problem with it");
  }
  if (std::exchange(shown_, subject().latest) == subject().latest) return offerFix();
  offeredFor_.reset();
  const QSignalBlocker notTheUsersChoice(table_);
  table_->clear();
  diagnostics_ = shown_->allDiagnostics();
  offerFix();
  if (diagnostics_.empty()) return showNotice("No problems", "Errors, warnings and advice for this file appear here.");
  showContent();
  std::ranges::sort(diagnostics_, {}, [](const Diagnostic& diagnostic) {
    return std::tuple(diagnostic.severity(), diagnostic.range.file, diagnostic.range.line, diagnostic.range.column,
                      diagnostic.code);
  });
  QList<QTreeWidgetItem*> rows;
  for (const Diagnostic& diagnostic : diagnostics_) {
    rows << new QTreeWidgetItem({toQt(diagnostic.code), placeOf(diagnostic.range, *shown_), toQt(diagnostic.message)});
    rows.back()->setIcon(0, iconOf(toneOf(diagnostic.severity())));
  }
  table_->addTopLevelItems(rows);
  filter();
}

void ProblemsPanel::filter() {
  const QSignalBlocker notTheUsersChoice(table_);
  QTreeWidgetItem* first = nullptr;
  for (int place = 0; place < table_->topLevelItemCount(); ++place) {
    QTreeWidgetItem* row = table_->topLevelItem(place);
    const bool passes = static_cast<int>(diagnostics_[place].severity()) <= severity_->currentIndex() &&
                        (row->text(0) + " " + row->text(2)).contains(search_->text(), Qt::CaseInsensitive);
    if (row->isHidden() == passes) row->setHidden(!passes);
    if (passes && !first) first = row;
  }
  table_->setCurrentItem(first);
  explain();
}

void ProblemsPanel::explain() {
  const int place = table_->currentIndex().row();
  explanation_->setHtml(place < 0 ? "No problem matches the filter." : explanationOf(diagnostics_[place]));
  offerFix();
}

void ProblemsPanel::offerFix() {
  const int place = table_->currentIndex().row();
  remedies_->offer(place < 0 ? std::vector<project::Remedy>() : project::remediesFor({&diagnostics_[place], 1}));
  // An edit is only right for the text that it was checked on.
  const bool isFresh = isCurrent() && shown_ == subject().latest && subject().options;
  const KernelResult* kernel = place >= 0 && isFresh ? kernelWithFixesFor(*shown_, diagnostics_[place]) : nullptr;
  if (kernel != nullptr && offeredFor_ == diagnostics_[place]) return;
  offeredFor_.reset();
  fixSearch_.cancel();
  fix_->hide();
  if (kernel == nullptr) return;
  offeredFor_ = diagnostics_[place];
  fixSearch_.start(
      [source = SourceText{subject().text.toStdString(), subject().path.toStdString()}, options = subject().options,
       kernel = std::shared_ptr<const KernelResult>(shown_, kernel), bug = *offeredFor_](const std::stop_token& stop) {
        Converter converter;
        return findCheckedFix(converter, source, *options, *kernel, bug, stop);
      },
      [this](const std::optional<advisor::Fix>& found) {
        if (!found) return;
        fix_->setText(toQt(found->title).replace('&', "&&"));
        fix_->setToolTip(QString("Edits line %1. In simulation, the edited kernel no longer has this bug.")
                             .arg(found->edit.range.line));
        disconnect(fix_, &QPushButton::clicked, this, nullptr);
        connect(fix_, &QPushButton::clicked, this,
                [this, edit = found->edit] { editAsked(advisor::SourceEdit(edit)); });
        fix_->show();
      });
}

void ProblemsPanel::light(bool scrolls) {
  const QSignalBlocker notTheUsersChoice(table_);
  const int current = table_->currentIndex().row();
  scrolls = scrolls && (current < 0 || !isLit(linesOf(diagnostics_[current].range)));
  for (int place = 0; place < table_->topLevelItemCount(); ++place) {
    QTreeWidgetItem* row = table_->topLevelItem(place);
    const bool isLitRow = isLit(linesOf(diagnostics_[place].range));
    tintRow(*row, isLitRow);
    if (!isLitRow || row->isHidden() || !std::exchange(scrolls, false)) continue;
    table_->setCurrentItem(row);
    explain();
  }
}

} // namespace tilescope::views
