#pragma once

#include "core/base/scalar_type.h"

#include <string>
#include <tl/expected.hpp>
#include <vector>

namespace tilescope::sim {

/// A NumPy array, little-endian and in C order whatever its file was.
struct NpyArray {
  ScalarType type = ScalarType::F32; ///< I1 for bool. Complex numbers are pairs of floats, along a last axis of 2.
  bool isUnsigned = false;
  std::vector<int64_t> shape;
  std::vector<uint8_t> bytes;

  bool operator==(const NpyArray&) const = default;
};

/// `bytes` as a flat array. Types that NumPy lacks become unsigned integers of their size; a ragged tail, bytes.
NpyArray flatArray(ScalarType type, bool isUnsigned, std::vector<uint8_t> bytes);

tl::expected<NpyArray, std::string> parseNpy(std::string_view contents);
std::string formatNpy(const NpyArray& array);

/// Errors start with the path.
tl::expected<NpyArray, std::string> readNpy(const std::string& path);

} // namespace tilescope::sim
