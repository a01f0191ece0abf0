#include "core/tile/lower/align_sizes.h"

#include "core/base/walk.h"
#include "core/tile/ir/alignment.h"
#include "core/tile/ir/op_views.h"

#include <algorithm>
#include <set>

namespace tilescope::tile {
namespace {

/// The shortest vector that is worth a constant.
constexpr uint64_t shortestVector = 4;

/// What cuTile can tell of a value within each vector, which is a run of elements along the tile's last dimension.
struct Run {
  enum class Step { Zero, One, Unknown };

  Step step = Step::Unknown;
  /// Every element is a multiple of the vector's length. If the step is one, that holds of the first.
  bool isAligned = false;
  std::set<int> sizes; ///< The arguments that must be such multiples, for `isAligned` or for a mask's step to hold.

  bool countsUp() const { return step == Step::One && isAligned; }
  bool isMultiple() const { return step != Step::One && isAligned; }
};

using Step = Run::Step;

Run joined(Step step, const Run& a, const Run& b) {
  Run run{step, a.isAligned && b.isAligned, a.sizes};
  run.sizes.insert(b.sizes.begin(), b.sizes.end());
  return run;
}

/// The same elements, each in a vector of its own.
Run asColumn(const Run& run) { return run.isMultiple() ? Run{Step::Zero, true, run.sizes} : Run{Step::Zero}; }

class RunAnalysis {
public:
  explicit RunAnalysis(const Program& program)
      : program_(program), runs_(program.values.size()), isFixed_(program.values.size()) {
    for (int at = 0; at < std::ssize(program.arguments); ++at) {
      const Argument& argument = program.arguments[at];
      if (argument.kind == Argument::Kind::Constant || argument.isSpecialised) {
        runs_[argument.value] = {Step::Zero, true};
        isFixed_[argument.value] = true;
      } else if (sizeIn(program, argument)) {
        runs_[argument.value] = {Step::Zero, true, {at}};
      }
    }
    walk(program.region, [&](const Op& op) {
      if (op.code == Opcode::For) {
        const LoopView loop(op);
        runs_[loop.counter()] = joined(Step::Zero, of(loop.start()), of(loop.step()));
      }
      if (!isPure(op.code) || op.results.size() != 1) return;
      isFixed_[op.result()] =
          op.code == Opcode::Const ||
          (!op.operands.empty() && std::ranges::all_of(op.operands, [&](ValueId value) { return isFixed_[value]; }));
      runs_[op.result()] = resultOf(op);
    });
  }

  Run of(ValueId value) const {
    const Shape& shape = program_.typeOf(value).shape;
    const bool isRepeated = shape.empty() || shape.back().extent == 1;
    return isRepeated && runs_[value].step != Step::Zero ? asColumn(runs_[value]) : runs_[value];
  }

private:
  Run resultOf(const Op& op) const {
    const Type& type = program_.typeOf(op.result());
    if (op.code == Opcode::Const) return {Step::Zero, type.dtype != boolType && op.bits % shortestVector == 0};
    if (op.code == Opcode::Arange) return {Step::One, true};
    if (op.code == Opcode::ArrayExtent) return {Step::Zero, true};
    if (op.operands.empty() || mixesLanes(op.code) || op.code == Opcode::Window) return {};
    // The compiler knows a quotient of constants, such as half a row.
    if (isFixed_[op.result()] && (divides(op.code) || op.code == Opcode::Shr || op.code == Opcode::Call))
      return {Step::Zero, true};
    Run a = of(op.operands.front());
    if (op.code == Opcode::Reshape) {
      const Shape& from = program_.typeOf(op.operands.front()).shape;
      if (type.shape.empty() || type.shape.back().extent == 1) return asColumn(a);
      return !from.empty() && from.back() == type.shape.back() ? a : Run{};
    }
    if (op.code == Opcode::Broadcast || (op.code == Opcode::AsType && isInteger(type.dtype.scalar))) return a;
    return combined(op, a, of(op.operands.back()));
  }

  Run combined(const Op& op, const Run& a, const Run& b) const {
    const bool isSteady = std::ranges::all_of(op.operands, [&](ValueId value) { return of(value).step == Step::Zero; });
    const Step step = isSteady ? Step::Zero : Step::Unknown;
    switch (op.code) {
    case Opcode::Add:
    case Opcode::Sub:
      if (b.step == Step::Zero) return joined(a.step, a, b);
      return op.code == Opcode::Add && a.step == Step::Zero ? joined(b.step, a, b) : Run{};
    case Opcode::Mul:
      if (a.isMultiple() && (!b.isMultiple() || a.sizes.size() < b.sizes.size())) return {step, true, a.sizes};
      return b.isMultiple() ? Run{step, true, b.sizes} : Run{step};
    // `i < n` and `i >= n` change only at a multiple of the vector's length. `i <= n` changes after one.
    case Opcode::Lt:
    case Opcode::Ge: return comparison(a, b, step);
    case Opcode::Gt:
    case Opcode::Le: return comparison(b, a, step);
    case Opcode::Min:
    case Opcode::Max: return isSteady ? joined(step, a, b) : Run{};
    default: break;
    }
    const bool combinesMasks = op.code != Opcode::Where && program_.typeOf(op.operands.front()).dtype == boolType;
    return combinesMasks && isSteady ? joined(step, a, b) : Run{step};
  }

  static Run comparison(const Run& position, const Run& limit, Step otherwise) {
    if (!position.countsUp() || limit.step != Step::Zero || !limit.isAligned) return {otherwise};
    return {Step::Zero, false, joined(Step::Zero, position, limit).sizes};
  }

  const Program& program_;
  std::vector<Run> runs_;
  std::vector<bool> isFixed_; ///< A value is a constant by the time that cuTile compiles.
};

/// Nothing if one of the large accesses cannot be vectorised. Between vectors and single elements cuTile exchanges
/// values through shared memory.
std::set<int> sizesToAlign(const Program& program) {
  const RunAnalysis runs(program);
  std::vector<const Op*> accesses;
  std::vector<ValueId> needed;
  walk(program.region, [&](const Op& op) {
    if (accessesElements(op.code) && runs.of(ElementAccessView(op).index()).step != Step::Zero) accesses.push_back(&op);
    if (op.code == Opcode::Window)
      needed.insert(needed.end(), {WindowView(op).base(), WindowView(op).extents().back()});
  });
  const auto shapeOf = [&](const Op* op) { return program.typeOf(ElementAccessView(*op).index()).shape; };
  const auto largest = std::ranges::max_element(accesses, {}, [&](const Op* op) { return elementCount(shapeOf(op)); });
  // A thread with a vector would compute the angle of each of its columns, where otherwise it has one for all its rows.
  const auto sharesAngles = [&](const Op& op) {
    if (op.code != Opcode::Sin && op.code != Opcode::Cos) return false;
    const Shape& shape = program.typeOf(op.result()).shape;
    return !shape.empty() && shape.back() == shapeOf(*largest).back() &&
           elementCount(shape) < elementCount(shapeOf(*largest));
  };
  if (!accesses.empty() &&
      std::ranges::any_of(program.region.ops, [&](const Op& op) { return anyWithin(op, sharesAngles); }))
    return {};
  for (const Op* op : accesses) {
    if (shapeOf(op).back() != shapeOf(*largest).back() || isAtomic(op->code)) continue;
    const ElementAccessView access(*op);
    if (!runs.of(access.index()).countsUp() || (access.mask() && runs.of(*access.mask()).step != Step::Zero)) return {};
    needed.push_back(access.index());
    if (access.mask()) needed.push_back(*access.mask());
  }
  std::set<int> sizes;
  for (const ValueId value : needed) sizes.merge(runs.of(value).sizes);
  return sizes;
}

} // namespace

void alignSizes(Program& program) {
  for (const int at : sizesToAlign(program)) {
    Argument alignment{.name = program.arguments[at].name + "_alignment",
                       .kind = Argument::Kind::Constant,
                       .dtype = int32Type,
                       .value = static_cast<ValueId>(program.values.size()),
                       .size = alignmentOf(*sizeIn(program, program.arguments[at]))};
    program.values.push_back({{int32Type, {}}, alignment.name});
    program.arguments.push_back(std::move(alignment));
  }
}

} // namespace tilescope::tile
