#include "core/base/walk.h"
#include "core/tile/lower/lowering.h"

#include <bit>

namespace tilescope::tile {
namespace {

using Simt = simt::Opcode;

/// Arrays of these travel as integers.
DType storedAs(ScalarType type) {
  const bool isNative = isInteger(type) ? type != ScalarType::I1
                                        : type == ScalarType::F16 || type == ScalarType::F32 || type == ScalarType::F64;
  return {isNative ? type : integerOfBytes(byteSize(type))};
}

} // namespace

Lowering::ScratchSlice Lowering::addScratch(const std::string& name, DType dtype, const LaunchExpr& count) {
  const ValueId block = builder_.append({.code = Opcode::BlockId}, {int32Type, {}});
  const ValueId start = builder_.apply(Opcode::Mul, {block, arguments_.size(count, name + "_size")});
  return {arguments_.scratch(name, dtype, LaunchExpr::leaf(LaunchExpr::Kind::Resident) * count),
          builder_.suggestName(start, name + "_base")};
}

void Lowering::allocateScratch() {
  walk(kernel_.region, [&](const simt::Op& op) {
    if (op.code == Simt::At && usesOrderedMemory(op) && !exchangeScratch_.contains(kernel_.typeOf(op.result()))) {
      const ScalarType type = kernel_.typeOf(op.result());
      exchangeScratch_[type] = addScratch("shuffled", storedAs(type), LaunchExpr::constant(program_.lanes));
    }
    if (!simt::accessesMemory(op.code) || scratch_.contains(op.target)) return;
    const simt::Buffer& buffer = kernel_.buffers[op.target];
    if (buffer.parameter >= 0) return;
    const LaunchExpr bytes =
        buffer.isDynamic ? LaunchExpr::leaf(LaunchExpr::Kind::SharedBytes) : LaunchExpr::constant(buffer.bytes);
    LaunchExpr count =
        LaunchExpr::binary(LaunchExpr::Kind::CeilDiv, bytes, LaunchExpr::constant(byteSize(buffer.element)));
    if (buffer.space == simt::MemorySpace::Local) count = count * LaunchExpr::constant(program_.lanes);
    scratch_[op.target] = addScratch(buffer.name, {buffer.element, buffer.isUnsigned}, count);
  });
}

bool Lowering::usesOrderedMemory(const simt::Op& op) {
  if (op.code == Simt::At) return exchangesThroughScratch(op);
  return simt::accessesMemory(op.code) && ordered_.contains(op.target);
}

int Lowering::arrayOf(int buffer) {
  if (scratch_.contains(buffer)) return scratch_[buffer].array;
  const auto view = views_.contains(buffer) ? std::optional(views_[buffer].view) : std::nullopt;
  return arguments_.array(kernel_.buffers[buffer], view, ordered_.contains(buffer));
}

/// The access runs for the lanes of `axes`, or for all lanes where the ordering rules ask for that.
Lowering::Address Lowering::addressOf(const simt::Op& op, Lanes mask, simt::AxisSet axes) {
  const DType indexType{kernel_.typeOf(op.index())};
  Lanes index{builder_.convert(get(op.index()).id, indexType), get(op.index()).axes};
  if (kernel_.buffers[op.target].space == simt::MemorySpace::Local) {
    const Lanes row = lanes_.apply(Opcode::Mul, {index, {builder_.int32(program_.lanes)}});
    index = lanes_.apply(Opcode::Add, {row, axisStates_.at(threads_.axes().front()).index});
  }
  if (scratch_.contains(op.target)) index = lanes_.apply(Opcode::Add, {{scratch_[op.target].start}, index});
  index = lanes_.spread(index, ordered_.contains(op.target) ? ~looped_ : axes | mask.axes);
  // A tile may be nearly twice as long as its row, and would load the next.
  mask = lanes_.both(mask, inside(simt::writesMemory(op.code) ? index.axes : index.axes & loopAxes_));
  const int array = arrayOf(op.target);
  program_.arguments[array].isWide = indexType != int32Type;
  return {array, index, mask};
}

ValueId Lowering::accessOperand(const Address& address, Lanes value) {
  if (!program_.arguments[address.array].ordered || std::has_single_bit(address.index.axes) || value.axes == 0)
    return lanes_.align(value, address.index.axes);
  return builder_.reshape(lanes_.spread(value, address.index.axes).id, {{program_.lanes}});
}

Lanes Lowering::accessResult(const Address& address, Op op) {
  op.target = address.array;
  const Type type{program_.arguments[address.array].dtype, builder_.typeOf(op.operands.front()).shape};
  return {builder_.reshape(builder_.append(std::move(op), type), lanes_.shapeOf(address.index.axes)),
          address.index.axes};
}

Lanes Lowering::gather(const Address& address) {
  Op op{
      .code = Opcode::Gather, .operands = {accessOperand(address, address.index)}, .latency = schedule_.hints.latency};
  if (!lanes_.isAlways(address.mask)) op.operands.push_back(accessOperand(address, address.mask));
  return accessResult(address, std::move(op));
}

void Lowering::scatter(const Address& address, Lanes value) {
  Op op{.code = Opcode::Scatter,
        .operands = {accessOperand(address, address.index), accessOperand(address, value)},
        .target = address.array};
  if (!lanes_.isAlways(address.mask)) op.operands.push_back(accessOperand(address, address.mask));
  builder_.append(std::move(op));
}

Lanes Lowering::storedValue(const simt::Op& op, size_t operand) {
  const simt::Buffer& buffer = kernel_.buffers[op.target];
  const Lanes value = get(op.operands[operand]);
  return {builder_.convert(value.id, {buffer.element, buffer.isUnsigned}), value.axes};
}

void Lowering::lowerLoad(const simt::Op& op) {
  if (views_.contains(op.target)) return set(op.result(), loadView(op));
  const auto pack = packs_.find(&op);
  const simt::Op& leader = pack == packs_.end() ? op : *pack->second.leader;
  // A gather checks its bounds, so dead lanes can do no harm. They are masked only to save traffic.
  const bool maskFits = ordered_.contains(op.target) || (mask_.axes & ~get(leader.index()).axes) == 0;
  // What many lanes read is loaded once, and a guard that tells them apart applies afterwards.
  const simt::AxisSet spanned =
      ordered_.contains(op.target) || pack != packs_.end() ? ~simt::AxisSet{0} : get(op.index()).axes;
  Lanes before = get(op.predicate());
  const bool isWider = (before.axes & ~spanned) != 0;
  if (isWider) {
    before = lanes_.always();
    for (const simt::ValueId guard : facts_.conjuncts(op.predicate()))
      if ((get(guard).axes & ~spanned) == 0) before = lanes_.both(before, get(guard));
  }
  const Address address = addressOf(leader, maskFits ? lanes_.both(mask_, before) : before, 0);
  if (pack != packs_.end()) return loadPack(pack->second, address);
  const Lanes loaded = gather(address);
  set(op.result(), isWider ? lanes_.masked(get(op.predicate()), loaded, 0) : loaded);
}

void Lowering::lowerStore(const simt::Op& op) {
  if (views_.contains(op.target)) return storeView(op);
  const Lanes mask = lanes_.both(mask_, get(op.predicate()));
  if (const auto pack = packs_.find(&op); pack == packs_.end())
    scatter(addressOf(op, mask, get(op.operands[2]).axes), storedValue(op, 2));
  else if (pack->second.leader == &op)
    storePack(pack->second, mask);
}

void Lowering::lowerAtomic(const simt::Op& op) {
  Lanes mask = lanes_.both(mask_, get(op.predicate()));
  std::vector<Lanes> data;
  for (size_t at = 2; at < op.operands.size(); ++at) data.push_back(storedValue(op, at));
  simt::AxisSet axes = lanes_.tiled() & ~loopAxes_ & ~op.axes;

  // Lanes that update one address, and ignore what was there, combine their values first.
  const simt::AxisSet combined = axes & ~get(op.index()).axes;
  if (!schedule_.mirrorsBlock && op.code == Simt::Atomic && uses_[op.result()] == 0 && combined != 0) {
    data.front() =
        lanes_.reduce(withIdentity(op.combiner, op.operands[2], mask, combined), counterpartOf(op.combiner), combined);
    data.front().id = builder_.convert(data.front().id, program_.arguments[arrayOf(op.target)].dtype);
    mask = lanes_.any(lanes_.both(mask, inside(mask.axes)), ~combined);
    axes &= ~combined;
  }

  Address address = addressOf(op, mask, axes);
  for (const int axis : lanes_.inOrder(address.index.axes & ~axes)) {
    const ValueId lane = builder_.append({.code = Opcode::Arange}, {int32Type, lanes_.shapeOf(simt::axisBit(axis))});
    address.mask =
        lanes_.both(address.mask, lanes_.apply(Opcode::Eq, {{lane, simt::axisBit(axis)}, {builder_.int32(0)}}));
  }
  // ct.atomic_* take no mask, but skip an index outside the array. -1 may be an element of its allocation.
  const uint64_t outside = uint64_t{1} << (bitWidth(builder_.dtypeOf(address.index.id).scalar) - 1);
  Op atomic{.operands = {accessOperand(address, lanes_.masked(address.mask, address.index, outside))},
            .acquireRelease = hasFence_};
  atomic.code = op.code == Simt::Atomic      ? Opcode::Atomic
                : op.code == Simt::AtomicCas ? Opcode::AtomicCas
                                             : Opcode::AtomicExchange;
  if (op.code == Simt::Atomic) atomic.combiner = counterpartOf(op.combiner);
  for (const Lanes& value : data) atomic.operands.push_back(accessOperand(address, value));
  const Lanes old = accessResult(address, std::move(atomic));
  set(op.result(), lanes_.masked(get(op.predicate()), old, 0));
}

} // namespace tilescope::tile
