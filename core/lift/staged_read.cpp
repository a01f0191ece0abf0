#include "core/lift/staged_read.h"

#include "core/analysis/affine_fit.h"
#include "core/analysis/thread_values.h"
#include "core/rewrite/reindexer.h"

#include <algorithm>
#include <list>

namespace tilescope::lift {
namespace {

using namespace rewrite;
using namespace simt;
using analysis::Polynomial;
using analysis::Samples;
using analysis::ThreadValues;

constexpr int64_t maxPoints = int64_t{1} << 15;
constexpr size_t maxPieces = 9;

int64_t asNumber(uint64_t bits) { return signExtend(ScalarType::I32, bits); }

/// The points of an access: those of the axes that its index and its guards on position vary along.
class Points {
public:
  static std::optional<Points> of(const Survey& survey, const Op& access, AxisSet within) {
    AxisSet axes = survey.axes[access.index()];
    if ((axes & ~within) != 0) return std::nullopt;
    for (const ValueId guard : survey.facts.conjuncts(access.predicate()))
      if ((survey.axes[guard] & ~within) == 0 && countOf(survey, axes | survey.axes[guard]) <= maxPoints)
        axes |= survey.axes[guard];
    if (access.code == Opcode::Store) axes |= analysis::operandAxes(access, survey.axes) & within;
    if (countOf(survey, axes) > maxPoints) return std::nullopt;
    Points points(survey, axes);
    const auto* slots = points.values.of(access.index());
    if (slots == nullptr) return std::nullopt;
    std::vector<const std::vector<uint64_t>*> guards;
    for (const ValueId guard : survey.facts.conjuncts(access.predicate()))
      if (const auto* holds = points.values.of(guard))
        guards.push_back(holds);
      else
        points.dataGuards.push_back(guard);
    for (int point = 0; point < points.values.threadCount(); ++point)
      if (std::ranges::all_of(guards, [&](const auto* holds) { return (*holds)[point] != 0; }))
        points.live.emplace_back(point, asNumber((*slots)[point]));
    return points;
  }

  AxisSet axes;
  ThreadValues values;
  std::vector<std::pair<int, int64_t>> live; ///< Each with its slot.
  std::vector<ValueId> dataGuards;

private:
  Points(const Survey& survey, AxisSet axes)
      : axes(axes), values(survey.kernel, survey.facts, analysis::axesIn(axes)) {}

  static int64_t countOf(const Survey& survey, AxisSet axes) {
    int64_t count = 1;
    for (const int axis : analysis::axesIn(axes)) {
      const LaunchExpr& extent = survey.kernel.axes[axis].extent;
      if (!extent.isConstant() || extent.value < 1 || extent.value > maxPoints / count) return maxPoints + 1;
      count *= extent.value;
    }
    return count;
  }
};

/// The reader's points that one store serves.
struct Piece {
  const Op* store;
  Points writer;
  std::vector<int> readers;
  std::vector<int> writers; ///< For each reader.
  std::vector<Polynomial> fitted;
};

class StagedRead {
public:
  StagedRead(Kernel& kernel, const Survey& survey, Builder& builder, const Op& load, const Writers& writers,
             Points reader, AxisSet within)
      : kernel_(kernel), survey_(survey), builder_(builder), load_(load), writers_(writers), reader_(std::move(reader)),
        within_(within), features_(survey.facts.polynomial(load.index()).atoms()) {}

  std::optional<ValueId> read() {
    if (!findPieces()) return std::nullopt;
    // Each piece sets the slopes that the next, smaller one leaves open.
    pieces_.sort([](const Piece& a, const Piece& b) { return a.readers.size() > b.readers.size(); });
    if (const auto constant = commonConstant()) return constant;
    if (pieces_.size() > maxPieces) return std::nullopt;
    if (pieces_.size() == 1 && !isPartial_) return valueOf(pieces_.front(), load_.predicate());
    // A first go finds the coordinates in which the pieces can be told apart.
    if (!std::ranges::all_of(pieces_, [&](Piece& piece) { return valueOf(piece, load_.predicate()).has_value(); }))
      return std::nullopt;
    return choose();
  }

private:
  /// Outside its piece an expression may leave its array, so its loads are masked there.
  std::optional<ValueId> choose() {
    std::vector<std::pair<ValueId, ValueId>> choices;
    ValueId isLeft = load_.predicate();
    for (Piece& piece : pieces_) {
      if (&piece == &pieces_.front() && !isPartial_) continue;
      const auto serves = conditionFor(piece);
      const auto value =
          serves ? valueOf(piece, builder_.apply(Opcode::And, {load_.predicate(), *serves})) : std::nullopt;
      if (!value) return std::nullopt;
      choices.emplace_back(*serves, *value);
      isLeft = builder_.apply(Opcode::And, {isLeft, builder_.apply(Opcode::Not, {*serves})});
    }
    auto result = isPartial_ ? choices.front().second : valueOf(pieces_.front(), isLeft);
    for (const auto& [serves, value] : choices)
      if (result) result = builder_.apply(Opcode::Select, {serves, value, *result});
    return result;
  }

  bool findPieces() {
    std::vector<std::pair<int, int64_t>> unserved = reader_.live;
    for (const Op* store : writers_.stores) {
      if (unserved.empty()) break;
      auto writer = store->code == Opcode::Store ? Points::of(survey_, *store, within_) : std::nullopt;
      const auto owners = writer ? ownersOf(*writer) : std::nullopt;
      if (!owners || (analysis::operandAxes(*store, survey_.axes) & survey_.loopAxes & ~writer->axes) != 0)
        return false;
      Piece piece{store, std::move(*writer)};
      std::erase_if(unserved, [&](const auto& point) {
        const auto owner = owners->find(point.second);
        if (owner == owners->end()) return false;
        piece.readers.push_back(point.first);
        piece.writers.push_back(owner->second);
        return true;
      });
      if (piece.readers.empty()) continue;
      if (!piece.writer.dataGuards.empty() && !maySkipGuards(piece)) return false;
      if (mayMissWriter(piece) && !(isOnlyTriedOnce(*store) && maySkipGuards(piece))) return false;
      pieces_.push_back(std::move(piece));
    }
    // A slot that nothing has written holds no value to keep, so any piece may serve it.
    isPartial_ = !unserved.empty();
    return !pieces_.empty() && (unserved.empty() || writers_.areAll);
  }

  /// A branch round both the store and the load may let the reader in and keep its writer out.
  bool mayMissWriter(const Piece& piece) const {
    const AxisSet control = survey_.controlOf(*piece.store) & piece.writer.axes & ~survey_.loopAxes;
    return std::ranges::any_of(analysis::axesIn(control), [&](int axis) {
      const auto agree = [&](int reader, int writer) {
        return reader_.values.coordinate(reader, axis) == piece.writer.values.coordinate(writer, axis);
      };
      return (reader_.axes & axisBit(axis)) == 0 || !std::ranges::equal(piece.readers, piece.writers, agree);
    });
  }

  /// A thread that is kept from the store has never run it: the branch stands outside all loops.
  bool isOnlyTriedOnce(const Op& store) const {
    const auto holdsStore = [&](const Op& op) {
      return anyWithin(op, [&](const Op& inner) { return &inner == &store; });
    };
    const auto parts = [&](const Op& op) {
      return !op.regions.empty() && (analysis::controlAxes(op, survey_.axes) & within_) != 0 && holdsStore(op);
    };
    return findOp(survey_.kernel.region, [&](const Op& op) { return isLoop(op.code) && anyWithin(op, parts); }) ==
           nullptr;
  }

  /// An array that was cleared an element at a time.
  std::optional<ValueId> commonConstant() const {
    const ValueId first = pieces_.front().store->operands[2];
    const auto storesIt = [&](const Piece& piece) { return piece.store->operands[2] == first; };
    return survey_.facts.constant(first) && std::ranges::all_of(pieces_, storesIt) ? std::optional(first)
                                                                                   : std::nullopt;
  }

  /// Of several threads that write one slot any may win, but one thread's points have an order.
  std::optional<std::map<int64_t, int>> ownersOf(Points& writer) const {
    std::map<int64_t, int> owners;
    for (const auto& [point, slot] : writer.live) {
      const auto [owner, isFirst] = owners.emplace(slot, point);
      const auto differs = [&](int axis) {
        return writer.values.coordinate(point, axis) != writer.values.coordinate(owner->second, axis);
      };
      if (!isFirst && (!writer.dataGuards.empty() ||
                       std::ranges::any_of(analysis::axesIn(writer.axes & survey_.loopAxes), differs)))
        return std::nullopt;
    }
    return owners;
  }

  /// Where the data keeps a store from running, its slots must hold nothing: it is their only writer, and no earlier
  /// iteration can have decided otherwise.
  bool maySkipGuards(const Piece& piece) const {
    std::set<int64_t> slots;
    for (const auto& [point, slot] : piece.writer.live) slots.insert(slot);
    const auto leavesSlots = [&](const Op* other) {
      if (other == piece.store) return true;
      const auto points = other->code == Opcode::Store ? Points::of(survey_, *other, within_) : std::nullopt;
      return points &&
             std::ranges::none_of(points->live, [&](const auto& point) { return slots.contains(point.second); });
    };
    const auto isSteady = [&](ValueId guard) {
      return writers_.loop == nullptr || !anyWithin(*writers_.loop, [&](const Op& op) {
               const auto feeds = [&](ValueId value) { return survey_.facts.isComputedFrom(guard, value); };
               return (!isPure(op.code) && std::ranges::any_of(op.results, feeds)) ||
                      std::ranges::any_of(op.regions, [&](const Region& nested) {
                        return std::ranges::any_of(nested.arguments, feeds);
                      });
             });
    };
    return writers_.areAll && std::ranges::all_of(writers_.stores, leavesSlots) &&
           std::ranges::all_of(piece.writer.dataGuards, isSteady);
  }

  Samples atReaders(const Polynomial& polynomial, const std::vector<int>& points) {
    return *sample(reader_.values, polynomial, points);
  }

  static std::optional<Samples> sample(ThreadValues& values, const Polynomial& polynomial,
                                       const std::vector<int>& points) {
    Samples sums(points.size());
    for (const auto& [monomial, coefficient] : polynomial.terms()) {
      Samples terms(points.size(), coefficient);
      for (const ValueId atom : monomial) {
        const auto* bits = values.of(atom);
        if (bits == nullptr) return std::nullopt;
        for (size_t at = 0; at < points.size(); ++at) terms[at] = asNumber(terms[at] * (*bits)[points[at]]);
      }
      for (size_t at = 0; at < points.size(); ++at) sums[at] = asNumber(sums[at] + terms[at]);
    }
    return sums;
  }

  /// A polynomial in the writer's position, as one in the reader's.
  std::optional<Polynomial> fit(Piece& piece, const Polynomial& position) {
    Samples target = *sample(piece.writer.values, position, piece.writers);
    const Polynomial shape = position - Polynomial(position.type(), position.constantTerm());
    const auto earlier = slopes_.find(shape);
    Polynomial fitted = earlier == slopes_.end() ? Polynomial() : earlier->second;
    const Samples known = atReaders(fitted, piece.readers);
    for (size_t at = 0; at < target.size(); ++at) target[at] -= known[at];
    std::vector<Samples> features;
    features.reserve(features_.size());
    for (const ValueId atom : features_)
      features.push_back(atReaders(Polynomial::atom(ScalarType::I32, atom), piece.readers));
    const auto coefficients = analysis::fitAffine(features, target);
    if (!coefficients) return std::nullopt;
    for (size_t at = 0; at < features_.size(); ++at) fitted.add({features_[at]}, (*coefficients)[at]);
    fitted.add({}, coefficients->back());
    slopes_.emplace(shape, fitted);
    piece.fitted.push_back(fitted);
    return fitted;
  }

  /// `(y0 + ty) * width + tx` is `width` times one position, plus another, plus what does not depend on the writer.
  std::optional<Polynomial> rewrite(Piece& piece, Reindexer& reindexer, const Polynomial& index) {
    std::map<Polynomial::Monomial, Polynomial> positions;
    bool hasPosition = false;
    for (const auto& [monomial, coefficient] : index.terms()) {
      Polynomial::Monomial own;
      Polynomial::Monomial others;
      for (const ValueId atom : monomial) (piece.writer.values.of(atom) != nullptr ? own : others).push_back(atom);
      hasPosition |= !own.empty();
      positions[others].add(own, coefficient);
    }
    if (!hasPosition) return std::nullopt;
    Polynomial sum;
    for (const auto& [others, position] : positions) {
      Polynomial factor;
      factor.add(others, 1);
      const auto moved = reindexer.ofAtoms(factor);
      const auto fitted = position.asConstant() ? position : fit(piece, position);
      if (!moved || !fitted) return std::nullopt;
      sum = sum + *moved * *fitted;
    }
    return sum;
  }

  std::optional<ValueId> valueOf(Piece& piece, ValueId guard) {
    const auto rule = [&](Reindexer& self, const Polynomial& index) { return rewrite(piece, self, index); };
    return Reindexer(kernel_, survey_, {piece.writer.axes, rule, reader_.axes, &builder_.region(), guard})
        .of(piece.store->operands[2]);
  }

  /// A box round the piece's readers, in any of the coordinates at hand, that keeps all other readers out.
  std::optional<ValueId> conditionFor(const Piece& piece) {
    const std::set<int> own(piece.readers.begin(), piece.readers.end());
    std::vector<int> strangers;
    for (const auto& [point, slot] : reader_.live)
      if (!own.contains(point)) strangers.push_back(point);
    std::vector<Polynomial> coordinates = piece.fitted;
    for (const ValueId atom : features_) coordinates.push_back(Polynomial::atom(ScalarType::I32, atom));
    coordinates.push_back(survey_.facts.polynomial(load_.index()));
    std::vector<ValueId> bounds;
    for (const Polynomial& coordinate : coordinates) {
      const auto [least, most] = std::ranges::minmax(atReaders(coordinate, piece.readers));
      for (const bool isUpper : {false, true}) {
        const Samples values = atReaders(coordinate, strangers);
        std::vector<int> left;
        for (size_t at = 0; at < strangers.size(); ++at)
          if (isUpper ? values[at] <= most : values[at] >= least) left.push_back(strangers[at]);
        if (left.size() == strangers.size()) continue;
        strangers = std::move(left);
        bounds.push_back(builder_.apply(
            isUpper ? Opcode::SLe : Opcode::SGe,
            {buildPolynomial(builder_, coordinate), builder_.integer(ScalarType::I32, isUpper ? most : least)}));
      }
    }
    return strangers.empty() ? std::optional(allOf(builder_, bounds)) : std::nullopt;
  }

  Kernel& kernel_;
  const Survey& survey_;
  Builder& builder_;
  const Op& load_;
  const Writers& writers_;
  Points reader_;
  AxisSet within_;
  std::vector<ValueId> features_; ///< What the reader's index is made of.
  std::list<Piece> pieces_;
  std::map<Polynomial, Polynomial> slopes_;
  bool isPartial_ = false;
};

} // namespace

std::optional<ValueId> readStaged(Kernel& kernel, const Survey& survey, Builder& builder, const Op& load,
                                  const Writers& writers) {
  const bool isShared = accessesSpace(kernel, load, MemorySpace::Shared);
  const AxisSet within = survey.loopAxes | (isShared ? survey.kernel.axesOfKind(Axis::Kind::Thread) : 0);
  auto reader = Points::of(survey, load, within);
  if (!reader) return std::nullopt;
  return StagedRead(kernel, survey, builder, load, writers, std::move(*reader), within).read();
}

std::optional<std::set<int64_t>> slotsOf(const Survey& survey, const Op& access) {
  const auto points = Points::of(survey, access, survey.loopAxes | survey.kernel.axesOfKind(Axis::Kind::Thread));
  if (!points) return std::nullopt;
  std::set<int64_t> slots;
  for (const auto& [point, slot] : points->live) slots.insert(slot);
  return slots;
}

} // namespace tilescope::lift
