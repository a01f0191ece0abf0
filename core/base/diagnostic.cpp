#include "core/base/diagnostic.h"

namespace tilescope {

Severity Diagnostic::severity() const {
  if (code.starts_with('W')) return Severity::Warning;
  return code.starts_with('I') ? Severity::Info : Severity::Error;
}

std::string_view severityName(Severity severity) {
  switch (severity) {
  case Severity::Error: return "error";
  case Severity::Warning: return "warning";
  case Severity::Info: return "info";
  }
  return {};
}

Refusal::Refusal(Diagnostic diagnostic) : std::runtime_error(diagnostic.message), diagnostic_(std::move(diagnostic)) {}

void refuse(const Origins& where, std::string message, std::string workaround) {
  throw Refusal({"E102", userRange(where), std::move(message), std::move(workaround)});
}

} // namespace tilescope
