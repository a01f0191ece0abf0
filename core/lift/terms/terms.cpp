#include "core/lift/terms/terms.h"

#include "core/simt/approximations.h"
#include "core/simt/combiner.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace tilescope::lift::symbolic {
namespace {

using analysis::Range;
using simt::Opcode;

/// About 500 MB.
constexpr size_t maxNodes = 8'000'000;
/// Terms are walked recursively.
constexpr int maxHeight = 2000;

uint32_t mix(uint64_t left, uint64_t right) {
  const uint64_t mixed = (std::rotl(left * 0x9E3779B97F4A7C15, 29) ^ right) * 0xD6E8FEB86659FD93;
  return static_cast<uint32_t>(mixed >> 32);
}

uint64_t headOf(const Node& node) {
  return static_cast<uint64_t>(node.kind) | static_cast<uint64_t>(node.code) << 8 |
         static_cast<uint64_t>(node.type) << 16 | uint64_t{node.detail} << 24 |
         uint64_t{static_cast<uint32_t>(node.target)} << 32;
}

/// Terms are sorted by their shapes. Those leave out the accuracy, so that fast maths is lifted just as precise maths
/// is.
uint64_t outlineOf(Node node) {
  if (node.kind == Kind::Op && simt::hasApproximation(node.code)) node.detail = 0;
  return headOf(node);
}

uint32_t hashOf(const Node& node) {
  const auto [a, b, c] = node.operands;
  return mix(headOf(node) + (uint64_t{a} << 32 | b) * 0xFF51AFD7ED558CCD,
             static_cast<uint64_t>(node.number) * 0xC4CEB9FE1A85EC53 + c);
}

/// Bounds of this size say nothing, and their products still fit.
Range clamped(Range range) {
  constexpr analysis::Wide limit = analysis::Wide{1} << 100;
  return {std::max(range.low, -limit), std::min(range.high, limit)};
}

} // namespace

bool commutes(Opcode code, ScalarType type) {
  switch (code) {
  case Opcode::FAdd:
  case Opcode::FMin:
  case Opcode::FMax:
  case Opcode::Add:
  case Opcode::SMin:
  case Opcode::SMax:
  case Opcode::UMin:
  case Opcode::UMax:
  case Opcode::Xor:
  case Opcode::Or: return true;
  // A mask keeps the order of the branches that made it.
  case Opcode::And: return type != ScalarType::I1;
  default: return false;
  }
}

Terms::Terms(const simt::Kernel& kernel, int64_t budget)
    : kernel_(kernel), budget_(budget), nodes_(2), firstUsers_(2), buckets_(1024), forms_(1) {
  nodes_[undefined].content = content::gaps;
  formNumbers_.emplace(forms_.front().polynomial, 0);
  for (const ScalarTypeInfo& each : scalarTypes()) oneValueOfEachType_.addValue({each.type});
}

uint32_t Terms::outerShape(Term term) const {
  const ScalarType type = typeOf(term);
  return isImmediate(term) || isIndexType(type) ? static_cast<uint32_t>(type) : nodes_[term].shape;
}

template <class Matches>
Terms::Bucket& Terms::bucketFor(uint32_t hash, Matches&& matches) {
  if (2 * bucketsTaken_ > buckets_.size()) {
    const auto old = std::exchange(buckets_, decltype(buckets_)(4 * buckets_.size()));
    for (const Bucket& bucket : old) {
      if (bucket.term == none) continue;
      size_t at = bucket.hash & (buckets_.size() - 1);
      while (buckets_[at].term != none) at = (at + 1) & (buckets_.size() - 1);
      buckets_[at] = bucket;
    }
  }
  for (size_t at = hash;; ++at) {
    Bucket& bucket = buckets_[at & (buckets_.size() - 1)];
    if (bucket.term == none || (bucket.hash == hash && matches(bucket.term))) return bucket;
  }
}

Term Terms::add(const Node& node) {
  if (nodes_.size() > maxNodes || node.height > maxHeight)
    giveUp("is part of a block that computes too much to follow");
  spend(1);
  // Only the pages that are used cost anything, and a large table is then never copied.
  if (nodes_.size() == maxNodes / 128) nodes_.reserve(maxNodes + 1);
  nodes_.push_back(node);
  nodes_.back().origin = origin_;
  firstUsers_.push_back(none);
  return static_cast<Term>(nodes_.size() - 1);
}

Term Terms::add(Bucket& bucket, uint32_t hash, const Node& node) {
  bucket = {hash, add(node)};
  ++bucketsTaken_;
  return bucket.term;
}

void Terms::derive(Node& node) const {
  const bool isSum = node.kind == Kind::Op && commutes(node.code, node.type);
  node.shape =
      isSum ? 0 : mix(outlineOf(node), node.kind == Kind::Constant || node.kind == Kind::Part ? node.number : 0);
  node.content = 0;
  node.height = 0;
  for (const Term operand : node.operands) {
    if (operand == none) continue;
    const Node inner = (*this)[operand];
    node.content |= inner.content;
    node.height = std::max(node.height, static_cast<uint16_t>(inner.height + 1));
    if (!isSum)
      node.shape = mix(node.shape, outerShape(operand));
    else
      node.shape += inner.is(node.code) ? inner.shape : mix(static_cast<uint64_t>(node.code), outerShape(operand));
  }
  switch (node.kind) {
  case Kind::Polynomial: node.content = forms_[node.target].content; break;
  case Kind::Count: node.content |= content::counts; break;
  case Kind::Op:
    if (node.code == Opcode::Index) node.content |= content::blocks;
    if (node.code == Opcode::SMin || node.code == Opcode::UMin || node.code == Opcode::SRem ||
        node.code == Opcode::URem)
      node.content |= content::clamps;
    if (node.code == Opcode::SMax && node.detail != 0) node.content |= content::rows;
    if (node.code == Opcode::SDiv && node.detail != 0) node.content |= content::wholeTiles;
    break;
  case Kind::Load:
    node.content |= content::data;
    if (node.operands[1] != none) node.content |= content::ofLoopsAbove(variableOf(node.operands[1]).depth + 1);
    break;
  case Kind::Variable:
    node.content =
        variables_[node.target].depth < 0 ? content::axes : content::iteration(variables_[node.target].depth);
    break;
  case Kind::Reduce:
    node.content |= content::data;
    if (const int depth = variableOf(node.operands[0]).depth; depth >= 0) node.content &= ~content::iteration(depth);
    break;
  case Kind::Carried: node.content |= content::data | content::carried(node.detail); break;
  case Kind::Result: node.content |= content::data | content::ofLoopsAbove(node.detail); break;
  default: break;
  }
}

void Terms::prefetch(const Node& node) const { __builtin_prefetch(&buckets_[hashOf(node) & (buckets_.size() - 1)]); }

Term Terms::make(Node node) {
  const auto matches = [&](Term other) {
    const Node& known = nodes_[other];
    return headOf(known) == headOf(node) && known.number == node.number && known.operands == node.operands;
  };
  Term newest = none;
  for (const Term operand : node.operands) newest = isImmediate(operand) ? newest : std::max(newest, operand);
  if (firstUsers_[newest] == none) {
    derive(node);
    const Term added = add(node);
    return firstUsers_[newest] = added;
  }
  if (matches(firstUsers_[newest])) return firstUsers_[newest];
  const uint32_t hash = hashOf(node);
  Bucket& bucket = bucketFor(hash, matches);
  if (bucket.term != none) return bucket.term;
  derive(node);
  return add(bucket, hash, node);
}

Term Terms::constant(ScalarType type, uint64_t bits) {
  if (type == ScalarType::I1) return (bits & 1) != 0 ? yes : no;
  const int64_t number = isInteger(type) ? signExtend(type, truncateBits(type, bits)) : static_cast<int64_t>(bits);
  if (isInteger(type) && immediateValue(immediate(type, number)) == number) return immediate(type, number);
  return make({.kind = Kind::Constant, .type = type, .number = number});
}

Term Terms::list(std::span<const Term> members) {
  uint32_t hash = 0;
  for (const Term member : members) hash = mix(hash, member);
  Bucket& bucket = bucketFor(hash, [&](Term other) {
    return nodes_[other].kind == Kind::List && std::ranges::equal(this->members(other), members);
  });
  if (bucket.term != none) return bucket.term;
  Node node{.kind = Kind::List,
            .type = ScalarType::I1,
            .target = static_cast<int32_t>(members_.size()),
            .number = std::ssize(members)};
  for (const Term member : members) {
    const Node inner = (*this)[member];
    node.shape += mix(1, outerShape(member));
    node.content |= inner.content;
    node.height = std::max(node.height, static_cast<uint16_t>(inner.height + 1));
  }
  members_.insert(members_.end(), members.begin(), members.end());
  return add(bucket, hash, node);
}

std::span<const Term> Terms::members(Term list) const {
  return std::span(members_).subspan(nodes_[list].target, nodes_[list].number);
}

Term Terms::variable(Variable variable) {
  const ScalarType type = variable.range.high > INT32_MAX ? ScalarType::I64 : ScalarType::I32;
  variables_.push_back(std::move(variable));
  return make({.kind = Kind::Variable, .type = type, .target = static_cast<int32_t>(variables_.size() - 1)});
}

int Terms::formOf(const analysis::Polynomial& polynomial) {
  const auto [entry, isNew] = formNumbers_.emplace(polynomial, forms_.size());
  if (!isNew) return entry->second;
  spend(8 * std::ssize(polynomial.terms()));
  Form form{polynomial};
  for (const auto& [monomial, coefficient] : polynomial.terms()) {
    const uint64_t size = coefficient < 0 ? -static_cast<uint64_t>(coefficient) : coefficient;
    form.divisor = std::gcd(form.divisor, size);
    form.largest = std::max(form.largest, size);
    for (const simt::ValueId atom : monomial) form.content |= nodes_[atom].content;
    if (polynomial.terms().size() == 1 && monomial.size() == 1 && coefficient == 1) form.atom = monomial.front();
  }
  forms_.push_back(std::move(form));
  return entry->second;
}

void Terms::setOrigin(const simt::Op& op) {
  const auto [entry, isNew] = originNumbers_.emplace(&op, origins_.size());
  if (isNew) origins_.push_back(&op);
  origin_ = entry->second;
}

void Terms::restrict(Term atom, Range range) {
  restricted_[atom] = range;
  ranges_.clear();
  formRanges_.clear();
}

Range Terms::rangeOf(Term term) {
  const Node node = (*this)[term];
  if (node.kind == Kind::Constant) return {node.number, node.number};
  if (const auto found = restricted_.find(term); found != restricted_.end()) return found->second;
  if (const auto found = ranges_.find(term); found != ranges_.end()) return found->second;
  const Range range = findRange(node);
  return ranges_[term] = range;
}

Range Terms::findRange(const Node& node) {
  const Range whole = Range::of(node.type);
  if (node.kind == Kind::Variable) return variables_[node.target].range;
  if (node.kind == Kind::Polynomial) {
    const Range exact = rangeOfForm(node.target) + Range{node.number, node.number};
    if (node.detail == 1 && exact.low <= whole.high && exact.high >= whole.low)
      return {std::max(exact.low, whole.low), std::min(exact.high, whole.high)};
    return node.detail <= 1 && exact.within(whole) ? exact : whole;
  }
  if (node.kind == Kind::Count) {
    const analysis::Wide step = std::max<analysis::Wide>(rangeOf(node.operands[1]).low, 1);
    return {0, std::clamp<analysis::Wide>((rangeOf(node.operands[0]).high + step - 1) / step, 0, whole.high)};
  }
  if (node.kind != Kind::Op || node.code == Opcode::Call || node.code == Opcode::Ballot || node.code == Opcode::Scan ||
      simt::has(node.code, simt::trait::Leaf))
    return whole;
  simt::Op op{.code = node.code, .results = {static_cast<simt::ValueId>(node.type)}};
  std::vector<Range> operands;
  for (const Term operand : node.operands) {
    if (operand == none) continue;
    op.operands.push_back(static_cast<simt::ValueId>(typeOf(operand)));
    operands.push_back(isInteger(typeOf(operand)) ? rangeOf(operand) : Range::of(ScalarType::I64));
  }
  return analysis::rangeOfResult(oneValueOfEachType_, op, operands);
}

Range Terms::rangeOfForm(int number) {
  if (number < std::ssize(formRanges_) && formRanges_[number]) return *formRanges_[number];
  const Range unknown = clamped({-(analysis::Wide{1} << 101), analysis::Wide{1} << 101});
  Range sum;
  for (const auto& [monomial, coefficient] : forms_[number].polynomial.terms()) {
    Range product{coefficient, coefficient};
    for (const simt::ValueId atom : monomial) {
      const Range factor = rangeOf(atom);
      if (product.within(Range::of(ScalarType::I64)))
        product = clamped(product * factor);
      else
        product = {product.isNonNegative() && factor.isNonNegative() ? 0 : unknown.low, unknown.high};
    }
    sum = sum + product;
  }
  formRanges_.resize(forms_.size());
  return *(formRanges_[number] = sum);
}

} // namespace tilescope::lift::symbolic
