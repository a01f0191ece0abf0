#include "core/simt/opcode.h"

#include <array>

namespace tilescope::simt {
namespace {

constexpr std::array table{
#define OP(name, text, signature, effect) OpcodeInfo{text, Signature::signature, Effect::effect},
#include "core/simt/opcodes.def"
#undef OP
};

} // namespace

const OpcodeInfo& info(Opcode code) { return table[static_cast<size_t>(code)]; }

std::optional<Opcode> opcodeNamed(std::string_view name) {
  for (size_t row = 0; row < table.size(); ++row)
    if (table[row].name == name) return static_cast<Opcode>(row);
  return std::nullopt;
}

} // namespace tilescope::simt
