// The functions of C's library that the prelude cannot write in C++: memcpy, memset, printf, and traps.
#include "core/frontend/worker/translate/translator.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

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

/// The string that a constant expression points into.
std::optional<std::string> literalText(const Expr* expression, const ASTContext& ast) {
  Expr::EvalResult known;
  if (!expression->EvaluateAsRValue(known, ast) || known.HasSideEffects || !known.Val.isLValue()) return std::nullopt;
  const auto* base = known.Val.getLValueBase().dyn_cast<const Expr*>();
  if (const auto* name = dyn_cast_or_null<PredefinedExpr>(base)) base = name->getFunctionName();
  const auto* literal = dyn_cast_or_null<StringLiteral>(base);
  if (literal == nullptr || literal->getCharByteWidth() != 1) return std::nullopt;
  return literal->getString().substr(known.Val.getLValueOffset().getQuantity()).split('\0').first.str();
}

/// "line 4", or "line 4 of util.h"
std::string lineName(const SourceRange& range, const SourceMap& sources) {
  const std::string line = "line " + std::to_string(range.line);
  return range.file == 0 ? line : line + " of " + llvm::sys::path::filename(sources.files()[range.file]).str();
}

/// Text as it stands in a format, padded as the flags and width of its conversion ask.
std::string spliced(std::string text, StringRef flags, StringRef width) {
  size_t columns = 0;
  if (!width.getAsInteger(10, columns) && columns > text.size() && columns <= maxUnrolledBytes)
    text.insert(flags.contains('-') ? text.size() : 0, columns - text.size(), ' ');
  for (size_t at = text.find('%'); at != std::string::npos; at = text.find('%', at + 2)) text.insert(at, "%");
  return text;
}

} // namespace

std::optional<std::string> Translator::knownText(const Expr* expression) {
  if (!expression->getType()->isPointerType()) return std::nullopt;
  if (auto text = literalText(expression, ast_)) return text;
  const Pointer start = pointer(expression);
  if (start.base != Pointer::Base::Buffer || start.isSet != noValue || !context_.texts.contains(start.id))
    return std::nullopt;
  if (start.index != noValue) textOffsets_.emplace_back(start.index, writer_.origin);
  const simt::Kernel& kernel = context_.kernel;
  const std::vector<uint8_t>& bytes = kernel.parameters[kernel.buffers[start.id].parameter].initial;
  return llvm::toStringRef(bytes).substr(start.bytes).split('\0').first.str();
}

void Translator::requireUnmovedTexts() {
  for (auto [offset, origin] : textOffsets_) {
    while (variables_.replacements().contains(offset)) offset = variables_.replacements().at(offset);
    if (writer_.constantOf(offset) != 0U && !context_.refusal)
      context_.refusal = Diagnostic{"E102", userRange(origin),
                                    "this printf cannot be converted: where its string starts is chosen at run time",
                                    "Print whole strings, or remove the call."};
  }
}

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

/// cuTile prints numbers only, so constant strings and characters become part of the format.
void Translator::print(llvm::ArrayRef<const Expr*> arguments) {
  const auto refusePrint = [&](const std::string& reason) {
    refuseAndGoOn("this printf cannot be converted: " + reason,
                  "Print numbers and constant strings with a constant format, or remove the call.", ast_.VoidTy);
  };
  const auto format = knownText(arguments[0]);
  if (!format) return refusePrint("its format is not a constant");
  arguments = arguments.drop_front();

  const llvm::Regex conversion("^%([-+ #0]?)([0-9]*)(\\.[0-9]+)?(hh|h|ll|l|z|t|j)?([diuoxXeEfFgGaAcs%])");
  simt::Op op{.code = Opcode::Print};
  for (StringRef rest = *format; !rest.empty();) {
    op.text += rest.take_until([](char letter) { return letter == '%'; });
    rest = rest.drop_until([](char letter) { return letter == '%'; });
    if (rest.empty()) break;
    llvm::SmallVector<StringRef> parts;
    if (!conversion.match(rest, &parts))
      return refusePrint("cuTile lacks the conversion at \"" + rest.take_front(6).str() + "\"");
    rest = rest.drop_front(parts[0].size());
    const char letter = parts[5].front();
    if (letter == '%') {
      op.text += "%%";
      continue;
    }
    if (arguments.empty()) return refusePrint("it has too few arguments");
    const Expr* argument = arguments.front();
    arguments = arguments.drop_front();

    if (letter == 's' || letter == 'c') {
      auto text = letter == 's' ? knownText(argument) : std::nullopt;
      if (letter == 'c' && argument->getType()->isIntegralOrEnumerationType())
        if (const auto code = writer_.constantOf(offset(argument))) text = std::string(1, static_cast<char>(*code));
      if (!text) return refusePrint("cuTile prints no strings or characters that are chosen at run time");
      if (size_t longest = 0; letter == 's' && !parts[3].substr(1).getAsInteger(10, longest))
        text = text->substr(0, longest);
      op.text += spliced(*text, parts[1], parts[2]);
      continue;
    }
    const bool wantsFloat = StringRef("eEfFgGaA").contains(letter);
    const QualType type = argument->getType();
    if (!(wantsFloat ? type->isRealFloatingType() : type->isIntegralOrEnumerationType()))
      return refusePrint("an argument of the type '" + types_.spell(type) + "' does not fit " + parts[0].str());
    ValueId printed = number(argument);
    const bool isWide = !wantsFloat && !parts[4].empty() && parts[4].front() != 'h';
    if (!wantsFloat) {
      if (parts[4].starts_with("h")) printed = writer_.resize(printed, parts[4] == "h" ? I16 : I8, true);
      const bool isUnsigned =
          parts[4].starts_with("h") ? letter != 'd' && letter != 'i' : types_.leafOf(type).isUnsigned;
      printed = writer_.resize(printed, isWide ? I64 : I32, isUnsigned);
    }
    op.operands.push_back(printed);
    op.text += ("%" + parts[1] + parts[2] + parts[3] + (isWide ? "ll" : "") + parts[5]).str();
  }
  for (const Expr* unused : arguments) discard(unused);
  writer_.builder().append(std::move(op));
}

} // namespace tilescope::frontend
