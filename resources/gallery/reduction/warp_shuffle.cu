// Warp shuffles: the largest of each 32 elements, with no shared memory.
#include <climits>

__global__ void warp_max(const int *in, int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int v = i < n ? in[i] : INT_MIN;
  for (int d = 16; d > 0; d /= 2)
    v = max(v, __shfl_down_sync(0xffffffff, v, d));
  if (threadIdx.x % 32 == 0 && i < n) out[i / 32] = v;
}

void maxima(const int *in, int *out, int n) {
  warp_max<<<(n + 127) / 128, 128>>>(in, out, n);
}
