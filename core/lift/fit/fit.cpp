#include "core/lift/fit/fit.h"

#include "core/base/walk.h"
#include "core/lift/fit/fitter.h"
#include "core/lift/terms/algebra.h"
#include "core/lift/terms/integers.h"

#include <algorithm>
#include <utility>

namespace tilescope::lift::symbolic {
namespace {

using simt::Opcode;

/// More stores to one array than this are a tile that was written out as scalars.
constexpr size_t maxGroupsOfABuffer = 4;

/// Effects that differ only in their indices, in the order in which they happened.
using Group = std::vector<Effect>;

template <class Combine>
Effect combineAll(std::span<const Effect> effects, Combine&& combine) {
  if (effects.size() == 1) return effects.front();
  const size_t half = effects.size() / 2;
  return combine(combineAll(effects.first(half), combine), combineAll(effects.subspan(half), combine));
}

class EffectFitter {
public:
  EffectFitter(Terms& terms, const Trace& trace)
      : terms_(terms), trace_(trace), axes_(terms), order_(terms), fitter_(terms, trace, formula_, axes_, order_) {}

  Formula run() && {
    formula_.effects = fitScope(trace_.effects);
    axes_.replaceDigits(formula_);
    return std::move(formula_);
  }

private:
  std::vector<Effect> fitScope(const std::vector<Effect>& effects) {
    std::vector<Group> groups;
    std::map<std::tuple<int, int, Opcode, Opcode, uint32_t, uint32_t, bool, const simt::Op*>, size_t> numbers;
    for (const Effect& effect : effects) {
      const simt::Op& op = *effect.op;
      const bool isTrap = op.code == Opcode::Trap;
      const std::tuple key(effect.loop, op.target, op.code, op.combiner, terms_.outerShape(effect.value),
                           isTrap ? 0 : terms_.outerShape(effect.mask), terms_.has(effect.address, content::counts),
                           isTrap ? &op : nullptr);
      const auto [entry, isNew] = numbers.emplace(key, groups.size());
      if (isNew) groups.emplace_back();
      groups[entry->second].push_back(effect);
    }
    std::vector<Effect> fitted;
    for (size_t at = 0; at < groups.size(); ++at) {
      checkOrder(std::span(groups).first(at), groups[at]);
      fitted.push_back(groups[at].front().loop < 0 ? fitGroup(groups[at]) : fitLoop(groups[at].front()));
    }
    return fitted;
  }

  /// The groups will run one after the other, and each for all its elements at once. Stores over axes are later shown
  /// never to meet, so their order does not matter.
  void checkOrder(std::span<const Group> earlier, const Group& group) {
    const simt::Op& op = *group.front().op;
    if (!simt::writesMemory(op.code)) return;
    const size_t count = ++groupsOfBuffer_[op.target];
    const auto isOverAxes = [](const Group& some) { return some.size() > 1 && some.front().op->code == Opcode::Store; };
    size_t inScope = 1;
    bool mayMeet = false;
    for (const Group& other : earlier) {
      if (!simt::writesMemory(other.front().op->code) || other.front().op->target != op.target) continue;
      ++inScope;
      mayMeet |= (!isOverAxes(other) || !isOverAxes(group)) &&
                 (other.back().time >= group.front().time || trace_.updatedInPlace.contains(op.target));
    }
    const bool readsOtherWrites =
        trace_.updatedInPlace.contains(op.target) && (count > inScope || op.code != Opcode::Store);
    if (count > maxGroupsOfABuffer || readsOtherWrites || mayMeet)
      throw Obstacle{&op, "stores to '" + terms_.kernel().buffers[op.target].name +
                              "' in several ways, whose order may matter"};
  }

  /// Each thread's stores move on by more than they span, and no barrier orders them against another thread's.
  bool writesApart(const LoopSummary& loop) {
    const Variable& iteration = terms_.variableOf(loop.iteration);
    std::map<std::pair<int, int>, std::vector<Linear>> addresses;
    for (const Effect& effect : loop.effects) {
      if (effect.op->code != Opcode::Store || effect.barriers < 0 ||
          (iteration.depth > 0 && trace_.updatedInPlace.contains(effect.op->target)))
        return false;
      addresses[{effect.op->target, effect.thread}].push_back(linearOf(terms_, effect.address));
    }
    const auto movesOn = [&](const auto& thread) {
      const std::vector<Linear>& own = thread.second;
      const auto [lowest, highest] = std::ranges::minmax(own, {}, &Linear::constant);
      const auto parts = splitBy(terms_, lowest, loop.iteration);
      return parts && parts->first.isConstant() &&
             std::abs(parts->first.constant) > highest.constant - lowest.constant &&
             (terms_.form(parts->second.form).content &
              (content::iteration(iteration.depth) | content::carried(iteration.depth))) == 0 &&
             std::ranges::count(own, lowest.form, &Linear::form) == std::ssize(own);
    };
    const auto orders = [](const simt::Op& op) {
      return info(op.code).effect == simt::Effect::BlockSync || op.code == Opcode::WarpBarrier;
    };
    return iteration.stride == none && !anyWithin(*loop.op, orders) && std::ranges::all_of(addresses, movesOn);
  }

  Effect fitLoop(Effect effect) {
    const int summary = effect.loop;
    effect.loop = fitter_.inLoop(summary, [&](int loop) {
      std::vector<Effect> inner = fitScope(trace_.loops[summary].effects);
      formula_.loops[loop].effects = std::move(inner);
      formula_.loops[loop].writesApart = writesApart(trace_.loops[summary]);
    });
    return effect;
  }

  /// Atomics on one element are a reduction, and traps happen if any does.
  Effect merged(std::span<const Effect> effects) {
    const simt::Op& op = *effects.front().op;
    const auto hasFirstMask = [&](const Effect& effect) { return effect.mask == effects.front().mask; };
    std::vector<Effect> parts(effects.begin(), effects.end());
    if (op.code == Opcode::Atomic && !std::ranges::all_of(effects, hasFirstMask))
      for (Effect& part : parts)
        part.value =
            select(terms_, part.mask, part.value, identityTerm(terms_, op.combiner, terms_.typeOf(part.value)));
    return combineAll(parts, [&](Effect left, const Effect& right) {
      left.mask = either(terms_, left.mask, right.mask);
      if (op.code == Opcode::Atomic)
        left.value = apply(terms_, op.combiner, terms_.typeOf(left.value), {left.value, right.value});
      return left;
    });
  }

  /// The elements of a row are a constant apart.
  bool hasThreadsByRows(const Group& elements) {
    std::set<int> above;
    std::set<int> own;
    for (size_t at = 0; at < elements.size(); ++at) {
      own.insert(elements[at].thread);
      if (at + 1 < elements.size() &&
          linearOf(terms_, elements[at + 1].address).form == linearOf(terms_, elements[at].address).form)
        continue;
      if (!above.empty() && std::ranges::none_of(own, [&](int thread) { return above.contains(thread); })) return true;
      above = std::exchange(own, {});
    }
    return false;
  }

  /// With no barrier between them, stores of different threads to one element would be a race. So it is enough that
  /// each thread's own are a constant apart.
  bool areDistinctUnlessRacy(const Group& elements) {
    std::map<int, int> forms;
    return std::ranges::all_of(elements, [&](const Effect& element) {
      const int form = linearOf(terms_, element.address).form;
      return element.barriers >= 0 && element.barriers == elements.front().barriers &&
             forms.emplace(element.thread, form).first->second == form;
    });
  }

  Effect fitGroup(Group group) {
    terms_.setOrigin(*group.front().op);
    std::ranges::sort(group,
                      [&](const Effect& a, const Effect& b) { return order_.compare(a.address, b.address) < 0; });
    Group elements;
    for (auto first = group.begin(); first != group.end();) {
      const auto last =
          std::find_if(first, group.end(), [&](const Effect& other) { return other.address != first->address; });
      elements.push_back(last - first == 1 ? *first : merged({first, last}));
      first = last;
    }
    Family family;
    if (elements.size() > 1) family.digits = {axes_.add(std::ssize(elements), false)};
    Effect fitted = elements.front();
    fitted.hasThreadsByRows = fitted.address != none && hasThreadsByRows(elements);
    fitted.isDistinct = fitted.op->code == Opcode::Store && !trace_.updatedInPlace.contains(fitted.op->target) &&
                        areDistinctUnlessRacy(elements);
    for (Term Effect::* const field : {&Effect::address, &Effect::mask, &Effect::value}) {
      if (fitted.*field == none) continue;
      family.members.clear();
      for (const Effect& element : elements) family.members.push_back(element.*field);
      terms_.setOrigin(*fitted.op);
      fitted.*field = fitter_.fit(family);
    }
    return fitted;
  }

  Terms& terms_;
  const Trace& trace_;
  Formula formula_;
  Axes axes_;
  TermOrder order_;
  Fitter fitter_;
  std::map<int, size_t> groupsOfBuffer_;
};

} // namespace

Formula fitFormula(Terms& terms, const Trace& trace) { return EffectFitter(terms, trace).run(); }

} // namespace tilescope::lift::symbolic
