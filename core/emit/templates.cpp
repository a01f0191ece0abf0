#include "core/emit/templates.h"

#include "core/base/letter_case.h"
#include "core/emit/python_text.h"

#include <algorithm>
#include <fmt/format.h>

namespace tilescope::emit {
namespace {

const std::vector<Parameter>& parametersOf(const KernelToEmit& kernel) { return kernel.programs.front()->parameters; }

bool mayShare(const KernelToEmit& a, const KernelToEmit& b) {
  const auto isPlain = [](const KernelToEmit& kernel) { return !kernel.isPhase && !kernel.programs.front()->sequence; };
  const auto placeOf = [](const Parameter& parameter) {
    return std::tie(parameter.name, parameter.kind, parameter.role);
  };
  return a.name == b.name && !a.templateArguments.empty() && isPlain(a) && isPlain(b) &&
         std::ranges::equal(a.templateArguments, b.templateArguments, {}, &NamedArgument::name, &NamedArgument::name) &&
         std::ranges::equal(parametersOf(a), parametersOf(b), {}, placeOf, placeOf);
}

bool isSameFor(const Members& members, const Variation::Parameter& parameter) {
  return std::ranges::all_of(members,
                             [&](size_t one) { return parameter.values[one] == parameter.values[members[0]]; });
}

/// A pointer parameter whose elements have that dtype in every instantiation.
std::optional<size_t> arrayOf(const Variation::Parameter& dtype, const Instantiations& all) {
  const auto dtypeAt = [](size_t at) {
    return [at](const KernelToEmit* kernel) {
      const Parameter& own = parametersOf(*kernel)[at];
      const bool isArray = own.kind == Parameter::Kind::Pointer && isInSignature(own) && !own.isMember();
      return isArray && !own.pointsToStructs ? stringLiteral(tile::ctName(dtypeOf(own))) : "";
    };
  };
  for (size_t at = 0; at < parametersOf(*all.front()).size(); ++at)
    if (std::ranges::equal(all, dtype.values, {}, dtypeAt(at))) return at;
  return std::nullopt;
}

} // namespace

std::vector<Instantiations> gatherInstantiations(const std::vector<KernelToEmit>& kernels) {
  std::vector<Instantiations> gathered, told;
  for (const KernelToEmit& kernel : kernels) {
    const auto found = std::ranges::find_if(gathered, [&](const auto& group) { return mayShare(*group[0], kernel); });
    (found == gathered.end() ? gathered.emplace_back() : *found).push_back(&kernel);
  }
  for (Instantiations& group : gathered)
    if (Names names; group.size() == 1 || Variation::of(group, names))
      told.push_back(std::move(group));
    else
      for (const KernelToEmit* kernel : group) told.push_back({kernel});
  return told;
}

KernelToEmit standInFor(const Instantiations& all, const Members& members, const Variation& variation) {
  KernelToEmit standIn = *all[members.front()];
  if (members.size() == 1) return standIn;
  Texts arguments;
  for (size_t at = 0; at < standIn.templateArguments.size(); ++at) {
    const NamedArgument& own = standIn.templateArguments[at];
    const auto parameter = std::ranges::find(variation.parameters(), at, &Variation::Parameter::position);
    const auto isSame = [&](size_t member) { return all[member]->templateArguments[at].value == own.value; };
    const std::string& name = parameter == variation.parameters().end() ? own.name : parameter->name;
    arguments.push_back(std::ranges::all_of(members, isSame) ? own.value : name);
  }
  standIn.instantiation = commaList(arguments);
  return standIn;
}

std::string nameOf(const WovenKernel& kernel, const Instantiations& all, const Variation& variation) {
  std::string name = all.front()->name;
  Members others = variation.all();
  for (const Variation::Parameter& parameter : variation.parameters()) {
    const std::string& value = parameter.values[kernel.members.front()];
    if (!isSameFor(kernel.members, parameter) ||
        std::erase_if(others, [&](size_t other) { return parameter.values[other] != value; }) == 0)
      continue;
    std::string own = inLowerCase(parameter.name);
    while (own.size() > 1 && own.ends_with('_')) own.pop_back();
    name += '_' + (value == "True"       ? own
                   : value == "False"    ? "not_" + own
                   : parameter.isInteger ? own + value
                                         : value.substr(1, value.size() - 2));
  }
  const std::string& role = kernel.parts.front().kernel->written.role;
  return role.empty() ? name : name + '_' + role;
}

Lines printWoven(const WovenKernel& kernel, const std::string& name, const Lines& model) {
  Lines lines;
  for (Unwrapped line : model.unwrapped()) {
    if (line.kind == Unwrapped::Kind::Code && line.text.starts_with("def "))
      line.text = "def " + callOf(name, kernel.parameters) + ':';
    lines.add(line);
    if (line.kind == Unwrapped::Kind::Docstring) break;
  }
  lines.append(kernel.body);
  return lines;
}

std::string choiceOfInstantiation(const Instantiations& all, const Variation& variation, const ParameterNames& names,
                                  const std::string& known) {
  Texts targets, arguments{stringLiteral(all.front()->name), known};
  for (const Variation::Parameter& parameter : variation.parameters()) {
    const auto array = parameter.isDtype ? arrayOf(parameter, all) : std::nullopt;
    targets.push_back(parameter.name);
    const std::string given = array ? fmt::format("({} or {})", parameter.name, names.passed[*array]) : parameter.name;
    arguments.push_back(parameter.name + '=' + given);
  }
  return (targets.size() == 1 ? tupleOf(targets) : commaList(targets)) + " = " + callOf("_instantiation", arguments);
}

} // namespace tilescope::emit
