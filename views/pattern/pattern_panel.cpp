#include "views/pattern/pattern_panel.h"

#include "views/common/theme.h"

#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>

#include <cmath>

namespace tilescope::views {
namespace {

using Row = PatternPanel::Row;

constexpr int margin = 10;
constexpr int gap = 4;
constexpr double fullBar = 0.6;

class RowPainter : public QStyledItemDelegate {
public:
  explicit RowPainter(QListWidget* list) : QStyledItemDelegate(list), list_(list) {}

  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    const int width = list_->viewport()->width();
    const int text = QFontMetrics(fontOf(option, index))
                         .boundingRect(0, 0, width - 2 * margin, 0, Qt::TextWordWrap, index.data().toString())
                         .height();
    const int footer = kindOf(index) == Row::Note ? 0 : gap + option.fontMetrics.height();
    return {width, topOf(index) + text + footer + gap + 1};
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    const Row kind = kindOf(index);
    const bool isStale = !list_->isEnabled();
    painter->save();
    if (index.data(PatternPanel::LitRole).toBool()) painter->fillRect(option.rect, theme_.link);
    if (option.state & QStyle::State_HasFocus)
      painter->fillRect(QRect(option.rect.topLeft(), QSize(3, option.rect.height())), theme_.accent);
    if (kind == Row::RunnerUp) painter->fillRect(option.rect.adjusted(0, margin, 0, 0), theme_.panel);

    const QRect box = option.rect.adjusted(margin, topOf(index), -margin, -gap - 1);
    painter->setFont(fontOf(option, index));
    painter->setPen(isStale || kind == Row::Note ? theme_.muted : theme_.text);
    painter->drawText(box, Qt::TextWordWrap, index.data().toString());
    const double weight = index.data(PatternPanel::WeightRole).toDouble();
    const QRect footer = box.adjusted(0, box.height() - option.fontMetrics.height(), 0, 0);
    if (kind != Row::Evidence && index.data(PatternPanel::WeightRole).isValid())
      painter->drawText(box, Qt::AlignRight, QString::number(weight, 'f', 2));
    painter->setFont(option.font);
    painter->setPen(theme_.muted);
    if (kind != Row::Note) painter->drawText(footer, 0, index.data(PatternPanel::SubtitleRole).toString());
    if (kind == Row::Evidence) paintBar(*painter, footer, weight, isStale);
    painter->restore();
  }

private:
  static Row kindOf(const QModelIndex& index) { return static_cast<Row>(index.data(PatternPanel::KindRole).toInt()); }

  static int topOf(const QModelIndex& index) {
    if (kindOf(index) == Row::RunnerUp) return margin + gap + 1;
    return kindOf(index) == Row::Evidence ? gap + 1 : margin;
  }

  static QFont fontOf(const QStyleOptionViewItem& option, const QModelIndex& index) {
    QFont font = option.font;
    font.setBold(kindOf(index) == Row::Best || kindOf(index) == Row::RunnerUp);
    if (kindOf(index) == Row::Best) font.setPointSizeF(font.pointSizeF() * 1.35);
    return font;
  }

  void paintBar(QPainter& painter, const QRect& footer, double weight, bool isStale) const {
    const QFontMetrics metrics = painter.fontMetrics();
    const QRectF track =
        footer.adjusted(metrics.horizontalAdvance("line 0000"), 0, -metrics.horizontalAdvance(" +0.00"), 0);
    const QColor live = weight < 0 ? theme_.literal : theme_.accent;
    const QColor colour = isStale ? theme_.muted : live;
    const double length = std::clamp(weight / fullBar, -1.0, 1.0) * track.width() / 2;
    const QPointF zero = track.center();
    painter.fillRect(QRectF(track.left(), zero.y() - 0.5, track.width(), 1), theme_.border);
    painter.fillRect(QRectF(zero.x(), zero.y() - 4, length, 8).normalized(), colour);
    painter.fillRect(QRectF(zero.x() - 0.5, track.top(), 1, track.height()), theme_.muted);
    painter.setPen(colour);
    painter.drawText(footer, Qt::AlignRight, (weight < 0 ? "−" : "+") + QString::number(std::abs(weight), 'f', 2));
  }

  QListWidget* list_;
  Theme theme_ = currentTheme();
};

} // namespace

PatternPanel::PatternPanel(Selection& selection, QWidget* parent) : QListWidget(parent), selection_(selection) {
  setAccessibleName("Pattern evidence");
  setItemDelegate(new RowPainter(this));
  setResizeMode(Adjust);
  setWordWrap(true);
  setVerticalScrollMode(ScrollPerPixel);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  const auto choose = [this](const QListWidgetItem* row) {
    if (row && row->data(LineRole).isValid()) selection_.select({row->data(LineRole).toInt()}, this);
  };
  connect(this, &QListWidget::currentItemChanged, this, choose);
  connect(this, &QListWidget::itemClicked, this, choose);
  connect(&selection, &Selection::changed, this, [this](const QObject* chooser) { light(chooser != this); });
}

void PatternPanel::present(const patterns::Recognition* recognition, bool isStale) {
  const int scrolled = verticalScrollBar()->value();
  const QSignalBlocker notTheUsersChoice(this);
  clear();
  setEnabled(!isStale);
  if (!recognition) {
    addRow(Row::Note, "There is no kernel that could be read, so there is no pattern to show.");
    return;
  }
  if (recognition->best.isNone()) {
    addRow(Row::Best, "No known pattern")->setData(SubtitleRole, "The conversion needs none.");
  } else {
    addMatch(recognition->best, Row::Best);
  }
  for (const patterns::Match& match : recognition->runnersUp) addMatch(match, Row::RunnerUp);
  light(false);
  doItemsLayout();
  verticalScrollBar()->setValue(scrolled);
}

QListWidgetItem* PatternPanel::addRow(Row kind, const QString& text) {
  auto* row = new QListWidgetItem(text, this);
  row->setData(KindRole, static_cast<int>(kind));
  if (kind != Row::Evidence) row->setFlags(Qt::NoItemFlags);
  return row;
}

void PatternPanel::addMatch(const patterns::Match& match, Row kind) {
  QListWidgetItem* heading = addRow(kind, toQt(match.archetype));
  heading->setData(WeightRole, match.confidence);
  heading->setData(SubtitleRole, kind == Row::Best ? toQt(match.variant) : "considered, but scored too low");
  for (const patterns::Evidence& evidence : match.evidence) {
    QListWidgetItem* row = addRow(Row::Evidence, toQt(evidence.text));
    row->setData(WeightRole, evidence.weight);
    if (evidence.range.file != 0 || evidence.range.line == 0) continue;
    row->setData(LineRole, evidence.range.line);
    row->setData(SubtitleRole, QString("line %1").arg(evidence.range.line));
  }
}

void PatternPanel::light(bool scroll) {
  for (int place = 0; place < count(); ++place) {
    QListWidgetItem* row = item(place);
    const bool isLit = isEnabled() && selection_.contains(row->data(LineRole).toInt());
    row->setData(LitRole, isLit);
    if (isLit && std::exchange(scroll, false)) scrollToItem(row);
  }
}

} // namespace tilescope::views
