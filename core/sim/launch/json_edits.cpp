#include "core/sim/launch/json_edits.h"

#include "core/base/tokens.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>

namespace tilescope::sim {
namespace {

using Json = nlohmann::json;
using Step = JsonPath::value_type;

/// A member or an item, by the numbers of its tokens.
struct Entry {
  size_t first = 0;
  size_t value = 0;
  size_t last = 0;
};

std::string labelOf(const Step& step) {
  const auto* key = std::get_if<std::string>(&step);
  return key == nullptr ? "" : Json(*key).dump(-1, ' ', false, Json::error_handler_t::replace) + ": ";
}

class Outline {
public:
  /// Follows the path as far as it exists.
  Outline(const std::string& text, const JsonPath& path) : text_(text), tokens_(withoutComments(tokensOf(text))) {
    open_ = std::ranges::find_if(tokens_, [](const Token& token) { return token.is("{"); }) - tokens_.begin();
    for (; depth_ < path.size(); ++depth_) {
      listEntries();
      found_ = entryAt(path[depth_]);
      if (!found_ || depth_ + 1 == path.size() || !opens(found_->value)) break;
      open_ = found_->value;
    }
  }

  std::string with(const JsonPath& path, std::string value, std::string_view indent) const {
    for (size_t step = path.size() - 1; step > depth_; --step)
      value = path[step].index() == 0 ? "{" + labelOf(path[step]).append(value) + "}" : "[" + value.append("]");
    std::string text = text_;
    if (found_) return erased(found_->value, found_->last, std::move(text), value);
    value.insert(0, labelOf(path[depth_]));
    if (entries_.empty()) return text.insert(end(open_), value);
    const size_t last = entries_.back().last;
    const bool hasComma = tokens_[last + 1].is(",");
    const size_t after = end(hasComma ? last + 1 : last);
    const std::string gap = gapBefore(entries_.back(), indent);
    // A comment at the end of a line stays with the entry on that line.
    const size_t lineEnd = text.find('\n', after), next = text.find_first_not_of(" \t", after);
    const bool hasRemark = text.compare(next, 2, "//") == 0 && gap != " ";
    text.insert(hasRemark ? lineEnd : after, gap + value + (hasComma ? "," : ""));
    return hasComma ? text : text.insert(after, ",");
  }

  std::string without(const JsonPath& path) const {
    if (!found_ || depth_ + 1 != path.size()) return text_;
    const auto [first, value, last] = *found_;
    if (tokens_[last + 1].is(",")) return tidied(erased(first, last + 1, text_), begin(first));
    std::string text = tidied(erased(first, last, text_), begin(first));
    if (!tokens_[first - 1].is(",")) return text;
    const size_t comma = begin(first - 1), next = text.find_first_not_of(' ', comma + 1);
    return text.erase(comma, text[next] == '/' ? 1 : next - comma);
  }

private:
  size_t begin(size_t token) const { return tokens_[token].beginIn(text_); }
  size_t end(size_t token) const { return tokens_[token].endIn(text_); }
  bool opens(size_t token) const { return tokens_[token].is("{") || tokens_[token].is("["); }
  bool closes(size_t token) const { return tokens_[token].is("}") || tokens_[token].is("]"); }

  void listEntries() {
    entries_.clear();
    for (size_t at = open_ + 1; !closes(at);) {
      Entry entry{at, tokens_[open_].is("{") ? at + 2 : at};
      for (int depth = 0; depth > 0 || !(closes(at) || tokens_[at].is(",")); ++at)
        depth += int{opens(at)} - int{closes(at)};
      entry.last = at - 1;
      entries_.push_back(entry);
      if (tokens_[at].is(",")) ++at;
    }
  }

  std::optional<Entry> entryAt(const Step& step) const {
    if (const auto* place = std::get_if<size_t>(&step))
      return *place < entries_.size() ? std::optional(entries_[*place]) : std::nullopt;
    for (const Entry& entry : entries_)
      if (Json::parse(tokens_[entry.first].whole, nullptr, false) == std::get<std::string>(step)) return entry;
    return std::nullopt;
  }

  /// What goes before a new entry, so that it is laid out as this one is.
  std::string gapBefore(const Entry& entry, std::string_view indent) const {
    const size_t start = begin(entry.first), before = text_.find_last_not_of(" \t", start - 1);
    if (text_[before] == '\n') return text_.substr(before, start - before);
    return indent.empty() ? " " : "\n" + std::string(indent);
  }

  /// Puts `replacement` in place of the tokens, and of the space between them that holds no comment.
  std::string erased(size_t first, size_t last, std::string text, const std::string& replacement = {}) const {
    for (size_t token = last + 1; token-- > first;) {
      const size_t gapEnd = token == last ? end(token) : begin(token + 1);
      const bool isBlank = text_.find_first_not_of(" \t\n", end(token)) >= gapEnd;
      text.erase(begin(token), (isBlank ? gapEnd : end(token)) - begin(token));
    }
    return text.insert(begin(first), replacement);
  }

  /// Removes the space, or the empty line, that is left where something was erased.
  static std::string tidied(std::string text, size_t at) {
    const size_t before = text.find_last_not_of(" \t", at - 1), after = text.find_first_not_of(" \t", at);
    if (text[before] == '\n' && text[after] == '\n') return text.erase(before, after - before);
    return text.erase(at, after - at);
  }

  const std::string& text_;
  std::vector<Token> tokens_;
  size_t open_ = 0;  ///< The bracket of the last object or list on the path.
  size_t depth_ = 0; ///< The step that is taken from there.
  std::vector<Entry> entries_;
  std::optional<Entry> found_;
};

} // namespace

std::string withJsonValue(const std::string& text, const JsonPath& path, const std::string& value,
                          std::string_view indent) {
  return Outline(text, path).with(path, value, indent);
}

std::string withoutJsonValue(const std::string& text, const JsonPath& path) {
  return Outline(text, path).without(path);
}

} // namespace tilescope::sim
