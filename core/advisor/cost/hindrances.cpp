#include "core/advisor/cost/hindrances.h"

#include "core/base/control_views.h"
#include "core/base/walk.h"

#include <algorithm>
#include <fmt/format.h>

namespace tilescope::advisor {
namespace {

using tile::Op;
using tile::Opcode;

/// For each request. A vector of 16 bytes takes 4.
constexpr double uncoalescedLines = 8;

/// The accesses that pass a test.
struct Share {
  const Op* busiest = nullptr;
  double ofRequests = 0;

  bool isLarge() const { return ofRequests >= 0.25; }
};

template <class Test>
Share shareOf(const tile::Program& program, const TileSample& sample, Test test) {
  Share share;
  double all = 0, most = 0;
  walk(program.region, [&](const Op& op) {
    const auto found = sample.ops.find(&op);
    if (found == sample.ops.end() || found->second.requests == 0) return;
    const double requests = found->second.requests;
    all += requests;
    if (!test(op)) return;
    share.ofRequests += requests;
    if (requests > most) std::tie(most, share.busiest) = std::pair(requests, &op);
  });
  if (all > 0) share.ofRequests /= all;
  return share;
}

/// Whether the access is in a loop that runs until a whole tile is done.
bool isInRaggedLoop(const tile::Program& program, const Op& access) {
  bool isInside = false;
  walk(program.region, [&](const Op& op) {
    isInside |= op.code == Opcode::While && anyWithin(op, [&](const Op& inner) { return &inner == &access; }) &&
                std::ranges::count(LoopView(op).beforeExit(), Opcode::Reduce, &Op::code) > 0;
  });
  return isInside;
}

} // namespace

std::optional<Hindrance> findHindrance(const tile::Program& program, const TileSample& sample, const TileWork& work,
                                       const TileCost& cost) {
  const auto isScratch = [&](const Op& op) {
    return program.arguments[op.target].kind == tile::Argument::Kind::Scratch;
  };
  const auto at = [&](const Share& share, std::string_view format) {
    return Hindrance{userRange(share.busiest->origins),
                     fmt::format(fmt::runtime(format), program.arguments[share.busiest->target].name)};
  };
  const Share atomics =
      shareOf(program, sample, [&](const Op& op) { return isScratch(op) && tile::isAtomic(op.code); });
  if (atomics.busiest != nullptr && cost.prediction.limitedBy == "atomics")
    return at(atomics, "cuTile has no shared memory, so the atomics on '{}' go to global memory");
  if (const Share scratch = shareOf(program, sample, isScratch); scratch.isLarge())
    return at(scratch, work.syncs > 0 ? "cuTile has no shared memory, so '{}' passes between threads through global "
                                        "memory, with a barrier at each step"
                                      : "a tile cannot be indexed at run time, so '{}' is kept in global memory");
  const Traffic& traffic = sample.traffic;
  if (cost.prediction.limitedBy == "L1 and shared memory" &&
      traffic.lines > uncoalescedLines * (work.gathers + work.vectors))
    return Hindrance{{},
                     "the lanes of its tiles access addresses that are far apart, so the accesses are not coalesced"};
  if (cost.spilledShare() > 0)
    return Hindrance{{},
                     fmt::format("its tiles need about {} registers per thread, and spill beyond {}", cost.registers,
                                 cost.registerLimit)};
  if (const Share ragged = shareOf(program, sample, [&](const Op& op) { return isInRaggedLoop(program, op); });
      ragged.isLarge())
    return at(ragged, "the loop that accesses '{}' runs until the slowest lane of a whole tile is done");
  if (const Share ordered = shareOf(
          program, sample, [&](const Op& op) { return program.arguments[op.target].ordered && !isScratch(op); });
      ordered.isLarge() && work.syncs > 0)
    return at(ordered, "threads depend on each other's writes to '{}', so each access to it waits at a barrier");
  if (work.moved > work.floats / 4 && work.moved > work.gathers + work.vectors)
    return Hindrance{{}, "its elements are exchanged between lanes, which cuTile does by copying whole tiles"};
  return std::nullopt;
}

} // namespace tilescope::advisor
