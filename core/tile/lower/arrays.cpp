#include "core/tile/lower/arrays.h"

#include "core/analysis/launch_values.h"
#include "core/base/walk.h"

#include <algorithm>

namespace tilescope::tile {
namespace {

using Kind = LaunchExpr::Kind;

template <class Key, class Mapped>
const Mapped* entryOf(const std::map<Key, Mapped>& map, Key key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

/// Scratch memory holds bools and the other floats as integers.
DType storedAs(ScalarType type) {
  const bool isNative = isInteger(type) ? type != ScalarType::I1
                                        : type == ScalarType::F16 || type == ScalarType::F32 || type == ScalarType::F64;
  return {isNative ? type : integerOfBytes(byteSize(type))};
}

} // namespace

Arrays::Arrays(const Source& source, Program& program, Builder& builder, Arguments& arguments)
    : source_(source), program_(program), builder_(builder), arguments_(arguments),
      affine_(findAffineAccesses(source)) {
  for (const auto& [access, view] : affine_.views) viewed_.push_back(access);
  std::ranges::sort(viewed_, {}, [](const simt::Op* access) { return std::pair(access->target, access); });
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

const ScratchSlice* Arrays::scratchOf(int buffer) const { return entryOf(scratch_, buffer); }

const LaunchView* Arrays::viewOf(const simt::Op& access) const { return entryOf(affine_.views, &access); }

const WindowAccess* Arrays::windowOf(const simt::Op& access) const { return entryOf(affine_.windows, &access); }

int Arrays::arrayOf(int buffer) {
  if (const ScratchSlice* slice = scratchOf(buffer)) return slice->array;
  return arguments_.array(source_.kernel.buffers[buffer], std::nullopt, source_.ordered.contains(buffer));
}

int Arrays::arrayOfView(const simt::Op& access) {
  const int array = arguments_.array(source_.kernel.buffers[access.target], viewOf(access)->view, false);
  program_.arguments[array].isWide = hasWideView(access);
  return array;
}

std::vector<LaunchCondition> Arrays::viewConditions() const {
  std::vector<LaunchCondition> conditions;
  for (const simt::Op* access : viewed_) analysis::addConditions(conditions, viewOf(*access)->conditions);
  return conditions;
}

bool Arrays::hasWideView(const simt::Op& access) const {
  return source_.schedule.wideBuffers.contains(access.target) && viewOf(access)->axes.size() > 1;
}

std::optional<ValueId> Arrays::extentFromView(int axis) {
  if (source_.kernel.axes[axis].extent.isConstant()) return std::nullopt;
  for (const simt::Op* access : viewed_) {
    const std::vector<int>& axes = viewOf(*access)->axes;
    const auto found = std::ranges::find(axes, axis);
    if (found == axes.end() || hasWideView(*access)) continue;
    const auto dimension = static_cast<int>(found - axes.begin());
    return builder_.append({.code = Opcode::ArrayExtent, .target = arrayOfView(*access), .axis = dimension},
                           {int32Type, {}});
  }
  return std::nullopt;
}

} // namespace tilescope::tile
