#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tilescope::tile {

enum class Opcode : uint8_t {
#define OP(name, text, signature, traits, python) name,
#include "core/tile/ir/opcodes.def"
#undef OP
};

/// Unary and Binary take integers and floats; Bit takes integers and bools; Compare takes anything.
enum class Signature : uint8_t {
  Unary,
  Binary,
  IntBinary,
  BitUnary,
  BitBinary,
  FloatUnary,
  FloatBinary,
  Compare,
  Special ///< See the opcode's row.
};

namespace trait {

enum : uint16_t {
  None = 0,
  Elementwise = 1 << 0, ///< Every op whose signature is not Special is elementwise too.
  Divides = 1 << 1,
  Orders = 1 << 2,     ///< <, <=, > or >=.
  Reshapes = 1 << 3,   ///< It gives its operand another shape, and keeps the order of the elements.
  MixesLanes = 1 << 4, ///< An element of its result comes from other positions of its operands.
  Reads = 1 << 5,
  Writes = 1 << 6,
  WholeTile = 1 << 7,  ///< It accesses an array by tiles, not by the indices of elements.
  NamesArray = 1 << 8, ///< Its `target` is an array argument, though it does not access the array.
  Syncs = 1 << 9,
  Reports = 1 << 10,
  Control = 1 << 11
};

} // namespace trait

struct OpcodeInfo {
  std::string_view name;
  Signature signature;
  unsigned traits;
  std::string_view python; ///< An operator or a function; empty where the spelling depends on the op.
};

inline constexpr auto opcodeTable = [] {
  using namespace trait;
  return std::to_array<OpcodeInfo>({
#define OP(name, text, signature, traits, python) {text, Signature::signature, traits, python},
#include "core/tile/ir/opcodes.def"
#undef OP
  });
}();

constexpr const OpcodeInfo& info(Opcode code) { return opcodeTable[static_cast<size_t>(code)]; }
/// Whether it has any of the traits.
constexpr bool has(Opcode code, unsigned traits) { return (info(code).traits & traits) != 0; }

inline bool isElementwise(Opcode code) {
  return info(code).signature != Signature::Special || has(code, trait::Elementwise);
}
inline bool divides(Opcode code) { return has(code, trait::Divides); }
inline bool reshapes(Opcode code) { return has(code, trait::Reshapes); }
inline bool mixesLanes(Opcode code) { return has(code, trait::MixesLanes); }
inline bool accessesArray(Opcode code) { return has(code, trait::Reads | trait::Writes); }
inline bool writesArray(Opcode code) { return has(code, trait::Writes); }
inline bool isAtomic(Opcode code) { return has(code, trait::Reads) && has(code, trait::Writes); }
inline bool accessesTile(Opcode code) { return has(code, trait::WholeTile); }
inline bool accessesElements(Opcode code) { return accessesArray(code) && !accessesTile(code); }
inline bool namesArray(Opcode code) { return accessesArray(code) || has(code, trait::NamesArray); }
inline bool reports(Opcode code) { return has(code, trait::Reports); }
inline bool isControl(Opcode code) { return has(code, trait::Control); }
inline bool isLoop(Opcode code) { return code == Opcode::While || code == Opcode::For; }
/// It must run even if nothing uses its results.
inline bool hasEffect(Opcode code) { return has(code, trait::Writes | trait::Syncs | trait::Reports); }
inline bool isPure(Opcode code) { return !hasEffect(code) && !has(code, trait::Reads | trait::Control); }

} // namespace tilescope::tile
