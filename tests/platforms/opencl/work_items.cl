// Indices, address spaces, barriers and atomics.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__attribute__((reqd_work_group_size(4, 3, 2)))
__kernel void positions(__global uint* out) {
  size_t place = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
  uint code = get_global_id(3) + get_global_offset(0);
  for (uint d = 0; d < 3; ++d)
    code = code * 131 + get_local_id(d) + 5 * get_group_id(d) + 17 * get_local_size(d) + 29 * get_num_groups(d);
  out[place] = code;
}

// Two arguments in local memory must not share it.
kernel void two_scratches(global const int* restrict in, local int* first, local short* second, global int* out) {
  const int t = get_local_id(0), n = get_local_size(0);
  first[t] = in[get_global_id(0)];
  second[t] = 3 * t;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = first[n - 1 - t] - second[(t + 1) % n];
}

typedef __local float shared_float;
float neighbour(const __local float* row, int at) { return row[at ^ 1]; }

__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void tree_sum(__global const float* in, __global float* sums) {
  shared_float partial[64];
  __local float total;
  __local float* own = partial + get_local_id(0);
  *own = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  float pair = neighbour(partial, get_local_id(0));
  for (size_t half_size = get_local_size(0) / 2; half_size > 0; half_size >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) < half_size) *own += own[half_size];
  }
  if (get_local_id(0) == 0) total = partial[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  sums[get_global_id(0)] = total + pair;
}

typedef struct { float scale; int shift; } Step;
__constant int weights[4] = {1, -2, 3, -4};
__constant float2 offset = (float2)(0.5f, 2.0f);

// C++ has taken these names, and C has not.
__kernel void constants(__constant Step* steps, __global double* new, __global const int* class) {
  int this = get_global_id(0);
  Step step = steps[this & 3];
  new[this] = step.scale * offset.y + (step.shift & 15) + weights[class[this] & 3] * 0.1;
}

__kernel void atomics(__global const int* in, volatile __global int* cells, __global uint* bits) {
  __local int count;
  int x = in[get_global_id(0)];
  if (get_local_id(0) == 0) count = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (x & 1) atomic_inc(&count);
  atomic_add(cells, x & 255);
  atomic_sub(cells + 1, 2);
  atomic_min(cells + 2, -x);
  atomic_max(bits, -x);
  atomic_xor(bits + 1, x);
  atomic_dec(bits + 2);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) atomic_add(cells + 3, count * count);
}

__kernel __attribute__((reqd_work_group_size(32, 1, 1))) void copies(__global const int* in, __global int* out) {
  __local int tile[40];
  event_t done = async_work_group_strided_copy(tile, in + get_group_id(0), 40, 2, 0);
  wait_group_events(1, &done);
  tile[get_local_id(0)] += 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  done = async_work_group_strided_copy(out + 120 * get_group_id(0), tile, 40, 3, 0);
  wait_group_events(1, &done);
}
