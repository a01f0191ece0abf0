// The functions of C's library that the prelude cannot write in C++: memcpy, memset, printf, and traps.
#include "core/frontend/worker/translate/translator.h"

#include <llvm/Support/Path.h>

namespace tilescope::frontend {
namespace {

using namespace clang;
using enum ScalarType;

/// More is copied in a loop.
constexpr int64_t maxUnrolledBytes = 1024;

/// The type that a pointer had before it was passed as `void*`.
QualType pointeeOf(const Expr* argument) {
  while (const auto* conversion = dyn_cast<CastExpr>(argument->IgnoreParens())) {
    if (!conversion->getType()->isVoidPointerType() || !conversion->getSubExpr()->getType()->isPointerType()) break;
    argument = conversion->getSubExpr();
  }
  return argument->getType()->getPointeeType();
}

/// Whether a size is a constant multiple of the unit, or a product with one, such as `n * sizeof(float)`.
bool isMultipleOf(const Expr* size, int64_t unit, const ASTContext& ast) {
  size = size->IgnoreParenImpCasts();
  if (Expr::EvalResult known; size->EvaluateAsInt(known, ast)) return known.Val.getInt().getExtValue() % unit == 0;
  const auto* product = dyn_cast<BinaryOperator>(size);
  return product != nullptr && product->getOpcode() == BO_Mul &&
         (isMultipleOf(product->getLHS(), unit, ast) || isMultipleOf(product->getRHS(), unit, ast));
}

/// "line 4", or "line 4 of util.h"
std::string lineName(const SourceRange& range, const SourceMap& sources) {
  const std::string line = "line " + std::to_string(range.line);
  return range.file == 0 ? line : line + " of " + llvm::sys::path::filename(sources.files()[range.file]).str();
}

} // namespace

Data Translator::libraryCall(std::string_view name, llvm::ArrayRef<const Expr*> arguments) {
  if (name == "trap" || name == "assert") {
    std::string text = knownText(arguments[0]).value_or("unknown");
    if (name == "assert")
      text = "assertion failed on " + lineName(writer_.origin.range, context_.sources) + ": " + text;
    writer_.builder().append({.code = Opcode::Trap, .text = std::move(text)});
    return {};
  }
  if (name != "printf") return copyBytes(arguments);
  print(arguments);
  // On the device, printf gives the number of its arguments.
  return {writer_.constant(I32, arguments.size() - 1)};
}

Data Translator::copyBytes(llvm::ArrayRef<const Expr*> arguments) {
  const Pointer target = pointer(arguments[0]);
  const Datum from = value(arguments[1]).at(0);
  const auto* source = std::get_if<Pointer>(&from);
  const ValueId size = offset(arguments[2]);

  // A buffer is copied in its own type. Objects held in values can be cut up in any way.
  const Leaf written = types_.componentOf(pointeeOf(arguments[0]));
  Leaf piece{storedType(written.type)};
  if (source != nullptr && source->base != Pointer::Base::Object) {
    const Leaf copied = types_.componentOf(pointeeOf(arguments[1]));
    if (target.base == Pointer::Base::Object || byteSize(copied.type) < byteSize(written.type))
      piece.type = storedType(copied.type);
  }
  const auto known = writer_.constantOf(size);
  if (known ? *known % byteSize(piece.type) != 0 : !isMultipleOf(arguments[2], byteSize(piece.type), ast_))
    piece.type = I8;
  const int unit = byteSize(piece.type);

  const auto contents = [&](const Layout& pieces, ValueId position) {
    if (source != nullptr) return memory_.load(advanced(writer_, *source, position, unit), pieces);
    const ScalarType bits = integerOfBytes(unit);
    const ValueId byte = writer_.resize(writer_.resize(std::get<ValueId>(from), I8, true), bits, true);
    const ValueId filled = writer_.apply(Opcode::Mul, {byte, writer_.constant(bits, ~uint64_t{0} / 0xFF)});
    return Data(pieces.leaves.size(), writer_.reinterpret(filled, piece.type));
  };
  if (known && *known <= maxUnrolledBytes) {
    Layout pieces;
    for (Leaf next = piece; std::cmp_less(next.offset, *known); next.offset = next.end()) pieces.leaves.push_back(next);
    memory_.store(target, pieces, contents(pieces, writer_.constant(I64, 0)));
    return {target};
  }
  const ValueId count = writer_.apply(Opcode::SDiv, {size, writer_.constant(I64, unit)});
  const int counter = variables_.add({I64}, "element");
  const auto position = [&] { return std::get<ValueId>(variables_.read(counter)); };
  variables_.loop([&] { return writer_.apply(Opcode::SLt, {position(), count}); },
                  [&] {
                    const Layout one{{piece}};
                    memory_.store(advanced(writer_, target, position(), unit), one, contents(one, position()));
                    variables_.write(counter, writer_.apply(Opcode::Add, {position(), writer_.constant(I64, 1)}, true));
                  });
  return {target};
}

} // namespace tilescope::frontend
