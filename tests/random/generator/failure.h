#pragma once

#include "tests/random/generator/generator.h"
#include "tests/trial/trial.h"

namespace tilescope::random {

/// Few, but more than a tile or a scratch slice holds.
constexpr int simulatedBlocks = 5;

struct Failure {
  Form form;
  lift::Strategy strategy;
  Trial trial;

  std::string describe() const {
    return (strategy == lift::Strategy::Evaluate ? "evaluated, " : "") + trial.describe(form);
  }
};

sim::LaunchFile parsedLaunch(const std::string& text);
bool failsAlike(const Trial& a, const Trial& b);

/// Evaluation is tried on every kernel, also where rewriting would do. The first form in which the kernel's conversion
/// does not match it. One that agrees idly comes last.
std::optional<Failure> findFailure(frontend::Frontend& frontend, const RandomKernel& kernel, int blocks);
/// A small kernel that fails in the same form and the same way.
RandomKernel shrinkFailure(frontend::Frontend& frontend, RandomKernel kernel, int blocks, const Failure& failure);

} // namespace tilescope::random
