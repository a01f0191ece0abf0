// Tensor-core GEMM: each warp computes 16 x 16 results with WMMA. Sizes are multiples of 16.
#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda;

__global__ void wmma_gemm(const half *a, const half *b, float *c, int m, int n, int k) {
  int tile_row = (blockIdx.y * blockDim.y + threadIdx.y) * 16;
  int tile_col = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize * 16;
  if (tile_row >= m || tile_col >= n) return;

  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a_frag;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b_frag;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> c_frag;
  wmma::fill_fragment(c_frag, 0.0f);

  for (int i = 0; i < k; i += 16) {
    wmma::load_matrix_sync(a_frag, a + tile_row * k + i, k);
    wmma::load_matrix_sync(b_frag, b + i * n + tile_col, n);
    wmma::mma_sync(c_frag, a_frag, b_frag, c_frag);
  }
  wmma::store_matrix_sync(c + tile_row * n + tile_col, c_frag, n, wmma::mem_row_major);
}

void hgemm(const half *a, const half *b, float *c, int m, int n, int k) {
  wmma_gemm<<<dim3((n + 63) / 64, (m + 63) / 64), dim3(128, 4)>>>(a, b, c, m, n, k);
}
