#pragma once

#include <span>
#include <string>
#include <string_view>

namespace tilescope::advisor {

/// What a diagnostic code means. All of it is plain text.
struct CodeEntry {
  std::string_view code; ///< "W401"
  std::string_view title;
  std::string_view explanation;
  std::string_view example; ///< CUDA that raises it, or a command.
  std::string_view fix;
  std::string_view fixed; ///< The example after the fix.
};

/// Every code, by number.
std::span<const CodeEntry> catalogue();
/// Null for an unknown code.
const CodeEntry* explain(std::string_view code);
/// The page docs/reference/diagnostics.md.
std::string catalogueMarkdown();

} // namespace tilescope::advisor
