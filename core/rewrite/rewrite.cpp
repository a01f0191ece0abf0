#include "core/rewrite/rewrite.h"

#include <array>

namespace tilescope::rewrite {

using namespace simt;

namespace {

void rewriteRegion(Body& body, Region& region, Substitution& replaced,
                   const std::function<Replacement(Builder&, Op&)>& rewrite) {
  for (Op& op : std::exchange(region.ops, {})) {
    for (ValueId& operand : op.operands) operand = lookUp(replaced, operand);
    for (Region& nested : op.regions) rewriteRegion(body, nested, replaced, rewrite);
    Builder builder(body, region, op.origins);
    const Replacement replacement = rewrite(builder, op);
    if (!replacement) {
      region.ops.push_back(std::move(op));
      continue;
    }
    for (size_t at = 0; at < op.results.size(); ++at) {
      replaced[op.results[at]] = (*replacement)[at];
      inheritName(body, op.results[at], (*replacement)[at]);
    }
  }
}

} // namespace

ValueId lookUp(const Substitution& substitution, ValueId value) {
  const auto found = substitution.find(value);
  return found == substitution.end() ? value : found->second;
}

void substitute(Region& region, const Substitution& substitution) {
  walk(region, [&](Op& op) {
    for (ValueId& operand : op.operands) operand = lookUp(substitution, operand);
  });
}

Op cloneOp(Body& body, const Op& op, Substitution& substitution) {
  Region holder{.ops = {op}};
  const auto renew = [&](std::vector<ValueId>& defined) {
    for (ValueId& value : defined) {
      const ValueId fresh = body.addValue(body.values[value]);
      substitution[value] = fresh;
      value = fresh;
    }
  };
  walk(holder, [&](Op& copy) {
    for (ValueId& operand : copy.operands) operand = lookUp(substitution, operand);
    renew(copy.results);
    for (Region& nested : copy.regions) renew(nested.arguments);
  });
  return std::move(holder.ops.front());
}

Op speculated(Op op) {
  op.noSignedWrap = false;
  return op;
}

std::vector<int> countUses(const Body& body) {
  std::vector<int> uses(body.values.size());
  walk(body.region, [&](const Op& op) {
    for (const ValueId operand : op.operands) ++uses[operand];
  });
  return uses;
}

std::set<int> writtenBuffers(const Region& region) {
  std::set<int> written;
  walk(region, [&](const Op& op) {
    if (writesMemory(op.code)) written.insert(op.target);
  });
  return written;
}

int countOps(const Region& region) {
  int count = 0;
  walk(region, [&](const Op&) { ++count; });
  return count;
}

void rewriteOps(Body& body, const std::function<Replacement(Builder&, Op&)>& rewrite) {
  Substitution replaced;
  rewriteRegion(body, body.region, replaced, rewrite);
}

void inheritName(Body& body, ValueId from, ValueId to) {
  Value& heir = body.values[to];
  if (!heir.name.empty() || body.values[from].name.empty()) return;
  heir.name = body.values[from].name;
  heir.isUnsigned = body.values[from].isUnsigned;
}

Opcode oppositeOf(Opcode comparison) {
  constexpr std::array<std::pair<Opcode, Opcode>, 6> pairs{{{Opcode::Eq, Opcode::Ne},
                                                            {Opcode::SLt, Opcode::SGe},
                                                            {Opcode::SLe, Opcode::SGt},
                                                            {Opcode::ULt, Opcode::UGe},
                                                            {Opcode::ULe, Opcode::UGt},
                                                            {Opcode::FEq, Opcode::FNe}}};
  for (const auto& [one, other] : pairs) {
    if (comparison == one) return other;
    if (comparison == other) return one;
  }
  return Opcode::Not;
}

bool isIdempotent(Opcode combiner) {
  return combiner != Opcode::Add && combiner != Opcode::FAdd && combiner != Opcode::Mul && combiner != Opcode::FMul &&
         combiner != Opcode::Xor;
}

std::string counted(int count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

bool accessesSpace(const Kernel& kernel, const Op& op, MemorySpace space) {
  return accessesMemory(op.code) && kernel.buffers[op.target].space == space;
}

bool isExchange(const Kernel& kernel, const Op& op) {
  return isShuffle(op.code) || accessesSpace(kernel, op, MemorySpace::Shared);
}

} // namespace tilescope::rewrite
