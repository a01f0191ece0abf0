#pragma once

#include "core/base/walk.h"
#include "core/simt/builder.h"

#include <functional>
#include <set>
#include <unordered_map>
#include <utility>

namespace tilescope::rewrite {

using Substitution = std::unordered_map<simt::ValueId, simt::ValueId>;

simt::ValueId lookUp(const Substitution& substitution, simt::ValueId value);
/// Replaces operands throughout the region.
void substitute(simt::Region& region, const Substitution& substitution);
/// A copy that defines new values, which are added to `substitution`.
simt::Op cloneOp(simt::Body& body, const simt::Op& op, Substitution& substitution);

/// An op that is moved to where the source might not have run it. It may overflow there.
simt::Op speculated(simt::Op op);

/// For each value, how many operands name it.
std::vector<int> countUses(const simt::Body& body);
std::set<int> writtenBuffers(const simt::Region& region);
int countOps(const simt::Region& region);

template <class Test>
const simt::Op* findOp(const simt::Region& region, Test&& test) {
  const simt::Op* found = nullptr;
  walk(region, [&](const simt::Op& op) {
    if (found == nullptr && test(op)) found = &op;
  });
  return found;
}

/// Whether an op from `first` up to `last`, in program order, satisfies `test`.
template <class Test>
bool anyBetween(const simt::Region& region, const simt::Op& first, const simt::Op& last, Test&& test) {
  bool isBetween = false;
  return findOp(region, [&](const simt::Op& op) {
           isBetween = &op == &first || (isBetween && &op != &last);
           return isBetween && test(op);
         }) != nullptr;
}

/// What an op is to be replaced by: values for its results, or nothing to keep it.
using Replacement = std::optional<std::vector<simt::ValueId>>;

/// Offers each op, inner ones first, to `rewrite`, which may change it, add ops before it, or replace it.
void rewriteOps(simt::Body& body, const std::function<Replacement(simt::Builder&, simt::Op&)>& rewrite);

/// Hands a variable's name on to the value that replaces it.
void inheritName(simt::Body& body, simt::ValueId from, simt::ValueId to);

/// The comparison that holds just where this one does not; `not` if there is none.
simt::Opcode oppositeOf(simt::Opcode comparison);
bool isIdempotent(simt::Opcode combiner);

/// "1 loop", "2 loops".
std::string counted(int count, const std::string& noun);

/// Which operand of a shuffle is its predicate, once branches have become predicates.
constexpr size_t shufflePredicate = 4;

bool accessesSpace(const simt::Kernel& kernel, const simt::Op& op, simt::MemorySpace space);
/// Whether the op is a shuffle, or an access to shared memory.
bool isExchange(const simt::Kernel& kernel, const simt::Op& op);

} // namespace tilescope::rewrite
