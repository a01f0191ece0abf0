#include "core/emit/constants.h"

#include "core/tile/queries.h"

#include <algorithm>

namespace tilescope::emit {
namespace {

using tile::Op;
using tile::Opcode;
using tile::ValueId;

class ConstantFinder {
public:
  explicit ConstantFinder(Layout& layout) : layout_(layout) {}

  void addArgument(const tile::Argument& argument) {
    layout_.maybeConstant[argument.value] = true;
    if (argument.size.isConstant()) integers_[argument.value] = argument.size.value;
  }

  void visit(const tile::Region& region) {
    for (const Op& op : region.ops) {
      for (const tile::Region& nested : op.regions) visit(nested);
      if (op.code == Opcode::Const) {
        layout_.maybeConstant[op.result()] = true;
        if (layout_.body.typeOf(op.result()) == tile::Type{tile::int32Type, {}})
          integers_[op.result()] = signExtend(ScalarType::I32, op.bits);
      } else if (!op.regions.empty()) {
        for (size_t at = 0; at < op.results.size(); ++at)
          layout_.maybeConstant[op.results[at]] = mergesConstant(op, at);
      } else if (tile::isPure(op.code) && foldsExactly(op)) {
        layout_.maybeConstant[op.result()] = layout_.foldsExactly[op.result()] = true;
      }
    }
  }

private:
  /// Whether all paths may give one and the same constant.
  bool mergesConstant(const Op& op, size_t result) const {
    if (op.code == Opcode::While) return layout_.maybeConstant[tile::exitOf(op).operands[1 + result]];
    const ValueId a = op.regions[0].ops.back().operands[result];
    const ValueId b = op.code == Opcode::If ? op.regions[1].ops.back().operands[result] : op.operands[3 + result];
    if (op.code == Opcode::If && layout_.maybeConstant[op.operands[0]]) return true;
    const Op *first = layout_.constantOf(a), *second = layout_.constantOf(b);
    if (first != nullptr && second != nullptr) return first->bits == second->bits;
    return layout_.maybeConstant[a] && layout_.maybeConstant[b];
  }

  /// Arithmetic on tile sizes, such as `TILE // 2`, is the only kind worth showing as it is.
  bool foldsExactly(const Op& op) {
    if (op.operands.empty() ||
        !std::ranges::all_of(op.operands, [&](ValueId value) { return integers_.contains(value); }))
      return false;
    if (op.code == Opcode::AsType) return true;
    const int64_t a = integers_[op.operands.front()], b = integers_[op.operands.back()];
    using Kind = LaunchExpr::Kind;
    static const std::map<Opcode, Kind> operators{{Opcode::Add, Kind::Add},         {Opcode::Sub, Kind::Subtract},
                                                  {Opcode::Mul, Kind::Multiply},    {Opcode::FloorDiv, Kind::FloorDiv},
                                                  {Opcode::CeilDiv, Kind::CeilDiv}, {Opcode::Min, Kind::Min},
                                                  {Opcode::Max, Kind::Max}};
    const auto found = operators.find(op.code);
    if (found == operators.end() || ((op.code == Opcode::FloorDiv || op.code == Opcode::CeilDiv) && b <= 0))
      return false;
    const LaunchInteger value = applyLaunchOperator(found->second, a, b);
    if (value != static_cast<int32_t>(value)) return false;
    integers_[op.result()] = static_cast<int64_t>(value);
    return true;
  }

  Layout& layout_;
  std::map<ValueId, int64_t> integers_; ///< The scalar int32 constants whose values are known.
};

} // namespace

void findConstants(Layout& layout, const std::vector<tile::Argument>& arguments) {
  ConstantFinder finder(layout);
  for (const tile::Argument& argument : arguments)
    if (argument.kind == tile::Argument::Kind::Constant) finder.addArgument(argument);
  finder.visit(layout.body.region);
}

bool takesConstant(const tile::Function& function, size_t argument, const std::vector<Helper>& earlier) {
  std::vector<bool> isLiteral(function.values.size()), follows(function.values.size());
  follows[function.region.arguments[argument]] = true;
  for (const Op& op : function.region.ops) {
    if (op.code == Opcode::Const) isLiteral[op.result()] = true;
    const auto first = std::ranges::find_if(op.operands, [&](ValueId value) { return follows[value]; });
    if (first == op.operands.end() || op.code == Opcode::Where || op.code == Opcode::Bitcast) continue;
    const auto constants =
        std::ranges::count_if(op.operands, [&](ValueId value) { return follows[value] || isLiteral[value]; });
    if (op.code == Opcode::Call) {
      if (constants > 1 || !earlier[op.target].takesConstant[first - op.operands.begin()]) return false;
    } else if (constants == std::ssize(op.operands)) {
      // Python compares integers and float32 literals as the GPU does.
      const ScalarType type = function.typeOf(*first).dtype.scalar;
      if (info(op.code).signature != tile::Signature::Compare || (isFloat(type) && type != ScalarType::F32))
        return false;
      follows[op.result()] = true;
    }
  }
  return true;
}

} // namespace tilescope::emit
