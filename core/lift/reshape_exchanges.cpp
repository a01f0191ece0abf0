#include "core/analysis/axes.h"
#include "core/analysis/bit_map.h"
#include "core/analysis/thread_values.h"
#include "core/lift/passes.h"
#include "core/prepare/passes.h"
#include "core/rewrite/axis_edits.h"
#include "core/rewrite/survey.h"

#include <algorithm>
#include <bit>
#include <numeric>

// The steps of an FFT or a sorting network. Each slot of shared memory is followed to the value and thread that wrote
// it, and a read becomes an `at` whose position only moves the bits of the thread's number about.

namespace tilescope::lift {
namespace {

using namespace rewrite;
using namespace simt;
using analysis::BitMap;
using analysis::LaneRead;

/// cuTile's compiler takes seconds for this many.
constexpr int maxExchanges = 256;

/// The threads that read one value, each with the thread that computed it as its position.
struct Source {
  ValueId value;
  std::vector<LaneRead> reads;

  /// The bits in which all lanes, or all positions, agree.
  int steadyBits(int LaneRead::* part) const {
    int varying = 0;
    for (const LaneRead& read : reads) varying |= read.*part ^ reads.front().*part;
    return ~varying;
  }
};

/// The steady bits that tell two sources apart.
int partingBits(const Source& a, const Source& b, int LaneRead::* part) {
  return a.steadyBits(part) & b.steadyBits(part) & (a.reads.front().*part ^ b.reads.front().*part);
}

class ReadBuilder {
public:
  ReadBuilder(Builder& builder, int axis, int threads) : builder_(builder), axis_(axis), threads_(threads) {}

  std::optional<ValueId> read(std::vector<Source> sources) {
    while (mergeTwo(sources)) {
    }
    std::ranges::sort(sources, {}, [](const Source& source) { return source.reads.front().lane; });
    if (const auto value = readStacked(sources)) return value;
    for (int bit = 1; bit < threads_ && sources.size() > 1; bit *= 2) {
      std::array<std::vector<Source>, 2> sides;
      const auto isSteady = [&](const Source& source) { return (source.steadyBits(&LaneRead::lane) & bit) != 0; };
      for (const Source& source : sources) sides.at((source.reads.front().lane & bit) != 0 ? 1 : 0).push_back(source);
      if (!std::ranges::all_of(sources, isSteady) || sides[0].empty() || sides[1].empty()) continue;
      const auto clear = read(sides[0]);
      const auto set = clear ? read(sides[1]) : std::nullopt;
      return set ? std::optional(choose(bit, *set, *clear)) : std::nullopt;
    }
    return std::nullopt;
  }

private:
  ValueId number(int value) { return builder_.integer(ScalarType::I32, value); }

  ValueId choose(int bit, ValueId set, ValueId clear) {
    const ValueId masked = builder_.apply(Opcode::And, {builder_.index(axis_), number(bit)});
    return builder_.apply(Opcode::Select, {builder_.apply(Opcode::Ne, {masked, number(0)}), set, clear});
  }

  /// Values that different threads hold can be one, as the two directions of a sorting step are.
  bool mergeTwo(std::vector<Source>& sources) {
    for (auto first = sources.begin(); first != sources.end(); ++first)
      for (auto second = first + 1; second != sources.end(); ++second) {
        const int parting = partingBits(*first, *second, &LaneRead::position);
        if (parting == 0 || std::popcount(static_cast<unsigned>(partingBits(*first, *second, &LaneRead::lane))) > 1)
          continue;
        const int bit = parting & -parting;
        const bool isSet = (first->reads.front().position & bit) != 0;
        first->value = isSet ? choose(bit, first->value, second->value) : choose(bit, second->value, first->value);
        first->reads.insert(first->reads.end(), second->reads.begin(), second->reads.end());
        std::ranges::sort(first->reads, {}, &LaneRead::lane);
        sources.erase(second);
        return true;
      }
    return false;
  }

  std::optional<ValueId> readStacked(const std::vector<Source>& sources) {
    if (!std::has_single_bit(sources.size())) return std::nullopt;
    std::vector<ValueId> operands;
    std::vector<LaneRead> reads;
    for (const Source& source : sources) {
      for (const LaneRead& read : source.reads)
        reads.push_back({read.lane, static_cast<int>(operands.size()) * threads_ + read.position});
      operands.push_back(source.value);
    }
    if (std::ranges::all_of(reads, [](const LaneRead& read) { return read.lane == read.position; }))
      return operands.front();
    const auto map = analysis::fitBits(reads, threads_, threads_ * static_cast<int>(sources.size()));
    if (!map) return std::nullopt;
    operands.insert(operands.begin() + 1, positionOf(*map));
    return builder_.append({.code = Opcode::At, .operands = operands, .axes = axisBit(axis_)},
                           builder_.typeOf(operands.front()));
  }

  ValueId positionOf(const BitMap& map) {
    std::map<int, int> byShift;
    int flipped = 0;
    for (int bit = 0; bit < std::ssize(map); ++bit) {
      flipped |= map[bit].isSet ? 1 << bit : 0;
      if (map[bit].from >= 0) byShift[bit - map[bit].from] |= 1 << map[bit].from;
    }
    ValueId position = number(flipped);
    for (const auto& [shift, mask] : byShift) {
      const ValueId part = builder_.apply(Opcode::And, {builder_.index(axis_), number(mask)});
      const ValueId moved = builder_.apply(shift < 0 ? Opcode::AShr : Opcode::Shl, {part, number(std::abs(shift))});
      position = builder_.apply(Opcode::Xor, {position, moved});
    }
    return position;
  }

  Builder& builder_;
  int axis_;
  int threads_;
};

/// Runs the accesses to shared memory in lockstep. They all stand in one region.
class SlotFollower {
public:
  explicit SlotFollower(const Survey& survey) : survey_(survey), threads_(survey.kernel, survey.facts) {}

  Replacement follow(Builder& builder, const Op& op) {
    const auto* index = threads_.of(op.index());
    if (index == nullptr || isAtomic(op.code)) return std::nullopt;
    std::vector<int> live;
    const std::vector<ValueId> dataGuards = findLive(op, live);
    if (op.code == Opcode::Load) {
      const auto value = read(builder, op, live);
      if (!value) return std::nullopt;
      const ValueId zero = builder.constant(builder.typeOf(*value), 0);
      return std::vector{builder.apply(Opcode::Select, {op.predicate(), *value, zero})};
    }
    ValueId value = op.operands[2];
    if (!dataGuards.empty()) {
      const auto old = read(builder, op, live);
      if (!old) return std::nullopt;
      value = builder.apply(Opcode::Select, {allOf(builder, dataGuards), value, *old});
    }
    std::set<uint64_t> written;
    for (const int thread : live) {
      // The data would pick the writer.
      if (!written.insert((*index)[thread]).second && !dataGuards.empty()) return std::nullopt;
      slots_[{op.target, (*index)[thread]}] = {value, thread};
    }
    return Replacement(std::in_place);
  }

  /// Some step left most threads idle, as the last ones of a tree do.
  bool narrows = false;

private:
  /// Gives the guards that the position does not decide.
  std::vector<ValueId> findLive(const Op& op, std::vector<int>& live) {
    live.resize(threads_.threadCount());
    std::iota(live.begin(), live.end(), 0);
    std::vector<ValueId> dataGuards;
    for (const ValueId guard : survey_.facts.conjuncts(op.predicate()))
      if (const auto* holds = threads_.of(guard))
        std::erase_if(live, [&](int thread) { return (*holds)[thread] == 0; });
      else
        dataGuards.push_back(guard);
    constexpr int fewestBusy = 8;
    narrows |= op.code == Opcode::Store && fewestBusy * std::ssize(live) < threads_.threadCount();
    return dataGuards;
  }

  /// A slot that nothing has written holds no value to keep.
  std::optional<ValueId> read(Builder& builder, const Op& access, const std::vector<int>& live) {
    const std::vector<uint64_t>& index = *threads_.of(access.index());
    std::vector<Source> sources;
    for (const int thread : live) {
      const auto slot = slots_.find({access.target, index[thread]});
      if (slot == slots_.end()) continue;
      const auto [value, writer] = slot->second;
      auto source = std::ranges::find(sources, value, &Source::value);
      if (source == sources.end()) source = sources.insert(source, {value});
      source->reads.push_back({thread, survey_.facts.constant(value) ? thread : writer});
    }
    if (sources.empty()) return builder.constant(survey_.kernel.accessType(access), 0);
    return ReadBuilder(builder, threads_.axes().front(), threads_.threadCount()).read(std::move(sources));
  }

  const Survey& survey_;
  analysis::ThreadValues threads_;
  std::map<std::pair<int, uint64_t>, std::pair<ValueId, int>> slots_; ///< By buffer and index: a value and its thread.
};

/// Whether each shared array is used in one region that all threads run, and that no loop takes it round.
bool isStraight(const Survey& survey) {
  const AxisSet threads = survey.kernel.axesOfKind(Axis::Kind::Thread);
  std::map<int, const Region*> homes;
  const auto visit = [&](const auto& self, const Region& region, bool isOpen) -> bool {
    return std::ranges::all_of(region.ops, [&](const Op& op) {
      if (accessesSpace(survey.kernel, op, MemorySpace::Shared))
        return isOpen && homes.emplace(op.target, &region).first->second == &region;
      return std::ranges::all_of(op.regions, [&](const Region& nested) {
        return self(self, nested, isOpen && op.code == Opcode::If && !survey.variesAlong(op.operands[0], threads));
      });
    });
  };
  return visit(visit, survey.kernel.region, true);
}

} // namespace

Outcome reshapeExchanges(Kernel& kernel) {
  // Reductions already name the thread axes as they are.
  const bool hasOneAxis = analysis::threadAxesInOrder(kernel).size() == 1;
  if (!hasRoomForAxes(kernel, 3) ||
      (!hasOneAxis && findOp(kernel.region, [](const Op& op) { return op.axes != 0; }) != nullptr))
    return {};
  Kernel trial = kernel;
  prepare::unrollLoops(trial, isExchange);
  predicateBranches(trial);
  prepare::flattenThreads(trial);
  simplify(trial);
  const Survey survey(trial);
  const auto threads = static_cast<uint64_t>(trial.axes[analysis::threadAxesInOrder(trial).front()].extent.value);
  if (!std::has_single_bit(threads) || !isStraight(survey)) return {};
  SlotFollower follower(survey);
  bool failed = false;
  editOps(trial, survey, [&](Builder& builder, const Op& op) -> Replacement {
    if (failed || !accessesSpace(trial, op, MemorySpace::Shared)) return std::nullopt;
    Replacement values = follower.follow(builder, op);
    failed = !values;
    return values;
  });
  if (failed) return {};
  simplify(trial);
  dropNeedlessGuards(trial);
  int exchanges = 0;
  walk(trial.region, [&](const Op& op) { exchanges += op.code == Opcode::At ? 1 : 0; });
  if (exchanges > maxExchanges) return {};
  kernel = std::move(trial);
  return {true, counted(exchanges, "exchange") + " between threads became reshapes", follower.narrows};
}

} // namespace tilescope::lift
