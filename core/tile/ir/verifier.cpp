#include "core/tile/ir/verifier.h"

#include "core/tile/ir/ordering.h"
#include "core/tile/ir/printer.h"
#include "core/tile/ir/queries.h"
#include "core/tile/ir/typing.h"

#include "core/base/control_views.h"
#include <algorithm>
#include <bit>
#include <fmt/core.h>
#include <map>
#include <span>

namespace tilescope::tile {
namespace {

using Kind = Argument::Kind;
using Values = std::span<const ValueId>;

struct Broken {
  std::string message;
};

void require(bool holds, std::string_view subject, std::string_view reason) {
  if (!holds) throw Broken{fmt::format("{}: {}", subject, reason)};
}

template <class Items>
bool isIndexOf(int64_t index, const Items& items) {
  return index >= 0 && static_cast<size_t>(index) < items.size();
}

/// Definitions, visibility and the shape of regions, in the program or in one function.
class BodyVerifier {
public:
  BodyVerifier(const Program& program, const Body& body)
      : program_(program), body_(body), states_(body.values.size(), State::Undefined) {}

  void define(ValueId value) {
    const std::string subject = "%" + std::to_string(value);
    require(isIndexOf(value, states_), subject, "no such value");
    require(states_[value] == State::Undefined, subject, "defined twice");
    states_[value] = State::Visible;
    const Type& type = body_.typeOf(value);
    require(!ctName(type.dtype).empty(), subject, "only integers are unsigned");
    for (const Dim& dim : type.shape) {
      require(dim.extent > 0 && std::has_single_bit(static_cast<uint64_t>(dim.extent)), subject,
              "an extent is not a power of two");
      require(dim.name.empty() || holdsExtent(dim), subject, "a named extent is not held by a constant argument");
    }
  }

  void verifyRegion(const Region& region, bool isWhileBody = false) {
    require(!region.ops.empty() && region.ops.back().code == Opcode::Yield &&
                std::ranges::count(region.ops, Opcode::Yield, &Op::code) == 1,
            "region", "it does not end in its one yield");
    require(std::ranges::count(region.ops, Opcode::ExitUnless, &Op::code) == (isWhileBody ? 1 : 0), "region",
            "exactly one exit_unless stands in a while, and none elsewhere");
    for (const ValueId value : region.arguments) define(value);
    for (const Op& op : region.ops) verifyOp(op);
    for (const ValueId value : region.arguments) states_[value] = State::Hidden;
    for (const Op& op : region.ops)
      for (const ValueId value : op.results) states_[value] = State::Hidden;
  }

private:
  enum class State : uint8_t { Undefined, Visible, Hidden };

  bool holdsExtent(const Dim& dim) const {
    return std::ranges::any_of(program_.arguments, [&](const Argument& argument) {
      return argument.kind == Kind::Constant && argument.name == dim.name &&
             (!argument.size.isConstant() || argument.size.is(dim.extent));
    });
  }

  void check(bool holds, const Op& op, std::string_view reason) const {
    if (holds) return;
    std::string types;
    for (const auto* values : {&op.operands, &op.results}) {
      if (values == &op.results) types += " ->";
      for (const ValueId value : *values)
        types += fmt::format(" %{}:{}", value, isIndexOf(value, states_) ? printType(body_.typeOf(value)) : "?");
    }
    throw Broken{fmt::format("{}{} (line {}): {}", info(op.code).name, types, userRange(op.origins).line, reason)};
  }

  void verifyOp(const Op& op) {
    for (const ValueId value : op.operands)
      check(isIndexOf(value, states_) && states_[value] == State::Visible, op, "an operand is not visible here");
    const bool loops = isLoop(op.code);
    check(op.regions.size() == (op.code == Opcode::If ? 2U : loops ? 1U : 0U), op, "wrong number of regions");
    for (const Region& region : op.regions) verifyRegion(region, op.code == Opcode::While);
    for (const ValueId value : op.results) define(value);
    if (const auto error = typeError(program_, body_, op)) check(false, op, *error);
    verifyWindows(op);
    if (loops) return verifyLoop(op);
    for (const Region& branch : op.regions)
      check(branch.arguments.empty() && sameTypes(branch.ops.back().operands, op.results), op,
            "a branch does not yield its results");
  }

  void verifyWindows(const Op& op) {
    if (op.code == Opcode::Window) windows_[op.result()] = op.target;
    for (const ValueId value : std::span(op.operands).first(op.operands.size() - (op.inWindow ? 1 : 0)))
      check(!windows_.contains(value), op, "a window is only loaded from or stored to");
    if (!op.inWindow) return;
    const auto window = windows_.find(op.operands.back());
    check(window != windows_.end() && window->second == op.target, op, "it has no window on its own array");
  }

  void verifyLoop(const Op& op) const {
    const LoopView loop(op);
    check(loop.body().arguments.size() == (loop.isCounted() ? 1 : 0) + loop.initial().size(), op,
          "wrong number of region arguments");
    check(sameTypes(loop.initial(), loop.carried()) && sameTypes(loop.initial(), loop.next()), op,
          "a carried value changes its type");
    if (loop.isCounted()) check(body_.typeOf(loop.counter()) == body_.typeOf(loop.start()), op, "wrong counter type");
    check(sameTypes(op.results, loop.leaving()), op, "wrong result types");
  }

  bool sameTypes(Values a, Values b) const {
    return std::ranges::equal(a, b, [&](ValueId x, ValueId y) { return body_.typeOf(x) == body_.typeOf(y); });
  }

  const Program& program_;
  const Body& body_;
  std::vector<State> states_;
  std::map<ValueId, int> windows_; ///< The array of each.
};

void verifyFunction(const Program& program, const Function& function) {
  for (const Op& op : function.region.ops) {
    const bool isAllowed = op.code == Opcode::Const || op.code == Opcode::Yield || isElementwise(op.code);
    require(isAllowed, function.name, "a function has only elementwise ops");
  }
  for (const Value& value : function.values)
    require(value.type.shape.empty(), function.name, "a function is typed on scalars");
  BodyVerifier(program, function).verifyRegion(function.region);
  require(function.region.ops.back().operands.size() == 1, function.name, "a function yields one value");
}

void verifyExpression(const Program& program, const LaunchExpr& expression, std::string_view subject) {
  using enum LaunchExpr::Kind;
  const LaunchExpr::Kind kind = expression.kind;
  require(expression.operands.size() == (kind >= Add ? 2U : 0U), subject, "a launch operator takes two operands");
  if (kind == Parameter)
    require(isIndexOf(expression.value, program.parameters) &&
                program.parameters[expression.value].kind == tilescope::Parameter::Kind::Scalar &&
                isInteger(program.parameters[expression.value].type),
            subject, "a launch expression names no integer parameter");
  if (kind == Grid || kind == Block) require(isIndexOf(expression.value, program.block), subject, "no such dimension");
  if (kind == FloorDiv || kind == CeilDiv)
    require(expression.operands[1].isPositive(), subject, "a divisor may not be positive");
  for (const LaunchExpr& operand : expression.operands) verifyExpression(program, operand, subject);
}

bool isMemory(const Program& program, int parameter) {
  return isIndexOf(parameter, program.parameters) && program.parameters[parameter].kind != Parameter::Kind::Scalar;
}

void verifyScalarArgument(const Program& program, const Argument& argument, std::string_view subject) {
  require(isIndexOf(argument.value, program.values) && program.typeOf(argument.value) == Type{argument.dtype, {}},
          subject, "its value is not a scalar of its dtype");
  if (argument.kind == Kind::Size && argument.dtype == DType{ScalarType::I64}) return;
  if (argument.kind != Kind::Scalar) return require(argument.dtype == int32Type, subject, "it is not an int32");
  require(isIndexOf(argument.parameter, program.parameters) && !isMemory(program, argument.parameter), subject,
          "it names no scalar parameter");
  const ScalarType source = program.parameters[argument.parameter].type;
  const bool holdsBits =
      (argument.dtype == int32Type && bitWidth(source) <= 32) || argument.dtype == DType{ScalarType::I64};
  require(source == ScalarType::F32 ? argument.dtype == DType{source} : holdsBits, subject,
          "a float32 passes as itself, and all else in an int32 or int64 that holds its bits");
}

void verifyArrayArgument(const Program& program, const Argument& argument, std::string_view subject) {
  using enum ScalarType;
  const ScalarType type = argument.dtype.scalar;
  require(((isInteger(type) && type != I1) || type == F16 || type == BF16 || type == F32 || type == F64) &&
              !ctName(argument.dtype).empty(),
          subject, "an array cannot have this dtype");
  require(argument.kind != Kind::Scratch || argument.ordered, subject, "scratch is not ordered");
  require(argument.kind != Kind::Gate || argument.dtype == int32Type, subject, "a gate is an int32");
  if (!argument.view) return;
  const View& view = *argument.view;
  require(argument.kind == Kind::Array || argument.kind == Kind::Plane, subject, "only a parameter has a view");
  require(!view.shape.empty() && view.shape.size() == view.strides.size(), subject,
          "a view has a stride for each of its extents");
  verifyExpression(program, view.offset, subject);
  for (const auto* expressions : {&view.shape, &view.strides})
    for (const LaunchExpr& expression : *expressions) verifyExpression(program, expression, subject);
}

void verifyLaunch(const Program& program) {
  for (const Argument& argument : program.arguments) {
    const std::string subject = "argument " + argument.name;
    if (argument.kind == Kind::Array || argument.kind == Kind::Present)
      require(isMemory(program, argument.parameter), subject, "it names no pointer or symbol");
    verifyExpression(program, argument.size, subject);
    (argument.isArray() ? verifyArrayArgument : verifyScalarArgument)(program, argument, subject);
  }
  require(!program.grid.empty() && program.grid.size() <= 3, "grid", "it has one to three dimensions");
  for (const LaunchExpr& extent : program.grid) verifyExpression(program, extent, "grid");
  for (const auto* conditions : {&program.conditions, &program.suits})
    for (const LaunchCondition& condition : *conditions)
      for (const LaunchExpr* side : {&condition.low, &condition.high}) verifyExpression(program, *side, "condition");
}

void verifyWrites(const Program& program) {
  const std::vector<ParameterUse> uses = parameterUses(program);
  std::vector<int> arrays(uses.size());
  for (const Argument& argument : program.arguments)
    if (argument.kind == Kind::Array && uses[argument.parameter].isWritten)
      require(++arrays[argument.parameter] == 1, "parameter " + program.parameters[argument.parameter].name,
              "it is written, and is more than one argument");
  for (const Aliasing& pair : program.mayCoincide)
    require(isMemory(program, pair.first) && isMemory(program, pair.second) && pair.first != pair.second, "mayCoincide",
            "a pair is two different pointers");
}

} // namespace

std::optional<std::string> verify(const Program& program) {
  try {
    verifyLaunch(program);
    for (const Function& function : program.functions) verifyFunction(program, function);
    BodyVerifier verifier(program, program);
    for (const Argument& argument : program.arguments)
      if (!argument.isArray()) verifier.define(argument.value);
    verifier.verifyRegion(program.region);
    require(program.region.arguments.empty() && program.region.ops.back().operands.empty(), "program",
            "its region takes and yields nothing");
    verifyWrites(program);
  } catch (const Broken& broken) {
    return broken.message;
  }
  return orderingError(program);
}

} // namespace tilescope::tile
