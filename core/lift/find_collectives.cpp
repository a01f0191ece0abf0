#include "core/lift/passes.h"

#include "core/analysis/axes.h"
#include "core/lift/exchange_terms.h"
#include "core/prepare/passes.h"
#include "core/rewrite/axis_edits.h"
#include "core/rewrite/rewrite.h"
#include "core/simt/combiner.h"

#include <algorithm>
#include <bit>

namespace tilescope::lift {
namespace {

using namespace rewrite;
using namespace simt;

/// One op that gives every thread that needs it what its term says.
struct Collective {
  enum class Kind { Own, Broadcast, Reduce, Scan, ExclusiveScan };

  Kind kind;
  Term term; ///< Of one such thread.
  AxisSet axes = 0;
  int source = 0; ///< A thread whose position along `axes` a broadcast reads.
};

/// Walks backwards from the effects, tracking which threads need each value, and covers each needed exchange with the
/// outermost collective that fits.
class CollectiveFinder {
public:
  explicit CollectiveFinder(Kernel& kernel)
      : kernel_(kernel), terms_(kernel), threads_(terms_.threads()), axes_(analysis::inferAxes(kernel)),
        needed_(kernel.values.size()) {
    for (int thread = 0; thread < threads_.threadCount(); ++thread) all_.set(thread);
    visit(kernel.region, all_, 0);
  }

  /// The exchanges that are needed and that nothing covers, the last first.
  const std::vector<const Op*>& obstacles() const { return obstacles_; }

  void apply() {
    rewriteOps(kernel_, [&](Builder& builder, Op& op) -> Replacement {
      if (op.results.size() != 1) return std::nullopt;
      if (const auto found = found_.find(op.result()); found != found_.end()) {
        mergeOrigins(builder.origins, exchangeOrigins(op.result()));
        return std::vector{replacements_[op.result()] = build(builder, found->second)};
      }
      if (isExchange(kernel_, op)) return std::vector{builder.constant(kernel_.typeOf(op.result()), 0)};
      return std::nullopt;
    });
  }

private:
  void visit(const Region& region, const ThreadSet& active, AxisSet control) {
    for (auto op = region.ops.rbegin(); op != region.ops.rend(); ++op) {
      if (op->results.size() == 1) origins_[op->result()] = op->origins;
      if (op->regions.empty()) {
        visit(*op, active, control);
        continue;
      }
      const AxisSet inner = control | analysis::controlAxes(*op, axes_);
      for (const Region& nested : op->regions) {
        const bool isTaken = op->code == Opcode::If && &nested == op->regions.data();
        visit(nested, isTaken ? active & terms_.mayHold(op->operands[0]) : active, inner);
      }
      for (const ValueId operand : op->operands) needed_[operand] |= active;
    }
  }

  void visit(const Op& op, const ThreadSet& active, AxisSet control) {
    const bool isShared = accessesSpace(kernel_, op, MemorySpace::Shared);
    // The terms take every thread to run each access.
    if (isShared && (control & kernel_.axesOfKind(Axis::Kind::Thread)) != 0) obstacles_.push_back(&op);
    if (isShared && op.code == Opcode::Store) return;
    const bool hasEffect = op.results.empty() || writesMemory(op.code);
    const ThreadSet needed = hasEffect ? active : needed_[op.result()];
    if (needed.none()) return;
    if (const auto* terms = hasEffect ? nullptr : terms_.find(op.result()))
      if (const auto collective = match(op.result(), *terms, needed); collective && (collective->axes & control) == 0) {
        for (int thread = 0; thread < threads_.threadCount(); ++thread)
          for (const ValueId input : {collective->term.value, collective->term.heads})
            if (needed[thread] && input >= 0) needed_[input] |= (*terms)[thread].threads;
        found_.emplace(op.result(), *collective);
        return;
      }
    if (isExchange(kernel_, op)) obstacles_.push_back(&op);
    for (size_t at = 0; at < op.operands.size(); ++at) needed_[op.operands[at]] |= needed & whereOperandMatters(op, at);
  }

  ThreadSet whereOperandMatters(const Op& op, size_t operand) {
    if (accessesMemory(op.code) && operand != 1) return terms_.mayHold(op.predicate());
    // Only an operand that the position alone decides is sure to stay as it is.
    if (op.code == Opcode::And && kernel_.typeOf(op.result()) == ScalarType::I1 &&
        threads_.of(op.operands[1 - operand]))
      return terms_.mayHold(op.operands[1 - operand]);
    if (op.code != Opcode::Select || operand == 0) return all_;
    const ThreadSet chosen = terms_.mayHold(op.operands[0]);
    return operand == 1 ? chosen : threads_.of(op.operands[0]) != nullptr ? all_ & ~chosen : all_;
  }

  std::optional<Collective> match(ValueId value, const std::vector<Term>& terms, const ThreadSet& needed) const {
    std::vector<int> users;
    for (int thread = 0; thread < threads_.threadCount(); ++thread)
      if (needed[thread]) users.push_back(thread);
    const Term& last = terms[users.back()];
    const auto agrees = [&](int thread) {
      const Term& term = terms[thread];
      if (term.segment != Term::Segment::None || last.segment != Term::Segment::None) {
        const bool isFirst = term.segment == Term::Segment::None && term.threads.count() == 1 && !term.infinity;
        const bool isAlike = term.segment == last.segment && term.heads == last.heads && term.combiner == last.combiner;
        return last.segment == Term::Segment::Whole && term.value == last.value && (isFirst || isAlike);
      }
      // The first thread of an exclusive scan has combined nothing.
      if (last.combiner && !last.infinity && term.value >= 0 && term.threads.none())
        return terms_.facts().isConstant(term.value, identityOf(*last.combiner, kernel_.typeOf(value)));
      return term.value == last.value && term.infinity == last.infinity &&
             (term.combiner == last.combiner || (!term.combiner && term.threads.count() == 1));
    };
    if (last.value < 0 || last.value == value || !std::ranges::all_of(users, agrees)) return std::nullopt;

    const auto holds = [&](const auto& expected) {
      return std::ranges::all_of(users, [&](int thread) { return terms[thread].threads == expected(thread); });
    };
    if (holds([](int) { return ThreadSet(); }) || holds([](int thread) { return ThreadSet().set(thread); }))
      return Collective{Collective::Kind::Own, last};
    const AxisSet threadAxes = kernel_.axesOfKind(Axis::Kind::Thread);
    // Each subset of the thread axes, the smallest first.
    for (AxisSet axes = threadAxes & -threadAxes; axes != 0; axes = (axes - threadAxes) & threadAxes) {
      if (!last.combiner) {
        const int source = firstOf(last.threads);
        if (holds([&](int thread) { return group(thread, axes) & group(source, threadAxes & ~axes); }))
          return Collective{Collective::Kind::Broadcast, last, axes, source};
      } else if (last.heads < 0 && holds([&](int thread) { return group(thread, axes); })) {
        return Collective{Collective::Kind::Reduce, last, axes};
      } else if (std::has_single_bit(axes) &&
                 holds([&](int thread) { return group(thread, axes) & ~(~ThreadSet() << (thread + 1)); })) {
        return Collective{Collective::Kind::Scan, last, axes};
      } else if (std::has_single_bit(axes) && !last.infinity && last.heads < 0 &&
                 holds([&](int thread) { return group(thread, axes) & ~(~ThreadSet() << thread); })) {
        return Collective{Collective::Kind::ExclusiveScan, last, axes};
      }
    }
    return std::nullopt;
  }

  int firstOf(const ThreadSet& set) const {
    int thread = 0;
    while (thread + 1 < threads_.threadCount() && !set[thread]) ++thread;
    return thread;
  }

  /// The threads that differ from `thread` only along `axes`.
  ThreadSet group(int thread, AxisSet axes) const {
    ThreadSet members = all_;
    for (const int axis : threads_.axes()) {
      if ((axes & axisBit(axis)) != 0) continue;
      auto [plane, isNew] = planes_.try_emplace({axis, threads_.coordinate(thread, axis)});
      for (int other = 0; isNew && other < threads_.threadCount(); ++other)
        plane->second[other] = threads_.coordinate(other, axis) == plane->first.second;
      members &= plane->second;
    }
    return members;
  }

  ValueId build(Builder& builder, const Collective& collective) const {
    const Term& term = collective.term;
    ValueId value = lookUp(replacements_, term.value);
    const ScalarType type = kernel_.typeOf(value);
    if (collective.kind == Collective::Kind::Broadcast) {
      for (const int axis : threads_.axes()) {
        if ((collective.axes & axisBit(axis)) == 0) continue;
        const ValueId position = builder.integer(ScalarType::I32, threads_.coordinate(collective.source, axis));
        value = builder.append({.code = Opcode::At, .operands = {value, position}, .axes = axisBit(axis)}, type);
      }
    } else if (collective.kind != Collective::Kind::Own) {
      const ValueId own = value;
      std::vector<ValueId> operands{value, builder.boolean(true)};
      if (term.heads >= 0) {
        const ValueId heads = lookUp(replacements_, term.heads);
        operands.push_back(builder.typeOf(heads) == ScalarType::I1
                               ? heads
                               : builder.apply(Opcode::Ne, {heads, builder.constant(builder.typeOf(heads), 0)}));
      }
      value = builder.append({.code = collective.kind == Collective::Kind::Reduce ? Opcode::Reduce : Opcode::Scan,
                              .operands = operands,
                              .combiner = *term.combiner,
                              .axes = collective.axes},
                             type);
      if (collective.kind == Collective::Kind::ExclusiveScan) value = withoutOwn(builder, value, own, collective);
    }
    return term.infinity ? builder.apply(*term.combiner, {value, *term.infinity}) : value;
  }

  /// Only integers give back exactly what was added to them. Others read the lane before.
  static ValueId withoutOwn(Builder& builder, ValueId inclusive, ValueId own, const Collective& scan) {
    const Opcode combiner = *scan.term.combiner;
    if (combiner == Opcode::Add || combiner == Opcode::Xor)
      return builder.apply(combiner == Opcode::Add ? Opcode::Sub : Opcode::Xor, {inclusive, own});
    const ScalarType type = builder.typeOf(own);
    const ValueId before =
        builder.apply(Opcode::Sub, {builder.index(std::countr_zero(scan.axes)), builder.integer(ScalarType::I32, 1)});
    const ValueId earlier =
        builder.append({.code = Opcode::At, .operands = {inclusive, before}, .axes = scan.axes}, type);
    const ValueId hasEarlier = builder.apply(Opcode::SGe, {before, builder.integer(ScalarType::I32, 0)});
    return builder.apply(Opcode::Select, {hasEarlier, earlier, builder.constant(type, identityOf(combiner, type))});
  }

  /// The source of the steps that a collective stands for: those that combine the same value.
  Origins exchangeOrigins(ValueId value) const {
    Origins origins;
    const Term& term = found_.at(value).term;
    for (const auto& [step, where] : origins_)
      if (const auto* terms = terms_.find(step); terms != nullptr && term.combiner &&
                                                 terms->front().value == term.value &&
                                                 terms->front().combiner == term.combiner)
        mergeOrigins(origins, where);
    return origins;
  }

  Kernel& kernel_;
  ExchangeTerms terms_;
  analysis::ThreadValues& threads_;
  std::vector<AxisSet> axes_;
  std::vector<ThreadSet> needed_;
  ThreadSet all_;
  std::map<ValueId, Collective> found_;
  std::map<ValueId, Origins> origins_;
  Substitution replacements_;
  std::vector<const Op*> obstacles_;
  mutable std::map<std::pair<int, int>, ThreadSet> planes_; ///< By axis and position along it.
};

/// Reading shared memory has no effect, so a predicate can become a select after the load.
void unpredicateSharedLoads(Kernel& kernel) {
  rewriteOps(kernel, [&](Builder& builder, Op& op) -> Replacement {
    if (op.code != Opcode::Load || !accessesSpace(kernel, op, MemorySpace::Shared)) return std::nullopt;
    const ScalarType type = kernel.accessType(op);
    const ValueId value = builder.load(op.target, type, op.index(), builder.boolean(true));
    return std::vector{builder.apply(Opcode::Select, {op.predicate(), value, builder.constant(type, 0)})};
  });
  simplify(kernel);
}

/// A reduction needs every thread, so what a loop or a branch reads of one is read before it.
void hoistSharedLoads(Kernel& kernel) {
  const auto changesShared = [&](const Op& op) {
    return synchronises(op.code) ||
           (accessesSpace(kernel, op, MemorySpace::Shared) && (op.code != Opcode::Load || op.isVolatile));
  };
  const analysis::Facts facts = analysis::Facts::of(kernel);
  rewriteOps(kernel, [&](Builder& builder, Op& op) -> Replacement {
    if (op.regions.empty() || anyWithin(op, changesShared)) return std::nullopt;
    const auto isSteady = [&](const Op& inner) {
      return accessesSpace(kernel, inner, MemorySpace::Shared) && facts.constant(inner.index());
    };
    for (Region& nested : op.regions) {
      std::ranges::copy_if(nested.ops, std::back_inserter(builder.region().ops), isSteady);
      std::erase_if(nested.ops, isSteady);
    }
    return std::nullopt;
  });
}

/// The exchanges that keep a kernel from being covered.
struct Obstacles {
  int line = 0;
  size_t count = 0;
  bool shuffles = false;
  std::set<int> buffers;
};

std::optional<Obstacles> cover(Kernel& kernel) {
  // Exchanges are proved on straight-line code.
  prepare::unrollLoops(kernel, isExchange);
  predicateBranches(kernel);
  unpredicateSharedLoads(kernel);
  hoistSharedLoads(kernel);
  const std::vector<int> threadAxes = analysis::threadAxesInOrder(kernel);
  const bool shuffles = findOp(kernel.region, [](const Op& op) { return isShuffle(op.code); }) != nullptr;
  std::optional<Obstacles> fewest;
  // First the block as it is; then, for shuffles, split into warps or smaller groups.
  for (const int width : {0, warpSize, 16, 8, 4, 2}) {
    Kernel trial = kernel;
    if (width != 0) {
      if (!shuffles || threadAxes.empty() || !hasRoomForAxes(trial, 2)) break;
      const int64_t extent = trial.axes[threadAxes.front()].extent.value;
      if (extent <= width || extent % width != 0) continue;
      splitAxis(trial, threadAxes.front(), width);
      simplify(trial);
    }
    CollectiveFinder finder(trial);
    if (finder.obstacles().empty()) {
      finder.apply();
      kernel = std::move(trial);
      return std::nullopt;
    }
    Obstacles found{userRange(finder.obstacles().back()->origins).line, finder.obstacles().size()};
    for (const Op* op : finder.obstacles())
      if (isShuffle(op->code))
        found.shuffles = true;
      else
        found.buffers.insert(op->target);
    if (!fewest || found.count < fewest->count) fewest = std::move(found);
  }
  return fewest;
}

/// Shared arrays whose elements are multiplied in a loop hold tiles, which it would take long to unroll in vain.
std::set<int> multipliedArrays(const Kernel& kernel) {
  const analysis::Facts facts = analysis::Facts::of(kernel);
  std::set<int> arrays;
  walk(kernel.region, [&](const Op& loop) {
    if (loop.code != Opcode::For || anyWithin(loop, [](const Op& op) { return synchronises(op.code); })) return;
    walk(loop.regions.front(), [&](const Op& op) {
      for (size_t at = 0; at < 2 && (op.code == Opcode::FMul || op.code == Opcode::Fma); ++at)
        if (const Op& factor = facts.definition(op.operands[at]); accessesSpace(kernel, factor, MemorySpace::Shared))
          arrays.insert(factor.target);
    });
  });
  return arrays;
}

} // namespace

Outcome findCollectives(Kernel& kernel) {
  Outcome failure{false, "the threads do not combine their values"};
  // An array that only stages values is left to forwardStores. Meanwhile it passes for memory of another kind.
  for (std::set<int> staged = multipliedArrays(kernel);;) {
    Kernel trial = kernel;
    for (const int buffer : staged) trial.buffers[buffer].space = MemorySpace::Texture;
    if (findOp(trial.region, [&](const Op& op) { return isExchange(trial, op); }) == nullptr) return failure;
    const auto obstacles = cover(trial);
    if (!obstacles) {
      trial.buffers = kernel.buffers;
      kernel = std::move(trial);
      return {true, "shuffles and shared-memory steps became reductions, scans or broadcasts"};
    }
    failure.reason = "the exchange between threads on line " + std::to_string(obstacles->line) +
                     " is not a reduction, a scan or a broadcast over a whole warp or block";
    if (obstacles->shuffles) return failure;
    staged.insert(obstacles->buffers.begin(), obstacles->buffers.end());
  }
}

} // namespace tilescope::lift
