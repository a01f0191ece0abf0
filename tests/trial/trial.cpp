#include "tests/trial/trial.h"

#include "core/check/check.h"

#include <algorithm>

namespace tilescope {

namespace {

/// Enough for the essential launches: sizes of 0 and 1, exact and ragged ones, and other grids.
constexpr double effort = 0.25;

/// The launcher's contract allows it to reject these.
bool isForNegativeSize(const std::string& rejection) {
  const auto says = [&](std::string_view words) { return rejection.find(words) != std::string::npos; };
  return says(" = -") && (says("must not be negative") || says("must be positive"));
}

/// Nothing if the sides agree, or if the source itself is wrong on the launch.
std::optional<Trial::Outcome> faultIn(const sim::CheckResult& check) {
  using Obstacle = sim::CheckResult::Obstacle;
  if (check.disagrees) return Trial::Outcome::Differs;
  if (check.obstacle == Obstacle::Rejected) return Trial::Outcome::Rejected;
  return check.obstacle == Obstacle::Rounding ? std::optional(Trial::Outcome::NotChecked) : std::nullopt;
}

} // namespace

bool Trial::agreesIdly() const {
  using enum sim::CheckResult::Obstacle;
  return outcome == Outcome::NotChecked && check.tile &&
         (check.obstacle == NothingWritten || check.obstacle == StoreNotRun || check.obstacle == OnlyConstants);
}

std::string Trial::describe(Form asked) const {
  constexpr std::array names{"matches",     "not parsed", "refused", "internal error",
                             "not checked", "rejected",   "differs", "not lifted"};
  return std::string(asked == Form::Lifted ? "lifted" : "faithful") + " form: " + names[static_cast<size_t>(outcome)] +
         ": " + detail;
}

tl::expected<simt::Kernel, std::string> parseOnlyKernel(frontend::Frontend& frontend, const std::string& source) {
  frontend::ParsedFile file = frontend.parse({.text = source, .path = "kernel.cu"});
  if (file.kernels.size() == 1 && file.kernels[0].kernel) return std::move(*file.kernels[0].kernel);
  for (const Diagnostic& diagnostic : file.kernels.empty() ? file.diagnostics : file.kernels[0].diagnostics)
    if (diagnostic.severity() == Severity::Error)
      return tl::unexpected(diagnostic.code + " on line " + std::to_string(diagnostic.range.line) + ": " +
                            diagnostic.message);
  return tl::unexpected<std::string>("the text does not hold exactly one kernel");
}

Trial runTrial(const tl::expected<simt::Kernel, std::string>& kernel, const sim::LaunchFile& launch, Form form,
               lift::Strategy strategy, std::span<const sim::LaunchFile> further) {
  using Outcome = Trial::Outcome;
  if (!kernel) return {Outcome::NotParsed, kernel.error()};
  try {
    const Translation translation =
        translate(*kernel, {.block = launch.block.value(), .form = form, .strategy = strategy});
    for (const sim::LaunchFile& file : further) {
      const auto other = sim::inferLaunch(*kernel, {*launch.block, file});
      if (!other) return {Outcome::NotChecked, other.error().message};
      const sim::CheckResult check = sim::check(*kernel, translation.program, *other);
      if (const auto outcome = faultIn(check))
        return {*outcome, check.detail + ", with " + sim::describeLaunch(kernel->parameters, *other), translation};
    }
    const auto first = sim::inferLaunch(*kernel, {*launch.block, launch});
    if (!first) return {Outcome::NotChecked, first.error().message};
    sim::CheckResult check = check::checkVaried(*kernel, translation.program, *first, {.effort = effort});
    Outcome outcome = check.verdict == sim::Verdict::Matches ? Outcome::Matches : Outcome::NotChecked;
    if (!std::ranges::all_of(check.rejections, isForNegativeSize)) outcome = Outcome::Rejected;
    if (check.disagrees) outcome = Outcome::Differs;
    return {outcome, check.detail, translation, std::move(check)};
  } catch (const Refusal& refusal) {
    return {Outcome::Refused, refusal.what()};
  } catch (const std::exception& error) {
    return {Outcome::InternalError, error.what()};
  }
}

} // namespace tilescope
