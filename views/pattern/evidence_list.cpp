#include "views/pattern/evidence_list.h"

#include "views/common/theme.h"

#include <QPainter>
#include <QStyledItemDelegate>

#include <cmath>

namespace tilescope::views {
namespace {

using Row = EvidenceList::Row;

constexpr int margin = 9;
constexpr int gap = 3;
constexpr double fullBar = 0.6;

class RowPainter : public QStyledItemDelegate {
public:
  explicit RowPainter(QListWidget* list) : QStyledItemDelegate(list), list_(list) {}

  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    const int width = list_->viewport()->width();
    const int text = QFontMetrics(fontOf(option, index))
                         .boundingRect(0, 0, width - 2 * margin - scoreRoom(option, index), 0, Qt::TextWordWrap,
                                       index.data().toString())
                         .height();
    const int footer = hasFooter(index) ? 2 + option.fontMetrics.height() : 0;
    return {width, topOf(index) + text + footer + gap + 1};
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    const Row kind = kindOf(index);
    const Theme theme = currentTheme();
    painter->save();
    if (index.data(EvidenceList::LitRole).toBool()) painter->fillRect(option.rect, theme.link);
    if (option.state & QStyle::State_HasFocus)
      painter->fillRect(QRect(option.rect.topLeft(), QSize(3, option.rect.height())), theme.accent);
    if (kind == Row::Section) painter->fillRect(option.rect.adjusted(0, margin, 0, 0), theme.panel);

    const QRect box = option.rect.adjusted(margin, topOf(index), -margin, -gap - 1);
    painter->setFont(fontOf(option, index));
    painter->setPen(theme.text);
    painter->drawText(box.adjusted(0, 0, -scoreRoom(option, index), 0), Qt::TextWordWrap, index.data().toString());
    const double weight = index.data(EvidenceList::WeightRole).toDouble();
    const QRect footer = box.adjusted(0, box.height() - option.fontMetrics.height(), 0, 0);
    if (scoreRoom(option, index) > 0) painter->drawText(box, Qt::AlignRight, QString::number(weight, 'f', 2));
    painter->setFont(option.font);
    painter->setPen(theme.muted);
    const QString subtitle = index.data(EvidenceList::SubtitleRole).toString();
    painter->drawText(footer, 0, option.fontMetrics.elidedText(subtitle, Qt::ElideRight, footer.width()));
    if (kind == Row::Evidence) paintBar(*painter, footer, weight);
    painter->restore();
  }

private:
  static Row kindOf(const QModelIndex& index) { return static_cast<Row>(index.data(EvidenceList::KindRole).toInt()); }

  static bool hasFooter(const QModelIndex& index) {
    return kindOf(index) == Row::Evidence || !index.data(EvidenceList::SubtitleRole).toString().isEmpty();
  }

  static int scoreRoom(const QStyleOptionViewItem& option, const QModelIndex& index) {
    const bool hasScore = kindOf(index) != Row::Evidence && index.data(EvidenceList::WeightRole).isValid();
    return hasScore ? QFontMetrics(fontOf(option, index)).horizontalAdvance(" 0.00") : 0;
  }

  static int topOf(const QModelIndex& index) {
    if (kindOf(index) == Row::Section) return margin + gap + 1;
    return kindOf(index) == Row::Best ? gap + 2 : gap;
  }

  static QFont fontOf(const QStyleOptionViewItem& option, const QModelIndex& index) {
    QFont font = option.font;
    font.setBold(kindOf(index) == Row::Best || kindOf(index) == Row::Section);
    if (kindOf(index) == Row::Best) font.setPointSizeF(font.pointSizeF() * 1.25);
    return font;
  }

  static void paintBar(QPainter& painter, const QRect& footer, double weight) {
    const Theme theme = currentTheme();
    const QFontMetrics metrics = painter.fontMetrics();
    const QRectF track =
        footer.adjusted(metrics.horizontalAdvance("line 0000"), 0, -metrics.horizontalAdvance(" +0.00"), 0);
    const QColor colour = weight < 0 ? theme.literal : theme.accent;
    const double length = std::clamp(weight / fullBar, -1.0, 1.0) * track.width() / 2;
    const QPointF zero = track.center();
    painter.fillRect(QRectF(track.left(), zero.y() - 0.5, track.width(), 1), theme.border);
    painter.fillRect(QRectF(zero.x(), zero.y() - 4, length, 8).normalized(), colour);
    painter.fillRect(QRectF(zero.x() - 0.5, track.top(), 1, track.height()), theme.muted);
    painter.setPen(colour);
    painter.drawText(footer, Qt::AlignRight, (weight < 0 ? "−" : "+") + QString::number(std::abs(weight), 'f', 2));
  }

  QListWidget* list_;
};

} // namespace

EvidenceList::EvidenceList(QWidget* parent) : QListWidget(parent) {
  setObjectName("evidence");
  setAccessibleName("Pattern evidence");
  setItemDelegate(new RowPainter(this));
  setResizeMode(Adjust);
  setWordWrap(true);
  setVerticalScrollMode(ScrollPerPixel);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
}

QListWidgetItem* EvidenceList::addRow(Row kind, const QString& text, const QString& subtitle, int line) {
  auto* row = new QListWidgetItem(text, this);
  row->setData(KindRole, static_cast<int>(kind));
  row->setData(SubtitleRole, subtitle);
  row->setData(Qt::AccessibleDescriptionRole, subtitle);
  row->setData(LineRole, line);
  return row;
}

} // namespace tilescope::views
