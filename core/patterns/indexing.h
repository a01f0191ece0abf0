#pragma once

#include "core/analysis/polynomial.h"
#include "core/patterns/flow.h"

namespace tilescope::patterns {

using analysis::Polynomial;

/// Indices as their author meant them: polynomials in which casts and overflow are ignored, and equal expressions are
/// one atom. That is enough for evidence, and never for a proof.
class Indexing {
public:
  /// With `Ignored`, an index that is clamped or wrapped at the array's edges reads as it does inside.
  enum class Edges { Kept, Ignored };

  /// The values that a loop's counter runs through, where its exit is a comparison.
  struct Span {
    Polynomial start;
    Polynomial end; ///< The first value that is left out.

    Polynomial extent() const { return end - start; }
  };

  explicit Indexing(const Flow& flow, Edges edges = Edges::Kept);

  const Polynomial& of(ValueId value) const { return forms_[value]; }
  /// Where edges are ignored, it counts the buffer's own elements, also for an access of a wider type.
  const Polynomial& of(const Access& access) const;
  /// The index on the first iteration of each loop: its stepping counters are replaced by their starts.
  Polynomial atStart(const Polynomial& index) const;
  /// How far the index moves when the atom goes up by one.
  static Polynomial stride(const Polynomial& index, ValueId atom);
  /// The same for `threadIdx` or `blockIdx`.
  Polynomial strideAlong(const Polynomial& index, int axis) const;
  /// How far the index moves in one iteration of the loop.
  Polynomial stridePerIteration(const Polynomial& index, const simt::Op* loop) const;

  std::optional<Span> spanOf(const simt::Op* loop) const;

  /// The counters that an index is computed from, but not those that only start them.
  std::set<const Counter*> countersIn(const Polynomial& index) const;
  /// Whether the index is another on each iteration of the loop.
  bool movesWith(const Polynomial& index, const simt::Op* loop) const;
  /// Whether it is the same for all threads and on all iterations.
  bool isFixed(const Polynomial& index) const;
  /// The atoms of the index's first value that differ between threads or blocks.
  ValueSet coordinatesOf(const Access& access) const;
  /// Whether the atom is a quotient, as `i / n` and `i >> 5` are.
  bool isQuotient(ValueId atom) const;
  /// Whether it is a remainder, as `i % n` and `i & 31` are.
  bool isRemainder(ValueId atom) const;

  /// Whether an atom of the index is computed from data.
  bool usesData(const Polynomial& index) const;
  /// Whether each element's address is read from memory, as in `x[col[j]]` and not in `x[start[row] + j]`.
  bool isGather(const Access& access) const;
  /// Whether a guard such as `lane == 0` picks one thread of a group for the access.
  bool isByLeader(const Access& access) const;
  /// Whether the index differs between the lanes of a warp, as `i` and `i % 32` do and `i / 32` does not.
  bool variesByLane(const Access& access) const;

private:
  void visit(const simt::Region& region);
  Polynomial formOf(const simt::Op& op, size_t place);
  std::optional<Polynomial> insideEdges(const simt::Op& op, size_t place) const;
  Polynomial inElements(const simt::Op& access);
  Polynomial texelOf(ValueId value, int depth);
  std::optional<Span> spanUnder(ValueId condition, const simt::Op* loop) const;
  bool picksLeader(ValueId condition, bool truth) const;

  const Flow& flow_;
  Edges edges_;
  std::vector<Polynomial> forms_;
  std::map<const simt::Op*, Polynomial> addresses_;
  std::vector<std::set<const Counter*>> counters_;
  std::map<std::tuple<simt::Opcode, int, std::vector<Polynomial>>, ValueId> atoms_;
};

inline bool isZero(const Polynomial& polynomial) { return polynomial.terms().empty(); }
Polynomial number(int64_t value);
/// The single term that gives `product` when it is multiplied by `factor`, if there is one.
std::optional<Polynomial> ratioOf(const Polynomial& product, const Polynomial& factor);

} // namespace tilescope::patterns
