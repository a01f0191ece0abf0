#include "core/analysis/axes.h"
#include "core/graph/flow.h"
#include "core/graph/ir_graph.h"
#include "core/simt/spelling.h"

#include "core/simt/views.h"
#include <fmt/format.h>

namespace tilescope::graph {
namespace {

using namespace simt;
using Kind = Drawing::Kind;

std::string_view symbolOf(Opcode code) {
  using enum Opcode;
  switch (code) {
  case Add:
  case FAdd: return "+";
  case Sub:
  case FSub: return "-";
  case Mul:
  case FMul: return "*";
  case SDiv:
  case UDiv:
  case FDiv: return "/";
  case SRem:
  case URem: return "%";
  case Shl: return "<<";
  case LShr:
  case AShr: return ">>";
  case And: return "&";
  case Or: return "|";
  case Xor: return "^";
  case Eq:
  case FEq: return "==";
  case Ne:
  case FNe: return "!=";
  case SLt:
  case ULt:
  case FLt: return "<";
  case SLe:
  case ULe:
  case FLe: return "<=";
  case SGt:
  case UGt:
  case FGt: return ">";
  case SGe:
  case UGe:
  case FGe: return ">=";
  default: return "";
  }
}

Role roleOf(MemorySpace space) {
  switch (space) {
  case MemorySpace::Shared: return Role::Shared;
  case MemorySpace::Local: return Role::Local;
  case MemorySpace::Constant: return Role::Constant;
  default: return Role::Global;
  }
}

class Artist {
public:
  explicit Artist(const Kernel& kernel) : kernel_(kernel), axes_(analysis::inferAxes(kernel)) {}

  Drawing operator()(const Op& op, Flow& flow) const {
    if (const auto leaf = leafText(op)) return {Kind::Leaf, {*leaf}};
    if (onlyWidensIndex(op)) return {Kind::Leaf, {flow.text(op.operands[0])}, 0, flow.loosenessOf(op.operands[0])};
    if (info(op.code).effect == Effect::Control) return control(op, flow);
    Drawing drawing = accessesMemory(op.code) ? access(op, flow) : computation(op, flow);
    AxisSet axes = 0;
    for (const ValueId value : op.results.empty() ? op.operands : op.results) axes |= axes_[value];
    const bool isBarrier = op.results.empty() && !accessesMemory(op.code);
    drawing.node.isUniform = !isBarrier && isUniform(axes);
    if (!op.results.empty()) drawing.node.detail = std::string(info(kernel_.typeOf(op.result())).name) + ", ";
    if (!isBarrier) drawing.node.detail += spread(axes);
    return drawing;
  }

private:
  bool isUniform(AxisSet axes) const { return (axes & ~kernel_.axesOfKind(Axis::Kind::Block)) == 0; }

  /// The front end widens every index to 64 bits, which would only clutter the text.
  bool onlyWidensIndex(const Op& op) const {
    return (op.code == Opcode::SExt || op.code == Opcode::ZExt) && kernel_.typeOf(op.result()) == ScalarType::I64 &&
           kernel_.values[op.result()].name.empty();
  }

  std::string axisNames(AxisSet axes) const {
    std::string names;
    for (int axis = 0; axis < std::ssize(kernel_.axes); ++axis)
      if ((axes & axisBit(axis)) != 0) names += (names.empty() ? "" : " ") + kernel_.axes[axis].name;
    return names;
  }

  std::string spread(AxisSet axes) const {
    if (isUniform(axes)) return axes == 0 ? "uniform" : "per block";
    const AxisSet lifted = axes & ~kernel_.axesOfKind(Axis::Kind::Block) & ~kernel_.axesOfKind(Axis::Kind::Thread);
    return lifted == 0 ? "per thread" : "along " + axisNames(axes);
  }

  std::optional<std::string> leafText(const Op& op) const {
    switch (op.code) {
    case Opcode::Param: return kernel_.parameters[op.target].name;
    case Opcode::Index: return kernel_.axes[op.target].name;
    case Opcode::GridDim: return fmt::format("grid_dim_{}", "xyz"[op.target]);
    case Opcode::BlockDim: return fmt::format("block_dim_{}", "xyz"[op.target]);
    case Opcode::Present: return fmt::format("present({})", kernel_.buffers[op.target].name);
    case Opcode::Const: return constantText(kernel_.typeOf(op.result()), op.bits, false);
    default: return std::nullopt;
    }
  }

  Drawing control(const Op& op, Flow& flow) const {
    if (op.code == Opcode::Yield) return {Kind::Yield};
    const bool isExit = op.code == Opcode::ExitUnless;
    const bool agrees = isUniform(isExit ? axes_[op.operands[0]] : analysis::controlAxes(op, axes_));
    const auto drawn = [&](Kind kind, std::string title) {
      return Drawing{kind, {std::move(title), agrees ? "uniform" : "may diverge", Role::Control, agrees}};
    };
    if (isExit) return drawn(Kind::Exit, "while " + flow.text(op.operands[0]));
    if (op.code == Opcode::If) return drawn(Kind::Branch, "if " + flow.text(op.operands[0]));
    if (op.code == Opcode::Loop) return drawn(Kind::Loop, "loop");
    return drawn(Kind::CountedLoop, countedLoopText(LoopView(op).counter(), LoopView(op).bounds(), flow));
  }

  Drawing access(const Op& op, Flow& flow) const {
    const Buffer& buffer = kernel_.buffers[op.target];
    std::string title(info(op.code).name);
    if (hasCombiner(op.code)) title += fmt::format(" {}", info(op.combiner).name);
    title += fmt::format(" {}[{}]", buffer.name, flow.text(op.index()));
    if (writesMemory(op.code)) title += " ← " + flow.list(writtenValues(op));
    if (flow.text(op.predicate()) != "true") title += " when " + flow.text(op.predicate());
    return {writesMemory(op.code) ? Kind::Writes : Kind::Reads, {title, "", roleOf(buffer.space)}, op.target};
  }

  Drawing computation(const Op& op, Flow& flow) const {
    const bool isIndexWork = isPure(op.code) && !crossesLanes(op.code) && isInteger(kernel_.typeOf(op.result()));
    const Kind kind = isIndexWork ? Kind::Small : Kind::Node;
    if (const std::string_view symbol = symbolOf(op.code); !symbol.empty())
      return infixDrawing(kind, symbol, op.operands, flow);
    std::string title(op.code == Opcode::Call ? kernel_.functions[op.target].name : info(op.code).name);
    if (hasCombiner(op.code)) title += fmt::format(" {}", info(op.combiner).name);
    if (!op.operands.empty()) title += "(" + flow.list(op.operands) + ")";
    if (crossesLanes(op.code)) return {kind, {title + " over " + axisNames(op.axes), "", Role::Collective}};
    if (isPure(op.code) || info(op.code).effect == Effect::Reports) return {kind, {title}};
    if (op.results.empty() || op.code == Opcode::BarrierCount) return {Kind::Barrier, {title, "", Role::Sync}};
    return {kind, {title, "", Role::Collective}};
  }

  const Kernel& kernel_;
  std::vector<AxisSet> axes_;
};

} // namespace

Graph simtGraph(const Kernel& kernel) { return flowGraph(kernel, kernel.name, Artist(kernel)); }

} // namespace tilescope::graph
