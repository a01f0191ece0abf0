#pragma once

#include "core/analysis/facts.h"

#include <set>

namespace tilescope::analysis {

/// An integer that is the same throughout a launch, as the launcher can compute it.
struct LaunchValue {
  LaunchExpr expr;
  /// Under these the launcher's exact arithmetic gives what the kernel's wrapping arithmetic does.
  std::vector<LaunchCondition> conditions;
};

/// The value read as a signed or an unsigned number, if only parameters, constants and the grid decide it.
std::optional<LaunchValue> launchValueOf(const simt::Kernel& kernel, const Facts& facts, simt::ValueId value,
                                         bool asUnsigned = false);
/// The same for a polynomial, up to multiples of 2^width.
std::optional<LaunchValue> launchValueOf(const simt::Kernel& kernel, const Facts& facts, const Polynomial& polynomial);

std::set<int64_t> parametersOf(const LaunchExpr& expr);

/// Whether its form shows that it is not negative unless a parameter is: `n + 32 - 1`, but not `n - 1`.
bool isSumOfSizes(const LaunchExpr& expr);

/// Whether the kernel assumes all of them already.
bool areAssumed(const simt::Kernel& kernel, const std::vector<LaunchCondition>& conditions);

/// Adds those of `conditions` that are new.
void addConditions(std::vector<LaunchCondition>& into, const std::vector<LaunchCondition>& conditions);

} // namespace tilescope::analysis
