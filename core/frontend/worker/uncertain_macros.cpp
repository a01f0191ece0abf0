#include "core/frontend/worker/uncertain_macros.h"

#include "core/base/tokens.h"

#include <clang/AST/DeclCXX.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/format.h>

namespace tilescope::frontend {

using namespace clang;

UncertainMacros::UncertainMacros(const ASTContext& ast, const ParseLog& log, SourceMap& sources)
    : manager_(ast.getSourceManager()), conditionals_(log.conditionals.conditionals), sources_(sources),
      uses_(log.conditionals.uses) {
  // A branch that was skipped would have made a macro of these words.
  for (const ParseLog::Word& word : log.words)
    if (const auto found = log.conditionals.deciders.find(word.name); found != log.conditionals.deciders.end())
      uses_.push_back({word.name, manager_.getExpansionLoc(word.location), found->second});

  for (const ParseLog::Error& error : log.errors) {
    const auto mayAvert = [&](const Conditional& around) {
      return around.isUncertain() && around.guard == nullptr && contains(around.range, error.location);
    };
    if (rejection_ == nullptr && error.rejectsBuild && llvm::none_of(conditionals_, mayAvert)) rejection_ = &error;
  }
}

bool UncertainMacros::contains(clang::SourceRange range, SourceLocation location) const {
  const CharSourceRange text = manager_.getExpansionRange(range);
  return range.isValid() && location.isValid() &&
         manager_.isPointWithin(manager_.getExpansionLoc(location), text.getBegin(), text.getEnd());
}

/// The methods of a class count only if they are called, and are then reached by themselves.
bool UncertainMacros::isPartOf(const Decl& declaration, SourceLocation location) const {
  const auto* record = dyn_cast<CXXRecordDecl>(&declaration);
  const auto isInMethod = [&](const Decl* member) {
    const FunctionDecl* method = member->getAsFunction();
    if (method != nullptr && method->getTemplateInstantiationPattern(false) != nullptr)
      method = method->getTemplateInstantiationPattern(false);
    return method != nullptr && contains(method->getSourceRange(), location);
  };
  return contains(declaration.getSourceRange(), location) &&
         (record == nullptr || llvm::none_of(record->decls(), isInMethod));
}

bool UncertainMacros::touches(const Conditional& conditional, const Decl& declaration) const {
  return isPartOf(declaration, conditional.range.getBegin()) || contains(conditional.range, declaration.getBeginLoc());
}

void UncertainMacros::addTests(const Conditional& conditional, Tests& tests, std::set<const Conditional*>& seen) const {
  if (!seen.insert(&conditional).second) return;
  for (const ConditionalLog::Test& test : conditional.tests)
    if (!test.header.empty()) tests.emplace(test.macro, &test);
  for (const int number : conditional.deciders) {
    const Conditional& decider = conditionals_[number];
    const auto testsGuard = [&](const ConditionalLog::Test& test) { return test.macro == decider.guard->getName(); };
    if (decider.guard == nullptr || llvm::any_of(conditional.tests, testsGuard)) addTests(decider, tests, seen);
  }
}

UncertainMacros::Tests UncertainMacros::testsBehind(const Conditional& conditional) const {
  Tests tests;
  std::set<const Conditional*> seen;
  addTests(conditional, tests, seen);
  return tests;
}

bool UncertainMacros::hasOtherVersion(const FunctionDecl& kernel, const std::string& macro) const {
  const std::string name = kernel.getNameAsString();
  const auto namesKernel = [&](StringRef text) {
    return llvm::any_of(tokensOf(text), [&](const tilescope::Token& word) { return word.is(name); });
  };
  return llvm::any_of(conditionals_, [&](const Conditional& conditional) {
    return testsBehind(conditional).contains(macro) && llvm::any_of(conditional.skipped, namesKernel);
  });
}

void UncertainMacros::refuseUndecided(const FunctionDecl& function, const Reach& reach, SourceKernel& kernel) const {
  std::set<const Conditional*> deciding;
  for (const Conditional& conditional : conditionals_)
    if (conditional.hasCode && conditional.guard == nullptr &&
        llvm::any_of(reach, [&](const Decl* reached) { return touches(conditional, *reached); }))
      deciding.insert(&conditional);
  for (const ConditionalLog::Use& use : uses_)
    for (const int number : use.deciders) {
      const Conditional& decider = conditionals_[number];
      if ((decider.guard == nullptr || decider.guard == use.macro) && !deciding.contains(&decider) &&
          llvm::any_of(reach, [&](const Decl* reached) { return isPartOf(*reached, use.location); }))
        deciding.insert(&decider);
    }

  Tests undecided;
  for (const Conditional* conditional : deciding) {
    // With the other outcome there may be no such kernel at all, and then nothing to be wrong about.
    const bool holdsKernel = contains(conditional->range, function.getLocation()) &&
                             contains(conditional->range, function.getEndLoc()) && conditional->guard == nullptr;
    for (const auto& [macro, test] : testsBehind(*conditional))
      if (!holdsKernel || hasOtherVersion(function, macro)) undecided.emplace(macro, test);
  }
  for (const auto& [macro, test] : undecided) {
    kernel.undecidedMacros.push_back(macro);
    kernel.diagnostics.push_back(
        {"E106", sources_.range(test->location),
         fmt::format("'{}' depends on the macro '{}', which may be defined in '{}', a header that was not found",
                     kernel.name, macro, test->header),
         fmt::format("Add the header's folder with -I, give the value with -D {0}=VALUE, or pass -U {0} if the header "
                     "does not define it.",
                     macro)});
  }
}

std::vector<std::string> UncertainMacros::macrosAround(const FunctionDecl& function) const {
  std::vector<std::string> macros;
  for (const Conditional& conditional : conditionals_)
    if (!conditional.skipped.empty() && touches(conditional, function))
      for (const ConditionalLog::Test& test : conditional.tests)
        if (!StringRef(test.macro).starts_with("__TILESCOPE") && !llvm::is_contained(macros, test.macro))
          macros.push_back(test.macro);
  return macros;
}

Diagnostic UncertainMacros::explainFailure(const simt::Op& trap, llvm::ArrayRef<const FunctionDecl*> functions) const {
  Diagnostic failure{"E107", userRange(trap.origins),
                     "this kernel always fails before it stores a result: " + trap.text,
                     "Check the kernel's template arguments, and pass the same -D options as its build does."};
  std::vector<SourceRange> places;
  for (const Origin& origin : trap.origins) {
    places.push_back(origin.range);
    llvm::append_range(places, origin.inlinedAt);
  }
  for (const SourceRange& place : places)
    for (const FunctionDecl* function : functions) {
      const SourceRange whole = sources_.range(function->getSourceRange());
      if (whole.file != place.file || place.line < whole.line || place.line > whole.endLine) continue;
      const std::vector<std::string> macros = macrosAround(*function);
      if (macros.empty()) continue;
      failure.message +=
          fmt::format(". The code of '{}' depends on '{}'", function->getNameAsString(), fmt::join(macros, "' and '"));
      failure.workaround =
          macros.front() == "__CUDA_ARCH__"
              ? "Use --arch to select the architecture that the kernel was written for."
              : fmt::format("Set {} with -D or -U, as the kernel's build does.", fmt::join(macros, " and "));
      return failure;
    }
  return failure;
}

} // namespace tilescope::frontend
