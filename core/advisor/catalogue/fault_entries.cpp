#include "core/advisor/catalogue/entries.h"

#include <array>

namespace tilescope::advisor {
namespace {

constexpr auto entries = std::to_array<CodeEntry>({
    {"E300", "Data race",
     "Two threads touch one element, at least one writes, and nothing orders them. The message has both accesses, both "
     "threads, the element and the launch. Threads that store the same value do not race, nor do atomics.",
     R"(__global__ void k(const float *in, float *out) {
  __shared__ float s[128];
  int t = threadIdx.x;
  s[t] = in[t];
  out[t] = s[127 - t];
}
void host(const float *in, float *out) { k<<<1, 128>>>(in, out); })",
     "Within a block, put a barrier between the accesses. Between blocks, use atomics or a second launch.",
     R"(__global__ void k(const float *in, float *out) {
  __shared__ float s[128];
  int t = threadIdx.x;
  s[t] = in[t];
  __syncthreads();
  out[t] = s[127 - t];
}
void host(const float *in, float *out) { k<<<1, 128>>>(in, out); })"},
    {"E301", "A barrier that live threads miss",
     "Some threads of a block wait at a barrier while others go on past it or wait at another. The same holds for the "
     "lanes in a warp operation's mask. A GPU may hang, or let them through too early.",
     R"(__global__ void k(const float *in, float *out) {
  __shared__ float s[128];
  int t = threadIdx.x;
  if (t < 64) {
    s[t] = in[t];
    __syncthreads();
  }
  out[t] = t < 64 ? s[63 - t] : 0;
}
void host(const float *in, float *out) { k<<<1, 128>>>(in, out); })",
     "Guard the work, and leave the barrier outside.",
     R"(__global__ void k(const float *in, float *out) {
  __shared__ float s[128];
  int t = threadIdx.x;
  if (t < 64) s[t] = in[t];
  __syncthreads();
  out[t] = t < 64 ? s[63 - t] : 0;
}
void host(const float *in, float *out) { k<<<1, 128>>>(in, out); })"},
    {"E302", "Access out of bounds",
     "A thread's index lies outside its array, or a vector does not start at a multiple of its size. The end of a "
     "global array is known only from a launch file.",
     R"(__global__ void k(const float *in, float *out) {
  __shared__ float s[128];
  int t = threadIdx.x;
  s[t + 1] = in[t];
  __syncthreads();
  out[t] = s[127 - t];
}
void host(const float *in, float *out) { k<<<1, 128>>>(in, out); })",
     "Guard the access, or make the array larger.",
     R"(__global__ void k(const float *in, float *out) {
  __shared__ float s[128];
  int t = threadIdx.x;
  s[t] = in[t];
  __syncthreads();
  out[t] = s[127 - t];
}
void host(const float *in, float *out) { k<<<1, 128>>>(in, out); })"},
    {"W300", "A dependence serialises a loop",
     "Each trip needs the result of the one before, and not as a plain reduction, so one thread must do them all in "
     "order.",
     R"(__global__ void k(float *x, int n) {
  for (int j = 1; j < n; ++j) x[threadIdx.x * n + j] += x[threadIdx.x * n + j - 1];
})",
     "If the step is associative, use a parallel scan.",
     R"(__global__ void k(float *x) {
  float value = x[threadIdx.x];
  for (int step = 1; step < 32; step *= 2) {
    float left = __shfl_up_sync(~0u, value, step);
    if (threadIdx.x % 32 >= step) value += left;
  }
  x[threadIdx.x] = value;
})"},
    {"W301", "A value is read before it is set",
     "A variable, or an element of shared or local memory, is used before anything has written it. Shuffles from "
     "absent lanes and integer divisions by zero give such values too. For memory it counts only if the value reaches "
     "a global store, an address or a branch.",
     R"(__global__ void k(const float *in, float *out) {
  __shared__ float s[128];
  int t = threadIdx.x;
  if (t < 100) s[t] = in[t];
  __syncthreads();
  out[t] = s[127 - t];
}
void host(const float *in, float *out) { k<<<1, 128>>>(in, out); })",
     "Set every variable and element that is read.",
     R"(__global__ void k(const float *in, float *out) {
  __shared__ float s[128];
  int t = threadIdx.x;
  s[t] = t < 100 ? in[t] : 0;
  __syncthreads();
  out[t] = s[127 - t];
}
void host(const float *in, float *out) { k<<<1, 128>>>(in, out); })"},
    {"W302", "Warp-synchronous code without __syncwarp",
     "The code relies on the threads of a warp moving together, which GPUs since Volta do not promise. For volatile "
     "shared memory the conversion keeps them together; otherwise it is a race too.",
     R"(__global__ void k(const float *in, float *out) {
  volatile __shared__ float s[64];
  int t = threadIdx.x;
  s[t] = in[t];
  s[t + 32] = 0;
  for (int step = 16; step > 0; step /= 2) s[t] += s[t + step];
  if (t == 0) *out = s[0];
}
void host(const float *in, float *out) { k<<<1, 32>>>(in, out); })",
     "Use shuffles, or put __syncwarp() between each write and the reads of it.",
     R"(__global__ void k(const float *in, float *out) {
  float sum = in[blockIdx.x * blockDim.x + threadIdx.x];
  #pragma unroll
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (threadIdx.x % 32 == 0) atomicAdd(out, sum);
})"},
    {"W303", "Indirect access",
     "An index into global memory is itself read from memory. Whether it stays in bounds, coalesces and races then "
     "depends on the data.",
     R"(__global__ void k(const float *in, const int *order, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[order[i]];
})",
     "It is often what the algorithm needs. Sorted indices keep a warp together; best of all is an index that can be "
     "computed.",
     R"(__global__ void k(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[n - 1 - i];
})"},
    {"W304", "A fault that may come from a guess",
     "A race, a missed barrier or an access out of bounds showed in a launch that was partly inferred, and a guessed "
     "size, block shape or array could be its only cause. The message names the guess.",
     R"(__global__ void k(const unsigned char *in, int *bins, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) bins[in[i]] += 1;
})",
     "Give the real launch in a launch file, which turns the warning into an error or ends it. If the fault is real, "
     "mend it.",
     R"(__global__ void k(const unsigned char *in, int *bins, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&bins[in[i]], 1);
})"},
    {"W305", "Threads leave before a barrier",
     "Some threads have returned when the others reach a barrier. GPUs count them as arrived, and so does the "
     "conversion, but what they would have staged is missing.",
     R"(__global__ void k(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float value = in[i];
  __syncthreads();
  out[i] = value;
})",
     "Guard the work instead of returning.",
     R"(__global__ void k(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float value = i < n ? in[i] : 0;
  __syncthreads();
  if (i < n) out[i] = value;
})"},
});

} // namespace

std::span<const CodeEntry> faultEntries() { return entries; }

} // namespace tilescope::advisor
