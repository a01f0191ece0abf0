#include "core/sim/tile/fuse_products.h"

#include "core/base/walk.h"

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

void fuseProducts(tile::Body& body) { ProductFuser(body).fuse(body.region); }

} // namespace tilescope::sim
