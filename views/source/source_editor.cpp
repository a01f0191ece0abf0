#include "views/source/source_editor.h"

#include "core/advisor/profile/profile.h"
#include "core/heatmap/heatmap.h"
#include "core/intrinsics/intrinsics.h"
#include "views/common/status.h"
#include "views/source/lexer.h"

#include <QHelpEvent>
#include <QToolTip>

namespace tilescope::views {
namespace {

constexpr Severity severities[] = {Severity::Error, Severity::Warning, Severity::Info};
constexpr int trafficMargin = 1;
constexpr int heatLevels = 5;
constexpr int firstHeatStyle = 200; ///< Past those of the lexer.

int indicatorOf(Severity severity) { return QsciScintillaBase::INDIC_CONTAINER + static_cast<int>(severity); }

} // namespace

SourceEditor::SourceEditor(const QByteArray& text, QWidget* parent) : CodeView(parent), lexer_(new KernelLexer(this)) {
  setAccessibleName("Source");
  useLexer(lexer_,
           {{KernelLexer::Keyword, KernelLexer::PreProcessor},
            {KernelLexer::KeywordSet2},
            {KernelLexer::Number, KernelLexer::DoubleQuotedString, KernelLexer::SingleQuotedString},
            {KernelLexer::Comment, KernelLexer::CommentLine, KernelLexer::CommentDoc, KernelLexer::CommentLineDoc}});
  setAutoIndent(true);
  setIndentationsUseTabs(false);
  setIndentationWidth(2);
  setEolMode(EolUnix);
  setMarginType(trafficMargin, TextMarginRightJustified);
  setMarginMarkerMask(trafficMargin, 0);
  for (const Severity severity : severities)
    indicatorDefine(severity == Severity::Info ? DotsIndicator : SquigglePixmapIndicator, indicatorOf(severity));
  onThemeChange(this, [this] {
    const Theme theme = currentTheme();
    for (const Severity severity : severities)
      setIndicatorForegroundColor(theme.colourOf(toneOf(severity)), indicatorOf(severity));
    for (int level = 0; level < heatLevels; ++level) {
      const QColor heat(heatmap::heatColour(level / (heatLevels - 1.0)));
      SendScintilla(SCI_STYLESETBACK, firstHeatStyle + level, theme.wash(heat, 0.22 + 0.1 * level));
      SendScintilla(SCI_STYLESETFORE, firstHeatStyle + level, theme.text);
      SendScintilla(SCI_STYLESETFONT, firstHeatStyle + level, codeFont().family().toUtf8().constData());
      SendScintilla(SCI_STYLESETSIZEFRACTIONAL, firstHeatStyle + level, std::lround(codeFont().pointSizeF() * 80));
    }
  });
  replaceBytes(text);
  SendScintilla(SCI_EMPTYUNDOBUFFER);
}

void SourceEditor::setPlatform(Platform platform) {
  if (platform == lexer_->platform()) return;
  lexer_->setPlatform(platform);
  for (const int set : {1, 2}) SendScintilla(SCI_SETKEYWORDS, set - 1, lexer_->keywords(set));
}

void SourceEditor::setDiagnostics(const std::vector<Diagnostic>& diagnostics) {
  messages_.clear();
  for (const Severity severity : severities) {
    SendScintilla(SCI_SETINDICATORCURRENT, indicatorOf(severity));
    SendScintilla(SCI_INDICATORCLEARRANGE, 0, length());
  }
  for (const Diagnostic& diagnostic : diagnostics) {
    const SourceRange& range = diagnostic.range;
    if (range.file != 0 || range.line < 1 || range.line > lines()) continue;
    long start = positionOf(range.line, range.column);
    const long lineEnd = SendScintilla(SCI_GETLINEENDPOSITION, range.line - 1);
    long end = range.endLine > range.line ? lineEnd : positionOf(range.line, range.endColumn);
    if (start == lineEnd) start = std::max(start - 1, positionOf(range.line, 1));
    if (end <= start)
      end = std::max(start + 1, SendScintilla(SCI_WORDENDPOSITION, static_cast<unsigned long>(start), 1L));
    messages_ << toQt(diagnostic.code + ": " + diagnostic.message + "\n" + diagnostic.workaround).trimmed();
    SendScintilla(SCI_SETINDICATORCURRENT, indicatorOf(diagnostic.severity()));
    SendScintilla(SCI_SETINDICATORVALUE, static_cast<long>(messages_.size()));
    SendScintilla(SCI_INDICATORFILLRANGE, start, std::min<long>(end, length()) - start);
  }
}

void SourceEditor::setTraffic(const std::vector<advisor::LineTraffic>& traffic) {
  traffic_.clear();
  SendScintilla(SCI_MARGINTEXTCLEARALL);
  size_t widest = 0;
  for (const advisor::LineTraffic& line : traffic) {
    const heatmap::MarginNote note = heatmap::marginNote(line);
    widest = std::max(widest, note.label.size());
    SendScintilla(SCI_MARGINSETTEXT, line.line - 1, note.label.c_str());
    SendScintilla(SCI_MARGINSETSTYLE, line.line - 1, firstHeatStyle + std::lround(note.heat * (heatLevels - 1)));
    traffic_[line.line] = toQt(note.text);
  }
  // It never narrows, so that the text does not jump while it is typed.
  const int needed = SendScintilla(SCI_TEXTWIDTH, firstHeatStyle, std::string(widest + 1, '0').c_str());
  if (widest > 0 && needed > marginWidth(trafficMargin)) setMarginWidth(trafficMargin, needed);
  marginsChanged();
}

QString SourceEditor::helpAt(int line, int column) const { return helpAt(positionOf(line, column)); }

void SourceEditor::moveCaret(int line, int column) {
  reveal({line});
  SendScintilla(SCI_GOTOPOS, positionOf(line, column));
  lineChosen(line);
}

void SourceEditor::replaceRange(const SourceRange& range, const QByteArray& text) {
  SendScintilla(SCI_SETTARGETRANGE, positionOf(range.line, range.column), positionOf(range.endLine, range.endColumn));
  SendScintilla(SCI_REPLACETARGET, static_cast<uintptr_t>(text.size()), text.constData());
  reveal({range.line});
}

bool SourceEditor::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return CodeView::viewportEvent(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const long nearest = SendScintilla(SCI_POSITIONFROMPOINT, help->x(), help->y());
  const bool isInMargin = help->x() < marginWidth(0) + marginWidth(trafficMargin);
  const QString text =
      isInMargin ? trafficAt(SendScintilla(SCI_LINEFROMPOSITION, nearest) + 1) : helpAt(positionAt(help->pos()));
  QToolTip::showText(help->globalPos(), plainTooltip(text), this);
  return true;
}

long SourceEditor::positionOf(int line, int column) const {
  const int row = std::clamp(line, 1, lines()) - 1;
  const long start = SendScintilla(SCI_POSITIONFROMLINE, row);
  const long end = SendScintilla(SCI_GETLINEENDPOSITION, row);
  const long characters = SendScintilla(SCI_COUNTCHARACTERS, start, end);
  return SendScintilla(SCI_POSITIONRELATIVE, start, std::clamp<long>(column - 1, 0, characters));
}

QString SourceEditor::helpAt(long position) const {
  if (position < 0) return {};
  QStringList found;
  for (const Severity severity : severities)
    if (const long value = SendScintilla(SCI_INDICATORVALUEAT, indicatorOf(severity), position))
      found << messages_.value(value - 1);
  found << intrinsicAt(position);
  return found.join("\n\n").trimmed();
}

QString SourceEditor::intrinsicAt(long position) const {
  const auto wordStart = [this](long at) { return SendScintilla(SCI_WORDSTARTPOSITION, at, 1L); };
  const long start = wordStart(position);
  const long end = SendScintilla(SCI_WORDENDPOSITION, position, 1L);
  const bool isQualified = start >= 2 && text(start - 2, start) == "::";
  const intrinsics::Intrinsic* found =
      isQualified ? intrinsics::find(text(wordStart(start - 2), end).toStdString()) : nullptr;
  if (!found && start < end) found = intrinsics::find(text(start, end).toStdString());
  return found ? toQt(found->usage + "\n" + found->meaning + "\nIn cuTile: " + found->tileForm) : QString();
}

} // namespace tilescope::views
