#pragma once

#include "core/base/diagnostic.h"

#include <span>

namespace tilescope::project {

/// An option that a diagnostic tells the user to set.
struct Remedy {
  enum class Option {
    IncludeFolder,
    Define,
    Undefine,
    Instantiation,
    AllInstantiations,
    Block,
    Sizes,
    Tile,
    Form,
    Architecture
  };

  Option option = Option::Define;
  std::string value;       ///< As much of it as the diagnostic gives: "TILE=", "scale<T, N>", "128x64".
  bool isComplete = false; ///< Otherwise the user has to give or finish the value.

  /// For its button: "Define TILE…".
  std::string title() const;
  bool operator==(const Remedy&) const = default;
};

/// One for each option that their workarounds name, without repeats.
std::vector<Remedy> remediesFor(std::span<const Diagnostic> diagnostics);

} // namespace tilescope::project
