#pragma once

#include "core/base/source.h"

#include <stdexcept>
#include <string>
#include <string_view>

namespace tilescope {

enum class Severity { Error, Warning, Info };

struct Diagnostic {
  std::string code; ///< "E102"; the letter gives the severity.
  SourceRange range;
  std::string message;
  std::string workaround; ///< What the user can do about it; may be empty.

  Severity severity() const;
  bool operator==(const Diagnostic&) const = default;
};

std::string_view severityName(Severity severity);

/// Thrown inside core when a kernel cannot be converted. The converter turns it into a diagnostic.
class Refusal : public std::runtime_error {
public:
  explicit Refusal(Diagnostic diagnostic);
  const Diagnostic& diagnostic() const { return diagnostic_; }

private:
  Diagnostic diagnostic_;
};

/// Our own bug: a broken invariant. The converter reports it as E500.
class InternalError : public std::logic_error {
public:
  using std::logic_error::logic_error;
};

/// Throws a Refusal with E102.
[[noreturn]] void refuse(const Origins& where, std::string message, std::string workaround);

} // namespace tilescope
