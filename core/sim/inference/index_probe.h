#pragma once

#include "core/sim/simt/thread_program.h"

namespace tilescope::sim {

/// One thread, in one iteration of every loop.
struct ProbePoint {
  static constexpr int64_t lastIteration = -1;

  Dim3 block{};
  Dim3 thread{};
  int64_t iteration = 0;
};

/// The integers that a kernel compares and indexes with at one point. Each list has the same entries at every point.
struct Probed {
  /// `sides[0] < sides[1]`, or `<=`. A minimum counts as one too.
  struct Inequality {
    std::array<int64_t, 2> sides{};
    bool isStrict = true;
    bool isKnown = false;

    bool holds() const { return isStrict ? sides[0] < sides[1] : sides[0] <= sides[1]; }
  };

  struct Index {
    std::optional<int64_t> value;
    bool isStore = false;
  };

  std::vector<Inequality> inequalities;
  std::vector<Index> globalIndices;
  int misalignments = 0;
};

/// Estimates a kernel's index arithmetic without running it: both sides of each branch are taken, loop variables are
/// taken to move in even steps, and whatever comes from memory or another thread is unknown.
class IndexProbe {
public:
  explicit IndexProbe(const simt::Kernel& kernel) : kernel_(kernel), values_(kernel.values.size()) {}

  Probed at(const Launch& launch, const ProbePoint& point);
  int64_t opsVisited() const { return opsVisited_; }

private:
  /// Loops stay in their first iteration unless `advances`.
  void visit(const simt::Region& region, bool advances, Probed& probed);
  void visitIf(const simt::Op& op, bool advances, Probed& probed);
  void visitLoop(const simt::Op& op, bool advances, Probed& probed);
  void visitPlain(const simt::Op& op, Probed& probed);
  void compare(simt::ValueId low, simt::ValueId high, bool isStrict, Probed& probed) const;
  int64_t numberOf(simt::ValueId value) const { return signExtend(kernel_.typeOf(value), values_[value].bits); }

  const simt::Kernel& kernel_;
  std::vector<Register> values_;
  const Launch* launch_ = nullptr;
  ProbePoint point_;
  int64_t opsVisited_ = 0;
};

} // namespace tilescope::sim
