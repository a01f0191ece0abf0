#pragma once

#include "core/sim/inference/influences.h"
#include "core/sim/launch/launch.h"

namespace tilescope::sim {

/// Proposes integer arguments that may pass an assert which a launch has failed.
class AssertedValues {
public:
  using Change = std::map<int, uint64_t>; ///< By parameter.

  /// The kernel must outlive it.
  explicit AssertedValues(const simt::Kernel& kernel)
      : kernel_(kernel), influences_(kernel), conditions_(trapConditions(kernel)) {}

  /// Changes of one of the `free` parameters, then of two. They come from the constants of this assert and of the
  /// earlier ones, and from the other arguments that it names.
  std::vector<Change> changesFor(const simt::Op& trap, const Launch& launch, const std::vector<int>& free);

private:
  std::vector<int64_t> valuesFor(int parameter, const Launch& launch, const std::vector<int>& named) const;

  const simt::Kernel& kernel_;
  Influences influences_;
  std::map<const simt::Op*, simt::ValueId> conditions_;
  std::map<int, std::set<int64_t>> constants_; ///< For each parameter, those of the asserts that have named it.
};

} // namespace tilescope::sim
