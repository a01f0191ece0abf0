#include "core/lift/exchange_terms.h"

#include "core/analysis/axes.h"
#include "core/lift/segment_terms.h"
#include "core/rewrite/rewrite.h"
#include "core/simt/combiner.h"
#include "core/simt/shuffles.h"

#include <algorithm>
#include <cmath>

namespace tilescope::lift {

using namespace rewrite;
using namespace simt;

namespace {

/// Bounds memory. An exchange past it gets no terms, and so is never covered.
constexpr size_t maxTerms = size_t{1} << 20;

Term ownTerm(ValueId value, int thread) { return {value, ThreadSet().set(thread)}; }

} // namespace

ExchangeTerms::ExchangeTerms(Kernel& kernel)
    : kernel_(kernel), facts_(analysis::Facts::of(kernel)), axes_(analysis::inferAxes(kernel)),
      threads_(kernel, facts_) {
  Memory memory;
  visit(kernel.region, memory);
}

const std::vector<Term>* ExchangeTerms::find(ValueId value) const {
  const auto found = terms_.find(value);
  return found == terms_.end() ? nullptr : &found->second;
}

Term ExchangeTerms::termOf(ValueId value, int thread) const {
  if (const auto* known = find(value)) return (*known)[thread];
  return facts_.constant(value) ? Term{value} : ownTerm(value, thread);
}

ThreadSet ExchangeTerms::mayHold(ValueId condition) {
  ThreadSet possible;
  for (int thread = 0; thread < threads_.threadCount(); ++thread) possible.set(thread);
  for (const ValueId part : facts_.conjuncts(condition))
    if (const auto* holds = threads_.of(part))
      for (int thread = 0; thread < threads_.threadCount(); ++thread)
        if ((*holds)[thread] == 0) possible.reset(thread);
  return possible;
}

void ExchangeTerms::visit(Region& region, Memory& memory) {
  for (Op& op : std::exchange(region.ops, {})) {
    if (terms_.size() * threads_.threadCount() > maxTerms)
      memory.clear();
    else if (!op.regions.empty())
      visitNested(op, memory);
    else if (isShuffle(op.code))
      shuffle(op);
    else if (!accessesSpace(kernel_, op, MemorySpace::Shared))
      compute(op);
    else if (op.code == Opcode::Load)
      load(op, memory);
    else
      store(region, op, memory);
    region.ops.push_back(std::move(op));
  }
}

void ExchangeTerms::forget(Memory& memory, int buffer) {
  std::erase_if(memory, [&](const auto& slot) { return slot.first.first == buffer; });
  forgotten_.insert(buffer);
}

/// What a branch or loop writes is known only inside it, and in a loop only within the iteration.
void ExchangeTerms::visitNested(Op& op, Memory& memory) {
  Memory after = memory;
  for (const Region& nested : op.regions)
    walk(nested, [&](const Op& inner) {
      if (writesMemory(inner.code)) forget(after, inner.target);
    });
  for (Region& nested : op.regions) {
    Memory inside = isLoop(op.code) ? after : memory;
    visit(nested, inside);
  }
  memory = std::move(after);
}

void ExchangeTerms::load(const Op& op, const Memory& memory) {
  std::vector<Term>& terms = terms_[op.result()];
  terms.resize(threads_.threadCount());
  const auto* index = threads_.of(op.index());
  if (index == nullptr) return;
  for (int thread = 0; thread < threads_.threadCount(); ++thread)
    if (const auto slot = memory.find({op.target, (*index)[thread]}); slot != memory.end())
      terms[thread] = slot->second;
}

/// `if (p) s[t] = x` leaves `p ? x : old`, if each slot held the same value of its own thread, or all held nothing.
std::optional<ValueId> ExchangeTerms::mergeWithOld(Region& region, const Op& store, const Memory& memory) {
  const ThreadSet writers = mayHold(store.predicate());
  const std::vector<uint64_t>& index = *threads_.of(store.index());
  std::optional<ValueId> old;
  for (int thread = 0; thread < threads_.threadCount(); ++thread) {
    if (!writers[thread]) continue;
    const auto slot = memory.find({store.target, index[thread]});
    if (slot == memory.end() && !forgotten_.contains(store.target) && old.value_or(-1) == -1) {
      old = -1;
      continue;
    }
    if (slot == memory.end()) return std::nullopt;
    const Term& held = slot->second;
    const bool isOwn = held.threads.none() || held.threads == ThreadSet().set(thread);
    if (held.value < 0 || !isOwn || held.infinity || old.value_or(held.value) != held.value) return std::nullopt;
    old = held.value;
  }
  if (old.value_or(-1) == -1) return store.operands[2];
  Builder builder(kernel_, region, store.origins);
  const ValueId merged = builder.apply(Opcode::Select, {store.predicate(), store.operands[2], *old});
  facts_.learn(region.ops.back());
  return merged;
}

void ExchangeTerms::store(Region& region, const Op& op, Memory& memory) {
  const auto* index = threads_.of(op.index());
  if (index == nullptr || op.code != Opcode::Store) return forget(memory, op.target);
  const bool isDecided = threads_.of(op.predicate()) != nullptr;
  const ThreadSet writers = mayHold(op.predicate());
  const auto old = [&](int thread) {
    const auto slot = memory.find({op.target, (*index)[thread]});
    return slot == memory.end() ? Term{} : slot->second;
  };
  const auto steps = isDecided ? std::nullopt : chooseBySegment(op.predicate(), op.operands[2], old, writers);
  const std::optional<ValueId> value = isDecided || steps ? op.operands[2] : mergeWithOld(region, op, memory);
  Memory written;
  for (int thread = 0; thread < threads_.threadCount(); ++thread) {
    if (!writers[thread]) continue;
    const auto [slot, isFirst] = written.emplace(std::pair(op.target, (*index)[thread]), Term{});
    // Of several threads that all write a slot, any may win; if the data picks one, nothing is known.
    if (value && isFirst)
      slot->second = steps ? (*steps)[thread] : termOf(*value, thread);
    else if (!isDecided)
      slot->second = {};
  }
  for (auto& [slot, term] : written) memory[slot] = term;
}

bool ExchangeTerms::takesPart(const Op& shuffle, int source, int reader) {
  if (shuffle.operands.size() <= shufflePredicate) return true;
  return std::ranges::all_of(facts_.conjuncts(shuffle.operands[shufflePredicate]), [&](ValueId guard) {
    if (const auto* holds = threads_.of(guard)) return (*holds)[source] != 0;
    return std::ranges::all_of(threads_.axes(), [&](int axis) {
      return (axes_[guard] & axisBit(axis)) == 0 ||
             threads_.coordinate(source, axis) == threads_.coordinate(reader, axis);
    });
  });
}

void ExchangeTerms::shuffle(const Op& op) {
  std::vector<Term> terms(threads_.threadCount());
  const auto* amount = threads_.of(op.operands[2]);
  const auto* width = threads_.of(op.operands[3]);
  for (int thread = 0; amount != nullptr && width != nullptr && thread < threads_.threadCount(); ++thread)
    if (const int source = thread / warpSize * warpSize +
                           shuffleSource(op.code, thread % warpSize, (*amount)[thread], (*width)[thread]);
        source < threads_.threadCount() && takesPart(op, source, thread))
      terms[thread] = termOf(op.operands[1], source);
  terms_[op.result()] = std::move(terms);
}

void ExchangeTerms::compute(const Op& op) {
  const auto* condition = op.code == Opcode::Select ? threads_.of(op.operands[0]) : nullptr;
  if (op.code == Opcode::Select && condition == nullptr) {
    const auto otherwise = [&](int thread) { return termOf(op.operands[2], thread); };
    const bool isExchanged = find(op.operands[1]) != nullptr || find(op.operands[2]) != nullptr;
    if (auto steps =
            isExchanged ? chooseBySegment(op.operands[0], op.operands[1], otherwise, ~ThreadSet()) : std::nullopt)
      terms_[op.result()] = std::move(*steps);
    return;
  }
  if (condition == nullptr && !isCombiner(op.code)) return;
  const ValueId first = op.operands[op.operands.size() - 2];
  const ValueId second = op.operands.back();
  if (find(first) == nullptr && find(second) == nullptr) return;
  std::vector<Term> terms(threads_.threadCount());
  bool mixesValues = false;
  bool combinesThreads = condition != nullptr;
  for (int thread = 0; thread < threads_.threadCount(); ++thread) {
    const Term a = termOf(first, thread);
    const Term b = termOf(second, thread);
    const bool isSegmented = a.segment != Term::Segment::None || b.segment != Term::Segment::None;
    const auto made = condition != nullptr ? ((*condition)[thread] != 0 ? a : b)
                      : isSegmented        ? combineSegments(facts_, op.code, kernel_.typeOf(first), a, b, thread)
                                           : combine(op.code, a, b);
    terms[thread] = made.value_or(ownTerm(op.result(), thread));
    if (a.threads.any() && b.threads.any()) (made ? combinesThreads : mixesValues) = true;
  }
  // A sum of two different values is a new one, also in a thread where one of them is the identity.
  if (mixesValues && !combinesThreads) return;
  if (std::ranges::any_of(terms, [&](const Term& term) { return term.value != op.result(); }))
    terms_[op.result()] = std::move(terms);
}

std::optional<std::vector<Term>> ExchangeTerms::chooseBySegment(ValueId condition, ValueId chosen,
                                                                const std::function<Term(int)>& otherwise,
                                                                const ThreadSet& among) {
  std::vector<Term> terms(threads_.threadCount());
  // From the last thread, which is the first to tell a choice that is no such step.
  for (int thread = threads_.threadCount() - 1; thread >= 0; --thread) {
    if (!among[thread]) continue;
    const auto step = chooseByHeads(*this, condition, termOf(chosen, thread), otherwise(thread), thread);
    // The first threads of a scan compute with what they may not use.
    if (!step && thread + 1 == threads_.threadCount()) return std::nullopt;
    terms[thread] = step.value_or(Term{});
  }
  const bool isStep = std::ranges::any_of(terms, [](const Term& term) { return term.segment != Term::Segment::None; });
  return isStep ? std::optional(std::move(terms)) : std::nullopt;
}

std::optional<Term> ExchangeTerms::combine(Opcode combiner, Term a, Term b) const {
  if (a.value < 0 || b.value < 0) return std::nullopt;
  if (a.threads.none()) std::swap(a, b);
  if (b.threads.none()) {
    const ScalarType type = kernel_.typeOf(b.value);
    const uint64_t bits = *facts_.constant(b.value);
    if (bits == identityOf(combiner, type) || (a.value == b.value && isIdempotent(combiner))) return a;
    const bool isInfinity = (combiner == Opcode::FMin || combiner == Opcode::FMax) &&
                            decodeFloat(type, bits) == (combiner == Opcode::FMin ? INFINITY : -INFINITY);
    if (!isInfinity || a.threads.none() || a.combiner.value_or(combiner) != combiner) return std::nullopt;
    return Term{a.value, a.threads, combiner, b.value};
  }
  if (a.value != b.value || a.combiner.value_or(combiner) != combiner || b.combiner.value_or(combiner) != combiner)
    return std::nullopt;
  if (!isIdempotent(combiner) && (a.threads & b.threads).any()) return std::nullopt;
  return Term{a.value, a.threads | b.threads, combiner, a.infinity ? a.infinity : b.infinity};
}

} // namespace tilescope::lift
