#include "views/common/find_bar.h"

#include "views/common/code_view.h"
#include "views/common/widgets.h"

#include <QHBoxLayout>
#include <QKeyEvent>
#include <QLineEdit>
#include <QShortcut>
#include <QToolButton>

namespace tilescope::views {

FindBar::FindBar(std::function<CodeView*()> view, QWidget* parent)
    : QFrame(parent), view_(std::move(view)), field_(searchField(this, "find", "Find text")) {
  hide();
  setAutoFillBackground(true);
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(6, 3, 2, 3);
  row->setSpacing(2);
  row->addWidget(field_, 1);
  const auto addStep = [&](QToolButton* button, QKeySequence::StandardKey keys, From from) {
    row->addWidget(button);
    connect(button, &QToolButton::clicked, this, [this, from] { find(from); });
    new QShortcut(keys, parent, this, [this, from] { find(from); }, Qt::WidgetWithChildrenShortcut);
  };
  addStep(signButton(this, "findPrevious", "↑", "Find previous (Shift+F3)"), QKeySequence::FindPrevious,
          From::Previous);
  addStep(signButton(this, "findNext", "↓", "Find next (F3)"), QKeySequence::FindNext, From::Next);
  QToolButton* close = signButton(this, "findClose", "×", "Close the search bar (Escape)");
  row->addWidget(close);
  connect(close, &QToolButton::clicked, this, &QWidget::hide);
  connect(field_, &QLineEdit::textEdited, this, [this] { find(From::Here); });
}

bool FindBar::start() {
  const CodeView* view = view_();
  if (!view) return false;
  if (view->hasSelectedText() && !view->selectedText().contains('\n')) field_->setText(view->selectedText());
  show();
  return focusField(field_);
}

void FindBar::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
    return find(event->modifiers().testFlag(Qt::ShiftModifier) ? From::Previous : From::Next);
  if (event->key() != Qt::Key_Escape) return QFrame::keyPressEvent(event);
  hide();
  if (CodeView* view = view_()) view->setFocus();
}

void FindBar::find(From from) {
  CodeView* view = view_();
  if (!view || field_->text().isEmpty()) return;
  int line = 0;
  int index = 0;
  view->lineIndexFromPosition(
      view->SendScintilla(from == From::Next ? CodeView::SCI_GETSELECTIONEND : CodeView::SCI_GETSELECTIONSTART), &line,
      &index);
  setMissed(field_, !view->findFirst(field_->text(), false, false, false, true, from != From::Previous, line, index));
}

} // namespace tilescope::views
