#include "core/patterns/windows.h"

#include <algorithm>

namespace tilescope::patterns {
namespace {

using namespace simt;
using Kind = Window::Dimension::Kind;

struct Tap {
  const Op* loop = nullptr;
  Polynomial stride;
  bool isFlattened = false;
};

bool isUnit(const Polynomial& ratio) { return std::abs(ratio.asConstant().value_or(0)) == 1; }

/// Orders ratios by how many taps they probably are.
std::pair<size_t, int64_t> sizeOf(const Polynomial& ratio) {
  const auto& [monomial, coefficient] = *ratio.terms().begin();
  return {monomial.size(), std::abs(coefficient)};
}

class WindowFinder {
public:
  WindowFinder(const Flow& flow, const Indexing& indexing, const Access& load, const std::vector<const Op*>& loops)
      : flow_(flow), indexing_(indexing), load_(load), loops_(loops), first_(indexing.atStart(indexing.of(load))) {}

  Window run() const {
    Window window{&load_};
    window.loops =
        std::ranges::count_if(loops_, [&](const Op* loop) { return indexing_.movesWith(indexing_.of(load_), loop); });
    for (const Tap& tap : taps()) {
      const auto dimension = dimensionOf(tap);
      if (!dimension) continue;
      const auto same = std::ranges::find(window.dimensions, dimension->coordinate, &Window::Dimension::coordinate);
      if (same == window.dimensions.end())
        window.dimensions.push_back(*dimension);
      else if (dimension->kind != Kind::Strided && same->kind != Kind::Sliding && !same->isDilated)
        *same = *dimension;
    }
    // Beside a window that slides, a loop with a step of its own is over channels.
    if (window.count(Kind::Sliding) > 0)
      for (Window::Dimension& dimension : window.dimensions)
        if (dimension.kind == Kind::Strided && !dimension.step) dimension.kind = Kind::Abutting;
    return window;
  }

private:
  const Op* sweeperOf(ValueId atom) const {
    const auto found =
        std::ranges::find_if(loops_, [&](const Op* loop) { return indexing_.movesWith(indexing_.of(atom), loop); });
    return found == loops_.end() ? nullptr : *found;
  }

  std::vector<Tap> taps() const {
    std::vector<Tap> found;
    const Polynomial& index = indexing_.of(load_);
    for (const Op* loop : loops_)
      if (Polynomial stride = indexing_.stridePerIteration(index, loop); !isZero(stride))
        found.push_back({loop, stride});
    for (const ValueId atom : index.atoms())
      if (sweeperOf(atom) && !flow_.isData(atom) && (indexing_.isQuotient(atom) || indexing_.isRemainder(atom)))
        found.push_back({sweeperOf(atom), Indexing::stride(index, atom), true});
    return found;
  }

  /// The coordinate that moves the index the fewest taps, and how many that is.
  std::optional<std::pair<ValueId, Polynomial>> nearestCoordinate(const Polynomial& perTap) const {
    std::optional<std::pair<ValueId, Polynomial>> nearest;
    for (const ValueId atom : first_.atoms()) {
      flow_.spend(1);
      if (flow_.isUniform(atom) || flow_.isData(atom) || sweeperOf(atom)) continue;
      const auto ratio = ratioOf(Indexing::stride(first_, atom), perTap);
      if (ratio && indexing_.isFixed(*ratio) && (!nearest || sizeOf(*ratio) < sizeOf(nearest->second)))
        nearest = {atom, *ratio};
    }
    return nearest;
  }

  /// With a dilation, a tap is an argument's worth of elements.
  std::optional<Window::Dimension> dilated(const Tap& tap) const {
    for (const ValueId atom : tap.stride.atoms()) {
      if (flow_.definition(atom).code != Opcode::Param) continue;
      const auto nearest = nearestCoordinate(Indexing::stride(tap.stride, atom));
      if (nearest && sizeOf(nearest->second) == std::pair<size_t, int64_t>(1, 1))
        return Window::Dimension{.kind = Kind::Strided, .coordinate = nearest->first, .isDilated = true};
    }
    return std::nullopt;
  }

  std::optional<Window::Dimension> dimensionOf(const Tap& tap) const {
    const auto nearest = nearestCoordinate(tap.stride);
    if (!nearest) return dilated(tap);
    const Polynomial& ratio = nearest->second;
    Window::Dimension dimension{isUnit(ratio) ? Kind::Sliding : Kind::Strided, nearest->first};
    dimension.step = ratio.asConstant();
    dimension.isFlattened = tap.isFlattened;
    if (tap.isFlattened) {
      if (!isUnit(ratio) && (sizeOf(ratio).first > 1 || isDivisor(ratio))) dimension.kind = Kind::Abutting;
      return dimension;
    }
    const auto span = indexing_.spanOf(tap.loop);
    if (!span) return isUnit(ratio) ? std::optional(dimension) : std::nullopt;
    if (indexing_.usesData(span->extent())) return std::nullopt;
    if (!indexing_.isFixed(span->extent()) && isUnit(ratio)) {
      const bool isComputed =
          indexing_.isQuotient(nearest->first) || flow_.definition(nearest->first).code == Opcode::FToSI;
      if (!isComputed || indexing_.isFixed(span->end)) return std::nullopt; // A triangle.
      dimension.kind = Kind::Adaptive;
    }
    dimension.taps = span->extent().asConstant();
    const bool coversStep = ratio == span->extent() || sizeOf(ratio).first > 1 || !indexing_.isFixed(span->extent()) ||
                            (dimension.taps && dimension.step && *dimension.step >= *dimension.taps);
    if (!isUnit(ratio) && coversStep) dimension.kind = Kind::Abutting;
    return dimension;
  }

  /// Whether a tap's counter is divided by this, or by a multiple of it.
  bool isDivisor(const Polynomial& size) const {
    return std::ranges::any_of(indexing_.of(load_).atoms(), [&](ValueId atom) {
      const bool isDigit = indexing_.isQuotient(atom) || indexing_.isRemainder(atom);
      return isDigit && sweeperOf(atom) && indexing_.of(flow_.definition(atom).operands[1]) == size;
    });
  }

  const Flow& flow_;
  const Indexing& indexing_;
  const Access& load_;
  const std::vector<const Op*>& loops_;
  const Polynomial first_;
};

/// How many directions the offsets lie in. Constants that are far apart are rows of an array of constant width.
size_t directionsOf(const std::set<Polynomial>& offsets) {
  constexpr int64_t narrowestRow = 5;
  std::set<int64_t> constants;
  std::set<Polynomial> rows;
  for (const Polynomial& offset : offsets) {
    constants.insert(offset.constantTerm());
    rows.insert(offset - number(offset.constantTerm()));
  }
  std::set<Polynomial::Monomial> symbolic;
  for (auto one = rows.begin(); one != rows.end(); ++one)
    for (auto other = rows.begin(); other != one; ++other) {
      const Polynomial step = *one - *other;
      symbolic.insert(
          std::ranges::max_element(step.terms(), {}, [](const auto& term) { return term.first.size(); })->first);
    }
  std::set<int64_t> gaps;
  for (auto at = constants.begin(); std::next(at) != constants.end(); ++at) gaps.insert(*std::next(at) - *at);
  size_t directions = symbolic.size();
  for (int64_t last = 0; const int64_t gap : gaps)
    if (gap >= last * narrowestRow) {
      ++directions;
      last = gap;
    }
  return directions;
}

Neighbourhood describe(const Flow& flow, const Indexing& indexing, const Access& load,
                       const std::set<Polynomial>& offsets) {
  Neighbourhood found{&load, offsets.size(), directionsOf(offsets)};
  const Polynomial first = indexing.atStart(indexing.of(load));
  for (const ValueId atom : first.atoms()) {
    if (!flow.variesByThread(atom) || flow.isData(atom)) continue;
    const Polynomial perThread = Indexing::stride(first, atom);
    if (isZero(perThread)) continue;
    flow.spend(offsets.size());
    for (const Polynomial& offset : offsets) {
      found.overlaps |= offsets.contains(offset + perThread) || offsets.contains(offset + perThread * number(2));
      found.isTile |= perThread.asConstant() > 1 && offsets.contains(offset + perThread - number(1));
    }
  }
  return found;
}

} // namespace

size_t Window::count(Kind kind) const { return std::ranges::count(dimensions, kind, &Dimension::kind); }

bool Window::isPatch() const {
  const auto overlaps = [](const Dimension& dimension) {
    return dimension.kind == Kind::Sliding || (dimension.kind == Kind::Strided && dimension.step && dimension.taps);
  };
  return dimensions.size() > 1 || std::ranges::any_of(dimensions, overlaps);
}

Window windowOf(const Flow& flow, const Indexing& indexing, const Access& load, const std::vector<const Op*>& loops) {
  return WindowFinder(flow, indexing, load, loops).run();
}

Neighbourhood neighbourhoodOf(const Flow& flow, const Indexing& indexing, const std::vector<const Access*>& loads) {
  Neighbourhood largest;
  std::set<const Access*> grouped;
  for (const Access* load : loads) {
    if (grouped.contains(load)) continue;
    std::set<Polynomial> offsets;
    flow.spend(loads.size());
    for (const Access* other : loads) {
      if (!other->sharesArrayWith(*load)) continue;
      const Polynomial offset = indexing.of(*other) - indexing.of(*load);
      if (!indexing.isFixed(offset)) continue;
      offsets.insert(offset);
      grouped.insert(other);
    }
    if (offsets.size() < 2) continue;
    flow.spend(offsets.size() * offsets.size() / 8);
    largest = std::max(largest, describe(flow, indexing, *load, offsets));
  }
  return largest;
}

} // namespace tilescope::patterns
