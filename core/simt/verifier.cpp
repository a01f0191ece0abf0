#include "core/simt/verifier.h"

#include "core/simt/spelling.h"
#include "core/simt/typing.h"

#include <algorithm>
#include <bit>

namespace tilescope::simt {
namespace {

template <class Things>
bool isIn(const Things& things, int64_t index) {
  return static_cast<size_t>(index) < things.size();
}

bool isDimension(int64_t number) { return number >= 0 && number < 3; }

/// Throws the first Fault.
class Verifier {
public:
  explicit Verifier(const Kernel& kernel) : kernel_(kernel) {}

  void run() {
    declarations();
    for (const Function& function : kernel_.functions) {
      body(function);
      op_ = &function.region.ops.back();
      require(op_->operands.size() == 1, "a function yields one value");
      for (const Op& op : function.region.ops) functionOp(op);
      ++callable_;
    }
    body(kernel_);
    op_ = &kernel_.region.ops.back();
    require(kernel_.region.arguments.empty() && op_->operands.empty(), "the kernel's region takes and yields nothing");
  }

private:
  enum class State : uint8_t { Undefined, Visible, Gone };

  void require(bool holds, const char* message) const {
    if (!holds) throw Fault{op_, message};
  }

  void declarations() {
    for (const Parameter& parameter : kernel_.parameters)
      require(parameter.initial.empty() || std::ssize(parameter.initial) == parameter.symbolBytes,
              "an initialiser differs in size from its symbol");
    for (const Buffer& declared : kernel_.buffers) buffer(declared);
    require(kernel_.axes.size() <= maxAxes, "too many axes");
    for (const Axis& axis : kernel_.axes) {
      require(isDimension(axis.dimension), "an axis has no such dimension");
      expr(axis.extent);
    }
    for (const LaunchCondition& condition : kernel_.assumptions) {
      expr(condition.low);
      expr(condition.high);
    }
  }

  void buffer(const Buffer& buffer) const {
    if (buffer.space == MemorySpace::Shared || buffer.space == MemorySpace::Local)
      require(buffer.parameter == -1, "shared and local memory have no parameter");
    else if (buffer.space != MemorySpace::Texture || buffer.parameter != -1)
      require(isIn(kernel_.parameters, buffer.parameter) &&
                  kernel_.parameters[buffer.parameter].kind != Parameter::Kind::Scalar,
              "global and constant memory need a pointer or a symbol");
    require(buffer.bytes >= 0, "a buffer has a negative size");
    require(!buffer.isDynamic || buffer.space == MemorySpace::Shared, "only shared memory can be dynamic");
  }

  bool isScalarParameter(int64_t index) const {
    return isIn(kernel_.parameters, index) && kernel_.parameters[index].kind == Parameter::Kind::Scalar;
  }

  void expr(const LaunchExpr& value) const {
    using enum LaunchExpr::Kind;
    require(value.operands.size() == (value.kind >= Add ? 2U : 0U), "a launch value has the wrong number of operands");
    if (value.kind == Parameter)
      require(isScalarParameter(value.value) && isInteger(kernel_.parameters[value.value].type),
              "a launch value needs an integer parameter");
    if (value.kind == Grid || value.kind == Block)
      require(isDimension(value.value), "a launch value has no such dimension");
    if (value.kind == FloorDiv || value.kind == CeilDiv)
      require(value.operands[1].isPositive(), "a divisor must be positive");
    for (const LaunchExpr& operand : value.operands) expr(operand);
  }

  void body(const Body& body) {
    body_ = &body;
    op_ = nullptr;
    states_.assign(body.values.size(), State::Undefined);
    region(body.region, false);
  }

  void define(const std::vector<ValueId>& values) {
    for (const ValueId value : values) {
      require(isIn(states_, value), "a value does not exist");
      require(states_[value] == State::Undefined, "a value is defined twice");
      states_[value] = State::Visible;
    }
  }

  void region(const Region& region, bool isLoopBody) {
    define(region.arguments);
    require(!region.ops.empty(), "a region must end in its only yield");
    for (const Op& op : region.ops) {
      op_ = &op;
      require((op.code == Opcode::Yield) == (&op == &region.ops.back()), "a region must end in its only yield");
      require(op.code != Opcode::ExitUnless || isLoopBody, "exit_unless must stand directly in a loop");
      for (const ValueId operand : op.operands)
        require(isIn(states_, operand) && states_[operand] == State::Visible, "an operand is not visible here");
      for (const Region& nested : op.regions) {
        this->region(nested, op.code == Opcode::Loop);
        op_ = &op;
      }
      define(op.results);
      if (std::optional<std::string> fault = typeFault(*body_, op)) throw Fault{&op, std::move(*fault)};
      target(op);
      axes(op);
    }
    for (const ValueId argument : region.arguments) states_[argument] = State::Gone;
    for (const Op& op : region.ops)
      for (const ValueId result : op.results) states_[result] = State::Gone;
  }

  bool isLiveAxis(int axis) const { return isIn(kernel_.axes, axis) && kernel_.axes[axis].kind != Axis::Kind::Retired; }

  void target(const Op& op) const {
    switch (targetKindOf(op.code)) {
    case TargetKind::None: return;
    case TargetKind::Parameter:
      return require(isScalarParameter(op.target) && kernel_.parameters[op.target].type == body_->typeOf(op.result()),
                     "param needs a scalar parameter of its type");
    case TargetKind::Axis: return require(isLiveAxis(op.target), "the axis is retired or does not exist");
    case TargetKind::Dimension: return require(isDimension(op.target), "there is no such dimension");
    case TargetKind::Buffer: return access(op);
    case TargetKind::Function: return call(op);
    }
  }

  void access(const Op& op) const {
    require(isIn(kernel_.buffers, op.target), "the buffer does not exist");
    const Buffer& buffer = kernel_.buffers[op.target];
    require(op.code != Opcode::Present || buffer.parameter >= 0, "present needs a buffer behind a pointer");
    require(!writesMemory(op.code) || (buffer.space != MemorySpace::Constant && buffer.space != MemorySpace::Texture),
            "constant and texture memory cannot be written");
  }

  void call(const Op& op) const {
    require(op.target >= 0 && op.target < callable_, "the function must stand before its caller");
    const Function& callee = kernel_.functions[op.target];
    const auto sameType = [&](ValueId ours, ValueId theirs) { return body_->typeOf(ours) == callee.typeOf(theirs); };
    require(std::ranges::equal(op.operands, callee.region.arguments, sameType) &&
                sameType(op.result(), callee.region.ops.back().operands[0]),
            "the call's types are not the function's");
  }

  void axes(const Op& op) const {
    for (AxisSet rest = op.axes; rest != 0; rest &= rest - 1)
      require(isLiveAxis(std::countr_zero(rest)), "the axis is retired or does not exist");
    if (op.code == Opcode::Reduce)
      require(op.axes != 0, "a reduction needs an axis");
    else if (crossesLanes(op.code))
      require(std::has_single_bit(op.axes), "this op needs exactly one axis");
  }

  void functionOp(const Op& op) {
    op_ = &op;
    const bool readsLaunch = targetKindOf(op.code) != TargetKind::None && op.code != Opcode::Call;
    require(op.code == Opcode::Yield || (isPure(op.code) && !crossesLanes(op.code) && !readsLaunch),
            "a function must be straight-line arithmetic on its arguments");
  }

  const Kernel& kernel_;
  const Body* body_ = nullptr;
  const Op* op_ = nullptr;
  std::vector<State> states_;
  int callable_ = 0; ///< How many functions have been verified.
};

} // namespace

std::optional<Fault> findFault(const Kernel& kernel) {
  try {
    Verifier(kernel).run();
  } catch (Fault& fault) {
    return std::move(fault);
  }
  return std::nullopt;
}

std::optional<std::string> verify(const Kernel& kernel) {
  const std::optional<Fault> fault = findFault(kernel);
  if (!fault) return std::nullopt;
  if (fault->op == nullptr) return fault->message;
  const int line = userRange(fault->op->origins).line;
  return fault->message + " (in " + std::string(info(fault->op->code).name) +
         (line > 0 ? " from line " + std::to_string(line) : "") + ")";
}

} // namespace tilescope::simt
