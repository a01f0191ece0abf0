#pragma once

#include "core/simt/kernel.h"

#include "core/simt/views.h"
#include <functional>
#include <map>
#include <set>

namespace tilescope::patterns {

using simt::ValueId;
using ValueSet = std::set<ValueId>;

/// A memory op, and what surrounds it.
struct Access {
  const simt::Op* op = nullptr;
  simt::MemorySpace space = simt::MemorySpace::Global;
  std::vector<const simt::Op*> loops;           ///< Outermost first.
  std::vector<std::pair<ValueId, bool>> guards; ///< Each condition, with the truth that it has here.

  bool isLoad() const { return op->code == simt::Opcode::Load; }
  bool isShared() const { return space == simt::MemorySpace::Shared; }
  bool isLocal() const { return space == simt::MemorySpace::Local; }
  bool isGlobal() const { return !isShared() && !isLocal(); }
  bool isIn(const simt::Op* loop) const;
  /// In the outline of a refused kernel, each texture fetch has a buffer of its own. They count as one.
  bool sharesArrayWith(const Access& other) const {
    return op->target == other.op->target || (space == simt::MemorySpace::Texture && other.space == space);
  }
  /// What a store or atomic writes.
  std::vector<ValueId> written() const { return {simt::writtenValues(*op).begin(), simt::writtenValues(*op).end()}; }
};

/// An integer that a loop advances by itself, without data.
struct Counter {
  enum class Motion { Steps, Halves, Doubles };

  const simt::Op* loop = nullptr;
  ValueId start = -1;
  ValueId step = -1; ///< What is added, subtracted, or scaled by.
  Motion motion = Motion::Steps;
};

/// Thrown when questions about a kernel have cost more than any explanation is worth.
struct TooLarge : std::exception {};

/// Where each value of a kernel comes from. It errs towards more sources: a load from a shared or local array may
/// give anything that is stored there.
class Flow {
public:
  /// The kernel must outlive it.
  explicit Flow(const simt::Kernel& kernel);

  const simt::Kernel& kernel() const { return kernel_; }
  /// Every op, in program order.
  const std::vector<const simt::Op*>& ops() const { return ops_; }
  /// Every value, each after its inputs unless a loop carries them back.
  const std::vector<ValueId>& values() const { return values_; }
  const std::vector<Access>& accesses() const { return accesses_; }
  /// For the argument of a loop, that loop.
  const simt::Op& definition(ValueId value) const { return *nodes_[value].op; }
  /// The innermost loop in which the value is computed, or null.
  const simt::Op* loopOf(ValueId value) const { return nodes_[value].loop; }
  /// That loop and those around it, outermost first.
  std::vector<const simt::Op*> loopsAround(ValueId value) const;
  /// Null unless a load gives the value.
  const Access* loadOf(ValueId value) const;
  const Counter* counter(ValueId value) const { return nodes_[value].counter ? &*nodes_[value].counter : nullptr; }
  std::optional<int64_t> constant(ValueId value) const;
  bool variesByThread(ValueId value) const;
  bool isUniform(ValueId value) const { return axes_[value] == 0; }
  /// Whether it is computed from something read from global or shared memory.
  bool isData(ValueId value) const { return nodes_[value].isData; }

  /// The roots and all that they are computed from, without addresses, and not looking behind `stops`.
  ValueSet sources(const std::vector<ValueId>& roots, const ValueSet& stops = {}) const;
  /// The root and each value that it may be a copy of, through branches, loops, casts, local arrays, and any op that
  /// `alsoThrough` accepts.
  ValueSet copies(ValueId root, const std::function<bool(const simt::Op&)>& alsoThrough = {}) const;
  /// The loads among the values, other than from local arrays.
  std::vector<const Access*> loadsAmong(const ValueSet& values) const;

  /// Narrows what each load may give to what the writes that `feeders` names have written, in any memory space.
  void linkMemory(const std::function<std::vector<const Access*>(const Access& load)>& feeders);
  /// What the value is directly computed from, once memory is linked.
  const std::vector<ValueId>& inputsOf(ValueId value) const { return nodes_[value].inputs; }
  /// Whether it equals one of its inputs.
  bool isCopy(ValueId value) const { return nodes_[value].isCopy; }

  /// Counts steps of work, and throws TooLarge past a limit. Every walk over the kernel does.
  void spend(size_t steps) const;

private:
  struct Node {
    const simt::Op* op = nullptr;
    const simt::Op* loop = nullptr;
    std::vector<ValueId> inputs;
    bool isCopy = false; ///< It equals one of its inputs.
    bool isData = false;
    int access = -1;
    std::optional<Counter> counter;
  };

  void visit(const simt::Region& region, const Access& context);
  void linkResults(const simt::Op& op);
  void linkLoop(const simt::Op& loop);
  void findCounter(const simt::Op& loop, ValueId argument, ValueId start, ValueId next);
  void markData();
  ValueSet reach(std::vector<ValueId> work, const std::function<bool(ValueId)>& enters) const;

  const simt::Kernel& kernel_;
  std::vector<simt::AxisSet> axes_;
  std::vector<Node> nodes_; ///< One for each value, then one for the contents of each buffer.
  std::vector<const simt::Op*> ops_;
  std::vector<ValueId> values_;
  std::vector<Access> accesses_;
  std::map<const simt::Op*, const simt::Op*> outerLoops_;
  mutable size_t spent_ = 0;
};

} // namespace tilescope::patterns
