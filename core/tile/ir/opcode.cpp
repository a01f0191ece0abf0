#include "core/tile/ir/opcode.h"

#include <array>

namespace tilescope::tile {
namespace {

constexpr std::array table{
#define OP(name, text, signature, python) OpcodeInfo{text, Signature::signature, python},
#include "core/tile/ir/opcodes.def"
#undef OP
};

} // namespace

const OpcodeInfo& info(Opcode code) { return table[static_cast<size_t>(code)]; }

} // namespace tilescope::tile
