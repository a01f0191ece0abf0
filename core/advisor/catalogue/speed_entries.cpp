#include "core/advisor/catalogue/entries.h"

#include <array>

namespace tilescope::advisor {
namespace {

constexpr auto entries = std::to_array<CodeEntry>({
    {"W400", "Poor coalescing",
     "Global memory moves in sectors of 32 bytes. Under half of the sectors that this access takes would do, or an "
     "offset makes its warps start inside a sector and so take one more.",
     R"(__global__ void k(const float *in, float *out) {
  out[blockIdx.x * 256 + threadIdx.x] = in[threadIdx.x * 64 + blockIdx.x];
})",
     "Let neighbouring threads touch neighbouring elements: change the layout, or go through a tile in shared memory.",
     R"(__global__ void k(const float *in, float *out) {
  out[blockIdx.x * 256 + threadIdx.x] = in[blockIdx.x * 256 + threadIdx.x];
})"},
    {"W401", "Bank conflicts",
     "Shared memory has 32 banks, each 4 bytes wide. Lanes that want different words of one bank take turns. The "
     "padding that is proposed has been tried on the recorded addresses.",
     R"(__global__ void k(const float *in, float *out) {
  __shared__ float tile[32][32];
  int x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = in[y * 32 + x];
  __syncthreads();
  out[y * 32 + x] = tile[x][y];
}
void host(const float *in, float *out) { k<<<1, dim3(32, 32)>>>(in, out); })",
     "Pad the rows, so that a column lies across the banks.",
     R"(__global__ void k(const float *in, float *out) {
  __shared__ float tile[32][33];
  int x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = in[y * 32 + x];
  __syncthreads();
  out[y * 32 + x] = tile[x][y];
}
void host(const float *in, float *out) { k<<<1, dim3(32, 32)>>>(in, out); })"},
    {"W402", "Shared memory limits occupancy",
     "A block uses more than 48 KB, which needs dynamic shared memory and an opt-in, or so much that at most half of "
     "the warps of a multiprocessor can be resident.",
     R"(__global__ void k(const float *in, float *out) {
  __shared__ float s[10240];
  for (int j = threadIdx.x; j < 10240; j += 128) s[j] = in[j];
  __syncthreads();
  out[threadIdx.x] = s[10239 - threadIdx.x];
}
void host(const float *in, float *out) { k<<<1, 128>>>(in, out); })",
     "Use smaller tiles, or more threads in a block.",
     R"(__global__ void k(const float *in, float *out) {
  __shared__ float s[1024];
  for (int j = threadIdx.x; j < 1024; j += 128) s[j] = in[j];
  __syncthreads();
  out[threadIdx.x] = s[1023 - threadIdx.x];
}
void host(const float *in, float *out) { k<<<1, 128>>>(in, out); })"},
    {"W403", "Register spills are likely",
     "A thread needs more registers than it can have, or indexes 128 bytes or more of its own arrays with a value that "
     "is not constant. Either puts data in local memory, which is as slow as global memory. The count is an estimate: "
     "nvcc -Xptxas -v gives the real one.",
     R"(__global__ void k(const float *in, float *out, int n) {
  float own[128];
  for (int j = 0; j < 128; ++j) own[j] = in[j * 256 + threadIdx.x];
  out[threadIdx.x] = own[n & 127];
})",
     "Keep less in each thread, and index its arrays only with constants.",
     R"(__global__ void k(const float *in, float *out, int n) {
  out[threadIdx.x] = in[(n & 127) * 256 + threadIdx.x];
})"},
    {"I400", "A better tile or block size",
     "The block is not a whole number of warps, another size would reach a much higher occupancy, or the model rates "
     "another tile well above the one that was asked for.",
     R"(__global__ void k(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
}
void host(const float *in, float *out, int n) { k<<<n / 100 + 1, 100>>>(in, out, n); })",
     "Use the size that the message names.",
     R"(__global__ void k(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
}
void host(const float *in, float *out, int n) { k<<<n / 128 + 1, 128>>>(in, out, n); })"},
    {"I401", "Accesses could be vectorised",
     "A thread moves consecutive elements one at a time, or the kernel only streams data in pieces of 4 bytes or "
     "fewer. Wider accesses need fewer instructions and keep more bytes in flight.",
     R"(__global__ void k(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
})",
     "If the arrays are aligned to 16 bytes, use a vector type, and handle the last few elements apart.",
     R"(__global__ void k(const float4 *in, float4 *out, int quads) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= quads) return;
  float4 v = in[i];
  out[i] = make_float4(2 * v.x, 2 * v.y, 2 * v.z, 2 * v.w);
})"},
    {"I402", "A better layout, or reuse",
     "An array of small records spreads the accesses of a warp over many sectors, or a block loads the same global "
     "data many times.",
     R"(__global__ void k(const float *points, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = points[3 * i] + points[3 * i + 1];
})",
     "Keep one array for each field. Stage data that is used again in shared memory.",
     R"(__global__ void k(const float *x, const float *y, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = x[i] + y[i];
})"},
    {"I600", "An optimisation is available",
     "A half-precision product could use tensor cores, or a histogram could count in shared memory first.",
     R"(__global__ void k(const unsigned char *in, int *bins, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&bins[in[i]], 1);
})",
     "Follow the advice in the message. Here each block counts privately.",
     R"(__global__ void k(const unsigned char *in, int *bins, int n) {
  __shared__ int own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256)
    atomicAdd(&own[in[i]], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
})"},
    {"I601", "A better variant of the pattern exists",
     "The kernel is a known simple form of its pattern, such as a naive matrix product or a tree in shared memory.",
     R"(__global__ void k(const float *in, float *out) {
  __shared__ float s[256];
  int t = threadIdx.x;
  s[t] = in[blockIdx.x * 256 + t];
  __syncthreads();
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    if (t < step) s[t] += s[t + step];
    __syncthreads();
  }
  if (t == 0) atomicAdd(out, s[0]);
})",
     "Rewrite it as the variant that the message names, or use the conversion.",
     R"(__global__ void k(const float *in, float *out) {
  float sum = in[blockIdx.x * blockDim.x + threadIdx.x];
  #pragma unroll
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (threadIdx.x % 32 == 0) atomicAdd(out, sum);
})"},
    {"I602", "Tuning found a faster tile", "On the GPU, another tile or hint ran faster than the default.",
     "tilescope run kernel.cu --tune", "Convert with the tile that the message names.",
     "tilescope convert kernel.cu --tile 2048"},
    {"I603", "A loop worth unrolling",
     "An innermost loop that touches memory has 32 trips or fewer, fixed by constants or by the block shape, and no "
     "pragma. A kernel gets one note, at the loop that gains most.",
     R"(__global__ void k(const float *in, float *out) {
  float sum = 0;
  for (int j = 0; j < 8; ++j) sum += in[j * 256 + threadIdx.x];
  out[threadIdx.x] = sum;
})",
     "Add #pragma unroll. A bound that comes from blockDim must first become a constant.",
     R"(__global__ void k(const float *in, float *out) {
  float sum = 0;
  #pragma unroll
  for (int j = 0; j < 8; ++j) sum += in[j * 256 + threadIdx.x];
  out[threadIdx.x] = sum;
})"},
    {"I604", "Two launches could be fused",
     "One launch follows another with the same grid, block and stream, and each thread reads only what the same thread "
     "of the first wrote. The message gives the traffic that fusing them saves.",
     R"(__global__ void scale(const float *x, float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = 2 * x[i];
}
__global__ void relu(const float *y, float *z, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) z[i] = fmaxf(y[i], 0);
}
void host(float *x, float *y, float *z, int n) {
  scale<<<(n + 255) / 256, 256>>>(x, y, n);
  relu<<<(n + 255) / 256, 256>>>(y, z, n);
})",
     "Do both steps in one kernel.",
     R"(__global__ void scale_relu(const float *x, float *z, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) z[i] = fmaxf(2 * x[i], 0);
})"},
});

} // namespace

std::span<const CodeEntry> speedEntries() { return entries; }

} // namespace tilescope::advisor
