#pragma once

#include <clang/Basic/IdentifierTable.h>
#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/DenseMap.h>

#include <set>

namespace clang {
class Preprocessor;
} // namespace clang

namespace tilescope::frontend {

/// Records the preprocessor's conditionals, and which of them decided each macro. After `#include "config.h"` was not
/// found, `#ifndef SCALE` is *uncertain*, because the header may define SCALE. So is every macro that is defined in any
/// branch of that conditional, and every conditional that tests such a macro.
struct ConditionalLog {
  struct Test {
    std::string macro;
    clang::SourceLocation location;
    std::string header; ///< If the macro is undefined: a missing header that may define it.
  };
  struct Conditional {
    clang::SourceRange range; ///< From `#if` to `#endif`.
    std::vector<Test> tests;
    std::set<int> deciders; ///< The uncertain conditionals that decided the macros which it tests.
    std::vector<llvm::StringRef> skipped;
    /// Of an include guard, its macro. Whoever defines that one also declares what the guard encloses.
    const clang::IdentifierInfo* guard = nullptr;
    bool hasCode = false; ///< It is uncertain, and encloses more than definitions of macros and pragmas.

    bool isUncertain() const;
  };
  /// An expansion of a macro that uncertain conditionals decided.
  struct Use {
    const clang::IdentifierInfo* macro;
    clang::SourceLocation location;
    std::set<int> deciders;
  };

  std::vector<Conditional> conditionals;
  std::vector<Use> uses;
  /// For each macro, the uncertain conditionals that define it or would, at the end of the file.
  llvm::DenseMap<const clang::IdentifierInfo*, std::set<int>> deciders;
  /// Names in a condition that were no macros. Clang tells of these only by a warning.
  std::vector<std::pair<const clang::IdentifierInfo*, clang::SourceLocation>> unknownNames;

  bool hasUncertainty() const;
};

/// The macros in `undefines` are known to be undefined.
void watchConditionals(clang::Preprocessor& preprocessor, const std::vector<std::string>& undefines,
                       ConditionalLog& log);

} // namespace tilescope::frontend
