#pragma once

#include "core/frontend/worker/ssa/writer.h"

#include <map>
#include <set>

namespace tilescope::frontend {

/// Pointers whose buffer is chosen at run time, and addresses as integers.
///
/// Each place that holds such pointers has a *set*: the buffers that may flow into it. That is known only at the end,
/// so an access through one is first a placeholder, which `resolve` turns into a branch for each buffer.
class Choices {
public:
  Choices(Writer& writer, simt::Kernel& kernel) : writer_(writer), kernel_(kernel) {}

  int addSet();
  /// The set of the pointers that are kept in a shared or local buffer.
  int setWithin(int buffer);
  /// Notes that the pointer flows into a set, and gives its `which`.
  ValueId admit(int set, const Pointer& pointer);
  ValueId whichOf(const Pointer& pointer);
  /// The pointer that is Chosen, or a plain one where `which` is a constant.
  Pointer pointerOf(int set, ValueId which, ValueId index, int64_t unit) const;

  /// A pointer as the i64 that stands for it in memory, and back.
  ValueId pack(int set, const Pointer& pointer);
  Pointer unpack(int set, ValueId packed, int64_t unit);

  /// A pointer's address, as if its buffer were well aligned. It may only be tested for alignment, subtracted from
  /// another in that buffer, or moved and made a pointer again.
  ValueId addressOf(const Pointer& pointer);
  Pointer atAddress(ValueId address);

  /// Appends a memory op or a `present`, whose target is to be the pointer's buffer.
  void append(simt::Op op, const Pointer& pointer);
  /// `replacements` are those that the body still awaits. Refuses what cannot be resolved.
  void resolve(const std::unordered_map<ValueId, ValueId>& replacements);

private:
  struct Set {
    std::set<int> buffers;
    std::set<int> sources;
  };
  class AddressFlow;

  std::set<int> buffersOf(int set) const;
  void expand(simt::Region& region);
  void branchOver(simt::Builder builder, simt::Op op, ValueId which, std::vector<int> buffers);

  Writer& writer_;
  simt::Kernel& kernel_;
  std::vector<Set> sets_;
  std::map<int, int> setsWithin_;
  std::map<ValueId, int> addresses_;  ///< The buffer of each.
  std::map<ValueId, Pointer> remade_; ///< Pointers made from integers, by their index.
};

/// Whether the caller may pass null for this buffer.
bool mayBeNull(const simt::Kernel& kernel, int buffer);

} // namespace tilescope::frontend
