#pragma once

#include "core/intrinsics/intrinsics.h"

namespace tilescope::intrinsics {

/// The tile form of a function that stays a call.
inline constexpr const char* helper = "a helper function in the module";

/// An entry, less what its section says.
struct Row {
  std::string usage; ///< Its name is what stands before the first bracket or space.
  std::string meaning;
  std::string tileForm;
  int ulps = 0;
  std::string probe; ///< An expression, or statements. Empty where `usage` is that expression.
};

struct Section {
  Category category;
  std::string operand; ///< As in Probe.
  std::vector<std::string> hints;
  std::vector<Row> rows;
};

using Sections = std::vector<Section>;

// Each is in a file of rows.
Sections threadSections();
Sections mathsSections();
Sections numberSections();
Sections librarySections();
Sections ptxSections();

} // namespace tilescope::intrinsics
