#pragma once

#include "core/emit/expression.h"
#include "core/emit/layout.h"
#include <span>

namespace tilescope::emit {

/// An elementwise op that Python writes with an operator.
struct Infix {
  Expression left;
  std::string_view symbol;
  Expression right;
};

/// Prints ops without regions as Python expressions, with their inlined operands in them.
class OpPrinter {
public:
  explicit OpPrinter(const Layout& layout) : layout_(layout) {}

  Expression print(const tile::Op& op) const;
  std::optional<Infix> asInfix(const tile::Op& op) const;
  /// With exactly the value's dtype and shape.
  Expression value(tile::ValueId value) const;
  /// As `value`, for a variable that is assigned on several paths.
  Expression merged(tile::ValueId value) const;
  /// The test of an `if` or `while`.
  Expression condition(tile::ValueId value, bool negated) const;

private:
  using Texts = std::vector<std::string>;

  const tile::Type& typeOf(tile::ValueId value) const { return layout_.body.typeOf(value); }
  std::string shape(const tile::Shape& shape) const;
  std::string extent(const tile::Dim& dim) const;
  std::string tuple(std::span<const tile::ValueId> values) const;

  std::string literal(tile::ValueId value, bool asBits) const;
  Expression constant(tile::ValueId value, bool keepsShape, bool asBits = false) const;
  /// A constant as a bare literal, for a place that gives it its dtype and shape.
  Expression loose(tile::ValueId value, bool asBits = false) const;
  Expression opaque(tile::ValueId value) const;
  bool givesShape(const tile::Op& op, size_t operand) const;
  std::vector<Expression> elementwiseOperands(const tile::Op& op) const;

  Expression elementwise(const tile::Op& op) const;
  Expression where(const tile::Op& op) const;
  Expression fma(const tile::Op& op) const;
  Expression conversion(const tile::Op& op) const;
  Expression call(const tile::Op& op) const;
  Expression reshape(const tile::Op& op) const;
  Expression collective(const tile::Op& op) const;
  Expression tileAccess(const tile::Op& op) const;
  Expression elementAccess(const tile::Op& op) const;

  const Layout& layout_;
};

/// `x[:, None]`: the subscript that turns one shape into the other, if that only adds extents of one.
std::optional<std::string> subscriptFor(const tile::Shape& from, const tile::Shape& to);

} // namespace tilescope::emit
