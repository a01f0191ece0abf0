#include "core/tile/legalise/rewrites.h"

#include "core/base/walk.h"

#include "core/base/control_views.h"
#include <algorithm>
#include <map>

namespace tilescope::tile {
namespace {

/// The ordered arrays accessed since the last sync, and whether one of the accesses wrote.
using Pending = std::map<int, bool>;

void merge(Pending& into, const Pending& from) {
  for (const auto& [array, written] : from) into[array] |= written;
}

class SyncInserter {
public:
  explicit SyncInserter(Program& program) : program_(program) {}

  /// Leaves in `pending` what is pending at the region's end, and in `atExit` what is at its exit_unless.
  void visit(Region& region, Pending& pending, Pending* atExit = nullptr) {
    for (size_t at = 0; at < region.ops.size(); ++at) {
      if (readsPendingInEachIteration(region.ops[at], pending))
        region.ops.insert(region.ops.begin() + static_cast<ptrdiff_t>(at), sync(region.ops[at].origins));
      Op& op = region.ops[at];
      if (op.code == Opcode::Sync) pending.clear();
      if (op.code == Opcode::ExitUnless && atExit != nullptr) *atExit = pending;
      if (op.code == Opcode::If) {
        Pending otherwise = pending;
        visit(BranchView(op).arm(true), pending);
        visit(BranchView(op).arm(false), otherwise);
        merge(pending, otherwise);
      } else if (!op.regions.empty()) {
        visitLoop(op, pending);
      } else if (isOrdered(op)) {
        const auto [array, writes] = std::pair(op.target, writesArray(op.code));
        if (const auto found = pending.find(array); found != pending.end() && (writes || found->second)) {
          region.ops.insert(region.ops.begin() + static_cast<ptrdiff_t>(at++), sync(op.origins));
          pending.clear();
        }
        pending[array] |= writes;
      }
    }
  }

private:
  bool isOrdered(const Op& op) const { return accessesArray(op.code) && program_.arguments[op.target].ordered; }

  /// One sync before such a loop saves one in each iteration.
  bool readsPendingInEachIteration(const Op& loop, const Pending& pending) const {
    const auto writes = [&](const Op& op) { return isOrdered(op) && writesArray(op.code); };
    const auto waits = [&](const Op& op) {
      return isOrdered(op) && pending.contains(op.target) && pending.at(op.target);
    };
    return loop.code == Opcode::While && anyWithin(loop, waits) && !anyWithin(loop, writes);
  }

  void visitLoop(Op& loop, Pending& pending) {
    if (!anyWithin(loop, [&](const Op& op) { return isOrdered(op); })) return;
    Pending atTop = pending;
    for (bool grew = true; grew;) {
      Pending atEnd = atTop;
      visit(loop.regions.front(), atEnd, &pending);
      merge(atEnd, atTop);
      grew = atEnd != atTop;
      atTop = std::move(atEnd);
    }
  }

  Op sync(const Origins& origins) {
    std::vector<Argument>& arguments = program_.arguments;
    if (arguments.back().kind != Argument::Kind::Gate)
      arguments.push_back({.name = "gate", .kind = Argument::Kind::Gate});
    return {.code = Opcode::Sync, .origins = origins, .target = static_cast<int>(arguments.size() - 1)};
  }

  Program& program_;
};

} // namespace

void insertSyncs(Program& program) {
  Pending pending;
  SyncInserter(program).visit(program.region, pending);
}

} // namespace tilescope::tile
