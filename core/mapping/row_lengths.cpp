#include "core/mapping/row_lengths.h"

#include "core/base/walk.h"
#include "core/sim/simt/thread_arithmetic.h"
#include "core/sim/simt/thread_program.h"
#include "core/simt/views.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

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
      follow(op.index(), elementBytes_);
    });
    return found_;
  }

private:
  struct Fixed {
    uint64_t bits = 0;
    bool isOfArgument = false;
    bool isOfLaunchShape = false;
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
    for (size_t at = 0; at < loop.initial().size(); ++at)
      terms_[loop.carried()[at]] = {loop.initial()[at], loop.next()[at]};
    if (loop.isCounted()) terms_[loop.counter()] = {loop.start()};
  }

  double numberOf(ValueId value) const {
    return static_cast<double>(signExtend(kernel_.typeOf(value), fixed_[value]->bits));
  }

  /// One more of the value moves the address by `bytes`.
  void follow(ValueId value, double bytes) {
    constexpr size_t mostVisits = 20'000;
    if (fixed_[value] || seen_.size() > mostVisits || !seen_.emplace(value, bytes).second) return;
    for (const ValueId term : terms_[value]) follow(term, bytes);
    const Op* const op = definitions_[value];
    if (op == nullptr || op->operands.size() != 2) return;
    ValueId varying = op->operands[0], factor = op->operands[1];
    if (op->code == Opcode::Mul && fixed_[varying]) std::swap(varying, factor);
    if (!fixed_[factor] || numberOf(factor) == 0) return;
    // A division that turns bytes into elements has no remainder. Any other takes an index apart.
    if (op->code == Opcode::SDiv && op->noSignedWrap) return follow(varying, bytes / numberOf(factor));
    if (op->code != Opcode::Mul && op->code != Opcode::Shl) return;
    const double times = op->code == Opcode::Mul ? std::fabs(numberOf(factor)) : std::exp2(numberOf(factor));
    note(*fixed_[factor], times, bytes * times);
    follow(varying, bytes * times);
  }

  void note(const Fixed& factor, double times, double bytes) {
    if (bytes <= vectorBytes_ || bytes > INT32_MAX || times == 1) return;
    if (!factor.isOfArgument && (factor.isOfLaunchShape || bytes < leastConstantRow * elementBytes_)) return;
    int64_t& least = factor.isOfArgument ? found_.byArgument : found_.byConstant;
    if (least == 0 || std::llround(bytes) < least) least = std::llround(bytes);
  }

  const simt::Kernel& kernel_;
  std::vector<std::optional<Fixed>> fixed_;
  std::vector<std::vector<ValueId>> terms_;
  std::vector<const Op*> definitions_;
  std::set<std::pair<ValueId, double>> seen_;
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
