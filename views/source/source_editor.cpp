#include "views/source/source_editor.h"

#include "views/common/status.h"

#include <QHelpEvent>
#include <QToolTip>
#include <Qsci/qscilexercpp.h>

namespace tilescope::views {
namespace {

constexpr Severity severities[] = {Severity::Error, Severity::Warning, Severity::Info};

int indicatorOf(Severity severity) { return QsciScintillaBase::INDIC_CONTAINER + static_cast<int>(severity); }

class CudaLexer : public QsciLexerCPP {
public:
  using QsciLexerCPP::QsciLexerCPP;

  const char* keywords(int set) const override {
    if (set == 1) return keywords_.constData();
    if (set != 2) return nullptr;
    return "threadIdx blockIdx blockDim gridDim warpSize __syncthreads __syncthreads_count __syncthreads_and "
           "__syncthreads_or __syncwarp __threadfence __threadfence_block __shfl_sync __shfl_up_sync __shfl_down_sync "
           "__shfl_xor_sync __ballot_sync __any_sync __all_sync __activemask __ldg atomicAdd atomicSub atomicMin "
           "atomicMax atomicAnd atomicOr atomicXor atomicExch atomicCAS atomicInc atomicDec";
  }

  // Which branch of an #if is live is for the compiler to say; the lexer knows neither -D nor __CUDA_ARCH__.
  void refreshProperties() override {
    QsciLexerCPP::refreshProperties();
    Q_EMIT propertyChanged("lexer.cpp.track.preprocessor", "0");
  }

private:
  QByteArray keywords_ =
      QByteArray(QsciLexerCPP::keywords(1)) +
      " constexpr nullptr decltype static_assert alignas __global__ __device__ __host__ __shared__ __constant__ "
      "__restrict__ __forceinline__ __launch_bounds__ size_t int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t "
      "uint64_t half __half half2 __nv_bfloat16 dim3 float2 float3 float4 double2 int2 int3 int4 uint2 uint4 uchar4";
};

} // namespace

SourceEditor::SourceEditor(const QByteArray& text, Selection& selection, QWidget* parent)
    : CodeView(parent), selection_(selection) {
  setAccessibleName("CUDA source");
  useLexer(new CudaLexer(this),
           {{CudaLexer::Keyword, theme.keyword},
            {CudaLexer::PreProcessor, theme.keyword},
            {CudaLexer::KeywordSet2, theme.builtin},
            {CudaLexer::Number, theme.literal},
            {CudaLexer::DoubleQuotedString, theme.literal},
            {CudaLexer::SingleQuotedString, theme.literal},
            {CudaLexer::Comment, theme.comment},
            {CudaLexer::CommentLine, theme.comment},
            {CudaLexer::CommentDoc, theme.comment},
            {CudaLexer::CommentLineDoc, theme.comment}},
           theme.text);
  setAutoIndent(true);
  setIndentationsUseTabs(false);
  setIndentationWidth(2);
  setEolMode(text.contains("\r\n") ? EolWindows : EolUnix);
  for (const Severity severity : severities) {
    indicatorDefine(SquigglePixmapIndicator, indicatorOf(severity));
    setIndicatorForegroundColor(theme.colourOf(toneOf(severity)), indicatorOf(severity));
  }
  replaceBytes(text);
  SendScintilla(SCI_EMPTYUNDOBUFFER);

  connect(&selection, &Selection::changed, this, [this](const QObject* chooser) {
    if (isHidden()) return;
    light();
    if (chooser != this) reveal(selection_.lines());
  });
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
    messages_ << toQt(diagnostic.code + ": " + diagnostic.message + "\n" + diagnostic.wayRound).trimmed();
    SendScintilla(SCI_SETINDICATORCURRENT, indicatorOf(diagnostic.severity()));
    SendScintilla(SCI_SETINDICATORVALUE, static_cast<long>(messages_.size()));
    SendScintilla(SCI_INDICATORFILLRANGE, start, std::min<long>(end, length()) - start);
  }
}

void SourceEditor::setLinkedLines(std::set<int> lines) {
  linkedLines_ = std::move(lines);
  light();
}

QString SourceEditor::messagesAt(int line, int column) const { return messagesAt(positionOf(line, column)); }

void SourceEditor::moveCaret(int line, int column) {
  reveal({line});
  SendScintilla(SCI_GOTOPOS, positionOf(line, column));
  selection_.select({line}, this);
}

bool SourceEditor::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return CodeView::viewportEvent(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const long position = SendScintilla(SCI_CHARPOSITIONFROMPOINTCLOSE, help->x(), help->y());
  QToolTip::showText(help->globalPos(), position < 0 ? QString() : plainTooltip(messagesAt(position)), this);
  return true;
}

long SourceEditor::positionOf(int line, int column) const {
  const int row = std::clamp(line, 1, lines()) - 1;
  return std::min(SendScintilla(SCI_POSITIONFROMLINE, row) + std::max(column, 1) - 1,
                  SendScintilla(SCI_GETLINEENDPOSITION, row));
}

QString SourceEditor::messagesAt(long position) const {
  QStringList found;
  for (const Severity severity : severities)
    if (const long value = SendScintilla(SCI_INDICATORVALUEAT, indicatorOf(severity), position))
      found << messages_.value(value - 1);
  return found.join('\n');
}

void SourceEditor::light() {
  std::vector<int> lit = selection_.lines();
  std::erase_if(lit, [&](int line) { return !linkedLines_.contains(line); });
  lightLines(lit);
}

} // namespace tilescope::views
