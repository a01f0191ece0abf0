#include "core/advisor/profile/op_costs.h"

#include "core/advisor/profile/unrolling.h"
#include "core/base/accuracy.h"
#include "core/base/walk.h"
#include "core/simt/fragments.h"

#include "core/simt/views.h"
#include <algorithm>
#include <map>

namespace tilescope::advisor {
namespace {

using simt::Opcode;

/// The shares of their index arithmetic that loops keep: nvcc unrolls by four, or wholly where the iterations are
/// constant.
constexpr double keptInLoop = 0.35;
constexpr double keptWhenUnrolled = 0.05;

/// The share of the tensor cores' peak that the MMAs of single warps reach.
constexpr double warpMmaEfficiency = 0.6;

OpCost floatCost(Opcode code) {
  switch (code) {
  case Opcode::FNeg:
  case Opcode::FAbs: return {};
  case Opcode::Fma: return {.flops = 2, .instructions = 1};
  case Opcode::FAdd:
  case Opcode::FSub:
  case Opcode::FMul:
  case Opcode::FMin:
  case Opcode::FMax: return {.flops = 1, .instructions = 1};
  case Opcode::Floor:
  case Opcode::Ceil:
  case Opcode::Rsqrt:
  case Opcode::Exp2: return {.flops = 1, .instructions = 2, .slowInstructions = 1};
  case Opcode::FDiv:
  case Opcode::Sqrt:
  case Opcode::Exp: return {.flops = 1, .instructions = 8, .slowInstructions = 1};
  default: return {.flops = 1, .instructions = 20, .slowInstructions = 1};
  }
}

OpCost productCost(const simt::Kernel& kernel, const simt::Op& op, int rows) {
  const ScalarType operands = kernel.typeOf(simt::WarpMmaView(op).elements().front());
  const simt::WarpProduct product = simt::productOf(op, operands, rows);
  const double flops = 2.0 * product.c.rows * product.c.columns * product.a.columns / warpSize;
  return {.flops = flops,
          .isTensor = true,
          .instructions = 2,
          .tensorWork = flops * tensorWorkOf(operands) / warpMmaEfficiency};
}

class Coster {
public:
  Coster(const simt::Kernel& kernel, const sim::ThreadProgram& program)
      : kernel_(kernel), program_(program), unrolling_(kernel) {
    note(kernel.region, 1);
    noteWaits(kernel.region, 1);
  }

  OpCost of(size_t pc) const {
    const sim::Instruction& instruction = program_.instructions[pc];
    const Opcode code = instruction.code;
    const auto found = kept_.find(instruction.op);
    const double kept = found == kept_.end() ? 1 : found->second;
    if (simt::isFloatArithmetic(code)) {
      OpCost cost = floatCost(code);
      if (cost.slowInstructions > 0 && accuracyOf(*instruction.op) != Accuracy::Precise)
        cost.instructions = approximateLength;
      cost.isDouble = instruction.type == ScalarType::F64;
      if (isFused(pc)) cost.instructions = 0;
      return cost;
    }
    if (code == Opcode::WarpMma)
      return productCost(kernel_, *instruction.op, static_cast<int>(constantIn(instruction.op->operands[1])));
    if (simt::accessesMemory(code))
      return {.instructions = kernel_.buffers[instruction.target].space == simt::MemorySpace::Local ? 0.0 : 1.0,
              .mayMerge = code == Opcode::Load && kept == keptWhenUnrolled &&
                          kernel_.buffers[instruction.target].space == simt::MemorySpace::Shared,
              .waits = waits_.contains(instruction.op) ? waits_.at(instruction.op) : 0};
    if (simt::info(code).effect == simt::Effect::BlockSync) return {.instructions = 1, .barriers = 1};
    if (simt::info(code).signature == simt::Signature::Shuffle) return {.instructions = 1, .shuffles = 1};
    if (code == Opcode::Bitcast || code == Opcode::SExt || code == Opcode::ZExt || code == Opcode::Trunc) return {};
    if (simt::divides(code) && found != kept_.end() && !unrolling_.isConstant(instruction.op->operands[1]))
      return {.instructions = 20 * std::max(kept, keptInLoop), .slowInstructions = 1};
    const bool isIndexing = simt::has(code, simt::trait::Leaf) || simt::isIntegerArithmetic(code) || code == Opcode::If;
    return {.instructions = isIndexing ? kept : 1};
  }

private:
  void note(const simt::Region& region, double kept) {
    for (const simt::Op& op : region.ops) {
      kept_[&op] = kept;
      const double inner = unrolling_.isUnrolled(op) ? keptWhenUnrolled : keptInLoop;
      for (const simt::Region& nested : op.regions) note(nested, simt::isLoop(op.code) ? inner : kept);
    }
  }

  bool isGlobal(const simt::Op& op) const {
    return simt::accessesMemory(op.code) && kernel_.buffers[op.target].space == simt::MemorySpace::Global;
  }

  /// Loads overlap, and a warp waits once for them all, unless a barrier, a store or an address comes between.
  void noteWaits(const simt::Region& region, double share) {
    const auto fences = [&](const simt::Op& op) {
      return simt::synchronises(op.code) || (isGlobal(op) && op.code == Opcode::Store);
    };
    for (const simt::Op& op : region.ops) {
      if (op.code == Opcode::Load && isGlobal(op)) {
        if (inFlight_.empty() || inFlight_.contains(op.index())) {
          waits_[&op] = share;
          inFlight_.clear();
        }
        inFlight_.insert(op.results.begin(), op.results.end());
      } else if (std::ranges::any_of(op.operands, [&](simt::ValueId value) { return inFlight_.contains(value); })) {
        inFlight_.insert(op.results.begin(), op.results.end());
      }
      if (fences(op) || simt::isLoop(op.code)) inFlight_.clear();
      const bool overlapsIterations = !anyWithin(
          op, [&](const simt::Op& inner) { return fences(inner) || (&inner != &op && !inner.regions.empty()); });
      for (const simt::Region& nested : op.regions)
        noteWaits(nested, !simt::isLoop(op.code) ? share : overlapsIterations ? 0.25 : 1);
      if (simt::isLoop(op.code)) inFlight_.clear();
    }
  }

  int64_t constantIn(simt::ValueId value) const { return unrolling_.constant(value).value_or(0); }

  /// A product that the next instruction adds becomes part of a fused multiply-add.
  bool isFused(size_t pc) const {
    const sim::Instruction& product = program_.instructions[pc];
    if (product.code != Opcode::FMul) return false;
    for (size_t next = pc + 1; next < std::min(pc + 8, program_.instructions.size()); ++next) {
      const sim::Instruction& sum = program_.instructions[next];
      if ((sum.code == Opcode::FAdd || sum.code == Opcode::FSub) &&
          (sum.in[0] == product.out || sum.in[1] == product.out))
        return true;
    }
    return false;
  }

  const simt::Kernel& kernel_;
  const sim::ThreadProgram& program_;
  Unrolling unrolling_;
  std::map<const simt::Op*, double> kept_;
  std::map<const simt::Op*, double> waits_;
  std::set<simt::ValueId> inFlight_; ///< What the latest loads give, and what is computed from that.
};

} // namespace

double tensorWorkOf(ScalarType operands) { return operands == ScalarType::F64 ? 16 : byteSize(operands) / 2.0; }

std::vector<OpCost> opCosts(const simt::Kernel& kernel, const sim::ThreadProgram& program) {
  const Coster coster(kernel, program);
  std::vector<OpCost> costs(program.instructions.size());
  for (size_t pc = 0; pc < costs.size(); ++pc) costs[pc] = coster.of(pc);
  return costs;
}

} // namespace tilescope::advisor
