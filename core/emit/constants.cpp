#include "core/emit/constants.h"

#include <algorithm>

namespace tilescope::emit {

using tile::Op;
using tile::Opcode;
using tile::ValueId;

bool takesConstant(const tile::Function& function, size_t argument, const std::vector<Helper>& earlier) {
  std::vector<bool> isLiteral(function.values.size()), follows(function.values.size());
  follows[function.region.arguments[argument]] = true;
  for (const Op& op : function.region.ops) {
    if (op.code == Opcode::Const) isLiteral[op.result()] = true;
    const auto first = std::ranges::find_if(op.operands, [&](ValueId value) { return follows[value]; });
    if (first == op.operands.end() || op.code == Opcode::Where || op.code == Opcode::Bitcast) continue;
    const auto constants =
        std::ranges::count_if(op.operands, [&](ValueId value) { return follows[value] || isLiteral[value]; });
    if (op.code == Opcode::Call) {
      if (constants > 1 || !earlier[op.target].takesConstant[first - op.operands.begin()]) return false;
    } else if (constants == std::ssize(op.operands)) {
      // Python compares integers and float32 literals as the GPU does.
      const ScalarType type = function.typeOf(*first).dtype.scalar;
      if (info(op.code).signature != tile::Signature::Compare || (isFloat(type) && type != ScalarType::F32))
        return false;
      follows[op.result()] = true;
    }
  }
  return true;
}

} // namespace tilescope::emit
