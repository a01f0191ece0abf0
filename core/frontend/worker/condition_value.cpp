#include "core/frontend/worker/condition_value.h"

#include "core/base/tokens.h"

#include <span>

namespace tilescope::frontend {
namespace {

using Words = std::span<const Token>;

/// The first place outside all parentheses where this sign stands so many times in a row; else the end.
size_t findOutside(Words words, std::string_view sign, size_t times = 1) {
  int depth = 0;
  for (size_t at = 0; at + times <= words.size(); ++at) {
    depth += int{words[at].is("(")} - int{words[at].is(")")};
    if (depth == 0 && words[at].is(sign) && words[at + times - 1].is(sign)) return at;
  }
  return words.size();
}

bool isInParentheses(Words words) { return words.front().is("(") && findOutside(words, ")") + 1 == words.size(); }

std::optional<bool> valueOf(Words words, const std::map<std::string, bool>& isDefined) {
  if (words.empty() || findOutside(words, "?") < words.size()) return std::nullopt;
  for (const auto& [sign, deciding] : {std::pair{"|", true}, {"&", false}})
    if (const size_t at = findOutside(words, sign, 2); at < words.size()) {
      const auto left = valueOf(words.first(at), isDefined);
      const auto right = valueOf(words.subspan(at + 2), isDefined);
      if (left == deciding || right == deciding) return deciding;
      return left && right ? std::optional(!deciding) : std::nullopt;
    }
  if (isInParentheses(words)) return valueOf(words.subspan(1, words.size() - 2), isDefined);
  if (words.front().is("!")) {
    const auto operand = valueOf(words.subspan(1), isDefined);
    return operand ? std::optional(!*operand) : std::nullopt;
  }
  if (words.size() == 1 && (words[0].is("0") || words[0].is("1"))) return words[0].is("1");
  if (!words.front().is("defined") || (words.size() != 2 && (words.size() != 4 || !words[1].is("("))))
    return std::nullopt;
  const auto known = isDefined.find(std::string(words[words.size() / 2].text));
  return known != isDefined.end() ? std::optional(known->second) : std::nullopt;
}

} // namespace

std::optional<bool> settledValue(std::string_view condition, const std::map<std::string, bool>& isDefined) {
  constexpr size_t longest = 1000;
  std::vector<Token> words = withoutComments(tokensOf(condition));
  std::erase_if(words, [](const Token& word) { return word.is("\\"); });
  return words.size() <= longest ? valueOf(words, isDefined) : std::nullopt;
}

} // namespace tilescope::frontend
