#include "core/graph/covers.h"

#include "core/base/walk.h"
#include "core/graph/tile_text.h"
#include "core/sim/tile/tile_launcher.h"

#include <algorithm>

namespace tilescope::graph {
namespace {

using namespace tile;

/// For each value, whether it changes from one iteration of a loop to the next.
std::vector<bool> loopVarying(const Program& program) {
  std::vector<bool> varies(program.values.size());
  walk(program.region, [&](const Op& op) {
    const bool isFed = std::ranges::any_of(op.operands, [&](ValueId operand) { return varies[operand]; });
    for (const ValueId result : op.results) varies[result] = isFed;
    for (const Region& nested : op.regions)
      for (const ValueId argument : nested.arguments) varies[argument] = true;
  });
  return varies;
}

} // namespace

std::vector<Cover> coversOf(const Program& general, const sim::Launch& launch) {
  sim::Launch sizes{launch.grid, launch.block, launch.sharedBytes};
  for (const sim::Argument& argument : launch.arguments) sizes.arguments.push_back({argument.bits});
  const Program program = sim::tiles::programFor(general, sizes);
  const std::vector<bool> varies = loopVarying(program);
  std::vector<Cover> covers;
  walk(program.region, [&](const Op& op) {
    if (op.code != Opcode::Load && op.code != Opcode::Store) return;
    const Argument& array = program.arguments[op.target];
    const Type& type = program.typeOf(op.code == Opcode::Load ? op.result() : op.operands.front());
    if (!array.view || type.shape.empty()) return;
    Cover cover{array.name, verbOf(op, program), typeText(type)};
    for (size_t back = 1; back <= std::min<size_t>({2, type.shape.size(), array.view->shape.size()}); ++back) {
      const LaunchInteger extent = sim::tiles::launchValue(program, sizes, array.view->shape.rbegin()[back - 1]);
      cover.extents[2 - back] = static_cast<int64_t>(std::max<LaunchInteger>(extent, 1));
      cover.tileExtents[2 - back] = type.shape.rbegin()[back - 1].extent;
      cover.isLooped[2 - back] = varies[op.operands.rbegin()[back - 1]];
    }
    auto same = std::ranges::find_if(covers, [&](const Cover& other) {
      return other.array == cover.array && other.verb == cover.verb && other.tile == cover.tile;
    });
    if (same == covers.end()) same = covers.insert(same, std::move(cover));
    mergeInto(same->lines, userLines(op.origins));
  });
  return covers;
}

} // namespace tilescope::graph
