#include "views/common/code_view.h"

#include <QFontDatabase>
#include <Qsci/qscilexer.h>

namespace tilescope::views {
namespace {

constexpr int linkMarker = 0;

QFont codeFont() {
  QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
  font.setStyleHint(QFont::Monospace);
  font.setPointSizeF(QFont().pointSizeF());
  return font;
}

} // namespace

CodeView::CodeView(QWidget* parent) : QsciScintilla(parent) {
  setUtf8(true);
  setFrameShape(QFrame::NoFrame);
  setWrapMode(WrapWhitespace);
  setWrapIndentMode(WrapIndentIndented);
  setExtraAscent(1);
  setExtraDescent(1);
  setTabWidth(4);
  setMarginLineNumbers(0, true);
  setMarginWidth(1, 0);
  SendScintilla(SCI_SETMARGINLEFT, 0UL, 8L);
  setCaretForegroundColor(theme.text);
  setSelectionBackgroundColor(theme.selection);
  resetSelectionForegroundColor();
  markerDefine(Background, linkMarker);
  setMarkerBackgroundColor(theme.link, linkMarker);
  connect(this, &QsciScintilla::linesChanged, this, &CodeView::fitLineNumbers);
  connect(this, &QsciScintillaBase::SCN_ZOOM, this, &CodeView::fitLineNumbers);
  connect(this, &QsciScintilla::cursorPositionChanged, this, [this] {
    const long caret = SendScintilla(SCI_GETCURRENTPOS);
    if (std::exchange(caret_, caret) != caret) caretChosen(caretLine());
  });
}

void CodeView::mouseReleaseEvent(QMouseEvent* event) {
  QsciScintilla::mouseReleaseEvent(event);
  caretChosen(caretLine());
}

QByteArray CodeView::bytes() const {
  return {static_cast<const char*>(SendScintillaPtrResult(SCI_GETCHARACTERPOINTER)), length()};
}

int CodeView::caretLine() const { return SendScintilla(SCI_LINEFROMPOSITION, SendScintilla(SCI_GETCURRENTPOS)) + 1; }

std::vector<int> CodeView::litLines() const {
  std::vector<int> lit;
  for (int line = 0; (line = markerFindNext(line, 1U << linkMarker)) >= 0;) lit.push_back(++line);
  return lit;
}

void CodeView::lightLines(const std::vector<int>& lines) {
  markerDeleteAll(linkMarker);
  for (const int line : lines) markerAdd(line - 1, linkMarker);
}

void CodeView::reveal(const std::vector<int>& lines) {
  if (lines.empty()) return;
  const long top = SendScintilla(SCI_GETFIRSTVISIBLELINE);
  const long height = SendScintilla(SCI_LINESONSCREEN);
  const auto rowOf = [&](int line) { return SendScintilla(SCI_VISIBLEFROMDOCLINE, line - 1); };
  if (std::ranges::none_of(lines, [&](int line) { return rowOf(line) >= top && rowOf(line) < top + height; }))
    setFirstVisibleLine(std::max(0L, rowOf(lines.front()) - height / 3));
}

void CodeView::replaceBytes(const QByteArray& text) {
  if (text == bytes()) return;
  const int top = firstVisibleLine();
  const bool wasReadOnly = isReadOnly();
  setReadOnly(false);
  SendScintilla(SCI_SETTARGETRANGE, 0UL, static_cast<long>(length()));
  SendScintilla(SCI_REPLACETARGET, static_cast<uintptr_t>(text.size()), text.constData());
  setReadOnly(wasReadOnly);
  setFirstVisibleLine(top);
  caret_ = SendScintilla(SCI_GETCURRENTPOS);
}

void CodeView::useLexer(QsciLexer* lexer, const std::vector<std::pair<int, QColor>>& colours, const QColor& plain) {
  lexer->setDefaultFont(codeFont());
  lexer->setDefaultPaper(theme.paper);
  lexer->setDefaultColor(plain);
  lexer->setFont(codeFont());
  lexer->setPaper(theme.paper);
  lexer->setColor(plain);
  for (const auto& [style, colour] : colours) lexer->setColor(colour, style);
  setLexer(lexer);
  setMarginsFont(codeFont());
  setMarginsBackgroundColor(theme.paper);
  setMarginsForegroundColor(theme.comment);
  fitLineNumbers();
}

void CodeView::fitLineNumbers() { setMarginWidth(0, QString::number(std::max(lines(), 10)) + "0"); }

} // namespace tilescope::views
