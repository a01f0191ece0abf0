// One pass of a merge sort: each key finds its rank in the neighbouring sorted run by binary search.
template <bool Inclusive>
__device__ int count_below(const int* run, int length, int key) {
  int lo = 0, hi = length;
  while (lo < hi) {
    const int mid = (lo + hi) / 2;
    if (Inclusive ? run[mid] <= key : run[mid] < key)
      lo = mid + 1;
    else
      hi = mid;
  }
  return lo;
}

__global__ void merge_runs(const int* __restrict__ src, int* __restrict__ dst, int n, int width) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const int left = i / (2 * width) * (2 * width);
  const int middle = min(left + width, n);
  const int right = min(middle + width, n);

  const int key = src[i];
  // Equal keys of the left run go first, which keeps the sort stable.
  if (i < middle)
    dst[i + count_below<false>(src + middle, right - middle, key)] = key;
  else
    dst[left + (i - middle) + count_below<true>(src + left, middle - left, key)] = key;
}

void merge_pass(const int* src, int* dst, int n, int width) {
  merge_runs<<<(n + 255) / 256, 256>>>(src, dst, n, width);
}
