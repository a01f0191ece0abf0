#include "core/advisor/guessed.h"

#include "core/sim/launch/given.h"

#include <algorithm>

namespace tilescope::advisor {

Guessed::Guessed(const Reading& reading, const sim::LaunchRequest& request)
    : reading_(reading), isGrid_(request.file.grid.empty()) {
  for (const sim::Given& given : sim::givenBy(request.file, reading.kernel.parameters)) {
    const bool isDeclared = reading.kernel.parameters[sizes_.size()].kind == Parameter::Kind::Symbol;
    sizes_.push_back(!given.argument && !given.count && !isDeclared);
    parameters_.push_back(!given.argument && !given.contents);
  }
}

std::string Guessed::scalarBehind(const std::vector<ValueId>& values) const {
  for (const ValueId source : reading_.flow.sources(values))
    if (const simt::Op& op = reading_.flow.definition(source); op.code == simt::Opcode::Param && parameters_[op.target])
      return reading_.kernel.parameters[op.target].name;
  return {};
}

std::string Guessed::dataBehind(const std::vector<ValueId>& values) const {
  for (const ValueId source : reading_.flow.sources(values)) {
    const simt::Op& op = reading_.flow.definition(source);
    const int parameter = simt::accessesMemory(op.code) ? reading_.kernel.buffers[op.target].parameter : -1;
    if (parameter >= 0 && parameters_[parameter]) return reading_.kernel.parameters[parameter].name;
  }
  return {};
}

std::string launchOrigin(const simt::Kernel& kernel, const sim::LaunchRequest& request) {
  const sim::LaunchFile& file = request.file;
  if (file.grid.empty() && file.scalars.empty() && file.arrays.empty()) return "inferred";
  const bool hasScalars = std::ranges::all_of(kernel.parameters, [&](const Parameter& parameter) {
    return parameter.kind != Parameter::Kind::Scalar || file.scalars.contains(parameter.name);
  });
  return hasScalars && !file.grid.empty() ? "from the launch file" : "partly inferred";
}

} // namespace tilescope::advisor
