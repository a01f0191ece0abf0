#include "core/convert/shape_text.h"

#include <vector>

#include <algorithm>
#include <charconv>
#include <fmt/format.h>

namespace tilescope {
namespace {

constexpr int maxBlockDepth = 64;

/// One to three positive numbers, or else none.
std::vector<int64_t> parseExtents(std::string_view text) {
  std::vector<int64_t> extents;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find_first_of("x,", start), text.size());
    std::string_view word = text.substr(start, end - start);
    while (word.starts_with(' ')) word.remove_prefix(1);
    while (word.ends_with(' ')) word.remove_suffix(1);
    int extent = 0;
    const auto read = std::from_chars(word.begin(), word.end(), extent);
    if (read.ptr != word.end() || extent < 1 || extents.size() == 3) return {};
    extents.push_back(extent);
    start = end + 1;
  }
  return extents;
}

} // namespace

std::string formatShape(const Dim3& shape) {
  if (shape[2] != 1) return fmt::format("{}x{}x{}", shape[0], shape[1], shape[2]);
  return shape[1] == 1 ? std::to_string(shape[0]) : fmt::format("{}x{}", shape[0], shape[1]);
}

std::string blockFault(const Dim3& shape) {
  if (std::ranges::min(shape) < 1) return "every dimension of a block must be at least 1";
  if (std::ranges::max(shape) > maxBlockThreads || volume(shape) > maxBlockThreads)
    return fmt::format("a block can have at most {} threads", maxBlockThreads);
  return shape[2] > maxBlockDepth ? fmt::format("the z dimension of a block can be at most {}", maxBlockDepth) : "";
}

tl::expected<Dim3, std::string> parseBlockShape(std::string_view text) {
  const std::vector<int64_t> extents = parseExtents(text);
  if (extents.empty())
    return tl::unexpected<std::string>("a block shape must be one to three positive integers, such as 256 or 16,16");
  Dim3 shape{1, 1, 1};
  std::ranges::copy(extents, shape.begin());
  if (std::string fault = blockFault(shape); !fault.empty()) return tl::unexpected(std::move(fault));
  return shape;
}

} // namespace tilescope
