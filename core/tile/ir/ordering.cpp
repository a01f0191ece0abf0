#include "core/tile/ir/ordering.h"

#include "core/tile/ir/op_views.h"
#include <algorithm>
#include <fmt/core.h>

namespace tilescope::tile {
namespace {

/// The strongest access to an array since the last sync, on any path.
enum class Pending : uint8_t { None, Read, Write };
using State = std::vector<Pending>;

State joined(State state, const State& other) {
  for (size_t at = 0; at < state.size(); ++at) state[at] = std::max(state[at], other[at]);
  return state;
}

class OrderingChecker {
public:
  explicit OrderingChecker(const Program& program) : program_(program) {}

  std::optional<std::string> check() {
    State state(program_.arguments.size(), Pending::None);
    run(program_.region, state, false);
    return error_;
  }

private:
  /// Leaves in `state` what holds at the region's end, and returns what holds at its exit_unless.
  State run(const Region& region, State& state, bool insideFor) {
    State atExit;
    for (const Op& op : region.ops) {
      if (op.code == Opcode::Sync) {
        std::ranges::fill(state, Pending::None);
      } else if (op.code == Opcode::ExitUnless) {
        atExit = state;
      } else if (op.code == Opcode::If) {
        State otherwise = state;
        run(BranchView(op).arm(true), state, insideFor);
        run(BranchView(op).arm(false), otherwise, insideFor);
        state = joined(state, otherwise);
      } else if (!op.regions.empty()) {
        state = runLoop(op, state, insideFor || op.code == Opcode::For);
      } else if (accessesArray(op.code) && program_.arguments[op.target].ordered) {
        access(op, state[op.target], insideFor);
      }
    }
    return atExit;
  }

  State runLoop(const Op& loop, State atHead, bool insideFor) {
    while (true) {
      State atEnd = atHead;
      const State atExit = run(LoopView(loop).body(), atEnd, insideFor);
      atEnd = joined(atEnd, atHead);
      if (atEnd == atHead) return loop.code == Opcode::For ? atHead : atExit;
      atHead = atEnd;
    }
  }

  void access(const Op& op, Pending& pending, bool insideFor) {
    const Pending kind = writesArray(op.code) ? Pending::Write : Pending::Read;
    if (accessesTile(op.code))
      fail(op, "it is not a gather, scatter or atomic");
    else if (program_.typeOf(ElementAccessView(op).index()).shape != Shape{{program_.lanes}})
      fail(op, "its index is not the flat tile of all lanes");
    else if (insideFor)
      fail(op, "it stands in a `for`");
    else if (pending != Pending::None && std::max(pending, kind) == Pending::Write)
      fail(op, "no sync separates it from an earlier access");
    pending = std::max(pending, kind);
  }

  void fail(const Op& op, std::string_view reason) {
    if (error_) return;
    error_ = fmt::format("{} of the ordered array {} (line {}): {}", info(op.code).name,
                         program_.arguments[op.target].name, userRange(op.origins).line, reason);
  }

  const Program& program_;
  std::optional<std::string> error_;
};

} // namespace

std::optional<std::string> orderingError(const Program& program) { return OrderingChecker(program).check(); }

} // namespace tilescope::tile
