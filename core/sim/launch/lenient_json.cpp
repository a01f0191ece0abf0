#include "core/sim/launch/lenient_json.h"

#include "core/base/source_code.h"
#include "core/base/tokens.h"
#include "core/sim/launch/size_expression.h"

#include <algorithm>
#include <fmt/format.h>
#include <utility>

namespace tilescope::sim {
namespace {

constexpr size_t maxNesting = 32;
/// Later items of a list are reported on the line of the list.
constexpr int maxPlacedItems = 1000;

class Straightener {
public:
  explicit Straightener(std::string_view text) : text_(text), tokens_(withoutComments(tokensOf(text))) {}

  StrictJson run() {
    for (size_t at = 0; at < tokens_.size(); ++at) {
      const Token& token = tokens_[at];
      const auto isNext = [&](std::string_view sign) { return at + 1 < tokens_.size() && tokens_[at + 1].is(sign); };
      blankUpTo(token.beginIn(text_));
      if (token.kind == Token::Kind::String && isNext(":")) noteKey(token.text);
      follow(token);
      if (token.is("Infinity") || token.is("NaN"))
        result_.text += token.is("NaN") ? "\"nan\"" : at > 0 && tokens_[at - 1].is("-") ? "\"-inf\"" : "\"inf\"";
      else if ((token.is(",") && at > 0 && !tokens_[at - 1].is("[") && (isNext("}") || isNext("]"))) ||
               (token.is("-") && isNext("Infinity")))
        result_.text += ' ';
      else
        result_.text += token.whole;
      done_ = token.endIn(text_);
    }
    return std::move(result_);
  }

private:
  struct Container {
    std::string place;
    bool isList;
    int items = 0;
  };

  void blankUpTo(size_t end) {
    for (; done_ < end; ++done_) {
      result_.text += text_[done_] == '\n' ? '\n' : ' ';
      line_ += static_cast<int>(text_[done_] == '\n');
    }
  }

  void noteKey(std::string_view key) {
    if (open_.empty()) return;
    place_ = open_.back().place + (open_.back().place.empty() ? "" : ".") + std::string(key);
    if (const auto [earlier, isNew] = result_.lines.emplace(place_, line_); !isNew)
      throw BadLaunchFile(fmt::format("line {}: {} is already given on line {}", line_, place_, earlier->second));
  }

  void follow(const Token& token) {
    if (std::exchange(startsItem_, false)) {
      place_ = fmt::format("{}[{}]", open_.back().place, open_.back().items++);
      if (open_.back().items <= maxPlacedItems) result_.lines.emplace(place_, line_);
    }
    if (token.is("{") || token.is("[")) open_.push_back({place_, token.is("[")});
    if ((token.is("}") || token.is("]")) && !open_.empty()) open_.pop_back();
    if (open_.size() > maxNesting)
      throw BadLaunchFile(fmt::format("line {}: the JSON is nested more than {} levels deep", line_, maxNesting));
    startsItem_ = (token.is("[") || token.is(",")) && !open_.empty() && open_.back().isList;
  }

  std::string_view text_;
  std::vector<Token> tokens_;
  StrictJson result_;
  std::vector<Container> open_;
  std::string place_;
  size_t done_ = 0;
  int line_ = 1;
  bool startsItem_ = false;
};

} // namespace

StrictJson toStrictJson(std::string_view bytes) {
  const auto text = codeOf(bytes);
  if (!text) throw BadLaunchFile(text.error());
  return Straightener(*text).run();
}

std::string withLine(const LinesOfPlaces& lines, const std::string& message) {
  std::string_view place = std::string_view(message).substr(0, message.find_first_of(": "));
  while (!place.empty()) {
    if (const auto found = lines.find(place); found != lines.end())
      return fmt::format("line {}: {}", found->second, message);
    const size_t last = place.find_last_of(".[");
    place = place.substr(0, last == std::string_view::npos ? 0 : last);
  }
  return message;
}

} // namespace tilescope::sim
