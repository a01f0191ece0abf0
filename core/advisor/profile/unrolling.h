#pragma once

#include "core/simt/kernel.h"

#include <map>
#include <set>

namespace tilescope::advisor {

/// What a compiler would know: the loops whose iterations are constant, and the values that are constant once those
/// loops are unrolled.
class Unrolling {
public:
  explicit Unrolling(const simt::Kernel& kernel);

  bool isUnrolled(const simt::Op& loop) const { return unrolled_.contains(&loop); }
  bool isConstant(simt::ValueId value) const { return isConstant_[value]; }
  /// Of a `const`.
  std::optional<int64_t> constant(simt::ValueId value) const;

private:
  void visit(const simt::Region& region);
  void visitLoop(const simt::Op& loop);
  void set(simt::ValueId value, bool isConstant);

  const simt::Kernel& kernel_;
  std::vector<bool> isConstant_;
  std::map<simt::ValueId, int64_t> constants_;
  std::set<const simt::Op*> unrolled_;
  bool changed_ = false;
};

} // namespace tilescope::advisor
