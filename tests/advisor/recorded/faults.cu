// Planted faults, and correct kernels that look like them. compute-sanitizer was run on each: the first word of its
// name gives the tool. All run as 4 blocks of 128 threads, with n = 500 elements in each array.
#define KERNEL(name) __global__ void name(const float *in, float *out, int n)
#define T ((int)threadIdx.x)
#define I ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define INPUT (I < n ? in[I] : 0.0f)
#define OUTPUT(value) { float result = value; if (I < n) out[I] = result; }

KERNEL(race_reverse) {
  __shared__ float s[128];
  s[T] = INPUT;
  OUTPUT(s[127 - T]);
}

KERNEL(race_tree_without_barrier) {
  __shared__ float s[128];
  s[T] = INPUT;
  __syncthreads();
  for (int step = 64; step > 0; step /= 2)
    if (T < step) s[T] += s[T + step];
  if (T == 0) out[blockIdx.x] = s[0];
}

KERNEL(race_scan_in_place) {
  __shared__ float s[128];
  s[T] = INPUT;
  __syncthreads();
  for (int step = 1; step < 128; step *= 2) {
    if (T >= step) s[T] += s[T - step];
    __syncthreads();
  }
  OUTPUT(s[T]);
}

KERNEL(race_tile_overwritten) {
  __shared__ float s[128];
  float sum = 0;
  for (int tile = 0; tile < 3; ++tile) {
    s[T] = in[tile * 128 + T];
    __syncthreads();
    for (int k = 0; k < 128; ++k) sum += s[k];
  }
  OUTPUT(sum);
}

KERNEL(race_one_cell) {
  __shared__ float last;
  last = INPUT;
  __syncthreads();
  OUTPUT(last);
}

KERNEL(race_plain_counter) {
  __shared__ int count;
  if (T == 0) count = 0;
  __syncthreads();
  count++;
  __syncthreads();
  OUTPUT(count);
}

KERNEL(race_clear_then_atomic) {
  __shared__ int bins[8];
  if (T < 8) bins[T] = 0;
  atomicAdd(&bins[T % 8], 1);
  __syncthreads();
  OUTPUT(bins[T % 8]);
}

KERNEL(race_warp_barrier_across_warps) {
  __shared__ float s[128];
  s[T] = INPUT;
  __syncwarp();
  OUTPUT(s[(T + 32) % 128]);
}

KERNEL(race_within_warp) {
  __shared__ float s[128];
  s[T] = INPUT;
  OUTPUT(s[T ^ 1]);
}

KERNEL(race_broadcast_without_barrier) {
  __shared__ float first;
  if (T == 0) first = INPUT;
  OUTPUT(first);
}

KERNEL(race_transpose) {
  __shared__ float s[8][16];
  s[T / 16][T % 16] = INPUT;
  OUTPUT(s[T % 8][T / 8]);
}

KERNEL(race_overlapping_writes) {
  __shared__ float s[192];
  s[T] = INPUT;
  s[T + 64] = -INPUT;
  __syncthreads();
  OUTPUT(s[T]);
}

KERNEL(race_reused_after_broadcast) {
  __shared__ float s[128];
  s[T] = INPUT;
  __syncthreads();
  float first = s[0];
  s[T] = first + 1;
  __syncthreads();
  OUTPUT(s[T] + first);
}

KERNEL(race_halo_after_barrier) {
  __shared__ float s[129];
  s[T] = INPUT;
  __syncthreads();
  if (T == 0) s[128] = 1;
  OUTPUT(s[T] + s[T + 1]);
}

KERNEL(race_bytes_of_a_word) {
  __shared__ int s[32];
  reinterpret_cast<char *>(s)[T] = T;
  OUTPUT(s[T % 32]);
}

KERNEL(race_none_reverse) {
  __shared__ float s[128];
  s[T] = INPUT;
  __syncthreads();
  OUTPUT(s[127 - T]);
}

KERNEL(race_none_warp_barrier) {
  __shared__ float s[128];
  s[T] = INPUT;
  __syncwarp();
  OUTPUT(s[T ^ 1]);
}

KERNEL(race_none_atomics) {
  __shared__ int bins[8];
  if (T < 8) bins[T] = 0;
  __syncthreads();
  atomicAdd(&bins[T % 8], 1);
  __syncthreads();
  OUTPUT(bins[T % 8]);
}

KERNEL(race_none_retry_loop) {
  __shared__ int largest;
  if (T == 0) largest = 0;
  __syncthreads();
  int seen = 0, expected;
  do {
    expected = seen;
    seen = atomicCAS(&largest, expected, max(expected, T));
  } while (seen != expected);
  __syncthreads();
  OUTPUT(largest);
}

KERNEL(sync_half_a_warp) {
  float value = INPUT;
  if (T % 32 < 16) __syncthreads();
  OUTPUT(value);
}

KERNEL(sync_warps_at_two_barriers) {
  float value = INPUT;
  if (T < 64) {
    value += 1;
    __syncthreads();
  } else {
    __syncthreads();
    value *= 2;
  }
  OUTPUT(value);
}

KERNEL(sync_uneven_trips) {
  float value = INPUT;
  for (int k = 0; k < T % 3; ++k) {
    value += k;
    __syncthreads();
  }
  OUTPUT(value);
}

KERNEL(sync_inside_tree_step) {
  float value = INPUT;
  for (int step = 64; step > 0; step /= 2)
    if (T < step) {
      value += step;
      __syncthreads();
    }
  OUTPUT(value);
}

KERNEL(sync_outside_own_mask) {
  float value = INPUT;
  if (T % 32 < 17) __syncwarp(0xffff);
  OUTPUT(value);
}

KERNEL(sync_shuffle_outside_own_mask) {
  float value = INPUT;
  if (T % 32 < 17) value = __shfl_sync(0xffff, value, 0);
  OUTPUT(value);
}

KERNEL(sync_none_uniform_branch) {
  float value = INPUT;
  if (blockIdx.x % 2 == 0) __syncthreads();
  OUTPUT(value);
}

KERNEL(sync_none_early_return) {
  if (I >= n) return;
  float value = in[I];
  __syncthreads();
  out[I] = value;
}

KERNEL(sync_none_partial_mask) {
  float value = INPUT;
  if (T % 32 < 16) __syncwarp(0xffff);
  OUTPUT(value);
}

KERNEL(bounds_no_guard) { out[I] = 1.0f; }

KERNEL(bounds_one_too_many) {
  if (I <= n) out[I % n] = in[I];
}

KERNEL(bounds_left_neighbour) {
  if (I < n) out[I] = in[I - 1];
}

KERNEL(bounds_vector_tail) {
  if (4 * I < n + 3) reinterpret_cast<float4 *>(out)[I] = make_float4(1, 2, 3, 4);
}

KERNEL(bounds_shared) {
  __shared__ float s[128];
  s[T * 16] = INPUT;
  __syncthreads();
  OUTPUT(s[0]);
}

KERNEL(bounds_atomic) {
  if (T == 0) atomicAdd(out + n, 1.0f);
}

KERNEL(bounds_misaligned_vector) {
  if (I < 100) reinterpret_cast<float4 *>(out)[I] = reinterpret_cast<const float4 *>(in + 1)[I];
}

KERNEL(bounds_none_guarded) {
  if (I > 0 && I < n) out[I] = in[I - 1];
}
