#include "core/emit/runtime.h"

#include "core/emit/python_text.h"

#include <algorithm>

namespace tilescope::emit {
namespace {

constexpr std::string_view source =
#include "runtime.py.inc"
    ;

struct Piece {
  std::string name; ///< What it binds.
  std::string text;
  std::set<std::string> mentions;
};

struct Runtime {
  std::vector<Piece> imports;
  std::vector<Piece> definitions;
};

std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    parts.push_back(text.substr(start, end - start));
    start = end + separator.size();
  }
  return parts;
}

std::string firstWord(std::string_view text) { return std::string(text.substr(0, text.find_first_of(" .(:"))); }

std::string definedName(std::string_view definition) {
  while (definition.starts_with('@')) definition.remove_prefix(definition.find('\n') + 1);
  if (definition.starts_with("def ") || definition.starts_with("class "))
    definition.remove_prefix(definition.find(' ') + 1);
  return firstWord(definition);
}

Runtime parse() {
  Runtime runtime;
  const std::vector<std::string_view> blocks = split(source, "\n\n\n");
  for (const std::string_view line : split(blocks.front(), "\n"))
    if ((line.starts_with("import ") || line.starts_with("from ")) && !line.ends_with(" as ct"))
      runtime.imports.push_back({firstWord(line.substr(line.rfind(' ') + 1)), std::string(line)});
  for (size_t at = 1; at < blocks.size(); ++at)
    runtime.definitions.push_back({definedName(blocks[at]), std::string(blocks[at]), identifiersIn(blocks[at])});
  return runtime;
}

const Runtime& runtime() {
  static const Runtime parsed = parse();
  return parsed;
}

std::set<std::string> namesOf(const std::vector<Piece>& pieces) {
  std::set<std::string> names;
  for (const Piece& piece : pieces) names.insert(piece.name);
  return names;
}

std::vector<std::string> textsOf(const std::vector<Piece>& pieces, const std::set<std::string>& wanted) {
  std::vector<std::string> texts;
  for (const Piece& piece : pieces)
    if (wanted.contains(piece.name)) texts.push_back(piece.text);
  return texts;
}

} // namespace

std::set<std::string> runtimeHelpers() { return namesOf(runtime().definitions); }

std::set<std::string> runtimeImports() { return namesOf(runtime().imports); }

bool runtimeMentions(const std::string& name) {
  return std::ranges::any_of(runtime().definitions, [&](const Piece& piece) { return piece.mentions.contains(name); });
}

RuntimePart runtimeFor(std::set<std::string> mentioned) {
  // A helper stands after those that it uses.
  const std::vector<Piece>& definitions = runtime().definitions;
  for (auto piece = definitions.rbegin(); piece != definitions.rend(); ++piece)
    if (mentioned.contains(piece->name)) mentioned.insert(piece->mentions.begin(), piece->mentions.end());
  return {textsOf(runtime().imports, mentioned), textsOf(definitions, mentioned)};
}

} // namespace tilescope::emit
