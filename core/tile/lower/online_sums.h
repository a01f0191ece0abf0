#pragma once

#include "core/base/accuracy.h"
#include "core/tile/lower/context.h"

// The sum of exp(x - m) * v, where m is the maximum of x, can share the sweep of that maximum, as in FlashAttention.
// Each tile subtracts the maximum so far, and the sum is scaled down when that grows.

namespace tilescope::tile {

/// A reduction or a `contract` whose terms are proportional to exp(x - shift), where the shift is max(floor, m).
struct OnlineSum {
  const simt::Op* maximum = nullptr;
  simt::ValueId shift = -1;
  double floor = 0;
  simt::Opcode exponential = simt::Opcode::Exp;
  Accuracy accuracy = Accuracy::Precise;
  std::optional<simt::ValueId> scale; ///< A positive constant that multiplies the exponent.
  /// All else that the sum is computed from. It must not depend on the maximum, which the caller has to check.
  std::vector<simt::ValueId> inputs;
};

/// Nothing if the sum has another form, or is better off in a sweep of its own.
std::optional<OnlineSum> asOnlineSum(const Source& source, const simt::Op& sum, const simt::Op& maximum);

/// Whether the maximum may be -inf and is then subtracted. It must start at NaN, to tell that from having no terms.
bool subtractsInfinity(const OnlineSum& online);

/// Scales the sum so far from the maximum `before` to the maximum `after`, and makes that the shift of the next terms.
Lanes rescale(Context& context, const OnlineSum& online, Lanes sum, Lanes before, Lanes after);

/// The sum's value, once `maximum` is final.
Lanes finishOnlineSum(Context& context, const OnlineSum& online, Lanes sum, Lanes maximum);

} // namespace tilescope::tile
