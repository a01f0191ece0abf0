#pragma once

#include "core/lift/staged_read.h"

// Reads from a shared array whose stores each fill a row along one axis. The writer of a slot is then a polynomial in
// the reader's index, which may hold sizes and data that cannot be enumerated.

namespace tilescope::lift {

/// If the latest store is proved to have written the slot.
std::optional<simt::ValueId> readLatestRow(simt::Kernel& kernel, const rewrite::Survey& survey, simt::Builder& builder,
                                           const simt::Op& load, const Writers& writers);

/// Tests at run time which store wrote the slot. That needs all its writers, and no value from an earlier iteration.
std::optional<simt::ValueId> readAnyRow(simt::Kernel& kernel, const rewrite::Survey& survey, simt::Builder& builder,
                                        const simt::Op& load, const Writers& writers);

} // namespace tilescope::lift
