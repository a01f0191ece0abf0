#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tilescope::intrinsics {

enum class Category {
  Shuffle,
  Vote,
  WarpReduce,
  Atomic,
  Sync,
  Memory,
  Maths,
  Rounded,
  Conversion,
  Bits,
  Packed,
  Half,
  Complex,
  Groups,
  Cub,
  TensorCore,
  Ptx
};

/// Device code that exercises an entry. tests/intrinsics/support.cuh declares the names that it may use.
struct Probe {
  std::string operand; ///< The type of `x`, `y` and `z`.
  std::string code;    ///< Statements that pass each result to `put`.
  int ulps = 0;        ///< How far a float result may lie from the GPU's.
};

struct Intrinsic {
  std::string name;  ///< "__shfl_xor_sync", "cg::reduce", "ex2.approx.f32"
  std::string usage; ///< "__shfl_xor_sync(mask, x, bits, width)"
  Category category = Category::Maths;
  std::string meaning;            ///< Plain text, in terms of `usage`.
  std::vector<std::string> hints; ///< The patterns in which it is common. They explain, and decide nothing.
  std::string tileForm;           ///< Plain text: what it becomes in cuTile.
  Probe probe;
};

/// "warp reduce"
std::string_view nameOf(Category category);

/// Every entry, by category.
std::span<const Intrinsic> table();

/// The entry for a word of the source, or null. A namespace may be left out where the rest is no common word:
/// "mma_sync" finds `wmma::mma_sync`, but "reduce" finds nothing.
const Intrinsic* find(std::string_view word);

} // namespace tilescope::intrinsics
