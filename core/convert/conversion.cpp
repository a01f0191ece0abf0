#include "core/convert/conversion.h"

#include "core/convert/block_shape.h"

#include <algorithm>
#include <fmt/format.h>

namespace tilescope {

std::string KernelResult::fullName() const { return instantiation.empty() ? name : name + "<" + instantiation + ">"; }

std::string_view KernelResult::outcome() const {
  if (isPending) return "pending";
  return form ? formName(*form) : "refused";
}

std::vector<Diagnostic> Conversion::allDiagnostics() const {
  std::vector<Diagnostic> all = diagnostics;
  for (const KernelResult& kernel : kernels)
    all.insert(all.end(), kernel.diagnostics.begin(), kernel.diagnostics.end());
  std::vector<Diagnostic> distinct;
  addOnce(distinct, all);
  return distinct;
}

bool Conversion::hasErrors() const {
  return firstError(diagnostics) || std::ranges::any_of(kernels, [](const KernelResult& kernel) {
           return !kernel.isConverted() || firstError(kernel.diagnostics);
         });
}

const std::string& Conversion::pathOf(const SourceRange& range) const {
  return files[range.file > 0 && range.file < std::ssize(files) ? range.file : 0];
}

std::string_view formName(Form form) { return form == Form::Lifted ? "lifted" : "faithful"; }

const Diagnostic* firstError(const std::vector<Diagnostic>& diagnostics) {
  const auto found = std::ranges::find(diagnostics, Severity::Error, &Diagnostic::severity);
  return found == diagnostics.end() ? nullptr : &*found;
}

void addOnce(std::vector<Diagnostic>& into, const std::vector<Diagnostic>& diagnostics) {
  std::multimap<std::pair<int, int>, size_t> places;
  const auto placeOf = [](const Diagnostic& each) { return std::pair(each.range.line, each.range.column); };
  for (size_t at = 0; at < into.size(); ++at) places.emplace(placeOf(into[at]), at);
  for (const Diagnostic& diagnostic : diagnostics) {
    const auto [first, last] = places.equal_range(placeOf(diagnostic));
    if (std::any_of(first, last, [&](const auto& other) { return into[other.second] == diagnostic; })) continue;
    places.emplace(placeOf(diagnostic), into.size());
    into.push_back(diagnostic);
  }
}

std::string_view describeOrigin(BlockOrigin origin) {
  switch (origin) {
  case BlockOrigin::Option: return "as requested";
  case BlockOrigin::LaunchFile: return "from the launch file";
  case BlockOrigin::LaunchSite: return "from the launch site";
  case BlockOrigin::HostCode: return "one of those that the host code computes";
  case BlockOrigin::LaunchBounds: return "from __launch_bounds__";
  case BlockOrigin::SharedArrays: return "from the sizes of the shared arrays";
  case BlockOrigin::Indexing: return "a default that suits the indexing";
  case BlockOrigin::Default: break;
  }
  return "the default";
}

std::string describeBlocks(const BlockChoice& blocks) {
  std::string shapes;
  for (const Dim3& shape : blocks.shapes) shapes += (shapes.empty() ? "" : " or ") + formatShape(shape);
  return fmt::format("{}, {}", shapes, describeOrigin(blocks.origin));
}

std::string describeConversion(const KernelResult& kernel) {
  const BlockChoice& blocks = kernel.blocks;
  const bool takesAny = !blocks.freedom.isFixed() && standsFor(blocks, {1, 1, 1});
  return fmt::format("{} form for block {}.{}", kernel.form == Form::Lifted ? "Lifted" : "Faithful",
                     describeBlocks(blocks), takesAny ? " It takes any block size." : "");
}

} // namespace tilescope
