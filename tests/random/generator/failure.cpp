#include "tests/random/generator/failure.h"

namespace tilescope::random {
namespace {

using Outcome = Trial::Outcome;

/// A message without the numbers that move as the kernel shrinks.
std::string gist(std::string message) {
  std::erase_if(message, [](char c) { return c >= '0' && c <= '9'; });
  return message;
}

} // namespace

sim::LaunchFile parsedLaunch(const std::string& text) {
  auto launch = sim::parseLaunchFile(text, ".");
  if (!launch) throw InternalError(launch.error());
  return std::move(*launch);
}

bool failsAlike(const Trial& a, const Trial& b) {
  if (a.outcome != b.outcome || a.check.obstacle != b.check.obstacle) return false;
  return a.outcome == Outcome::Differs || a.outcome == Outcome::NotChecked || a.outcome == Outcome::Rejected ||
         gist(a.detail) == gist(b.detail);
}

std::optional<Failure> findFailure(frontend::Frontend& frontend, const RandomKernel& kernel, int blocks) {
  const auto parsed = parseOnlyKernel(frontend, kernel.source());
  std::optional<Failure> idle;
  using enum lift::Strategy;
  for (const auto& [form, strategy] :
       {std::pair(Form::Faithful, Best), {Form::Lifted, Best}, {Form::Lifted, Evaluate}}) {
    Failure failure{form, strategy, runTrial(parsed, parsedLaunch(kernel.launchFile(blocks)), form, strategy)};
    if (failure.trial.outcome == Outcome::Matches) continue;
    if (!failure.trial.agreesIdly()) return failure;
    idle = std::move(failure);
  }
  return idle;
}

RandomKernel shrinkFailure(frontend::Frontend& frontend, RandomKernel kernel, int blocks, const Failure& failure) {
  const sim::LaunchFile launch = parsedLaunch(kernel.launchFile(blocks));
  kernel.tree = shrink(kernel.tree, [&](const Node& tree) {
    const auto parsed = parseOnlyKernel(frontend, sourceText(tree));
    return failsAlike(runTrial(parsed, launch, failure.form, failure.strategy), failure.trial);
  });
  return kernel;
}

} // namespace tilescope::random
