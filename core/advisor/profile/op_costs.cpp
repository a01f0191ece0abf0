#include "core/advisor/profile/op_costs.h"

#include "core/advisor/profile/load_timing.h"
#include "core/advisor/profile/loaded_values.h"
#include "core/advisor/profile/profile.h"
#include "core/base/accuracy.h"
#include "core/simt/fragments.h"

#include "core/simt/views.h"
#include <algorithm>
#include <map>

namespace tilescope::advisor {
namespace {

using simt::Opcode;

/// The shares of index arithmetic that nvcc keeps. It fuses sums into products and addresses, and it unrolls loops by
/// four, or wholly where the iterations are constant.
constexpr double keptOutsideLoops = 0.7;
constexpr double keptInLoop = 0.35;
constexpr double keptWhenUnrolled = 0.03;
/// Of the fp16 elements of fragments in global memory, those of one operand are loaded in pairs.
constexpr double pairedShare = 0.65;
constexpr double divisionLength = 18;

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
  case Opcode::Pow: return {.flops = 1, .instructions = 40, .slowInstructions = 2};
  default: return {.flops = 1, .instructions = 20, .slowInstructions = 1};
  }
}

OpCost productCost(const simt::Kernel& kernel, const simt::Op& op, int rows) {
  const ScalarType operands = kernel.typeOf(simt::WarpMmaView(op).elements().front());
  const simt::WarpProduct product = simt::productOf(op, operands, rows);
  const double flops = 2.0 * product.c.rows * product.c.columns * product.a.columns / warpSize;
  return {.flops = flops, .isTensor = true, .instructions = 2, .tensorWork = flops * tensorWorkOf(operands)};
}

class Coster {
public:
  Coster(const simt::Kernel& kernel, const sim::ThreadProgram& program)
      : kernel_(kernel), program_(program), unrolling_(kernel), loads_(timeLoads(kernel, unrolling_)),
        isLoaded_(loadedValues(kernel, [](const simt::Op& op) { return simt::accessesMemory(op.code); })) {
    note(kernel.region, keptOutsideLoops);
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
    if (simt::accessesMemory(code)) return accessCost(instruction, kept);
    if (simt::info(code).effect == simt::Effect::BlockSync) return {.instructions = 1, .barriers = 1};
    if (code == Opcode::Bitcast || code == Opcode::SExt || code == Opcode::ZExt || code == Opcode::Trunc ||
        code == Opcode::WarpBarrier)
      return {};
    const bool isOfKernel = found != kept_.end();
    const auto operands = isOfKernel ? std::span(instruction.op->operands) : std::span<const simt::ValueId>();
    const bool isOnData = std::ranges::any_of(operands, [&](simt::ValueId value) { return isLoaded_[value]; });
    // An ldmatrix is translated to loads at addresses that are shuffled.
    if (simt::info(code).signature == simt::Signature::Shuffle)
      return hasMma_ && !isOnData ? OpCost{} : OpCost{.instructions = 1, .shuffles = 1};
    // It also packs and unpacks fp16 pairs, which the hardware leaves as they are.
    if (hasMma_ && isOnData && (code == Opcode::Shl || code == Opcode::LShr || code == Opcode::Or)) return {};
    if (!operands.empty() &&
        std::ranges::all_of(operands, [&](simt::ValueId value) { return unrolling_.isConstant(value); }))
      return {.instructions = code == Opcode::If ? kept : 0};
    if (simt::divides(code) && isOfKernel && !unrolling_.isConstant(operands[1])) {
      if (repeatedDivisions_.contains(instruction.op)) return {.instructions = 1};
      return {.instructions = divisionLength * (kept == keptOutsideLoops || isOnData ? 1 : keptInLoop),
              .slowInstructions = 1};
    }
    const bool isIndexing = simt::has(code, simt::trait::Leaf) || simt::isIntegerArithmetic(code) ||
                            code == Opcode::If || code == Opcode::Select;
    return {.instructions = !isIndexing ? 1 : isOnData ? keptOutsideLoops : kept};
  }

private:
  OpCost accessCost(const sim::Instruction& access, double kept) const {
    const simt::MemorySpace space = kernel_.buffers[access.target].space;
    if (space == simt::MemorySpace::Local) return {};
    const bool isSharedLoad = access.code == Opcode::Load && space == simt::MemorySpace::Shared;
    // Fragments are translated to a load for each element, where the hardware moves four words at once.
    const double words = 1.0 * byteSize(access.type) * access.width / bankBytes;
    if (isSharedLoad && hasMma_ && words <= 1) return {.instructions = words / 4, .keptShare = words};
    if (loads_.hoisted.contains(access.op)) return {.keptShare = 0};
    return {.instructions = 1,
            .mayMerge = isSharedLoad && kept == keptWhenUnrolled,
            .keptShare = hasMma_ && access.code == Opcode::Load && words < 1 ? pairedShare : 1,
            .isIndirect = kept_.contains(access.op) && isLoaded_[access.op->index()],
            .waits = loads_.waits.contains(access.op) ? loads_.waits.at(access.op) : 0};
  }

  void note(const simt::Region& region, double kept) {
    for (const simt::Op& op : region.ops) {
      kept_[&op] = kept;
      hasMma_ |= op.code == Opcode::WarpMma;
      if (simt::divides(op.code) && !divided_.insert(op.operands).second) repeatedDivisions_.insert(&op);
      const double inner = unrolling_.isUnrolled(op) ? keptWhenUnrolled : keptInLoop;
      for (const simt::Region& nested : op.regions) note(nested, simt::isLoop(op.code) ? inner : kept);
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
  LoadTiming loads_;
  std::vector<bool> isLoaded_;
  bool hasMma_ = false;
  std::set<std::vector<simt::ValueId>> divided_;
  std::set<const simt::Op*> repeatedDivisions_; ///< An earlier quotient or remainder has the same operands.
  std::map<const simt::Op*, double> kept_;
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
