#include "core/emit/literals.h"

#include <cmath>
#include <fmt/core.h>

namespace tilescope::emit {
namespace {

/// Written as Python would: 0.1, 100.0, 1e-05.
std::string doubleText(double value) {
  const std::string text = fmt::format("{}", value);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

double roundedToDigits(double value, int digits) {
  // Without a decimal point, the locale has no say in reading it back.
  std::string text = fmt::format("{:.{}e}", value, digits - 1);
  const int exponent = std::stoi(text.substr(text.find('e') + 1)) - (digits - 1);
  text.erase(text.find('e'));
  std::erase(text, '.');
  return std::strtod(fmt::format("{}e{}", text, exponent).c_str(), nullptr);
}

std::string floatText(ScalarType type, uint64_t bits) {
  const double value = decodeFloat(type, bits);
  if (std::isnan(value)) return "math.nan";
  if (std::isinf(value)) return value < 0 ? "-math.inf" : "math.inf";
  const bool isSmallInteger = value == std::trunc(value) && std::fabs(value) < 1e7;
  for (int digits = 1; digits <= 9 && type != ScalarType::F64 && !isSmallInteger; ++digits) {
    // cuTile may round a literal to float32 on its way to a narrower type.
    const double shorter = roundedToDigits(value, digits);
    if (encodeFloat(type, shorter) == bits && encodeFloat(type, static_cast<float>(shorter)) == bits)
      return doubleText(shorter);
  }
  return doubleText(value);
}

} // namespace

std::string dtypeText(tile::DType dtype) { return fmt::format("ct.{}", tile::ctName(dtype)); }

bool isDefaultDType(tile::DType dtype) {
  return dtype == tile::boolType || dtype == tile::int32Type || dtype.scalar == ScalarType::F32;
}

std::string literalText(tile::DType dtype, uint64_t bits, bool asBits) {
  if (dtype == tile::boolType) return bits != 0 ? "True" : "False";
  if (isFloat(dtype.scalar)) return floatText(dtype.scalar, bits);
  const int64_t value = signExtend(dtype.scalar, bits);
  if (!dtype.isUnsigned && value < 0)
    return asBits && value < -0xFFFF ? fmt::format("-0x{:X}", -static_cast<uint64_t>(value)) : std::to_string(value);
  const bool isHex = asBits ? bits >= 0xFF : bits > 0x7FFFFFFF && (bits & (bits + 1)) == 0;
  return isHex ? fmt::format("0x{:X}", bits) : std::to_string(bits);
}

std::string identityText(tile::Opcode combiner, tile::DType dtype) {
  if (combiner == tile::Opcode::Add || combiner == tile::Opcode::Mul) return combiner == tile::Opcode::Add ? "0" : "1";
  if (isFloat(dtype.scalar)) return "math.nan"; // Minimum and maximum ignore it.
  const uint64_t ones = truncateBits(dtype.scalar, ~uint64_t{0}), largest = dtype.isUnsigned ? ones : ones >> 1;
  switch (combiner) {
  case tile::Opcode::And: return literalText(dtype, ones, true);
  case tile::Opcode::Min: return literalText(dtype, largest, true);
  case tile::Opcode::Max: return literalText(dtype, ones ^ largest, true);
  default: return literalText(dtype, 0);
  }
}

} // namespace tilescope::emit
