#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace tilescope::analysis {

/// A number at each of some points.
using Samples = std::vector<int64_t>;

/// Integers c such that `target = c[0] * features[0] + ... + c[n]` at every point, of which there is at least one.
/// A coefficient that the points leave open is zero.
std::optional<std::vector<int64_t>> fitAffine(const std::vector<Samples>& features, const Samples& target);

} // namespace tilescope::analysis
