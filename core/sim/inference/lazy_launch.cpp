#include "core/sim/inference/lazy_launch.h"

#include "core/sim/inference/trial.h"
#include "core/sim/launch/size_expression.h"

#include <algorithm>

namespace tilescope::sim {

std::optional<LazyLaunch> lazyLaunchOf(const simt::Kernel& kernel, const LaunchRequest& request) {
  if (request.file.grid.empty() || !isBlockShape(request.block)) return std::nullopt;
  try {
    TrialRunner runner(kernel, request, {});
    if (std::ranges::any_of(runner.freeScalars(), [&](int free) { return isIntegerScalar(kernel.parameters[free]); }))
      return std::nullopt;
    const Draft draft = runner.draft({});
    const std::vector<Given> given = givenBy(request.file, kernel.parameters);
    LazyLaunch lazy{.launch = draft.launch};
    for (int number = 0; number < std::ssize(given); ++number) {
      if (kernel.parameters[number].kind == Parameter::Kind::Scalar) continue;
      if (const auto& argument = given[number].argument)
        lazy.launch.arguments[number] = *argument;
      else
        lazy.arrays[number] = {draft.contents[number], draft.bytes[number]};
    }
    lazy.hasOpenSharedBytes =
        !request.file.sharedBytes && std::ranges::any_of(kernel.buffers, &simt::Buffer::isDynamic);
    if (lazy.hasOpenSharedBytes) lazy.launch.sharedBytes = maxSharedBytes;
    return lazy;
  } catch (const BadLaunchFile&) {
    // Inference meets the same mistake, and words it.
    return std::nullopt;
  }
}

} // namespace tilescope::sim
