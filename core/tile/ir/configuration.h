#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

namespace tilescope::tile {

/// cuTile's hints. They change speed and never results; one that is missing is left to the default.
struct Hints {
  std::optional<bool> allowTma;
  std::optional<int> occupancy;
  std::optional<int> latency;
  std::optional<int> workerWarps;
  std::optional<int> ctas;

  /// These hints, and those of `defaults` that they lack.
  Hints over(const Hints& defaults) const;
  bool operator==(const Hints&) const = default;
};

struct Configuration {
  /// Outermost first; rows, columns, then depth for a matrix multiply. Those left out keep their defaults.
  std::vector<int64_t> extents;
  Hints hints;

  bool operator==(const Configuration&) const = default;
};

/// "128x128x64,occupancy=2,allow_tma=1". Either part may be left out.
tl::expected<Configuration, std::string> parseConfiguration(std::string_view text);
std::string formatConfiguration(const Configuration& configuration);

/// A configuration that suits a kernel and its target. Its figures are modelled, not measured.
struct Candidate {
  Configuration configuration;
  double cost = 1;      ///< Its time, as a multiple of the default's.
  double occupancy = 0; ///< The share of a multiprocessor's threads that are resident.
  std::vector<std::string> reasons;
};

/// How a kernel was tiled, and how else it could be.
struct Tiling {
  std::vector<std::string> extentNames; ///< As in the emitted code: "TM", "TN", "TK".
  /// The launcher may shrink an extent to a short axis, and then grow the rows by as much.
  Configuration chosen;
  std::vector<Candidate> candidates; ///< The default first. A tile that mirrors the block has only hints to choose.
};

/// What a float32 matrix multiply may do on tensor cores.
enum class Tf32 {
  Never,
  Once, ///< Round both operands to tf32.
  Split ///< Split each into two tf32 parts, and sum three products.
};

} // namespace tilescope::tile
