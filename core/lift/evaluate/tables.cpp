// A table in shared memory whose index depends on data is read where its entries came from.

#include "core/lift/evaluate/machine.h"
#include "core/lift/terms/algebra.h"
#include "core/lift/terms/integers.h"
#include "core/rewrite/rewrite.h"

#include <algorithm>

namespace tilescope::lift::symbolic {
namespace {

using namespace simt;
/// Gives an entry of a table for any index.
using LookUp = std::function<Term(Term index)>;

constexpr int64_t maxTableLength = 1 << 14;
/// A costlier entry is worth the table that holds it.
constexpr int maxHeight = 6;

std::optional<LookUp> progression(Terms& terms, std::span<const Term> entries, int64_t first) {
  const Linear start = linearOf(terms, entries[0]);
  const Linear step = difference(terms, linearOf(terms, entries[1]), start);
  for (int64_t at = 2; at < std::ssize(entries); ++at)
    if (!linearOf(terms, entries[at]).hasValueOf(sum(terms, start, scaled(terms, step, at)))) return std::nullopt;
  return [&terms, start, step, first, type = terms.typeOf(entries[0])](Term index) {
    const Term wide =
        terms.typeOf(index) == ScalarType::I64 ? index : apply(terms, Opcode::SExt, ScalarType::I64, {index});
    Linear entry = sum(terms, start, product(terms, step, sum(terms, linearOf(terms, wide), {.constant = -first})));
    entry.isExact = false;
    return termOf(terms, type, entry);
  };
}

/// Nothing unless the entries, of which the first has index `first`, are one expression of their index. `read` gets the
/// global arrays that they were loaded from.
std::optional<LookUp> asFunctionOfIndex(Terms& terms, std::span<const Term> entries, int64_t first,
                                        std::set<int>& read) {
  terms.spend(std::ssize(entries) / 8);
  const Term entry = entries.front();
  const Node head = terms[entry];
  if (std::ranges::any_of(entries, [&](Term other) { return other == undefined || terms.typeOf(other) != head.type; }))
    return std::nullopt;
  if (std::ranges::count(entries, entry) == std::ssize(entries)) return [entry](Term) { return entry; };
  if (isIndexType(head.type))
    if (auto linear = progression(terms, entries, first)) return linear;

  const auto hasHead = [&](Term other) {
    const Node node = terms[other];
    return node.kind == head.kind && node.code == head.code && node.detail == head.detail &&
           node.target == head.target && node.number == head.number;
  };
  const bool isPlain =
      head.kind == Kind::Load || head.kind == Kind::Part ||
      (head.kind == Kind::Op && head.operands[0] != none && terms[head.operands[0]].kind != Kind::List);
  if (!isPlain || head.height > maxHeight || !std::ranges::all_of(entries, hasHead)) return std::nullopt;
  if (head.kind == Kind::Load) read.insert(head.target);
  std::vector<LookUp> operands;
  for (size_t at = 0; at < head.operands.size() && head.operands[at] != none; ++at) {
    std::vector<Term> column(entries.size());
    std::ranges::transform(entries, column.begin(), [&](Term other) { return terms[other].operands[at]; });
    auto operand = asFunctionOfIndex(terms, column, first, read);
    if (!operand) return std::nullopt;
    operands.push_back(std::move(*operand));
  }
  return [&terms, head, operands = std::move(operands)](Term index) {
    std::array<Term, 3> own{};
    std::ranges::transform(operands, own.begin(), [&](const LookUp& operand) { return operand(index); });
    return withOperands(terms, head, own);
  };
}

} // namespace

bool Machine::lookUp(const Op& op, const Lanes& index, const Lanes& predicate) {
  const Buffer& buffer = terms.kernel().buffers[op.target];
  const Term sample = index[context.active.front()];
  if (op.code != Opcode::Load || buffer.space != MemorySpace::Shared || Kernel::accessWidth(op) > 1) return false;
  if (sample == undefined && (context.isProbing || context.isDrafting)) {
    set(op.result(), {});
    return true;
  }
  if (!terms.has(sample, content::data)) return false;
  const ScalarType type = terms.kernel().accessType(op);
  analysis::Range reach = terms.rangeOf(sample);
  for (const int thread : context.active) {
    if (terms.has(index[thread], content::gaps)) return false;
    const analysis::Range own = terms.rangeOf(index[thread]);
    reach = {std::min(reach.low, own.low), std::max(reach.high, own.high)};
  }
  const auto first = static_cast<int64_t>(std::max<analysis::Wide>(reach.low, 0));
  const auto last = static_cast<int64_t>(
      std::min<analysis::Wide>(reach.high, buffer.isDynamic ? maxTableLength : buffer.bytes / byteSize(type) - 1));
  std::vector<Term> entries;
  for (int64_t at = first; at <= last; ++at) entries.push_back(cells.read(op.target, at, type, 0));
  std::set<int> sources;
  const auto entryAt = entries.empty() ? std::nullopt : asFunctionOfIndex(terms, entries, first, sources);
  const auto written = rewrite::writtenBuffers(terms.kernel().region);
  if (!entryAt || std::ranges::any_of(written, [&](int other) { return sources.contains(other); })) return false;
  // Where the source's index is not used it may be anything, and so may the new address.
  for (const int source : sources) {
    LoadGuards& guards = trace.loadGuards[source];
    guards.exist = guards.dependOnData = guards.dependOnReader = true;
    guards.isInLoop |= context.depth > 0;
    guards.includeLoop |= context.depth > 0;
  }
  const Term zero = terms.constant(type, 0);
  set(op.result(),
      forEachThread([&](int thread) { return select(terms, predicate[thread], (*entryAt)(index[thread]), zero); }));
  return true;
}

} // namespace tilescope::lift::symbolic
