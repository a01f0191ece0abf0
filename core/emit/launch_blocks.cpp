#include "core/emit/launch_blocks.h"

#include "core/emit/python_text.h"

#include <fmt/format.h>

namespace tilescope::emit {
namespace {

using Kind = BlockFreedom::Kind;
using Texts = std::vector<std::string>;

bool mentions(const LaunchExpr& expression, int parameter) {
  return expression == LaunchExpr::leaf(LaunchExpr::Kind::Parameter, parameter) ||
         std::ranges::any_of(expression.operands, [&](const LaunchExpr& part) { return mentions(part, parameter); });
}

} // namespace

std::string blockText(const Dim3& block) { return fmt::format("({})", fmt::join(block, ", ")); }

void printBlockTest(const std::vector<Dim3>& blocks, const BlockFreedom& freedom, Lines& lines) {
  const Dim3& block = blocks.front();
  Texts extents, tests, free, described;
  int64_t most = freedom.mostThreads;
  for (size_t axis = 0; axis < 3; ++axis) {
    const bool isFixed = freedom.axes[axis].kind == Kind::Fixed;
    const std::string extent = fmt::format("block[{}]", axis);
    extents.push_back(isFixed ? std::to_string(block[axis]) : "any");
    (isFixed ? tests : free).push_back(isFixed ? extent + " != " + extents.back() : extent);
    most /= isFixed ? block[axis] : 1;
  }
  if (free.size() > 1) tests.emplace_back("min(block) < 1");
  tests.push_back(fmt::format("not 0 < {} <= {}", fmt::join(free, " * "), most));
  if (free.empty()) tests = {"block != " + blockText(block)};
  described.push_back(tupleOf(extents) + (free.empty() ? "" : fmt::format(" up to {} threads", freedom.mostThreads)));
  std::transform(blocks.begin() + 1, blocks.end(), std::back_inserter(described), blockText);
  lines.condition(1, "if", fmt::format("{}", fmt::join(tests, " or ")));
  lines.code(2, fmt::format("raise ValueError(f\"the kernel was converted for blocks of {}, not {{block}}\")",
                            fmt::join(described, " or ")));
}

void printRegrouping(const Dim3& block, const BlockFreedom& freedom, const Texts& parameters, Names names,
                     Lines& lines) {
  if (std::ranges::count(freedom.axes, Kind::Regrouped, &BlockFreedom::Axis::kind) == 0) return;
  lines.condition(1, "if", "block != " + blockText(block), "Only the number of threads matters.");
  Texts grid;
  for (size_t at = 0; at < 3; ++at) {
    const BlockFreedom::Axis& axis = freedom.axes[at];
    const std::string threads = fmt::format("grid[{0}] * block[{0}]", at);
    grid.push_back(axis.kind == Kind::Regrouped ? callOf("ct.cdiv", {threads, std::to_string(block[at])})
                                                : fmt::format("grid[{}]", at));
    if (axis.kind != Kind::Regrouped || block[at] == 1 || (axis.enoughThreads && axis.enoughThreads->is(0))) continue;
    std::string enough;
    if (axis.enoughThreads) {
      LaunchValues values(block, parameters, names, lines, 2);
      values.expectInTest({{*axis.enoughThreads, *axis.enoughThreads}});
      enough = values.print(*axis.enoughThreads).text;
    }
    if (axis.mayClamp) {
      lines.code(2, enough + " = " + callOf("min", {enough, threads}));
      continue;
    }
    lines.condition(2, "if",
                    enough.empty() ? fmt::format("{} % {}", threads, block[at])
                                   : fmt::format("{0} % {1} and {0} < {2}", threads, block[at], enough));
    const std::string message = fmt::format("the threads along {} must {}fill whole blocks of {}", "xyz"[at],
                                            enough.empty() ? "" : "cover the data, or ", block[at]);
    lines.code(3, "raise " + callOf("ValueError", {stringLiteral(message)}));
  }
  lines.code(2, "grid = " + callOf("_dim3", {tupleOf(grid)}));
}

bool regroupingNeeds(const BlockFreedom& freedom, int parameter) {
  return std::ranges::any_of(freedom.axes, [&](const BlockFreedom::Axis& axis) {
    return axis.enoughThreads && mentions(*axis.enoughThreads, parameter);
  });
}

} // namespace tilescope::emit
