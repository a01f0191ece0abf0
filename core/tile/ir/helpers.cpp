#include "core/tile/ir/helpers.h"

#include <algorithm>

namespace tilescope::tile {

ValueId callHelper(Program& program, Builder& caller, const std::string& name, const std::vector<ValueId>& operands,
                   const std::vector<std::string>& parameterNames, const HelperBody& body) {
  auto found = std::ranges::find_if(program.functions, [&](const Function& function) {
    return function.name == name && std::ranges::equal(function.region.arguments, operands, [&](ValueId a, ValueId b) {
             return function.typeOf(a).dtype == caller.dtypeOf(b);
           });
  });
  if (found == program.functions.end()) {
    Function function;
    function.name = name;
    Builder builder(function);
    for (size_t at = 0; at < operands.size(); ++at)
      function.region.arguments.push_back(builder.addValue({caller.dtypeOf(operands[at]), {}}, parameterNames[at]));
    builder.yield({body(builder, function.region.arguments)});
    found = program.functions.insert(program.functions.end(), std::move(function));
  }
  Type result = found->typeOf(found->region.ops.back().operands.front());
  for (const ValueId operand : operands) result.shape = *broadcastShapes(result.shape, caller.typeOf(operand).shape);
  const auto target = static_cast<int>(found - program.functions.begin());
  return caller.append({.code = Opcode::Call, .operands = operands, .target = target}, result);
}

} // namespace tilescope::tile
