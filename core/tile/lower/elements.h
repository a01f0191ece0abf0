#pragma once

#include "core/tile/lower/context.h"

// Loads, stores and atomics. They address single elements, unless a view or a pack covers them.

namespace tilescope::tile {

struct Address {
  int array;
  Lanes index;
  Lanes mask;
  bool isInBounds = false; ///< Each lane that the mask leaves live accesses what the source does.
};

Address addressOf(Context& context, const simt::Op& op, Lanes mask, simt::AxisSet axes);
/// An operand of an access, in the shape that the ordering rules ask for.
ValueId accessOperand(Context& context, const Address& address, Lanes value);
Lanes gather(Context& context, const Address& address);
void scatter(Context& context, const Address& address, Lanes value);
/// A value that a store or an atomic writes, in its array's dtype.
Lanes storedValue(Context& context, const simt::Op& op, size_t which = 0);
void lowerLoad(Context& context, const simt::Op& op);
void lowerStore(Context& context, const simt::Op& op);
void lowerAtomic(Context& context, const simt::Op& op);

} // namespace tilescope::tile
