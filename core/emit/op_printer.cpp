#include "core/emit/op_printer.h"

#include "core/emit/literals.h"
#include "core/emit/python_text.h"

#include "core/tile/ir/approximations.h"
#include "core/tile/ir/bounds_checks.h"
#include "core/tile/ir/op_views.h"
#include <algorithm>
#include <cctype>
#include <fmt/core.h>

namespace tilescope::emit {
namespace {

using tile::Op;
using tile::Opcode;
using tile::Signature;
using tile::ValueId;

bool isOperator(Opcode code) {
  return info(code).signature != Signature::Special && std::islower(info(code).python.front()) == 0;
}

bool takesBareLiterals(tile::DType dtype) {
  return dtype.scalar != ScalarType::TF32 && (isInteger(dtype.scalar) || bitWidth(dtype.scalar) > 8);
}

std::string_view comparisonFunction(Opcode code) {
  switch (code) {
  case Opcode::Eq: return "ct.equal";
  case Opcode::Ne: return "ct.not_equal";
  case Opcode::Lt: return "ct.less";
  case Opcode::Le: return "ct.less_equal";
  case Opcode::Gt: return "ct.greater";
  default: return "ct.greater_equal";
  }
}

std::string_view opposite(std::string_view comparison) {
  if (comparison == "==" || comparison == "!=") return comparison == "==" ? "!=" : "==";
  if (comparison == "<" || comparison == ">=") return comparison == "<" ? ">=" : "<";
  return comparison == ">" ? "<=" : ">";
}

} // namespace

std::optional<std::string> subscriptFor(const tile::Shape& from, const tile::Shape& to) {
  std::vector<std::string> keys;
  size_t kept = 0;
  for (const tile::Dim& dim : to) {
    const bool keeps = kept < from.size() && from[kept] == dim;
    if (!keeps && dim.extent != 1) return std::nullopt;
    kept += keeps ? 1 : 0;
    keys.emplace_back(keeps ? ":" : "None");
  }
  if (from.empty() || kept != from.size()) return std::nullopt;
  return '[' + commaList(keys) + ']';
}

std::string OpPrinter::extent(const tile::Dim& dim) const {
  return dim.name.empty() ? std::to_string(dim.extent) : layout_.extents.at(dim.name);
}

std::string OpPrinter::shape(const tile::Shape& shape) const {
  Texts extents;
  for (const tile::Dim& dim : shape) extents.push_back(extent(dim));
  return tupleOf(extents);
}

std::string OpPrinter::tuple(std::span<const ValueId> values) const {
  Texts texts;
  for (const ValueId element : values) texts.push_back(value(element).text);
  return tupleOf(texts);
}

std::string OpPrinter::literal(ValueId value, bool asBits) const {
  const auto name = layout_.constantNames.find(value);
  if (name != layout_.constantNames.end()) return name->second;
  return literalText(typeOf(value).dtype, layout_.constantOf(value)->bits, asBits);
}

Expression OpPrinter::constant(ValueId value, bool keepsShape, bool asBits) const {
  const tile::Type& type = typeOf(value);
  const uint64_t bits = layout_.constantOf(value)->bits;
  const std::string literal = this->literal(value, asBits), dtype = dtypeText(type.dtype);
  if (keepsShape && !type.shape.empty()) {
    if (bits == 0 && !layout_.constantNames.contains(value)) return {callOf("ct.zeros", {shape(type.shape), dtype})};
    return {callOf("ct.full", {shape(type.shape), literal, dtype})};
  }
  if (!isDefaultDType(type.dtype)) return {callOf(dtype, {literal})};
  return loose(value, asBits);
}

Expression OpPrinter::loose(ValueId value, bool asBits) const {
  if (layout_.constantOf(value) == nullptr) return this->value(value);
  if (!takesBareLiterals(typeOf(value).dtype)) return constant(value, false);
  const std::string literal = this->literal(value, asBits);
  return {literal, literal.starts_with('-') ? Precedence::Unary : Precedence::Atom};
}

Expression OpPrinter::value(ValueId value) const {
  return layout_.isInlined[value] ? print(*layout_.definitions[value]) : Expression{layout_.variables[value]};
}

Expression OpPrinter::opaque(ValueId value) const {
  const Expression plain = this->value(value);
  return layout_.folding.maybeConstant[value] ? Expression{callOf("_runtime", {plain.text})} : plain;
}

Expression OpPrinter::merged(ValueId value) const {
  // cuTile merges 0.0 and -0.0 from two paths into one constant, since Python calls them equal.
  const Op* op = layout_.constantOf(value);
  const ScalarType type = typeOf(value).dtype.scalar;
  return op != nullptr && isFloat(type) && op->bits == encodeFloat(type, -0.0) ? opaque(value) : this->value(value);
}

/// Whether the result's shape would change if this constant operand were a scalar, as far as they all may be.
bool OpPrinter::givesShape(const Op& op, size_t operand) const {
  tile::Shape others;
  for (size_t at = 0; at < op.operands.size(); ++at)
    if (at < operand || layout_.constantOf(op.operands[at]) == nullptr)
      others = *tile::broadcastShapes(others, typeOf(op.operands[at]).shape);
  return tile::broadcastShapes(others, typeOf(op.operands[operand]).shape) != others;
}

std::vector<Expression> OpPrinter::elementwiseOperands(const Op& op) const {
  const Signature signature = info(op.code).signature;
  const bool wouldFold =
      !layout_.folding.foldsExactly[op.result()] &&
      std::ranges::all_of(op.operands, [&](ValueId value) { return layout_.folding.maybeConstant[value]; });
  std::vector<Expression> operands;
  for (size_t at = 0; at < op.operands.size(); ++at) {
    const ValueId operand = op.operands[at];
    if (wouldFold && at == 0)
      operands.push_back(opaque(operand));
    else
      operands.push_back(givesShape(op, at) ? value(operand) : loose(operand, signature == Signature::BitBinary));
    // Linters take a comparison with one of these for a slip.
    const std::string& text = operands.back().text;
    if (signature == Signature::Compare && (text == "True" || text == "False" || text == "math.nan"))
      operands.back() = {callOf(dtypeText(typeOf(operand).dtype), {text})};
  }
  return operands;
}

std::optional<Infix> OpPrinter::asInfix(const Op& op) const {
  if (!isOperator(op.code) || op.operands.size() != 2 || accuracyOf(op) != Accuracy::Precise) return std::nullopt;
  if (info(op.code).signature == Signature::Compare && op.operands[0] == op.operands[1]) return std::nullopt;
  std::vector<Expression> operands = elementwiseOperands(op);
  const Op* addend = op.code == Opcode::Add ? layout_.constantOf(op.operands[1]) : nullptr;
  const uint64_t signBit = uint64_t{1} << (bitWidth(typeOf(op.operands[1]).dtype.scalar) - 1);
  if (addend != nullptr && addend->bits != signBit && operands[1].text.starts_with('-'))
    return Infix{operands[0], "-", {operands[1].text.substr(1)}};
  if (op.code == Opcode::Sub && layout_.constantNames.contains(op.operands[1]) && operands[1].text.starts_with('-'))
    return Infix{operands[0], "+", {operands[1].text.substr(1)}};
  return Infix{operands[0], info(op.code).python, operands[1]};
}

Expression OpPrinter::elementwise(const Op& op) const {
  if (const std::optional<Infix> parts = asInfix(op)) return infix(parts->left, parts->symbol, parts->right);
  const std::vector<Expression> operands = elementwiseOperands(op);
  const std::string python(info(op.code).python);
  if (operands.size() == 1 && isOperator(op.code))
    return {python + operands[0].atLeast(Precedence::Atom), Precedence::Unary};
  if (op.code == Opcode::Ne && isFloat(typeOf(op.operands[0]).dtype.scalar))
    return {callOf("ct.isnan", {operands[0].text})};
  Texts texts;
  for (const Expression& operand : operands) texts.push_back(operand.text);
  if (accuracyOf(op) != Accuracy::Precise) {
    if (tile::roundsApproximately(op.code)) texts.emplace_back("rounding_mode=APPROX");
    if (accuracyOf(op) == Accuracy::Flushed) texts.emplace_back("flush_to_zero=True");
    return {callOf(op.code == Opcode::TrueDiv ? "ct.truediv" : python, texts)};
  }
  return {callOf(isOperator(op.code) ? comparisonFunction(op.code) : python, texts)};
}

Expression OpPrinter::where(const Op& op) const {
  const ValueId a = op.operands[1], b = op.operands[2];
  auto choice = [&](size_t at, bool namesDType) {
    if (givesShape(op, at)) return value(op.operands[at]).text;
    return (namesDType ? constant(op.operands[at], false) : loose(op.operands[at])).text;
  };
  const bool bothConstant = layout_.constantOf(a) != nullptr && layout_.constantOf(b) != nullptr;
  return {callOf("ct.where", {value(op.operands[0]).text, choice(1, bothConstant), choice(2, false)})};
}

Expression OpPrinter::fma(const Op& op) const {
  Texts arguments;
  for (size_t at = 0; at < op.operands.size(); ++at) {
    const ValueId operand = op.operands[at];
    arguments.push_back((layout_.constantOf(operand) ? constant(operand, givesShape(op, at)) : value(operand)).text);
  }
  return {callOf(info(op.code).python, arguments)};
}

Expression OpPrinter::conversion(const Op& op) const {
  const ValueId from = op.operands[0];
  const std::string dtype = dtypeText(typeOf(op.result()).dtype);
  if (op.code == Opcode::Bitcast)
    return {callOf("ct.bitcast", {(layout_.constantOf(from) ? constant(from, true, true) : value(from)).text, dtype})};
  if (layout_.folding.foldsExactly[op.result()]) return {callOf(dtype, {value(from).text})};
  return {callOf(opaque(from).atLeast(Precedence::Atom) + ".astype", {dtype})};
}

Expression OpPrinter::call(const Op& op) const {
  const Helper& helper = layout_.helpers[op.target];
  Texts arguments;
  bool hasConstant = false;
  for (size_t at = 0; at < op.operands.size(); ++at) {
    const ValueId operand = op.operands[at];
    const bool isSize = layout_.folding.maybeConstant[operand] && !layout_.constantOf(operand) &&
                        typeOf(operand) == tile::Type{tile::int32Type, {}};
    const bool passes =
        !hasConstant && helper.takesConstant[at] && (isSize || (layout_.constantOf(operand) && !givesShape(op, at)));
    arguments.push_back((!passes ? opaque(operand) : isSize ? value(operand) : constant(operand, false)).text);
    hasConstant = hasConstant || passes;
  }
  const std::string text = callOf(helper.name, arguments);
  if (helper.needsAllArguments) return {text};
  const tile::Shape& result = typeOf(op.result()).shape;
  return {result.empty() ? callOf("_runtime", {text}) : callOf("ct.broadcast_to", {text, shape(result)})};
}

Expression OpPrinter::reshape(const Op& op) const {
  const Expression tile = value(op.operands[0]);
  const tile::Shape& to = typeOf(op.result()).shape;
  if (op.code == Opcode::Reshape)
    if (const auto subscript = subscriptFor(typeOf(op.operands[0]).shape, to))
      return {tile.atLeast(Precedence::Atom) + *subscript};
  return {callOf(info(op.code).python, {tile.text, shape(to)})};
}

Expression OpPrinter::collective(const Op& op) const {
  const bool scans = op.code == Opcode::Scan;
  const tile::Type& type = typeOf(op.operands[0]);
  Texts arguments{value(op.operands[0]).text};
  std::string function;
  if (op.combiner == Opcode::Add) function = scans ? "ct.cumsum" : "ct.sum";
  if (op.combiner == Opcode::Mul) function = scans ? "ct.cumprod" : "ct.prod";
  if (!scans && !op.keepsNan && (op.combiner == Opcode::Min || op.combiner == Opcode::Max))
    function = fmt::format("ct.{}", info(op.combiner).name);
  const bool restarts = op.operands.size() > 1;
  if (!function.empty() && !restarts) {
    if (type.shape.size() > 1) arguments.push_back(fmt::format("axis={}", op.axis));
    return {callOf(function, arguments)};
  }
  const std::string_view python = info(op.combiner).python;
  const std::string combined = isOperator(op.combiner) ? infix({"a"}, python, {"b"}).text : callOf(python, {"a", "b"});
  if (restarts)
    return {callOf("ct.scan", {tupleOf({arguments[0], value(op.operands[1]).text}), std::to_string(op.axis),
                               "lambda a, fa, b, fb: (ct.where(fb, b, " + combined + "), fa | fb)",
                               tupleOf({identityText(op.combiner, type.dtype), "False"})}) +
            "[0]"};
  return {callOf(scans ? "ct.scan" : "ct.reduce", {arguments[0], std::to_string(op.axis), "lambda a, b: " + combined,
                                                   identityText(op.combiner, type.dtype)})};
}

Expression OpPrinter::tileAccess(const Op& op) const {
  const tile::TileAccessView access(op);
  Texts arguments{access.window() ? value(*access.window()).text : layout_.arguments[op.target],
                  tuple(access.indices()),
                  access.stores() ? value(access.tile()).text : shape(typeOf(access.tile()).shape)};
  if (!access.stores() && op.padding == tile::Padding::Zero) arguments.emplace_back("padding_mode=ZERO");
  if (op.latency) arguments.push_back(fmt::format("latency={}", *op.latency));
  if (!op.allowTma) arguments.emplace_back("allow_tma=False");
  return {callOf(info(op.code).python, arguments)};
}

Expression OpPrinter::elementAccess(const Op& op) const {
  const tile::ElementAccessView access(op);
  Texts arguments{layout_.arguments[op.target], value(access.index()).text};
  // An atomic broadcasts its value before it looks at the dtype, so a bare literal would be an int32 or float32.
  for (const ValueId written : access.values())
    arguments.push_back(
        (isAtomic(op.code) && layout_.constantOf(written) ? constant(written, false) : loose(written)).text);
  if (const auto mask = access.mask()) arguments.push_back("mask=" + loose(*mask).text);
  if (!checksBounds(op)) arguments.emplace_back("check_bounds=False");
  if (op.latency) arguments.push_back(fmt::format("latency={}", *op.latency));
  if (isAtomic(op.code) && !op.acquireRelease) arguments.emplace_back("memory_order=RELAXED");
  if (op.code == Opcode::Atomic) return {callOf(fmt::format("ct.atomic_{}", info(op.combiner).name), arguments)};
  return {callOf(info(op.code).python, arguments)};
}

Expression OpPrinter::print(const Op& op) const {
  if (info(op.code).signature != Signature::Special) return elementwise(op);
  const std::string_view python = info(op.code).python;
  auto operand = [&](size_t at) { return value(op.operands[at]).text; };
  switch (op.code) {
  case Opcode::Const: return constant(op.result(), true);
  case Opcode::BlockId:
  case Opcode::NumBlocks: return {callOf(python, {std::to_string(op.axis)})};
  case Opcode::ArrayExtent: return {fmt::format("{}.shape[{}]", layout_.arguments[op.target], op.axis)};
  case Opcode::Arange:
    return {callOf(python, {extent(typeOf(op.result()).shape[0]), "dtype=" + dtypeText(typeOf(op.result()).dtype)})};
  case Opcode::Where: return where(op);
  case Opcode::Fma: return fma(op);
  case Opcode::AsType:
  case Opcode::Bitcast: return conversion(op);
  case Opcode::Call: return call(op);
  case Opcode::Broadcast:
  case Opcode::Reshape: return reshape(op);
  case Opcode::Permute: {
    Texts order;
    for (const int axis : op.order) order.push_back(std::to_string(axis));
    return {callOf(python, {operand(0), tupleOf(order)})};
  }
  case Opcode::Extract: return {callOf(python, {operand(0), tuple(partIndices(op)), shape(typeOf(op.result()).shape)})};
  case Opcode::Cat: return {callOf(python, {tupleOf({operand(0), operand(1)}), fmt::format("axis={}", op.axis)})};
  case Opcode::Reduce:
  case Opcode::Scan: return collective(op);
  case Opcode::Window: {
    const tile::WindowView window(op);
    return {callOf(python, {layout_.arguments[op.target], value(window.base()).text, tuple(window.extents()),
                            tuple(window.strides())})};
  }
  case Opcode::Mma: return {callOf(python, {operand(0), operand(1), operand(2)})};
  case Opcode::Sync: return {callOf("sync", {layout_.arguments[op.target]})};
  case Opcode::Print: {
    Texts arguments{stringLiteral(op.text)};
    for (const ValueId printed : op.operands)
      arguments.push_back((layout_.constantOf(printed) ? constant(printed, false) : value(printed)).text);
    return {callOf(python, arguments)};
  }
  case Opcode::Assert: return {callOf(python, {operand(0), stringLiteral(op.text)})};
  default: break;
  }
  Expression access = accessesTile(op.code) ? tileAccess(op) : elementAccess(op);
  if (op.results.empty() || !layout_.heldLoads.contains(op.result())) return access;
  constexpr int64_t threadsByDefault = 256;
  Texts arguments{access.text};
  if (layout_.threads > threadsByDefault) arguments.push_back(std::to_string(layout_.threads));
  return {callOf("read_once", arguments)};
}

Expression OpPrinter::condition(ValueId value, bool negated) const {
  const Op* op = layout_.isInlined[value] ? layout_.definitions[value] : nullptr;
  if (op != nullptr && op->code == Opcode::Not) return condition(op->operands[0], !negated);
  if (op != nullptr && op->code == Opcode::And && !negated)
    return infix(condition(op->operands[0], false), "and", condition(op->operands[1], false));
  if (!negated) return this->value(value);
  if (op != nullptr && info(op->code).signature == Signature::Compare) {
    // An order among floats has no opposite: both are false for NaN.
    const bool hasOpposite = !has(op->code, tile::trait::Orders) || isInteger(typeOf(op->operands[0]).dtype.scalar);
    if (const std::optional<Infix> parts = asInfix(*op); parts && hasOpposite)
      return infix(parts->left, opposite(parts->symbol), parts->right);
  }
  return {"not " + this->value(value).atLeast(Precedence::Atom), Precedence::Not};
}

} // namespace tilescope::emit
