#pragma once

#include "tests/random/generator/dice.h"

#include <fmt/format.h>
#include <map>
#include <set>
#include <vector>

namespace tilescope::random {

/// The named decisions that make a kernel. Each depends only on the seed and its own name, so a kernel is shrunk by
/// forcing one after the other to its first option, which is the plainest.
class Choices {
public:
  explicit Choices(uint64_t seed, std::set<std::string> plain = {}) : seed_(seed), plain_(std::move(plain)) {}

  template <class Item>
  Item pick(const std::string& name, std::initializer_list<Item> options) {
    std::vector<uint64_t> words(name.begin(), name.end());
    words.push_back(seed_);
    std::array<uint32_t, 1> mixed{};
    std::seed_seq(words.begin(), words.end()).generate(mixed.begin(), mixed.end());
    const Item item = plain_.contains(name) ? *options.begin() : Dice(mixed[0]).from(options);
    if (item != *options.begin()) taken_[name] = fmt::to_string(item);
    return item;
  }
  std::string word(const std::string& name, std::initializer_list<std::string_view> options) {
    return std::string(pick(name, options));
  }
  bool often(const std::string& name) { return pick(name, {false, true}); }
  bool sometimes(const std::string& name) { return pick(name, {false, false, false, true}); }

  /// One kernel in three is to have one of these mistakes.
  void planMistake(std::initializer_list<std::string_view> mistakes) {
    if (pick("near miss", {false, false, true})) mistake_ = word("mistake", mistakes);
  }
  /// Whether to make this mistake here. One that has no place in a kernel leaves it clean.
  bool errs(std::string_view mistake) {
    hasErred_ |= mistake == mistake_;
    return mistake == mistake_;
  }
  std::string mistakeMade() const { return hasErred_ ? mistake_ : ""; }

  /// The decisions that did not take their first option.
  const std::map<std::string, std::string>& taken() const { return taken_; }

private:
  uint64_t seed_;
  std::set<std::string> plain_;
  std::map<std::string, std::string> taken_;
  std::string mistake_;
  bool hasErred_ = false;
};

} // namespace tilescope::random
