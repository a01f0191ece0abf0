#pragma once

#include "core/lift/terms/terms.h"

// Packing and unpacking only move bits, so they leave no trace: half of a `uint32_t` that was read from an fp16 array
// is a load of one element.

namespace tilescope::lift::symbolic {

/// The same bits as another type of that width.
Term reinterpret(Terms& terms, Term term, ScalarType type);
/// The bits of `whole` from `offset` up.
Term part(Terms& terms, Term whole, int offset, ScalarType type);
/// The same, but only if they are a value in their own right, as in a pack or in a load of several elements.
std::optional<Term> cleanPart(Terms& terms, Term whole, int offset, ScalarType type);
/// An integer of twice the width.
Term concat(Terms& terms, Term low, Term high);

/// A Carried or Result term stands for some bits of a cell: its `number` is `cell * cellBits + offset`.
constexpr int cellBits = 64;

} // namespace tilescope::lift::symbolic
