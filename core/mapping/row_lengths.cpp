#include "core/mapping/row_lengths.h"

#include "core/base/walk.h"
#include "core/sim/simt/thread_arithmetic.h"
#include "core/sim/simt/thread_program.h"
#include "core/simt/views.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <tuple>

namespace tilescope::mapping {
namespace {

using simt::Op;
using simt::Opcode;
using simt::ValueId;

/// Shorter constant strides are those of vectors, or of the elements of one thread.
constexpr int64_t leastConstantRow = 8;

/// Reads indices as sums of products, and notes the factors that are the same throughout the launch.
class StrideFinder {
public:
  StrideFinder(const simt::Kernel& kernel, const sim::Launch& launch)
      : kernel_(kernel), fixed_(kernel.values.size()), terms_(kernel.values.size()), definitions_(terms_.size()) {
    walk(kernel.region, [&](const Op& op) {
      for (const ValueId result : op.results) definitions_[result] = &op;
      if (const auto bits = sim::launchConstant(kernel, launch, op))
        fixed_[op.result()] = {*bits, op.code == Opcode::Param,
                               op.code == Opcode::BlockDim || op.code == Opcode::GridDim};
      else
        fold(op);
      link(op);
    });
  }

  RowLengths of(int buffer) {
    const simt::Buffer& wanted = kernel_.buffers[buffer];
    walk(kernel_.region, [&](const Op& op) {
      if (!simt::accessesMemory(op.code)) return;
      if (op.target != buffer && (wanted.parameter < 0 || kernel_.buffers[op.target].parameter != wanted.parameter))
        return;
      elementBytes_ = byteSize(kernel_.accessType(op));
      vectorBytes_ = elementBytes_ * simt::Kernel::accessWidth(op);
      follow(op.index(), elementBytes_, false);
    });
    // In `x[batch * (n * 64) + row * 64 + column]`, the argument gives the size of a matrix.
    if (found_.byConstant != 0 && std::llround(constantInArgument_) == found_.byConstant) found_.byArgument = 0;
    return found_;
  }

private:
  struct Fixed {
    uint64_t bits = 0;
    bool isOfArgument = false;
    bool isOfLaunchShape = false;
    uint64_t constantFactor = 0; ///< Of a product with an argument: 64 for `n * 64`.
  };

  void fold(const Op& op) {
    const bool isInteger = simt::isIntegerArithmetic(op.code) || op.code == Opcode::SExt || op.code == Opcode::ZExt ||
                           op.code == Opcode::Trunc || op.code == Opcode::Select;
    if (!isInteger || !std::ranges::all_of(op.operands, [&](ValueId one) { return fixed_[one].has_value(); })) return;
    std::array<sim::Register, 3> operands{};
    Fixed result;
    for (size_t at = 0; at < op.operands.size(); ++at) {
      const Fixed& operand = *fixed_[op.operands[at]];
      operands[at].bits = operand.bits;
      result.isOfArgument |= operand.isOfArgument;
      result.isOfLaunchShape |= operand.isOfLaunchShape;
      const bool isConstant = !operand.isOfArgument && !operand.isOfLaunchShape;
      if (op.code == Opcode::Mul || op.operands.size() == 1)
        result.constantFactor = std::max(result.constantFactor, isConstant ? operand.bits : operand.constantFactor);
    }
    result.bits = sim::compute(sim::instructionFor(kernel_, op), operands[0], operands[1], operands[2], 0).bits;
    fixed_[op.result()] = result;
  }

  /// Notes the values whose strides are also those of the op's results.
  void link(const Op& op) {
    if (op.code == Opcode::Add || op.code == Opcode::Sub || op.code == Opcode::SExt || op.code == Opcode::ZExt ||
        op.code == Opcode::Trunc || op.code == Opcode::Or || op.code == Opcode::Xor)
      terms_[op.result()] = op.operands;
    if (op.code == Opcode::Select) terms_[op.result()] = {op.operands[1], op.operands[2]};
    if (op.code == Opcode::If)
      for (size_t at = 0; at < op.results.size(); ++at)
        terms_[op.results[at]] = {BranchView(op).yielded(true)[at], BranchView(op).yielded(false)[at]};
    if (!simt::isLoop(op.code)) return;
    const LoopView loop(op);
    for (size_t at = 0; at < loop.initial().size(); ++at) terms_[loop.carried()[at]] = {loop.initial()[at]};
    if (loop.isCounted()) terms_[loop.counter()] = {loop.start()};
  }

  double numberOf(ValueId value) const {
    return static_cast<double>(signExtend(kernel_.typeOf(value), fixed_[value]->bits));
  }

  /// One more of the value moves the address by `bytes`. It `hasColumn` if something else that varies is added to it.
  void follow(ValueId value, double bytes, bool hasColumn) {
    if (fixed_[value] || !seen_.emplace(value, bytes, hasColumn).second) return;
    const Op* const op = definitions_[value];
    const bool isSum =
        op != nullptr && op->operands.size() == 2 && !fixed_[op->operands[0]] && !fixed_[op->operands[1]];
    for (const ValueId term : terms_[value]) follow(term, bytes, hasColumn || isSum);
    if (op == nullptr || op->operands.size() != 2) return;
    ValueId varying = op->operands[0], factor = op->operands[1];
    if (op->code == Opcode::Mul && fixed_[varying]) std::swap(varying, factor);
    if (!fixed_[factor] || numberOf(factor) == 0) return;
    // A division that turns bytes into elements has no remainder. Any other takes an index apart.
    if (op->code == Opcode::SDiv && op->noSignedWrap) return follow(varying, bytes / numberOf(factor), hasColumn);
    if (op->code != Opcode::Mul && op->code != Opcode::Shl) return;
    const double times = op->code == Opcode::Mul ? std::fabs(numberOf(factor)) : std::exp2(numberOf(factor));
    // What the row's length multiplies is the number of a row, whose own strides lead to other matrices.
    if (times == 1 || !noteRow(*fixed_[factor], bytes * times, hasColumn)) follow(varying, bytes * times, hasColumn);
  }

  /// False if the stride is no row's.
  bool noteRow(const Fixed& factor, double bytes, bool hasColumn) {
    if (bytes <= (factor.isOfArgument ? elementBytes_ : vectorBytes_) || bytes > INT32_MAX) return false;
    if (!factor.isOfArgument && (factor.isOfLaunchShape || !hasColumn || bytes < leastConstantRow * elementBytes_))
      return false;
    int64_t& least = factor.isOfArgument ? found_.byArgument : found_.byConstant;
    if (least != 0 && least <= std::llround(bytes)) return true;
    least = std::llround(bytes);
    if (factor.isOfArgument) constantInArgument_ = static_cast<double>(factor.constantFactor) * elementBytes_;
    return true;
  }

  const simt::Kernel& kernel_;
  std::vector<std::optional<Fixed>> fixed_;
  std::vector<std::vector<ValueId>> terms_;
  std::vector<const Op*> definitions_;
  std::set<std::tuple<ValueId, double, bool>> seen_;
  double constantInArgument_ = 0; ///< In bytes, of the least stride that depends on an argument.
  double elementBytes_ = 0;
  double vectorBytes_ = 0;
  RowLengths found_;
};

} // namespace

RowLengths rowLengthsOf(const simt::Kernel& kernel, const sim::Launch& launch, int buffer) {
  return StrideFinder(kernel, launch).of(buffer);
}

int64_t sharedRowBytes(const simt::Kernel& kernel, const sim::Launch& launch, const SharedShapes& shapes, int buffer) {
  const simt::Buffer& shared = kernel.buffers[buffer];
  if (buffer < std::ssize(shapes) && shapes[buffer].size() > 1) {
    const int64_t rows = std::reduce(shapes[buffer].begin(), shapes[buffer].end() - 1, int64_t{1}, std::multiplies());
    if (rows > 1) return shared.bytes / rows;
  }
  const int64_t row = rowLengthsOf(kernel, launch, buffer).likeliest();
  return shared.isDynamic || (row != 0 && row < shared.bytes && shared.bytes % row == 0) ? row : 0;
}

} // namespace tilescope::mapping
