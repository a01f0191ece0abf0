#include "views/cutile/cutile_panel.h"

#include <QLabel>
#include <QStackedLayout>
#include <QVBoxLayout>
#include <Qsci/qscilexerpython.h>

namespace tilescope::views {
namespace {

class TileLexer : public QsciLexerPython {
public:
  using QsciLexerPython::QsciLexerPython;

  const char* keywords(int set) const override {
    return set == 2 ? "ct range min max int float True False" : QsciLexerPython::keywords(set);
  }
};

QString refusalText(const std::vector<Diagnostic>& diagnostics) {
  const Diagnostic* error = firstError(diagnostics);
  if (!error) return {};
  QString text = toQt(error->code);
  if (error->range.file == 0 && error->range.line > 0) text += QString(", line %1").arg(error->range.line);
  text += ": " + toQt(error->message);
  return error->wayRound.empty() ? text : text + "\n\n" + toQt(error->wayRound);
}

} // namespace

class CuTilePanel::PythonView : public CodeView {
public:
  explicit PythonView(CuTilePanel* panel) : CodeView(panel), panel_(panel), lexer_(new TileLexer(this)) {
    setObjectName("python");
    setAccessibleName("cuTile Python");
    setReadOnly(true);
    SendScintilla(SCI_SETUNDOCOLLECTION, 0);
    colour();
  }

  /// Stale code is grey.
  void setCode(const std::string& code, bool isStale) {
    replaceBytes(QByteArray::fromStdString(code));
    if (std::exchange(isStale_, isStale) != isStale) colour();
  }

private:
  void caretChosen(int line) override {
    if (line <= std::ssize(panel_->sourceLines_)) panel_->selection_.select(panel_->sourceLines_[line - 1], panel_);
  }

  void colour() {
    if (isStale_) return useLexer(lexer_, {}, theme.comment);
    useLexer(lexer_,
             {{TileLexer::Keyword, theme.keyword},
              {TileLexer::Decorator, theme.keyword},
              {TileLexer::HighlightedIdentifier, theme.builtin},
              {TileLexer::FunctionMethodName, theme.builtin},
              {TileLexer::Number, theme.literal},
              {TileLexer::DoubleQuotedString, theme.literal},
              {TileLexer::DoubleQuotedFString, theme.literal},
              {TileLexer::SingleQuotedString, theme.literal},
              {TileLexer::Comment, theme.comment},
              {TileLexer::TripleDoubleQuotedString, theme.comment}},
             theme.text);
  }

  CuTilePanel* panel_;
  TileLexer* lexer_;
  bool isStale_ = false;
};

CuTilePanel::CuTilePanel(Selection& selection, QWidget* parent)
    : QWidget(parent), selection_(selection), summary_(plainLabel(this, "summary")), code_(new PythonView(this)),
      pages_(new QStackedLayout) {
  summary_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  pages_->addWidget(code_);
  pages_->addWidget(buildNotice());
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addLayout(pages_, 1);
  layout->addWidget(summary_);
  setFocusProxy(code_);

  connect(&selection, &Selection::changed, this, [this](const QObject* chooser) { light(chooser != this); });
}

QWidget* CuTilePanel::buildNotice() {
  auto* notice = new QWidget(this);
  notice->setAutoFillBackground(true);
  notice->setBackgroundRole(QPalette::Base);
  noticeTitle_ = plainLabel(notice, "noticeTitle");
  QFont large = font();
  large.setPointSizeF(large.pointSizeF() * 1.35);
  large.setBold(true);
  noticeTitle_->setFont(large);
  noticeText_ = plainLabel(notice, "noticeText");
  noticeText_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  auto* layout = new QVBoxLayout(notice);
  layout->setContentsMargins(32, 24, 32, 24);
  layout->setSpacing(12);
  layout->addStretch(1);
  layout->addWidget(noticeTitle_);
  layout->addWidget(noticeText_);
  layout->addStretch(2);
  return notice;
}

void CuTilePanel::present(const Conversion* conversion, const KernelResult* kernel, Freshness freshness) {
  const bool hasCode = kernel && kernel->isConverted();
  sourceLines_.clear();
  pages_->setCurrentIndex(hasCode ? 0 : 1);
  summary_->setVisible(hasCode);
  if (!hasCode) return showNotice(conversion, kernel, freshness);

  const Theme theme = currentTheme();
  const Status status = statusOf(kernel, freshness);
  summary_->setText(toQt(describeConversion(*kernel)) + "\n" + status.detail);
  summary_->setStyleSheet(
      QString("background: %1; padding: 6px 10px;").arg(theme.wash(theme.colourOf(status.tone)).name()));

  code_->setCode(conversion->code, isStale(freshness));
  if (!isStale(freshness)) sourceLines_ = conversion->sourceLines;
  kernelLines_ = {kernel->firstLine, kernel->lastLine};
  if (std::exchange(shownKernel_, conversion->files.front() + kernel->fullName()) != shownKernel_)
    code_->setFirstVisibleLine(code_->SendScintilla(CodeView::SCI_VISIBLEFROMDOCLINE, kernel->firstLine - 1));
  light(false);
}

void CuTilePanel::showNotice(const Conversion* conversion, const KernelResult* kernel, Freshness freshness) {
  shownKernel_.clear();
  code_->setCode("", false);
  const QString fault = conversion ? refusalText(kernel ? kernel->diagnostics : conversion->diagnostics) : QString();
  if (freshness == Freshness::Converting) {
    noticeTitle_->setText("Converting…");
    noticeText_->clear();
  } else if (kernel) {
    noticeTitle_->setText(toQt(kernel->fullName()) + " was not converted");
    noticeText_->setText(fault);
  } else {
    noticeTitle_->setText("No kernel yet");
    noticeText_->setText(fault.isEmpty() ? "Type or paste a __global__ function, and its cuTile appears here." : fault);
  }
}

void CuTilePanel::light(bool scroll) {
  std::vector<int> lit;
  std::vector<int> inKernel; // Instantiations of a template share source lines; scroll to the chosen one.
  for (int line = 1; line <= std::ssize(sourceLines_); ++line) {
    if (std::ranges::none_of(sourceLines_[line - 1], [&](int source) { return selection_.contains(source); })) continue;
    lit.push_back(line);
    if (line >= kernelLines_.first && line <= kernelLines_.second) inKernel.push_back(line);
  }
  code_->lightLines(lit);
  if (scroll) code_->reveal(inKernel.empty() ? lit : inKernel);
}

} // namespace tilescope::views
