#include "core/tile/lower/arrays.h"

#include "core/analysis/launch_values.h"
#include "core/base/walk.h"

#include <algorithm>

namespace tilescope::tile {
namespace {

using Kind = LaunchExpr::Kind;

/// cuTile has no arrays of bools or of the other floats, so those are stored as integers.
DType storedAs(ScalarType type) {
  const bool isNative = isInteger(type) ? type != ScalarType::I1
                                        : type == ScalarType::F16 || type == ScalarType::F32 || type == ScalarType::F64;
  return {isNative ? type : integerOfBytes(byteSize(type))};
}

} // namespace

Arrays::Arrays(const Source& source, Program& program, Builder& builder, Arguments& arguments)
    : source_(source), program_(program), builder_(builder), arguments_(arguments) {
  if (!source.schedule.mirrorsBlock && source.schedule.usesViews)
    views_ = findViews(source.kernel, source.facts, source.ordered);
  // One element reads better as a gather.
  std::erase_if(views_, [&](const auto& view) {
    return std::ranges::none_of(view.second.axes, [&](int axis) { return (source.tiled & simt::axisBit(axis)) != 0; });
  });
}

ScratchSlice Arrays::addScratch(const std::string& name, DType dtype, const LaunchExpr& count) {
  const ValueId block = builder_.append({.code = Opcode::BlockId}, {int32Type, {}});
  const ValueId start = builder_.apply(Opcode::Mul, {block, arguments_.size(count, name + "_size")});
  return {arguments_.scratch(name, dtype, LaunchExpr::leaf(Kind::Resident) * count),
          builder_.suggestName(start, name + "_base")};
}

void Arrays::allocateScratch() {
  const simt::Kernel& kernel = source_.kernel;
  walk(kernel.region, [&](const simt::Op& op) {
    if (op.code == simt::Opcode::At && source_.exchangesThroughScratch(op))
      if (const ScalarType type = kernel.typeOf(op.result()); !exchangeScratch_.contains(type))
        exchangeScratch_[type] = addScratch("shuffled", storedAs(type), LaunchExpr::constant(program_.lanes));
    if (!simt::accessesMemory(op.code) || scratch_.contains(op.target)) return;
    const simt::Buffer& buffer = kernel.buffers[op.target];
    if (buffer.parameter >= 0) return;
    const LaunchExpr bytes =
        buffer.isDynamic ? LaunchExpr::leaf(Kind::SharedBytes) : LaunchExpr::constant(buffer.bytes);
    LaunchExpr count = LaunchExpr::binary(Kind::CeilDiv, bytes, LaunchExpr::constant(byteSize(buffer.element)));
    if (buffer.space == simt::MemorySpace::Local) count = count * LaunchExpr::constant(program_.lanes);
    scratch_[op.target] = addScratch(buffer.name, {buffer.element, buffer.isUnsigned}, count);
  });
}

const ScratchSlice* Arrays::scratchOf(int buffer) const {
  const auto found = scratch_.find(buffer);
  return found == scratch_.end() ? nullptr : &found->second;
}

int Arrays::arrayOf(int buffer) {
  if (const ScratchSlice* slice = scratchOf(buffer)) return slice->array;
  const BufferView* view = viewOf(buffer);
  const int array = arguments_.array(source_.kernel.buffers[buffer], view ? std::optional(view->view) : std::nullopt,
                                     source_.ordered.contains(buffer));
  if (view != nullptr) program_.arguments[array].isWide = isWideView(buffer);
  return array;
}

const BufferView* Arrays::viewOf(int buffer) const {
  const auto found = views_.find(buffer);
  return found == views_.end() ? nullptr : &found->second;
}

std::vector<LaunchCondition> Arrays::viewConditions() const {
  std::vector<LaunchCondition> conditions;
  for (const auto& [buffer, view] : views_) analysis::addConditions(conditions, view.conditions);
  return conditions;
}

bool Arrays::isWideView(int buffer) const {
  return source_.schedule.wideBuffers.contains(buffer) && views_.at(buffer).axes.size() > 1;
}

std::optional<ValueId> Arrays::extentFromView(int axis) {
  if (source_.kernel.axes[axis].extent.isConstant()) return std::nullopt;
  for (const auto& [buffer, view] : views_) {
    const auto found = std::ranges::find(view.axes, axis);
    if (found == view.axes.end() || isWideView(buffer)) continue;
    const auto dimension = static_cast<int>(found - view.axes.begin());
    return builder_.append({.code = Opcode::ArrayExtent, .target = arrayOf(buffer), .axis = dimension},
                           {int32Type, {}});
  }
  return std::nullopt;
}

} // namespace tilescope::tile
