// Times parsing, inspecting and converting each kernel of the gallery in process, with a warm front end and without
// the check. Each time is also given against parsing alone, in the same run.
#include "core/convert/converter.h"
#include "core/gallery/gallery.h"

#include <algorithm>
#include <chrono>
#include <fmt/core.h>

namespace {

using namespace tilescope;

constexpr double goalMilliseconds = 50;
constexpr int repeats = 3;

/// The best of a few runs.
double milliseconds(const std::function<void()>& work) {
  double best = 1e9;
  for (int run = 0; run < repeats; ++run) {
    const auto began = std::chrono::steady_clock::now();
    work();
    best = std::min(best, std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - began).count());
  }
  return best;
}

} // namespace

int main() {
  Converter converter;
  frontend::Frontend parser;
  std::vector<double> totals;
  fmt::print("{:<28}{:>10}{:>12}{:>12}{:>8}\n", "kernel", "parse ms", "+convert ms", "+inspect ms", "ratio");
  for (const gallery::Entry& entry : gallery::entries()) {
    const SourceText source{std::string(entry.source), entry.path()};
    const auto launch = sim::parseLaunchFile(entry.smallLaunch, ".");
    if (!launch) return 2;
    const double parse = milliseconds([&] { parser.parse({source.text, source.path}); });
    const double convert = milliseconds([&] { converter.convert(source, {.launch = *launch, .check = false}); });
    const double total =
        milliseconds([&] { converter.convert(source, {.launch = *launch, .check = false, .inspect = true}); });
    fmt::print("{:<28}{:>10.1f}{:>12.1f}{:>12.1f}{:>8.1f}\n", entry.name, parse, convert, total, total / parse);
    totals.push_back(total);
  }
  std::ranges::sort(totals);
  const double median = totals[totals.size() / 2];
  fmt::print("median {:.1f} ms; {} of {} within the goal of {} ms\n", median,
             std::ranges::upper_bound(totals, goalMilliseconds) - totals.begin(), totals.size(), goalMilliseconds);
  return median <= goalMilliseconds ? 0 : 1;
}
