#include "core/base/diagnostic.h"
#include "core/sim/arithmetic/fused.h"
#include "core/sim/arithmetic/least.h"
#include "core/sim/tile/tile_values.h"

#include <bit>
#include <cmath>

namespace tilescope::sim::tiles {
namespace {

using tile::DType;
using enum tile::Opcode;

struct Operands {
  const uint64_t* a;
  const uint64_t* b;
  uint64_t* out;
  size_t count;

  template <class Compute>
  void each(Compute compute) const {
    for (size_t at = 0; at < count; ++at) out[at] = compute(a[at], b[at]);
  }
};

/// Rounds towards minus infinity, or with `up` towards plus infinity.
uint64_t divideSigned(int64_t a, int64_t b, bool up) {
  if (b == -1) return -static_cast<uint64_t>(a);
  const bool inexact = a % b != 0, negative = (a < 0) != (b < 0);
  return a / b + (inexact && up && !negative ? 1 : 0) - (inexact && !up && negative ? 1 : 0);
}

void applyToIntegers(tile::Opcode code, DType dtype, const Operands& operands) {
  const ScalarType type = dtype.scalar;
  const uint64_t width = bitWidth(type), mask = truncateBits(type, ~uint64_t{0});
  // Flipping this bit turns the dtype's order into the unsigned one.
  const uint64_t sign = dtype.isUnsigned || type == ScalarType::I1 ? 0 : uint64_t{1} << (width - 1);
  auto number = [=](uint64_t a) { return static_cast<int64_t>((a ^ sign) - sign); };
  auto divide = [=](uint64_t a, uint64_t b, bool up) {
    return (sign != 0 ? divideSigned(number(a), number(b), up) : a / b + (up && a % b != 0 ? 1 : 0)) & mask;
  };
  using Bits = uint64_t;
  switch (code) {
  case Add: return operands.each([=](Bits a, Bits b) { return (a + b) & mask; });
  case Sub: return operands.each([=](Bits a, Bits b) { return (a - b) & mask; });
  case Mul: return operands.each([=](Bits a, Bits b) { return (a * b) & mask; });
  case FloorDiv: return operands.each([=](Bits a, Bits b) { return divide(a, b, false); });
  case CeilDiv: return operands.each([=](Bits a, Bits b) { return divide(a, b, true); });
  case Mod: return operands.each([=](Bits a, Bits b) { return (a - divide(a, b, false) * b) & mask; });
  case Shl: return operands.each([=](Bits a, Bits b) { return b < width ? (a << b) & mask : 0; });
  case Shr:
    if (sign == 0) return operands.each([=](Bits a, Bits b) { return b < width ? a >> b : 0; });
    return operands.each([=](Bits a, Bits b) { return static_cast<Bits>(number(a) >> (b < width ? b : 63)) & mask; });
  case And: return operands.each([](Bits a, Bits b) { return a & b; });
  case Or: return operands.each([](Bits a, Bits b) { return a | b; });
  case Xor: return operands.each([](Bits a, Bits b) { return a ^ b; });
  case Min: return operands.each([=](Bits a, Bits b) { return (a ^ sign) < (b ^ sign) ? a : b; });
  case Max: return operands.each([=](Bits a, Bits b) { return (a ^ sign) > (b ^ sign) ? a : b; });
  case Eq: return operands.each([](Bits a, Bits b) { return a == b; });
  case Ne: return operands.each([](Bits a, Bits b) { return a != b; });
  case Lt: return operands.each([=](Bits a, Bits b) { return (a ^ sign) < (b ^ sign); });
  case Le: return operands.each([=](Bits a, Bits b) { return (a ^ sign) <= (b ^ sign); });
  case Gt: return operands.each([=](Bits a, Bits b) { return (a ^ sign) > (b ^ sign); });
  case Ge: return operands.each([=](Bits a, Bits b) { return (a ^ sign) >= (b ^ sign); });
  case Neg: return operands.each([=](Bits a, Bits) { return -a & mask; });
  case Abs: return operands.each([=](Bits a, Bits) { return (a & sign) != 0 ? -a & mask : a; });
  case Not: return operands.each([=](Bits a, Bits) { return a ^ mask; });
  default: throw InternalError("the tile simulator found an op that is not defined for integers");
  }
}

/// Python's `%`: the result has the sign of the divisor.
double floorRemainder(double a, double b) {
  const double remainder = std::fmod(a, b);
  if (remainder == 0) return b < 0 ? -0.0 : 0.0;
  return (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

// Computing in double and rounding once more is exact for the basic operations on all narrower types.
double computeFloat(tile::Opcode code, double a, double b) {
  switch (code) {
  case Add: return a + b;
  case Sub: return a - b;
  case Mul: return a * b;
  case TrueDiv: return a / b;
  case Mod: return floorRemainder(a, b);
  case Min: return least(a, b);
  case Max: return -least(-a, -b);
  case Pow: return std::pow(a, b);
  case Atan2: return std::atan2(a, b);
  case Sqrt: return std::sqrt(a);
  case Rsqrt: return 1 / std::sqrt(a);
  case Exp: return std::exp(a);
  case Exp2: return std::exp2(a);
  case Log: return std::log(a);
  case Log2: return std::log2(a);
  case Sin: return std::sin(a);
  case Cos: return std::cos(a);
  case Tan: return std::tan(a);
  case Sinh: return std::sinh(a);
  case Cosh: return std::cosh(a);
  case Tanh: return std::tanh(a);
  case Floor: return std::floor(a);
  case Ceil: return std::ceil(a);
  default: throw InternalError("the tile simulator found an op that is not defined for floats");
  }
}

template <class Decode, class Encode>
void applyToFloats(tile::Opcode code, ScalarType type, const Operands& operands, Decode decode, Encode encode) {
  using Bits = uint64_t;
  const Bits sign = Bits{1} << (bitWidth(type) - 1);
  switch (code) {
  case Eq: return operands.each([=](Bits a, Bits b) { return decode(a) == decode(b); });
  case Ne: return operands.each([=](Bits a, Bits b) { return decode(a) != decode(b); });
  case Lt: return operands.each([=](Bits a, Bits b) { return decode(a) < decode(b); });
  case Le: return operands.each([=](Bits a, Bits b) { return decode(a) <= decode(b); });
  case Gt: return operands.each([=](Bits a, Bits b) { return decode(a) > decode(b); });
  case Ge: return operands.each([=](Bits a, Bits b) { return decode(a) >= decode(b); });
  case Neg: return operands.each([=](Bits a, Bits) { return a ^ sign; });
  case Abs: return operands.each([=](Bits a, Bits) { return a & ~sign; });
  case Rounded: return operands.each([](Bits a, Bits) { return a; });
  default: return operands.each([=](Bits a, Bits b) { return encode(computeFloat(code, decode(a), decode(b))); });
  }
}

/// Truncates and saturates; NaN gives zero.
uint64_t floatToInteger(double value, DType to) {
  const int valueBits = bitWidth(to.scalar) - (to.isUnsigned ? 0 : 1);
  const double limit = std::ldexp(1.0, valueBits);
  const uint64_t largest = ~uint64_t{0} >> (64 - valueBits);
  if (std::isnan(value)) return 0;
  if (value >= limit) return largest;
  if (value >= 0) return static_cast<uint64_t>(value);
  if (to.isUnsigned) return 0;
  return value <= -limit ? largest + 1 : truncateBits(to.scalar, static_cast<int64_t>(value));
}

uint64_t integerToFloat(uint64_t magnitude, bool negative, ScalarType to) {
  // Dropped bits stick to the last one kept, so that a narrower float is not rounded twice.
  constexpr uint64_t dropped = 0x7FF;
  if (to != ScalarType::F64 && magnitude >> 53 != 0 && (magnitude & dropped) != 0)
    magnitude = (magnitude & ~dropped) | (dropped + 1);
  return encodeFloat(to, negative ? -static_cast<double>(magnitude) : static_cast<double>(magnitude));
}

uint64_t convert(uint64_t bits, DType from, DType to) {
  if (isFloat(from.scalar)) {
    const double value = decodeFloat(from.scalar, bits);
    return isFloat(to.scalar) ? encodeFloat(to.scalar, value) : floatToInteger(value, to);
  }
  const bool negative = !from.isUnsigned && from != tile::boolType && signExtend(from.scalar, bits) < 0;
  if (negative) bits = signExtend(from.scalar, bits);
  if (isFloat(to.scalar)) return integerToFloat(negative ? -bits : bits, negative, to.scalar);
  return truncateBits(to.scalar, bits);
}

} // namespace

void Elementwise::apply(const uint64_t* a, const uint64_t* b, uint64_t* out, size_t count) const {
  const Operands operands{a, b, out, count};
  const ScalarType type = operand.scalar;
  if (code == AsType) return operands.each([this](uint64_t bits, uint64_t) { return convert(bits, operand, result); });
  if (isInteger(type)) return applyToIntegers(code, operand, operands);
  if (type == ScalarType::F32)
    return applyToFloats(
        code, type, operands, [](uint64_t bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); },
        [](double value) { return std::bit_cast<uint32_t>(static_cast<float>(value)); });
  applyToFloats(
      code, type, operands, [=](uint64_t bits) { return decodeFloat(type, bits); },
      [=](double value) { return encodeFloat(type, value); });
}

void multiplyAndAdd(ScalarType type, const uint64_t* a, const uint64_t* b, const uint64_t* c, std::span<uint64_t> out) {
  for (size_t at = 0; at < out.size(); ++at)
    out[at] = encodeFloat(
        type, fusedMultiplyAdd(type, decodeFloat(type, a[at]), decodeFloat(type, b[at]), decodeFloat(type, c[at])));
}

uint64_t garbage(ScalarType type, uint64_t seed) {
  const uint64_t noise = ((seed + 1) * 0x9E3779B97F4A7C15) >> 4;
  return (0x7000000000000000 | (noise & 0x03FFFFFFFFFFFFFF)) >> (64 - bitWidth(type));
}

} // namespace tilescope::sim::tiles
