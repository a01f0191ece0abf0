#include "core/gallery/gallery.h"

#include <algorithm>
#include <array>

namespace tilescope::gallery {
namespace {

constexpr auto all = std::to_array<Entry>({
#include "entries.inc"
});

} // namespace

std::string_view Entry::variant() const { return name.substr(0, name.find('-')); }

std::string Entry::summary() const {
  constexpr std::string_view mark = "// ";
  std::string text;
  for (std::string_view rest = source; rest.starts_with(mark);) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    text.append(text.empty() ? "" : " ").append(line.substr(mark.size()));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  return text;
}

std::string Entry::path() const { return std::string(archetype) + "/" + std::string(name) + ".cu"; }

std::span<const Entry> entries() { return all; }

const Entry* find(std::string_view name) {
  const auto found = std::ranges::find(all, name, &Entry::name);
  return found == all.end() ? nullptr : &*found;
}

} // namespace tilescope::gallery
