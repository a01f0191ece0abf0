#include "core/frontend/worker/readings.h"

#include "core/base/walk.h"
#include "core/frontend/worker/includers.h"
#include "core/host/program.h"

#include <algorithm>

namespace tilescope::frontend {
namespace {

using Place = std::pair<int, int>;

Place placeOf(const SourceKernel& kernel) { return {kernel.nameRange.line, kernel.nameRange.column}; }

/// A file that includes this one may define the macro, or instantiate the template.
bool mayLackContext(const Diagnostic& diagnostic) {
  return diagnostic.code == "E106" || diagnostic.code == "E107" || diagnostic.code == "W101";
}

struct Knowledge {
  size_t understood = 0; ///< Converted, or refused for what it does and not for what it lacks.
  size_t launched = 0;

  auto operator<=>(const Knowledge&) const = default;
};

/// Of each kernel that the user's own text defines.
std::map<Place, Knowledge> knowledgeIn(const ParsedFile& file) {
  std::map<Place, Knowledge> definitions;
  for (const SourceKernel& kernel : file.kernels) {
    if (kernel.nameRange.file != 0) continue;
    Knowledge& known = definitions[placeOf(kernel)];
    // A template that has no arguments, and so no key, may have the outline of a guess.
    const bool isRead = !kernel.key.empty() && (kernel.kernel || kernel.outline || kernel.isPending);
    if (isRead && std::ranges::none_of(kernel.diagnostics, mayLackContext)) known.understood = 1;
    if (!kernel.launchSites.empty()) known.launched = 1;
  }
  return definitions;
}

Knowledge totalOf(const std::map<Place, Knowledge>& definitions) {
  Knowledge total;
  for (const auto& [place, known] : definitions)
    total = {total.understood + known.understood, total.launched + known.launched};
  return total;
}

void renumberFiles(SourceKernel& kernel, const std::vector<int>& numbers) {
  const auto renumber = [&](SourceRange& range) { range.file = numbers.at(range.file); };
  const auto renumberOrigins = [&](simt::Op& op) {
    for (Origin& origin : op.origins) {
      renumber(origin.range);
      std::ranges::for_each(origin.inlinedAt, renumber);
    }
  };
  for (Diagnostic& diagnostic : kernel.diagnostics) renumber(diagnostic.range);
  for (LaunchSite& site : kernel.launchSites) renumber(site.range);
  for (std::optional<simt::Kernel>* ir : {&kernel.kernel, &kernel.outline, &kernel.withMarks}) {
    if (!*ir) continue;
    walk((*ir)->region, renumberOrigins);
    for (simt::Function& function : (*ir)->functions) walk(function.region, renumberOrigins);
    for (simt::Buffer& buffer : (*ir)->buffers) renumber(buffer.declared);
  }
}

} // namespace

bool mayBeAPart(const ParsedFile& file, const std::string& path) {
  const std::map<Place, Knowledge> definitions = knowledgeIn(file);
  const Knowledge total = totalOf(definitions);
  return total.understood < definitions.size() || (total.launched < definitions.size() && isHeader(path));
}

std::vector<int> linkFiles(ParsedFile& file, const ParsedFile& other) {
  std::vector<int> numbers;
  for (const std::string& path : other.files) {
    numbers.push_back(static_cast<int>(std::ranges::find(file.files, path) - file.files.begin()));
    if (numbers.back() == std::ssize(file.files)) file.files.push_back(path);
  }
  if (file.hostCode && other.hostCode) {
    auto linked = std::make_shared<host::Program>(*file.hostCode);
    host::link(*linked, *other.hostCode, numbers);
    file.hostCode = std::move(linked);
  }
  return numbers;
}

ParsedFile combineReadings(ParsedFile first, ParsedFile second) {
  std::map<Place, Knowledge> known = knowledgeIn(first);
  std::map<Place, Knowledge> other = knowledgeIn(second);
  if (other.size() >= known.size() && totalOf(other) > totalOf(known)) {
    std::swap(first, second);
    std::swap(known, other);
  }
  const auto isBetterInSecond = [&](const SourceKernel& kernel) {
    const Place place = placeOf(kernel);
    return kernel.nameRange.file == 0 && known.contains(place) && other[place] > known[place];
  };
  if (std::ranges::none_of(second.kernels, isBetterInSecond)) return first;

  const std::vector<int> numbers = linkFiles(first, second);
  std::vector<SourceKernel> kernels;
  std::set<Place> replaced;
  for (SourceKernel& kernel : first.kernels) {
    if (!isBetterInSecond(kernel)) {
      kernels.push_back(std::move(kernel));
      continue;
    }
    if (!replaced.insert(placeOf(kernel)).second) continue;
    for (const SourceKernel& better : second.kernels)
      if (better.nameRange == kernel.nameRange) renumberFiles(kernels.emplace_back(better), numbers);
  }
  first.kernels = std::move(kernels);
  for (Diagnostic& note : second.diagnostics) {
    note.range.file = numbers.at(note.range.file);
    if (note.code == "I102") first.diagnostics.push_back(std::move(note));
  }
  return first;
}

} // namespace tilescope::frontend
