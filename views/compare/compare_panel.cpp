#include "views/compare/compare_panel.h"

#include "views/common/widgets.h"

#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QSplitter>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace tilescope::views {
namespace {

using comparison::Change;
using comparison::State;

constexpr size_t mostDiffLines = 400;
enum Column { CodeColumn = 2, ChangeColumn = 3 };

Tone toneOf(Change change) {
  return change == Change::Better ? Tone::Good : change == Change::Worse ? Tone::Bad : Tone::Neutral;
}

bool isSame(const State& one, const State& other) {
  const auto timeOf = [](const State& state) { return state.measured ? state.measured->sourceSeconds : 0; };
  return one.kernel->inspection == other.kernel->inspection && one.text == other.text &&
         one.kernel->fullName() == other.kernel->fullName() && timeOf(one) == timeOf(other);
}

QTreeWidgetItem* itemFor(const comparison::Row& row) {
  auto* item = new QTreeWidgetItem({toQt(row.name), toQt(row.before), toQt(row.after), toQt(row.amount)});
  const Theme theme = currentTheme();
  for (int column = 0; column <= ChangeColumn; ++column) {
    item->setToolTip(column, plainTooltip(item->text(column)));
    if (row.change == Change::None) item->setForeground(column, theme.muted);
  }
  if (row.change != Change::Better && row.change != Change::Worse) return item;
  item->setIcon(ChangeColumn, iconOf(toneOf(row.change)));
  item->setForeground(ChangeColumn, theme.colourOf(toneOf(row.change)));
  return item;
}

QTreeWidgetItem* itemFor(const comparison::DiffLine& line) {
  const auto number = [](int value) { return value > 0 ? QString::number(value) : QString(); };
  const bool isGap = line.before == 0 && line.after == 0;
  const QString mark = line.isAdded() ? "+ " : line.isRemoved() ? "− " : "  ";
  auto* item =
      new QTreeWidgetItem({number(line.before), number(line.after), isGap ? "⋯" : mark + toQt(line.text).trimmed()});
  const Theme theme = currentTheme();
  item->setFont(CodeColumn, codeFont());
  for (int column = 0; column < CodeColumn; ++column) item->setForeground(column, theme.muted);
  return item;
}

} // namespace

ComparePanel::ComparePanel(Selection& selection, QWidget* parent)
    : Panel(selection, parent), pin_(new QPushButton("Pin", this)),
      against_(narrowCombo(this, "against", "What the kernel is compared with")), sign_(new QLabel(this)),
      answer_(headingLabel(this, "answer", 1.1)), basis_(noteLabel(this, "basis")), tables_(new QSplitter(this)),
      figures_(flatTable(this, "Figures", {"Figure", "Pinned", "Now", "Change"}, 0)),
      diff_(flatTable(this, "Differences", {"Old", "New", "Source"}, CodeColumn)) {
  pin_->setObjectName("pin");
  pin_->setToolTip("Keep the kernel as it is now, to compare later edits or other kernels with it");
  basis_->setProperty("muted", true);
  for (const int column : {0, 1, 2})
    figures_->header()->setSectionResizeMode(column,
                                             column == 0 ? QHeaderView::ResizeToContents : QHeaderView::Stretch);
  diff_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  diff_->header()->setResizeContentsPrecision(mostDiffLines);
  diff_->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
  for (QTreeWidget* table : {figures_, diff_}) {
    table->setSelectionMode(table == diff_ ? QAbstractItemView::SingleSelection : QAbstractItemView::NoSelection);
    tables_->addWidget(table);
  }
  tables_->setHandleWidth(1);
  auto* controls = new QHBoxLayout;
  controls->setContentsMargins(8, 5, 6, 5);
  controls->setSpacing(6);
  controls->addWidget(pin_);
  controls->addWidget(against_, 1);
  auto* headline = new QHBoxLayout;
  headline->setContentsMargins(9, 2, 6, 0);
  headline->setSpacing(6);
  headline->addWidget(sign_);
  headline->addWidget(answer_, 1);
  content()->addLayout(controls);
  content()->addLayout(headline);
  content()->addWidget(basis_);
  content()->addWidget(tables_, 1);
  content()->addStretch();
  setFocusProxy(pin_);
  addTableAction(this, "Figures", [this] { return tableOf("comparison", *figures_->model()); });
  addTableAction(this, "Differences", [this] { return tableOf("differences", *diff_->model()); });

  connect(pin_, &QPushButton::clicked, this, &ComparePanel::pin);
  connect(against_, &QComboBox::activated, this, [this] {
    other_ = against_->currentData().toString();
    refresh();
  });
  onChosenRow(diff_, [this](const QModelIndex& row) { select(linesAt(row.row())); });
  onPointedRow(diff_, [this](const QModelIndex& row) { point(row.isValid() ? linesAt(row.row()) : Lines()); });
  onThemeChange(figures_, [this] {
    if (compared_) showResult();
  });
  connect(&job_, &LatestJob::failed, this, [this](const QString& why) { showOnly("The comparison failed", why); });
}

void ComparePanel::pin() {
  pinned_ = subject();
  pinnedMeasurement_.reset();
  other_.clear();
  refresh();
}

State ComparePanel::stateOf(const Subject& subject) const {
  return {{subject.conversion, subject.kernel},
          subject.path.toStdString(),
          subject.text.toStdString(),
          measurementOf(subject)};
}

std::optional<State> ComparePanel::baseline() {
  for (const KernelResult& kernel : subject().conversion->kernels) {
    if (&kernel == subject().kernel || toQt(kernel.fullName()) != other_) continue;
    Subject other = subject();
    other.kernel = &kernel;
    return stateOf(other);
  }
  if (!pinned_) return std::nullopt;
  State state = stateOf(*pinned_);
  if (state.measured) pinnedMeasurement_ = state.measured;
  state.measured = pinnedMeasurement_;
  return state;
}

void ComparePanel::listChoices() {
  QStringList names{""};
  for (const KernelResult& kernel : subject().conversion->kernels)
    if (&kernel != subject().kernel) names << toQt(kernel.fullName());
  QStringList titles = names;
  titles.replaceInStrings(QRegularExpression("^"), "Against ");
  titles.front() = !pinned_ ? "Nothing is pinned"
                            : "Against the pinned " + toQt(pinned_->kernel->fullName()) +
                                  (pinned_->path == subject().path ? "" : " of " + pinned_->path.section('/', -1));
  against_->clear();
  for (int place = 0; place < names.size(); ++place) against_->addItem(titles[place], names[place]);
  against_->setCurrentIndex(std::max(against_->findData(other_), 0));
}

void ComparePanel::refresh() {
  const KernelResult* kernel = subject().kernel;
  const bool isReady = kernel && !isStale(subject().freshness) && (isSettled(*kernel) || isCurrent());
  pin_->setEnabled(isReady);
  if (!kernel) return showWhyEmpty("a comparison with its earlier states");
  showContent();
  // The last comparison stays while the text is converted, so that it does not flicker at each key.
  if (!isReady)
    return compared_ && compared_->second.path == subject().path.toStdString() ? void() : showOnly("Analysing…", {});
  listChoices();
  const std::optional<State> before = baseline();
  if (!before)
    return showOnly("Did your edit help?",
                    "Pin the kernel, and then edit it or open another. Or choose another kernel "
                    "of this file above. The changes in time, counters and verdict appear here.");
  if (!isSettled(*before->kernel) && !isCurrent()) return showOnly("Analysing…", {});
  const State after = stateOf(subject());
  if (compared_ && isSame(compared_->first, *before) && isSame(compared_->second, after)) return;
  compared_.emplace(*before, after);
  job_.start([states = *compared_](const std::stop_token& stop) { return compare(states.first, states.second, stop); },
             [this](comparison::Comparison result) {
               result_ = std::move(result);
               showResult();
             });
}

void ComparePanel::showOnly(const QString& answer, const QString& text) {
  job_.cancel();
  compared_.reset();
  result_ = {};
  figures_->clear();
  diff_->clear();
  sign_->hide();
  tables_->hide();
  answer_->setText(answer);
  basis_->setText(text);
}

void ComparePanel::showResult() {
  const bool isAgainstPin = against_->currentIndex() == 0;
  const bool isUnchanged = compared_ && isSame(compared_->first, compared_->second);
  sign_->setPixmap(iconOf(toneOf(result_.change)).pixmap(QSize(16, 16), devicePixelRatioF()));
  sign_->show();
  answer_->setText(isUnchanged ? "Pinned. Now edit the kernel, or choose another" : toQt(result_.answer));
  basis_->setText(toQt(result_.basis));
  const QSignalBlocker quiet(diff_);
  figures_->clear();
  figures_->setHeaderLabels({"Figure", isAgainstPin ? "Pinned" : "Other", isAgainstPin ? "Now" : "This", "Change"});
  for (const comparison::Row& row : result_.rows) figures_->addTopLevelItem(itemFor(row));
  diff_->clear();
  if (result_.diff.size() > mostDiffLines) {
    result_.diff.resize(mostDiffLines);
    result_.diff.back() = {};
  }
  QList<QTreeWidgetItem*> lines;
  for (const comparison::DiffLine& line : result_.diff) lines << itemFor(line);
  diff_->addTopLevelItems(lines);
  diff_->setVisible(!lines.isEmpty());
  tables_->show();
  light(false);
}

Lines ComparePanel::linesAt(int row) const {
  const int line = result_.diff.at(row).after;
  return line > 0 && pin_->isEnabled() && !job_.isBusy() ? Lines{line} : Lines();
}

void ComparePanel::light(bool /*scrolls*/) {
  const Theme theme = currentTheme();
  for (int row = 0; row < diff_->topLevelItemCount(); ++row) {
    const comparison::DiffLine& line = result_.diff[row];
    const QBrush mark = line.isAdded()     ? QBrush(theme.wash(theme.good, 0.2))
                        : line.isRemoved() ? QBrush(theme.wash(theme.bad, 0.2))
                                           : QBrush();
    QTreeWidgetItem& item = *diff_->topLevelItem(row);
    tintRow(item, isLit(linesAt(row)));
    if (mark != QBrush()) item.setBackground(CodeColumn, mark);
  }
}

void ComparePanel::resizeEvent(QResizeEvent* /*event*/) {
  tables_->setOrientation(2 * width() > 3 * height() ? Qt::Horizontal : Qt::Vertical);
  tables_->setSizes({3000, 1700});
}

} // namespace tilescope::views
