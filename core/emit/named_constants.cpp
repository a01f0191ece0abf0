#include "core/emit/named_constants.h"

#include "core/base/control_views.h"
#include "core/base/walk.h"
#include "core/emit/literals.h"

#include <algorithm>
#include <cmath>

namespace tilescope::emit {
namespace {

using tile::Op;
using tile::Opcode;
using tile::ValueId;
using Role = NamedConstant::Role;

/// Exact for floats, and for the integers that are given names.
double numberOf(ScalarType type, uint64_t bits) {
  return isFloat(type) ? decodeFloat(type, bits) : static_cast<double>(signExtend(type, bits));
}

uint64_t negated(ScalarType type, uint64_t bits) {
  return isFloat(type) ? encodeFloat(type, -decodeFloat(type, bits)) : truncateBits(type, -bits);
}

class ConstantNamer {
public:
  ConstantNamer(tile::Body& body, const std::vector<NamedConstant>& constants) : body_(body) {
    constexpr double largestInteger = 0x1p53;
    for (const NamedConstant& constant : constants)
      if (const double size = std::fabs(numberOf(constant.type, constant.bits));
          std::isfinite(size) && (isFloat(constant.type) || size < largestInteger))
        bySize_.emplace(size, &constant);
  }

  void visit(tile::Region& region) {
    std::vector<Op> ops;
    for (Op& op : region.ops) {
      if (op.code == Opcode::Const) {
        body_.values[op.result()].name.clear();
        bits_[op.result()] = op.bits;
      }
      for (ValueId& operand : op.operands)
        if (std::string name = nameFor(op, operand); !name.empty()) {
          const uint64_t bits = bits_.at(operand);
          body_.values.push_back({body_.typeOf(operand), std::move(name)});
          operand = static_cast<ValueId>(body_.values.size() - 1);
          ops.push_back({.code = Opcode::Const, .results = {operand}, .bits = bits});
        }
      for (tile::Region& nested : op.regions) visit(nested);
      ops.push_back(std::move(op));
    }
    region.ops = std::move(ops);
  }

private:
  static Role roleOf(const Op& op, const ValueId& operand) {
    if (op.code == Opcode::For) {
      const LoopView loop(op);
      return &operand == &loop.end() ? Role::Bound : &operand == &loop.step() ? Role::Term : Role::Other;
    }
    if (op.code == Opcode::Add || op.code == Opcode::Sub) return Role::Term;
    if (op.code == Opcode::Mul) return Role::Factor;
    return info(op.code).signature == tile::Signature::Compare ? Role::Bound : Role::Other;
  }

  /// An index or a loop that was rebuilt has the origin of the whole expression or loop.
  static bool standsIn(const NamedConstant& constant, const Op& op, Role role) {
    return std::ranges::any_of(op.origins, [&](const Origin& origin) {
      const bool isNarrow = origin.range.endLine == origin.range.line;
      return std::ranges::any_of(constant.uses, [&](const NamedConstant::Use& use) {
        const bool isInHead = use.range.line == origin.range.line && role != Role::Factor;
        return origin.range == use.range ||
               (role != Role::Other && role == use.role && (isNarrow || isInHead) && holds(origin.range, use.range));
      });
    });
  }

  std::string nameFor(const Op& op, const ValueId& operand) {
    const auto bits = bits_.find(operand);
    const tile::DType dtype = body_.typeOf(operand).dtype;
    if (bits == bits_.end() || dtype == tile::boolType || op.code == Opcode::Bitcast || op.code == Opcode::Extract)
      return "";
    const double number = numberOf(dtype.scalar, bits->second), size = std::fabs(number);
    // Lowering makes zeros and ones of its own.
    if ((size == 0 || size == 1) && op.code != Opcode::Eq && op.code != Opcode::Ne) return "";
    const NamedConstant* match = nullptr;
    for (auto [found, end] = bySize_.equal_range(size); found != end && !std::isnan(size); ++found) {
      const NamedConstant& constant = *found->second;
      // An integer may also come from the block's shape or a type's size.
      const bool isSure =
          standsIn(constant, op, roleOf(op, operand)) || (constant.isOnlySpelling && isFloat(constant.type));
      if (isFloat(constant.type) != isFloat(dtype.scalar) || !isSure) continue;
      if (match != nullptr && match->name != constant.name) return "";
      match = &constant;
    }
    if (match == nullptr) return "";
    const bool isNegated = std::signbit(numberOf(match->type, match->bits)) != std::signbit(number);
    if (isNegated && (dtype.isUnsigned || size == 0)) return "";
    // One name must stand for one literal.
    const std::string literal = literalText(dtype, isNegated ? negated(dtype.scalar, bits->second) : bits->second);
    if (literals_.try_emplace(match->name, literal).first->second != literal) return "";
    const std::string own = literalText(dtype, bits->second);
    if (isNegated && own != '-' + literal && literal != '-' + own) return "";
    return (isNegated ? "-" : "") + match->name;
  }

  tile::Body& body_;
  std::multimap<double, const NamedConstant*> bySize_;
  std::map<ValueId, uint64_t> bits_;
  std::map<std::string, std::string> literals_;
};

} // namespace

void nameConstants(tile::Body& body, const std::vector<NamedConstant>& constants) {
  ConstantNamer(body, constants).visit(body.region);
}

void declareConstants(Layout& layout, Names& names, Lines& lines) {
  std::map<std::pair<std::string, std::string>, std::string> variables; // By name and literal.
  walk(layout.body.region, [&](const Op& user) {
    for (const ValueId value : user.operands) {
      const Op* constant = layout.constantOf(value);
      const auto& [type, name] = layout.body.values[value];
      if (constant == nullptr || name.empty()) continue;
      const bool isNegated = name.starts_with('-');
      const uint64_t bits = isNegated ? negated(type.dtype.scalar, constant->bits) : constant->bits;
      const auto [variable, isNew] =
          variables.try_emplace({name.substr(isNegated ? 1 : 0), literalText(type.dtype, bits)});
      if (isNew) {
        variable->second = names.claim(variable->first.first);
        lines.code(1, variable->second + " = " +
                          literalText(type.dtype, bits, info(user.code).signature == tile::Signature::BitBinary));
      }
      layout.constantNames[value] = (isNegated ? "-" : "") + variable->second;
    }
  });
}

} // namespace tilescope::emit
