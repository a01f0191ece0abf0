#pragma once

#include "core/frontend/worker/ssa/writer.h"

namespace tilescope::frontend {

inline Pointer displaced(Pointer pointer, int64_t bytes) {
  pointer.bytes += bytes;
  return pointer;
}

/// `pointer + count`, for an i64 count of elements that are `elementBytes` large.
Pointer advanced(Writer& writer, Pointer pointer, ValueId count, int64_t elementBytes);

/// How many `unit`s lie between the base and the pointer, as an i64. The address must be a multiple of the unit.
ValueId indexIn(Writer& writer, const Pointer& pointer, int64_t unit);

/// The largest unit in which the pointer's offset is known to be whole, and which divides `unit`.
int64_t commonUnit(const Pointer& pointer, int64_t unit);

/// Throws NeedsChoice for a Mixed pointer.
void requireKnownBase(const Pointer& pointer);

} // namespace tilescope::frontend
