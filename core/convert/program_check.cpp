#include "core/convert/program_check.h"

#include <algorithm>

namespace tilescope {
namespace {

bool isTf32(const tile::Value& value) { return value.type.dtype.scalar == ScalarType::TF32; }

} // namespace

sim::CheckResult checkProgram(const simt::Kernel& kernel, const tile::Program& program, const sim::Launch& launch,
                              bool roundsToTf32, const std::stop_token& stop) {
  const bool sourceRounds = std::ranges::count(kernel.values, ScalarType::TF32, &simt::Value::type) > 0;
  if (roundsToTf32 && !sourceRounds && std::ranges::any_of(program.values, isTf32)) {
    tile::Program exact = program;
    for (tile::Value& value : exact.values)
      if (isTf32(value)) value.type.dtype.scalar = ScalarType::F32;
    sim::CheckResult result = sim::check(kernel, exact, launch, stop);
    if (result.verdict == sim::Verdict::Matches) result.detail += ", with the rounding to tf32 left out";
    return result;
  }
  sim::CheckResult result = sim::check(kernel, program, launch, stop);
  if (!program.fallback || result.verdict == sim::Verdict::Differs) return result;
  sim::CheckResult other = sim::check(kernel, *program.fallback, launch, stop);
  return other.verdict == sim::Verdict::Differs ? other : result;
}

} // namespace tilescope
