#pragma once

#include "core/analysis/polynomial.h"
#include "core/analysis/range.h"

namespace tilescope::analysis {

/// For each value: the op that defines it, its range and its polynomial. Facts can be gathered for a whole kernel, or
/// op by op while a pass builds one.
///
/// They rest on CUDA's limits for a grid, and on the kernel's own assumptions.
class Facts {
public:
  /// For every value of the kernel, which must outlive them.
  static Facts of(const simt::Kernel& kernel);
  static Facts of(const simt::Kernel& kernel, const simt::Body& function);
  /// Knows nothing yet.
  Facts(const simt::Kernel& kernel, const simt::Body& body) : kernel_(&kernel), body_(&body) {}

  /// Call before learning the ops in `owner`'s regions, and `leave` after each region.
  size_t enter(const simt::Op& owner);
  void leave(size_t scope) { quotients_.resize(scope); }
  void learn(const simt::Op& op);

  /// The op that gives the value, without its regions and origins. A region's argument has a `yield` with no operands.
  const simt::Op& definition(simt::ValueId value) const { return entry(value).definition; }
  bool isDefinedBy(simt::ValueId value, simt::Opcode code) const { return definition(value).code == code; }
  std::optional<uint64_t> constant(simt::ValueId value) const;
  bool isConstant(simt::ValueId value, uint64_t bits) const { return constant(value) == bits; }
  Range range(simt::ValueId value) const;
  Polynomial polynomial(simt::ValueId value) const;
  /// The polynomial of what an op would give, if it is sum, difference, product or remainder of small ones.
  std::optional<Polynomial> polynomialOf(const simt::Op& op) const;
  /// The range of a polynomial in exact arithmetic; nothing if it might wrap.
  std::optional<Range> exactRange(const Polynomial& polynomial) const;
  /// Whether the value equals its polynomial in exact arithmetic, and not just up to wrapping.
  bool isExact(simt::ValueId value) const;
  /// The operands of a tree of `and`s.
  std::vector<simt::ValueId> conjuncts(simt::ValueId condition) const;
  /// Whether each conjunct of `weaker` is one of `stronger`.
  bool implies(simt::ValueId stronger, simt::ValueId weaker) const;
  /// Whether `source` is `value`, or an operand of its definition, and so on. It does not look into regions.
  bool isComputedFrom(simt::ValueId value, simt::ValueId source) const;

private:
  struct Entry {
    simt::Op definition;
    std::optional<Range> range;
    std::optional<Polynomial> polynomial;
    bool isSize = false; ///< Only parameters and constants decide it.
  };

  const Entry& entry(simt::ValueId value) const { return value < std::ssize(entries_) ? entries_[value] : unknown_; }
  Entry& entryToFill(simt::ValueId value);
  void learn(const simt::Region& region);
  void narrowByAssumptions(simt::ValueId size);
  Range rangeOfLeaf(const simt::Op& op) const;
  /// At least 1.
  Wide mostOf(const LaunchExpr& extent) const;
  Wide largestGrid(int dimension) const;

  const simt::Kernel* kernel_;
  const simt::Body* body_;
  std::vector<Entry> entries_;
  std::vector<simt::ValueId> quotients_; ///< The visible ones; with them `x % d` is `x - d * (x / d)`.
  Entry unknown_;
};

} // namespace tilescope::analysis
