#include "core/advisor/catalogue/entries.h"

#include <array>

namespace tilescope::advisor {
namespace {

constexpr auto entries = std::to_array<CodeEntry>({
    {"E100", "The file cannot be read",
     "The path does not exist, may not be read, or is not text that the parser can start on.",
     "tilescope convert missing.cu", "Check the path and its permissions.", "tilescope convert kernel.cu"},
    {"E101", "No kernel, or an invalid signature",
     "The file has no __global__ function with a body, none has the name that was asked for, or a signature has an "
     "error.",
     R"(__device__ void k(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
})",
     "Mark the kernel __global__, and declare the types of its parameters.",
     R"(__global__ void k(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
})"},
    {"E102", "A construct that cannot be converted",
     "The kernel uses something that has no tile form, such as recursion or a wait for another thread. The message "
     "names it and a way round.",
     R"(__device__ int depth(int x) { return x > 1 ? 1 + depth(x / 2) : 0; }
__global__ void k(const int *in, int *out) {
  out[threadIdx.x] = depth(in[threadIdx.x]);
})",
     "Follow the way round. Here a loop replaces the recursion.",
     R"(__global__ void k(const int *in, int *out) {
  int depth = 0;
  for (int x = in[threadIdx.x]; x > 1; x /= 2) ++depth;
  out[threadIdx.x] = depth;
})"},
    {"E103", "An error in a kernel",
     "The kernel, or something that it uses, does not compile, or the file reaches an #error. Other errors in the file "
     "do no harm.",
     R"(__global__ void k(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = scale * in[i];
})",
     "Mend the code, or supply what it lacks with -I or -D.",
     R"(__global__ void k(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
})"},
    {"E104", "Template or launch arguments are missing or wrong",
     "A template kernel is never instantiated, or a block shape, tile or launch file does not fit the kernel.",
     R"(template <int Factor>
__global__ void k(float *out) {
  out[threadIdx.x] *= Factor;
})",
     "Instantiate it in the file, or with --kernel 'k<3>'.",
     R"(template <int Factor>
__global__ void k(float *out) {
  out[threadIdx.x] *= Factor;
}
template __global__ void k<3>(float *);)"},
    {"E105", "Input past a limit",
     "The file, a kernel or a simulation is larger than a fixed limit allows. The message gives the limit.",
     R"(__global__ void k(const float *in, float *out, int n) {
  float all[1 << 30];
  all[n] = in[0];
  out[0] = all[n];
})",
     "Make it smaller, or split it.",
     R"(__global__ void k(const float *in, float *out, int n) {
  out[threadIdx.x] = in[threadIdx.x];
})"},
    {"E106", "A missing include may decide a macro",
     "The kernel's code depends on a macro that is undefined here, but that an include which was not found may define. "
     "The kernel is analysed as if the macro were undefined, but is not converted.",
     R"(#include "settings.h"
#ifndef SCALE
#define SCALE 1.0f
#endif
__global__ void k(float *out) {
  out[threadIdx.x] *= SCALE;
})",
     "Name the include's folder with -I, give the macro with -D, or accept the default with -U.",
     R"(#include "settings.h"
#define SCALE 2.0f
__global__ void k(float *out) {
  out[threadIdx.x] *= SCALE;
})"},
    {"E107", "The kernel always fails",
     "Every thread, or every thread that would store a result, first reaches a failed assertion, a trap or undefined "
     "behaviour. Usually the build defines a macro that brings in the real code, and the message names it.",
     R"(__global__ void k(float *out) {
  #ifdef WITH_SCALING
  out[threadIdx.x] *= 2;
  #else
  assert(false);
  #endif
})",
     "Give the macro with -D, or the architecture with --arch.",
     R"(#define WITH_SCALING
__global__ void k(float *out) {
  #ifdef WITH_SCALING
  out[threadIdx.x] *= 2;
  #else
  assert(false);
  #endif
})"},
    {"W100", "A template argument may stand for an unknown type",
     "A type is unknown, most often because its include was not found, and is read as int. A template kernel that is "
     "instantiated for int may be meant for that type.",
     R"(typedef Unknown Real;
template <class T>
__global__ void k(T *out) { out[threadIdx.x] += 1; }
void host(Real *out) { k<<<1, 32>>>(out); })",
     "Name the include's folder with -I, or give the template arguments with --kernel.",
     R"(typedef float Real;
template <class T>
__global__ void k(T *out) { out[threadIdx.x] += 1; }
void host(Real *out) { k<<<1, 32>>>(out); })"},
    {"I100", "Code outside the kernels was skipped",
     "Host code has errors, most often because its headers are not there. No kernel is affected.",
     R"(__global__ void k(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
}
void host() { Timer timer; })",
     "Nothing is needed. With its declarations the note goes.",
     R"(__global__ void k(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
}
struct Timer {};
void host() { Timer timer; })"},
    {"I101", "Includes were not found", "They are read as empty files.",
     R"(#include "settings.h"
__global__ void k(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
})",
     "If a kernel needs one, name its folder with -I. Otherwise nothing is needed.",
     R"(__global__ void k(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
})"},
    {"I102", "Read as a part of another file",
     "By itself the file lacks types, macros, template arguments or launches. A file nearby includes it and has them, "
     "so the kernels are read as that file sees them.",
     "tilescope convert kernels.cuh", "Nothing is needed. If another file is the right one, convert that.",
     "tilescope convert main.cu"},
    {"W200", "Low pattern confidence",
     "The best pattern scores under 0.65, or none fits though one comes near. Patterns only explain: the conversion "
     "does not depend on them.",
     R"(__global__ void k(const float *in, float *out, int n) {
  float state = 0;
  for (int t = 0; t < n; ++t) {
    state = 0.9f * state + in[t * 32 + threadIdx.x];
    out[t * 32 + threadIdx.x] = state;
  }
})",
     "Read the evidence before trusting the name. A kernel in a common form is recognised surely.",
     R"(__global__ void k(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
})"},
    {"W201", "The evidence conflicts", "Something in the kernel counts strongly against the pattern that fits best.",
     R"(__global__ void k(const float *in, float *out, int n) {
  float state = 0;
  for (int t = 0; t < n; ++t) {
    state = 0.9f * state + in[t * 32 + threadIdx.x];
    out[t * 32 + threadIdx.x] = state;
  }
})",
     "Read the negative evidence, at the line that is marked.",
     R"(__global__ void k(const float *in, float *out) {
  float sum = in[blockIdx.x * blockDim.x + threadIdx.x];
  #pragma unroll
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (threadIdx.x % 32 == 0) atomicAdd(out, sum);
})"},
    {"W202", "Two patterns score alike",
     "The runner-up is within 0.1 of the best pattern. The kernel may do two things at once.",
     R"(__global__ void k(const float *a, const float *b, float *c, const int *key, int *bins, int n) {
  float sum = 0;
  for (int j = 0; j < n; ++j) sum += a[blockIdx.x * n + j] * b[j * n + threadIdx.x];
  c[blockIdx.x * n + threadIdx.x] = sum;
  atomicAdd(&bins[key[threadIdx.x]], 1);
})",
     "Compare the evidence for both, or split the kernel.",
     R"(__global__ void k(const float *a, const float *b, float *c, int n) {
  float sum = 0;
  for (int j = 0; j < n; ++j) sum += a[blockIdx.x * n + j] * b[j * n + threadIdx.x];
  c[blockIdx.x * n + threadIdx.x] = sum;
})"},
    {"W203", "The variant is undetermined",
     "Several variants differ only in what their data means, which the code does not say. All are named.",
     R"(__global__ void k(float *x, int n) {
  float sum = 0, squares = 0;
  x += threadIdx.x * n;
  for (int i = 0; i < n; ++i) sum += x[i], squares += x[i] * x[i];
  for (int i = 0; i < n; ++i) x[i] = (x[i] - sum / n) * rsqrtf(squares / n - sum * sum / n / n);
})",
     "Nothing is needed: take the name that fits the data. This kernel can only be an RMS norm.",
     R"(__global__ void k(float *x, int n) {
  float squares = 0;
  x += threadIdx.x * n;
  for (int i = 0; i < n; ++i) squares += x[i] * x[i];
  for (int i = 0; i < n; ++i) x[i] *= rsqrtf(squares / n + 1e-5f);
})"},
    {"W204", "Recognised, but not lifted",
     "The kernel has a known pattern, but keeps one lane for each thread. The message gives the step that could not be "
     "proved. The conversion is still right, but may be slower than whole-tile code.",
     R"(__global__ void k(const unsigned char *in, int *bins, int n) {
  __shared__ int own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256)
    atomicAdd(&own[in[i]], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
})",
     "Keep the faithful form, or write the step in a plainer way.",
     R"(__global__ void k(const unsigned char *in, int *bins, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&bins[in[i]], 1);
})"},
    {"E500", "Internal error, or a failed check",
     "tilescope broke one of its own rules, or the conversion differed from the source in simulation. No code is "
     "written for the kernel.",
     "tilescope convert kernel.cu", "Report it with the kernel. The faithful form may still convert.",
     "tilescope convert kernel.cu --form faithful"},
});

} // namespace

std::span<const CodeEntry> compilerEntries() { return entries; }

} // namespace tilescope::advisor
