#include "core/lift/recognise/scans.h"

#include "core/lift/terms/algebra.h"
#include "core/lift/terms/sums.h"

#include <algorithm>

namespace tilescope::lift::symbolic {
namespace {

using simt::Opcode;

constexpr size_t shortestScan = 16;

/// The terms of a sum, if they are a run of a list and a few others.
struct Run {
  int64_t first = 0;
  int64_t last = 0;
  std::vector<Term> others;
};

class Prefixes {
public:
  /// The list is of the commonest terms of the longest sum.
  Prefixes(Terms& terms, TermOrder& order, Term longest, Opcode combiner) : terms_(terms), combiner_(combiner) {
    std::vector<Term> leaves;
    collect(longest, leaves);
    std::map<uint32_t, std::vector<Term>> shapes;
    for (const Term leaf : leaves)
      if (!terms.isConstant(leaf)) shapes[terms[leaf].shape].push_back(leaf);
    std::vector<Term> members;
    for (auto& [shape, alike] : shapes)
      if (alike.size() > members.size()) members = std::move(alike);
    order.sort(members);
    for (int64_t at = 0; at < std::ssize(members); ++at) runs_[members[at]] = Run{at, at + 1};
    if (members.size() + 1 >= shortestScan && runs_.size() == members.size()) list_ = terms.list(members);
    shape_ = members.empty() ? 0 : terms[members.front()].shape;
  }

  std::optional<Term> asScan(Term sum) {
    const auto run = list_ == none ? std::nullopt : runOf(sum);
    if (!run || run->first != 0) return std::nullopt;
    const ScalarType type = terms_.typeOf(terms_.members(list_).front());
    Term total = terms_.make({.kind = Kind::Op,
                              .code = Opcode::Scan,
                              .type = type,
                              .target = static_cast<int32_t>(combiner_),
                              .operands = {list_, immediate(ScalarType::I32, run->last)}});
    for (const Term other : run->others) total = apply(terms_, combiner_, type, {total, other});
    return total;
  }

private:
  void collect(Term sum, std::vector<Term>& into) {
    terms_.spend(1);
    if (const Node node = terms_[sum]; node.is(combiner_)) {
      collect(node.operands[0], into);
      collect(node.operands[1], into);
    } else {
      into.push_back(sum);
    }
  }

  std::optional<Run> runOf(Term sum) {
    if (const auto found = runs_.find(sum); found != runs_.end()) return found->second;
    const Node node = terms_[sum];
    const bool isIdle =
        sum == identityTerm(terms_, combiner_, node.type) || (combiner_ == Opcode::FAdd && terms_.isZero(sum));
    if (!node.is(combiner_)) return isIdle ? Run{} : node.shape == shape_ ? std::optional<Run>() : Run{0, 0, {sum}};
    auto left = runOf(node.operands[0]);
    auto right = runOf(node.operands[1]);
    if (!left || !right || left->others.size() + right->others.size() > 2) return runs_[sum] = std::nullopt;
    if (right->first == right->last || (left->first != left->last && right->first < left->first))
      std::swap(left, right);
    if (left->first == left->last) left->first = left->last = right->first;
    if (left->last != right->first) return runs_[sum] = std::nullopt;
    left->last = right->last;
    left->others.insert(left->others.end(), right->others.begin(), right->others.end());
    return runs_[sum] = left;
  }

  Terms& terms_;
  Opcode combiner_;
  Term list_ = none;
  uint32_t shape_ = 0;
  std::unordered_map<Term, std::optional<Run>> runs_;
};

/// From the last element down, since that of each row has its whole list. Nothing changes unless all are prefixes.
void rewriteAsScans(Terms& terms, std::vector<Effect*>& stores) {
  const auto byHeight = [&](const Effect* store) { return terms[store->value].height; };
  const Node tallest = terms[(*std::ranges::max_element(stores, {}, byHeight))->value];
  if (stores.size() < shortestScan || tallest.kind != Kind::Op || !commutes(tallest.code, tallest.type) ||
      byHeight(*std::ranges::min_element(stores, {}, byHeight)) == tallest.height)
    return;
  TermOrder order(terms);
  std::ranges::sort(stores,
                    [&](const Effect* a, const Effect* b) { return order.compare(a->address, b->address) > 0; });
  terms.setOrigin(tallest);
  std::optional<Prefixes> row;
  std::vector<Term> scans;
  size_t rows = 0;
  for (const Effect* store : stores) {
    auto scan = row ? row->asScan(store->value) : std::nullopt;
    if (!scan && ++rows * shortestScan <= stores.size())
      scan = row.emplace(terms, order, store->value, tallest.code).asScan(store->value);
    if (!scan) return;
    scans.push_back(*scan);
  }
  if (std::set(scans.begin(), scans.end()).size() < scans.size()) return;
  for (size_t at = 0; at < stores.size(); ++at) stores[at]->value = scans[at];
}

} // namespace

void recogniseScans(Terms& terms, std::vector<Effect>& effects) {
  std::map<int, std::vector<Effect*>> stores;
  for (Effect& effect : effects)
    if (effect.op->code == Opcode::Store) stores[effect.op->target].push_back(&effect);
  for (auto& [buffer, own] : stores) rewriteAsScans(terms, own);
}

} // namespace tilescope::lift::symbolic
