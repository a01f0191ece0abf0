#include "core/tile/lower/affine_access.h"

#include "core/analysis/axes.h"
#include "core/analysis/launch_values.h"
#include "core/base/walk.h"
#include "core/simt/views.h"
#include "core/tile/lower/advance.h"

#include <algorithm>
#include <bit>

namespace tilescope::tile {
namespace {

using analysis::Polynomial;
using simt::axisBit;
using simt::AxisSet;
using Simt = simt::Opcode;

constexpr size_t maxRank = 5;
/// The neighbours of a stencil read better as gathers from one index, which are as fast.
constexpr size_t mostViewsOfAnArray = 4;

/// Whether the value is an integer polynomial in the indices along `axes`, written out in plain arithmetic.
bool isArithmeticIn(const Source& source, simt::ValueId value, AxisSet axes) {
  std::set<simt::ValueId> seen;
  for (std::vector<simt::ValueId> pending{value}; !pending.empty();) {
    const simt::ValueId next = pending.back();
    pending.pop_back();
    if ((source.axes[next] & axes) == 0 || !seen.insert(next).second) continue;
    const simt::Op& op = source.facts.definition(next);
    if (op.code != Simt::Index && !simt::isIntegerArithmetic(op.code)) return false;
    pending.insert(pending.end(), op.operands.begin(), op.operands.end());
  }
  return true;
}

bool variesAlong(const Source& source, const Polynomial& polynomial, AxisSet axes) {
  return std::ranges::any_of(polynomial.atoms(), [&](simt::ValueId atom) { return (source.axes[atom] & axes) != 0; });
}

/// Takes the terms in the indices along `axes` out of `index`, which leaves its base.
std::optional<Strides> takeStrides(const Source& source, Polynomial& index, AxisSet axes) {
  Strides found;
  std::vector<std::pair<int, LaunchExpr>> strides;
  std::map<int, Polynomial> polynomials;
  for (const simt::ValueId atom : index.atoms()) {
    if (!source.facts.isDefinedBy(atom, Simt::Index) || (source.axes[atom] & axes) == 0) continue;
    const auto parts = index.linearIn(atom);
    if (!parts || std::ranges::any_of(parts->first.terms(), [](const auto& term) { return term.second < 0; }))
      return std::nullopt;
    const auto stride = analysis::launchValueOf(source.kernel, source.facts, parts->first);
    if (!stride) return std::nullopt;
    analysis::addConditions(found.conditions, stride->conditions);
    strides.emplace_back(source.facts.definition(atom).target, stride->expr);
    polynomials.emplace(strides.back().first, parts->first);
    index = parts->second;
  }
  // The contiguous dimension comes last, and those with the most factors in their strides first.
  std::ranges::sort(strides, {}, [&](const auto& stride) {
    const LaunchExpr& size = stride.second;
    return std::tuple(size.isConstant(), size.isConstant() ? -size.value : -std::ssize(size.operands), stride.first);
  });
  if (strides.empty() || strides.size() > maxRank || !strides.back().second.is(1)) return std::nullopt;
  const LaunchExpr& row = source.kernel.axes[strides.back().first].extent;
  for (const auto& [axis, stride] : strides) {
    // Dimensions that overlap, as in `x[i + k]`, are no array to cuTile.
    const bool overlaps =
        axis != strides.back().first && stride.isConstant() && row.isConstant() && stride.value < row.value;
    if (overlaps || std::ranges::count(found.strides, stride) > 0 || std::ranges::count(found.axes, axis) > 0)
      return std::nullopt;
    found.axes.push_back(axis);
    found.strides.push_back(stride);
    found.polynomials.push_back(polynomials.at(axis));
  }
  return found;
}

std::optional<LaunchView> launchViewOf(const Source& source, const simt::Op& op) {
  // One element reads better as a gather.
  if (!source.facts.isConstant(op.predicate(), 1) || source.tiledAxesOf(op.index()) == 0) return std::nullopt;
  if (op.code == Simt::Store && (source.axes[simt::writtenValues(op).front()] & ~source.axes[op.index()]) != 0)
    return std::nullopt;
  Polynomial base = source.facts.polynomial(op.index());
  auto layout = takeStrides(source, base, ~AxisSet{0});
  const auto offset = layout ? analysis::launchValueOf(source.kernel, source.facts, base) : std::nullopt;
  if (!offset) return std::nullopt;
  // cuTile vectorises a view only if 16 divides its rows. It can see that a gather's rows of 4 or 8 are whole vectors.
  const LaunchExpr& row = source.kernel.axes[layout->axes.back()].extent;
  if (layout->axes.size() > 1 && (row.is(4) || row.is(8)) && !source.multipliesMatrices()) return std::nullopt;
  LaunchView found{{offset->expr, {}, layout->strides}, layout->axes, layout->conditions};
  analysis::addConditions(found.conditions, offset->conditions);
  for (const int axis : found.axes) found.view.shape.push_back(source.kernel.axes[axis].extent);
  return found;
}

std::optional<WindowAccess> windowOf(const Source& source, const simt::Op& op) {
  const AxisSet spanned = source.tiledAxesOf(op.index());
  if (source.kernel.typeOf(op.index()) != ScalarType::I32 || !isArithmeticIn(source, op.index(), source.tiled) ||
      (op.code == Simt::Store && (source.tiledAxesOf(simt::writtenValues(op).front()) & ~spanned) != 0))
    return std::nullopt;
  Polynomial base = source.facts.polynomial(op.index());
  auto layout = takeStrides(source, base, source.tiled);
  // cuTile does not compile a slice that starts at a negative literal.
  if (!layout || variesAlong(source, base, source.tiled) || layout->axes.size() != analysis::axesIn(spanned).size() ||
      base.asConstant().value_or(0) < 0)
    return std::nullopt;
  WindowAccess found{std::move(*layout)};
  for (const simt::ValueId guard : source.facts.conjuncts(op.predicate())) {
    const AxisSet along = source.tiledAxesOf(guard);
    const auto bound = boundOf(source, guard);
    if (along != 0 && !(bound && along == axisBit(bound->axis) && (along & spanned) != 0)) return std::nullopt;
    if (!source.facts.isConstant(guard, 1)) found.guards.push_back(guard);
  }
  return found;
}

/// Whether the value adds to an index along `axes` only in signed sums that may not overflow. The rest may have
/// wrapped.
bool addsWithoutOverflow(const Source& source, simt::ValueId value, AxisSet axes) {
  const simt::Op& op = source.facts.definition(value);
  if ((source.axes[value] & axes) == 0 || op.code == Simt::Index) return true;
  return op.code == Simt::Add && op.noSignedWrap && std::ranges::all_of(op.operands, [&](simt::ValueId operand) {
           return addsWithoutOverflow(source, operand, axes);
         });
}

/// A multiple of 128 plus an index below 128 cannot wrap, however the multiple came about.
bool fitsBelowAlignment(const Polynomial& base, const analysis::Range& index) {
  uint32_t factors = uint32_t{1} << 31;
  for (const auto& [atoms, factor] : base.terms())
    if (!atoms.empty()) factors |= static_cast<uint32_t>(factor);
  const int64_t alignment = int64_t{1} << std::countr_zero(factors);
  return (base.constantTerm() & (alignment - 1)) + index.high < alignment;
}

class AccessFinder {
public:
  explicit AccessFinder(const Source& source) : source_(source) {
    walk(source.kernel.region, [&](const simt::Op& op) {
      if (simt::accessesMemory(op.code)) accesses_[op.target].push_back(&op);
    });
  }

  AffineAccesses find() && {
    visit(source_.kernel.region, nullptr);
    // cuTile orders accesses only within one argument, so a written array is one view or none.
    for (const int buffer : source_.written) keepOneViewOrNone(buffer);
    // Without TMA, several views of an input beside other gathers measured up to 2.5 times slower than gathers alone.
    const bool usesTma = source_.multipliesMatrices() && source_.schedule.hints.allowTma.value_or(false);
    if (!usesTma && gathersTiles())
      for (const auto& [buffer, accesses] : accesses_)
        if (keepOneViewOrNone(buffer))
          for (const simt::Op* op : accesses) found_.windows.erase(op);
    std::erase_if(found_.windows, [&](const auto& window) { return found_.views.contains(window.first); });
    return std::move(found_);
  }

private:
  /// Returns whether it dropped a view.
  bool keepOneViewOrNone(int buffer) {
    const std::vector<const simt::Op*>& accesses = accesses_.at(buffer);
    const auto sharesView = [&](const simt::Op* op) {
      return found_.views.contains(op) && op->index() == accesses.front()->index();
    };
    if (std::ranges::all_of(accesses, sharesView)) return false;
    return std::erase_if(found_.views, [&](const auto& view) { return view.first->target == buffer; }) > 0;
  }

  bool gathersTiles() const {
    const auto isGathered = [&](const simt::Op* op) {
      return source_.tiledAxesOf(op->index()) != 0 && !found_.views.contains(op);
    };
    return std::ranges::any_of(accesses_,
                               [&](const auto& buffer) { return std::ranges::any_of(buffer.second, isGathered); });
  }

  /// Regions that only some lanes enter are left out.
  void visit(const simt::Region& region, const simt::Op* owner) {
    for (const simt::Op& op : region.ops) {
      if (!op.regions.empty() && (analysis::controlAxes(op, source_.axes) & source_.tiled) == 0)
        for (const simt::Region& nested : op.regions) visit(nested, &op);
      if ((op.code != Simt::Load && op.code != Simt::Store) || !mayMoveTiles(op.target)) continue;
      // The launcher rejects a view that leaves its array, so only an access that always runs can have one.
      if (auto view = owner == nullptr ? launchViewOf(source_, op) : std::nullopt)
        found_.views.emplace(&op, std::move(*view));
      // Without an MMA, windows measured 8% to 34% slower than gathers.
      auto window = source_.multipliesMatrices() ? windowOf(source_, op) : std::nullopt;
      if (!window) continue;
      if (op.code == Simt::Load && owner != nullptr && owner->code == Simt::For)
        window->advance = advanceOf(source_, *owner, op, *window);
      found_.windows.emplace(&op, std::move(*window));
    }
  }

  /// Only a gather can be aimed past the end of its array.
  bool mayMoveTiles(int buffer) const {
    if (source_.ordered.contains(buffer) || source_.kernel.buffers[buffer].isOverread) return false;
    std::set<simt::ValueId> indices;
    for (const simt::Op* op : accesses_.at(buffer))
      if (indices.insert(op->index()); indices.size() > mostViewsOfAnArray) return source_.multipliesMatrices();
    return true;
  }

  const Source& source_;
  std::map<int, std::vector<const simt::Op*>> accesses_;
  AffineAccesses found_;
};

} // namespace

std::optional<Bound> boundOf(const Source& source, simt::ValueId guard) {
  const analysis::Facts& facts = source.facts;
  const simt::Op& test = facts.definition(guard);
  if (!simt::ordersIntegers(test.code) || has(test.code, simt::trait::OrEqual)) return std::nullopt;
  const bool isLess = has(test.code, simt::trait::Less), isUnsigned = has(test.code, simt::trait::Unsigned);
  const simt::ValueId position = test.operands[isLess ? 0 : 1], limit = test.operands[isLess ? 1 : 0];
  if (source.kernel.typeOf(position) != ScalarType::I32) return std::nullopt;
  const Polynomial polynomial = facts.polynomial(position);
  for (const simt::ValueId atom : polynomial.atoms()) {
    if (!facts.isDefinedBy(atom, Simt::Index)) continue;
    const AxisSet axes = source.axes[atom] | source.tiled;
    const auto parts = polynomial.linearIn(atom);
    if (!parts || parts->first.asConstant() != 1 || variesAlong(source, parts->second, axes) ||
        (source.axes[limit] & axes) != 0 || !isArithmeticIn(source, position, axes))
      continue;
    const bool isInRange = isUnsigned ? facts.isExact(position) && facts.range(position).isNonNegative()
                                      : facts.isExact(position) || addsWithoutOverflow(source, position, axes);
    if (isInRange || fitsBelowAlignment(parts->second, facts.range(atom)))
      return Bound{facts.definition(atom).target, position, limit, isUnsigned};
  }
  return std::nullopt;
}

AffineAccesses findAffineAccesses(const Source& source) {
  if (source.schedule.mirrorsBlock || !source.schedule.usesViews) return {};
  return AccessFinder(source).find();
}

} // namespace tilescope::tile
