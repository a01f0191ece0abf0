#pragma once

#include "core/frontend/frontend.h"
#include "core/frontend/worker/damage.h"

namespace tilescope::frontend {

/// Finds out whether a kernel depends on macros that its real build may set otherwise. See ConditionalLog.
class UncertainMacros {
public:
  UncertainMacros(const clang::ASTContext& ast, const ParseLog& log, SourceMap& sources);

  /// The first `#error`, or its like, that no missing header may avert; or null.
  const ParseLog::Error* rejection() const { return rejection_; }
  /// Gives the kernel E106 for each macro that decides something in its reach, and that a missing header may define.
  void refuseUndecided(const clang::FunctionDecl& function, const Reach& reach, SourceKernel& kernel) const;
  /// E107 for a trap that no thread escapes, with the macros that leave code out of the functions around it.
  Diagnostic explainFailure(const simt::Op& trap, llvm::ArrayRef<const clang::FunctionDecl*> functions) const;

private:
  using Conditional = ConditionalLog::Conditional;
  /// For each macro, its first uncertain test.
  using Tests = std::map<std::string, const ConditionalLog::Test*>;

  bool contains(clang::SourceRange range, clang::SourceLocation location) const;
  bool isPartOf(const clang::Decl& declaration, clang::SourceLocation location) const;
  bool touches(const Conditional& conditional, const clang::Decl& declaration) const;
  void addTests(const Conditional& conditional, Tests& tests, std::set<const Conditional*>& seen) const;
  Tests testsBehind(const Conditional& conditional) const;
  bool hasOtherVersion(const clang::FunctionDecl& kernel, const std::string& macro) const;
  std::vector<std::string> macrosAround(const clang::FunctionDecl& function) const;

  const clang::SourceManager& manager_;
  const std::vector<Conditional>& conditionals_;
  SourceMap& sources_;
  std::vector<ConditionalLog::Use> uses_;
  const ParseLog::Error* rejection_ = nullptr;
};

} // namespace tilescope::frontend
