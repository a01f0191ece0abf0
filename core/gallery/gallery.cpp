#include "core/gallery/gallery.h"

#include <algorithm>
#include <array>

namespace tilescope::gallery {
namespace {

constexpr auto all = std::to_array<Entry>({
#include "entries.inc"
});

constexpr auto native = std::to_array<Entry>({
#include "native.inc"
});

/// A line for each source.
const char* const recorded =
#include "recorded.jsonl.inc"
    ;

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

std::span<const Entry> nativeEntries() { return native; }

const Entry* find(std::string_view name) {
  for (const std::span<const Entry> some : {entries(), nativeEntries()})
    if (const auto found = std::ranges::find(some, name, &Entry::name); found != some.end()) return &*found;
  return nullptr;
}

std::string_view recordedRun(std::string_view checksum) {
  const std::string_view lines = recorded;
  const size_t start = lines.find(std::string(R"({"source":")").append(checksum));
  return start == std::string_view::npos ? "" : lines.substr(start, lines.find('\n', start) - start);
}

} // namespace tilescope::gallery
