#include "core/frontend/worker/conditional_log.h"

#include "core/base/tokens.h"
#include "core/frontend/worker/condition_value.h"
#include "core/frontend/worker/known_headers.h"

#include <clang/Lex/Preprocessor.h>

namespace tilescope::frontend {
namespace {

using namespace clang;
using Conditional = ConditionalLog::Conditional;

/// Whether a macro is empty, or only says where and how a function is compiled.
bool saysNothing(const MacroInfo& macro) {
  return llvm::all_of(macro.tokens(), [](const clang::Token& token) {
    return token.getIdentifierInfo() != nullptr &&
           llvm::is_contained(
               {"__host__", "__device__", "__forceinline__", "__inline__", "inline", "__restrict__", "__restrict"},
               token.getIdentifierInfo()->getName());
  });
}

class ConditionalWatcher : public PPCallbacks {
public:
  ConditionalWatcher(Preprocessor& preprocessor, const std::vector<std::string>& undefines, ConditionalLog& log)
      : preprocessor_(preprocessor), undefines_(undefines), log_(log) {}

  bool FileNotFound(StringRef name) override {
    missing_.push_back(name.str());
    return false;
  }
  void HasInclude(SourceLocation, StringRef name, bool, OptionalFileEntryRef file,
                  SrcMgr::CharacteristicKind) override {
    if (!file) missing_.push_back(name.str());
  }

  void If(SourceLocation at, clang::SourceRange, ConditionValueKind) override {
    open(at);
    takeTests(conditionAfter(at));
  }
  void Ifdef(SourceLocation at, const clang::Token& name, const MacroDefinition& macro) override {
    Defined(name, macro, {});
    open(at);
    takeTests();
  }
  void Ifndef(SourceLocation at, const clang::Token& name, const MacroDefinition& macro) override {
    Ifdef(at, name, macro);
  }
  void Elif(SourceLocation at, clang::SourceRange, ConditionValueKind, SourceLocation) override {
    takeTests(conditionAfter(at));
  }
  using PPCallbacks::Elifdef, PPCallbacks::Elifndef;
  void Elifdef(SourceLocation, const clang::Token& name, const MacroDefinition& macro) override {
    Defined(name, macro, {});
    takeTests();
  }
  void Elifndef(SourceLocation at, const clang::Token& name, const MacroDefinition& macro) override {
    Elifdef(at, name, macro);
  }
  void Else(SourceLocation, SourceLocation) override { takeTests(); }
  void Endif(SourceLocation end, SourceLocation) override {
    if (open_.empty()) return;
    latest_ = open_.back();
    open_.pop_back();
    log_.conditionals[latest_].range.setEnd(end);
    if (log_.conditionals[latest_].isUncertain()) readAllBranches(latest_);
  }
  /// This follows the directive at which skipping ends.
  void SourceRangeSkipped(clang::SourceRange range, SourceLocation) override {
    if (latest_ < 0) return;
    log_.conditionals[latest_].skipped.push_back(textOf(range));
    log_.conditionals[latest_].guard = nullptr;
  }

  void Defined(const clang::Token& name, const MacroDefinition& macro, clang::SourceRange) override {
    test(*name.getIdentifierInfo(), name.getLocation(), static_cast<bool>(macro));
  }
  void MacroExpands(const clang::Token& name, const MacroDefinition&, clang::SourceRange, const MacroArgs*) override {
    const IdentifierInfo* macro = name.getIdentifierInfo();
    if (preprocessor_.isParsingIfOrElifDirective())
      test(*macro, name.getLocation(), true);
    else if (const auto found = log_.deciders.find(macro); found != log_.deciders.end())
      log_.uses.push_back({macro, fileLocation(name.getLocation()), found->second});
  }
  void MacroDefined(const clang::Token& name, const MacroDirective* directive) override {
    const IdentifierInfo* macro = name.getIdentifierInfo();
    const MacroInfo& definition = *directive->getMacroInfo();
    const bool isOne = definition.getNumTokens() == 1 && preprocessor_.getSpelling(definition.tokens()[0]) == "1";
    if (Conditional* around = open_.empty() ? nullptr : &log_.conditionals[open_.back()];
        around != nullptr && around->tests.size() == 1 && around->tests[0].macro == macro->getName() &&
        around->skipped.empty() && definition.isObjectLike() && (isOne || saysNothing(definition))) {
      around->guard = macro;
      if (!isOne) around->tests[0].header.clear();
    }
    decide(macro);
  }
  void MacroUndefined(const clang::Token& name, const MacroDefinition&, const MacroDirective*) override {
    missingWhenUndefined_[name.getIdentifierInfo()] = missing_.size();
    decide(name.getIdentifierInfo());
  }

private:
  SourceLocation fileLocation(SourceLocation location) const {
    return preprocessor_.getSourceManager().getExpansionLoc(location);
  }
  StringRef textOf(clang::SourceRange range) const {
    return Lexer::getSourceText(CharSourceRange::getCharRange(range), preprocessor_.getSourceManager(),
                                preprocessor_.getLangOpts());
  }

  /// The rest of a directive's line. Clang's range of a condition may start inside a macro.
  StringRef conditionAfter(SourceLocation keyword) const {
    const auto [file, offset] = preprocessor_.getSourceManager().getDecomposedLoc(keyword);
    const StringRef rest = preprocessor_.getSourceManager().getBufferData(file).substr(offset).ltrim("eilf");
    size_t end = rest.find('\n');
    while (end != StringRef::npos && rest.take_front(end).rtrim('\r').ends_with("\\")) end = rest.find('\n', end + 1);
    return rest.take_front(end);
  }

  void test(const IdentifierInfo& macro, SourceLocation location, bool isDefined) {
    ConditionalLog::Test& made = next_.tests.emplace_back(macro.getName().str(), fileLocation(location));
    if (const auto found = log_.deciders.find(&macro); found != log_.deciders.end())
      next_.deciders.insert(found->second.begin(), found->second.end());
    if (!isDefined && !llvm::is_contained(undefines_, made.macro))
      for (const std::string& header : llvm::drop_begin(missing_, missingWhenUndefined_.lookup(&macro)))
        if (made.header.empty() && mayDefine(header, made.macro)) made.header = header;
    if (made.header.empty() && !log_.deciders.contains(&macro)) certain_[made.macro] = isDefined;
  }

  void open(SourceLocation at) {
    open_.push_back(static_cast<int>(log_.conditionals.size()));
    log_.conditionals.push_back({at});
  }

  /// Clang evaluates a condition before it tells of its directive.
  void takeTests(StringRef condition = {}) {
    for (const auto& [name, location] : std::exchange(log_.unknownNames, {})) test(*name, location, false);
    Conditional tested = std::exchange(next_, {});
    if (const auto certain = std::exchange(certain_, {}); tested.isUncertain() && settledValue(condition, certain)) {
      tested.deciders.clear();
      for (ConditionalLog::Test& each : tested.tests) each.header.clear();
    }
    if (open_.empty()) return;
    latest_ = open_.back();
    llvm::append_range(log_.conditionals[latest_].tests, tested.tests);
    log_.conditionals[latest_].deciders.merge(tested.deciders);
  }

  void decide(const IdentifierInfo* macro) {
    bool isCertain = true;
    for (const int number : open_)
      if (log_.conditionals[number].isUncertain()) {
        log_.deciders[macro].insert(number);
        isCertain = false;
      }
    if (isCertain) log_.deciders.erase(macro);
  }

  void readAllBranches(int number) {
    Conditional& conditional = log_.conditionals[number];
    const std::vector<tilescope::Token> words = withoutComments(tokensOf(textOf(conditional.range)));
    bool isInDirective = true;
    for (size_t at = 1; at + 1 < words.size(); ++at) {
      const std::string_view gap(words[at - 1].text.end(), words[at].text.begin());
      if (gap.find('\n') != std::string_view::npos && !words[at - 1].is("\\")) isInDirective = words[at].is("#");
      const bool isDirective = words[at - 1].is("#");
      conditional.hasCode |= !isInDirective || (isDirective && words[at].is("include"));
      if (isDirective && (words[at].is("define") || words[at].is("undef")))
        log_.deciders[preprocessor_.getIdentifierInfo(words[at + 1].text)].insert(number);
    }
  }

  Preprocessor& preprocessor_;
  const std::vector<std::string>& undefines_;
  ConditionalLog& log_;
  std::vector<std::string> missing_;
  llvm::DenseMap<const IdentifierInfo*, size_t> missingWhenUndefined_;
  std::vector<int> open_;
  int latest_ = -1;
  Conditional next_;
  std::map<std::string, bool>
      certain_; ///< Whether each macro that it tests is defined, for those that are not uncertain.
};

} // namespace

bool ConditionalLog::Conditional::isUncertain() const {
  return !deciders.empty() || llvm::any_of(tests, [](const Test& test) { return !test.header.empty(); });
}

bool ConditionalLog::hasUncertainty() const { return std::ranges::any_of(conditionals, &Conditional::isUncertain); }

void watchConditionals(Preprocessor& preprocessor, const std::vector<std::string>& undefines, ConditionalLog& log) {
  preprocessor.addPPCallbacks(std::make_unique<ConditionalWatcher>(preprocessor, undefines, log));
}

} // namespace tilescope::frontend
