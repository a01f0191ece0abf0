#include "core/frontend/worker/ssa/choices.h"

#include "core/base/diagnostic.h"
#include "core/base/walk.h"
#include "core/frontend/worker/ssa/address.h"

#include <bit>

namespace tilescope::frontend {
namespace {

using Base = Pointer::Base;
using enum ScalarType;

/// A packed pointer has `which` in this many low bits, and its offset in bytes above them.
constexpr int whichBits = 16;
/// Where every buffer is taken to start.
constexpr int64_t baseAddress = int64_t{1} << 40;
/// What cudaMalloc promises.
constexpr uint64_t maxAlignment = 256;

} // namespace

/// Follows addresses through the integer ops that use them.
class Choices::AddressFlow {
public:
  AddressFlow(Choices& choices, const std::unordered_map<ValueId, ValueId>& replacements)
      : choices_(choices), replacements_(replacements) {}

  void run() {
    walk(choices_.writer_.body().region, [&](simt::Op& op) { visit(op); });
    walk(choices_.writer_.body().region, [&](simt::Op& op) {
      if (op.code == Opcode::Const && whiches_.contains(op.result())) op.bits = whiches_[op.result()];
    });
  }

private:
  ValueId resolved(ValueId value) const {
    while (replacements_.contains(value)) value = replacements_.at(value);
    return value;
  }

  [[noreturn]] static void refuseUse(const simt::Op& op) {
    refuse(
        op.origins, "a pointer is used as an integer here, but cuTile kernels cannot see addresses",
        "Compute with array indices instead. An address may only be tested for alignment or rounded to an alignment.");
  }

  void visit(const simt::Op& op) {
    std::set<int> buffers;
    int addresses = 0;
    for (const ValueId operand : op.operands)
      if (const auto found = derived_.find(resolved(operand)); found != derived_.end()) {
        buffers.insert(found->second.begin(), found->second.end());
        ++addresses;
      }
    const ValueId result = op.results.empty() ? noValue : op.result();
    if (const auto source = choices_.addresses_.find(result); source != choices_.addresses_.end()) {
      derived_[result] = {source->second};
    } else if (const auto pointer = choices_.remade_.find(result); pointer != choices_.remade_.end()) {
      if (buffers.size() != 1 || choices_.writer_.typeOf(op.operands[0]) != I64 || narrowed_) refuseUse(op);
      choices_.sets_[pointer->second.id].buffers = buffers;
      whiches_[pointer->second.which] = *buffers.begin() + 1;
    } else if (addresses > 0 && staysAnAddress(op, buffers, addresses)) {
      derived_[result] = buffers;
    }
  }

  bool staysAnAddress(const simt::Op& op, const std::set<int>& buffers, int addresses) {
    const bool isFirst = derived_.contains(resolved(op.operands[0]));
    const auto other = choices_.writer_.constantOf(resolved(op.operands[isFirst ? op.operands.size() - 1 : 0]));
    switch (op.code) {
    case Opcode::Trunc: narrowed_ = true; return true;
    case Opcode::SExt:
    case Opcode::ZExt: return true;
    case Opcode::Or: narrowed_ = true; return true;
    case Opcode::Add:
      if (addresses == 1) return true;
      break;
    case Opcode::Sub:
      if (isFirst && (addresses == 1 || (buffers.size() == 1 && !narrowed_))) return addresses == 1;
      break;
    case Opcode::And: {
      if (other && *other < maxAlignment) return align(buffers, std::bit_ceil(*other + 1), false);
      const uint64_t cleared = truncateBits(choices_.writer_.typeOf(op.result()), ~other.value_or(0));
      if (other && cleared < maxAlignment) return align(buffers, std::bit_ceil(cleared + 1), true);
      break;
    }
    case Opcode::SRem:
    case Opcode::URem:
      if (isFirst && other && *other <= maxAlignment && std::has_single_bit(*other) &&
          (op.code == Opcode::URem || !narrowed_))
        return align(buffers, *other, false);
      break;
    default: break;
    }
    refuseUse(op);
  }

  bool align(const std::set<int>& buffers, uint64_t bytes, bool staysAnAddress) {
    for (const int buffer : buffers)
      if (mayBeNull(choices_.kernel_, buffer)) {
        int64_t& alignment = choices_.kernel_.parameters[choices_.kernel_.buffers[buffer].parameter].alignment;
        alignment = std::max(alignment, static_cast<int64_t>(bytes));
      }
    return staysAnAddress;
  }

  Choices& choices_;
  const std::unordered_map<ValueId, ValueId>& replacements_;
  std::map<ValueId, std::set<int>> derived_;
  std::map<ValueId, uint64_t> whiches_;
  bool narrowed_ = false; ///< Some address has lost bits or been mixed with others, so only low bits can be trusted.
};

bool mayBeNull(const simt::Kernel& kernel, int buffer) {
  const int parameter = kernel.buffers[buffer].parameter;
  return parameter >= 0 && kernel.parameters[parameter].kind == Parameter::Kind::Pointer;
}

int Choices::addSet() {
  sets_.emplace_back();
  return static_cast<int>(sets_.size()) - 1;
}

int Choices::setWithin(int buffer) {
  if (!setsWithin_.contains(buffer)) setsWithin_[buffer] = addSet();
  return setsWithin_[buffer];
}

ValueId Choices::whichOf(const Pointer& pointer) {
  requireKnownBase(pointer);
  if (pointer.base == Base::Object) throw NeedsMemory{pointer.id};
  if (pointer.base == Base::Function)
    writer_.refuse("the target of this function pointer is only known at run time",
                   "Make the function a template argument, or call each candidate directly in its own branch.");
  if (pointer.base == Base::Chosen) return pointer.which;
  const ValueId which = writer_.constant(I32, pointer.base == Base::Null ? 0 : pointer.id + 1);
  return pointer.isSet == noValue ? which : writer_.select(pointer.isSet, which, writer_.constant(I32, 0));
}

ValueId Choices::admit(int set, const Pointer& pointer) {
  if (pointer.base == Base::Buffer) sets_[set].buffers.insert(pointer.id);
  if (pointer.base == Base::Chosen) sets_[set].sources.insert(pointer.id);
  return whichOf(pointer);
}

Pointer Choices::pointerOf(int set, ValueId which, ValueId index, int64_t unit) const {
  const auto known = writer_.constantOf(which);
  if (known == 0U) return {};
  const Pointer start = known ? Pointer{Base::Buffer, static_cast<int>(*known) - 1}
                              : Pointer{.base = Base::Chosen, .id = set, .which = which};
  return advanced(writer_, start, index, unit);
}

ValueId Choices::pack(int set, const Pointer& pointer) {
  const ValueId which = writer_.resize(admit(set, pointer), I64, true);
  const ValueId offset = writer_.apply(Opcode::Shl, {indexIn(writer_, pointer, 1), writer_.constant(I64, whichBits)});
  return writer_.apply(Opcode::Or, {offset, which});
}

Pointer Choices::unpack(int set, ValueId packed, int64_t unit) {
  const ValueId low = writer_.resize(packed, I32, true);
  const ValueId which = writer_.apply(Opcode::And, {low, writer_.constant(I32, (1 << whichBits) - 1)});
  const ValueId shift = writer_.constant(I64, whichBits + std::countr_zero(static_cast<uint64_t>(unit)));
  return pointerOf(set, which, writer_.apply(Opcode::AShr, {packed, shift}), unit);
}

ValueId Choices::addressOf(const Pointer& pointer) {
  const auto which = writer_.constantOf(whichOf(pointer));
  if (!which)
    writer_.refuse("this pointer is cast to an integer, but the array that it points into is only known at run time",
                   "Compute with array indices instead of addresses.");
  if (pointer.base == Base::Null) return indexIn(writer_, pointer, 1);
  const ValueId address =
      writer_.apply(Opcode::Add, {writer_.constant(I64, baseAddress), indexIn(writer_, pointer, 1)});
  addresses_[address] = pointer.id;
  return address;
}

Pointer Choices::atAddress(ValueId address) {
  const ValueId index = writer_.apply(Opcode::Sub, {address, writer_.constant(I64, baseAddress)});
  // The writer must not take this constant for final: resolving fills it in.
  const ValueId which = writer_.builder().constant(I32, 0);
  return remade_[index] = {.base = Base::Chosen, .id = addSet(), .index = index, .which = which};
}

void Choices::append(simt::Op op, const Pointer& pointer) {
  op.target = pointer.id;
  if (pointer.base == Base::Buffer) {
    writer_.builder().append(std::move(op));
    return;
  }
  op.target = -1 - pointer.id;
  op.operands.push_back(pointer.which);
  op.origins = writer_.builder().origins;
  writer_.region().ops.push_back(std::move(op));
}

std::set<int> Choices::buffersOf(int set) const {
  std::set<int> buffers;
  std::set<int> seen{set};
  for (std::vector<int> work{set}; !work.empty();) {
    const Set& next = sets_[work.back()];
    work.pop_back();
    buffers.insert(next.buffers.begin(), next.buffers.end());
    for (const int source : next.sources)
      if (seen.insert(source).second) work.push_back(source);
  }
  return buffers;
}

void Choices::resolve(const std::unordered_map<ValueId, ValueId>& replacements) {
  if (!addresses_.empty() || !remade_.empty()) AddressFlow(*this, replacements).run();
  if (!sets_.empty()) expand(writer_.body().region);
}

void Choices::expand(simt::Region& region) {
  for (simt::Op& op : std::exchange(region.ops, {})) {
    for (simt::Region& nested : op.regions) expand(nested);
    if (op.target >= 0) {
      region.ops.push_back(std::move(op));
      continue;
    }
    std::vector<int> buffers;
    for (const int buffer : buffersOf(-1 - op.target))
      if (!simt::writesMemory(op.code) || kernel_.buffers[buffer].space < simt::MemorySpace::Constant)
        buffers.push_back(buffer);
    if (buffers.empty())
      refuse(op.origins, "this pointer does not point into any array that the kernel can access in this way",
             "Initialise the pointer to point into an array before it is used.");
    const ValueId which = op.operands.back();
    op.operands.pop_back();
    const simt::Builder builder(writer_.body(), region, op.origins);
    branchOver(builder, std::move(op), which, std::move(buffers));
  }
}

/// The last buffer that is left needs no test, since going through a null pointer is undefined.
void Choices::branchOver(simt::Builder builder, simt::Op op, ValueId which, std::vector<int> buffers) {
  if (buffers.size() == 1) {
    op.target = buffers.front();
    if (op.code == Opcode::Present && !mayBeNull(kernel_, op.target))
      op = {.code = Opcode::Const, .results = op.results, .bits = 1};
    builder.append(std::move(op));
    return;
  }
  const int buffer = buffers.back();
  buffers.pop_back();
  const ValueId isThis = builder.apply(Opcode::Eq, {which, builder.integer(I32, buffer + 1)});
  simt::Op branch{.code = Opcode::If, .operands = {isThis}, .results = op.results, .regions = {{}, {}}};
  for (simt::Region& arm : branch.regions) {
    for (ValueId& result : op.results) result = builder.body().addValue({builder.typeOf(result)});
    branchOver(builder.in(arm), op, which, &arm == branch.regions.data() ? std::vector{buffer} : buffers);
    builder.in(arm).yield(op.results);
  }
  builder.append(std::move(branch));
}

} // namespace tilescope::frontend
