#pragma once

#include <cstdint>
#include <string_view>

namespace tilescope::tile {

enum class Opcode : uint8_t {
#define OP(name, text, signature, python) name,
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
  FloatTest,
  Compare,
  Special ///< See the opcode's row.
};

struct OpcodeInfo {
  std::string_view name;
  Signature signature;
  std::string_view python; ///< An operator or a function; empty where the spelling depends on the op.
};

const OpcodeInfo& info(Opcode code);

inline bool accessesArray(Opcode code) { return code >= Opcode::Load && code <= Opcode::AtomicCas; }
inline bool writesArray(Opcode code) { return accessesArray(code) && code != Opcode::Load && code != Opcode::Gather; }
inline bool reports(Opcode code) { return code == Opcode::Print || code == Opcode::Assert; }
inline bool isElementwise(Opcode code) { return code >= Opcode::Add && code <= Opcode::Call; }
/// No memory access, no sync and no control flow.
inline bool isPure(Opcode code) { return code < Opcode::Load; }

} // namespace tilescope::tile
