#include "core/sim/launch/numbers.h"

#include "core/base/launch_expr.h"
#include "core/sim/launch/size_expression.h"

#include <cmath>
#include <cstring>
#include <fmt/core.h>

namespace tilescope::sim {
namespace {

std::string formatNumber(const Number& number) {
  return std::visit([](auto value) { return fmt::format("{}", value); }, number);
}

} // namespace

double asDouble(const Number& number) {
  return std::visit([](auto value) { return static_cast<double>(value); }, number);
}

Number decodeNumber(ScalarType type, bool isUnsigned, uint64_t bits) {
  if (isFloat(type)) return decodeFloat(type, bits);
  if (!isUnsigned && type != ScalarType::I1) return signExtend(type, bits);
  return bits > INT64_MAX ? Number{bits} : Number{static_cast<int64_t>(bits)};
}

uint64_t encodeNumber(ScalarType type, bool isUnsigned, const Number& number, const std::string& where) {
  const double real = asDouble(number);
  if (isFloat(type)) {
    const uint64_t bits = encodeFloat(type, real);
    if (std::isfinite(real) && !std::isfinite(decodeFloat(type, bits)))
      throw BadLaunchFile(fmt::format("{}: {} is too large for {}", where, formatNumber(number), info(type).cuda));
    return bits;
  }
  if (real != std::trunc(real)) throw BadLaunchFile(fmt::format("{}: {} is not an integer", where, real));

  const bool isSigned = !isUnsigned && type != ScalarType::I1;
  const uint64_t highest = truncateBits(type, ~uint64_t{0}) >> (isSigned ? 1 : 0);
  const int64_t lowest = isSigned ? -static_cast<int64_t>(highest) - 1 : 0;
  // From 2^53 up a double may not be the integer that was written.
  if (!std::holds_alternative<double>(number) || std::fabs(real) <= 0x1p53) {
    const auto value = std::visit([](auto held) { return static_cast<LaunchInteger>(held); }, number);
    if (value >= lowest && value <= highest) return truncateBits(type, static_cast<uint64_t>(value));
  }
  throw BadLaunchFile(
      fmt::format("{}: {} is not an integer from {} to {}", where, formatNumber(number), lowest, highest));
}

std::string formatValue(ScalarType type, bool isUnsigned, uint64_t bits) {
  if (isFloat(type) && type != ScalarType::F64) return fmt::format("{}", static_cast<float>(decodeFloat(type, bits)));
  return formatNumber(decodeNumber(type, isUnsigned, bits));
}

uint64_t loadBits(const std::vector<uint8_t>& memory, int64_t offset, ScalarType type) {
  uint64_t bits = 0;
  std::memcpy(&bits, memory.data() + offset, byteSize(type));
  return bits;
}

void appendBits(std::vector<uint8_t>& memory, ScalarType type, uint64_t bits) {
  for (int byte = byteSize(type); byte > 0; --byte, bits >>= 8) memory.push_back(static_cast<uint8_t>(bits));
}

} // namespace tilescope::sim
