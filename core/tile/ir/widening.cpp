#include "core/tile/ir/widening.h"

#include "core/base/walk.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>
#include <set>

namespace tilescope::tile {
namespace {

/// Numbers values so that two get one number only if the same ops compute them from the same arguments and memory.
class Meanings {
public:
  /// Equal for programs that do the same to memory in the same order.
  int of(const Program& program) {
    Scope scope{program, program, std::vector<int>(program.values.size())};
    for (size_t at = 0; at < program.arguments.size(); ++at)
      if (!program.arguments[at].isArray())
        scope.numbers[program.arguments[at].value] = number(fmt::format("argument {}", at));
    return ofRegion(scope, program.region, number("start"));
  }

private:
  struct Scope {
    const Program& program;
    const Body& body;
    std::vector<int> numbers;
  };

  int number(const std::string& key) { return known_.try_emplace(key, known_.size()).first->second; }

  /// A `state` stands for all that has happened so far. It gives the one after the region.
  int ofRegion(Scope& scope, const Region& region, int state) {
    const int entry = state;
    for (size_t at = 0; at < region.arguments.size(); ++at)
      scope.numbers[region.arguments[at]] = number(fmt::format("carried {} {}", entry, at));
    for (const Op& op : region.ops) {
      if (op.code == Opcode::AsType && scope.body.typeOf(op.result()) == scope.body.typeOf(op.operands[0])) {
        scope.numbers[op.result()] = scope.numbers[op.operands[0]];
        continue;
      }
      // A division may be undefined where the other program does not reach it.
      int own = number(fmt::format("{} {}", keyOf(scope, op), !isPure(op.code) ? state : divides(op.code) ? entry : 0));
      for (const Region& nested : op.regions) own = ofRegion(scope, nested, number(fmt::format("region {}", own)));
      if (hasEffect(op.code) || isControl(op.code)) state = own;
      for (size_t at = 0; at < op.results.size(); ++at)
        scope.numbers[op.results[at]] = number(fmt::format("result {} {}", own, at));
    }
    return state;
  }

  std::string keyOf(const Scope& scope, const Op& op) {
    std::vector<int> operands;
    operands.reserve(op.operands.size());
    for (const ValueId operand : op.operands) operands.push_back(scope.numbers[operand]);
    if (op.code == Opcode::Add || op.code == Opcode::Mul) std::ranges::sort(operands);
    int target = op.target;
    if (op.code == Opcode::Call) {
      const Function& function = scope.program.functions[op.target];
      Scope inner{scope.program, function, std::vector<int>(function.values.size())};
      target = ofRegion(inner, function.region, number("function"));
    }
    std::string key = fmt::format("{} ({}) {} {} {} ({}) {} {} {} {} {} {} {} {}", info(op.code).name,
                                  fmt::join(operands, " "), op.bits, target, op.axis, fmt::join(op.order, " "),
                                  info(op.combiner).name, op.padding == Padding::Zero, op.inWindow, op.allowTma,
                                  op.latency.value_or(0), op.keepsNan, op.acquireRelease, op.text);
    for (const ValueId result : op.results) {
      const Type& type = scope.body.typeOf(result);
      key += fmt::format(" -> {}", ctName(type.dtype));
      for (const Dim& dim : type.shape) key += fmt::format(" {}:{}", dim.name, dim.extent);
    }
    return key;
  }

  std::map<std::string, int> known_;
};

void widen(Body& body, const std::set<ScalarType>& types, const std::map<std::string, Dim>& dims) {
  walk(body.region, [&](Op& op) {
    if (op.code == Opcode::Const && types.contains(body.typeOf(op.result()).dtype.scalar))
      op.bits = encodeFloat(ScalarType::F32, decodeFloat(body.typeOf(op.result()).dtype.scalar, op.bits));
  });
  for (Value& value : body.values) {
    if (types.contains(value.type.dtype.scalar)) value.type.dtype.scalar = ScalarType::F32;
    for (Dim& dim : value.type.shape)
      if (dims.contains(dim.name)) dim = dims.at(dim.name);
  }
}

} // namespace

std::optional<Program> writtenLike(const Program& wide, const Program& narrow) {
  if (wide.arguments.size() != narrow.arguments.size()) return std::nullopt;
  std::set<ScalarType> types;
  for (size_t at = 0; at < wide.arguments.size(); ++at) {
    const Argument &own = wide.arguments[at], &other = narrow.arguments[at];
    const bool isNarrow = other.dtype.scalar == ScalarType::F16 || other.dtype.scalar == ScalarType::BF16;
    const bool widens = own.isArray() && own.dtype.scalar == ScalarType::F32 && isNarrow;
    if (own.name != other.name || own.kind != other.kind || (!widens && own.dtype != other.dtype)) return std::nullopt;
    if (widens) types.insert(other.dtype.scalar);
  }
  if (types.empty()) return std::nullopt;

  // The launcher gives the extents that have names.
  std::map<std::string, Dim> dims;
  for (const Value& value : wide.values)
    for (const Dim& dim : value.type.shape)
      if (!dim.name.empty()) dims.emplace(dim.name, dim);
  Program written = wide;
  static_cast<Body&>(written) = narrow;
  written.functions = narrow.functions;
  for (size_t at = 0; at < wide.arguments.size(); ++at) written.arguments[at].value = narrow.arguments[at].value;
  widen(written, types, dims);
  for (Function& function : written.functions) widen(function, types, {});
  Meanings meanings;
  return meanings.of(written) == meanings.of(wide) ? std::optional(std::move(written)) : std::nullopt;
}

} // namespace tilescope::tile
