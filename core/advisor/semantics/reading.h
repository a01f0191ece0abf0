#pragma once

#include "core/advisor/profile/unrolling.h"
#include "core/advisor/semantics/spelling.h"
#include "core/patterns/indexing.h"

namespace tilescope::advisor {

using patterns::Access;
using patterns::Polynomial;
using simt::ValueId;

/// The facts that the static analyses share. Any question to it may throw patterns::TooLarge.
struct Reading {
  /// The kernel must outlive it.
  explicit Reading(const simt::Kernel& kernel);
  Reading(const Reading&) = delete;
  Reading& operator=(const Reading&) = delete;

  const Access& accessOf(const simt::Op& op) const;
  /// Whether something read from memory, other than a loop's start or bound, is part of the address.
  bool isIndirect(const Access& access) const;
  /// Whether the address changes from one iteration of the loop to the next.
  bool movesWith(const Access& access, const simt::Op* loop) const;
  /// The value with its casts taken off.
  ValueId uncast(ValueId value) const;

  const simt::Kernel& kernel;
  patterns::Flow flow;
  patterns::Indexing indexing;
  Spelling spelling;
  Unrolling unrolling;
  std::vector<simt::AxisSet> axes;
};

inline SourceRange rangeOf(const simt::Op& op) { return userRange(op.origins); }
/// Whether the op was written by the user, and not inlined from the prelude or a header.
inline bool isOwn(const simt::Op& op) { return !op.origins.empty() && op.origins.front().range.file == 0; }

} // namespace tilescope::advisor
