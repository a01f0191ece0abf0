#include "core/frontend/worker/ssa/note_taker.h"

#include "core/analysis/evaluate.h"
#include "core/base/walk.h"

#include <algorithm>
#include <map>
#include <set>

namespace tilescope::frontend {
namespace {

using namespace simt;

ValueId resolved(const NoteTaker::Replacements& replacements, ValueId value) {
  for (auto found = replacements.find(value); found != replacements.end(); found = replacements.find(value))
    value = found->second;
  return value;
}

uint64_t negated(ScalarType type, uint64_t bits) {
  return isFloat(type) ? encodeFloat(type, -decodeFloat(type, bits)) : truncateBits(type, -bits);
}

std::optional<uint64_t> folded(const Body& body, const Op& op, const std::vector<uint64_t>& operands) {
  if (op.code == Opcode::Const) return op.bits;
  if (op.operands.empty() || operands.size() != op.operands.size() || !isPure(op.code) || op.code == Opcode::Call ||
      op.results.size() != 1)
    return std::nullopt;
  return analysis::evaluate(op.code, body.typeOf(op.operands[0]), body.typeOf(op.result()), operands);
}

NamedConstant::Role roleIn(const Op& op) {
  using enum NamedConstant::Role;
  if (op.code == Opcode::Add || op.code == Opcode::Sub) return Term;
  if (op.code == Opcode::Mul) return Factor;
  return info(op.code).signature == Signature::IntCompare || op.code == Opcode::Eq || op.code == Opcode::Ne ? Bound
                                                                                                            : Other;
}

/// The op's origin within the call, if it has one there.
std::optional<Origin> originWithin(const Op& op, const NoteTaker::Call& call) {
  if (op.origins.empty()) return std::nullopt;
  Origin origin = op.origins.front();
  if (origin.inlinedAt.size() < call.inlinedAt.size() ||
      !std::equal(call.inlinedAt.rbegin(), call.inlinedAt.rend(), origin.inlinedAt.rbegin()))
    return std::nullopt;
  origin.inlinedAt.resize(origin.inlinedAt.size() - call.inlinedAt.size());
  return origin;
}

} // namespace

void NoteTaker::noteSpelling(ValueId value, std::string name, bool isNegated) {
  spellings_.emplace(value, Spelling{std::move(name), isNegated});
}

void NoteTaker::noteFirstValue(ValueId value, const std::string& variable) { spellings_.try_emplace(value, variable); }

void NoteTaker::noteOverwritten(ValueId value, const std::string& variable) {
  if (const auto found = spellings_.find(value); found != spellings_.end() && found->second.name == variable)
    spellings_.erase(found);
}

bool NoteTaker::hasCallOf(const SourceRange& function) const {
  return std::ranges::any_of(calls_, [&](const Call& call) { return call.function.range == function; });
}

void NoteTaker::noteCall(Call call) {
  // A call such as `f(x, x)` does not tell the parameters apart.
  if (std::set(call.arguments.begin(), call.arguments.end()).size() == call.arguments.size())
    calls_.push_back(std::move(call));
}

SourceNotes NoteTaker::notesOf(const Body& body, const Replacements& replacements) const {
  return {constantsOf(body, replacements), functionsOf(body, replacements)};
}

std::vector<NamedConstant> NoteTaker::constantsOf(const Body& body, const Replacements& replacements) const {
  using Number = std::pair<ScalarType, uint64_t>;
  std::unordered_map<ValueId, uint64_t> known;
  std::map<std::pair<std::string, Number>, NamedConstant> named;
  std::map<Number, std::set<std::string>> spellingsOf; // A bare number has the empty name.
  const auto noteUse = [&](const Op& op, ValueId value) {
    const ScalarType type = body.typeOf(value);
    const auto found = spellings_.find(value);
    const Spelling spelling = found == spellings_.end() ? Spelling{} : found->second;
    const uint64_t bits = spelling.isNegated ? negated(type, known[value]) : known[value];
    for (const uint64_t either : {bits, negated(type, bits)}) spellingsOf[{type, either}].insert(spelling.name);
    if (spelling.name.empty() || type == ScalarType::I1 || op.origins.empty()) return;
    auto& uses = named.try_emplace({spelling.name, {type, bits}}, spelling.name, type, bits).first->second.uses;
    // The range of a loop or a branch has many ops, and so would not tell which one takes the constant.
    const NamedConstant::Use use{op.origins.front().range, roleIn(op)};
    if (info(op.code).effect != Effect::Control && std::ranges::count(uses, use) == 0) uses.push_back(use);
  };
  walk(body.region, [&](const Op& op) {
    std::vector<ValueId> constants;
    std::vector<uint64_t> operands;
    for (const ValueId operand : op.operands)
      if (const auto found = known.find(resolved(replacements, operand)); found != known.end()) {
        constants.push_back(found->first);
        operands.push_back(found->second);
      }
    if (const auto bits = folded(body, op, operands))
      known[op.result()] = *bits;
    else
      for (const ValueId value : constants) noteUse(op, value);
  });
  std::vector<NamedConstant> constants;
  for (auto& [key, constant] : named) {
    constant.isOnlySpelling = spellingsOf[key.second].size() == 1;
    constants.push_back(std::move(constant));
  }
  return constants;
}

std::vector<DeviceFunction> NoteTaker::functionsOf(const Body& body, const Replacements& replacements) const {
  std::vector<DeviceFunction> functions;
  std::unordered_multimap<ValueId, std::pair<size_t, int>> parameters;
  std::unordered_multimap<ValueId, size_t> results;
  for (const Call& call : calls_) {
    for (int at = 0; at < std::ssize(call.arguments); ++at)
      parameters.emplace(resolved(replacements, call.arguments[at]), std::pair(functions.size(), at));
    results.emplace(resolved(replacements, call.result), functions.size());
    functions.push_back(call.function);
  }
  walk(body.region, [&](const Op& op) {
    for (int at = 0; at < std::ssize(op.operands); ++at)
      for (auto [found, end] = parameters.equal_range(resolved(replacements, op.operands[at])); found != end; ++found)
        if (const auto [function, parameter] = found->second; const auto origin = originWithin(op, calls_[function]))
          functions[function].uses.push_back({*origin, at, parameter});
    for (const ValueId result : op.results)
      for (auto [found, end] = results.equal_range(result); found != end; ++found)
        functions[found->second].result = originWithin(op, calls_[found->second]).value_or(Origin{});
  });
  std::erase_if(functions, [](const DeviceFunction& function) { return function.result.range.line == 0; });
  return functions;
}

} // namespace tilescope::frontend
