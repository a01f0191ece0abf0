#include "core/emit/sequence_launcher.h"

#include "core/emit/launch_values.h"
#include "core/emit/python_text.h"
#include "core/tile/ir/sequence.h"

#include <algorithm>

namespace tilescope::emit {
namespace {

using Texts = std::vector<std::string>;
using Role = Parameter::Role;

bool hasTargets(const tile::Program& program, size_t at) {
  return companionOf(program.parameters, program.parameters[at], Role::Targets) != nullptr;
}

/// Finds the device, rejects a wrong array before any phase has run, and gives each symbol its value only once.
void printChecks(const tile::Program& program, const ParameterNames& names,
                 const std::set<std::string>& writtenVariables, Lines& lines, int depth) {
  std::vector<tile::ParameterUse> uses(program.parameters.size());
  for (const tile::Sequence::Phase& phase : program.sequence->phases) {
    const std::vector<tile::ParameterUse> own = tile::parameterUses(*phase.program);
    for (size_t at = 0; at < uses.size(); ++at) {
      uses[at].isAccessed |= own[at].isAccessed;
      uses[at].isTested |= own[at].isTested;
    }
  }
  for (size_t at = 0; at < uses.size(); ++at)
    if (uses[at].isAccessed && program.parameters[at].role == Role::Declared && !hasTargets(program, at))
      lines.code(depth, conversionOf(program.parameters, at, names, uses[at], writtenVariables));
}

Texts argumentsOfPhases(const tile::Program& program, const ParameterNames& names, const Texts& extras) {
  Texts declared{"grid", "block"}, optional, keywords{"shared_bytes=shared_bytes", "stream=stream"};
  for (size_t at = 0; at < program.parameters.size(); ++at) {
    const Parameter& parameter = program.parameters[at];
    const std::string& name = names.passed[at];
    if (parameter.role != Role::Declared)
      optional.push_back(name);
    else if (isInSignature(parameter) && declared.back() != name)
      declared.push_back(name);
    else if (!isInSignature(parameter) && hasTargets(program, at))
      keywords.emplace_back(name).append("=").append(name);
  }
  for (const Texts& more : {extras, optional, keywords}) declared.insert(declared.end(), more.begin(), more.end());
  return declared;
}

} // namespace

void printSequence(const tile::Program& program, const TileKernels& phaseKernels, const ParameterNames& parameters,
                   Names names, const std::set<std::string>& writtenVariables, Lines& lines, int depth) {
  const tile::Sequence& sequence = *program.sequence;
  lines.code(depth, "launch = _Launch(stream)");
  printChecks(program, parameters, writtenVariables, lines, depth);
  lines.code(depth, "if min(grid) <= 0:");
  lines.code(depth + 1, "return");

  const std::vector<Parameter>& all = sequence.phases.front().program->parameters;
  const size_t own = program.parameters.size();
  Texts extras;
  for (size_t at = own; at < all.size(); ++at) extras.push_back(names.claim(all[at].name));
  LaunchValues values(program.block, parameters.own, names, lines, depth);
  for (const LaunchExpr& extra : sequence.extras) values.expect(extra);
  for (size_t at = 0; at < extras.size(); ++at) {
    const std::string size = values.print(sequence.extras[at]).text;
    const bool isScalar = all[own + at].kind == Parameter::Kind::Scalar;
    lines.code(depth, extras[at] + " = " + (isScalar ? size : callOf("_carried", {"launch", size})));
  }
  lines.code(depth, "stream = launch.stream_handle()");

  const Texts arguments = argumentsOfPhases(program, parameters, extras);
  for (size_t at = 0; at < sequence.phases.size(); ++at) {
    for (const tile::Sequence::Phase& later : sequence.phases)
      if (later.repeatsFrom == at) lines.code(depth++, "while True:");
    lines.code(depth, callOf("launch_" + phaseKernels.at(sequence.phases[at].program.get()).name, arguments));
    if (!sequence.phases[at].repeatsFrom) continue;
    lines.code(depth, "if not " + callOf("_take_flag", {"launch", extras[sequence.flag - own]}) + ':');
    lines.code(depth + 1, "break");
    --depth;
  }
}

} // namespace tilescope::emit
