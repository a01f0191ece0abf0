#include "core/sim/rounding.h"

#include "core/base/walk.h"

#include <algorithm>
#include <set>

namespace tilescope::sim {
namespace {

class ProductFuser {
public:
  explicit ProductFuser(tile::Body& body) : body_(body), uses_(body.values.size()), factors_(body.values.size()) {
    walk(body.region, [&](const tile::Op& op) {
      for (const tile::ValueId operand : op.operands) ++uses_[operand];
      if (op.code == tile::Opcode::Mul && isFloat(body.typeOf(op.result()).dtype.scalar))
        factors_[op.result()] = op.operands;
    });
  }

  void fuse(tile::Region& region) {
    std::vector<tile::Op> ops;
    for (tile::Op& op : region.ops) {
      for (tile::Region& nested : op.regions) fuse(nested);
      if (op.code == tile::Opcode::Add || op.code == tile::Opcode::Sub) fuseInto(op, ops);
      ops.push_back(std::move(op));
    }
    region.ops = std::move(ops);
  }

private:
  /// A product that is broadcast is no longer one.
  bool isProduct(tile::ValueId value, const tile::Op& sum) const {
    return !factors_[value].empty() && body_.typeOf(value) == body_.typeOf(sum.result());
  }

  void fuseInto(tile::Op& sum, std::vector<tile::Op>& before) {
    const size_t side = isProduct(sum.operands[0], sum) ? 0 : 1;
    const tile::ValueId product = sum.operands[side];
    if (!isProduct(product, sum) || uses_[product] != 1) return;
    sum.operands = {factors_[product][0], factors_[product][1], sum.operands[1 - side]};
    if (sum.code == tile::Opcode::Sub) {
      tile::ValueId& negated = sum.operands[side == 0 ? 2 : 0];
      before.push_back({tile::Opcode::Neg, {negated}, {static_cast<tile::ValueId>(body_.values.size())}});
      body_.values.push_back({body_.typeOf(negated)});
      negated = before.back().result();
    }
    sum.code = tile::Opcode::Fma;
  }

  tile::Body& body_;
  std::vector<int> uses_;
  std::vector<std::vector<tile::ValueId>> factors_;
};

} // namespace

std::vector<bool> roundedAsWritten(const simt::Kernel& kernel) {
  using simt::Opcode;
  std::set<int> written;
  walk(kernel.region, [&](const simt::Op& op) {
    if (simt::writesMemory(op.code)) written.insert(op.target);
  });
  // A partial result comes round a loop, out of a branch, from another thread or back from memory.
  std::vector<bool> isWhole(kernel.values.size()), asWritten(kernel.values.size());
  std::vector<simt::ValueId> products(kernel.values.size(), -1);
  walk(kernel.region, [&](const simt::Op& op) {
    const auto isWholeFloat = [&](simt::ValueId value) { return isWhole[value] || !isFloat(kernel.typeOf(value)); };
    const bool whole = op.code == Opcode::Load
                           ? !written.contains(op.target)
                           : simt::isPure(op.code) && std::ranges::all_of(op.operands, isWholeFloat);
    for (const simt::ValueId result : op.results) isWhole[result] = whole;
    if (!whole) return;
    if (op.code == Opcode::FMul) products[op.result()] = op.result();
    if (op.code == Opcode::FNeg) products[op.result()] = products[op.operands[0]];
    if (op.code != Opcode::Fma && !op.isUnfused) return;
    asWritten[op.result()] = true;
    for (const simt::ValueId operand : op.operands)
      if (products[operand] >= 0) asWritten[products[operand]] = true;
  });
  return asWritten;
}

void fuseProducts(tile::Body& body) { ProductFuser(body).fuse(body.region); }

} // namespace tilescope::sim
