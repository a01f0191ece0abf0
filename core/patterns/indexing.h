#pragma once

#include "core/analysis/polynomial.h"
#include "core/patterns/flow.h"

namespace tilescope::patterns {

using analysis::Polynomial;

/// Indices as their author meant them: polynomials in which casts and overflow are ignored, and equal expressions are
/// one atom. That is enough for evidence, and never for a proof.
class Indexing {
public:
  explicit Indexing(const Flow& flow);

  const Polynomial& of(ValueId value) const { return forms_[value]; }
  const Polynomial& of(const Access& access) const { return of(access.op->index()); }
  /// The index on the first trip of each loop: its stepping counters are replaced by their starts.
  Polynomial atStart(const Polynomial& index) const;
  /// How far the index moves when the atom goes up by one.
  static Polynomial stride(const Polynomial& index, ValueId atom);
  /// The same for `threadIdx` or `blockIdx`.
  Polynomial strideAlong(const Polynomial& index, int axis) const;
  /// How far the index moves in one trip of the loop.
  Polynomial stridePerTrip(const Polynomial& index, const simt::Op* loop) const;

  /// Whether an atom of the index is computed from data.
  bool usesData(const Polynomial& index) const;
  /// Whether each element's address is read from memory, as in `x[col[j]]` and not in `x[start[row] + j]`.
  bool isGather(const Access& access) const;
  /// Whether a guard such as `lane == 0` picks one thread of a group for the access.
  bool isByLeader(const Access& access) const;
  /// Whether the index differs between the lanes of a warp, as `i` and `i % 32` do and `i / 32` does not.
  bool variesByLane(const Access& access) const;

private:
  Polynomial formOf(const simt::Op& op, ValueId result);
  bool picksLeader(ValueId condition, bool truth) const;

  const Flow& flow_;
  std::vector<Polynomial> forms_;
  std::map<std::tuple<simt::Opcode, int, std::vector<Polynomial>>, ValueId> atoms_;
};

inline bool isZero(const Polynomial& polynomial) { return polynomial.terms().empty(); }

} // namespace tilescope::patterns
