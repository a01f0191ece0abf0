#include "gpu/runner/machine.h"

#include <array>
#include <ctime>
#include <future>
#include <unistd.h>

namespace tilescope::runner {
namespace {

using run::Part;

constexpr double startSeconds = 90;
/// cuTile's first target.
constexpr int oldestArchitecture = 80;

std::string hostName() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string now() {
  const std::time_t seconds = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&seconds, &parts));
  return text.data();
}

std::vector<Part> withoutGpu(const std::string& problem) {
  const std::string elsewhere = "; or use another machine's GPU: tilescope run FILE --via 'ssh HOST'";
  if (problem.find("libcuda") != std::string::npos)
    return {{"driver", "", problem, "sudo apt-get install nvidia-driver" + elsewhere},
            {"GPU", "", "no GPU can be detected without the driver"}};
  return {{"driver", "installed"}, {"GPU", "", problem, "run nvidia-smi to see what is wrong" + elsewhere}};
}

} // namespace

Survey survey(Child& device, Child& python, const std::stop_token& stop) {
  auto asked = std::async(std::launch::async, [&] { return device.ask({}, startSeconds, stop); });
  const run::Reply ofPython = python.ask({}, startSeconds, stop);
  const run::Reply ofCompiler = Child::compiler().ask({.toolkits = ofPython.toolkits}, startSeconds, stop);
  const run::Reply ofDevice = asked.get();

  Survey found{{hostName(), now(), ofDevice.machine.card}, ofPython.toolkits};
  std::vector<Part>& parts = found.machine.parts;
  const auto add = [&](const run::Reply& reply, const std::vector<Part>& instead) {
    const std::vector<Part>& added = reply.machine.parts.empty() ? instead : reply.machine.parts;
    parts.insert(parts.end(), added.begin(), added.end());
  };
  add(ofDevice, withoutGpu(ofDevice.detail));
  add(ofCompiler, {{"NVRTC", "", ofCompiler.detail, "python3 -m pip install 'cuda-toolkit[nvrtc,cudart,cccl,crt]'"}});
  add(ofPython, {{"Python", "", ofPython.detail, "sudo apt-get install python3 python3-pip"}});

  for (const Part& part : parts) {
    if (part.problem.empty() || part.name == "CuPy") continue;
    std::string& why = part.name == "driver" || part.name == "GPU" ? found.whyNoGpu
                       : part.name == "NVRTC"                      ? found.whyNoOriginals
                                                                   : found.whyNoConversions;
    if (why.empty()) why = part.name + " is missing: " + part.problem;
  }
  if (found.whyNoGpu.empty() && found.machine.card.architecture < oldestArchitecture)
    found.whyNoConversions = "cuTile needs a GPU of sm_80 or later";
  return found;
}

} // namespace tilescope::runner
