#include "core/triage/kernel.h"

#include "core/advisor/cost/ratio.h"
#include "core/convert/conversion.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fmt/format.h>

namespace tilescope::triage {
namespace {

std::string definitionOf(const Conversion& file, const KernelResult& kernel) {
  return fmt::format("{}:{}:{}", std::filesystem::path(file.pathOf(kernel.nameRange)).lexically_normal().string(),
                     kernel.nameRange.line, kernel.nameRange.column);
}

std::vector<double> speedUpsOf(const Kernel& kernel) {
  std::vector<double> ratios;
  for (const Instantiation& each : kernel.instantiations)
    if (each.speedUp) ratios.push_back(*each.speedUp);
  return ratios;
}

} // namespace

const Instantiation& Kernel::worst() const {
  return *std::ranges::max_element(instantiations, {}, &Instantiation::standing);
}

const Instantiation& Kernel::example() const {
  return *std::ranges::min_element(instantiations, {}, &Instantiation::standing);
}

bool Kernel::isHeldBackBy(const Blocker& blocker) const {
  return std::ranges::any_of(instantiations, [&](const Instantiation& each) { return each.blocker == blocker; });
}

std::optional<double> Kernel::speedUp() const {
  const std::vector<double> ratios = speedUpsOf(*this);
  if (ratios.empty()) return std::nullopt;
  double logarithms = 0;
  for (const double ratio : ratios) logarithms += std::log(ratio);
  return std::exp(logarithms / static_cast<double>(ratios.size()));
}

Pace Kernel::pace() const {
  const std::optional<double> ratio = speedUp();
  if (!ratio) return Pace::Unknown;
  if (*ratio < advisor::lossBelow) return Pace::Slower;
  return *ratio > 1 / advisor::lossBelow ? Pace::Faster : Pace::Similar;
}

std::string Kernel::title() const {
  const std::string& arguments = instantiations.front().arguments;
  return instantiations.size() > 1 || arguments.empty() ? name : name + "<" + arguments + ">";
}

std::string Kernel::tally(std::string Instantiation::* field) const {
  std::vector<std::string_view> values;
  for (const Instantiation& each : instantiations)
    if (!(each.*field).empty() && std::ranges::count(values, each.*field) == 0) values.emplace_back(each.*field);
  std::string text;
  for (const std::string_view value : values) {
    const auto count = std::ranges::count(instantiations, value, field);
    if (count == std::ssize(instantiations)) return std::string(value);
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, value);
  }
  return text;
}

std::string Kernel::speed() const {
  const std::vector<double> ratios = speedUpsOf(*this);
  if (ratios.empty()) return example().speed;
  const auto [least, most] = std::ranges::minmax(ratios);
  const std::string from = advisor::formatRatio(least);
  const std::string to = advisor::formatRatio(most);
  return fmt::format("{} times as fast{}", from == to ? from : from + " to " + to,
                     pace() == Pace::Slower ? ": keep in CUDA" : "");
}

std::string Kernel::reason() const {
  const auto hasReason = [](const Instantiation& each) { return !each.reason.empty(); };
  const auto first = std::ranges::find_if(instantiations, hasReason);
  if (first == instantiations.end()) return "";
  const Instantiation& told = hasReason(worst()) ? worst() : *first;
  const auto alike = std::ranges::count_if(
      instantiations, [&](const Instantiation& each) { return hasReason(each) && each.blocker == told.blocker; });
  if (alike == std::ssize(instantiations)) return told.briefReason();
  return fmt::format("{} ({} of {} instantiations)", told.briefReason(), alike, instantiations.size());
}

std::vector<Kernel> kernelsOf(const Conversion& file, const std::function<bool(const KernelResult&)>& isFinished) {
  std::vector<Kernel> kernels;
  for (size_t place = 0; place < file.kernels.size(); ++place) {
    const KernelResult& result = file.kernels[place];
    const std::string definition = definitionOf(file, result);
    // One macro may define several kernels at one place.
    auto kernel = std::ranges::find_if(
        kernels, [&](const Kernel& each) { return each.definition == definition && each.name == result.name; });
    if (kernel == kernels.end()) kernel = kernels.insert(kernel, {result.name, definition});
    kernel->instantiations.push_back(summarise(file, place, !isFinished || isFinished(result)));
  }
  return kernels;
}

} // namespace tilescope::triage
