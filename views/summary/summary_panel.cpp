#include "views/summary/summary_panel.h"

#include "core/convert/conversion.h"
#include "views/summary/line_card.h"
#include "views/summary/use_bars.h"

#include <QLabel>
#include <QPushButton>
#include <QScrollArea>
#include <QToolButton>
#include <QVBoxLayout>

namespace tilescope::views {

using advisor::Summary;

SummaryPanel::SummaryPanel(Selection& selection, QWidget* parent)
    : Panel(selection, parent), sign_(new QLabel(this)), answer_(headingLabel(this, "answer", 1.1)),
      reason_(plainLabel(this, "reason")), basis_(plainLabel(this, "basis")), bars_(new UseBars(this)),
      linesTitle_(headingLabel(this, {}, 1)), giveSizes_(new QPushButton("Set the Sizes…", this)) {
  basis_->setProperty("muted", true);
  for (QLabel* label : {answer_, reason_, basis_}) label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  linesTitle_->setText("The source's costliest lines");
  auto* page = new QWidget;
  page->setObjectName("paper");
  page->setMaximumWidth(900);
  auto* column = new QVBoxLayout(page);
  column->setContentsMargins(9, 6, 6, 6);
  column->setSpacing(5);
  auto* headline = new QHBoxLayout;
  headline->addWidget(sign_);
  headline->addWidget(answer_, 1);
  column->addLayout(headline);
  for (QWidget* part : std::initializer_list<QWidget*>{reason_, basis_, bars_, linesTitle_}) column->addWidget(part);
  while (cards_.size() < Summary::mostLines) addCard(*column);
  column->addStretch();
  auto* scroll = new QScrollArea(this);
  scroll->setAccessibleName("Summary");
  scroll->setWidget(page);
  scroll->viewport()->setObjectName("paper");
  scroll->setWidgetResizable(true);
  scroll->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  content()->addWidget(scroll);
  setFocusProxy(scroll);

  QToolButton* sizes = signButton(this, "setSizes", "Sizes…", "Set this kernel's sizes in the Project panel");
  connect(sizes, &QToolButton::clicked, this, [this] { sizesAsked(); });
  addTool(sizes);
  giveSizes_->setObjectName("giveSizes");
  connect(giveSizes_, &QPushButton::clicked, this, [this] { sizesAsked(); });
  addNoticeButton(giveSizes_);
  addPictureActions(this, "Summary", [page] {
    return Picture{"summary", page->size(), [page](QPainter& painter) { page->render(&painter); }};
  });
  addTableAction(this, "Summary", [this] { return table(); });
}

void SummaryPanel::addCard(QVBoxLayout& column) {
  const size_t place = cards_.size();
  auto* card = new LineCard(this);
  const auto lines = [this, card, place] {
    return place < summary_.lines.size() && card->applyButton()->isEnabled() ? linesOf(summary_.lines[place].range)
                                                                             : Lines();
  };
  card->chosen = [this, lines] { select(lines()); };
  card->pointed = [this, lines](bool isPointed) { point(isPointed ? lines() : Lines()); };
  connect(card->applyButton(), &QPushButton::clicked, this, [this, place] {
    if (const auto edit = summary_.lines.at(place).edit) editAsked(*edit);
  });
  column.addWidget(card);
  cards_ << card;
}

void SummaryPanel::refresh() {
  // The other kernels of a large file may be checked for a long time yet.
  const bool canEdit = subject().kernel && subject().kernel->inspection && !isStale(subject().freshness);
  for (LineCard* card : cards_) card->applyButton()->setEnabled(canEdit);
  giveSizes_->setVisible(canEdit);
  const auto inspection = awaitInspection("a summary of its speed");
  // What was shown of a result stays while the text is edited, since its lines are then of another text.
  if (!inspection || (std::exchange(inspection_, inspection) == inspection && isStale(subject().freshness))) return;
  if (!inspection->model) return showNotice("No launch to model", toQt(inspection->whyNoProfile));
  const advisor::Model& model = *inspection->model;
  if (!model.profile.isComplete)
    return showNotice("The launch cannot be modelled",
                      "With " + toQt(model.profile.launch) + ", the work was " + toQt(model.profile.method) + ".");
  showContent();
  summary_ = advisor::summarise(*inspection, subject().kernel->diagnostics, measurementOf(subject()));
  const Tone tone = summary_.isGain ? Tone::Good : summary_.isLoss ? Tone::Caution : Tone::Neutral;
  sign_->setPixmap(iconOf(tone).pixmap(QSize(16, 16), devicePixelRatioF()));
  answer_->setText(toQt(summary_.answer));
  reason_->setText(toQt(summary_.reason));
  basis_->setText(toQt(summary_.basis + " with " + model.profile.launch + ". ") + toQt(describeSizes(model.sizes)));
  bars_->present(summary_);
  showLines();
}

void SummaryPanel::showLines() {
  const QList<QByteArray> text = isStale(subject().freshness) ? QList<QByteArray>() : subject().text.split('\n');
  linesTitle_->setVisible(!summary_.lines.empty());
  for (int place = 0; place < cards_.size(); ++place) {
    cards_[place]->setVisible(place < std::ssize(summary_.lines));
    if (cards_[place]->isHidden()) continue;
    const advisor::CostlyLine& line = summary_.lines[place];
    const bool isOwn = line.range.file == 0;
    const QString file = isOwn ? "Line " : toQt(subject().conversion->pathOf(line.range)).section('/', -1) + ":";
    cards_[place]->present(line, file + QString::number(line.range.line),
                           isOwn ? QString::fromUtf8(text.value(line.range.line - 1)).simplified() : QString());
  }
}

void SummaryPanel::light(bool /*scrolls*/) {
  for (size_t place = 0; place < summary_.lines.size(); ++place)
    cards_[static_cast<int>(place)]->setLit(isLit(linesOf(summary_.lines[place].range)));
}

Table SummaryPanel::table() const {
  Table table{"summary", {{"of", "what", "value", "share", "from", "remark"}}};
  table.rows << QStringList{"kernel", "answer", answer_->text(), {}, basis_->text(), reason_->text()};
  const auto from = [](bool isMeasured) { return isMeasured ? "measured" : "modelled"; };
  const auto addSide = [&](const QString& name, const Summary::Side& side) {
    table.rows << QStringList{
        name, "seconds", QString::number(side.seconds), {}, from(side.isMeasured), toQt(side.limitedBy)};
    for (size_t part = 0; part < side.uses.size(); ++part)
      table.rows << QStringList{name,
                                toQt(Summary::parts.at(part)),
                                toQt(side.uses[part].figure),
                                QString::number(side.uses[part].share, 'f', 3),
                                from(side.uses[part].isMeasured),
                                {}};
  };
  addSide("source", summary_.source);
  if (summary_.conversion) addSide("cuTile", *summary_.conversion);
  for (const advisor::CostlyLine& line : summary_.lines)
    table.rows << QStringList{"source",       QString("line %1").arg(line.range.line),
                              gainText(line), QString::number(line.share, 'f', 3),
                              from(false),    toQt(line.cause + " " + line.fix)};
  return table;
}

} // namespace tilescope::views
