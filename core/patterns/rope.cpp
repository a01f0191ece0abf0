#include "core/patterns/matchers.h"

#include <algorithm>

namespace tilescope::patterns {
namespace {

using namespace simt;

/// A rotation, taken apart.
struct Turn {
  const Rotation* rotation = nullptr;
  std::array<const Access*, 2> point{};
  std::array<ValueId, 2> factors{};
};

std::optional<Turn> turnOf(const Traits& traits, const Rotation& rotation) {
  const auto loadOf = [&](ValueId value) {
    const auto loads = elementsOf(traits.flow, value).global;
    return loads.empty() ? nullptr : loads.front();
  };
  const auto spread = [&](const Turn& turn) {
    return traits.indexing.coordinatesOf(*turn.point[0]).size() + traits.indexOf(*turn.point[0]).atoms().size();
  };
  std::optional<Turn> best;
  for (const int first : {0, 1})
    for (const int second : {0, 1}) {
      const auto& [left, right] = rotation.products;
      const Turn turn{&rotation, {loadOf(left[first]), loadOf(right[second])}, {left[1 - first], right[1 - second]}};
      if (!turn.point[0] || !turn.point[1] || turn.point[0]->op->target != turn.point[1]->op->target) continue;
      // Where the cosine and the sine share a table too, the point is what has more coordinates.
      if (!best || spread(turn) > spread(*best)) best = turn;
    }
  return best;
}

/// A table that has an entry for each position and pair, but not for each element.
const Access* tableOf(const Traits& traits, const Turn& turn) {
  const auto loads = elementsOf(traits.flow, turn.factors[0]).global;
  if (loads.empty() || elementsOf(traits.flow, turn.factors[1]).global.empty()) return nullptr;
  const Polynomial& index = traits.indexOf(*loads.front());
  const auto isAlike = [&](const Access* element) {
    return (traits.indexOf(*element) - index).asConstant().has_value();
  };
  // Tables as large as the data are told from a product of complex arrays by where the partner lies.
  const bool pairsHalves = !(traits.indexOf(*turn.point[0]) - traits.indexOf(*turn.point[1])).asConstant() &&
                           !loads.front()->sharesArrayWith(*elementsOf(traits.flow, turn.factors[1]).global.front());
  if (traits.indexing.isFixed(index) || (!pairsHalves && std::ranges::any_of(turn.point, isAlike))) return nullptr;
  return loads.front();
}

/// `x[2 * i]` and `x[2 * i + 1]`, or `x[i]` and `x[i ^ 1]`.
bool areNeighbours(const Traits& traits, const Turn& turn) {
  const Polynomial distance = traits.indexOf(*turn.point[0]) - traits.indexOf(*turn.point[1]);
  return std::abs(distance.asConstant().value_or(2)) <= 1 || std::ranges::any_of(distance.atoms(), [&](ValueId atom) {
           const Op& op = traits.flow.definition(atom);
           return op.code == Opcode::Xor && traits.flow.constant(op.operands[1]) == 1;
         });
}

bool weighTurn(Match& match, const Traits& traits, const Turn& turn) {
  const bool isByTrig =
      std::ranges::all_of(turn.factors, [&](ValueId factor) { return traits.has(factor, Mark::Trig); });
  const Access* table = isByTrig ? nullptr : tableOf(traits, turn);
  if ((!isByTrig && !table) ||
      (table && !turn.rotation->isWhole && (traits.neighbourhood.overlaps || !traits.reduced.empty())))
    return false;

  weigh(match, turn.rotation->op, "rotation", turn.rotation->isWhole ? 0.55 : 0.4,
        "Two elements of one array are rotated as a 2-D point.");
  if (table) {
    weigh(match, table->op, "angle_table", 0.25, "The cosine and the sine are loaded from tables.");
    match.variant = "rope_cached";
    return true;
  }
  if (traits.flow.isUniform(turn.factors[0]))
    weigh(match, &traits.flow.definition(turn.factors[0]), "one_angle", -0.3,
          "All pairs are rotated by the same angle.");
  else
    weigh(match, &traits.flow.definition(turn.factors[0]), "angle", 0.15,
          "The angle depends on the element's position.");
  if (traits.has(turn.factors[0], Mark::Power) || traits.has(turn.factors[0], Mark::Exponential))
    weigh(match, traits.firstMarked(Mark::Power), "falling_frequency", 0.2,
          "The frequency of the angle is a power of a base.");
  if (!areNeighbours(traits, turn)) {
    weigh(match, turn.point[1]->op, "half_apart", 0.05,
          "One element comes from the first half of the head and the other from the second.");
    match.variant = "rope_neox";
  }
  return true;
}

} // namespace

Match matchRope(const Traits& traits) {
  Match match{"rope", "rope_standard"};
  constexpr size_t enough = 16;
  for (size_t place = 0; place < std::min(traits.rotations.size(), enough); ++place)
    if (const auto turn = turnOf(traits, traits.rotations[place]); turn && weighTurn(match, traits, *turn)) break;
  if (!match.evidence.empty() && !traits.accumulations.empty())
    weigh(match, traits.accumulations.front().op, "summed", -0.35,
          "A loop sums over elements, which a rotation alone does not need.");
  return match;
}

} // namespace tilescope::patterns
