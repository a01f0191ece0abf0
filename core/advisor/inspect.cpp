#include "core/advisor/inspect.h"

#include "core/advisor/advice.h"
#include "core/advisor/model.h"
#include "core/advisor/profile/given_sizes.h"
#include "core/advisor/profile/padding.h"

#include <algorithm>

namespace tilescope::advisor {

std::vector<Diagnostic> complete(Inspection& inspection, const Subject& subject, const std::stop_token& stop) {
  const simt::Kernel& kernel = inspection.kernel;
  const sim::LaunchRequest& request = inspection.request;
  for (int buffer = 0; buffer < std::ssize(kernel.buffers); ++buffer)
    inspection.sharedShapes.push_back(declaredShape(kernel, subject.source, buffer));
  std::optional<Observation> seen;
  if (inspection.launch) {
    seen = observe(kernel, *inspection.launch, stop);
    findPaddings(kernel, subject.source, *seen);
    inspection.launchOrigin = launchOrigin(kernel, request);
    inspection.profile = seen->profile;
    const bool isGiven = !request.file.grid.empty() || givesAnInteger(kernel, request.file);
    inspection.model =
        modelOf(inspection, isGiven ? Model::Sizes::Given : Model::Sizes::Inferred, request, inspection.launch, *seen);
  }
  inspection.resources = resourcesOf(kernel, inspection.gpu, static_cast<int>(volume(request.block)),
                                     seen ? seen->profile.dynamicSharedBytes : request.hints.sharedBytes.value_or(0));
  if (seen) inspection.prediction = predict(seen->profile, inspection.resources, inspection.gpu);

  std::vector<Diagnostic> advice = adviseOnResources(inspection, subject.name, subject.isBlockGuessed);
  const auto add = [&](const std::vector<Diagnostic>& more) { advice.insert(advice.end(), more.begin(), more.end()); };
  // Each reading has its own budget, so that one costly question does not silence the others.
  const auto withReading = [&](const auto& step) {
    try {
      step(Reading(kernel));
      return true;
    } catch (const patterns::TooLarge&) {
      return false;
    }
  };
  if (!withReading([&](const Reading& reading) { inspection.semantics = semanticsOf(reading); }))
    inspection.semantics = {"unknown", "The kernel is too large to analyse."};
  withReading([&](const Reading& reading) {
    if (seen && seen->profile.isComplete)
      add(adviseOnMemory(reading, Guessed(reading, certaintyOf(kernel, request, subject.isBlockGuessed)), *seen));
    add(adviseOnCode(reading, subject.source, request.block));
  });
  std::ranges::sort(advice, {}, [](const Diagnostic& each) {
    return std::tie(each.range.line, each.range.column, each.code, each.message);
  });
  return advice;
}

} // namespace tilescope::advisor
