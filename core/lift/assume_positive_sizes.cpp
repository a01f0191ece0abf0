#include "core/analysis/axes.h"
#include "core/analysis/launch_values.h"
#include "core/lift/passes.h"
#include "core/rewrite/survey.h"
#include "core/simt/typing.h"

#include <algorithm>
#include <ranges>

namespace tilescope::lift {
namespace {

using namespace rewrite;
using namespace simt;

/// A kernel that takes a position apart by a size means the size to be positive. One that tests the size, or divides
/// only in some mode, may be launched with zero. One that only stores the result may divide by any parameter.
class SizeFinder {
public:
  explicit SizeFinder(const Survey& survey)
      : survey_(survey), readsData_(survey.kernel.values.size()), steers_(survey.kernel.values.size()) {
    walk(survey.kernel.region, [&](const Op& op) {
      const bool reads = !isPure(op.code) || std::ranges::any_of(op.operands, [&](ValueId v) { return readsData_[v]; });
      for (const ValueId result : op.results) readsData_[result] = reads;
      if (isComparison(op.code) && survey.axes[op.result()] == 0 && !reads &&
          std::ranges::all_of(op.operands, [&](ValueId one) {
            return analysis::launchValueOf(survey.kernel, survey.facts, one).has_value();
          }))
        tests_.push_back(op.result());
      if (op.code == Opcode::Param) parameters_.push_back(op.result());
      if (op.code == Opcode::For && survey.facts.isConstant(op.operands[0], 0)) loopEnds_.insert(op.operands[1]);
    });
    findSteering(survey.kernel.region);
    visit(survey.kernel.region);
  }

  std::vector<LaunchCondition> conditions;

private:
  void findSteering(const Region& region) {
    for (const Op& op : std::views::reverse(region.ops)) {
      for (const Region& nested : op.regions) findSteering(nested);
      if (isPure(op.code) && !steers_[op.result()]) continue;
      for (const ValueId operand : std::span(op.operands).first(accessesMemory(op.code) ? 2 : op.operands.size()))
        steers_[operand] = true;
    }
  }

  bool isPosition(ValueId value) const {
    return !readsData_[value] && (survey_.axes[value] != 0 || survey_.definitions[value] == nullptr);
  }

  bool isTested(ValueId size) const {
    return std::ranges::any_of(parameters_, [&](ValueId parameter) {
      const auto uses = [&](ValueId value) { return survey_.facts.isComputedFrom(value, parameter); };
      return uses(size) && std::ranges::any_of(tests_, uses);
    });
  }

  void visit(const Region& region) {
    for (const Op& op : region.ops) {
      const auto varies = [&](ValueId value) { return survey_.axes[value] != 0; };
      if (op.code != Opcode::If || std::ranges::all_of(survey_.facts.conjuncts(op.operands[0]), varies))
        for (const Region& nested : op.regions) visit(nested);
      if (!divides(op.code)) continue;
      if (!steers_[op.result()] && (op.code == Opcode::UDiv || op.code == Opcode::URem ||
                                    survey_.facts.isDefinedBy(op.operands[1], Opcode::Param)))
        continue;
      if (isPosition(op.operands[0])) assume(op.operands[1], 1);
      if (loopEnds_.contains(op.operands[0])) assume(op.operands[0], 0);
    }
  }

  void assume(ValueId value, int least) {
    const auto size = analysis::launchValueOf(survey_.kernel, survey_.facts, value);
    if (!size || size->expr.isConstant() || survey_.facts.range(value).low >= least || isTested(value)) return;
    const std::string& name = size->expr.kind == LaunchExpr::Kind::Parameter
                                  ? survey_.kernel.parameters[size->expr.value].name
                                  : survey_.kernel.values[value].name;
    const std::string demand = least > 0 ? " must be positive" : " must not be negative";
    analysis::addConditions(conditions, {{LaunchExpr::constant(least), size->expr,
                                          (name.empty() ? "a size that the kernel divides by" : name) + demand}});
    analysis::addConditions(conditions, size->conditions);
  }

  const Survey& survey_;
  std::vector<bool> readsData_;
  std::vector<bool> steers_; ///< It has a part in an address, a predicate or control flow.
  std::vector<ValueId> tests_;
  std::vector<ValueId> parameters_;
  std::set<ValueId> loopEnds_;
};

} // namespace

Outcome assumePositiveSizes(Kernel& kernel) {
  if (findOp(kernel.region, [](const Op& op) { return divides(op.code); }) == nullptr) return {};
  // Once branches are predicates, that a size does not overflow is no longer the source's promise.
  Kernel wrapping = kernel;
  const std::vector<AxisSet> axes = analysis::inferAxes(kernel);
  walk(wrapping.region, [&](Op& op) { op.noSignedWrap = op.noSignedWrap && axes[op.result()] != 0; });
  const Survey survey(wrapping);
  const SizeFinder finder(survey);
  if (finder.conditions.empty()) return {};
  analysis::addConditions(kernel.assumptions, finder.conditions);
  return {true, "the launcher tests that the sizes by which positions are divided are positive"};
}

} // namespace tilescope::lift
