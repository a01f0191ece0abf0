// printf, and the strings that it and traps are given.
#include "core/frontend/worker/translate/translator.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace tilescope::frontend {
namespace {

using namespace clang;
using enum ScalarType;

constexpr size_t maxColumns = 1024;
/// Each doubles the number of formats.
constexpr size_t maxChoices = 4;

/// `condition ? "yes" : "no"`, which goes into a format at `place`.
struct TextChoice {
  size_t place;
  ValueId condition;
  std::array<std::string, 2> texts;
};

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

/// Text as it stands in a format, padded as the flags and width of its conversion ask.
std::string spliced(std::string text, StringRef flags, StringRef width) {
  size_t columns = 0;
  if (!width.getAsInteger(10, columns) && columns > text.size() && columns <= maxColumns)
    text.insert(flags.contains('-') ? text.size() : 0, columns - text.size(), ' ');
  for (size_t at = text.find('%'); at != std::string::npos; at = text.find('%', at + 2)) text.insert(at, "%");
  return text;
}

void appendPrint(const Writer& writer, Variables& variables, const simt::Op& op, llvm::ArrayRef<TextChoice> choices) {
  if (choices.empty()) {
    writer.builder().append(op);
    return;
  }
  const auto arm = [&](const std::string& text) {
    return [&] {
      simt::Op chosen = op;
      chosen.text.insert(choices.back().place, text);
      appendPrint(writer, variables, chosen, choices.drop_back());
    };
  };
  variables.branch(choices.back().condition, arm(choices.back().texts[0]), arm(choices.back().texts[1]),
                   Variables::Flatten::Never);
}

} // namespace

std::optional<std::string> Translator::knownText(const Expr* expression) {
  if (!expression->getType()->isPointerType() && !expression->getType()->isArrayType()) return std::nullopt;
  if (auto text = literalText(expression, ast_)) return text;
  const Pointer start = expression->getType()->isArrayType() ? place(expression) : pointer(expression);
  if (start.base != Pointer::Base::Buffer || start.isSet != noValue || !context_.texts.contains(start.id))
    return std::nullopt;
  if (start.index != noValue) textOffsets_.emplace_back(start.index, writer_.origin);
  const simt::Kernel& kernel = context_.kernel;
  const std::vector<uint8_t>& bytes = kernel.parameters[kernel.buffers[start.id].parameter].initial;
  return llvm::toStringRef(bytes).substr(start.bytes).split('\0').first.str();
}

std::optional<std::string> Translator::knownCharacter(const Expr* expression) {
  if (!expression->getType()->isIntegralOrEnumerationType()) return std::nullopt;
  const auto code = writer_.constantOf(offset(expression));
  return code ? std::optional(std::string(1, static_cast<char>(*code))) : std::nullopt;
}

void Translator::requireUnmovedTexts() {
  for (auto [offset, origin] : textOffsets_) {
    while (variables_.replacements().contains(offset)) offset = variables_.replacements().at(offset);
    if (writer_.constantOf(offset) != 0U && !context_.refusal)
      context_.refusal = Diagnostic{
          "E102", userRange(origin),
          "this printf cannot be converted: it prints a string from an offset that is only known at run time",
          "Print whole strings, or remove the call."};
  }
}

/// cuTile prints numbers only, so constant strings and characters become part of the format.
void Translator::print(llvm::ArrayRef<const Expr*> arguments) {
  const auto refusePrint = [&](const std::string& reason) {
    refuseAndGoOn("this printf cannot be converted: " + reason,
                  "Use a constant format string with numbers and string literals as its arguments, or remove the call.",
                  ast_.VoidTy);
  };
  const auto format = knownText(arguments[0]);
  if (!format) return refusePrint("its format string is not a constant");
  arguments = arguments.drop_front();

  const llvm::Regex conversion("^%([-+ #0]?)([0-9]*)(\\.[0-9]+)?(hh|h|ll|l|z|t|j)?([diuoxXeEfFgGaAcs%])");
  simt::Op op{.code = Opcode::Print};
  std::vector<TextChoice> choices;
  for (StringRef rest = *format; !rest.empty();) {
    op.text += rest.take_until([](char letter) { return letter == '%'; });
    rest = rest.drop_until([](char letter) { return letter == '%'; });
    if (rest.empty()) break;
    llvm::SmallVector<StringRef> parts;
    if (!conversion.match(rest, &parts))
      return refusePrint("cuTile does not support the format specifier at \"" + rest.take_front(6).str() + "\"");
    rest = rest.drop_front(parts[0].size());
    const char letter = parts[5].front();
    if (letter == '%') {
      op.text += "%%";
      continue;
    }
    if (arguments.empty()) return refusePrint("it has fewer arguments than its format string needs");
    const Expr* argument = arguments.front();
    arguments = arguments.drop_front();

    if (letter == 's' || letter == 'c') {
      const auto textOf = [&](const Expr* given) -> std::optional<std::string> {
        auto text = letter == 's' ? knownText(given) : knownCharacter(given);
        if (size_t longest = 0; text && !parts[3].substr(1).getAsInteger(10, longest)) text = text->substr(0, longest);
        return text ? std::optional(spliced(*text, parts[1], parts[2])) : std::nullopt;
      };
      const auto* choice = dyn_cast<ConditionalOperator>(argument->IgnoreParenImpCasts());
      const bool isChosen = choice != nullptr && choices.size() < maxChoices && !choice->HasSideEffects(ast_);
      const auto text = textOf(isChosen ? choice->getTrueExpr() : argument);
      const auto other = isChosen ? textOf(choice->getFalseExpr()) : text;
      if (!text || !other)
        return refusePrint("cuTile cannot print a string or a character that is only known at run time");
      if (isChosen)
        choices.push_back({op.text.size(), condition(nullptr, choice->getCond()), {*text, *other}});
      else
        op.text += *text;
      continue;
    }
    const bool wantsFloat = StringRef("eEfFgGaA").contains(letter);
    const QualType type = argument->getType();
    if (!(wantsFloat ? type->isRealFloatingType() : type->isIntegralOrEnumerationType()))
      return refusePrint("an argument of type '" + types_.spell(type) + "' does not match the format specifier " +
                         parts[0].str());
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
  appendPrint(writer_, variables_, op, choices);
}

} // namespace tilescope::frontend
