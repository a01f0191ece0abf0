#include "core/emit/live_ranges.h"

#include "core/base/control_views.h"
#include <algorithm>
#include <span>

namespace tilescope::emit {
namespace {

using tile::Op;
using tile::Opcode;
using tile::ValueId;

class RangeFinder {
public:
  explicit RangeFinder(const Layout& layout)
      : layout_(layout), definitions_(layout.body.values.size()), ranges_(layout.body.values.size()) {}

  std::vector<LiveRange> find() {
    for (size_t value = 0; value < ranges_.size(); ++value)
      if (!layout_.variables[value].empty()) ranges_[value].add(0, 0);
    scopes_.emplace_back();
    visit(layout_.body.region, 0);
    for (const auto& [value, place] : uses_) extend(value, place);
    return std::move(ranges_);
  }

private:
  using Values = std::span<const ValueId>;

  struct Scope {
    int parent = -1;
    int head = 0; ///< When its op read its condition or bounds.
    int start = 0;
    std::optional<int> loopEnd;
  };

  struct Place {
    int scope = 0;
    int moment = 0;
  };

  void use(ValueId value, int scope) {
    if (!layout_.isInlined[value]) return uses_.push_back({value, {scope, now_}});
    for (const ValueId operand : layout_.definitions[value]->operands) use(operand, scope);
  }

  void read(Values values, int scope) {
    ++now_;
    for (const ValueId value : values) use(value, scope);
  }

  void write(Values values) {
    ++now_;
    for (const ValueId value : values) ranges_[value].add(now_, now_);
  }

  void define(Values values, int scope) {
    write(values);
    for (const ValueId value : values) definitions_[value] = {scope, now_};
  }

  int enter(int parent, int head) {
    scopes_.push_back({parent, head, now_ + 1});
    return static_cast<int>(scopes_.size()) - 1;
  }

  void visit(const tile::Region& region, int scope) {
    for (const Op& op : region.ops) {
      if (op.results.size() == 1 && layout_.isInlined[op.result()]) continue;
      if (op.code == Opcode::If)
        visitIf(op, scope);
      else if (!op.regions.empty())
        visitLoop(LoopView(op), scope);
      else
        read(op.operands, scope);
      if (!op.results.empty()) define(op.results, scope);
    }
  }

  void visitIf(const Op& op, int scope) {
    read(op.operands, scope);
    const int head = now_;
    for (const tile::Region& branch : op.regions) {
      visit(branch, enter(scope, head));
      write(op.results);
    }
  }

  void visitLoop(LoopView<const Op> loop, int scope) {
    const tile::Region& body = loop.body();
    read(loop.initial(), scope);
    write(loop.carried());
    read(loop.bounds(), scope);
    for (const ValueId value : body.arguments) ranges_[value].add(now_, now_);
    const int inner = enter(scope, now_);
    define(body.arguments, inner);
    visit(body, inner);
    write(loop.carried());
    scopes_[inner].loopEnd = now_;
    // A reader expects nothing in a `for` to overwrite its counter.
    if (loop.isCounted()) ranges_[loop.counter()].add(scopes_[inner].start, now_);
  }

  /// Back from a use to the definition: through the whole of each loop, and through only one branch of each `if`.
  void extend(ValueId value, Place use) {
    const Place definition = definitions_[value];
    while (use.scope != definition.scope) {
      const Scope& scope = scopes_[use.scope];
      ranges_[value].add(scope.start, scope.loopEnd.value_or(use.moment));
      use = {scope.parent, scope.head};
    }
    ranges_[value].add(definition.moment, use.moment);
  }

  const Layout& layout_;
  std::vector<Scope> scopes_;
  std::vector<Place> definitions_;
  std::vector<std::pair<ValueId, Place>> uses_;
  std::vector<LiveRange> ranges_;
  int now_ = 0;
};

} // namespace

void LiveRange::add(int first, int last) {
  for (auto after = spans_.upper_bound(last); after != spans_.begin() && std::prev(after)->second >= first;) {
    const auto met = std::prev(after);
    first = std::min(first, met->first);
    last = std::max(last, met->second);
    spans_.erase(met);
  }
  spans_[first] = last;
}

void LiveRange::add(const LiveRange& other) {
  for (const auto& [first, last] : other.spans_) add(first, last);
}

bool LiveRange::overlaps(const LiveRange& other) const {
  if (other.spans_.size() > spans_.size()) return other.overlaps(*this);
  return std::ranges::any_of(other.spans_, [&](const auto& span) {
    const auto after = spans_.upper_bound(span.second);
    return after != spans_.begin() && std::prev(after)->second >= span.first;
  });
}

std::vector<LiveRange> liveRanges(const Layout& layout) { return RangeFinder(layout).find(); }

} // namespace tilescope::emit
