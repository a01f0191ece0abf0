#include "core/emit/launch_parameters.h"

#include "core/emit/python_text.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>

namespace tilescope::emit {
namespace {

using Texts = std::vector<std::string>;
using Role = Parameter::Role;

constexpr int64_t addressBytes = 8;

/// What the struct or array at `path` holds, in the order of its declaration: "x" and "y" for "p.size".
Texts keysWithin(const std::vector<Parameter>& parameters, const std::string& path) {
  Texts keys;
  for (const Parameter& parameter : parameters) {
    if (!parameter.name.starts_with(path + '.')) continue;
    const std::string rest = parameter.name.substr(path.size() + 1), key = rest.substr(0, rest.find('.'));
    if (std::ranges::count(keys, key) == 0) keys.push_back(key);
  }
  return keys;
}

/// Of the PyTorch accessor whose pointer this member is; 0 if it is none.
size_t accessorRank(const std::vector<Parameter>& parameters, const Parameter& member) {
  const std::string whole = member.name.substr(0, member.name.rfind('.'));
  if (member.name != whole + ".tensor" || keysWithin(parameters, whole) != Texts{"tensor", "sizes"}) return 0;
  const auto table = std::ranges::find(parameters, whole + ".sizes", &Parameter::name);
  return table != parameters.end() ? table->symbolBytes / byteSize(table->type)
                                   : keysWithin(parameters, whole + ".sizes").size();
}

std::string quotedDType(const Parameter& parameter) { return stringLiteral(tile::ctName(dtypeOf(parameter))); }

std::string memberOf(const std::vector<Parameter>& parameters, const Parameter& member, const std::string& passed) {
  const std::string& path = member.name;
  Texts arguments{stringLiteral(path), passed};
  for (size_t dot = path.find('.'); dot != std::string::npos; dot = path.find('.', dot + 1)) {
    const Texts keys = keysWithin(parameters, path.substr(0, dot));
    const auto key = std::ranges::find(keys, path.substr(dot + 1, path.find('.', dot + 1) - dot - 1));
    arguments.push_back(fmt::format("({}, {})", key - keys.begin(), keys.size()));
  }
  if (const size_t rank = accessorRank(parameters, member); rank > 0 && !member.pointsToStructs)
    arguments.push_back(fmt::format("accessor=({}, {})", rank, quotedDType(member)));
  return callOf("_member", arguments);
}

/// What a variable starts as, in hex and without its last zeros. Nothing if the launcher must be given it.
std::optional<std::string> initialValue(const Parameter& symbol, const std::set<std::string>& writtenVariables) {
  // One that nothing here sets must be set by host code in another file.
  if (symbol.isSetByHost || (symbol.initial.empty() && !writtenVariables.contains(symbol.variable()))) return {};
  std::vector<uint8_t> initial = symbol.initial;
  while (!initial.empty() && initial.back() == 0) initial.pop_back();
  return initial.empty() ? "00" : fmt::format("{:02x}", fmt::join(initial, ""));
}

std::string numberConversion(const Parameter& parameter, Texts arguments) {
  if (parameter.type == ScalarType::I1) return callOf("_boolean", arguments);
  if (parameter.type == ScalarType::F32) return callOf("float", {callOf("_number", arguments)});
  if (parameter.type == ScalarType::F64) return callOf("_double_bits", arguments);
  if (isFloat(parameter.type)) return callOf("_float_bits", {arguments[0], arguments[1], quotedDType(parameter)});
  if (parameter.type != ScalarType::I32) arguments.push_back(fmt::format("bits={}", bitWidth(parameter.type)));
  if (dtypeOf(parameter).isUnsigned) arguments.emplace_back("signed=False");
  return callOf("_integer", arguments);
}

size_t ownerOf(const std::vector<Parameter>& parameters, size_t at) {
  return std::ranges::find(parameters, parameters[at].owner, &Parameter::name) - parameters.begin();
}

/// Whether a list of arrays can stand for it.
bool holdsOnlyAddresses(const Parameter& table) {
  return table.kind != Parameter::Kind::Scalar && !table.layout.empty() &&
         std::ranges::count(table.layout, 'p') * addressBytes == std::ssize(table.layout);
}

std::string passedValue(const std::vector<Parameter>& parameters, size_t at, const ParameterNames& names) {
  return parameters[at].isMember() ? memberOf(parameters, parameters[at], names.passed[at]) : names.own[at];
}

std::string targetsDerivation(const std::vector<Parameter>& parameters, size_t at, const ParameterNames& names) {
  const size_t owner = ownerOf(parameters, at);
  const Parameter& table = parameters[owner];
  Texts arguments{"launch", stringLiteral(table.name), stringLiteral(names.own[at]), names.own[at]};
  if (!parameters[at].takesAnyElements()) arguments.push_back(quotedDType(parameters[at]));
  if (!holdsOnlyAddresses(table)) return names.own[at] + " = " + callOf("_targets", arguments);
  arguments.insert(arguments.begin() + 2, passedValue(parameters, owner, names));
  if (const int64_t row = std::ssize(table.layout) / addressBytes; row > 1)
    arguments.push_back(fmt::format("row={}", row));
  if (table.symbolBytes > 0) arguments.push_back(fmt::format("count={}", table.symbolBytes / addressBytes));
  return fmt::format("{}, {} = {}", names.own[owner], names.own[at], callOf("_pointer_table", arguments));
}

std::string extentDerivation(const std::vector<Parameter>& parameters, size_t at, const ParameterNames& names) {
  const Parameter& extent = parameters[at];
  int rank = 0;
  for (const Parameter& other : parameters)
    if (other.role == Role::Extent && other.owner == extent.owner) rank = std::max(rank, other.axis + 1);
  return names.own[at] + " = " +
         callOf("_extent", {stringLiteral(extent.owner), passedValue(parameters, ownerOf(parameters, at), names),
                            names.own[at], fmt::format("axis={}", rank - 1 - extent.axis), fmt::format("rank={}", rank),
                            fmt::format("texel_bytes={}", extent.texelBytes)});
}

} // namespace

bool isInSignature(const Parameter& parameter) {
  return parameter.role == Role::Declared && (parameter.kind != Parameter::Kind::Symbol || parameter.isMember());
}

const Parameter* companionOf(const std::vector<Parameter>& parameters, const Parameter& owner, Role role) {
  const auto found = std::ranges::find_if(
      parameters, [&](const Parameter& other) { return other.role == role && other.owner == owner.name; });
  return found == parameters.end() ? nullptr : &*found;
}

std::optional<std::string> derivationOf(const std::vector<Parameter>& parameters, size_t at,
                                        const ParameterNames& names) {
  switch (parameters[at].role) {
  case Role::Targets: return targetsDerivation(parameters, at, names);
  case Role::Extent: return extentDerivation(parameters, at, names);
  default: return std::nullopt;
  }
}

tile::DType dtypeOf(const Parameter& parameter) {
  if (parameter.type == ScalarType::TF32) return {ScalarType::F32};
  return {parameter.type, parameter.isUnsigned && isInteger(parameter.type) && parameter.type != ScalarType::I1};
}

ParameterNames nameParameters(const std::vector<Parameter>& parameters, Names& names) {
  std::map<std::string, std::string> wholes;
  // A name that needs no change is never lost to one that does.
  for (const Parameter& parameter : parameters)
    if (const std::string whole = parameter.wholeName(); identifierFor(whole) == whole && names.isFree(whole))
      wholes[whole] = names.claim(whole);
  ParameterNames named;
  for (const Parameter& parameter : parameters) {
    const std::string whole = parameter.wholeName();
    if (whole.empty() || !wholes.contains(whole)) wholes[whole] = names.claim(whole.empty() ? "unnamed" : whole);
    named.passed.push_back(wholes[whole]);
  }
  for (size_t at = 0; at < parameters.size(); ++at)
    named.own.push_back(parameters[at].isMember() ? names.claim(parameters[at].name) : named.passed[at]);
  return named;
}

std::string conversionOf(const std::vector<Parameter>& parameters, size_t at, const ParameterNames& names,
                         const tile::ParameterUse& use, const std::set<std::string>& writtenVariables) {
  const Parameter& parameter = parameters[at];
  Texts arguments{stringLiteral(names.own[at]), names.own[at]};
  const bool isDerived = holdsOnlyAddresses(parameter) && companionOf(parameters, parameter, Role::Targets) != nullptr;
  if (parameter.isMember())
    arguments = {stringLiteral(parameter.name), isDerived ? names.own[at] : passedValue(parameters, at, names)};
  if (parameter.role == Role::Address)
    return callOf("_address", {arguments[0], arguments[1], names.own[ownerOf(parameters, at)]});
  if (parameter.role == Role::Border) return callOf("_border", arguments);
  if (parameter.kind == Parameter::Kind::Scalar) return numberConversion(parameter, arguments);
  if (parameter.kind == Parameter::Kind::Symbol) {
    arguments = {"launch", arguments[0], arguments[1], quotedDType(parameter), std::to_string(parameter.symbolBytes)};
    if (parameter.isMember()) return callOf("_table", arguments);
    arguments[1] = stringLiteral(parameter.variable());
    if (const auto initial = initialValue(parameter, writtenVariables)) arguments.push_back(stringLiteral(*initial));
    return callOf("_symbol", arguments);
  }
  if (!parameter.takesAnyElements()) arguments.push_back(quotedDType(parameter));
  if (accessorRank(parameters, parameter) > 0) {
    arguments.insert(arguments.begin(), "launch");
    if (use.isWritten) arguments.emplace_back("written=True");
    return callOf("_accessor", arguments);
  }
  if (use.isTested || parameter.role == Role::Targets) arguments.emplace_back("optional=True");
  if (use.isWritten) arguments.emplace_back("written=True");
  return callOf("launch.array", arguments);
}

} // namespace tilescope::emit
