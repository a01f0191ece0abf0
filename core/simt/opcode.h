#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tilescope::simt {

enum class Opcode : uint8_t {
#define OP(name, text, signature, effect) name,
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

struct OpcodeInfo {
  std::string_view name;
  Signature signature;
  Effect effect;
};

const OpcodeInfo& info(Opcode code);
std::optional<Opcode> opcodeNamed(std::string_view name);

inline bool isPure(Opcode code) { return info(code).effect == Effect::Pure; }
inline bool writesMemory(Opcode code) { return info(code).effect == Effect::Writes; }
inline bool accessesMemory(Opcode code) { return code == Opcode::Load || writesMemory(code); }
inline bool isAtomic(Opcode code) { return writesMemory(code) && code != Opcode::Store; }
inline bool isShuffle(Opcode code) { return info(code).signature == Signature::Shuffle; }
inline bool isLoop(Opcode code) { return code == Opcode::Loop || code == Opcode::For; }
inline bool crossesLanes(Opcode code) { return code >= Opcode::Fold && code <= Opcode::At; }
inline bool synchronises(Opcode code) {
  return info(code).effect == Effect::BlockSync || info(code).effect == Effect::WarpSync;
}

} // namespace tilescope::simt
