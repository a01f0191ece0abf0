#include "core/graph/flow.h"
#include "core/graph/ir_graph.h"
#include "core/graph/tile_text.h"

#include "core/base/control_views.h"
#include <fmt/format.h>

namespace tilescope::graph {
namespace {

using namespace tile;
using Kind = Drawing::Kind;

std::optional<std::string> leafText(const Op& op, const Program& program) {
  switch (op.code) {
  case Opcode::BlockId:
  case Opcode::NumBlocks: return fmt::format("{}({})", info(op.code).name, op.axis);
  case Opcode::ArrayExtent: return fmt::format("{}.shape[{}]", program.arguments[op.target].name, op.axis);
  case Opcode::Arange: return fmt::format("arange({})", elementCount(program.typeOf(op.result()).shape));
  case Opcode::Const: {
    const DType dtype = program.typeOf(op.result()).dtype;
    return constantText(dtype.scalar, op.bits, dtype.isUnsigned);
  }
  default: return std::nullopt;
  }
}

std::optional<Drawing> control(const Op& op, Flow& flow) {
  const auto drawn = [](Kind kind, std::string title) { return Drawing{kind, {std::move(title), "", Role::Control}}; };
  switch (op.code) {
  case Opcode::Yield: return Drawing{Kind::Yield};
  case Opcode::If: return drawn(Kind::Branch, "if " + flow.text(op.operands[0]));
  case Opcode::While: return drawn(Kind::Loop, "loop");
  case Opcode::For:
    return drawn(Kind::CountedLoop, countedLoopText(LoopView(op).counter(), LoopView(op).bounds(), flow));
  case Opcode::ExitUnless: return drawn(Kind::Exit, "while " + flow.text(op.operands[0]));
  case Opcode::Sync: return Drawing{Kind::Barrier, {"sync", "", Role::Sync}};
  default: return std::nullopt;
  }
}

Drawing computation(const Op& op, const Program& program, Flow& flow) {
  if (accessesArray(op.code)) {
    const Argument& array = program.arguments[op.target];
    const std::string title = fmt::format("{}({}, {})", verbOf(op, program), array.name, flow.list(op.operands));
    return {writesArray(op.code) ? Kind::Writes : Kind::Reads, {title, "", roleOf(array)}, op.target};
  }
  const bool crosses = mixesLanes(op.code);
  const bool isIndexWork = !crosses && !op.results.empty() && isInteger(program.typeOf(op.result()).dtype.scalar);
  const Kind kind = isIndexWork ? Kind::Small : Kind::Node;
  const std::string_view python = info(op.code).python;
  if (op.operands.size() == 2 && !python.empty() && !python.starts_with("ct."))
    return infixDrawing(kind, python, op.operands, flow);
  return {kind,
          {verbOf(op, program) + "(" + flow.list(op.operands) + ")", "", crosses ? Role::Collective : Role::Compute}};
}

} // namespace

Graph tileGraph(const Program& program, std::string name) {
  return flowGraph(program, std::move(name), [&](const Op& op, Flow& flow) {
    if (const auto leaf = leafText(op, program)) return Drawing{Kind::Leaf, {*leaf}};
    if (const auto drawing = control(op, flow)) return *drawing;
    Drawing drawing = computation(op, program, flow);
    if (op.results.empty()) return drawing;
    drawing.node.detail = typeText(program.typeOf(op.result()));
    drawing.node.isUniform = program.typeOf(op.result()).shape.empty();
    return drawing;
  });
}

} // namespace tilescope::graph
