#include "core/sim/tile/tile_simulator.h"

#include "core/sim/launch/printed.h"
#include "core/sim/tile/fuse_products.h"
#include "core/sim/tile/run_sequence.h"
#include "core/sim/tile/substitutes.h"
#include "core/sim/tile/tile_audit.h"
#include "core/sim/tile/tile_evaluator.h"
#include "core/sim/tile/tile_observer.h"
#include "core/tile/ir/folding.h"

#include "core/tile/ir/bounds_checks.h"
#include "core/tile/ir/op_views.h"
#include <algorithm>
#include <cmath>
#include <cstring>
#include <fmt/format.h>

namespace tilescope::sim {
namespace {

using tile::Op;
using tile::Opcode;
using tile::ValueId;
using tiles::BoundArgument;
using tiles::Elements;
using tiles::undefined;
using tiles::withLineOf;

/// What all bodies share while a launch runs.
struct Machine {
  const tile::Program& program;
  tiles::BoundLaunch launch;
  const AuditOptions& options;
  Printed& printed;
  AuditedRun& found;
  TileObserver* observer = nullptr;
  std::optional<tiles::WriteAudit> audit;
  std::vector<bool> isFolded; ///< For each value of the program, in an audit.
  Dim3 block{};

  void spend(int64_t steps) {
    found.steps += steps;
    if (found.steps > options.maxSteps)
      throw TileFailure{TileFailure::Kind::TooLong, "the tile program takes too many steps"};
    if (options.stop.stop_requested()) throw TileFailure{TileFailure::Kind::Stopped, "stopped"};
  }
};

class Interpreter : public tiles::Evaluator {
public:
  explicit Interpreter(Machine& machine) : Evaluator(machine.program, machine.launch), machine_(machine) {}

  /// Returns the op that ended it: its yield, or an exit_unless.
  const Op& run(const tile::Region& region) {
    for (const Op& op : region.ops) {
      if (op.code == Opcode::ExitUnless && values_[op.operands[0]][0] == 0) return op;
      execute(op);
    }
    return region.ops.back();
  }

private:
  using Values = std::span<const ValueId>;

  void assign(Values targets, Values sources) {
    std::vector<Elements> copies;
    for (const ValueId source : sources) copies.push_back(values_[source]);
    for (size_t at = 0; at < targets.size(); ++at) {
      machine_.spend(std::ssize(copies[at]));
      values_[targets[at]] = std::move(copies[at]);
    }
  }

  void execute(const Op& op) {
    if (tile::isPure(op.code)) {
      machine_.spend(stepsOf(op));
      compute(op, machine_.block);
      if (machine_.audit && machine_.isFolded[op.result()]) auditFold(op);
      return;
    }
    machine_.spend(1);
    if (machine_.audit && tile::writesArray(op.code)) machine_.audit->beginOp(op);
    switch (op.code) {
    case Opcode::Load:
    case Opcode::Store: return transferTile(op);
    case Opcode::If: return runIf(op);
    case Opcode::While: return runWhile(op);
    case Opcode::For: return runFor(op);
    case Opcode::Print: return print(op);
    case Opcode::Assert:
      if (std::ranges::count(values_[op.operands[0]], 0) != 0)
        throw TileFailure{TileFailure::Kind::Trapped, withLineOf(op, op.text)};
      return;
    default:
      if (tile::accessesArray(op.code)) accessElements(op);
    }
  }

  void print(const Op& op) {
    Elements integers;
    for (const ValueId operand : op.operands)
      if (isInteger(body_.typeOf(operand).dtype.scalar)) integers.push_back(values_[operand][0]);
    notePrint(machine_.printed, op.text, integers);
  }

  void auditFold(const Op& op) {
    if (op.code != Opcode::Add && op.code != Opcode::Sub && op.code != Opcode::Mul) return;
    const int64_t a = integer(op.operands[0]), b = integer(op.operands[1]);
    const int64_t exact = op.code == Opcode::Add ? a + b : op.code == Opcode::Sub ? a - b : a * b;
    if (exact != integer(op.result()) && machine_.found.oversizedFold.empty())
      machine_.found.oversizedFold = withLineOf(op, fmt::format("the constant {} does not fit in an int32", exact));
  }

  /// Writes one lane's element.
  void write(const Op& op, int64_t offset, uint8_t* element, uint64_t bits, size_t bytes) {
    using Conflict = tiles::WriteAudit::Conflict;
    if (machine_.audit)
      if (const Conflict conflict = machine_.audit->write(offset, std::memcmp(element, &bits, bytes) != 0);
          conflict != Conflict::None)
        undefined(op, fmt::format("two {} write different values to {}",
                                  conflict == Conflict::Lanes ? "lanes" : "blocks", elementName(op, offset)));
    std::memcpy(element, &bits, bytes);
  }

  /// What a live lane gets from outside its array. An atomic is masked by the least index, and a gather by any below 0.
  uint64_t stray(const Op& op, int64_t index, size_t lane) {
    const ScalarType type = machine_.program.arguments[op.target].dtype.scalar;
    if (op.code != Opcode::Gather) {
      const int64_t least = machine_.program.arguments[op.target].isWide ? INT64_MIN : INT32_MIN;
      if (machine_.audit && (op.code == Opcode::Scatter || index != least))
        undefined(op, fmt::format("it writes {}, which is out of bounds", elementName(op, index)));
      return tiles::garbage(type, lane);
    }
    if (!checksBounds(op)) undefined(op, fmt::format("it reads {}, which is out of bounds", elementName(op, index)));
    if (!machine_.audit || index < 0) return 0;
    if (machine_.found.strayRead.empty())
      machine_.found.strayRead =
          withLineOf(op, fmt::format("reads {}, which is out of bounds", elementName(op, index)));
    return isFloat(type) ? encodeFloat(type, NAN) : tiles::garbage(type, index);
  }

  void report(const Op& op, ValueId tile, std::vector<int64_t> offsets) {
    const BoundArgument& array = machine_.launch.arguments[op.target];
    const tile::Argument& argument = machine_.program.arguments[op.target];
    const int64_t ofOneCopy = array.original != nullptr ? array.shape[0] / tiles::simulatedCopies : INT64_MAX;
    for (int64_t& offset : offsets)
      if (offset >= 0) offset = array.offset + offset % ofOneCopy;
    machine_.observer->seeAccess({op, argument, array.strides, shapeOf(tile), offsets});
  }

  void transferTile(const Op& op) {
    const tile::TileAccessView access(op);
    const bool stores = access.stores();
    const ValueId tile = access.tile();
    machine_.spend(static_cast<int64_t>(sizeOf(tile)));
    const std::vector<int64_t> offsets = tileOffsets(op);
    if (machine_.observer != nullptr) report(op, tile, offsets);
    const ScalarType type = body_.typeOf(tile).dtype.scalar;
    const int bytes = byteSize(type);
    uint8_t* const data = machine_.launch.arguments[op.target].data;
    if (!stores) values_[tile].assign(offsets.size(), 0);
    uint64_t* element = values_[tile].data();
    for (const int64_t offset : offsets) {
      if (offset >= 0 && stores)
        write(op, offset, data + offset * bytes, *element, bytes);
      else if (offset >= 0)
        std::memcpy(element, data + offset * bytes, bytes);
      else if (!stores && op.padding == tile::Padding::Undetermined)
        *element = tiles::garbage(type, element - values_[tile].data());
      ++element;
    }
  }

  /// A gather, scatter or atomic, lane by lane.
  void accessElements(const Op& op) {
    const BoundArgument& array = machine_.launch.arguments[op.target];
    const tile::DType dtype = machine_.program.arguments[op.target].dtype;
    const int64_t bytes = byteSize(dtype.scalar), step = array.strides[0] * bytes, extent = array.shape[0];
    const tile::ElementAccessView access(op);
    const ValueId index = access.index();
    const size_t lanes = values_[index].size();
    machine_.spend(static_cast<int64_t>(lanes));
    const bool masked = access.mask().has_value();
    const uint64_t* const indices = values_[index].data();
    const uint64_t* const mask = masked ? spread(op, op.operands.size() - 1, index) : nullptr;
    const uint64_t* const value = op.code == Opcode::Gather ? nullptr : spread(op, 1, index);
    const uint64_t* const desired = op.code == Opcode::AtomicCas ? spread(op, 2, index) : nullptr;
    const bool isWide = body_.typeOf(index).dtype.scalar == ScalarType::I64;
    Elements result(lanes);
    uint64_t* const old = result.data();
    std::vector<int64_t> offsets(machine_.observer != nullptr ? lanes : 0, -1);
    for (size_t lane = 0; lane < lanes; ++lane) {
      const int64_t at = isWide ? static_cast<int64_t>(indices[lane]) : static_cast<int32_t>(indices[lane]);
      if (masked && mask[lane] == 0) continue;
      if (at < 0 || at >= extent) {
        old[lane] = stray(op, at, lane);
        continue;
      }
      if (!offsets.empty()) offsets[lane] = at * array.strides[0];
      uint8_t* const element = array.data + at * step;
      std::memcpy(&old[lane], element, bytes);
      if (value == nullptr) continue;
      uint64_t next = value[lane];
      if (desired != nullptr) next = old[lane] == next ? desired[lane] : old[lane];
      if (op.code == Opcode::Atomic) tiles::Elementwise{op.combiner, dtype, dtype}.apply(&old[lane], &next, &next, 1);
      write(op, at, element, next, bytes);
    }
    if (!offsets.empty()) report(op, index, std::move(offsets));
    if (!op.results.empty()) values_[op.result()] = std::move(result);
  }

  void runIf(const Op& op) {
    const BranchView branch(op);
    assign(op.results, run(branch.arm(values_[branch.condition()][0] != 0)).operands);
  }

  void runWhile(const Op& op) {
    const LoopView loop(op);
    assign(loop.carried(), loop.initial());
    while (run(loop.body()).code != Opcode::ExitUnless) assign(loop.carried(), loop.next());
    assign(op.results, loop.leaving());
  }

  void runFor(const Op& op) {
    const LoopView loop(op);
    const ScalarType type = body_.typeOf(loop.counter()).dtype.scalar;
    const int64_t end = integer(loop.end()), step = integer(loop.step());
    assign(loop.carried(), loop.initial());
    for (int64_t counter = integer(loop.start()); counter < end; counter += step) {
      if (step <= 0) undefined(op, "the step of a `for` loop is not positive");
      if (LaunchInteger{counter} + step >= LaunchInteger{1} << (bitWidth(type) - 1))
        undefined(op, "the counter of a `for` loop overflows");
      values_[loop.counter()] = {truncateBits(type, counter)};
      assign(loop.carried(), run(loop.body()).operands);
    }
    assign(op.results, loop.carried());
  }

  Machine& machine_;
};

AuditedRun runProgram(const tile::Program& general, Launch& launch, const AuditOptions& options, bool audits,
                      TileObserver* observer = nullptr) {
  if (general.sequence)
    return tiles::runSequence(general, launch, options, [&](const tile::Program& phase, const AuditOptions& left) {
      return runProgram(phase, launch, left, audits, observer);
    });
  AuditedRun run;
  try {
    tile::Program program = tiles::programFor(general, launch);
    if (options.fusesProducts) fuseProducts(program);
    for (const tile::Program* each = &general; each->fallback != program.fallback; each = each->fallback.get())
      ++run.fallbacksTaken;
    Machine machine{program, tiles::bindArguments(program, launch), options, launch.printed, run, observer};
    if (audits) {
      machine.audit.emplace(program.arguments.size());
      machine.isFolded = tile::findFolding(program, program.arguments).foldsExactly;
    }
    Interpreter kernel(machine);
    const Dim3& grid = machine.launch.grid;
    if (observer != nullptr) observer->seeLaunch(program, grid);
    for (int64_t turn = 0; turn < volume(grid); ++turn) {
      const int64_t block = options.reversesBlocks ? volume(grid) - 1 - turn : turn;
      machine.block = {block % grid[0], block / grid[0] % grid[1], block / grid[0] / grid[1]};
      if (audits) machine.audit->beginBlock();
      if (observer != nullptr) observer->seeBlock(machine.block);
      kernel.run(program.region);
    }
    tiles::addUpCopies(program, machine.launch);
  } catch (const TileFailure& failure) {
    run.failure = failure;
  }
  return run;
}

} // namespace

tl::expected<void, TileFailure> runTiles(const tile::Program& program, Launch& launch, int64_t maxSteps,
                                         const std::stop_token& stop) {
  AuditedRun run = runProgram(program, launch, {.maxSteps = maxSteps, .stop = stop}, false);
  if (run.failure) return tl::unexpected(std::move(*run.failure));
  return {};
}

std::optional<TileFailure> observeTiles(const tile::Program& program, Launch& launch, TileObserver& observer,
                                        const AuditOptions& options) {
  return runProgram(program, launch, options, false, &observer).failure;
}

AuditedRun auditTiles(const tile::Program& program, Launch& launch, const AuditOptions& options) {
  return runProgram(program, launch, options, true);
}

} // namespace tilescope::sim
