#pragma once

#include "core/sim/inference/influences.h"
#include "core/sim/simt/simt_simulator.h"

namespace tilescope::check {

/// What the launches so far have left untested, though some launch might test it.
struct Gaps {
  std::vector<int> lines;      ///< With code that never ran.
  std::vector<int> storeLines; ///< Those with a store or an atomic to global memory.
  /// Every store always wrote the same source constant, although other arguments could change what some of them write.
  bool isOnlyConstants = false;
  /// The conditions that keep those stores from running, or else the values of the stores that stayed constant.
  std::vector<simt::ValueId> obstacles;
};

/// What has run, over all the launches on which the two sides agreed.
class Coverage {
public:
  /// The kernel must outlive it.
  Coverage(const simt::Kernel& kernel, const Dim3& block) : kernel_(kernel), block_(block), influences_(kernel) {}

  void add(const sim::ThreadRun& run);
  /// Whether a test went a new way in the run, or a store wrote its second value.
  bool isExtendedBy(const sim::ThreadRun& run) const;
  sim::TestOutcomes outcomesOf(const simt::Op& op) const;
  Gaps gaps() const;
  const sim::Influences& influences() const { return influences_; }

private:
  struct Place {
    const simt::Op* op = nullptr;
    bool ran = false;
    std::vector<simt::ValueId> conditions; ///< Of the ops that never ran: what stands in their way.
  };

  void list(const simt::Region& region, bool ran, std::vector<simt::ValueId> conditions,
            std::vector<Place>& places) const;
  bool isGlobalWrite(const simt::Op& op) const;
  void findConstantStores(Gaps& gaps) const;

  const simt::Kernel& kernel_;
  Dim3 block_;
  sim::Influences influences_;
  std::map<const simt::Op*, sim::TestOutcomes> tests_;
  std::map<const simt::Op*, sim::StoredValues> stores_;
  mutable std::optional<std::set<const simt::Op*>> dead_; ///< Found once: the ops that have not run only get fewer.
};

} // namespace tilescope::check
