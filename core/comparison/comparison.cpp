#include "core/comparison/comparison.h"

#include "core/sim/inference/size_solver.h"
#include "core/sim/launch/numbers.h"

#include <fmt/format.h>
#include <functional>
#include <set>

namespace tilescope::comparison {
namespace {

using advisor::Inspection;
using Sizes = std::map<std::string, sim::Number>;

constexpr int contextLines = 2;
/// Counts are scaled up from samples, so a smaller difference may be chance.
constexpr double leastChange = 0.005;

const Inspection* modelledOf(const State& state) {
  const auto& inspection = state.kernel->inspection;
  return inspection && inspection->model && inspection->model->profile.isComplete ? inspection.get() : nullptr;
}

Sizes sizesOf(const Inspection& inspection) {
  Sizes sizes;
  const sim::Launch& launch = inspection.model->launch->launch;
  for (size_t number = 0; number < launch.arguments.size(); ++number)
    if (const Parameter& parameter = inspection.kernel.parameters[number]; sim::isIntegerScalar(parameter))
      sizes[parameter.name] = sim::decodeNumber(parameter.type, parameter.isUnsigned, launch.arguments[number].bits);
  return sizes;
}

/// Sizes need not settle the grid, as when each block takes a row, so the two must also write about as much.
bool doTheSameJob(const Inspection& one, const Inspection& other) {
  const auto written = [](const Inspection& inspection) {
    double elements = 0;
    for (const advisor::ArrayProfile& array : inspection.model->profile.arrays)
      elements += static_cast<double>(array.writtenBytes) / array.elementBytes;
    return elements;
  };
  const auto [less, more] = std::minmax({written(one), written(other)});
  const bool hasSameThreads = volume(one.model->profile.grid) * volume(one.model->profile.block) ==
                              volume(other.model->profile.grid) * volume(other.model->profile.block);
  return sizesOf(one) == sizesOf(other) && (hasSameThreads || more <= 1.25 * less);
}

/// Nothing if its parameters are others, or it cannot be modelled there.
std::optional<Inspection> atSizesOf(const Inspection& wanted, const State& state, const std::stop_token& stop) {
  const Inspection& own = *state.kernel->inspection;
  const Sizes sizes = sizesOf(wanted);
  if (!std::ranges::equal(sizes, sizesOf(own), {}, &Sizes::value_type::first, &Sizes::value_type::first))
    return std::nullopt;
  sim::LaunchFile file = own.model->request.file;
  const auto isNumber = [](const std::string& size) { return std::ranges::all_of(size, isdigit); };
  if (std::ranges::all_of(file.grid, isNumber)) file.grid.clear();
  if (file.sharedBytes && isNumber(*file.sharedBytes)) file.sharedBytes.reset();
  std::erase_if(file.arrays,
                [&](const auto& array) { return !array.second.isNull && isNumber(array.second.count.value_or("0")); });
  for (const auto& [name, size] : sizes) file.scalars[name] = size;
  if (own.request.block == wanted.request.block && own.kernel.name == wanted.kernel.name && file.grid.empty())
    for (const int64_t blocks : wanted.model->profile.grid) file.grid.push_back(std::to_string(blocks));
  // A conversion may be specialised for the sizes that were given, and would be made anew for others.
  const bool holdsElsewhere = own.model->sizes != advisor::Model::Sizes::Given || sizes == sizesOf(own);
  const auto program = state.kernel->isConverted() && holdsElsewhere ? state.kernel->shapes.front().program : nullptr;
  Inspection onSameGpu = own;
  onSameGpu.gpu = wanted.gpu;
  auto moved = advisor::remodelled(std::move(onSameGpu), program.get(), file, stop);
  if (!moved || !moved->model->profile.isComplete || !doTheSameJob(*moved, wanted)) return std::nullopt;
  return std::move(*moved);
}

std::string countText(double count) {
  const int thousands = std::clamp(static_cast<int>(std::log10(std::max(count, 1.0)) / 3), 0, 4);
  if (thousands == 0) return fmt::format("{:.0f}", count);
  const double scaled = count / std::pow(1000, thousands);
  return fmt::format("{:.{}f}{}", scaled, int{scaled < 99.95}, " kMGT"[thousands]);
}

std::string timeText(double seconds) { return advisor::formatSeconds(seconds); }
std::string percentText(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string verdictOf(const KernelResult& kernel) {
  const Diagnostic* error = firstError(kernel.diagnostics);
  if (!kernel.isConverted()) return error != nullptr ? "refused, " + error->code : "refused";
  if (error != nullptr) return "error " + error->code;
  return kernel.verdict == sim::Verdict::Matches ? "matches" : "not checked";
}

std::string warningsOf(const KernelResult& kernel) {
  std::set<std::string> codes;
  for (const Diagnostic& diagnostic : kernel.diagnostics)
    if (diagnostic.severity() == Severity::Warning) codes.insert(diagnostic.code);
  return codes.empty() ? "none" : fmt::format("{}", fmt::join(codes, ", "));
}

class Tabulator {
public:
  /// Unless the two `areAlike` in size, a smaller number is not a better one.
  Tabulator(std::vector<Row>& rows, bool areAlike) : rows_(rows), areAlike_(areAlike) {}

  void addText(std::string name, std::string before, std::string after, std::string_view best = {}) {
    const Change change = before == after  ? Change::None
                          : after == best  ? Change::Better
                          : before == best ? Change::Worse
                                           : Change::Other;
    rows_.push_back({std::move(name), std::move(before), std::move(after), change});
  }

  /// `ifLess` is what a smaller number means. Two zeros get no row.
  void addNumber(std::string name, double before, double after, std::string (*text)(double),
                 Change ifLess = Change::Better) {
    if (before == 0 && after == 0) return;
    Row row{std::move(name), text(before), text(after)};
    if (std::abs(after - before) > leastChange * before && row.before != row.after) {
      const Change ifMore = ifLess == Change::Better ? Change::Worse : Change::Better;
      row.change = !areAlike_ || ifLess == Change::Other ? Change::Other : after < before ? ifLess : ifMore;
      row.amount = before == 0 ? "new"
                   : after > 2 * before
                       ? fmt::format("×{:.1f}", after / before)
                       : fmt::format("{}{:.0f}%", after < before ? "−" : "+", 100 * std::abs(after - before) / before);
    }
    rows_.push_back(std::move(row));
  }

  void addModels(const advisor::Model& before, const advisor::Model& after) {
    const auto add = [&](const char* name, const auto& figure, auto... rest) {
      addNumber(name, static_cast<double>(figure(before)), static_cast<double>(figure(after)), rest...);
    };
    using Model = const advisor::Model&;
    addText("Limited by", before.prediction.limitedBy, after.prediction.limitedBy);
    add("Bank conflicts", [](Model model) { return model.profile.totals.bankConflicts; }, countText);
    add(
        "Shared wavefronts",
        [](Model model) {
          return model.profile.totals.sharedLoadWavefronts + model.profile.totals.sharedStoreWavefronts;
        },
        countText);
    add("Load sectors", [](Model model) { return model.profile.totals.loadSectors; }, countText);
    add("Store sectors", [](Model model) { return model.profile.totals.storeSectors; }, countText);
    add("Atomic requests", [](Model model) { return model.profile.totals.atomicRequests; }, countText);
    add("Coalescing", [](Model model) { return model.profile.totals.coalescing; }, percentText, Change::Worse);
    add("DRAM traffic", [](Model model) { return model.profile.work.bytes; }, advisor::formatBytes);
    add("FLOPs", [](Model model) { return model.profile.work.flops; }, countText, Change::Other);
    add("Instructions", [](Model model) { return model.profile.work.instructions; }, countText);
    add("Occupancy", [](Model model) { return model.resources.occupancy.fraction; }, percentText, Change::Worse);
    add("Registers", [](Model model) { return model.resources.registers; }, countText, Change::Other);
    add("Shared memory", [](Model model) { return model.resources.sharedBytes; }, advisor::formatBytes, Change::Other);
    addText("Block", formatShape(before.profile.block), formatShape(after.profile.block));
  }

private:
  std::vector<Row>& rows_;
  bool areAlike_;
};

/// Two states of one kernel may differ anywhere in their file, as in a macro.
std::vector<DiffLine> diffOf(const State& before, const State& after) {
  const bool isWhole = before.path == after.path && before.kernel->name == after.kernel->name;
  const auto excerpt = [&](const State& state) {
    const SourceRange& range = state.kernel->range;
    if (isWhole) return excerptOf(state.text, 1, std::numeric_limits<int>::max());
    return range.file == 0 ? excerptOf(state.text, range.line, range.endLine) : Excerpt();
  };
  return diffLines(excerpt(before), excerpt(after), contextLines);
}

void compareTimes(Comparison& result, const State& before, const State& after, const std::stop_token& stop) {
  const Inspection *old = modelledOf(before), *now = modelledOf(after);
  if (old == nullptr || now == nullptr) {
    result.answer = "The times cannot be compared";
    result.basis =
        fmt::format("No launch of the {} kernel could be simulated to its end.", now ? "earlier" : "current");
    return;
  }
  const bool wereAlike = doTheSameJob(*old, *now);
  const bool isMeasured =
      wereAlike && before.measured && after.measured && before.measured->card == after.measured->card;
  const bool isOnSameGpu = old->gpu.name == now->gpu.name;
  const auto moved = wereAlike && isOnSameGpu ? std::nullopt : atSizesOf(*now, before, stop);
  const bool areAlike = moved || (wereAlike && isOnSameGpu);
  const auto first = summarise(moved ? *moved : *old, {}, isMeasured ? before.measured : std::nullopt);
  const auto second = summarise(*now, {}, isMeasured ? after.measured : std::nullopt);
  Tabulator table(result.rows, areAlike);
  table.addNumber("Source time", first.source.seconds, second.source.seconds, timeText);
  if (first.conversion && second.conversion)
    table.addNumber("cuTile time", first.conversion->seconds, second.conversion->seconds, timeText);
  table.addModels(*(moved ? *moved : *old).model, *now->model);

  result.basis = second.basis + " with " + now->model->profile.launch + ".";
  if (!areAlike) {
    result.answer = "The two have different sizes, so their times do not compare";
    result.change = Change::Other;
    result.basis += " The other has " + old->model->profile.launch + ".";
    return;
  }
  const std::string ratio = advisor::describeRatio(first.source.seconds / second.source.seconds);
  const bool isSameKernel = before.kernel->fullName() == after.kernel->fullName();
  const std::string other = !isSameKernel               ? before.kernel->fullName()
                            : before.path == after.path ? "before"
                                                        : "the other";
  result.answer = "The source is " + ratio + " as " + other;
  if (!ratio.starts_with("about")) result.change = result.rows.front().change;
  if (!first.conversion || !second.conversion) return;
  const std::string converted = advisor::describeRatio(first.conversion->seconds / second.conversion->seconds);
  if (!converted.starts_with("about")) result.answer += ", and its conversion " + converted;
}

} // namespace

Comparison compare(const State& before, const State& after, const std::stop_token& stop) {
  Comparison result{.diff = diffOf(before, after)};
  compareTimes(result, before, after, stop);
  std::vector<Row> verdicts;
  Tabulator table(verdicts, true);
  table.addText("Verdict", verdictOf(*before.kernel), verdictOf(*after.kernel), "matches");
  table.addText("Form", std::string(before.kernel->outcome()), std::string(after.kernel->outcome()), "lifted");
  table.addText("Warnings", warningsOf(*before.kernel), warningsOf(*after.kernel), "none");
  // A kernel that got faster by losing a barrier has not got better.
  const Diagnostic* error = firstError(after.kernel->diagnostics);
  if (error != nullptr && firstError(before.kernel->diagnostics) == nullptr) {
    result.answer = "This kernel has the error " + error->code + ". " + result.answer;
    result.change = Change::Worse;
  }
  const auto isTime = [](const Row& row) { return row.name.ends_with(" time"); };
  result.rows.insert(std::ranges::find_if_not(result.rows, isTime), verdicts.begin(), verdicts.end());
  return result;
}

} // namespace tilescope::comparison
