#include "core/advisor/catalogue/entries.h"

#include <algorithm>
#include <cctype>
#include <fmt/core.h>
#include <tuple>
#include <vector>

namespace tilescope::advisor {
namespace {

constexpr size_t pageWidth = 120;

std::vector<CodeEntry> sortedEntries() {
  std::vector<CodeEntry> entries;
  for (const std::span<const CodeEntry> part : {compilerEntries(), faultEntries(), speedEntries()})
    entries.insert(entries.end(), part.begin(), part.end());
  std::ranges::sort(entries, {}, [](const CodeEntry& entry) {
    return std::tuple(entry.code[1], std::string_view("EWI").find(entry.code[0]), entry.code);
  });
  return entries;
}

/// Plain text as a paragraph of Markdown.
std::string paragraph(std::string_view text) {
  std::string lines;
  size_t lineStart = 0;
  while (!text.empty()) {
    const std::string_view plain = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(plain.size() + 1, text.size()));
    std::string word;
    for (const char letter : plain)
      word += std::string_view("_*<#").find(letter) == std::string_view::npos ? std::string{letter}
                                                                              : std::string{'\\', letter};
    const bool fits = lines.size() - lineStart + 1 + word.size() <= pageWidth;
    if (!lines.empty()) lines += fits ? ' ' : '\n';
    if (!fits) lineStart = lines.size();
    lines += word;
  }
  return lines + "\n";
}

std::string listing(std::string_view code) {
  return fmt::format("```{}\n{}\n```\n", code.starts_with("tilescope") ? "sh" : "cuda", code);
}

} // namespace

std::span<const CodeEntry> catalogue() {
  static const std::vector<CodeEntry> entries = sortedEntries();
  return entries;
}

const CodeEntry* explain(std::string_view code) {
  const auto found = std::ranges::find(catalogue(), code, &CodeEntry::code);
  return found == catalogue().end() ? nullptr : &*found;
}

std::string catalogueMarkdown() {
  std::string page = "# Diagnostics\n\n<!-- Made from core/advisor/catalogue. test_advisor writes the new page "
                     "when they differ. -->\n\n";
  page += paragraph(
      "The first letter of a code gives its severity. E is an error, which makes the exit status 1; W is a warning; "
      "and I is information or advice. Races and other bugs in a kernel are reported whenever it is checked. Notes on "
      "patterns and performance appear in the output of analyze, in reports and in the window.");
  page += "\n| code | meaning |\n|---|---|\n";
  for (const CodeEntry& entry : catalogue())
    page += fmt::format("| [{}](#{}{}) | {} |\n", entry.code, static_cast<char>(std::tolower(entry.code[0])),
                        entry.code.substr(1), entry.title);
  for (const CodeEntry& entry : catalogue())
    page += fmt::format("\n## {}\n\n**{}.**\n{}\n{}\n{}\n{}", entry.code, entry.title, paragraph(entry.explanation),
                        listing(entry.example), paragraph(entry.fix), listing(entry.fixed));
  return page;
}

} // namespace tilescope::advisor
