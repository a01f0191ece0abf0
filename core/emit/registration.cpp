#include "core/emit/registration.h"

#include "core/emit/python_text.h"
#include "core/tile/ir/sequence.h"

#include <algorithm>

namespace tilescope::emit {

std::set<std::string> parametersWrittenBy(const tile::Program& first) {
  std::set<std::string> written;
  if (first.sequence)
    for (const auto& phase : first.sequence->phases) written.merge(parametersWrittenBy(*phase.program));
  for (const tile::Program* program : tile::alternativesOf(first)) {
    const std::vector<tile::ParameterUse> uses = tile::parameterUses(*program);
    for (size_t at = 0; at < uses.size(); ++at)
      if (uses[at].isWritten) written.insert(program->parameters[at].name);
  }
  return written;
}

std::optional<std::string> compilableStatement(const std::string& launcher,
                                               const std::vector<const KernelToEmit*>& kernels,
                                               const ParameterNames& names) {
  std::set<std::string> written;
  for (const KernelToEmit* kernel : kernels)
    for (const tile::Program* program : kernel->programs) written.merge(parametersWrittenBy(*program));
  const std::vector<Parameter>& parameters = kernels.front()->programs.front()->parameters;
  std::vector<std::string> arguments{launcher};
  for (size_t at = 0; at < parameters.size(); ++at) {
    const Parameter& parameter = parameters[at];
    const bool isAccessor = std::ranges::count(parameters, parameter.wholeName() + ".tensor", &Parameter::name) > 0;
    const bool isWritten = written.contains(parameter.name);
    if ((parameter.isMember() && !isAccessor) || parameter.role == Parameter::Role::Targets ||
        (isWritten && parameter.kind == Parameter::Kind::Symbol))
      return std::nullopt;
    if (isWritten) arguments.push_back(stringLiteral(names.passed[at]));
  }
  return arguments.size() > 1 ? std::optional(launcher + " = " + callOf("_compilable", arguments)) : std::nullopt;
}

} // namespace tilescope::emit
