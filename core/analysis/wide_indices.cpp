#include "core/analysis/wide_indices.h"

#include "core/analysis/facts.h"
#include "core/base/walk.h"

#include <algorithm>
#include <cmath>

namespace tilescope::analysis {
namespace {

using namespace simt;

/// The front end multiplies an index by the number of elements in a vector or a small struct.
constexpr int64_t largestElementScale = 32;

enum Trait : uint8_t {
  Wide64 = 1,        ///< It may need more than 32 bits.
  Unsigned32 = 2,    ///< An unsigned parameter has a part in it.
  FromMemory = 4,    ///< So has a load.
  FromPosition = 8,  ///< So has a thread's or block's index, or a loop's counter.
  LargeConstant = 16 ///< So has a 64-bit constant that, times the size of a block, may pass 2^31.
};

class TraitFinder {
public:
  TraitFinder(const Kernel& kernel, const Facts& facts) : traits(kernel.values.size()), kernel_(kernel), facts_(facts) {
    do {
      hasChanged_ = false;
      walk(kernel.region, [&](const Op& op) { visit(op); });
    } while (hasChanged_);
  }

  std::vector<uint8_t> traits;

private:
  void add(ValueId value, int more) {
    if (kernel_.typeOf(value) != ScalarType::I64) more &= ~(Wide64 | LargeConstant);
    hasChanged_ |= (more & ~traits[value]) != 0;
    traits[value] |= more;
  }

  void pass(std::span<const ValueId> from, std::span<const ValueId> to, int more = 0) {
    for (size_t back = 1; back <= std::min(from.size(), to.size()); ++back)
      add(to[to.size() - back], traits[from[from.size() - back]] | more);
  }

  void visit(const Op& op) {
    for (const Region& nested : op.regions) {
      const std::vector<ValueId>& yielded = nested.ops.back().operands;
      pass(op.operands, nested.arguments, FromPosition);
      pass(yielded, nested.arguments);
      pass(op.code == Opcode::Loop ? exitOf(op).operands : yielded, op.results);
    }
    if (!op.regions.empty()) return;
    int all = 0;
    for (const ValueId operand : op.operands) all |= traits[operand];
    for (const ValueId result : op.results) add(result, accessesMemory(op.code) ? Wide64 | FromMemory : all | own(op));
  }

  int own(const Op& op) const {
    if (op.code == Opcode::Index) return FromPosition;
    if (op.code == Opcode::Param) {
      const Parameter& parameter = kernel_.parameters[op.target];
      return Wide64 | (parameter.isUnsigned && parameter.type == ScalarType::I32 ? Unsigned32 : 0);
    }
    if (kernel_.typeOf(op.result()) != ScalarType::I64) return 0;
    const Polynomial polynomial = facts_.polynomial(op.result());
    if (std::ranges::any_of(polynomial.terms(), [&](const auto& term) { return isLarge(term.first, term.second); }))
      return Wide64 | LargeConstant;
    const auto isWithin = [&](ValueId value, Wide most) { return facts_.range(value).within({-most, most}); };
    const auto isScale = [&](ValueId value) { return facts_.constant(value) && isWithin(value, largestElementScale); };
    const bool multiplies =
        op.code == Opcode::Shl || (op.code == Opcode::Mul && std::ranges::none_of(op.operands, isScale));
    return multiplies && !isWithin(op.result(), INT32_MAX) ? Wide64 : 0;
  }

  /// Constants have not been folded yet, so some of the atoms may be constants too.
  bool isLarge(const Polynomial::Monomial& atoms, int64_t coefficient) const {
    auto factor = static_cast<double>(coefficient);
    for (const ValueId atom : atoms)
      if (const Range range = facts_.range(atom); range.low == range.high) factor *= static_cast<double>(range.low);
    return std::abs(factor) * maxBlockThreads > INT32_MAX;
  }

  const Kernel& kernel_;
  const Facts& facts_;
  bool hasChanged_ = false;
};

} // namespace

WideIndices findWideIndices(const Kernel& kernel) {
  const Facts facts = Facts::of(kernel);
  const std::vector<uint8_t> traits = TraitFinder(kernel, facts).traits;
  const auto isLargeBound = [&](ValueId position, ValueId bound) {
    return (traits[position] & (FromPosition | FromMemory)) == FromPosition &&
           (traits[bound] & (Wide64 | Unsigned32)) != 0;
  };
  WideIndices found;
  walk(kernel.region, [&](const Op& op) {
    if (accessesMemory(op.code) && kernel.buffers[op.target].parameter >= 0 && (traits[op.index()] & Wide64) != 0)
      found.buffers.insert(op.target);
    if (accessesMemory(op.code)) found.hasLargeNumbers |= (traits[op.index()] & LargeConstant) != 0;
    if (info(op.code).signature == Signature::IntCompare)
      found.hasLargeNumbers |=
          isLargeBound(op.operands[0], op.operands[1]) || isLargeBound(op.operands[1], op.operands[0]);
  });
  return found;
}

} // namespace tilescope::analysis
