#include "core/frontend/worker/parse_log.h"

#include "core/frontend/worker/known_headers.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>

namespace tilescope::frontend {
namespace {

using namespace clang;

class IncludeWatcher : public PPCallbacks {
public:
  IncludeWatcher(const Preprocessor& preprocessor, ParseLog& log) : preprocessor_(preprocessor), log_(log) {}

  bool FileNotFound(StringRef name) override {
    if (isTorchHeader(name))
      log_.includesTorch = true;
    else if (!isStandardHeader(name))
      log_.missingIncludes.push_back({name.str(), directive()});
    return true;
  }

private:
  /// The end of the include's line: the lexer has just passed it.
  SourceLocation directive() const {
    return static_cast<Lexer*>(preprocessor_.getCurrentFileLexer())->getSourceLocation().getLocWithOffset(-1);
  }

  const Preprocessor& preprocessor_;
  ParseLog& log_;
};

bool isMemorySpace(const Token& token) {
  return token.is(tok::identifier) &&
         llvm::is_contained({"__shared__", "__constant__", "__device__"}, token.getIdentifierInfo()->getName());
}

/// nvcc lets inline PTX write `%laneid` where Clang wants `%%laneid`, so the parser is handed the latter.
void escapeRegisters(Preprocessor& preprocessor, Token& literal) {
  const std::string text = preprocessor.getSpelling(literal);
  std::string escaped;
  for (size_t at = 0; at < text.size(); ++at) {
    escaped += text[at];
    if (text[at] == '%' && (text[at + 1] == '%' || llvm::isAlpha(text[at + 1]))) escaped += '%';
    if (text[at] == '%' && text[at + 1] == '%') ++at;
  }
  if (escaped != text) preprocessor.CreateString(escaped, literal, literal.getLocation(), literal.getLocation());
}

/// Follows the tokens from each `__global__` to the end of the body, and looks back from each `<<<`.
class TokenWatcher {
public:
  TokenWatcher(Preprocessor& preprocessor, ParseLog& log) : preprocessor_(preprocessor), log_(log) {}

  void operator()(const Token& token) {
    if (token.isAnnotation()) return;
    followKernel(token);
    if (token.is(tok::semi)) log_.semicolons.push_back(token.getLocation());
    if (token.is(tok::identifier)) log_.words.push_back({token.getIdentifierInfo(), token.getLocation()});
    if (token.is(tok::kw_alignas) && llvm::any_of(statement_, isMemorySpace))
      log_.lateAlignments.insert(token.getLocation());
    if (token.is(tok::lesslessless)) noteLaunch();
    if (token.is(tok::string_literal) &&
        llvm::any_of(statement_, [](const Token& word) { return word.is(tok::kw_asm); }))
      escapeRegisters(preprocessor_, const_cast<Token&>(token)); // It is the lexer's result, and not yet parsed.
    followDeclarations(token);
    if (token.isOneOf(tok::semi, tok::l_brace, tok::r_brace)) statement_.clear();
    statement_.push_back(token);
  }

private:
  enum class Phase { Outside, Head, Body };

  void followKernel(const Token& token) {
    if (token.is(tok::identifier) && token.getIdentifierInfo()->getName() == "__global__") {
      phase_ = Phase::Head;
      kernel_ = {"", {}, token.getLocation()};
      depth_ = 2; // Within __attribute__((...)).
      angles_ = 0;
      hasParameters_ = false;
    } else if (phase_ == Phase::Head) {
      followHead(token);
    } else if (phase_ == Phase::Body && !token.is(tok::eof)) {
      log_.kernels.back().range.setEnd(token.getLocation());
      depth_ += static_cast<int>(token.is(tok::l_brace)) - static_cast<int>(token.is(tok::r_brace));
      if (depth_ == 0) phase_ = Phase::Outside;
    }
  }

  /// The name is the last identifier that parentheses follow; earlier ones are macros that we do not know.
  void followHead(const Token& token) {
    if (token.is(tok::l_brace) && hasParameters_ && (depth_ == 0 || statement_.back().is(tok::r_paren))) {
      kernel_.range.setEnd(token.getLocation());
      log_.kernels.push_back(kernel_);
      phase_ = Phase::Body;
      depth_ = 1;
      return;
    }
    if (depth_ == 0) {
      if (token.is(tok::semi)) phase_ = Phase::Outside;
      angles_ += token.is(tok::less) ? 1 : token.is(tok::greater) ? -1 : token.is(tok::greatergreater) ? -2 : 0;
      if (angles_ == 0 && token.is(tok::identifier)) candidate_ = token;
      if (angles_ == 0 && token.is(tok::l_paren) &&
          statement_.back().isOneOf(tok::identifier, tok::greater, tok::greatergreater) && candidate_) {
        kernel_.name = candidate_->getIdentifierInfo()->getName().str();
        kernel_.nameLocation = candidate_->getLocation();
        hasParameters_ = true;
      }
    }
    depth_ += static_cast<int>(token.is(tok::l_paren)) - static_cast<int>(token.is(tok::r_paren));
  }

  void followDeclarations(const Token& token) {
    if (token.is(tok::l_brace)) blocks_.emplace_back();
    if (blocks_.empty()) return;
    if (token.is(tok::r_brace)) blocks_.pop_back();
    if (!token.is(tok::semi) || statement_.size() < 3) return;
    const Token& first = statement_[statement_[1].is(tok::kw_static) ? 2 : 1];
    if (first.isOneOf(tok::kw_using, tok::kw_typedef, tok::kw_const, tok::kw_constexpr))
      blocks_.back().emplace_back(statement_.begin() + 1, statement_.end());
    if (first.is(tok::kw_using) && first.getLocation().isMacroID() && statement_[2].is(tok::identifier) &&
        statement_[2].getIdentifierInfo()->isStr("scalar_t"))
      log_.dispatchedTypes.insert(spell(blocks_.back().back()));
  }

  ParseLog::Tokens spell(llvm::ArrayRef<Token> tokens) const {
    ParseLog::Tokens spelled;
    for (const Token& token : tokens) spelled.push_back(preprocessor_.getSpelling(token));
    return spelled;
  }

  void noteLaunch() {
    int angles = 0;
    for (const Token& token : llvm::reverse(statement_)) {
      if (angles == 0 && token.is(tok::identifier)) {
        ParseLog::TemplateLaunch launch{spell({&token, &statement_.back() + 1}), token.getLocation()};
        for (const auto& block : blocks_)
          for (const std::vector<Token>& declaration : block) launch.declarations.push_back(spell(declaration));
        return log_.templateLaunches.push_back(std::move(launch));
      }
      angles += token.is(tok::greater) ? 1 : token.is(tok::greatergreater) ? 2 : token.is(tok::less) ? -1 : 0;
      if (angles == 0 && !token.is(tok::less)) return;
    }
  }

  Preprocessor& preprocessor_;
  ParseLog& log_;
  std::vector<Token> statement_;
  std::vector<std::vector<std::vector<Token>>>
      blocks_; ///< For each open brace, the declarations that a launch may use.
  Phase phase_ = Phase::Outside;
  ParseLog::KernelText kernel_;
  std::optional<Token> candidate_;
  int depth_ = 0;
  int angles_ = 0;
  bool hasParameters_ = false;
};

} // namespace

void watchPreprocessor(Preprocessor& preprocessor, ParseLog& log) {
  preprocessor.addPPCallbacks(std::make_unique<IncludeWatcher>(preprocessor, log));
  preprocessor.setTokenWatcher(TokenWatcher(preprocessor, log));
}

} // namespace tilescope::frontend
