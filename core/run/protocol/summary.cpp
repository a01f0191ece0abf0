#include "core/run/protocol/summary.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>

// This is part of the runner, which does without fmt's shared library.

namespace tilescope::run {
namespace {

using Row = std::vector<std::string>;

/// Past this many kernels, a run without times lists only those that did not match.
constexpr size_t mostPlainRows = 40;

std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' ' || letter == 127; }, ' ');
  return text;
}

/// The first `textColumns` are set left, and the others right.
std::string table(const std::vector<Row>& rows, size_t textColumns) {
  std::vector<size_t> widths(rows.front().size());
  for (const Row& row : rows)
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (size_t column = 0; column < row.size(); ++column) {
      const std::string padding(widths[column] - row[column].size(), ' ');
      line += (column < textColumns ? row[column] + padding : padding + row[column]) + "  ";
    }
    text += printable(line.substr(0, line.find_last_not_of(' ') + 1)) + "\n";
  }
  return text;
}

std::string figure(std::optional<double> value) { return value ? formatFigure(*value) : ""; }

std::string percent(std::optional<double> value, double whole) {
  return value && whole > 0 ? std::to_string(std::lround(100 * *value / whole)) + "%" : "";
}

std::string timeText(const Outcome& outcome) {
  if (!outcome.timing) return "";
  const Timing& timing = *outcome.timing;
  return formatFigure(timing.median) + " +-" + percent((timing.most - timing.least) / 2, timing.median);
}

class Summary {
public:
  explicit Summary(const Results& results) : results_(results) {
    for (const KernelRun& kernel : results.kernels) ++uses_[kernel.name];
  }

  std::string text() {
    for (const KernelRun& kernel : results_.kernels) add(kernel);
    std::string text;
    for (const std::string& section : {machineLines(), kernelTable(), nativeTable(), notes_, totals()})
      if (!section.empty()) text += (text.empty() ? "" : "\n") + section;
    return text;
  }

private:
  std::string nameOf(const KernelRun& kernel) const {
    if (uses_.at(kernel.name) == 1) return kernel.name;
    return (kernel.job.empty() ? "" : kernel.job + " ") + kernel.path + ":" + std::to_string(kernel.line) + " " +
           kernel.name;
  }

  void note(const std::string& name, const std::string& side, const Outcome& outcome) {
    if (outcome.detail.empty() || outcome.status == Status::Matches || outcome.status == Status::Ran) return;
    notes_ +=
        printable(name + ", " + side + ": " + std::string(statusName(outcome.status)) + ": " + outcome.detail) + "\n";
  }

  void addRow(const std::string& name, const std::string& form, const LaunchRun& launch, const Outcome& outcome) {
    const Outcome& shown = outcome.status == Status::NotRun ? launch.original : outcome;
    const Status status = isFailure(launch.original.status) ? launch.original.status : outcome.status;
    const auto rate = gbPerSecond(launch.work, shown);
    isTimed_ = isTimed_ || launch.original.timing || outcome.timing;
    rows_.push_back({name, form, std::string(statusName(status)), timeText(launch.original), timeText(outcome),
                     figure(speedUp(launch, outcome)), figure(rate),
                     percent(rate, results_.machine.card.copyGbPerSecond), figure(gflops(launch.work, shown)),
                     figure(outcome.compileSeconds)});
    hasCompileTimes_ = hasCompileTimes_ || outcome.compileSeconds;
  }

  void add(const KernelRun& kernel) {
    ++verdicts_[verdictOf(kernel)];
    const auto winner = winnerOf(kernel);
    for (const LaunchRun& launch : kernel.launches) {
      const bool isOwn = &launch == &kernel.launches.front();
      const std::string name =
          nameOf(kernel) + (isOwn ? "" : " " + kernel.sizeName + "=" + std::to_string(std::llround(launch.work.size)));
      note(name, "original", launch.original);
      if (launch.conversions.empty()) addRow(name, "", launch, {});
      for (const auto& [label, outcome] : launch.conversions) {
        note(name, label.name, outcome);
        const bool hasWon = winner && label.isCandidate && label.tile == winner->tile;
        if (label.isCandidate && !hasWon) continue;
        addRow(name, formText(label), launch, outcome);
        const auto gain = speedUp(launch, outcome);
        if (gain && isOwn && !hasWon) speedUps_[label.name].push_back(*gain);
      }
    }
    const LaunchRun& own = kernel.launches.front();
    if (const auto usual = own.conversions.empty() ? std::nullopt : speedUp(own, own.conversions.front().outcome)) {
      tunedSpeedUps_.push_back(*usual * (winner ? winner->gain : 1));
      isTuned_ = isTuned_ || wasTuned(kernel);
    }
  }

  std::string machineLines() const {
    const Machine& machine = results_.machine;
    std::string versions;
    std::vector<Part> missing;
    for (const Part& part : machine.parts) {
      if (!part.problem.empty())
        missing.push_back(part);
      else if (part.name != "GPU")
        versions += (versions.empty() ? "" : ", ") + part.name + " " + part.version;
    }
    if (machine.card.name.empty()) return partLines(missing);
    return printable(describeCard(machine.card)) + "\n" + printable(versions) + "\n" + partLines(missing);
  }

  std::string kernelTable() const {
    std::vector<Row> rows{{"kernel", "form", "result", "original us", "cuTile us", "speed-up", "GB/s",
                           "of copy bandwidth", "GFLOP/s", "compile s"}};
    const bool listsAll = isTimed_ || results_.kernels.size() <= mostPlainRows;
    std::ranges::copy_if(rows_, std::back_inserter(rows),
                         [&](const Row& row) { return listsAll || row[2] != statusName(Status::Matches); });
    for (Row& row : rows) row.resize(!isTimed_ ? 3 : row.size() - (hasCompileTimes_ ? 0 : 1));
    return rows.size() > 1 && !results_.machine.card.name.empty() ? table(rows, 3) : "";
  }

  std::string nativeTable() const {
    std::vector<Row> rows{{"native", "workload", "result", "unit", "us", "throughput", "floor", "ratio to floor"}};
    for (const NativeRun& run : results_.native)
      rows.push_back({run.kernel, run.workload, run.correct ? "correct" : "wrong", run.unit,
                      formatFigure(run.microseconds), formatFigure(run.throughput), formatFigure(run.floor),
                      run.floor > 0 ? formatFigure(run.throughput / run.floor) : ""});
    return rows.size() > 1 ? table(rows, 4) : "";
  }

  std::string totals() const {
    std::string text;
    for (const auto& [status, count] : verdicts_)
      text += (text.empty() ? "" : ", ") + std::to_string(count) + " " + std::string(statusName(status));
    if (!text.empty()) text = "kernels: " + text + "\n";
    const auto mean = [&](const std::string& name, const std::vector<double>& gains) {
      double logarithms = 0;
      for (const double gain : gains) logarithms += std::log(gain);
      if (gains.size() > 1)
        text += "geometric mean of " + std::to_string(gains.size()) + " speed-ups, " + printable(name) + ": " +
                formatFigure(std::exp(logarithms / static_cast<double>(gains.size()))) + "\n";
    };
    for (const auto& [name, gains] : speedUps_) mean(name, gains);
    if (isTuned_) mean("tuned", tunedSpeedUps_);
    return text;
  }

  const Results& results_;
  std::map<std::string, int> uses_;
  std::vector<Row> rows_;
  std::string notes_;
  std::map<Status, int> verdicts_;
  std::map<std::string, std::vector<double>> speedUps_;
  std::vector<double> tunedSpeedUps_;
  bool isTimed_ = false;
  bool isTuned_ = false;
  bool hasCompileTimes_ = false;
};

} // namespace

std::string formText(const Label& label) {
  if (label.isCandidate) return "tuned " + label.tile;
  return label.form.empty() || label.form == label.name ? label.form : "not " + label.name;
}

std::string formatFigure(double value) {
  const int decimals = value >= 100 ? 0 : value >= 10 ? 1 : value >= 0.1 ? 2 : 3;
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), value >= 1e7 ? "%.*e" : "%.*f", value >= 1e7 ? 2 : decimals, value);
  return text.data();
}

std::string describeCard(const Card& card) {
  const std::string copies =
      card.copyGbPerSecond > 0 ? "measured copy bandwidth " + formatFigure(card.copyGbPerSecond) + " GB/s; " : "";
  return card.name + " (sm_" + std::to_string(card.architecture) + "): " + copies + "peak " +
         formatFigure(card.peakGbPerSecond) + " GB/s and " + formatFigure(card.peakGflops) + " GFLOP/s in fp32";
}

std::string describeRun(const KernelRun& kernel) {
  const LaunchRun& own = kernel.launches.front();
  const auto gain = own.conversions.empty() ? std::nullopt : speedUp(own, own.conversions.front().outcome);
  return printable(kernel.name) + ": " + std::string(statusName(verdictOf(kernel))) +
         (gain ? ", " + formatFigure(*gain) + " times as fast as the original" : "");
}

std::string partLines(const std::vector<Part>& parts) {
  std::vector<Row> rows;
  for (const Part& part : parts) {
    const bool works = part.problem.empty();
    rows.push_back({works ? "ok" : "missing", part.name, works ? part.version : part.problem});
    if (!works && !part.remedy.empty()) rows.push_back({"", "", "to fix: " + part.remedy});
  }
  return rows.empty() ? "" : table(rows, 3);
}

std::string summaryText(const Results& results) { return Summary(results).text(); }

} // namespace tilescope::run
