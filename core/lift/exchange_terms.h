#pragma once

#include "core/analysis/thread_values.h"

#include <bitset>
#include <functional>
#include <set>

namespace tilescope::lift {

using ThreadSet = std::bitset<maxBlockThreads>;

/// What one thread holds after some exchanges: the combination of `value` as each of `threads` computed it.
/// After two steps of a tree sum of x over 8 threads, thread 1 holds {x, fadd, {1, 3, 5, 7}}.
struct Term {
  simt::ValueId value = -1; ///< -1 where nothing is known, as in memory that nothing has written.
  ThreadSet threads;        ///< Empty for a constant.
  std::optional<simt::Opcode> combiner;
  /// An infinity that an fmin or fmax took in as if it were the identity; it matters if every other value is NaN.
  std::optional<simt::ValueId> infinity;

  /// The steps of a segmented scan, whose threads are a run that ends at the term's own, or before a gap.
  enum class Segment {
    None,
    AnyHead, ///< Not zero just where `value` is in one of the threads.
    Whole,   ///< Combined back to the latest thread that has a head.
    Joined,  ///< Two whole ones combined, whatever the heads of the later one are.
    Gated    ///< A whole one, or a constant if there is a head among the threads after it.
  };

  Segment segment = Segment::None;
  simt::ValueId heads = -1;
  int firstLater = 0;      ///< Where the later part of a joined or gated term begins.
  simt::ValueId gate = -1; ///< The constant that a gated term is after a head.
};

/// Runs a kernel's exchanges, through shared memory and shuffles, on terms instead of numbers. Addresses, lanes and
/// predicates are enumerated for each thread, so every spelling of one exchange gives the same terms.
class ExchangeTerms {
public:
  /// Shared loads must have no predicate. Where a store has a predicate that only the data decides, a select of the old
  /// and new value is added before it.
  explicit ExchangeTerms(simt::Kernel& kernel);

  const analysis::Facts& facts() const { return facts_; }
  analysis::ThreadValues& threads() { return threads_; }
  /// Each thread's term for a value, or null if no exchange has a part in it.
  const std::vector<Term>* find(simt::ValueId value) const;
  Term termOf(simt::ValueId value, int thread) const;
  /// The threads in which a condition may hold.
  ThreadSet mayHold(simt::ValueId condition);

private:
  using Memory = std::map<std::pair<int, uint64_t>, Term>; ///< By buffer and index.

  void visit(simt::Region& region, Memory& memory);
  void visitNested(simt::Op& op, Memory& memory);
  void forget(Memory& memory, int buffer);
  void load(const simt::Op& op, const Memory& memory);
  void store(simt::Region& region, const simt::Op& op, Memory& memory);
  std::optional<simt::ValueId> mergeWithOld(simt::Region& region, const simt::Op& store, const Memory& memory);
  /// Whether `source` runs the shuffle whenever `reader` does. One that has exited offers zero, and not its value.
  bool takesPart(const simt::Op& shuffle, int source, int reader);
  void shuffle(const simt::Op& op);
  void compute(const simt::Op& op);
  std::optional<std::vector<Term>> chooseBySegment(simt::ValueId condition, simt::ValueId chosen,
                                                   const std::function<Term(int)>& otherwise, const ThreadSet& among);
  std::optional<Term> combine(simt::Opcode combiner, Term a, Term b) const;

  simt::Kernel& kernel_;
  analysis::Facts facts_;
  std::vector<simt::AxisSet> axes_;
  analysis::ThreadValues threads_;
  std::map<simt::ValueId, std::vector<Term>> terms_;
  std::set<int> forgotten_; ///< Buffers in which a slot that has no term may still have been written.
};

} // namespace tilescope::lift
