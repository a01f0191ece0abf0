#pragma once

#include "core/base/diagnostic.h"
#include "core/frontend/worker/parse_log.h"
#include "core/frontend/worker/source_map.h"

#include <map>
#include <set>
#include <span>

namespace tilescope::frontend {

/// The declarations that one kernel depends on.
using Reach = llvm::DenseSet<const clang::Decl*>;

/// Finds out whether Clang's errors have touched a kernel. Clang repairs what it can in silence: an unknown type
/// becomes `int`, a broken statement vanishes, a broken overload is passed over.
class Damage {
public:
  Damage(const clang::ASTContext& ast, const ParseLog& log, SourceMap& sources);

  /// Throws a Refusal if the function, or a type, constant or overload that it names, holds an error. The bodies of
  /// the functions that it calls are left for when they are inlined, unless they can give constants.
  void inspect(const clang::FunctionDecl& function, const Origin& call, Reach& reach);
  /// Why Clang made no kernel of this text.
  Diagnostic explainDropped(const ParseLog::KernelText& text);
  /// A missing include may have defined a macro that the kernel's code depends on.
  std::vector<Diagnostic> macroWarnings(const Reach& reach, const clang::Preprocessor& preprocessor);
  /// Whether a refusal has already told of this error.
  bool wasReported(const ParseLog::Error& error) const { return reported_.contains(&error); }

private:
  class Walker;

  bool isBefore(clang::SourceLocation left, clang::SourceLocation right) const;
  std::span<const ParseLog::Error* const> errorsWithin(clang::SourceRange range) const;
  /// For a class, errors in its methods do not count.
  const ParseLog::Error* errorIn(const clang::Decl& declaration) const;
  clang::SourceLocation statementEnd(clang::SourceLocation location) const;
  const std::vector<const clang::FunctionDecl*>& brokenFunctions(const clang::DeclContext& scope);
  Diagnostic describe(const ParseLog::Error& error, const clang::NamedDecl* culprit, SourceRange use);

  const clang::ASTContext& ast_;
  const ParseLog& log_;
  SourceMap& sources_;
  std::vector<const ParseLog::Error*> errors_; ///< In source order.
  std::set<const ParseLog::Error*> reported_;
  std::map<const clang::DeclContext*, std::vector<const clang::FunctionDecl*>> brokenFunctions_;
};

} // namespace tilescope::frontend
