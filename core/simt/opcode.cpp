#include "core/simt/opcode.h"

namespace tilescope::simt {

std::optional<Opcode> opcodeNamed(std::string_view name) {
  for (size_t row = 0; row < opcodeTable.size(); ++row)
    if (opcodeTable[row].name == name) return static_cast<Opcode>(row);
  return std::nullopt;
}

} // namespace tilescope::simt
