#include "views/run/run_status.h"

#include "core/run/protocol/summary.h"

#include <QFileInfo>

namespace tilescope::views {
namespace {

QString sentence(std::string_view text) {
  QString words = toQt(text);
  if (!words.isEmpty()) words[0] = words[0].toUpper();
  return words;
}

Status statusOfMachine(const run::Results& results) {
  for (const run::Part& part : results.machine.parts)
    if (!part.problem.empty() && results.native.empty())
      return {Tone::Caution, "missing", "Missing: " + toQt(part.name),
              sentence(part.problem) + (part.remedy.empty() ? "" : ". To fix: " + toQt(part.remedy))};
  if (!results.error.empty()) return {Tone::Caution, "not run", "Not run", sentence(results.error)};
  const QString card = toQt(run::describeCard(results.machine.card));
  if (results.native.empty()) return {Tone::Good, "ready", "Ready to run", card};
  const auto passed =
      std::ranges::count_if(results.native, [](auto& run) { return run.correct && run.throughput >= run.floor; });
  return {passed == std::ssize(results.native) ? Tone::Good : Tone::Bad, "native",
          QString("%1 of %2 native kernels are correct and reach their minimum throughput")
              .arg(passed)
              .arg(results.native.size()),
          card};
}

/// The first outcome with this status that says why, and whose it is.
QString reasonFor(run::Status status, const run::KernelRun& kernel) {
  for (const run::LaunchRun& launch : kernel.launches) {
    const QString where = launch.work.launch.empty() ? "" : " (" + toQt(launch.work.launch) + ")";
    if (launch.original.status == status && !launch.original.detail.empty())
      return "The original: " + toQt(launch.original.detail) + where;
    for (const auto& [label, outcome] : launch.conversions)
      if (outcome.status == status && !outcome.detail.empty())
        return (label.isCandidate ? "Tile " + toQt(label.tile) : "The conversion") + ": " + toQt(outcome.detail) +
               where;
  }
  return {};
}

} // namespace

Status statusOfRun(const run::Results& results, const run::KernelRun* kernel) {
  if (kernel == nullptr || results.machine.card.name.empty()) return statusOfMachine(results);
  const run::Status verdict = run::verdictOf(*kernel);
  Status status{verdict == run::Status::Matches ? Tone::Good
                : run::isFailure(verdict)       ? Tone::Bad
                                                : Tone::Caution,
                toQt(run::statusName(verdict)), toQt(run::describeRun(*kernel)), reasonFor(verdict, *kernel)};
  if (!results.error.empty()) status.detail = (sentence(results.error) + ". " + status.detail).trimmed();
  if (!results.error.empty() && status.tone == Tone::Good) status.tone = Tone::Caution;
  if (status.detail.isEmpty())
    status.detail = toQt(results.machine.card.name + "; " + kernel->launches.front().work.launch);
  if (const auto winner = run::winnerOf(*kernel))
    status.headline += toQt("; tile " + winner->tile + " is another " + run::formatFigure(winner->gain) + "× faster");
  return status;
}

Status statusBeforeRun(bool isRemote) {
  if (isRemote || QFileInfo::exists("/dev/nvidiactl") || QFileInfo::exists("/dev/dxg"))
    return {Tone::Neutral, "not run", "Not run yet",
            "Run compares the original with its conversion on a GPU, and times both."};
  return {
      Tone::Neutral, "no GPU", "This machine has no NVIDIA driver",
      "Enter a remote target such as 'ssh host', or open a saved run. Check Set-up lists everything that is missing."};
}

} // namespace tilescope::views
