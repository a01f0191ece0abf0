#include "core/analysis/aliasing.h"

#include "core/analysis/axes.h"
#include "core/analysis/meetings.h"

#include <algorithm>
#include <set>

namespace tilescope::analysis {
namespace {

using namespace simt;
using Remedy = Aliasing::Remedy;

class Pointers {
public:
  Pointers(const Kernel& kernel, const Facts& facts)
      : kernel_(kernel), facts_(facts), axes_(inferAxes(kernel)), overlaps_(kernel, facts, axes_),
        accesses_(kernel, facts) {
    for (int buffer = 0; buffer < std::ssize(kernel.buffers); ++buffer)
      if (const int at = kernel.buffers[buffer].parameter;
          at >= 0 && kernel.parameters[at].kind == Parameter::Kind::Pointer && !accesses_.of(buffer).empty())
        buffers_.push_back(buffer);
  }

  std::vector<Aliasing> pairs() const {
    std::vector<Aliasing> pairs;
    for (const int written : buffers_)
      for (const int other : buffers_) {
        if (!accesses_.isWritten(written) || (accesses_.isWritten(other) && other >= written) || accesses_.hasFence() ||
            std::max(accesses_.of(written).size(), accesses_.of(other).size()) > maxAccessesCompared)
          continue;
        Aliasing pair = accesses_.isWritten(other) ? ofOutputs(other, written) : ofInputAndOutput(other, written);
        if (pair.ifSame != Remedy::Refuse || pair.ifShifted != Remedy::Refuse) pairs.push_back(std::move(pair));
      }
    return pairs;
  }

  std::vector<PointerUse> uses() const {
    std::vector<PointerUse> uses(kernel_.parameters.size());
    for (const int buffer : buffers_) {
      const std::vector<Access>& accesses = accesses_.of(buffer);
      uses[kernel_.buffers[buffer].parameter] = {
          .mayGoBackwards = !std::ranges::all_of(accesses, [&](const Access& each) { return goesForwards(each); }),
          .isOptional = shareUniformGuard(accesses)};
    }
    return uses;
  }

private:
  Meetings meetings() const { return {kernel_, facts_, axes_, overlaps_, accesses_}; }
  Aliasing pairOf(int first, int second) const {
    return {kernel_.buffers[first].parameter, kernel_.buffers[second].parameter};
  }

  bool forAll(int first, int second, const std::function<bool(const Access&, const Access&)>& holds) const {
    return std::ranges::all_of(accesses_.of(first), [&](const Access& a) {
      return std::ranges::all_of(accesses_.of(second), [&](const Access& b) { return holds(a, b); });
    });
  }

  /// Each thread touches one element of each, with one and the same index, and nothing orders the threads.
  bool areAbreast(const Access& a, const Access& b) const {
    const auto inLoop = [](const Access& access) {
      return std::ranges::any_of(access.path, [](const Enclosing& each) { return isLoop(each.op->code); });
    };
    return a.index == b.index && byteSize(kernel_.accessType(*a.op)) == byteSize(kernel_.accessType(*b.op)) &&
           a.syncsBefore == b.syncsBefore && a.exchangesBefore == b.exchangesBefore && !inLoop(a) && !inLoop(b);
  }

  /// A copy will do for the input unless a read could see a write.
  Aliasing ofInputAndOutput(int input, int output) const {
    Aliasing pair = pairOf(input, output);
    Meetings proof = meetings();
    if (forAll(output, input,
               [&](auto& write, auto& read) { return !writesMemory(write.op->code) || proof.rulesOut(write, read); }))
      pair.ifSame = Remedy::Copy;
    if (forAll(output, input, [&](auto& write, auto& read) {
          return !writesMemory(write.op->code) || !mayFollow(write, read) || areAbreast(write, read);
        }))
      pair.ifShifted = Remedy::Copy;
    pair.isElementwise = forAll(input, output, [&](const Access& read, const Access& write) {
      return areAbreast(read, write) &&
             strideAlong(facts_, axes_, read.op->index(), threadAxis(0)) == Polynomial(read.index.type(), 1);
    });
    if (pair.ifSame != Remedy::Refuse) pair.conditions = proof.conditions();
    return pair;
  }

  /// Two outputs may share memory where no element is touched through both, or where one overwrites all of the other.
  Aliasing ofOutputs(int first, int second) const {
    const auto commute = [&](const Access& a, const Access& b) {
      return (!writesMemory(a.op->code) && !writesMemory(b.op->code)) || accesses_.commute(*a.op, *b.op);
    };
    Aliasing pair = pairOf(first, second);
    Meetings proof = meetings();
    if (forAll(first, second,
               [&](auto& a, auto& b) { return commute(a, b) || (proof.rulesOut(a, b) && proof.rulesOut(b, a)); })) {
      pair.ifSame = Remedy::None;
      pair.conditions = proof.conditions();
    } else if (isOverwritten(first, second)) {
      pair.ifSame = Remedy::Copy;
    } else if (isOverwritten(second, first)) {
      pair = pairOf(second, first);
      pair.ifSame = Remedy::Copy;
    }
    if (forAll(first, second, [&](auto& a, auto& b) {
          return commute(a, b) || areAbreast(a, b) || (!mayFollow(a, b) && !mayFollow(b, a));
        }))
      pair.ifShifted = Remedy::None;
    return pair;
  }

  /// Whether, in one array, nothing would read what is written through `lost`, and `kept` would be stored over it.
  bool isOverwritten(int lost, int kept) const {
    const auto isStoredOver = [&](const Access& a) {
      return a.op->code == Opcode::Store && std::ranges::any_of(accesses_.of(kept), [&](const Access& b) {
               return b.op->code == Opcode::Store && b.position > a.position && b.index == a.index &&
                      byteSize(kernel_.accessType(*a.op)) == byteSize(kernel_.accessType(*b.op)) &&
                      std::ranges::equal(a.path, b.path, {}, &Enclosing::region, &Enclosing::region) &&
                      !leavesLoopEarly(a) && facts_.implies(a.op->predicate(), b.op->predicate());
             });
    };
    return std::ranges::all_of(accesses_.of(lost), isStoredOver) &&
           forAll(lost, kept, [](auto& a, auto& b) { return b.op->code == Opcode::Store || !mayFollow(a, b); });
  }

  /// Whether the loop that it stands in may end before the rest of its body has run.
  static bool leavesLoopEarly(const Access& access) {
    return !access.path.empty() && access.path.back().op->code == Opcode::Loop;
  }

  bool goesForwards(const Access& access) const {
    if (facts_.range(access.op->index()).isNonNegative()) return true;
    Prover prover(kernel_, facts_);
    overlaps_.assumeGuards(prover, *access.op, 0);
    return prover.showsAtLeast(prover.formOf(access.index), 0);
  }

  /// The conditions that are the same for all threads and decide whether it runs, each with the value that lets it.
  std::set<std::pair<ValueId, bool>> uniformGuards(const Access& access) const {
    std::set<std::pair<ValueId, bool>> guards;
    const auto add = [&](ValueId condition, bool holds) {
      for (const ValueId part : holds ? facts_.conjuncts(condition) : std::vector{condition})
        if (axes_[part] == 0 && !facts_.constant(part)) guards.emplace(part, holds);
    };
    add(access.op->predicate(), true);
    for (const auto& [op, region] : access.path)
      if (op->code == Opcode::If) add(op->operands[0], region == op->regions.data());
    return guards;
  }

  bool shareUniformGuard(const std::vector<Access>& accesses) const {
    return std::ranges::any_of(uniformGuards(accesses.front()), [&](const auto& guard) {
      return std::ranges::all_of(accesses, [&](const Access& each) { return uniformGuards(each).contains(guard); });
    });
  }

  const Kernel& kernel_;
  const Facts& facts_;
  std::vector<AxisSet> axes_;
  Overlaps overlaps_;
  Accesses accesses_;
  std::vector<int> buffers_; ///< Those behind pointer parameters that are accessed.
};

} // namespace

std::vector<Aliasing> pairsThatMayCoincide(const Kernel& kernel, const Facts& facts) {
  return Pointers(kernel, facts).pairs();
}

std::vector<PointerUse> pointerUses(const Kernel& kernel, const Facts& facts) { return Pointers(kernel, facts).uses(); }

} // namespace tilescope::analysis
