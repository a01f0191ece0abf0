#include "views/common/find_bar.h"

#include "views/common/code_view.h"
#include "views/common/widgets.h"

#include <QHBoxLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QShortcut>
#include <QToolButton>

namespace tilescope::views {

FindBar::FindBar(std::function<CodeView*()> view, QWidget* parent)
    : QFrame(parent), view_(std::move(view)), field_(searchField(this, "find", "Find text")),
      matchCase_(signButton(this, "matchCase", "Aa", "Match case")),
      replacement_(searchField(this, "replacement", "Replace it with this")), outcome_(plainLabel(this, "replaced")),
      replaceRow_(buildReplaceRow()) {
  hide();
  setAutoFillBackground(true);
  auto* rows = new QVBoxLayout(this);
  rows->setContentsMargins(6, 3, 2, 3);
  rows->setSpacing(3);
  auto* row = new QHBoxLayout;
  rows->addLayout(row);
  rows->addWidget(replaceRow_);
  row->setSpacing(2);
  matchCase_->setCheckable(true);
  row->addWidget(field_, 1);
  row->addWidget(matchCase_);
  const auto addStep = [&](QToolButton* button, const QKeySequence& keys, From from) {
    row->addWidget(button);
    connect(button, &QToolButton::clicked, this, [this, from] { find(from); });
    new QShortcut(keys, parent, this, [this, from] { find(from); }, Qt::WidgetWithChildrenShortcut);
  };
  addStep(signButton(this, "findPrevious", "↑", "Find previous (Shift+F3)"), Qt::SHIFT | Qt::Key_F3, From::Previous);
  addStep(signButton(this, "findNext", "↓", "Find next (F3)"), Qt::Key_F3, From::Next);
  QToolButton* close = signButton(this, "findClose", "×", "Close the search bar (Escape)");
  row->addWidget(close);
  connect(close, &QToolButton::clicked, this, &QWidget::hide);
  connect(field_, &QLineEdit::textEdited, this, [this] { find(From::Here); });
  connect(matchCase_, &QToolButton::clicked, this, [this] { find(From::Here); });
  setTabOrder(field_, replacement_);
}

QWidget* FindBar::buildReplaceRow() {
  auto* holder = new QWidget(this);
  auto* row = new QHBoxLayout(holder);
  row->setContentsMargins({});
  row->setSpacing(2);
  outcome_->setProperty("muted", true);
  outcome_->setWordWrap(false);
  QToolButton* one = signButton(holder, "replaceOne", "Replace", "Replace this match, and find the next (Enter)");
  QToolButton* all = signButton(holder, "replaceAll", "All", "Replace every match, in one step that can be undone");
  connect(one, &QToolButton::clicked, this, &FindBar::replace);
  connect(all, &QToolButton::clicked, this, &FindBar::replaceAll);
  row->addWidget(replacement_, 1);
  for (QWidget* widget : std::initializer_list<QWidget*>{outcome_, one, all}) row->addWidget(widget);
  return holder;
}

bool FindBar::start(bool replaces) {
  const CodeView* view = view_();
  if (!view) return false;
  if (view->hasSelectedText() && !view->selectedText().contains('\n')) field_->setText(view->selectedText());
  replaceRow_->setVisible(replaces);
  // Names in code differ by case, so a replacement that ignores it would change other names too.
  if (replaces) matchCase_->setChecked(true);
  outcome_->clear();
  show();
  return focusField(field_);
}

void FindBar::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
    if (replacement_->hasFocus()) return replace();
    find(event->modifiers().testFlag(Qt::ShiftModifier) ? From::Previous : From::Next);
    return;
  }
  if (event->key() != Qt::Key_Escape) return QFrame::keyPressEvent(event);
  hide();
  if (CodeView* view = view_()) view->setFocus();
}

bool FindBar::find(From from) {
  CodeView* view = view_();
  if (!view || field_->text().isEmpty()) return false;
  int line = 0;
  int index = 0;
  view->lineIndexFromPosition(
      view->SendScintilla(from == From::Next ? CodeView::SCI_GETSELECTIONEND : CodeView::SCI_GETSELECTIONSTART), &line,
      &index);
  const bool isFound =
      view->findFirst(field_->text(), false, matchCase_->isChecked(), false, true, from != From::Previous, line, index);
  setMissed(field_, !isFound);
  outcome_->clear();
  return isFound;
}

void FindBar::replace() {
  CodeView* view = view_();
  if (!view) return;
  // Only a match that the user has seen selected is replaced.
  const Qt::CaseSensitivity cases = matchCase_->isChecked() ? Qt::CaseSensitive : Qt::CaseInsensitive;
  if (view->hasSelectedText() && view->selectedText().compare(field_->text(), cases) == 0)
    view->replaceSelectedText(replacement_->text());
  find(From::Next);
}

void FindBar::replaceAll() {
  CodeView* view = view_();
  if (!view || field_->text().isEmpty()) return;
  const Qt::CaseSensitivity cases = matchCase_->isChecked() ? Qt::CaseSensitive : Qt::CaseInsensitive;
  const QStringList parts = QString::fromUtf8(view->bytes()).split(field_->text(), Qt::KeepEmptyParts, cases);
  const int line = view->caretLine();
  if (parts.size() > 1) view->replaceBytes(parts.join(replacement_->text()).toUtf8());
  view->setCursorPosition(line - 1, 0);
  outcome_->setText(QString(" %1 replaced ").arg(parts.size() - 1));
}

} // namespace tilescope::views
