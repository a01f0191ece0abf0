#include "core/emit/named_constants.h"

#include "core/base/walk.h"
#include "core/emit/literals.h"

#include <algorithm>
#include <cmath>

namespace tilescope::emit {
namespace {

using tile::Op;
using tile::Opcode;
using tile::ValueId;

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
  static bool standsIn(const NamedConstant& constant, const Op& op) {
    return std::ranges::any_of(op.origins, [&](const Origin& origin) {
      return std::ranges::any_of(constant.users, [&](const SourceRange& user) {
        return origin.range == user || (origin.range.endLine == origin.range.line && holds(origin.range, user));
      });
    });
  }

  std::string nameFor(const Op& op, ValueId operand) {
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
      const bool isSure = standsIn(constant, op) || (constant.isOnlySpelling && isFloat(constant.type));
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
