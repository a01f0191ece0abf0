#include "core/advisor/profile/given_sizes.h"

#include "core/advisor/profile/profiler.h"
#include "core/host/terms.h"
#include "core/sim/inference/trial.h"
#include "core/sim/launch/numbers.h"
#include "core/sim/launch/size_expression.h"

#include <algorithm>
#include <fmt/format.h>

namespace tilescope::advisor {
namespace {

using host::Operator;

/// A sample of blocks may miss the last few elements that an index array reaches.
constexpr int64_t spareElements = 1024;
constexpr int deepestExpression = 10;

/// Writes the terms of a host launch as size expressions over the arguments that a launch file gives.
class SizeWriter {
public:
  SizeWriter(const simt::Kernel& kernel, const host::Launch& launch, const sim::LaunchFile& file)
      : terms_(*launch.terms) {
    for (size_t number = 0; number < std::min(launch.arguments.size(), kernel.parameters.size()); ++number) {
      const Parameter& parameter = kernel.parameters[number];
      const host::TermId value = launch.arguments[number].value;
      if (value == host::noTerm || !sim::isIntegerScalar(parameter) || !file.scalars.contains(parameter.name)) continue;
      if (terms_[unnamed(value)].op != Operator::Constant) names_.emplace(unnamed(value), parameter.name);
    }
  }

  /// Whether the term is the same whatever the block is.
  bool isPlain(host::TermId id) const { return names_.contains(unnamed(id)) || terms_.is(unnamed(id), 1); }

  std::optional<std::string> write(host::TermId id, int depth = 0) const {
    if (id == host::noTerm || depth > deepestExpression) return std::nullopt;
    if (const auto name = names_.find(unnamed(id)); name != names_.end()) return name->second;
    const host::Term& term = terms_[unnamed(id)];
    if (term.op == Operator::Constant && term.number == std::floor(term.number))
      return term.number < 0 ? fmt::format("(0 - {:.0f})", -term.number) : fmt::format("{:.0f}", term.number);
    static const std::map<Operator, std::string_view> forms{
        {Operator::Add, "({} + {})"},    {Operator::Subtract, "({} - {})"},  {Operator::Multiply, "({} * {})"},
        {Operator::Divide, "({} / {})"}, {Operator::Remainder, "({} % {})"}, {Operator::Min, "min({}, {})"},
        {Operator::Max, "max({}, {})"}};
    if (!forms.contains(term.op)) return std::nullopt;
    const auto left = write(term.operands[0], depth + 1), right = write(term.operands[1], depth + 1);
    if (!left || !right) return std::nullopt;
    return fmt::format(fmt::runtime(forms.at(term.op)), *left, *right);
  }

private:
  host::TermId unnamed(host::TermId id) const {
    while (terms_[id].op == Operator::Named) id = terms_[id].operands[0];
    return id;
  }

  const host::Terms& terms_;
  std::map<host::TermId, std::string> names_;
};

/// Empty unless it follows from the given sizes, and suits the request's block.
std::vector<std::string> gridOf(const simt::Kernel& kernel, const host::Launch& launch,
                                const sim::LaunchRequest& request) try {
  const SizeWriter writer(kernel, launch, request.file);
  const sim::SizeNames given = sim::givenIntegers(request.file);
  const bool suitsAnyBlock = std::ranges::all_of(launch.grid, [&](auto id) { return id >= 0 && writer.isPlain(id); });
  std::vector<std::string> grid;
  for (int dimension = 0; dimension < 3; ++dimension) {
    const auto blocks = writer.write(launch.grid[dimension]), threads = writer.write(launch.block[dimension]);
    if (!blocks || sim::evaluateSize(*blocks, given, "grid") == 0) return {};
    if (!suitsAnyBlock && (!threads || sim::evaluateSize(*threads, given, "block") != request.block[dimension]))
      return {};
    grid.push_back(*blocks);
  }
  const auto namesASize = [](const std::string& size) { return std::ranges::any_of(size, isalpha); };
  return std::ranges::any_of(grid, namesASize) ? grid : std::vector<std::string>();
} catch (const sim::BadLaunchFile&) {
  return {};
}

sim::LaunchRequest withSizesOf(const sim::Launch& launch, const simt::Kernel& kernel, sim::LaunchRequest request) {
  sim::LaunchFile& file = request.file;
  if (file.grid.empty())
    for (const int64_t blocks : launch.grid) file.grid.push_back(std::to_string(blocks));
  for (size_t number = 0; number < kernel.parameters.size(); ++number)
    if (const Parameter& parameter = kernel.parameters[number]; parameter.kind == Parameter::Kind::Scalar)
      file.scalars.try_emplace(parameter.name,
                               sim::decodeNumber(parameter.type, parameter.isUnsigned, launch.arguments[number].bits));
  return request;
}

} // namespace

bool givesAnInteger(const simt::Kernel& kernel, const sim::LaunchFile& file) {
  return std::ranges::any_of(kernel.parameters, [&](const Parameter& parameter) {
    return sim::isIntegerScalar(parameter) && file.scalars.contains(parameter.name);
  });
}

sim::LaunchRequest withHostGrid(const simt::Kernel& kernel, sim::LaunchRequest request) {
  for (const host::Launch& launch : request.hints.launches)
    if (request.file.grid.empty() && givesAnInteger(kernel, request.file))
      request.file.grid = gridOf(kernel, launch, request);
  return request;
}

std::optional<WholeRequest> wholeRequest(const simt::Kernel& kernel, sim::LaunchRequest request,
                                         const sim::Launch& launch, const std::stop_token& stop, int64_t exactSteps) {
  request = withSizesOf(launch, kernel, std::move(request));
  sim::LaunchFile& file = request.file;
  auto profile = profileLaunch(kernel, request, stop, exactSteps);
  if (!profile || !profile->isComplete) return std::nullopt;

  if (!file.sharedBytes) file.sharedBytes = std::to_string(profile->dynamicSharedBytes);
  double bytes = 0;
  for (int number = 0; number < std::ssize(kernel.parameters); ++number) {
    const Parameter& parameter = kernel.parameters[number];
    if (parameter.kind != Parameter::Kind::Pointer) continue;
    sim::ArraySpec& given = file.arrays[parameter.name];
    if (given.isNull || given.count || given.bytes || given.values) continue;
    int64_t reach = 0;
    for (const ArrayProfile& array : profile->arrays)
      if (kernel.buffers[array.buffer].parameter == number) reach = std::max(reach, array.bytes);
    given.count = std::to_string((reach / byteSize(parameter.type) / spareElements + 2) * spareElements);
    bytes += static_cast<double>(reach);
  }
  return WholeRequest{std::move(request), std::move(*profile), bytes};
}

std::optional<sim::LaunchRequest> completeLargeSizes(const simt::Kernel& kernel, const sim::LaunchRequest& request,
                                                     const std::stop_token& stop, int64_t steps) try {
  if (!sim::isBlockShape(request.block) || (request.file.grid.empty() && !givesAnInteger(kernel, request.file)))
    return std::nullopt;
  sim::TrialRunner runner(kernel, request, stop);
  if (runner.areSizesGiven()) return std::nullopt;
  using Fit = sim::Sizing::Fit;
  const sim::Plan least{{.fit = Fit::Exact, .wholeIterations = 0}, {1, 1, 1}};
  const sim::Plan usual{{.fit = Fit::Binary, .wholeIterations = 7, .plainIterations = 512}, {2, 2, 2}};
  // The given sizes alone must be what makes it large.
  std::optional<sim::Launch> chosen;
  for (const sim::Plan& plan : {least, usual}) {
    sim::Launch launch = runner.draft(plan).launch;
    const auto lazy = sim::lazyLaunchOf(kernel, withSizesOf(launch, kernel, request));
    const auto glance = lazy ? std::optional(observe(kernel, *lazy, stop, quickSteps)) : std::nullopt;
    if (!glance || !glance->profile.isComplete) continue;
    if (!chosen && !isTooLarge(*glance, steps)) return std::nullopt;
    chosen = std::move(launch);
  }
  auto whole = chosen ? wholeRequest(kernel, request, *chosen, stop, thoroughSteps) : std::nullopt;
  return whole ? std::optional(std::move(whole->request)) : std::nullopt;
} catch (const sim::BadLaunchFile&) {
  return std::nullopt; // Inference meets the same mistake, and words it.
}

} // namespace tilescope::advisor
