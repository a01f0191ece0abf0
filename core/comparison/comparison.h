#pragma once

#include "core/advisor/summary.h"
#include "core/comparison/line_diff.h"
#include "core/convert/conversion.h"

// Two kernels, or two states of one, side by side.

namespace tilescope::comparison {

struct State {
  std::shared_ptr<const KernelResult> kernel;
  std::string path;
  std::string text; ///< Of the file.
  std::optional<advisor::Measurement> measured;
};

enum class Change { None, Better, Worse, Other };

struct Row {
  std::string name;
  std::string before;
  std::string after;
  Change change = Change::None;
  std::string amount; ///< "−94%"; empty unless both are numbers.
};

struct Comparison {
  std::string answer; ///< "The source is 2.7 times as fast"
  Change change = Change::None;
  std::string basis; ///< Sentences: whether the times are modelled, and at which sizes.
  std::vector<Row> rows;
  std::vector<DiffLine> diff;
};

/// Where the two have the same integer parameters, `before` is modelled at the sizes of `after`, which takes about a
/// second. Times at different sizes are never given as a gain.
Comparison compare(const State& before, const State& after, const std::stop_token& stop = {});

} // namespace tilescope::comparison
