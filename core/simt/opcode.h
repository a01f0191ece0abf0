#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tilescope::simt {

enum class Opcode : uint8_t {
#define OP(name, text, signature, effect, traits) name,
#include "core/simt/opcodes.def"
#undef OP
};

/// Operands share one type, which is also the result's, except that comparisons give i1.
enum class Signature : uint8_t {
  IntUnary, ///< Int: i8 to i64.
  IntBinary,
  IntCompare,
  BitUnary, ///< Bit: i1 too.
  BitBinary,
  BitCompare,
  FloatUnary, ///< Float: f16, bf16, f32 and f64. The other float types are only stored and converted.
  FloatBinary,
  FloatTernary,
  FloatCompare,
  Cast,
  Shuffle, ///< (mask, value, lane or delta, width) -> value, as `__shfl_*_sync`. All but the value are i32.
  Special  ///< See the opcode's row.
};

enum class Effect : uint8_t { Pure, Reads, Writes, BlockSync, WarpSync, Fence, Reports, Control };

namespace trait {

enum : uint16_t {
  None = 0,
  Leaf = 1 << 0, ///< It has no operands: the launch and the position decide its value.
  Divides = 1 << 1,
  Shifts = 1 << 2,
  Less = 1 << 3,
  Greater = 1 << 4,
  OrEqual = 1 << 5,
  Unsigned = 1 << 6,
  CrossesLanes = 1 << 7,
  Masked = 1 << 8 ///< Its first operand names the lanes of the warp that take part.
};

} // namespace trait

struct OpcodeInfo {
  std::string_view name;
  Signature signature;
  Effect effect;
  unsigned traits;
};

inline constexpr auto opcodeTable = [] {
  using namespace trait;
  return std::to_array<OpcodeInfo>({
#define OP(name, text, signature, effect, traits) {text, Signature::signature, Effect::effect, traits},
#include "core/simt/opcodes.def"
#undef OP
  });
}();

constexpr const OpcodeInfo& info(Opcode code) { return opcodeTable[static_cast<size_t>(code)]; }
/// Whether it has any of the traits.
constexpr bool has(Opcode code, unsigned traits) { return (info(code).traits & traits) != 0; }
std::optional<Opcode> opcodeNamed(std::string_view name);

inline bool isPure(Opcode code) { return info(code).effect == Effect::Pure; }
inline bool writesMemory(Opcode code) { return info(code).effect == Effect::Writes; }
inline bool accessesMemory(Opcode code) { return code == Opcode::Load || writesMemory(code); }
inline bool isAtomic(Opcode code) { return writesMemory(code) && code != Opcode::Store; }
inline bool isShuffle(Opcode code) { return info(code).signature == Signature::Shuffle; }
inline bool isLoop(Opcode code) { return code == Opcode::Loop || code == Opcode::For; }
inline bool crossesLanes(Opcode code) { return has(code, trait::CrossesLanes); }
inline bool divides(Opcode code) { return has(code, trait::Divides); }
inline bool shifts(Opcode code) { return has(code, trait::Shifts); }
/// <, <=, > or >=, on integers or floats.
inline bool ordersOperands(Opcode code) { return has(code, trait::Less | trait::Greater); }
inline bool ordersIntegers(Opcode code) { return info(code).signature == Signature::IntCompare; }
inline bool ordersSigned(Opcode code) { return ordersIntegers(code) && !has(code, trait::Unsigned); }
inline bool comparesIntegers(Opcode code) {
  return ordersIntegers(code) || info(code).signature == Signature::BitCompare;
}
inline bool compares(Opcode code) { return comparesIntegers(code) || info(code).signature == Signature::FloatCompare; }
inline bool isFloatArithmetic(Opcode code) {
  const Signature signature = info(code).signature;
  return signature == Signature::FloatUnary || signature == Signature::FloatBinary ||
         signature == Signature::FloatTernary;
}
/// It takes nothing but integers, and gives one or compares them.
inline bool isIntegerArithmetic(Opcode code) {
  const Signature signature = info(code).signature;
  return comparesIntegers(code) || signature == Signature::IntUnary || signature == Signature::IntBinary ||
         signature == Signature::BitUnary || signature == Signature::BitBinary;
}
/// A thread computes it from its own operands, without memory or other threads.
inline bool isLaneLocal(Opcode code) { return isPure(code) && !crossesLanes(code); }
inline bool synchronises(Opcode code) {
  return info(code).effect == Effect::BlockSync || info(code).effect == Effect::WarpSync;
}

} // namespace tilescope::simt
