#include "core/run/client/doctor.h"

#include "core/os/process.h"
#include "core/run/client/prepare.h"

namespace tilescope::run {
namespace {

constexpr const char* tinyKernel = R"(
__global__ void twice(const float* x, float* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = 2 * x[i];
})";

Part graphviz() {
  Part part{"Graphviz", "", "dot is not on the PATH, so the window cannot draw graphs",
            "sudo apt-get install graphviz"};
  try {
    os::Process dot({os::toolNamed("dot"), "-V"}, os::Process::Group::Own);
    dot.channel().readLine(os::Deadline({}, 10));
    const std::string said = dot.takeErrors(); // "dot - graphviz version 2.43.0 (0)"
    const size_t start = said.find_first_of("0123456789");
    if (start != std::string::npos) return {part.name, said.substr(start, said.find(' ', start) - start)};
    part.problem = "dot did not report its version: " + said;
  } catch (const std::system_error&) {
    return part;
  }
  return part;
}

Part partFor(std::string name, const Outcome& outcome) {
  const std::string status(statusName(outcome.status));
  if (hasRun(outcome.status)) return {std::move(name), status};
  return {std::move(name), "", outcome.detail.empty() ? status : status + ": " + outcome.detail};
}

} // namespace

Results examine(const Target& target, const Settings& settings, const std::stop_token& stop) {
  Converter converter;
  Job job{.settings = settings};
  job.settings.isTimed = false;
  Prepared prepared = prepare(converter, {tinyKernel, "twice.cu"}, {}, {.isTimed = false}, 0, stop);
  const Diagnostic* error = firstError(prepared.conversion.diagnostics);
  const Outcome unconverted{Status::Refused, error != nullptr ? error->message : ""};
  addToJob(job, std::move(prepared));

  Results results = execute(job, target, {}, stop);
  std::vector<Part>& parts = results.machine.parts;
  if (parts.empty()) parts.push_back({"runner", "", results.error});
  const LaunchRun tiny =
      results.kernels.empty() ? LaunchRun{.original = unconverted} : results.kernels.front().launches.front();
  parts.push_back(partFor("a test kernel", tiny.original));
  parts.push_back(partFor("its conversion", tiny.conversions.empty() ? unconverted : tiny.conversions.front().outcome));
  parts.push_back(graphviz());
  return results;
}

} // namespace tilescope::run
