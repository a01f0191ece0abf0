#pragma once

#include "core/convert/conversion.h"

namespace tilescope::report {

// Text for a terminal: whole lines, in which no control character from a user's file survives. `file:line:column:
// severity CODE: message. Workaround.`, for every diagnostic of the file.
std::string diagnosticLines(const Conversion& file);
/// For each kernel: its form, its block and where that came from, and its verdict.
std::string verdictLines(const Conversion& file);
/// Each kernel's conversion, pattern, evidence, inspection, tiles and passes.
std::string analysisText(const Conversion& file);
/// A row for each kernel, and the totals.
std::string closingTable(const std::vector<Conversion>& files);
std::string printable(std::string text);

} // namespace tilescope::report
