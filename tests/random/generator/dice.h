#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <string>

namespace tilescope::random {

/// The standard distributions differ between libraries, and a seed must give the same kernel everywhere. For the same
/// reason, two rolls in one expression always stand in braces, which fix their order.
class Dice {
public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  int between(int low, int high) { return low + static_cast<int>(engine_() % (high - low + 1)); }
  bool percent(int chance) { return between(0, 99) < chance; }

  template <class List>
  auto from(const List& list) {
    return std::data(list)[engine_() % std::size(list)];
  }
  template <class Item>
  Item pick(std::initializer_list<Item> list) {
    return from(list);
  }

  /// A name that no other thing in the kernel has.
  std::string fresh(const std::string& stem) { return stem + std::to_string(names_++); }

private:
  std::mt19937_64 engine_;
  int names_ = 0;
};

} // namespace tilescope::random
