#include "core/advisor/semantics/variables.h"

#include "core/base/walk.h"

#include "core/simt/views.h"
#include <algorithm>
#include <fmt/core.h>

namespace tilescope::advisor {
namespace {

using namespace simt;
using patterns::ValueSet;

std::string_view operationOf(Opcode code) {
  using enum Opcode;
  switch (code) {
  case Add:
  case FAdd:
  case Sub:
  case FSub:
  case Fma: return "+";
  case Mul:
  case FMul: return "*";
  case SMin:
  case UMin:
  case FMin: return "min";
  case SMax:
  case UMax:
  case FMax: return "max";
  case And: return "&";
  case Or: return "|";
  case Xor: return "^";
  default: return {};
  }
}

/// Two values and how they are combined.
struct Combination {
  std::string_view operation;
  std::vector<ValueId> sides;
  const Op* op = nullptr;
};

/// `a > b ? a : b` and `if (a > b) b = a` are maxima too.
std::optional<Combination> extremeOf(const Reading& reading, const Op& choice, ValueId value) {
  const auto place = std::ranges::find(choice.results, value) - choice.results.begin();
  const auto arm = [&](int number) {
    return choice.code == Opcode::Select ? choice.operands[1 + number] : BranchView(choice).yielded(number == 0)[place];
  };
  const auto same = [&](ValueId left, ValueId right) {
    const Access* first = reading.flow.loadOf(left);
    const Access* second = reading.flow.loadOf(right);
    return left == right || (first != nullptr && second != nullptr && first->op->target == second->op->target &&
                             reading.indexing.of(*first) == reading.indexing.of(*second));
  };
  const Op& test = reading.flow.definition(choice.operands[0]);
  const bool isGreater = has(test.code, trait::Greater);
  if (!simt::ordersOperands(test.code)) return std::nullopt;
  for (const int first : {0, 1})
    if (same(arm(first), test.operands[0]) && same(arm(1 - first), test.operands[1]))
      return Combination{isGreater == (first == 0) ? "max" : "min", {arm(0), arm(1)}, &test};
  return std::nullopt;
}

std::optional<Combination> combinationOf(const Reading& reading, ValueId value) {
  const Op& op = reading.flow.definition(value);
  if (op.code == Opcode::Select || op.code == Opcode::If) return extremeOf(reading, op, value);
  if (operationOf(op.code).empty() || reading.kernel.typeOf(value) == ScalarType::I1) return std::nullopt;
  if (op.code == Opcode::Fma) return Combination{"+", {op.operands[2]}, &op};
  if (op.code == Opcode::Sub || op.code == Opcode::FSub) return Combination{"+", {op.operands[0]}, &op};
  return Combination{operationOf(op.code), op.operands, &op};
}

/// How `next` comes from the running value, if only by one operation, perhaps applied several times or not at all.
std::optional<Combination> reduceInto(const Reading& reading, ValueId next,
                                      const std::function<bool(ValueId)>& isRunning) {
  std::optional<Combination> found;
  std::set<std::pair<ValueId, std::string_view>> seen;
  const std::function<bool(ValueId, std::string_view)> reaches = [&](ValueId value, std::string_view operation) {
    reading.flow.spend(1);
    if (isRunning(value)) return !operation.empty();
    if (!seen.insert({value, operation}).second) return false;
    const auto onward = [&](ValueId from) { return reaches(from, operation); };
    if (const auto combination = combinationOf(reading, value)) {
      if (!operation.empty() && operation != combination->operation) return false;
      operation = combination->operation;
      if (!std::ranges::any_of(combination->sides, onward)) return false;
      found = combination;
      return true;
    }
    if (reading.flow.loadOf(value) != nullptr) return false;
    // One step through a cast, a branch or an inner loop.
    const Op& op = reading.flow.definition(value);
    if (info(op.code).signature == Signature::Cast) return onward(op.operands[0]);
    if (op.code == Opcode::Select) return onward(op.operands[1]) || onward(op.operands[2]);
    const auto result = std::ranges::find(op.results, value) - op.results.begin();
    if (op.code == Opcode::If)
      return std::ranges::any_of(op.regions,
                                 [&](const Region& arm) { return onward(arm.ops.back().operands[result]); });
    if (op.code != Opcode::Loop) return false;
    const LoopView loop(op);
    if (result < std::ssize(op.results)) return onward(loop.leaving()[result]);
    const auto place = std::ranges::find(loop.carried(), value) - loop.carried().begin();
    return onward(loop.initial()[place]) || onward(loop.next()[place]);
  };
  return reaches(next, {}) ? found : std::nullopt;
}

/// Visits each loop's carried variables, with their values for the next iteration.
void forCarried(const Reading& reading, const std::function<void(const Op&, ValueId, ValueId)>& visit) {
  for (const Op* op : reading.flow.ops())
    for (size_t at = 0; op->code == Opcode::Loop && at < op->operands.size(); ++at)
      visit(*op, LoopView(*op).carried()[at], LoopView(*op).next()[at]);
}

/// The op that advances a counter. A count of the iterations that pass some test is no induction.
const Op* advanceOf(const Reading& reading, const Op& loop, ValueId variable, ValueId next) {
  const patterns::Counter* counter = reading.flow.counter(variable);
  if (counter == nullptr) return nullptr;
  const auto advances = [&](ValueId value) {
    const Op& op = reading.flow.definition(value);
    return info(op.code).signature == Signature::IntBinary && std::ranges::count(op.operands, counter->step) > 0;
  };
  if (advances(reading.uncast(next))) return &reading.flow.definition(reading.uncast(next));
  if (!reading.flow.sources({LoopView(loop).condition()}).contains(variable)) return nullptr;
  const ValueSet copies = reading.flow.copies(next);
  const auto found = std::ranges::find_if(copies, advances);
  return found == copies.end() ? nullptr : &reading.flow.definition(*found);
}

Induction inductionOf(const Reading& reading, ValueId variable, const Op& advance) {
  const patterns::Counter& counter = *reading.flow.counter(variable);
  const std::optional<int64_t> amount = reading.flow.constant(counter.step);
  Induction induction{.name = reading.kernel.values[variable].name, .range = rangeOf(advance)};
  const bool startsHere = reading.kernel.values[counter.start].name == induction.name;
  induction.start = startsHere ? reading.spelling.definitionOf(counter.start) : reading.spelling.of(counter.start);
  const std::string step = reading.spelling.of(counter.step);
  if (counter.motion == patterns::Counter::Motion::Steps) {
    induction.step = advance.code == Opcode::Add && step.starts_with('-')
                         ? "- " + step.substr(1)
                         : (advance.code == Opcode::Sub ? "- " : "+ ") + step;
    return induction;
  }
  const bool grows = counter.motion == patterns::Counter::Motion::Doubles;
  const bool shifts = advance.code == Opcode::Shl || advance.code == Opcode::LShr || advance.code == Opcode::AShr;
  const bool byTwo = advance.code == Opcode::Add || amount == (shifts ? 1 : 2);
  induction.motion = !byTwo  ? Induction::Motion::Scales
                     : grows ? Induction::Motion::Doubles
                             : Induction::Motion::Halves;
  induction.step = byTwo ? (grows ? "* 2" : "/ 2")
                         : fmt::format("{} {}",
                                       shifts  ? (grows ? "<<" : ">>")
                                       : grows ? "*"
                                               : "/",
                                       step);
  return induction;
}

class ReductionFinder {
public:
  explicit ReductionFinder(const Reading& reading) : reading_(reading), flow_(reading.flow) {}

  std::vector<Reduction> run() && {
    forCarried(reading_, [&](const Op& loop, ValueId variable, ValueId next) {
      if (advanceOf(reading_, loop, variable, next) != nullptr) return;
      const auto update = reduceInto(reading_, next, [&](ValueId value) { return value == variable; });
      // A value that only scales or negates itself, such as `twiddle *= 2`, is not a reduction.
      const auto isConstant = [&](ValueId side) { return flow_.definition(side).code == Opcode::Const; };
      if (update && !takesFromLane(*update) &&
          (update->operation == "+" || std::ranges::none_of(update->sides, isConstant)))
        add(reading_.kernel.values[variable].name, update->operation, "loop", *update->op);
    });
    for (const Op* op : flow_.ops())
      for (const ValueId result : op->results)
        if (const auto combination = combinationOf(reading_, result); combination && takesFromLane(*combination))
          add(reading_.kernel.values[result].name, combination->operation, "warp", *combination->op);
    for (const Access& access : flow_.accesses()) {
      if (access.op->code == Opcode::Atomic)
        add(nameOf(access), operationOf(access.op->combiner), access.isShared() ? "block" : "grid", *access.op);
      if (access.op->code == Opcode::Store) addStore(access);
    }
    std::ranges::sort(found_, {}, [](const Reduction& each) {
      return std::tie(each.range.line, each.name, each.across, each.operation);
    });
    return std::move(found_);
  }

private:
  const std::string& nameOf(const Access& access) const { return reading_.kernel.buffers[access.op->target].name; }

  /// One side is the other's value in another lane.
  bool takesFromLane(const Combination& combination) const {
    return combination.sides.size() == 2 && std::ranges::any_of(std::array{0, 1}, [&](int side) {
             const Op& op = flow_.definition(reading_.uncast(combination.sides[side]));
             return isShuffle(op.code) &&
                    reading_.uncast(op.operands[1]) == reading_.uncast(combination.sides[1 - side]);
           });
  }

  void addStore(const Access& store) {
    const auto loadsArray = [&](ValueId value, bool atSameIndex) {
      const Access* load = flow_.loadOf(value);
      return load != nullptr && load->op->target == store.op->target &&
             (reading_.indexing.of(*load) == reading_.indexing.of(store)) == atSameIndex;
    };
    const ValueId stored = reading_.uncast(writtenValues(*store.op).front());
    if (const auto step = combinationOf(reading_, stored);
        step && store.isShared() && step->sides.size() == 2 &&
        loadsArray(reading_.uncast(step->sides[0]), false) != loadsArray(reading_.uncast(step->sides[1]), false))
      return add(nameOf(store), step->operation, "block", *store.op);
    if (store.loops.empty()) return;
    const auto update = reduceInto(reading_, stored, [&](ValueId value) { return loadsArray(value, true); });
    if (update && std::ranges::any_of(store.loops, [&](const Op* loop) { return !reading_.movesWith(store, loop); }))
      add(nameOf(store), update->operation, "loop", *store.op);
  }

  void add(const std::string& name, std::string_view operation, std::string_view across, const Op& op) {
    const Reduction reduction{name.empty() ? "(unnamed)" : name, std::string(operation), std::string(across),
                              rangeOf(op)};
    const auto isSame = [&](const Reduction& other) {
      return other.name == reduction.name && other.operation == operation && other.across == across;
    };
    if (!operation.empty() && std::ranges::none_of(found_, isSame)) found_.push_back(reduction);
  }

  const Reading& reading_;
  const patterns::Flow& flow_;
  std::vector<Reduction> found_;
};

} // namespace

std::vector<Induction> findInductions(const Reading& reading) {
  std::vector<Induction> found;
  forCarried(reading, [&](const Op& loop, ValueId variable, ValueId next) {
    const Op* advance = isOwn(loop) ? advanceOf(reading, loop, variable, next) : nullptr;
    if (advance == nullptr) return;
    Induction induction = inductionOf(reading, variable, *advance);
    if (induction.name.empty()) induction.name = "(unnamed)";
    if (std::ranges::find(found, induction.range, &Induction::range) == found.end())
      found.push_back(std::move(induction));
  });
  return found;
}

std::vector<Reduction> findReductions(const Reading& reading) { return ReductionFinder(reading).run(); }

std::vector<Recurrence> findRecurrences(const Reading& reading) {
  const patterns::Flow& flow = reading.flow;
  std::vector<Recurrence> found;
  // A load of shared memory seems to come from all that is ever stored there, even after the loop.
  ValueSet loaded;
  for (const Access& access : flow.accesses())
    if (access.isShared()) loaded.insert(access.op->results.begin(), access.op->results.end());
  forCarried(reading, [&](const Op& loop, ValueId variable, ValueId next) {
    if (!isOwn(loop) || !flow.isData(next) || flow.counter(variable) != nullptr ||
        flow.isData(LoopView(loop).condition()) || anyWithin(loop, [](const Op& op) { return synchronises(op.code); }))
      return;
    ValueSet stops = loaded;
    stops.insert(variable);
    const ValueSet sources = flow.sources({next}, stops);
    const ValueSet copies = flow.copies(next);
    const auto update = std::ranges::find_if(copies, [&](ValueId copy) {
      const Op& op = flow.definition(copy);
      return isPure(op.code) && op.code != Opcode::Select && flow.loopOf(copy) == &loop &&
             flow.sources({copy}, stops).contains(variable);
    });
    if (update == copies.end()) return;
    bool walks = false;
    bool isStored = false;
    for (const Access& access : flow.accesses()) {
      if (!access.isGlobal() || access.loops.empty() || access.loops.back() != &loop ||
          !reading.movesWith(access, &loop))
        continue;
      walks |= reading.indexing.stridePerIteration(reading.indexing.of(access), &loop).asConstant().has_value();
      isStored |= !access.isLoad() && flow.sources(access.written(), stops).contains(variable);
    }
    // The running sum of an online softmax is rescaled by an exponential, and can still be split.
    const bool rescales = std::ranges::any_of(sources, [&](ValueId source) {
      return flow.definition(source).code == Opcode::Exp || flow.definition(source).code == Opcode::Exp2;
    });
    const bool isReduction = rescales || reduceInto(reading, next, [&](ValueId value) { return value == variable; });
    if (isStored || (walks && !isReduction && !reading.unrolling.isUnrolled(loop)))
      found.push_back({&loop, reading.kernel.values[variable].name, rangeOf(flow.definition(*update))});
  });
  return found;
}

std::vector<Recurrence> findUnsetAccumulators(const Reading& reading) {
  const patterns::Flow& flow = reading.flow;
  std::vector<Recurrence> found;
  forCarried(reading, [&](const Op& loop, ValueId variable, ValueId next) {
    const std::span carried = LoopView(loop).carried();
    const Op& start = flow.definition(LoopView(loop).initial()[std::ranges::find(carried, variable) - carried.begin()]);
    const std::string& name = reading.kernel.values[variable].name;
    // The front end makes a zero at the loop itself for a variable that has no value, and for a pointer's offset.
    if (start.code != Opcode::Const || start.origins != loop.origins || !isOwn(loop) || name.empty() ||
        name.ends_with("_offset"))
      return;
    const auto update = reduceInto(reading, next, [&](ValueId value) { return value == variable; });
    // `m = j == 0 ? x : fmaxf(m, x)` sets it on the first iteration.
    const bool maySet = std::ranges::any_of(flow.copies(next), [&](ValueId copy) {
      return &flow.definition(copy) != &start && !flow.sources({copy}).contains(variable);
    });
    if (update && !maySet) found.push_back({&loop, name, rangeOf(*update->op)});
  });
  return found;
}

} // namespace tilescope::advisor
