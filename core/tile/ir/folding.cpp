#include "core/tile/ir/folding.h"

#include "core/base/walk.h"

#include "core/base/control_views.h"
#include <algorithm>
#include <array>
#include <map>

namespace tilescope::tile {
namespace {

class FoldingFinder {
public:
  FoldingFinder(const Body& body, Folding& found) : body_(body), found_(found) {
    walk(body.region, [&](const Op& op) {
      if (op.code == Opcode::Const) literals_[op.result()] = &op;
    });
  }

  void addArgument(const Argument& argument) {
    found_.maybeConstant[argument.value] = true;
    if (!argument.isSpecialised && argument.size.isConstant())
      integers_[argument.value] = argument.size.value;
    else
      sizes_.insert(argument.value);
  }

  void visit(const Region& region) {
    for (const Op& op : region.ops) {
      if (isWorthUnrolling(op)) {
        visitUnrolled(op);
        continue;
      }
      for (const Region& nested : op.regions) visit(nested);
      if (op.code == Opcode::Const) {
        found_.maybeConstant[op.result()] = true;
        if (body_.typeOf(op.result()) == Type{int32Type, {}})
          integers_[op.result()] = signExtend(ScalarType::I32, op.bits);
      } else if (!op.regions.empty()) {
        for (size_t at = 0; at < op.results.size(); ++at) found_.maybeConstant[op.results[at]] = mergesConstant(op, at);
      } else if (isPure(op.code) && (foldsExactly(op) || foldsAsSize(op))) {
        found_.maybeConstant[op.result()] = found_.foldsExactly[op.result()] = true;
      }
    }
  }

private:
  const Op* constantOf(ValueId value) const {
    const auto found = literals_.find(value);
    return found == literals_.end() ? nullptr : found->second;
  }

  /// How many ops the loop would be if it were written out; nothing if it cannot be.
  std::optional<int64_t> unrolledSize(const Op& candidate) const {
    constexpr int64_t mostIterations = 16;
    if (candidate.code != Opcode::For) return std::nullopt;
    const LoopView loop(candidate);
    const Op *start = constantOf(loop.start()), *end = constantOf(loop.end()), *step = constantOf(loop.step());
    if (start == nullptr || end == nullptr || step == nullptr || body_.typeOf(loop.start()).dtype != int32Type ||
        start->bits != 0 || step->bits != 1 || end->bits > mostIterations)
      return std::nullopt;
    int64_t size = 0;
    for (const Op& op : loop.body().ops) {
      const auto own = op.regions.empty() && op.code != Opcode::Mma ? 1 : unrolledSize(op);
      if (!own) return std::nullopt;
      size += *own;
    }
    return size * static_cast<int64_t>(end->bits);
  }

  bool isWorthUnrolling(const Op& loop) const {
    constexpr int64_t mostOps = 1000;
    const auto size = unrolledSize(loop);
    return size && *size <= mostOps && anyWithin(loop, [](const Op& op) { return op.code == Opcode::Gather; });
  }

  /// The first iteration starts from the initial values, and a later one from what the one before gave.
  void visitUnrolled(const Op& op) {
    const LoopView loop(op);
    found_.unrolled.insert(&op);
    sizes_.insert(loop.counter());
    found_.maybeConstant[loop.counter()] = true;
    const auto carry = [&](std::span<const ValueId> values) {
      bool changed = false;
      for (size_t at = 0; at < values.size(); ++at)
        if (found_.maybeConstant[values[at]] && !found_.maybeConstant[loop.carried()[at]])
          changed = found_.maybeConstant[loop.carried()[at]] = found_.maybeConstant[op.results[at]] = true;
      return changed;
    };
    carry(loop.initial());
    do visit(loop.body());
    while (carry(loop.next()));
  }

  /// Python and the GPU agree on these unless they overflow, and then cuTile refuses the number. A size that is
  /// compared or divided could hide that, but a signed overflow there would be the source's own.
  bool foldsAsSize(const Op& op) {
    constexpr int64_t largestLiteral = 1 << 16;
    const auto isSize = [&](ValueId value) {
      return sizes_.contains(value) || (integers_.contains(value) && std::abs(integers_[value]) <= largestLiteral);
    };
    if (op.operands.size() != 2 || !std::ranges::all_of(op.operands, isSize) ||
        (!sizes_.contains(op.operands[0]) && !sizes_.contains(op.operands[1])))
      return false;
    if (info(op.code).signature == Signature::Compare) return true;
    const bool shifts = op.code == Opcode::Shr && integers_.contains(op.operands[1]) && integers_[op.operands[1]] >= 0;
    constexpr std::array exact{Opcode::Add, Opcode::Sub, Opcode::Mul, Opcode::FloorDiv, Opcode::CeilDiv,
                               Opcode::Mod, Opcode::Min, Opcode::Max, Opcode::And};
    if (!shifts && std::ranges::count(exact, op.code) == 0) return false;
    sizes_.insert(op.result());
    return true;
  }

  /// Whether all paths may give one and the same constant.
  bool mergesConstant(const Op& op, size_t result) const {
    if (op.code == Opcode::While) return found_.maybeConstant[LoopView(op).leaving()[result]];
    if (op.code == Opcode::For) return mayBeOneConstant(LoopView(op).next()[result], LoopView(op).initial()[result]);
    const BranchView branch(op);
    return found_.maybeConstant[branch.condition()] ||
           mayBeOneConstant(branch.yielded(true)[result], branch.yielded(false)[result]);
  }

  bool mayBeOneConstant(ValueId a, ValueId b) const {
    const Op *first = constantOf(a), *second = constantOf(b);
    if (first != nullptr && second != nullptr) return first->bits == second->bits;
    return found_.maybeConstant[a] && found_.maybeConstant[b];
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

  const Body& body_;
  Folding& found_;
  std::map<ValueId, const Op*> literals_;
  std::map<ValueId, int64_t> integers_; ///< The scalar int32 constants whose values are known.
  std::set<ValueId> sizes_;             ///< Those whose values only the launch will tell.
};

} // namespace

Folding findFolding(const Body& body, const std::vector<Argument>& arguments) {
  Folding found{std::vector<bool>(body.values.size()), std::vector<bool>(body.values.size())};
  FoldingFinder finder(body, found);
  for (const Argument& argument : arguments)
    if (argument.kind == Argument::Kind::Constant || argument.isSpecialised) finder.addArgument(argument);
  finder.visit(body.region);
  return found;
}

} // namespace tilescope::tile
