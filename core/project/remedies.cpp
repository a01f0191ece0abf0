#include "core/project/remedies.h"

#include <algorithm>
#include <regex>

namespace tilescope::project {
namespace {

using Option = Remedy::Option;

/// How workarounds spell an option. The first group, if there is one, is its value.
struct Spelling {
  Option option;
  bool isComplete;
  std::regex pattern;
};

const std::vector<Spelling>& spellings() {
  static const std::vector<Spelling> all{
      {Option::IncludeFolder, false, std::regex(R"( -I\b)")},
      {Option::Define, false, std::regex(R"( -D (\w+=)VALUE)")},
      {Option::Define, true, std::regex(R"( -D ([A-Z_]\w*)[.,])")},
      {Option::Define, false, std::regex(R"(Set (\w+) with -D or -U)")},
      {Option::Define, false, std::regex(R"( -D (?:and|options)| and \w+ with -D or -U)")},
      {Option::Undefine, true, std::regex(R"( -U ([A-Za-z_]\w*) if)")},
      {Option::AllInstantiations, true, std::regex(R"(all of them with --kernel (\w+))")},
      {Option::Instantiation, false, std::regex(R"(--kernel '([^']{1,400})')")},
      {Option::Instantiation, false, std::regex(R"(arguments with --kernel\.|^Give --kernel)")},
      {Option::Block, false, std::regex(R"(--block\b)")},
      {Option::Sizes, false, std::regex(R"(--launch\b)")},
      {Option::Tile, true, std::regex(R"(Try --tile ([\w,=]+))")},
      {Option::Tile, false, std::regex(R"((?:Pass|Change) --tile\b)")},
      {Option::Form, true, std::regex(R"(--form (faithful)\b)")},
      {Option::Architecture, false, std::regex(R"(--arch\b)")}};
  return all;
}

} // namespace

std::string Remedy::title() const {
  const std::string name = value.substr(0, value.find_first_of("=<")), more = isComplete ? "" : "…";
  switch (option) {
  case Option::IncludeFolder: return "Add an Include Folder…";
  case Option::Define: return "Define " + (name.empty() ? "a Macro" : name) + more;
  case Option::Undefine: return "Leave " + name + " Undefined";
  case Option::Instantiation: return "Instantiate " + (name.empty() ? "a Template" : name) + more;
  case Option::AllInstantiations: return "Convert Every " + name;
  case Option::Block: return "Set the Block…";
  case Option::Sizes: return "Set the Sizes…";
  case Option::Tile: return isComplete ? "Use Tile " + value : "Choose a Tile…";
  case Option::Form: return "Use the Faithful Form";
  case Option::Architecture: return "Choose the Target…";
  }
  return {};
}

std::vector<Remedy> remediesFor(std::span<const Diagnostic> diagnostics) {
  std::vector<Remedy> remedies;
  for (const Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.workaround.find('-') == std::string::npos) continue;
    for (const auto& [option, isComplete, pattern] : spellings())
      if (std::smatch found; std::regex_search(diagnostic.workaround, found, pattern))
        if (const Remedy remedy{option, found.str(1), isComplete}; std::ranges::count(remedies, remedy) == 0)
          remedies.push_back(remedy);
  }
  return remedies;
}

} // namespace tilescope::project
