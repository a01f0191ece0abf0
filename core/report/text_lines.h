#pragma once

#include "core/report/text.h"

#include <fmt/format.h>

namespace tilescope::report {

template <class... Arguments>
void addLine(std::string& text, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  text += printable(fmt::format(format, std::forward<Arguments>(arguments)...)) + "\n";
}

/// Left-aligned columns. The first row has a cell for each.
std::string tableOf(const std::vector<std::vector<std::string>>& rows, std::string_view indent = {});
/// The lines of `analysisText` that come from an inspection.
std::string inspectionText(const advisor::Inspection& inspection);

} // namespace tilescope::report
