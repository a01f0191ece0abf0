#include "core/tile/ir/queries.h"

#include "core/base/walk.h"

namespace tilescope::tile {

std::vector<ParameterUse> parameterUses(const Program& program) {
  std::vector<ParameterUse> uses(program.parameters.size());
  for (const Argument& argument : program.arguments) {
    if (argument.kind == Argument::Kind::Array) uses[argument.parameter].isAccessed = true;
    if (argument.kind == Argument::Kind::Present) uses[argument.parameter].isTested = true;
  }
  for (size_t at = 0; at < program.pointerUses.size(); ++at) uses[at].isTested |= program.pointerUses[at].isOptional;
  walk(program.region, [&](const Op& op) {
    if (writesArray(op.code) && program.arguments[op.target].kind == Argument::Kind::Array)
      uses[program.arguments[op.target].parameter].isWritten = true;
  });
  return uses;
}

} // namespace tilescope::tile
