#include "views/common/listing_view.h"

#include <Qsci/qscilexercpp.h>
#include <Qsci/qscilexerpython.h>

#include <algorithm>

namespace tilescope::views {
namespace {

constexpr int changeMarker = 1;
constexpr int changeMargin = 1;
constexpr int foldMargin = 2;

class TileLexer : public QsciLexerPython {
public:
  using QsciLexerPython::QsciLexerPython;

  const char* keywords(int set) const override {
    return set == 2 ? "ct range min max int float True False" : QsciLexerPython::keywords(set);
  }
};

class IrLexer : public QsciLexerCPP {
public:
  using QsciLexerCPP::QsciLexerCPP;

  const char* keywords(int set) const override {
    if (set == 1)
      return "kernel entry func function param symbol buffer thread_model axis parallel_region assume requires if else "
             "for loop while exit_unless yield when";
    return set == 2 ? "load store gather scatter atomic barrier warp_barrier sync index scan contract at reduce mma"
                    : nullptr;
  }
};

} // namespace

ListingView::ListingView(Language language, QWidget* parent) : CodeView(parent) {
  setReadOnly(true);
  SendScintilla(SCI_SETUNDOCOLLECTION, 0);
  markerDefine(FullRectangle, changeMarker);
  setMarginType(changeMargin, TextMargin);
  setMarginMarkerMask(changeMargin, 1 << changeMarker);
  if (language == Language::Ir) {
    setMarginWidth(changeMargin, 4);
    useLexer(new IrLexer(this), {{IrLexer::Keyword}, {IrLexer::KeywordSet2}, {IrLexer::DoubleQuotedString}, {}});
    return;
  }
  useLexer(new TileLexer(this), {{TileLexer::Keyword, TileLexer::Decorator},
                                 {TileLexer::HighlightedIdentifier, TileLexer::FunctionMethodName},
                                 {TileLexer::Number, TileLexer::DoubleQuotedString, TileLexer::DoubleQuotedFString,
                                  TileLexer::SingleQuotedString},
                                 {TileLexer::Comment, TileLexer::TripleDoubleQuotedString}});
}

bool ListingView::setListing(std::string_view text, std::shared_ptr<const SourceLines> sourceLines) {
  sourceLines_ = std::move(sourceLines);
  const QByteArray wanted = QByteArray::fromRawData(text.data(), text.size());
  if (wanted == bytes()) return false;
  replaceBytes(wanted);
  return true;
}

std::vector<int> ListingView::sourcesOf(int line) const {
  return line >= 1 && line <= std::ssize(*sourceLines_) ? (*sourceLines_)[line - 1] : std::vector<int>();
}

std::vector<int> ListingView::linesFor(const std::vector<int>& sources) const {
  std::vector<int> found;
  for (int line = 1; line <= std::ssize(*sourceLines_); ++line) {
    const std::vector<int>& own = (*sourceLines_)[line - 1];
    if (!own.empty() && std::ranges::find_first_of(own, sources) != own.end()) found.push_back(line);
  }
  return found;
}

void ListingView::markChanges(const std::vector<int>& lines, Tone tone) {
  markerDeleteAll(changeMarker);
  setMarkerBackgroundColor(currentTheme().colourOf(tone), changeMarker);
  for (const int line : lines) markerAdd(line - 1, changeMarker);
}

void ListingView::scrollToLine(int line) { setFirstVisibleLine(SendScintilla(SCI_VISIBLEFROMDOCLINE, line - 1)); }

void ListingView::foldAllBut(const std::vector<LineSpan>& shown) {
  if (folding() == NoFoldStyle) {
    setFolding(PlainFoldStyle, foldMargin);
    SendScintilla(SCI_SETPROPERTY, "fold", "0"); // The lexer would fold by indentation.
    SendScintilla(SCI_SETFOLDFLAGS, 0);
    SendScintilla(SCI_SETENDATLASTLINE, 0); // So that a short kernel too can stand at the top.
    SendScintilla(SCI_FOLDDISPLAYTEXTSETSTYLE, SC_FOLDDISPLAYTEXT_BOXED);
    onThemeChange(this, [this] {
      const Theme theme = currentTheme();
      setFoldMarginColors(theme.paper, theme.paper);
      for (const int marker : {SC_MARKNUM_FOLDER, SC_MARKNUM_FOLDEROPEN}) {
        SendScintilla(SCI_MARKERDEFINE, marker, marker == SC_MARKNUM_FOLDER ? SC_MARK_ARROW : SC_MARK_ARROWDOWN);
        SendScintilla(SCI_MARKERSETFORE, marker, theme.muted);
        SendScintilla(SCI_MARKERSETBACK, marker, theme.muted);
      }
      SendScintilla(SCI_STYLESETFORE, STYLE_FOLDDISPLAYTEXT, theme.muted);
      SendScintilla(SCI_STYLESETBACK, STYLE_FOLDDISPLAYTEXT, theme.panel);
    });
  }
  // Announcing each line's new level would take most of the time.
  const long announced = SendScintilla(SCI_GETMODEVENTMASK);
  SendScintilla(SCI_SETMODEVENTMASK, 0);
  SendScintilla(SCI_SHOWLINES, 0, lines() - 1);
  int next = 1;
  for (const LineSpan& span : shown) {
    fold({next, span.first - 1});
    for (int line = span.first; line <= span.last; ++line) SendScintilla(SCI_SETFOLDLEVEL, line - 1, SC_FOLDLEVELBASE);
    next = span.last + 1;
  }
  fold({next, lines()});
  SendScintilla(SCI_SETMODEVENTMASK, announced);
}

void ListingView::fold(LineSpan lines) {
  // Blank lines at either end stay.
  LineSpan folded = lines;
  const auto isBlank = [&](int line) { return lineLength(line - 1) <= 1; };
  while (folded.first < folded.last && isBlank(folded.first)) ++folded.first;
  while (folded.first < folded.last && isBlank(folded.last)) --folded.last;
  for (int line = lines.first; line <= lines.last; ++line) {
    const bool isInside = line > folded.first && line <= folded.last;
    const bool isHeader = line == folded.first && line < folded.last;
    SendScintilla(SCI_SETFOLDLEVEL, line - 1, SC_FOLDLEVELBASE + (isHeader ? SC_FOLDLEVELHEADERFLAG : int{isInside}));
  }
  if (folded.first >= folded.last) return;
  const QByteArray label = QString("+%L1").arg(folded.last - folded.first).toUtf8();
  SendScintilla(SCI_SETFOLDEXPANDED, folded.first - 1, 1);
  SendScintilla(SCI_TOGGLEFOLDSHOWTEXT, folded.first - 1, label.constData());
}

} // namespace tilescope::views
