// One step of score evolution, four elements a thread. Memory is the limit: 16 bytes in and 12 out for each element.
#include "call.h"

namespace tile_cuda {

constexpr int evolveThreads = 256;

// The first `fours` groups of four elements are read as vectors, and the rest one by one.
__global__ void __launch_bounds__(evolveThreads)
    evolveScores(float* __restrict__ scores, const float* __restrict__ rewards, int* __restrict__ wins,
                 int* __restrict__ totals, int count, int fours, float rate, float lowest, float highest) {
  const auto evolve = [=](float& score, float reward, int& won, int& total) {
    won += reward > 0;
    total += 1;
    score += rate * (reward * won / total - 0.01f * score);
    score = fminf(fmaxf(score, lowest), highest);
  };

  const int thread = blockIdx.x * evolveThreads + threadIdx.x;
  if (thread < fours) {
    float4 score = reinterpret_cast<float4*>(scores)[thread];
    const float4 reward = reinterpret_cast<const float4*>(rewards)[thread];
    int4 won = reinterpret_cast<int4*>(wins)[thread];
    int4 total = reinterpret_cast<int4*>(totals)[thread];
    evolve(score.x, reward.x, won.x, total.x);
    evolve(score.y, reward.y, won.y, total.y);
    evolve(score.z, reward.z, won.z, total.z);
    evolve(score.w, reward.w, won.w, total.w);
    reinterpret_cast<float4*>(scores)[thread] = score;
    reinterpret_cast<int4*>(wins)[thread] = won;
    reinterpret_cast<int4*>(totals)[thread] = total;
  } else if (thread < count - 3 * fours) {
    const int i = thread + 3 * fours;
    evolve(scores[i], rewards[i], wins[i], totals[i]);
  }
}

} // namespace tile_cuda

cudaError_t tile_batch_evolve(float* scores, const float* rewards, int* win_counts, int* total, int count, float lr,
                              float clamp_min, float clamp_max, cudaStream_t stream) {
  using namespace tile_cuda;
  Call call("tile_batch_evolve", stream);
  call.requireRange("count", count);
  if (call.failed() || count == 0) return call.status();
  call.requirePointer("scores", scores);
  call.requirePointer("rewards", rewards);
  call.requirePointer("win_counts", win_counts);
  call.requirePointer("total", total);
  call.require(isfinite(lr), "lr must be finite");
  call.require(clamp_min <= clamp_max, "clamp_min must be at most clamp_max");

  const bool aligned =
      isAligned(scores, 16) && isAligned(rewards, 16) && isAligned(win_counts, 16) && isAligned(total, 16);
  const int fours = aligned ? count / 4 : 0;
  call.launch(evolveScores, divideUp(count - 3 * fours, evolveThreads), evolveThreads, 0, scores, rewards, win_counts,
              total, count, fours, lr, clamp_min, clamp_max);
  return call.status();
}
