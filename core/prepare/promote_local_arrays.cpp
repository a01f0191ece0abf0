#include "core/prepare/passes.h"

#include "core/analysis/facts.h"
#include "core/rewrite/rewrite.h"

#include <set>

namespace tilescope::prepare {
namespace {

using namespace rewrite;
using namespace simt;

/// An array this small is indexed at run time by a chain of selects.
constexpr int64_t maxSelectedElements = 16;
constexpr int64_t maxElements = 256;

int64_t elementsOf(const Buffer& buffer) { return buffer.bytes / byteSize(buffer.element); }

bool isLocalAccess(const Kernel& kernel, const Op& op) { return accessesSpace(kernel, op, MemorySpace::Local); }

std::set<int> promotableArrays(const Kernel& kernel, const analysis::Facts& facts) {
  std::set<int> used;
  std::set<int> kept;
  walk(kernel.region, [&](const Op& op) {
    if (!isLocalAccess(kernel, op)) return;
    used.insert(op.target);
    const int64_t limit = facts.constant(op.index()) ? maxElements : maxSelectedElements;
    if (isAtomic(op.code) || elementsOf(kernel.buffers[op.target]) > limit) kept.insert(op.target);
  });
  std::erase_if(used, [&](int buffer) { return kept.contains(buffer); });
  return used;
}

class Promoter {
public:
  Promoter(Kernel& kernel, const analysis::Facts& facts, std::set<int> arrays)
      : kernel_(kernel), facts_(facts), arrays_(std::move(arrays)) {}

  void run() {
    Contents contents;
    rebuild(kernel_.region, contents, {});
  }

private:
  using Slot = std::pair<int, int64_t>; ///< Buffer and index.
  using Contents = std::map<Slot, ValueId>;

  bool isPromoted(const Op& op) const { return accessesMemory(op.code) && arrays_.contains(op.target); }

  std::vector<Slot> slotsOf(const Op& access) const {
    const analysis::Range range = facts_.range(access.index());
    std::vector<Slot> slots;
    for (int64_t index = 0; index < elementsOf(kernel_.buffers[access.target]); ++index)
      if (index >= range.low && index <= range.high) slots.emplace_back(access.target, index);
    return slots;
  }

  Value describe(const Slot& slot) const {
    const Buffer& buffer = kernel_.buffers[slot.first];
    return {buffer.element, buffer.name + "_" + std::to_string(slot.second), buffer.isUnsigned};
  }

  ValueId read(Builder& builder, const Contents& contents, const Slot& slot) const {
    const auto found = contents.find(slot);
    return found != contents.end() ? found->second : builder.constant(describe(slot).type, 0);
  }

  /// The `passed` slots are added to the region's yield and exit.
  void rebuild(Region& region, Contents& contents, const std::set<Slot>& passed) {
    for (Op& op : std::exchange(region.ops, {})) {
      Builder builder(kernel_, region, op.origins);
      if (isPromoted(op)) {
        rewriteAccess(builder, op, contents);
        continue;
      }
      for (ValueId& operand : op.operands) operand = lookUp(loaded_, operand);
      if (op.code == Opcode::Yield || op.code == Opcode::ExitUnless)
        for (const Slot& slot : passed) op.operands.push_back(read(builder, contents, slot));
      if (!op.regions.empty()) rebuildControl(builder, op, contents);
      region.ops.push_back(std::move(op));
    }
  }

  void rebuildControl(Builder& builder, Op& op, Contents& contents) {
    std::set<Slot> written;
    for (const Region& nested : op.regions)
      walk(nested, [&](const Op& inner) {
        if (inner.code == Opcode::Store && isPromoted(inner))
          for (const Slot& slot : slotsOf(inner)) written.insert(slot);
      });
    for (Region& nested : op.regions) {
      Contents inside = contents;
      if (isLoop(op.code))
        for (const Slot& slot : written) {
          op.operands.push_back(read(builder, contents, slot));
          inside[slot] = nested.arguments.emplace_back(kernel_.addValue(describe(slot)));
        }
      rebuild(nested, inside, written);
    }
    for (const Slot& slot : written) contents[slot] = op.results.emplace_back(kernel_.addValue(describe(slot)));
  }

  void rewriteAccess(Builder& builder, const Op& op, Contents& contents) {
    const ValueId predicate = lookUp(loaded_, op.predicate());
    const ValueId zero = builder.constant(kernel_.accessType(op), 0);
    std::optional<ValueId> found;
    for (const Slot& slot : slotsOf(op)) {
      const ValueId here =
          builder.apply(Opcode::Eq, {lookUp(loaded_, op.index()), builder.integer(ScalarType::I32, slot.second)});
      const ValueId old = read(builder, contents, slot);
      if (op.code == Opcode::Load) {
        found = found ? builder.apply(Opcode::Select, {here, old, *found}) : old;
        continue;
      }
      const ValueId hit = builder.apply(Opcode::And, {predicate, here});
      contents[slot] = builder.apply(Opcode::Select, {hit, lookUp(loaded_, op.operands[2]), old});
      kernel_.values[contents[slot]] = describe(slot);
    }
    if (op.code != Opcode::Load) return;
    loaded_[op.result()] = builder.apply(Opcode::Select, {predicate, found.value_or(zero), zero});
    inheritName(kernel_, op.result(), loaded_[op.result()]);
  }

  Kernel& kernel_;
  const analysis::Facts& facts_;
  std::set<int> arrays_;
  Substitution loaded_;
};

} // namespace

Outcome promoteLocalArrays(Kernel& kernel) {
  if (findOp(kernel.region, [&](const Op& op) { return isLocalAccess(kernel, op); }) == nullptr)
    return {false, "there is no local array"};
  Kernel unrolled = kernel;
  unrollLoops(unrolled, isLocalAccess, Unrolling::ForIndices);
  const analysis::Facts facts = analysis::Facts::of(unrolled);
  const std::set<int> arrays = promotableArrays(unrolled, facts);
  if (arrays.empty()) return {false, "the local arrays are large and indexed at run time"};
  Promoter(unrolled, facts, arrays).run();
  kernel = std::move(unrolled);
  return {true, std::to_string(arrays.size()) + " turned into values"};
}

} // namespace tilescope::prepare
