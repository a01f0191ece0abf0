// Kernels whose memory counters were read with Nsight Compute. No access is one that nvcc would merge or drop.

// One warp. Each lane copies the element that the table gives it, through shared memory; -1 sits out.
template <class T>
__global__ void by_table(const T *in, T *out, const int *table) {
  __shared__ T staged[2048];
  int at = table[threadIdx.x];
  if (at >= 0) staged[at] = in[at];
  __syncthreads();
  if (at >= 0) out[at] = staged[at];
}

__global__ void ragged_copy(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i];
}

__global__ void shifted_copy(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i + 3] = in[i + 1];
}

__global__ void triples(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) reinterpret_cast<float3 *>(out)[i] = reinterpret_cast<const float3 *>(in)[i];
}

__global__ void grid_stride(const float *in, float *out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) out[i] = 2 * in[i];
}

__global__ void uneven_trips(const float *in, float *out, int n) {
  float sum = 0;
#pragma unroll 1
  for (int k = 0; k < threadIdx.x % 7; ++k) sum += in[k * n + threadIdx.x];
  out[threadIdx.x] = sum;
}

__global__ void direct_transpose(const float *in, float *out, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < n && y < n) out[x * n + y] = in[y * n + x];
}

template <int Side, int Row>
__global__ void staged_transpose(const float *in, float *out, int n) {
  __shared__ float tile[Side][Row];
  tile[threadIdx.y][threadIdx.x] = in[(blockIdx.y * Side + threadIdx.y) * n + blockIdx.x * Side + threadIdx.x];
  __syncthreads();
  out[(blockIdx.x * Side + threadIdx.y) * n + blockIdx.y * Side + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

__global__ void halving_sum(const float *in, float *out, int n) {
  __shared__ float partial[256];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  partial[t] = i < n ? in[i] : 0.0f;
  __syncthreads();
  for (int s = blockDim.x / 2; s > 0; s >>= 1) {
    if (t < s) partial[t] += partial[t + s];
    __syncthreads();
  }
  if (t == 0) atomicAdd(out, partial[0]);
}

__global__ void interleaved_sum(const float *in, float *out, int n) {
  __shared__ float partial[256];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  partial[t] = i < n ? in[i] : 0.0f;
  __syncthreads();
  for (int s = 1; s < blockDim.x; s *= 2) {
    int at = 2 * s * t;
    if (at < blockDim.x) partial[at] += partial[at + s];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = partial[0];
}

__global__ void plain_product(const float *in, float *out, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n || y >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += in[y * n + k] * in[k * n + x];
  out[y * n + x] = sum;
}

__global__ void scattered_atomics(const float *in, float *out, int n) {
  atomicAdd(out + threadIdx.x * n, in[threadIdx.x]);
}
