#pragma once

#include "core/lift/terms/algebra.h"

namespace tilescope::lift::symbolic {

/// Rewrites terms for the axis `whole`, which is `outer * extent + inner`. The two axes can be fused if no `outer` is
/// left afterwards.
///
/// The guard of a vector, `outer < n`, becomes one of its elements: `whole < extent * n`.
class Fusion {
public:
  Fusion(Terms& terms, Term outer, Term inner, int64_t extent, Term whole);

  Term operator()(Term term) { return rewriter_(term); }

private:
  std::optional<Term> widenedGuard(Term guard);

  Terms& terms_;
  Term outer_;
  Term inner_;
  int64_t extent_;
  Rewriter substitute_;
  Rewriter rewriter_;
};

} // namespace tilescope::lift::symbolic
