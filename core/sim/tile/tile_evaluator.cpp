#include "core/sim/tile/tile_evaluator.h"

#include "core/tile/ir/op_views.h"

#include <algorithm>
#include <fmt/format.h>

namespace tilescope::sim::tiles {
namespace {

using tile::Op;
using tile::Opcode;
using tile::Shape;
using tile::ValueId;

int64_t opsIn(const tile::Program& program, const Op& op) {
  int64_t count = 1;
  if (op.code == Opcode::Call)
    for (const Op& inner : program.functions[op.target].region.ops)
      count += inner.code == Opcode::Yield ? 0 : opsIn(program, inner);
  return count;
}

} // namespace

std::string withLineOf(const Op& op, std::string_view what) {
  const int line = userRange(op.origins).line;
  return line > 0 ? fmt::format("{} (line {})", what, line) : std::string(what);
}

void undefined(const Op& op, std::string_view what) {
  throw TileFailure{TileFailure::Kind::Undefined, withLineOf(op, what)};
}

Evaluator::Evaluator(const tile::Program& program, const BoundLaunch& launch)
    : body_(program), values_(program.values.size()), program_(program), launch_(launch) {
  for (size_t at = 0; at < launch.arguments.size(); ++at)
    if (!program.arguments[at].isArray()) values_[program.arguments[at].value] = {launch.arguments[at].bits};
}

Evaluator::Evaluator(const Evaluator& caller, const tile::Function& function, size_t width)
    : body_(function), values_(function.values.size()), program_(caller.program_), launch_(caller.launch_),
      width_(width) {}

int64_t Evaluator::stepsOf(const Op& op) const {
  const size_t read = reshapes(op.code) || mixesLanes(op.code) ? sizeOf(op.operands[0]) : 0;
  return static_cast<int64_t>(sizeOf(op.result())) * opsIn(program_, op) + static_cast<int64_t>(read);
}

std::string Evaluator::elementName(const Op& op, int64_t offset) const {
  return fmt::format("{}[{}]", program_.arguments[op.target].name, offset);
}

void Evaluator::compute(const Op& op, const Dim3& block) {
  Elements& out = values_[op.result()];
  out.resize(sizeOf(op.result()));
  return reshapes(op.code) || mixesLanes(op.code) ? rearrange(op, out) : computeElementwise(op, block, out);
}

const uint64_t* Evaluator::spread(const Op& op, size_t at, ValueId like) {
  const ValueId value = op.operands[at];
  if (values_[value].size() == sizeOf(like)) return values_[value].data();
  Elements& buffer = buffers_[at % buffers_.size()];
  broadcast(values_[value], shapeOf(value), shapeOf(like), buffer);
  return buffer.data();
}

void Evaluator::computeElementwise(const Op& op, const Dim3& block, Elements& out) {
  const ValueId result = op.result();
  const tile::DType dtype = body_.typeOf(result).dtype;
  switch (op.code) {
  case Opcode::Const: return out.assign(out.size(), op.bits);
  case Opcode::BlockId: out[0] = block[op.axis]; return;
  case Opcode::NumBlocks: out[0] = launch_.grid[op.axis]; return;
  case Opcode::ArrayExtent: out[0] = launch_.arguments[op.target].shape[op.axis]; return;
  case Opcode::Arange:
    for (size_t at = 0; at < out.size(); ++at) out[at] = truncateBits(dtype.scalar, at);
    return;
  case Opcode::Window:
    out.clear();
    for (const ValueId operand : op.operands) out.push_back(values_[operand][0]);
    return;
  case Opcode::Bitcast: out = values_[op.operands[0]]; return;
  case Opcode::Call: return call(op, out);
  case Opcode::Fma:
    return multiplyAndAdd(dtype.scalar, spread(op, 0, result), spread(op, 1, result), spread(op, 2, result), out);
  case Opcode::Where: {
    const uint64_t *condition = spread(op, 0, result), *a = spread(op, 1, result), *b = spread(op, 2, result);
    uint64_t* const chosen = out.data();
    for (size_t at = 0, size = out.size(); at < size; ++at) chosen[at] = condition[at] != 0 ? a[at] : b[at];
    return;
  }
  default:
    const uint64_t* a = spread(op, 0, result);
    const uint64_t* b = op.operands.size() > 1 ? spread(op, 1, result) : a;
    if (divides(op.code) && isInteger(dtype.scalar) && std::find(b, b + out.size(), 0) != b + out.size())
      undefined(op, "an element of a tile is divided by zero");
    Elementwise{op.code, body_.typeOf(op.operands[0]).dtype, dtype}.apply(a, b, out.data(), out.size());
  }
}

void Evaluator::call(const Op& op, Elements& out) {
  const tile::Function& function = program_.functions[op.target];
  Evaluator callee(*this, function, out.size());
  for (size_t at = 0; at < op.operands.size(); ++at) {
    const uint64_t* elements = spread(op, at, op.result());
    callee.values_[function.region.arguments[at]].assign(elements, elements + out.size());
  }
  for (const Op& inner : function.region.ops)
    if (inner.code == Opcode::Yield)
      out = std::move(callee.values_[inner.operands[0]]);
    else
      callee.compute(inner, {});
}

void Evaluator::rearrange(const Op& op, Elements& out) {
  const Elements& tile = values_[op.operands[0]];
  const tile::Type& type = body_.typeOf(op.operands[0]);
  const Shape& shape = shapeOf(op.result());
  switch (op.code) {
  case Opcode::Broadcast: return broadcast(tile, type.shape, shape, out);
  case Opcode::Reshape: out = tile; return;
  case Opcode::Permute: {
    const std::vector<int64_t> strides = stridesOf(type.shape);
    std::vector<int64_t> permuted(strides.size());
    std::ranges::transform(op.order, permuted.begin(), [&](int axis) { return strides[axis]; });
    return copyStrided(tile.data(), shape, permuted, out);
  }
  case Opcode::Extract: {
    const std::vector<int64_t> strides = stridesOf(type.shape);
    int64_t offset = 0;
    for (size_t axis = 0; axis < strides.size(); ++axis) {
      const int64_t first = integer(partIndices(op)[axis]) * (shape.empty() ? 1 : shape[axis].extent);
      if (first < 0 || first >= type.shape[axis].extent)
        undefined(op, "ct.extract selects a part that is outside its tile");
      offset += first * strides[axis];
    }
    return copyStrided(&tile[offset], shape, strides, out);
  }
  case Opcode::Cat: out = concatenate(tile, values_[op.operands[1]], type.shape, op.axis); return;
  case Opcode::Reduce: out = reduce(op, tile, type); return;
  case Opcode::Scan:
    out = scan(op.combiner, tile, op.operands.size() > 1 ? values_[op.operands[1]] : Elements{}, type, op.axis);
    return;
  default: out = multiplyMatrices(typed(op.operands[0]), typed(op.operands[1]), typed(accumulatorOf(op)));
  }
}

Evaluator::Layout Evaluator::layoutOf(const Op& op) const {
  const BoundArgument& array = launch_.arguments[op.target];
  const auto window = tile::TileAccessView(op).window();
  if (!window) return {0, array.shape, array.strides};
  const std::vector<int32_t> numbers(values_[*window].begin(), values_[*window].end());
  const auto strides = numbers.end() - body_.typeOf(*window).windowRank;
  Layout layout{numbers.front(), {numbers.begin() + 1, strides}, {strides, numbers.end()}};
  if (std::ranges::min(layout.strides) < 0) undefined(op, "a window has a negative stride");
  return layout;
}

std::vector<int64_t> Evaluator::tileOffsets(const Op& op) const {
  const tile::TileAccessView access(op);
  const Shape& shape = shapeOf(access.tile());
  const std::span<const ValueId> index = access.indices();
  const Layout layout = layoutOf(op);
  std::vector<int64_t> offsets{0};
  for (size_t axis = 0; axis < index.size(); ++axis) {
    const int64_t extent = shape.empty() ? 1 : shape[axis].extent, first = integer(index[axis]) * extent;
    const int64_t end = layout.shape[axis], stride = layout.strides[axis];
    if (first < 0 || first >= end) undefined(op, "a tile lies entirely outside " + program_.arguments[op.target].name);
    std::vector<int64_t> longer(offsets.size() * extent);
    int64_t* next = longer.data();
    for (const int64_t offset : offsets)
      for (int64_t at = first; at < first + extent; ++at) *next++ = offset < 0 || at >= end ? -1 : offset + at * stride;
    offsets = std::move(longer);
  }
  if (!op.inWindow) return offsets;
  // Nothing checks a window against its array, so a GPU would fault.
  for (int64_t& offset : offsets) {
    if (offset < 0) continue;
    offset += layout.base;
    if (offset < 0 || offset >= launch_.arguments[op.target].shape.front())
      undefined(op, fmt::format("it accesses {}, which is outside the array", elementName(op, offset)));
  }
  return offsets;
}

} // namespace tilescope::sim::tiles
