#pragma once

#include <cstddef>
#include <map>
#include <vector>

namespace tilescope {

/// A map that forgets, on leaving a region, what was added inside it.
template <class Key, class Mapped>
class ScopedMap {
public:
  const Mapped* find(const Key& key) const {
    const auto found = map_.find(key);
    return found == map_.end() ? nullptr : &found->second;
  }

  /// An entry that is already there stays.
  void insert(Key key, Mapped mapped) {
    const auto [position, added] = map_.emplace(std::move(key), std::move(mapped));
    if (added) added_.push_back(position);
  }

  std::size_t enter() const { return added_.size(); }

  void leave(std::size_t scope) {
    for (; added_.size() > scope; added_.pop_back()) map_.erase(added_.back());
  }

private:
  std::map<Key, Mapped> map_;
  std::vector<typename std::map<Key, Mapped>::iterator> added_;
};

} // namespace tilescope
