#include "core/intrinsics/intrinsics.h"

#include "core/intrinsics/sections.h"

#include <algorithm>
#include <map>

namespace tilescope::intrinsics {
namespace {

Intrinsic entryOf(const Section& section, const Row& row) {
  std::string probe = row.probe.empty() ? row.usage : row.probe;
  probe.erase(probe.find_last_not_of(' ') + 1);
  const bool isStatements = probe.ends_with(';') || probe.ends_with('}');
  return {.name = row.usage.substr(0, row.usage.find_first_of("(< ")),
          .usage = row.usage,
          .category = section.category,
          .meaning = row.meaning,
          .hints = section.hints,
          .tileForm = row.tileForm,
          .probe = {section.operand, isStatements ? probe : "put(" + probe + ");", row.ulps}};
}

std::vector<Intrinsic> makeTable() {
  std::multimap<Category, Section> sections;
  for (const auto part : {threadSections, mathsSections, numberSections, librarySections, ptxSections})
    for (const Section& section : part()) sections.emplace(section.category, section);
  std::vector<Intrinsic> entries;
  for (const auto& [category, section] : sections)
    for (const Row& row : section.rows) entries.push_back(entryOf(section, row));
  return entries;
}

std::string_view unqualified(std::string_view name) { return name.substr(name.rfind(':') + 1); }

} // namespace

std::string_view nameOf(Category category) {
  switch (category) {
  case Category::Shuffle: return "shuffle";
  case Category::Vote: return "vote";
  case Category::WarpReduce: return "warp reduce";
  case Category::Atomic: return "atomics";
  case Category::Sync: return "sync";
  case Category::Memory: return "memory";
  case Category::Maths: return "maths";
  case Category::Rounded: return "arithmetic with rounding modes";
  case Category::Conversion: return "conversions";
  case Category::Bits: return "bit operations";
  case Category::Packed: return "packed integers";
  case Category::Half: return "half, bfloat16 and fp8";
  case Category::Complex: return "complex numbers";
  case Category::Groups: return "cooperative groups";
  case Category::Cub: return "CUB";
  case Category::TensorCore: return "tensor cores";
  case Category::Ptx: break;
  }
  return "inline PTX";
}

std::span<const Intrinsic> table() {
  static const std::vector<Intrinsic> entries = makeTable();
  return entries;
}

const Intrinsic* find(std::string_view word) {
  const auto entries = table();
  auto found = std::ranges::find(entries, word, &Intrinsic::name);
  const std::string_view last = unqualified(word);
  const bool isDistinctive =
      last != word || std::ranges::any_of(last, [](char letter) { return letter < 'a' && letter > '9'; });
  if (found == entries.end() && isDistinctive)
    found = std::ranges::find_if(entries, [&](const Intrinsic& entry) { return unqualified(entry.name) == last; });
  return found == entries.end() ? nullptr : &*found;
}

} // namespace tilescope::intrinsics
