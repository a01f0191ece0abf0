#include "core/emit/peeling.h"

#include "core/base/walk.h"
#include "core/tile/ir/op_views.h"

#include <algorithm>
#include <set>

namespace tilescope::emit {
namespace {

using tile::Op;
using tile::Opcode;
using tile::ValueId;
using Kind = tile::Argument::Kind;

/// The values that a cut changes. They may only be used for `bid * TILE + arange(TILE) < x.shape[0]`, which it keeps.
enum class Role { None, Block, First, Position, Length };

class CutAnalysis {
public:
  explicit CutAnalysis(const tile::Program& program) : program_(program), roles_(program.values.size()) {
    walk(program.region, [&](const Op& op) {
      if (op.code == Opcode::BlockId && op.axis == 0) roles_[op.result()] = Role::Block;
      if (op.code == Opcode::Arange) aranges_.insert(op.result());
      if (isAtBlock(op)) views.insert(op.target);
    });
    if (views.empty()) return;
    walk(program.region, [&](const Op& op) {
      if (!isAtBlock(op)) return;
      const tile::Dim& own = program.typeOf(tile::TileAccessView(op).tile()).shape.front();
      tile_ = tile_.value_or(own);
      mayCut = mayCut && own == *tile_;
    });
    walk(program.region, [&](const Op& op) { mayCut = mayCut && survives(op); });
  }

  std::set<size_t> views;
  bool mayCut = true;

private:
  bool isAtBlock(const Op& op) const {
    if (!accessesTile(op.code) || op.inWindow) return false;
    const auto indices = tile::TileAccessView(op).indices();
    return indices.size() == 1 && roles_[indices.front()] == Role::Block;
  }

  bool isTileExtent(ValueId value) const {
    return std::ranges::any_of(program_.arguments, [&](const tile::Argument& argument) {
      return argument.kind == Kind::Constant && argument.value == value && argument.name == tile_->name;
    });
  }

  /// Notes the role of the op's result too.
  bool survives(const Op& op) {
    const auto becomes = [&](Role role) { return (roles_[op.result()] = role) == role; };
    const bool namesView = namesArray(op.code) && views.contains(op.target);
    if (op.code == Opcode::NumBlocks) return false;
    if (op.code == Opcode::ArrayExtent) return !namesView || becomes(Role::Length);
    if (namesView) return isAtBlock(op) && roles_[tile::TileAccessView(op).tile()] == Role::None;
    if (std::ranges::all_of(op.operands, [&](ValueId value) { return roles_[value] == Role::None; })) return true;
    const Role left = roles_[op.operands.front()];
    const ValueId right = op.operands.back();
    if (op.code == Opcode::Mul) return left == Role::Block && isTileExtent(right) && becomes(Role::First);
    if (op.code == Opcode::Add) return left == Role::First && aranges_.contains(right) && becomes(Role::Position);
    return op.code == Opcode::Lt && left == Role::Position && roles_[right] == Role::Length;
  }

  const tile::Program& program_;
  std::vector<Role> roles_;
  std::set<ValueId> aranges_;
  std::optional<tile::Dim> tile_;
};

} // namespace

std::vector<size_t> viewsToPeel(const tile::Program& program) {
  const auto needsScratch = [](const tile::Argument& one) {
    return one.kind == Kind::Copies || one.kind > Kind::Array;
  };
  if (std::ranges::any_of(program.arguments, needsScratch)) return {};
  const CutAnalysis cut(program);
  if (cut.views.empty() || !cut.mayCut) return {};
  const LaunchExpr& length = program.arguments[*cut.views.begin()].view->shape.front();
  const auto hasLength = [&](size_t at) { return program.arguments[at].view->shape.front() == length; };
  const bool isMultiple = length.kind == LaunchExpr::Kind::Multiply && length.operands[1].isConstant() &&
                          length.operands[1].value % 16 == 0;
  if (isMultiple || length.isConstant() || !std::ranges::all_of(cut.views, hasLength)) return {};
  return {cut.views.begin(), cut.views.end()};
}

} // namespace tilescope::emit
