#include "views/summary/line_card.h"

#include "views/common/theme.h"

#include <QGridLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QPushButton>

namespace tilescope::views {

QString gainText(const advisor::CostlyLine& line) {
  if (!line.gain) return "no waste";
  const QString factor = QString::number(*line.gain, 'f', *line.gain < 1.1 ? 2 : 1) + "×";
  return line.isBound ? "at most " + factor : factor + " as fast";
}

LineCard::LineCard(QWidget* parent)
    : QFrame(parent), title_(headingLabel(this, "lineTitle", 1)), gain_(plainLabel(this, "lineGain")),
      code_(plainLabel(this, "lineCode")), advice_(plainLabel(this, "lineAdvice")),
      apply_(new QPushButton("Apply the Fix", this)) {
  setObjectName("costlyLine");
  setAccessibleName("A costly line");
  setFocusPolicy(Qt::StrongFocus);
  apply_->setObjectName("applyFix");
  gain_->setWordWrap(false);
  code_->setProperty("muted", true);
  code_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  onThemeChange(code_, [this] { code_->setFont(codeFont()); });
  auto* grid = new QGridLayout(this);
  grid->setContentsMargins(7, 4, 7, 5);
  grid->setVerticalSpacing(2);
  grid->addWidget(title_, 0, 0);
  grid->addWidget(gain_, 0, 1);
  grid->addWidget(code_, 1, 0, 1, 2);
  grid->addWidget(advice_, 2, 0, 1, 2);
  grid->addWidget(apply_, 3, 0, Qt::AlignLeft);
  grid->setColumnStretch(0, 1);
}

void LineCard::present(const advisor::CostlyLine& line, const QString& place, const QString& code) {
  const Theme theme = currentTheme();
  constexpr int mostLetters = 160;
  title_->setText(place + QString(": %1% of the time").arg(qRound(100 * line.share)));
  gain_->setText(gainText(line));
  gain_->setStyleSheet("color: " + (line.gain && !line.isBound ? theme.good : theme.muted).name());
  gain_->setToolTip(line.isBound ? "Modelled: the kernel's gain if this line cost nothing"
                                 : "Modelled: the kernel's gain from this fix");
  code_->setText(code.size() > mostLetters ? code.left(mostLetters) + "…" : code);
  code_->setVisible(!code.isEmpty());
  advice_->setText(toQt(line.cause + " " + line.fix));
  apply_->setVisible(line.edit.has_value());
  setAccessibleName(title_->text());
  setAccessibleDescription(advice_->text());
}

void LineCard::setLit(bool isLit) {
  const Theme theme = currentTheme();
  const QColor background = isLit ? theme.link : theme.panel;
  if (std::exchange(background_, background) == background) return;
  setStyleSheet(QString("#costlyLine { background: %1; border: 1px solid %1; border-radius: 4px; }"
                        "#costlyLine:focus { border-color: %2; }")
                    .arg(background.name(), theme.accent.name()));
}

bool LineCard::event(QEvent* event) {
  const bool isKey = event->type() == QEvent::KeyPress &&
                     QList<int>{Qt::Key_Return, Qt::Key_Space}.contains(static_cast<QKeyEvent*>(event)->key());
  if (isKey || event->type() == QEvent::MouseButtonPress) chosen();
  if (event->type() == QEvent::Enter || event->type() == QEvent::Leave) pointed(event->type() == QEvent::Enter);
  return QFrame::event(event);
}

} // namespace tilescope::views
