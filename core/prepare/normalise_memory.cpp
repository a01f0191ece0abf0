#include "core/prepare/passes.h"

#include "core/analysis/facts.h"
#include "core/base/diagnostic.h"
#include "core/rewrite/rewrite.h"

#include <algorithm>

namespace tilescope::prepare {
namespace {

using namespace rewrite;
using namespace simt;
using enum ScalarType;

bool isSignedCombiner(Opcode code) { return code == Opcode::SMin || code == Opcode::SMax; }
bool isUnsignedCombiner(Opcode code) { return code == Opcode::UMin || code == Opcode::UMax; }

/// cuTile orders accesses only within one array argument, so each buffer gets one type for all of its accesses.
void chooseElement(const Kernel& kernel, Buffer& buffer, const std::vector<const Op*>& accesses) {
  const auto sizeOf = [&](const Op* op) { return byteSize(kernel.accessType(*op)); };
  const Op* narrowest = *std::ranges::min_element(accesses, {}, sizeOf);
  int size = sizeOf(narrowest);
  const auto isDeclared = [&](const Op* op) { return kernel.accessType(*op) == buffer.element; };
  // Halves that are moved several at a time are still computed with one by one.
  const auto isPair = [&](const Op* op) { return sizeOf(op) == 4 && !isAtomic(op->code); };
  if ((buffer.element == F16 || buffer.element == BF16) && std::ranges::all_of(accesses, isPair))
    size = 2;
  else if (byteSize(buffer.element) != size || std::ranges::none_of(accesses, isDeclared))
    buffer.element = kernel.accessType(*narrowest);
  for (const Op* op : accesses) {
    if (!isAtomic(op->code)) continue;
    if (sizeOf(op) != size)
      refuse(op->origins, "'" + buffer.name + "' is used both by an atomic and through a narrower type",
             "Keep the values that are updated atomically in an array of their own.");
    if (op->code != Opcode::Atomic) continue;
    buffer.element = kernel.accessType(*op);
    if (isSignedCombiner(op->combiner) || isUnsignedCombiner(op->combiner))
      buffer.isUnsigned = isUnsignedCombiner(op->combiner);
  }
  // cuTile takes no arrays of the other floats, so those travel as integers.
  if (isFloat(buffer.element) && buffer.element != BF16 && buffer.element != F16 && buffer.element != F32 &&
      buffer.element != F64) {
    buffer.element = integerOfBytes(size);
    buffer.isUnsigned = false;
  }
  buffer.isUnsigned &= isInteger(buffer.element);
}

class AccessRewriter {
public:
  AccessRewriter(Builder& builder, const analysis::Facts& facts, const Buffer& buffer, const Op& op, ScalarType type,
                 ScalarType indexType)
      : builder_(builder), buffer_(buffer), op_(op), type_(type), parts_(byteSize(type) / byteSize(buffer.element)) {
    // The front end marks the division by which it scaled an aligned address as exact.
    const Op& scaled = facts.definition(op.index());
    const bool undoes =
        scaled.code == Opcode::SDiv && scaled.noSignedWrap && facts.isConstant(scaled.operands[1], parts_);
    const ValueId index = undoes ? scaled.operands[0] : op.index();
    // The launcher gives 32-bit indices only to arrays that they reach all of, so one that is in bounds loses nothing.
    first_ = builder.typeOf(index) == indexType
                 ? index
                 : builder.cast(indexType == I32 ? Opcode::Trunc : Opcode::SExt, index, indexType);
    if (!undoes) first_ = builder.apply(Opcode::Mul, {first_, builder.integer(indexType, parts_)});
  }

  std::vector<ValueId> rewrite() {
    if (isAtomic(op_.code)) return {reinterpret(atomic(), type_)};
    std::vector<ValueId> results;
    for (int element = 0; element < Kernel::accessWidth(op_); ++element)
      if (op_.code == Opcode::Load)
        results.push_back(load(element));
      else
        store(element, op_.operands[2 + element]);
    return results;
  }

private:
  ValueId reinterpret(ValueId value, ScalarType to) {
    return builder_.typeOf(value) == to ? value : builder_.cast(Opcode::Bitcast, value, to);
  }

  Op access(Opcode code, int element, int part, const std::vector<ValueId>& data) {
    const ValueId index =
        builder_.apply(Opcode::Add, {first_, builder_.integer(builder_.typeOf(first_), element * parts_ + part)});
    Op op{.code = code,
          .operands = {index, op_.predicate()},
          .target = op_.target,
          .isVolatile = op_.isVolatile,
          .isDistinct = op_.isDistinct};
    op.operands.insert(op.operands.end(), data.begin(), data.end());
    return op;
  }

  ScalarType wholeBits() const { return integerOfBytes(byteSize(type_)); }
  ScalarType partBits() const { return integerOfBytes(byteSize(buffer_.element)); }
  ValueId shiftOf(int part) { return builder_.integer(wholeBits(), int64_t{part} * bitWidth(partBits())); }

  ValueId load(int element) {
    const auto loadPart = [&](int part) {
      return builder_.append(access(Opcode::Load, element, part, {}), buffer_.element);
    };
    if (parts_ == 1) return reinterpret(loadPart(0), type_);
    ValueId whole = builder_.integer(wholeBits(), 0);
    for (int part = 0; part < parts_; ++part) {
      const ValueId bits = builder_.cast(Opcode::ZExt, reinterpret(loadPart(part), partBits()), wholeBits());
      whole = builder_.apply(Opcode::Or, {whole, builder_.apply(Opcode::Shl, {bits, shiftOf(part)})});
    }
    return reinterpret(whole, type_);
  }

  void store(int element, ValueId value) {
    for (int part = 0; part < parts_; ++part) {
      ValueId bits = value;
      if (parts_ > 1) {
        bits = reinterpret(value, wholeBits());
        if (part > 0) bits = builder_.apply(Opcode::LShr, {bits, shiftOf(part)});
        bits = builder_.cast(Opcode::Trunc, bits, partBits());
      }
      builder_.append(access(Opcode::Store, element, part, {reinterpret(bits, buffer_.element)}));
    }
  }

  bool isNative() const {
    if (op_.code != Opcode::Atomic) return byteSize(type_) >= 4;
    if (type_ != buffer_.element) return false;
    if (isFloat(type_)) return op_.combiner == Opcode::FAdd;
    const bool signFits = !(buffer_.isUnsigned ? isSignedCombiner : isUnsignedCombiner)(op_.combiner);
    return byteSize(type_) >= 4 && signFits && op_.combiner != Opcode::Mul;
  }

  ValueId atomic() {
    if (!isNative()) return retryLoop();
    std::vector<ValueId> data;
    for (size_t at = 2; at < op_.operands.size(); ++at) data.push_back(reinterpret(op_.operands[at], buffer_.element));
    Op op = access(op_.code, 0, 0, data);
    op.combiner = op_.combiner;
    return builder_.append(std::move(op), buffer_.element);
  }

  /// Guesses that the element is zero, then swaps until a guess holds.
  ValueId retryLoop() {
    if (byteSize(type_) < 4)
      refuse(op_.origins, "cuTile has no such atomic on " + std::string(info(type_).cuda),
             "Accumulate in a 32-bit array and convert it afterwards.");
    Body& body = builder_.body();
    Op loop{.code = Opcode::Loop, .operands = {builder_.integer(wholeBits(), 0)}, .regions = {{}}};
    const ValueId guess = body.addValue({wholeBits(), "guess"});
    loop.regions.front().arguments = {guess};
    const Builder outer = std::exchange(builder_, builder_.in(loop.regions.front()));
    const ValueId desired = builder_.apply(op_.combiner, {reinterpret(guess, type_), op_.operands[2]});
    const Op swap =
        access(Opcode::AtomicCas, 0, 0, {reinterpret(guess, buffer_.element), reinterpret(desired, buffer_.element)});
    const ValueId found = reinterpret(builder_.append(swap, buffer_.element), wholeBits());
    builder_.append({.code = Opcode::ExitUnless, .operands = {builder_.apply(Opcode::Ne, {found, guess}), found}});
    builder_.yield({found});
    builder_ = outer;
    return builder_.append(std::move(loop), wholeBits());
  }

  Builder& builder_;
  const Buffer& buffer_;
  const Op& op_;
  ScalarType type_;
  int parts_; ///< How many of the buffer's elements one accessed value takes.
  ValueId first_ = -1;
};

} // namespace

void normaliseMemory(Kernel& kernel, ScalarType indexType) {
  std::vector<std::vector<const Op*>> accesses(kernel.buffers.size());
  walk(std::as_const(kernel.region), [&](const Op& op) {
    if (accessesMemory(op.code)) accesses[op.target].push_back(&op);
  });
  for (size_t buffer = 0; buffer < accesses.size(); ++buffer)
    if (!accesses[buffer].empty()) chooseElement(kernel, kernel.buffers[buffer], accesses[buffer]);
  const analysis::Facts facts = analysis::Facts::of(kernel);
  rewriteOps(kernel, [&](Builder& builder, Op& op) -> Replacement {
    if (!accessesMemory(op.code)) return std::nullopt;
    const Buffer& buffer = kernel.buffers[op.target];
    const bool isPointer =
        buffer.parameter >= 0 && kernel.parameters[buffer.parameter].kind == Parameter::Kind::Pointer;
    return AccessRewriter(builder, facts, buffer, op, kernel.accessType(op), isPointer ? indexType : I32).rewrite();
  });
}

} // namespace tilescope::prepare
