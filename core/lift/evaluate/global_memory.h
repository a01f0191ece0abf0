#pragma once

#include "core/lift/evaluate/trace.h"
#include "core/lift/terms/implications.h"
#include "core/lift/terms/integers.h"

namespace tilescope::lift::symbolic {

/// Turns the accesses to global memory into Load terms and effects.
class GlobalMemory {
public:
  /// The effects of the whole kernel, or of one iteration of a loop.
  struct Scope {
    std::vector<Effect> effects;
    std::unordered_map<uint64_t, size_t> stores; ///< By buffer and address.
    std::vector<std::pair<uint64_t, const simt::Op*>> lateLoads;
    std::set<int> written; ///< The buffers that may have been stored to by now.
    Term iteration = none;
  };

  /// With `mayShortenIndices`, it is enough to know the low 32 bits of an index.
  GlobalMemory(Terms& terms, Implications& implications, Trace& trace, bool mayShortenIndices);

  Scope scope;
  int barriers = 0;

  /// Of the first element that the op touches.
  Term addressOf(const simt::Op& access, Term index);
  Term load(const simt::Op& op, Term address, int element, Term guard);
  void write(const simt::Op& op, Term address, int element, Term mask, Term value, int64_t time, int thread);
  /// Call at the end of the scope.
  void checkLateLoads() const;

private:
  void requireWholeIndex(const Linear& index);
  Term displaced(Term address, int bytes);
  Term loadLate(const simt::Op& op, Term address, int bytes);

  Terms& terms_;
  Implications& implications_;
  Trace& trace_;
  bool mayShortenIndices_;
  std::set<Term> opaqueAtoms_;
  std::vector<ScalarType> pieces_; ///< For each buffer, the elements into which its stores are split.
  std::unordered_map<Term, Term> guards_;
};

} // namespace tilescope::lift::symbolic
