#include "core/advisor/cost/tile_work.h"

#include "core/advisor/profile/op_costs.h"
#include "core/base/accuracy.h"
#include "core/tile/ir/folding.h"
#include "core/tile/ir/op_views.h"
#include "core/tile/ir/registers.h"

#include <algorithm>
#include <cmath>

namespace tilescope::advisor {
namespace {

using tile::Op;
using tile::Opcode;
using tile::ValueId;

/// The instructions of a special function at full precision; 0 for plain arithmetic.
double lengthOf(Opcode code) {
  switch (code) {
  case Opcode::Floor:
  case Opcode::Ceil: return 1;
  case Opcode::Rsqrt:
  case Opcode::Exp2: return 4;
  case Opcode::TrueDiv:
  case Opcode::Sqrt:
  case Opcode::Exp: return 8;
  case Opcode::Mod:
  case Opcode::Pow:
  case Opcode::Atan2: return 40;
  case Opcode::Rounded: return 0;
  default: return tile::info(code).signature == tile::Signature::FloatUnary ? 20 : 0;
  }
}

class WorkCounter {
public:
  WorkCounter(const tile::Program& program, const TileSample& sample)
      : program_(program), sample_(sample), folding_(tile::findFolding(program, program.arguments)),
        warps_(tile::warpsOf(program)), rounds_(program.values.size()) {}

  TileWork count() && {
    countRegion(program_.region);
    return work_;
  }

private:
  TileSample::OpCount countOf(const Op& op) const {
    const auto found = sample_.ops.find(&op);
    return found == sample_.ops.end() ? TileSample::OpCount{} : found->second;
  }

  const tile::Shape& shapeOf(ValueId value) const { return program_.typeOf(value).shape; }
  double elementsOf(ValueId value) const { return static_cast<double>(tile::elementCount(shapeOf(value))); }
  double bytesOf(ValueId value) const { return elementsOf(value) * byteSize(program_.typeOf(value).dtype.scalar); }
  /// Every warp runs an op on a tile that is smaller than the block.
  double instructionsFor(double elements) const { return std::max(elements / warpSize, warps_); }

  /// Loads go out in rounds. One joins the current round unless its address comes from that, or a fence lies between.
  void countRegion(const tile::Region& region) {
    for (const Op& op : region.ops) {
      int round = 0;
      for (const ValueId operand : op.operands) round = std::max(round, rounds_[operand]);
      if (tile::has(op.code, tile::trait::Reads) && !tile::isAtomic(op.code)) {
        round = std::max(round, fence_) + 1;
        if (round > lastRound_) work_.waits += countOf(op).waitedRuns * warps_;
        lastRound_ = std::max(lastRound_, round);
      }
      for (const ValueId result : op.results) rounds_[result] = round;
      countOp(op, countOf(op).runs);

      const bool isFence = op.code == Opcode::Sync || (!op.regions.empty() && !folding_.unrolled.contains(&op));
      if (isFence) fence_ = lastRound_;
      for (const tile::Region& nested : op.regions) countRegion(nested);
      if (isFence) fence_ = lastRound_;
    }
  }

  void countOp(const Op& op, double runs) {
    if (runs == 0 || (!op.results.empty() && op.regions.empty() && folding_.maybeConstant[op.result()])) return;
    if (tile::isElementwise(op.code)) return countElementwise(program_, op, elementsOf(op.result()), runs);
    if (tile::accessesTile(op.code)) work_.vectors += countOf(op).requests;
    if (tile::accessesElements(op.code))
      work_.gathers += runs * instructionsFor(elementsOf(tile::ElementAccessView(op).index()));
    switch (op.code) {
    case Opcode::Permute:
    case Opcode::Extract:
    case Opcode::Cat: work_.moved += runs * instructionsFor(bytesOf(op.result()) / bankBytes); return;
    case Opcode::Reduce:
    case Opcode::Scan: return countReduction(op, runs);
    case Opcode::Mma: return countMma(op, runs);
    case Opcode::Sync: work_.syncs += runs * warps_; return;
    case Opcode::Yield: work_.integers += runs * warps_; return;
    default: return;
    }
  }

  void countElementwise(const tile::Body& body, const Op& op, double elements, double runs) {
    if (op.code == Opcode::Call) {
      const tile::Function& function = program_.functions[op.target];
      for (const Op& inner : function.region.ops)
        if (tile::isElementwise(inner.code)) countElementwise(function, inner, elements, runs);
      return;
    }
    if (op.code == Opcode::Bitcast || op.code == Opcode::Rounded) return;
    const double count = runs * instructionsFor(elements);
    const ScalarType from = body.typeOf(op.operands.front()).dtype.scalar, to = body.typeOf(op.result()).dtype.scalar;
    if (op.code == Opcode::AsType && isFloat(from) != isFloat(to)) work_.slow += count;
    const auto isScalar = [&](ValueId value) { return body.typeOf(value).shape.empty(); };
    const bool isOffset = (op.code == Opcode::Add || op.code == Opcode::Sub) && isInteger(to) && &body == &program_ &&
                          std::ranges::any_of(op.operands, isScalar);
    if (isOffset || (from == ScalarType::I1 && to == ScalarType::I1)) {
      work_.offsets += count;
      return;
    }
    if (isInteger(from)) {
      const bool isByConstant = &body != &program_ || folding_.maybeConstant[op.operands.back()];
      const double length = !tile::divides(op.code) ? 1 : isByConstant ? 4 : 20;
      work_.integers += count * length * (from == ScalarType::I64 ? 2 : 1);
      return;
    }
    if (op.code == Opcode::Neg || op.code == Opcode::Abs) return;
    const double length =
        lengthOf(op.code) > 0 && accuracyOf(op) != Accuracy::Precise ? approximateLength : lengthOf(op.code);
    // Most products are fused into a sum.
    const double instructions = count * (length > 0 ? length : op.code == Opcode::Mul ? 0.5 : 1);
    work_.flops += runs * elements;
    work_.floats += instructions;
    work_.slow += length > 0 ? count : 0;
    work_.doubles += from == ScalarType::F64 || to == ScalarType::F64 ? instructions : 0;
  }

  /// Each thread combines its own elements, then a warp shuffles, and then the warps meet in shared memory.
  void countReduction(const Op& op, double runs) {
    const tile::Shape& shape = shapeOf(op.operands.front());
    const double elements = elementsOf(op.operands.front()), threads = warps_ * warpSize;
    const auto length = static_cast<double>(shape[op.axis].extent);
    const auto inner = static_cast<double>(tile::elementCount({shape.begin() + op.axis + 1, shape.end()}));
    const double vector = std::clamp(elements / threads, 1.0, 4.0);
    const double spread = std::max(length / std::max(vector / inner, 1.0), 1.0);
    const double across = std::clamp(threads / std::max(inner / vector, 1.0), 1.0, spread);
    const double withinWarp = std::clamp(warpSize / std::max(inner / vector, 1.0), 1.0, spread);
    const double passes = op.code == Opcode::Scan ? 2 : 1;
    work_.flops += runs * elements;
    work_.floats += runs * passes * instructionsFor(elements);
    work_.shuffles +=
        runs * instructionsFor(elements / length * across) * (std::log2(withinWarp) + (across > withinWarp ? 3 : 0));
    if (across > withinWarp) work_.barriers += runs * 2 * warps_;
  }

  void countMma(const Op& op, double runs) {
    const ValueId a = op.operands[0], b = op.operands[1];
    const ScalarType type = program_.typeOf(a).dtype.scalar;
    const double fmas = runs * elementsOf(op.result()) * static_cast<double>(shapeOf(a).back().extent);
    work_.flops += 2 * fmas;
    if (type == ScalarType::F32) {
      work_.coreFmas += fmas / warpSize;
    } else {
      work_.tensorFlops += 2 * fmas;
      work_.tensorWork += 2 * fmas * tensorWorkOf(type);
    }
    work_.stagedBytes += runs * (bytesOf(a) + bytesOf(b));
    work_.barriers += runs * warps_;
  }

  const tile::Program& program_;
  const TileSample& sample_;
  const tile::Folding folding_;
  const double warps_;
  TileWork work_;
  std::vector<int> rounds_; ///< For each value, the last round of loads that it depends on.
  int lastRound_ = 0;
  int fence_ = 0; ///< No load can join this round or an earlier one.
};

} // namespace

TileWork tileWorkOf(const tile::Program& program, const TileSample& sample) {
  return WorkCounter(program, sample).count();
}

} // namespace tilescope::advisor
