#include "core/build_scripts/cmake_conditions.h"

#include "core/base/letter_case.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <regex.h>

namespace tilescope::build_scripts::cmake {
namespace {

constexpr size_t none = std::string::npos;

bool isFalse(const std::string& text) {
  return isOneOf(inUpperCase(text), {"", "0", "OFF", "NO", "FALSE", "N", "IGNORE"}) || text.ends_with("NOTFOUND");
}

bool matches(const std::string& text, const std::string& pattern) {
  regex_t compiled;
  // CMake has no counted repeats, which could take any amount of memory.
  if (pattern.find('{') != none || regcomp(&compiled, pattern.c_str(), REG_EXTENDED | REG_NOSUB) != 0) return false;
  const bool isFound = regexec(&compiled, text.c_str(), 0, nullptr, 0) == 0;
  regfree(&compiled);
  return isFound;
}

std::vector<double> numbersOf(const std::string& text, bool isVersion) {
  std::vector<double> numbers;
  for (const std::string& part : splitAt(text, isVersion ? "." : ""))
    numbers.push_back(std::strtod(part.c_str(), nullptr));
  numbers.resize(4);
  return numbers;
}

bool compares(const std::string& left, const std::string& operation, const std::string& right) {
  if (operation == "STREQUAL") return left == right;
  if (operation == "MATCHES") return matches(left, right);
  const bool isVersion = operation.starts_with("VERSION_");
  const auto isNumber = [](const std::string& text) { return text.find_first_of("0123456789") <= 1; };
  if (!isVersion && (!isNumber(left) || !isNumber(right))) return false;
  const std::vector<double> first = numbersOf(left, isVersion), second = numbersOf(right, isVersion);
  return operation.find(first == second ? "EQUAL" : first < second ? "LESS" : "GREATER") != none;
}

struct Condition {
  const std::vector<Argument>& arguments;
  const Variables& variables;
  const std::function<bool(const std::string&, const std::string&)>& exists;
  size_t next = 0;

  bool take(std::string_view keyword) {
    const bool isThere = next < arguments.size() && !arguments[next].isQuoted && arguments[next].text == keyword;
    next += size_t{isThere};
    return isThere;
  }
  Argument takeAny() { return next < arguments.size() ? arguments[next++] : Argument(); }
  bool isVariable(const Argument& argument) const { return !argument.isQuoted && variables.contains(argument.text); }
  std::string textOf(const Argument& argument) const {
    return isVariable(argument) ? variables.at(argument.text) : argument.text;
  }

  /// AND and OR have the same precedence in CMake.
  bool whole(int depth) {
    for (bool truth = term(depth);;) {
      const bool isAnd = take("AND");
      if (!isAnd && !take("OR")) return truth;
      const bool other = term(depth);
      truth = isAnd ? truth && other : truth || other;
    }
  }

  bool term(int depth) {
    constexpr int maxDepth = 100;
    if (depth > maxDepth) return false;
    if (take("NOT")) return !term(depth + 1);
    if (take("(")) {
      const bool truth = whole(depth + 1);
      return take(")") && truth;
    }
    if (take("DEFINED")) return variables.contains(takeAny().text);
    if (take("IS_ABSOLUTE")) return takeAny().text.starts_with('/');
    if (std::error_code error; take("EXISTS") || take("IS_DIRECTORY"))
      return std::filesystem::exists(takeAny().text, error);
    for (const char* kind : {"COMMAND", "TARGET", "POLICY"})
      if (take(kind)) return exists(kind, takeAny().text);
    const Argument left = takeAny();
    if (take("IN_LIST")) return std::ranges::count(splitAt(valueOf(variables, takeAny().text), ";"), textOf(left)) > 0;
    if (next + 1 < arguments.size() && !isOneOf(arguments[next].text, {"AND", "OR", ")"})) {
      const std::string operation = takeAny().text;
      return compares(textOf(left), operation, textOf(takeAny()));
    }
    if (isVariable(left)) return !isFalse(textOf(left)) && isKnown(textOf(left));
    return isOneOf(inUpperCase(left.text), {"ON", "YES", "TRUE", "Y"}) || std::strtod(left.text.c_str(), nullptr) != 0;
  }
};

std::string generate(const std::string& name, const std::string& rest, const std::string& configuration) {
  const Words operands = splitAt(rest, ",");
  const auto has = [&](const std::string& word) { return std::ranges::count(operands, word) > 0; };
  const auto bit = [](bool truth) { return truth ? "1" : "0"; };
  if (name == "1" || name == "BUILD_INTERFACE") return rest;
  if (name == "0" || name == "INSTALL_INTERFACE") return "";
  if (name == "COMPILE_LANGUAGE" || name == "COMPILE_LANG_AND_ID") return bit(has("CUDA"));
  if (name.ends_with("_COMPILER_ID")) return bit(has(name.starts_with("CUDA") ? "NVIDIA" : "GNU"));
  if (name == "PLATFORM_ID") return bit(has("Linux"));
  if (name == "CONFIG") return bit(std::ranges::count(splitAt(inUpperCase(rest), ","), inUpperCase(configuration)) > 0);
  if (!isKnown(rest)) return {unknownMark};
  if (name == "BOOL") return bit(!isFalse(rest));
  if (name == "NOT" || name == "AND") return bit(has("0") == (name == "NOT"));
  if (name == "OR") return bit(has("1"));
  if (name == "STREQUAL") return bit(rest.substr(0, rest.find(',')) == rest.substr(rest.find(',') + 1));
  if (name == "IF" && operands.size() == 3) return operands[operands[0] == "1" ? 1 : 2];
  return {unknownMark};
}

} // namespace

bool holds(const std::vector<Argument>& condition, const Variables& variables,
           const std::function<bool(const std::string&, const std::string&)>& exists) {
  return Condition{condition, variables, exists}.whole(0);
}

Words generated(const Words& list, const std::string& configuration) {
  std::string text = joined(list, ";");
  for (size_t begin = none; (begin = text.rfind("$<", begin)) != none;) {
    const size_t end = std::min(text.find('>', begin), text.size());
    const std::string inside = text.substr(begin + 2, end - begin - 2);
    const size_t colon = inside.find(':');
    text.replace(begin, end + 1 - begin, generate(inside.substr(0, colon), inside.substr(colon + 1), configuration));
  }
  return splitAt(text, ";");
}

} // namespace tilescope::build_scripts::cmake
