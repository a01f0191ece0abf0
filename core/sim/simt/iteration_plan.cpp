#include "core/sim/simt/iteration_plan.h"

namespace tilescope::sim {

std::vector<SampledIteration> planIterations(int64_t first, int64_t count, bool areCostly) {
  if (areCostly) return {{first + count / 2, count}};
  constexpr int64_t period = 8;
  constexpr int64_t runLength = 3;
  const int64_t runs = count < 2 * period ? 1 : count < 6 * period ? 2 : 4;
  std::vector<SampledIteration> plan;
  for (int64_t run = 0; run < runs; ++run) {
    const int64_t begin = first + count * run / runs;
    const int64_t length = first + count * (run + 1) / runs - begin;
    int64_t start = begin + (length - runLength) / 2;
    if (length >= period + runLength) start += ((2 * run - start) % period + period + period / 2) % period - period / 2;
    plan.insert(plan.end(), {{start, 1}, {start + 1, (length - 1) / 2}, {start + 2, length / 2}});
  }
  return plan;
}

} // namespace tilescope::sim
