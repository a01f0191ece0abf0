#include "views/common/code_view.h"

#include <QApplication>
#include <QMouseEvent>
#include <Qsci/qscicommandset.h>
#include <Qsci/qscilexer.h>

#include <cctype>
#include <cstring>

namespace tilescope::views {
namespace {

constexpr int linkMarker = 0;
constexpr auto unwrappedProperty = "codeIsUnwrapped";
constexpr int fixedWrapIndent = 6;

/// How wide a view must be for every name to fit below the start of its line, and one step further in.
int columnsForWords(const QByteArray& text) {
  int most = 0;
  int indent = 0;
  int word = 0;
  bool isInIndent = true;
  for (const char letter : text) {
    if (letter == '\n') indent = 0;
    isInIndent = letter == '\n' || (isInIndent && (letter == ' ' || letter == '\t'));
    if (isInIndent && letter != '\n') indent += letter == ' ' ? 1 : 4;
    word = letter == '_' || std::isalnum(static_cast<unsigned char>(letter)) != 0 ? word + 1 : 0;
    if (indent + word > most) most = indent + word;
  }
  return most + 6;
}

} // namespace

CodeView::CodeView(QWidget* parent) : QsciScintilla(parent) {
  setUtf8(true);
  setFrameShape(QFrame::NoFrame);
  followWrapping();
  setScrollWidth(1);
  setScrollWidthTracking(true);
  setWrapVisualFlags(WrapFlagNone, WrapFlagNone, fixedWrapIndent);
  // Where annotations may show, Scintilla wraps all new lines at once, and not when it is idle.
  setAnnotationDisplay(AnnotationHidden);
  setExtraAscent(1);
  setExtraDescent(1);
  setTabWidth(4);
  setMarginLineNumbers(0, true);
  setMarginWidth(1, 0);
  SendScintilla(SCI_SETMARGINLEFT, 0UL, 8L);
  resetSelectionForegroundColor();
  markerDefine(Background, linkMarker);
  // These keys are the window's.
  for (QsciCommand* command : standardCommands()->commands())
    if (command->command() == QsciCommand::ZoomIn || command->command() == QsciCommand::ZoomOut) command->setKey(0);
  connect(this, &QsciScintilla::linesChanged, this, &CodeView::fitLineNumbers);
  connect(this, &QsciScintilla::textChanged, this, [this] {
    columnsForWords_ = columnsForWords(bytes());
    fitWrapIndent();
  });
  connect(this, &QsciScintillaBase::SCN_ZOOM, this, &CodeView::fitLineNumbers);
  connect(this, &QsciScintilla::cursorPositionChanged, this, [this] {
    const long caret = SendScintilla(SCI_GETCURRENTPOS);
    if (std::exchange(caret_, caret) != caret) lineChosen(caretLine());
  });
}

void CodeView::setWrapsAll(bool wraps) {
  qApp->setProperty(unwrappedProperty, !wraps);
  for (QWidget* widget : QApplication::allWidgets())
    if (auto* view = dynamic_cast<CodeView*>(widget)) view->followWrapping();
}

void CodeView::neverWrap() {
  mayWrap_ = false;
  followWrapping();
}

void CodeView::followWrapping() {
  // Between any two tokens, since a long expression may have no space at which to break.
  setWrapMode(mayWrap_ && !qApp->property(unwrappedProperty).toBool() ? WrapWord : WrapNone);
}

void CodeView::fitWrapIndent() {
  int room = viewport()->width();
  for (int margin = 0; margin < margins(); ++margin) room -= marginWidth(margin);
  const bool fits = columnsForWords_ * SendScintilla(SCI_TEXTWIDTH, STYLE_DEFAULT, "0") <= room;
  // Otherwise a deeply indented line would leave so little room that its names were broken.
  setWrapIndentMode(fits ? WrapIndentIndented : WrapIndentFixed);
}

void CodeView::resizeEvent(QResizeEvent* event) {
  QsciScintilla::resizeEvent(event);
  fitWrapIndent();
}

void CodeView::mouseReleaseEvent(QMouseEvent* event) {
  QsciScintilla::mouseReleaseEvent(event);
  lineChosen(caretLine());
}

bool CodeView::viewportEvent(QEvent* event) {
  if (event->type() == QEvent::Leave) linePointed(0);
  if (event->type() == QEvent::MouseMove) {
    const auto* move = static_cast<QMouseEvent*>(event);
    const long position = move->buttons() == Qt::NoButton ? positionAt(move->pos()) : -1;
    linePointed(position < 0 ? 0 : SendScintilla(SCI_LINEFROMPOSITION, position) + 1);
  }
  return QsciScintilla::viewportEvent(event);
}

long CodeView::positionAt(const QPoint& point) const {
  return SendScintilla(SCI_CHARPOSITIONFROMPOINTCLOSE, point.x(), point.y());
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
  const auto isUnfolded = [&](int line) { return SendScintilla(SCI_GETLINEVISIBLE, line - 1) != 0; };
  if (std::ranges::none_of(lines, isUnfolded)) ensureLineVisible(lines.front() - 1);
  const long top = SendScintilla(SCI_GETFIRSTVISIBLELINE);
  const long height = SendScintilla(SCI_LINESONSCREEN);
  const auto rowOf = [&](int line) { return SendScintilla(SCI_VISIBLEFROMDOCLINE, line - 1); };
  if (std::ranges::none_of(lines, [&](int line) { return rowOf(line) >= top && rowOf(line) < top + height; }))
    setFirstVisibleLine(std::max(0L, rowOf(lines.front()) - height / 3));
}

void CodeView::replaceBytes(const QByteArray& text) {
  const QByteArray old = bytes();
  if (text == old) return;
  // The lines before the first difference stay, so that they need not be coloured and wrapped again.
  qsizetype head = 0;
  for (qsizetype end = 0; (end = old.indexOf('\n', head) + 1) > 0 && end <= text.size(); head = end)
    if (std::memcmp(old.constData() + head, text.constData() + head, end - head) != 0) break;
  const int top = firstVisibleLine();
  const bool wasReadOnly = isReadOnly();
  setReadOnly(false);
  SendScintilla(SCI_SETTARGETRANGE, static_cast<unsigned long>(head), static_cast<long>(old.size()));
  SendScintilla(SCI_REPLACETARGET, static_cast<uintptr_t>(text.size() - head), text.constData() + head);
  setReadOnly(wasReadOnly);
  setFirstVisibleLine(top);
  caret_ = SendScintilla(SCI_GETCURRENTPOS);
}

void CodeView::useLexer(QsciLexer* lexer, Styles styles) {
  styles_ = std::move(styles);
  setLexer(lexer);
  onThemeChange(this, [this] { restyle(); });
}

void CodeView::setGrey(bool isGrey) {
  if (std::exchange(isGrey_, isGrey) != isGrey) colourText();
}

void CodeView::restyle() {
  const Theme theme = currentTheme();
  lexer()->setFont(codeFont());
  lexer()->setPaper(theme.paper);
  SendScintilla(SCI_STYLESETBACK, STYLE_DEFAULT, theme.paper);
  colourText();
  setCaretForegroundColor(theme.text);
  setSelectionBackgroundColor(theme.selection);
  setMarkerBackgroundColor(theme.link, linkMarker);
  setMarginsFont(codeFont());
  setMarginsBackgroundColor(theme.paper);
  setMarginsForegroundColor(theme.comment);
  fitLineNumbers();
}

void CodeView::colourText() {
  const Theme theme = currentTheme();
  lexer()->setColor(isGrey_ ? theme.comment : theme.text);
  if (isGrey_) return;
  for (const auto& [styles, colour] : {std::pair{&styles_.keyword, theme.keyword},
                                       {&styles_.builtin, theme.builtin},
                                       {&styles_.literal, theme.literal},
                                       {&styles_.comment, theme.comment}})
    for (const int style : *styles) lexer()->setColor(colour, style);
}

void CodeView::fitLineNumbers() {
  setMarginWidth(0, QString::number(std::max(lines(), 10)) + "0");
  marginsChanged();
}

// Scintilla wraps lines to the old margins until something, such as measuring text, makes it look at the new ones.
void CodeView::marginsChanged() { fitWrapIndent(); }

} // namespace tilescope::views
