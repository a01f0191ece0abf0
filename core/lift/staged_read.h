#pragma once

#include "core/rewrite/survey.h"

namespace tilescope::lift {

/// The stores to a buffer that are sure to have run before a load.
struct Writers {
  std::vector<const simt::Op*> stores; ///< The latest first.
  bool areAll = true;                  ///< Nothing else writes the buffer before the load, or in a loop round it.
  const simt::Op* loop = nullptr;      ///< The outermost loop round both them and the load.
};

/// What a load from a shared or local array gives, as the expression that was stored there. Every slot's writer is
/// found by enumeration, and the writer's position is then fitted as a function of the reader's: so padding,
/// transposes, halos and cooperative loads need no rule each.
std::optional<simt::ValueId> readStaged(simt::Kernel& kernel, const rewrite::Survey& survey, simt::Builder& builder,
                                        const simt::Op& load, const Writers& writers);

/// The elements of a shared or local array that any thread may touch through an access, if they can be enumerated.
std::optional<std::set<int64_t>> slotsOf(const rewrite::Survey& survey, const simt::Op& access);

} // namespace tilescope::lift
