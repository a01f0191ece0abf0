#pragma once

#include "core/tile/ir/folding.h"

#include <map>
#include <set>

namespace tilescope::emit {

/// A tile::Function as its callers see it.
struct Helper {
  std::string name;
  bool needsAllArguments = true; ///< Otherwise its result may be a constant, or smaller than the call's shape.
  /// For each argument, whether it alone may be a constant without cuTile computing with it by Python's rules.
  std::vector<bool> takesConstant;
};

/// How the values of one tidied body appear in Python. The steps of emitting fill it in, from top to bottom.
struct Layout {
  Layout(const tile::Body& body, const std::vector<Helper>& helpers);

  const tile::Body& body;
  const std::vector<Helper>& helpers;
  std::vector<const tile::Op*> definitions; ///< Null for arguments.
  std::vector<int> useCounts;

  std::vector<std::string> arguments;                 ///< The Python names of the program's.
  std::map<std::string, std::string> extents;         ///< From Dim::name to the Python name.
  std::map<tile::ValueId, std::string> constantNames; ///< What stands in place of the literal: `N` or `-N`.
  std::set<tile::ValueId> heldLoads;                  ///< See tile::loadsToHold.
  int64_t threads = 0;
  tile::Folding folding;
  std::vector<bool> isInlined;        ///< It has no variable: its expression stands where it is used.
  std::vector<std::string> variables; ///< Values that are never live together may share one.

  /// The op, if a constant defines the value.
  const tile::Op* constantOf(tile::ValueId value) const;
};

} // namespace tilescope::emit
