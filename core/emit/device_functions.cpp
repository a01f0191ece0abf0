#include "core/emit/device_functions.h"

#include "core/base/dead_code.h"
#include "core/emit/named_constants.h"
#include "core/tile/ir/folding.h"
#include "core/tile/ir/queries.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>

namespace tilescope::emit {
namespace {

using tile::Op;
using tile::Opcode;
using tile::ValueId;
using Calls = std::vector<SourceRange>;

std::tuple<int, int, int> placeOf(const SourceRange& range) { return {range.file, range.line, range.column}; }

void removeUnused(tile::Body& body) {
  removeDeadOps(body, [](const Op& op) { return hasEffect(op.code); });
}

/// One inlined call.
struct Copy {
  const DeviceFunction* source;
  Calls calls; ///< Its own, and those that this was inlined through.
  ValueId result;
  std::vector<ValueId> arguments;
  tile::Function function;
  std::vector<ValueId> temporaries; ///< The arguments that have only a parameter's name.
};

/// The calls that the origin has beyond those of `inner`, if it is that place in an inlined function.
std::optional<Calls> callsAround(const Origin& origin, const Origin& inner) {
  const Calls& calls = origin.inlinedAt;
  if (origin.range != inner.range || calls.size() <= inner.inlinedAt.size() ||
      !std::equal(inner.inlinedAt.begin(), inner.inlinedAt.end(), calls.begin()))
    return std::nullopt;
  return Calls(calls.begin() + std::ssize(inner.inlinedAt), calls.end());
}

struct Survey {
  const tile::Program& program;
  tile::Folding folding = tile::findFolding(program, program.arguments);
  std::vector<const Op*> definitions = std::vector<const Op*>(program.values.size());
  std::vector<const tile::Region*> regions = std::vector<const tile::Region*>(program.values.size());
  std::vector<std::vector<const Op*>> users = std::vector<std::vector<const Op*>>(program.values.size());

  void add(const tile::Region& region) {
    for (const Op& op : region.ops) {
      for (const ValueId operand : op.operands) users[operand].push_back(&op);
      for (const ValueId result : op.results) definitions[result] = &op, regions[result] = &region;
      for (const tile::Region& nested : op.regions) add(nested);
    }
  }

  bool isConstant(ValueId value) const { return definitions[value] && definitions[value]->code == Opcode::Const; }
};

/// Follows a function's result back to its arguments. It gives up if a pass has mixed the function with its caller.
class CopyReader {
public:
  CopyReader(const Survey& survey, const DeviceFunction& source, Calls calls, ValueId result)
      : survey_(survey), copy_{&source, std::move(calls), result, std::vector(source.parameters.size(), -1)} {
    copy_.function.name = source.name;
    for (const std::string& name : source.parameters) {
      copy_.function.region.arguments.push_back(static_cast<ValueId>(copy_.function.values.size()));
      copy_.function.values.push_back({{}, name});
    }
  }

  std::optional<Copy> read() {
    const auto result = isInside(copy_.result) ? take(copy_.result) : std::nullopt;
    if (!result || std::ranges::count(copy_.arguments, -1) > 0 || !standsAlone() || !suitsCall()) return std::nullopt;
    copy_.function.values[*result].name.clear();
    copy_.function.region.ops.push_back(
        {.code = Opcode::Yield, .operands = {*result}, .origins = {{copy_.source->range}}});
    return std::move(copy_);
  }

private:
  const tile::Type& typeOf(ValueId value) const { return survey_.program.typeOf(value); }

  bool isInside(ValueId value) const {
    const Op* op = survey_.definitions[value];
    if (op == nullptr || !isElementwise(op->code) || op->origins.empty()) return false;
    const Calls& calls = op->origins.front().inlinedAt;
    return calls.size() >= copy_.calls.size() && std::equal(copy_.calls.rbegin(), copy_.calls.rend(), calls.rbegin());
  }

  /// The parameter that an operand of the op is in the source. A pass may have swapped the operands.
  std::optional<int> parameterAt(const Op& op, int operand) const {
    std::set<int> all;
    std::optional<int> exact;
    for (const DeviceFunction::Use& use : copy_.source->uses) {
      if (callsAround(op.origins.front(), use.op) != copy_.calls) continue;
      all.insert(use.parameter);
      if (use.operand == operand) exact = use.parameter;
    }
    const ValueId value = op.operands[operand];
    const auto isFromOutside = [&](ValueId other) { return !isInside(other) && !survey_.isConstant(other); };
    if (survey_.isConstant(value)) {
      const bool hasTaker = std::ranges::count_if(op.operands, isFromOutside) >= std::ssize(all);
      return hasTaker ? std::nullopt : exact;
    }
    for (const int parameter : all)
      if (copy_.arguments[parameter] == value) return parameter;
    if (exact && copy_.arguments[*exact] < 0) return exact;
    const auto free = std::ranges::find_if(all, [&](int parameter) { return copy_.arguments[parameter] < 0; });
    return free == all.end() ? std::nullopt : std::optional(*free);
  }

  std::optional<ValueId> takeOperand(const Op& op, int at) {
    const ValueId value = op.operands[at];
    if (isInside(value)) return take(value);
    const auto parameter = parameterAt(op, at);
    if (!parameter) return survey_.isConstant(value) ? take(value) : std::nullopt;
    ValueId& argument = copy_.arguments[*parameter];
    if (argument >= 0 && argument != value) return std::nullopt;
    argument = value;
    if (const Op* definition = survey_.definitions[value];
        definition != nullptr && !definition->origins.empty() &&
        holds(copy_.calls.front(), definition->origins.front().range))
      if (survey_.program.values[value].name == copy_.source->parameters[*parameter])
        copy_.temporaries.push_back(value);
    copy_.function.values[*parameter].type = {typeOf(value).dtype, {}};
    return parameter;
  }

  std::optional<ValueId> take(ValueId value) {
    constexpr size_t mostOps = 200;
    if (const auto found = taken_.find(value); found != taken_.end()) return found->second;
    if (++visits_ > mostOps) return std::nullopt;
    Op op = *survey_.definitions[value];
    for (int at = 0; at < std::ssize(op.operands); ++at) {
      const auto operand = takeOperand(*survey_.definitions[value], at);
      if (!operand) return std::nullopt;
      op.operands[at] = *operand;
    }
    for (Origin& origin : op.origins)
      origin.inlinedAt.resize(origin.inlinedAt.size() - std::min(origin.inlinedAt.size(), copy_.calls.size()));
    op.results = {static_cast<ValueId>(copy_.function.values.size())};
    copy_.function.values.push_back({{typeOf(value).dtype, {}}, survey_.program.values[value].name});
    copy_.function.region.ops.push_back(std::move(op));
    return taken_[value] = copy_.function.region.ops.back().result();
  }

  /// Whether the call can take the place of all the ops. A scalar is cheap to compute again, but a product may then be
  /// fused into a sum where it was not.
  bool standsAlone() const {
    return std::ranges::all_of(taken_, [&](const auto& entry) {
      const ValueId value = entry.first;
      const auto isTaken = [&](const Op* user) { return user->results.size() == 1 && taken_.contains(user->result()); };
      return value == copy_.result || survey_.isConstant(value) ||
             (typeOf(value).shape.empty() && survey_.definitions[value]->code != Opcode::Mul) ||
             (survey_.regions[value] == survey_.regions[copy_.result] &&
              std::ranges::all_of(survey_.users[value], isTaken));
    });
  }

  /// A call has the shape of its arguments, and hides from cuTile which numbers are sizes or constants.
  bool suitsCall() const {
    tile::Shape shape;
    int constants = 0;
    for (const ValueId argument : copy_.arguments) {
      if (survey_.isConstant(argument)) {
        ++constants;
        continue;
      }
      if (survey_.folding.maybeConstant[argument]) return false;
      shape = *tile::broadcastShapes(shape, typeOf(argument).shape);
    }
    const auto computes = [](const Op& op) {
      return op.code != Opcode::Const && op.code != Opcode::AsType && op.code != Opcode::Bitcast;
    };
    return constants <= 1 && constants < std::ssize(copy_.arguments) && shape == typeOf(copy_.result).shape &&
           std::ranges::any_of(copy_.function.region.ops, computes);
  }

  const Survey& survey_;
  Copy copy_;
  std::map<ValueId, ValueId> taken_;
  size_t visits_ = 0;
};

std::vector<Copy> copiesIn(const tile::Program& program, const std::vector<DeviceFunction>& functions) {
  std::vector<Copy> copies;
  if (functions.empty() || program.region.ops.empty()) return copies;
  Survey survey{program};
  survey.add(program.region);
  walk(program.region, [&](const Op& op) {
    if (!isElementwise(op.code) || op.origins.empty()) return;
    // Lowering may make several ops of one. The last gives its result.
    const auto continues = [&](const Op* user) { return isElementwise(user->code) && user->origins == op.origins; };
    for (const DeviceFunction& function : functions)
      if (auto calls = callsAround(op.origins.front(), function.result);
          calls && std::ranges::none_of(survey.users[op.result()], continues))
        if (auto copy = CopyReader(survey, function, std::move(*calls), op.result()).read())
          copies.push_back(std::move(*copy));
  });
  return copies;
}

/// Instantiations that differ only in such a type are printed as one kernel, so they must call the same functions.
bool namesNarrowFloat(const tile::Function& function) {
  return std::ranges::any_of(function.values, [](const tile::Value& value) {
    return isFloat(value.type.dtype.scalar) && bitWidth(value.type.dtype.scalar) < 32;
  });
}

/// What tells apart the functions that a program's `call` may have as its target.
std::string calleeOf(const Op& call, const tile::Body& caller, const tile::Program& program) {
  std::string callee = program.functions[call.target].name;
  for (const ValueId operand : call.operands) callee.append(" ").append(ctName(caller.typeOf(operand).dtype));
  return callee;
}

} // namespace

int DeviceFunctions::expressionOf(const tile::Function& function, const tile::Program& program) {
  std::vector<int> numbers(function.values.size());
  std::vector<bool> isProduct(function.values.size());
  const auto number = [&](ValueId value, const std::string& text) {
    const std::string typed = text + ' ' + std::string(ctName(function.typeOf(value).dtype));
    numbers[value] = expressions_.try_emplace(typed, static_cast<int>(expressions_.size())).first->second;
  };
  for (const ValueId argument : function.region.arguments) number(argument, std::to_string(argument));
  for (const Op& op : std::span(function.region.ops).first(function.region.ops.size() - 1)) {
    std::vector<int> operands;
    operands.reserve(op.operands.size());
    for (const ValueId operand : op.operands) operands.push_back(numbers[operand]);
    isProduct[op.result()] = op.code == Opcode::Mul;
    // In a sum of two products, the order decides which one is fused.
    if (op.code == Opcode::Mul || (op.code == Opcode::Add && !(isProduct[op.operands[0]] && isProduct[op.operands[1]])))
      std::ranges::sort(operands);
    number(op.result(),
           fmt::format("{}({}) {} {}", info(op.code).name, fmt::join(operands, " "), op.bits,
                       op.code == Opcode::Call ? calleeOf(op, function, program) : std::to_string(op.target)));
  }
  return numbers[function.region.ops.back().operands[0]];
}

DeviceFunctions::DeviceFunctions(const std::vector<KernelToEmit>& kernels) {
  struct Tally {
    bool isOneExpression = true;
    std::map<Place, int> copies; ///< By kernel. The instantiations of a template count once.
  };
  std::map<Place, Tally> tallies;
  const auto count = [&](const KernelToEmit& kernel, const tile::Program& program) {
    std::map<Place, int> counts;
    for (Copy& copy : copiesIn(program, kernel.notes->functions)) {
      if (!kernel.instantiation.empty() && namesNarrowFloat(copy.function)) continue;
      const Place place = placeOf(copy.source->range);
      const int expression = expressionOf(copy.function, program);
      const auto [shared, isFirst] = reused_.try_emplace(place, expression, std::move(copy.function));
      if (isFirst) prepare(shared->second, program, *kernel.notes);
      Tally& tally = tallies[place];
      tally.isOneExpression = tally.isOneExpression && shared->second.expression == expression;
      int& most = tally.copies[placeOf(kernel.range)];
      most = std::max(most, ++counts[place]);
    }
  };
  for (const KernelToEmit& kernel : kernels)
    for (const tile::Program* first : kernel.programs)
      for (const tile::Program* program : tile::alternativesOf(*first))
        if (kernel.notes) count(kernel, *program);
  for (const auto& [place, tally] : tallies)
    if (!tally.isOneExpression || (tally.copies.size() == 1 && tally.copies.begin()->second == 1)) reused_.erase(place);
}

void DeviceFunctions::prepare(Reused& reused, const tile::Program& program, const SourceNotes& notes) {
  tile::Function& function = reused.function;
  Names names;
  names.reserveBuiltins();
  function.name = names.claim(function.name);
  nameConstants(function, notes.constants);
  removeUnused(function);
  for (const Op& op : function.region.ops)
    if (op.code == Opcode::Call) reused.callees[op.target] = calleeOf(op, function, program);
}

tile::Program DeviceFunctions::withCalls(tile::Program program, const SourceNotes* notes) {
  if (notes == nullptr || reused_.empty()) return program;
  std::map<Place, int> targets;
  std::map<ValueId, Op> calls;
  for (Copy& copy : copiesIn(program, notes->functions)) {
    const auto reused = reused_.find(placeOf(copy.source->range));
    if (reused == reused_.end() || reused->second.expression != expressionOf(copy.function, program)) continue;
    const auto [target, isNew] = targets.try_emplace(reused->first, static_cast<int>(program.functions.size()));
    if (isNew) {
      // Each program numbers the functions that it calls in its own way.
      std::map<std::string, int> callees;
      for (const Op& op : copy.function.region.ops)
        if (op.code == Opcode::Call) callees[calleeOf(op, copy.function, program)] = op.target;
      for (Op& op : program.functions.emplace_back(reused->second.function).region.ops)
        if (op.code == Opcode::Call) op.target = callees.at(reused->second.callees.at(op.target));
    }
    for (const ValueId temporary : copy.temporaries) program.values[temporary].name.clear();
    calls[copy.result] = {.code = Opcode::Call,
                          .operands = std::move(copy.arguments),
                          .results = {copy.result},
                          .origins = {{copy.calls.front(), {copy.calls.begin() + 1, copy.calls.end()}}},
                          .target = target->second};
  }
  walk(program.region, [&](Op& op) {
    if (const auto call = op.results.empty() ? calls.end() : calls.find(op.result()); call != calls.end())
      op = std::move(call->second);
  });
  if (!calls.empty()) removeUnused(program);
  return program;
}

} // namespace tilescope::emit
