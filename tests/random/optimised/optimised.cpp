#include "tests/random/optimised/optimised.h"

#include "core/base/walk.h"

#include <algorithm>
#include <fmt/ranges.h>

namespace tilescope::random {
namespace {

using Outcome = Trial::Outcome;

std::optional<std::string> obstacleToOneMma(const Translation& translation) {
  const tile::Program& program = translation.program;
  int multiplies = 0;
  walk(program.region, [&](const tile::Op& op) { multiplies += op.code == tile::Opcode::Mma ? 1 : 0; });
  const bool usesScratch =
      std::ranges::count(program.arguments, tile::Argument::Kind::Scratch, &tile::Argument::kind) > 0;
  if (translation.form == Form::Lifted && multiplies == 1 && !usesScratch) return std::nullopt;
  std::string reasons = fmt::format("{} mma", multiplies);
  for (const PassRecord& pass : translation.passes)
    if (!pass.applied && (pass.name == "evaluate" || pass.name == "lift")) reasons += "; " + pass.reason;
  return reasons;
}

} // namespace

std::string OptimisedKernel::source() const {
  std::string choices = mistake.empty() ? "" : "// mistake: " + mistake + "\n";
  for (const auto& [choice, option] : taken) choices += fmt::format("// {}: {}\n", choice, option);
  return sourceText({"$0#include <cuda_fp16.h>\n#include <mma.h>\n#define KERNEL $1\n$2", {choices, name(), text}});
}

std::string OptimisedKernel::launchFile(size_t launch) const {
  return fmt::format("{{\"format\": 1, \"block\": [{}], \"seed\": {}, {}}}\n", fmt::join(block, ", "), seed,
                     launches[launch]);
}

OptimisedKernel generateOptimised(uint64_t seed, const std::set<std::string>& plain) {
  Choices choices(seed, plain);
  constexpr std::array families{gemm, gemm, gemm, rowReduction, gemm, gemm, rowReduction, attention};
  OptimisedKernel kernel = families[seed % families.size()](choices);
  kernel.seed = seed;
  kernel.plain = plain;
  kernel.taken = choices.taken();
  kernel.mistake = choices.mistakeMade();
  // Shrinking may take a mistake away, but should not swap it for another.
  kernel.taken.erase("mistake");
  if (kernel.mistake.empty()) kernel.taken.erase("near miss");
  return kernel;
}

std::optional<Failure> findFailure(frontend::Frontend& frontend, const OptimisedKernel& kernel, Demand demand) {
  const auto parsed = parseOnlyKernel(frontend, kernel.source());
  std::vector<sim::LaunchFile> launches;
  launches.reserve(kernel.launches.size());
  for (size_t at = 0; at < kernel.launches.size(); ++at) launches.push_back(parsedLaunch(kernel.launchFile(at)));
  for (const lift::Strategy strategy : {lift::Strategy::Best, lift::Strategy::Evaluate}) {
    Failure failure{Form::Lifted, strategy,
                    runTrial(parsed, launches.front(), Form::Lifted, strategy, std::span(launches).subspan(1))};
    Trial& trial = failure.trial;
    if (trial.outcome != Outcome::Matches && !trial.agreesIdly()) return failure;
    const bool mustLift = demand == Demand::Lifting && kernel.isGemm && kernel.mistake.empty();
    if (const auto obstacle =
            mustLift && strategy == lift::Strategy::Best ? obstacleToOneMma(trial.translation) : std::nullopt)
      return Failure{Form::Lifted, strategy, {Outcome::NotLifted, *obstacle}};
    // Forcing evaluation changes nothing if it has had its turn and won, or has failed.
    const auto isEvaluation = [](const PassRecord& pass) { return pass.name == "evaluate"; };
    if (std::ranges::any_of(trial.translation.passes, isEvaluation)) break;
  }
  return std::nullopt;
}

OptimisedKernel shrinkFailure(frontend::Frontend& frontend, OptimisedKernel kernel, Demand demand,
                              const Failure& failure) {
  for (bool hasShrunk = true; std::exchange(hasShrunk, false);)
    for (const auto& [choice, option] : std::map(kernel.taken)) {
      if (!kernel.taken.contains(choice)) continue;
      std::set<std::string> plain = kernel.plain;
      plain.insert(choice);
      OptimisedKernel plainer = generateOptimised(kernel.seed, plain);
      const auto found = findFailure(frontend, plainer, demand);
      if (!found || !failsAlike(found->trial, failure.trial)) continue;
      kernel = std::move(plainer);
      hasShrunk = true;
    }
  return kernel;
}

std::string packOf(int elements, int elementBytes) {
  if (elements == 1) return "In";
  if (elements == 2 && elementBytes == 2) return "half2";
  return std::map<int, std::string>{
      {2, "short"}, {4, "int"}, {8, "float2"}, {16, elementBytes == 4 ? "float4" : "int4"}}
      .at(elements * elementBytes);
}

std::string wholeNumbers(const std::string& name, int count, int centre) {
  return fmt::format(R"json("{}": {{"count": {}, "rule": "{} + random(7) - 3"}})json", name, std::max(count, 1),
                     centre);
}

} // namespace tilescope::random
