#include "core/lift/specialise.h"

#include "core/analysis/facts.h"
#include "core/analysis/launch_values.h"
#include "core/rewrite/rewrite.h"
#include "core/simplify/simplify.h"

#include <algorithm>
#include <fmt/format.h>

namespace tilescope::lift {
namespace {

using namespace rewrite;
using namespace simt;

constexpr int64_t usualHeadSize = 64;
constexpr int64_t largestSize = 1024;
constexpr size_t mostSizes = 4;

bool isUsedBy(const Kernel& kernel, const analysis::Facts& facts, ValueId size, MemorySpace space) {
  return findOp(kernel.region, [&](const Op& op) {
           return accessesSpace(kernel, op, space) && facts.isComputedFrom(op.index(), size);
         }) != nullptr;
}

/// A size that is only a number of rows comes into global indices as a multiple of the head size.
bool isPitchOfInput(const Kernel& kernel, const analysis::Facts& facts, ValueId size, const std::set<ValueId>& sizes) {
  const auto hasItAlone = [&](const auto& term) {
    return std::ranges::all_of(sizes,
                               [&](ValueId one) { return (std::ranges::count(term.first, one) > 0) == (one == size); });
  };
  return findOp(kernel.region, [&](const Op& op) {
           if (op.code != Opcode::Load || !accessesSpace(kernel, op, MemorySpace::Global)) return false;
           const Op& index = facts.definition(op.index());
           const analysis::Polynomial polynomial =
               facts.polynomial(index.code == Opcode::SExt ? index.operands[0] : op.index());
           return std::ranges::any_of(polynomial.terms(), hasItAlone);
         }) != nullptr;
}

} // namespace

bool multipliesLoads(const Kernel& kernel) {
  const analysis::Facts facts = analysis::Facts::of(kernel);
  const auto isLoaded = [&](ValueId factor) {
    const Op* op = &facts.definition(factor);
    while (info(op->code).signature == Signature::Cast) op = &facts.definition(op->operands[0]);
    return op->code == Opcode::Load;
  };
  const auto multiplies = [&](const Op& op) {
    const bool isProduct = op.code == Opcode::FMul || op.code == Opcode::Fma || op.code == Opcode::Mul;
    return op.code == Opcode::WarpMma || (isProduct && isLoaded(op.operands[0]) && isLoaded(op.operands[1]));
  };
  return findOp(kernel.region, multiplies) != nullptr;
}

std::optional<Kernel> specialiseLayout(const Kernel& source, const Dim3& block, const LikelySizes& likely) {
  Kernel kernel = source;
  simplify(kernel);
  const analysis::Facts facts = analysis::Facts::of(kernel);
  std::set<ValueId> sizes;
  walk(kernel.region, [&](const Op& op) {
    if (op.code == Opcode::Param && isInteger(kernel.typeOf(op.result())) &&
        isUsedBy(kernel, facts, op.result(), MemorySpace::Shared))
      sizes.insert(op.result());
  });
  const auto isBlockSize = [&](ValueId size) {
    const auto found = likely.find(facts.definition(size).target);
    return found != likely.end() && found->second == block[0];
  };
  if (sizes.empty() || sizes.size() > mostSizes ||
      (!multipliesLoads(kernel) && !std::ranges::all_of(sizes, isBlockSize)))
    return std::nullopt;
  const bool hasSoftmax =
      findOp(kernel.region, [](const Op& op) { return op.code == Opcode::Exp || op.code == Opcode::Exp2; }) != nullptr;
  LikelySizes values;
  for (const ValueId size : sizes) {
    const int parameter = facts.definition(size).target;
    const int64_t value = likely.contains(parameter)                                 ? likely.at(parameter)
                          : hasSoftmax && isPitchOfInput(kernel, facts, size, sizes) ? usualHeadSize
                                                                                     : block[0];
    if (value < 1 || value > largestSize) return std::nullopt;
    values[parameter] = value;
    const LaunchExpr given = LaunchExpr::leaf(LaunchExpr::Kind::Parameter, parameter);
    const std::string message = fmt::format("{} must be {}", kernel.parameters[parameter].name, value);
    analysis::addConditions(kernel.assumptions, {{LaunchExpr::constant(value), given, message},
                                                 {given, LaunchExpr::constant(value), message}});
  }
  rewriteOps(kernel, [&](Builder& builder, Op& op) -> Replacement {
    if (op.code != Opcode::Param || !values.contains(op.target)) return std::nullopt;
    return std::vector{builder.integer(kernel.typeOf(op.result()), values[op.target])};
  });
  return kernel;
}

} // namespace tilescope::lift
