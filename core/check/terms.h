#pragma once

#include "core/analysis/range.h"

#include <map>
#include <optional>

namespace tilescope::check {

/// An unknown number plus a constant, or with a `base` of 0 only the constant.
struct Term {
  int64_t base = 0;
  uint64_t offset = 0;
  analysis::Range range; ///< Of an integer.

  bool isSameAs(const Term& other) const { return base == other.base && offset == other.offset; }
};

/// What the branches taken so far tell: for two bases, read as unsigned or not, the range of their difference.
using Assumptions = std::map<std::tuple<int64_t, int64_t, bool>, analysis::Range>;

/// Arithmetic on the terms of one thread. The same op on the same terms gives the same term.
class Terms {
public:
  /// The kernel must outlive it. Without a `thread`, its index is unknown too.
  Terms(const simt::Kernel& kernel, const Dim3& block, std::optional<Dim3> thread)
      : kernel_(kernel), block_(block), thread_(thread) {}

  Term unknown(simt::ValueId value);
  /// Of a pure op that is no call.
  Term of(const simt::Op& op, const std::vector<Term>& operands);
  /// Adds what follows if the condition has that truth. False if it cannot have it.
  bool assume(const Term& condition, bool truth, Assumptions& assumed) const;

private:
  Term constant(simt::ValueId value, uint64_t bits) const;
  Term ofLeaf(const simt::Op& op);
  Term ofIntegers(const simt::Op& op, const std::vector<Term>& operands);
  Term numbered(const simt::Op& op, const std::vector<Term>& operands, const analysis::Range& range);

  const simt::Kernel& kernel_;
  Dim3 block_;
  std::optional<Dim3> thread_;
  int64_t bases_ = 0;
  std::map<std::vector<uint64_t>, int64_t> numbers_;
  std::map<int64_t, std::pair<const simt::Op*, std::vector<Term>>> conditions_; ///< How each bool was computed.
};

} // namespace tilescope::check
