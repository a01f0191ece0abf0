#include "core/frontend/worker/ssa/address.h"

#include <numeric>

namespace tilescope::frontend {
namespace {

ValueId scaled(Writer& writer, ValueId index, int64_t factor) {
  return factor == 1 ? index : writer.apply(Opcode::Mul, {index, writer.constant(ScalarType::I64, factor)}, true);
}

} // namespace

Pointer advanced(Writer& writer, Pointer pointer, ValueId count, int64_t elementBytes) {
  if (const auto known = writer.constantOf(count)) {
    pointer.bytes = static_cast<int64_t>(pointer.bytes + *known * elementBytes);
  } else if (pointer.index == noValue) {
    pointer.index = count;
    pointer.unit = elementBytes;
  } else {
    const int64_t unit = std::gcd(pointer.unit, elementBytes);
    const ValueId before = scaled(writer, pointer.index, pointer.unit / unit);
    pointer.index = writer.apply(Opcode::Add, {before, scaled(writer, count, elementBytes / unit)}, true);
    pointer.unit = unit;
  }
  return pointer;
}

int64_t commonUnit(const Pointer& pointer, int64_t unit) {
  return std::gcd(std::gcd(unit, pointer.bytes), pointer.index == noValue ? unit : pointer.unit);
}

ValueId indexIn(Writer& writer, const Pointer& pointer, int64_t unit) {
  const auto number = [&](int64_t value) { return writer.constant(ScalarType::I64, value); };
  if (pointer.index == noValue) {
    if (pointer.bytes % unit != 0)
      writer.refuse("this address is not aligned to the size of the type that is accessed",
                    "Copy the bytes one by one, or align the data.");
    return number(pointer.bytes / unit);
  }
  const int64_t fine = commonUnit(pointer, unit);
  ValueId index = scaled(writer, pointer.index, pointer.unit / fine);
  if (pointer.bytes != 0) index = writer.apply(Opcode::Add, {index, number(pointer.bytes / fine)}, true);
  // The flag tells launch inference that a remainder here is a misaligned address.
  return fine == unit ? index : writer.apply(Opcode::SDiv, {index, number(unit / fine)}, true);
}

void requireKnownBase(const Pointer& pointer) {
  if (pointer.base == Pointer::Base::Mixed) throw NeedsChoice{pointer.id};
}

} // namespace tilescope::frontend
