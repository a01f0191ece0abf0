#include "core/run/client/charts.h"

#include "core/run/protocol/summary.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace tilescope::run {
namespace {

constexpr const char* notTimed = "Nothing has been timed yet.";

/// The original, or one conversion, across the launches of a run.
struct Side {
  std::string name;
  Role role;
  bool isPinned;
  std::vector<std::pair<const LaunchRun*, const Outcome*>> timed; ///< The kernel's own launch first, if that was.
};

void addSides(std::vector<Side>& sides, const KernelRun& run, bool isPinned) {
  const std::string prefix = isPinned ? "pinned " : "";
  const auto add = [&](const std::string& name, Role role, const auto& outcomeIn) {
    Side side{prefix + name, role, isPinned};
    for (const LaunchRun& launch : run.launches)
      if (const Outcome* outcome = outcomeIn(launch); outcome && outcome->timing && outcome->timing->least > 0)
        side.timed.emplace_back(&launch, outcome);
    if (!side.timed.empty()) sides.push_back(std::move(side));
  };
  add("original", Role::Original, [](const LaunchRun& launch) { return &launch.original; });
  const auto winner = winnerOf(run);
  const std::vector<VariantRun>& conversions = run.launches.front().conversions;
  for (size_t place = 0; place < conversions.size(); ++place) {
    const Label& label = conversions[place].label;
    if (label.isCandidate && (!winner || label.tile != winner->tile)) continue;
    add("cuTile, " + formText(label),
        label.isCandidate ? Role::Tuned
        : place == 0      ? Role::Conversion
                          : Role::OtherForm,
        [&](const LaunchRun& launch) {
          return place < launch.conversions.size() ? &launch.conversions[place].outcome : nullptr;
        });
  }
}

std::vector<Side> sidesOf(const Shown& shown) {
  std::vector<Side> sides;
  if (shown.run != nullptr) addSides(sides, *shown.run, false);
  if (shown.pinned != nullptr) addSides(sides, *shown.pinned, true);
  return sides;
}

Series::Point ratePoint(double x, double amount, const Timing& timing) {
  return {x, amount / timing.median / 1e3, amount / timing.most / 1e3, amount / timing.least / 1e3};
}

Series limit(std::string name, bool isFaint, const std::vector<std::pair<double, double>>& corners) {
  Series series{std::move(name), Role::Limit, isFaint};
  for (const auto& [x, y] : corners) series.points.push_back({x, y, y, y});
  return series;
}

std::pair<double, double> spanOf(const std::vector<Series>& all) {
  std::pair<double, double> span{HUGE_VAL, 0};
  for (const Series& series : all)
    for (const Series::Point& point : series.points)
      span = {std::min(span.first, point.x), std::max(span.second, point.x)};
  return span;
}

struct Level {
  const char* name;
  bool isFaint;
  double value;
};

Chart rateChart(const Shown& shown, double Workload::* amount, const std::string& unit,
                const std::vector<Level>& levels) {
  const bool isSwept = shown.run != nullptr && !shown.run->sizeName.empty();
  Chart chart{.xLabel = isSwept ? shown.run->sizeName : "bytes moved", .yLabel = unit};
  const std::vector<Side> sides = sidesOf(shown);
  for (const Side& side : sides) {
    Series series{side.name, side.role, side.isPinned};
    for (const auto& [launch, outcome] : side.timed)
      if (const double x = isSwept ? launch->work.size : launch->work.bytes; x > 0 && launch->work.*amount > 0)
        series.points.push_back(ratePoint(x, launch->work.*amount, *outcome->timing));
    std::ranges::sort(series.points, {}, &Series::Point::x);
    if (!series.points.empty()) chart.series.push_back(std::move(series));
  }
  if (chart.series.empty()) return {sides.empty() ? notTimed : "This kernel has no " + unit + " to plot."};
  const auto [first, last] = spanOf(chart.series);
  for (const auto& [name, isFaint, value] : levels)
    if (value > 0)
      chart.series.push_back(
          limit(name + (", " + formatFigure(value)), isFaint, {{first / 2, value}, {last * 2, value}}));
  return chart;
}

int placeIn(std::vector<std::string>& names, const std::string& name) {
  if (std::ranges::count(names, name) == 0) names.push_back(name);
  return static_cast<int>(std::ranges::find(names, name) - names.begin());
}

/// "128x64x32,occupancy=2" is row "128x64x32" and column "occupancy=2".
std::pair<std::string, std::string> partsOf(const std::string& tile) {
  const bool hasExtents = !tile.empty() && std::isdigit(static_cast<unsigned char>(tile.front())) != 0;
  const size_t end = hasExtents ? std::min(tile.find(','), tile.size()) : 0;
  const std::string hints = tile.substr(std::min(hasExtents ? end + 1 : 0, tile.size()));
  return {hasExtents ? tile.substr(0, end) : "the block", hints.empty() ? "no hints" : hints};
}

} // namespace

Chart timeChart(const Shown& shown) {
  Chart chart{.xLabel = "time in microseconds (median, with minimum and maximum)"};
  for (const Side& side : sidesOf(shown)) {
    const auto [launch, outcome] = side.timed.front();
    if (launch != &(side.isPinned ? shown.pinned : shown.run)->launches.front()) continue;
    const Timing& timing = *outcome->timing;
    const auto gain = side.role == Role::Original ? std::nullopt : speedUp(*launch, *outcome);
    chart.bars.push_back({side.name, side.role, side.isPinned, timing.median, timing.least, timing.most,
                          formatFigure(timing.median) + " µs" + (gain ? ", " + formatFigure(*gain) + "×" : "")});
  }
  return chart.bars.empty() ? Chart{notTimed} : chart;
}

Chart bandwidthChart(const Shown& shown) {
  return rateChart(shown, &Workload::bytes, "GB/s",
                   {{"copy", false, shown.card.copyGbPerSecond}, {"peak", true, shown.card.peakGbPerSecond}});
}

Chart arithmeticChart(const Shown& shown) {
  return rateChart(shown, &Workload::flops, "GFLOP/s", {{"fp32 peak", true, shown.card.peakGflops}});
}

Chart rooflineChart(const Shown& shown, const advisor::Prediction* model) {
  Chart chart{.xLabel = "FLOP per byte of device memory", .yLabel = "GFLOP/s"};
  for (const Side& side : sidesOf(shown)) {
    const auto [launch, outcome] = side.timed.front();
    const Workload& work = launch->work;
    if (work.flops > 0 && work.bytes > 0)
      chart.series.push_back(
          {side.name, side.role, side.isPinned, {ratePoint(work.flops / work.bytes, work.flops, *outcome->timing)}});
  }
  const bool isMeasured = !chart.series.empty();
  if (!isMeasured && model != nullptr && model->flopsPerByte > 0 && model->gflops > 0)
    chart.series.push_back({"original, modelled",
                            Role::Original,
                            true,
                            {{model->flopsPerByte, model->gflops, model->gflops, model->gflops}}});
  if (chart.series.empty())
    return {model != nullptr || !sidesOf(shown).empty()
                ? "This kernel does no floating-point arithmetic, so it cannot be placed on a roofline."
                : notTimed};

  const auto [first, last] = spanOf(chart.series);
  const double bandwidth = isMeasured ? shown.card.copyGbPerSecond : model->peakGbPerSecond;
  const auto addRoof = [&, first = first, last = last](const std::string& name, bool isFaint, double peak) {
    if (bandwidth <= 0 || peak <= 0) return;
    const double left = std::min(first / 4, 0.05);
    chart.series.push_back(
        limit(name, isFaint, {{left, left * bandwidth}, {peak / bandwidth, peak}, {std::max(last * 4, 1e3), peak}}));
  };
  if (!isMeasured) {
    addRoof(model->gpu + ", from its data sheet", false, model->peakGflops);
    return chart;
  }
  addRoof("copy bandwidth and fp32 peak", false, shown.card.peakGflops);
  if (const Gpu* known = gpuNamed(shown.card.name)) addRoof("tensor core peak", true, 1e3 * known->tensorTflops);
  return chart;
}

Chart tuningChart(const Shown& shown) {
  if (shown.run == nullptr || !wasTuned(*shown.run)) return {"Turn on Tune and run again to time other tile shapes."};
  const LaunchRun& launch = shown.run->launches.front();
  const bool hasOriginal = launch.original.timing.has_value();
  const auto& base = hasOriginal ? launch.original.timing : launch.conversions.front().outcome.timing;
  const auto winner = winnerOf(*shown.run);
  Chart chart{.xLabel = hasOriginal ? "speed-up over the original" : "speed-up over the default"};

  std::vector<const VariantRun*> runs;
  for (const VariantRun& run : launch.conversions)
    if (run.label.isCandidate || runs.empty()) runs.push_back(&run);
  std::ranges::sort(runs, {}, [](const VariantRun* run) {
    const std::string extents = partsOf(run->label.tile).first;
    return std::tuple(extents.size(), extents, run);
  });
  for (const VariantRun* run : runs) {
    const auto [row, column] = partsOf(run->label.tile);
    Cell cell{
        placeIn(chart.rows, row), placeIn(chart.columns, column), {}, std::string(statusName(run->outcome.status))};
    if (base && run->outcome.timing && run->outcome.timing->median > 0) {
      cell.value = base->median / run->outcome.timing->median;
      cell.text = formatFigure(*cell.value) + "×";
    }
    if (!run->label.isCandidate) cell.text += " default";
    if (winner && run->label.isCandidate && run->label.tile == winner->tile) cell.text += " best";
    chart.cells.push_back(std::move(cell));
  }
  return chart;
}

Chart nativeChart(const std::vector<NativeRun>& runs) {
  Chart chart{.xLabel = "throughput, as a multiple of the required minimum", .mark = 1};
  for (const NativeRun& run : runs) {
    if (run.floor <= 0 || run.throughput <= 0) continue;
    const double times = run.throughput / run.floor;
    chart.bars.push_back(
        {run.kernel, run.correct && times >= 1 ? Role::Conversion : Role::Failed, false, times, times, times,
         fmt::format("{} {}{}", formatFigure(run.throughput), run.unit, run.correct ? "" : ", wrong")});
  }
  return chart.bars.empty() ? Chart{"Choose Run Native Kernels to time the five kernels of tile_cuda."} : chart;
}

std::vector<std::vector<std::string>> resultRows(const Results& results) {
  std::vector<std::vector<std::string>> rows{
      {"kernel", "launch", "side", "result", "median us", "min us", "max us", "speed-up", "GB/s", "GFLOP/s", "detail"}};
  const auto text = [](std::optional<double> value) { return value ? fmt::format("{:.6g}", *value) : ""; };
  for (const KernelRun& kernel : results.kernels)
    for (const LaunchRun& launch : kernel.launches) {
      const auto add = [&](const std::string& side, const Outcome& outcome) {
        const auto time = [&](double Timing::* figure) { return outcome.timing ? text(*outcome.timing.*figure) : ""; };
        rows.push_back({kernel.name, launch.work.launch, side, std::string(statusName(outcome.status)),
                        time(&Timing::median), time(&Timing::least), time(&Timing::most),
                        text(speedUp(launch, outcome)), text(gbPerSecond(launch.work, outcome)),
                        text(gflops(launch.work, outcome)), outcome.detail});
      };
      add("original", launch.original);
      for (const auto& [label, outcome] : launch.conversions) add(label.name, outcome);
    }
  return rows;
}

} // namespace tilescope::run
