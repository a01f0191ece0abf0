#include "app/cli/commands.h"

#include "app/cli/outputs.h"
#include "app/cli/report_command.h"
#include "app/cli/run_command.h"
#include "app/files/files.h"
#include "core/report/json.h"
#include "core/report/text.h"

#include <fmt/format.h>
#include <iostream>
#include <set>

namespace tilescope::cli {
namespace {

bool wantsTable(const std::vector<Input>& inputs) { return inputs.size() > 1 || inputs.front().wasFound; }

ExitStatus convert(const Invocation& call, const std::vector<Input>& inputs) {
  const bool toFiles = !call.output.empty() && call.output != "-";
  const auto outputs = toFiles ? planOutputs(call, inputs) : std::vector<std::string>();
  if (!outputs) return complain(outputs.error());
  if (call.pytest)
    if (const auto planned = planTests(call, *outputs); !planned) return complain(planned.error());
  const BatchResult batch = runBatch(call, inputs, [&](size_t input, const Converted& converted) {
    const Conversion& conversion = converted.conversion;
    if (!wantsTable(inputs)) std::cerr << report::verdictLines(conversion);
    if (conversion.code.empty()) return Done;
    if (toFiles) {
      const ExitStatus written = writeOutput((*outputs)[input], conversion.code, conversion);
      return written == Done && call.pytest ? writeTest((*outputs)[input], converted) : written;
    }
    std::cout << conversion.code;
    return Done;
  });
  if (wantsTable(inputs)) (toFiles ? std::cout : std::cerr) << report::closingTable(batch.files);
  return batch.status;
}

/// A folder name such as "scale_64_float-16x16", which no earlier call has given.
std::string subfolderFor(const KernelResult& kernel, const ShapeResult& shape, std::set<std::string>& taken) {
  std::string stem;
  for (const unsigned char letter : kernel.fullName())
    if (std::isalnum(letter) || !stem.ends_with('_')) stem += std::isalnum(letter) ? static_cast<char>(letter) : '_';
  if (!kernel.instantiation.empty()) stem.pop_back();
  if (kernel.shapes.size() > 1) stem += "-" + formatShape(shape.block);
  std::string name = stem;
  for (int number = 2; !taken.insert(name).second; ++number) name = fmt::format("{}-{}", stem, number);
  return "/" + name;
}

/// One check goes into the folders themselves; several get a subfolder each.
ExitStatus saveChecks(const Invocation& call, const Conversion& conversion, bool isOneOfMany,
                      std::set<std::string>& taken) {
  ExitStatus status = Done;
  for (const KernelResult& kernel : conversion.kernels)
    for (const ShapeResult& shape : kernel.shapes) {
      if (!shape.launch) continue;
      const bool isAlone = !isOneOfMany && conversion.kernels.size() == 1 && kernel.shapes.size() == 1;
      const std::string below = isAlone ? "" : subfolderFor(kernel, shape, taken);
      tl::expected<void, std::string> saved;
      if (!call.saveFolder.empty()) saved = sim::saveBuffers(call.saveFolder + below, kernel.parameters, shape.check);
      if (saved && !call.saveLaunchFolder.empty())
        saved =
            sim::writeLaunchFile(call.saveLaunchFolder + below, kernel.fullName(), kernel.parameters, *shape.launch);
      if (!saved) status = complain(saved.error());
    }
  return status;
}

ExitStatus check(const Invocation& call, const std::vector<Input>& inputs) {
  if (!call.saveLaunchFolder.empty() && files::isSameFile(call.launchPath, call.saveLaunchFolder + "/launch.json"))
    return complain(fmt::format("--save-launch {} would replace the launch file that is read", call.saveLaunchFolder));
  std::set<std::string> taken;
  const BatchResult batch = runBatch(call, inputs, [&](size_t, const Converted& converted) {
    const Conversion& conversion = converted.conversion;
    std::cout << report::verdictLines(conversion) << std::flush;
    return saveChecks(call, conversion, inputs.size() > 1, taken);
  });
  if (wantsTable(inputs)) std::cout << "\n" << report::closingTable(batch.files);
  return batch.status;
}

void printIr(const Invocation& call, const Conversion& conversion) {
  for (const KernelResult& kernel : conversion.kernels) {
    if (call.simtIr) std::cout << kernel.ir;
    if (call.tileIr)
      for (const ShapeResult& shape : kernel.shapes) std::cout << shape.tileIr;
  }
}

ExitStatus analyze(const Invocation& call, const std::vector<Input>& inputs) {
  const BatchResult batch = runBatch(call, inputs, [&](size_t, const Converted& converted) {
    const Conversion& conversion = converted.conversion;
    if (call.json) return Done;
    if (call.options.keepIr)
      printIr(call, conversion);
    else
      std::cout << report::analysisText(conversion);
    return Done;
  });
  if (call.json) std::cout << report::analysisJson(batch.files, call.simtIr, call.tileIr);
  return batch.status;
}

} // namespace

ExitStatus runCommand(const Invocation& call) {
  if (call.command == Invocation::Command::Run) return runOnGpu(call);
  if (call.command == Invocation::Command::Doctor) return doctor(call);
  const auto inputs = collectInputs(call.paths);
  if (!inputs) return complain(inputs.error());
  ExitStatus status = Done;
  if (call.command == Invocation::Command::Convert) status = convert(call, *inputs);
  if (call.command == Invocation::Command::Check) status = check(call, *inputs);
  if (call.command == Invocation::Command::Analyze) status = analyze(call, *inputs);
  if (call.command == Invocation::Command::Report) status = writeReport(call, *inputs);
  return std::cout.flush() ? status : complain("cannot write to standard output");
}

} // namespace tilescope::cli
