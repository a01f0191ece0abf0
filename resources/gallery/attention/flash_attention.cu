// FlashAttention, first form: the outer loop is over tiles of keys, so the output and the running maximum and sum
// of each query live in global memory and are rescaled after every tile. N is a multiple of 32.
#include <cmath>

constexpr int Bc = 32; // Keys in a tile, and queries: one for each thread.
constexpr int D = 32;  // The size of a head.

__global__ void flash_forward(const float* Q, const float* K, const float* V, float* O, float* l, float* m, int heads,
                              int N, float scale) {
  __shared__ float Kj[Bc][D], Vj[Bc][D], Qi[Bc][D + 1], S[Bc][Bc + 1];
  const int tx = threadIdx.x;
  if (blockIdx.x >= heads) return;
  const int head = blockIdx.x * N;

  for (int j = 0; j < N / Bc; j++) {
    for (int r = 0; r < Bc; r++) {
      Kj[r][tx] = K[(head + j * Bc + r) * D + tx];
      Vj[r][tx] = V[(head + j * Bc + r) * D + tx];
    }
    __syncthreads();

    for (int i = 0; i < N / Bc; i++) {
      const int row = head + i * Bc + tx;
      for (int x = 0; x < D; x++) Qi[tx][x] = Q[row * D + x];

      float tile_max = -INFINITY;
      for (int y = 0; y < Bc; y++) {
        float dot = 0;
        for (int x = 0; x < D; x++) dot += Qi[tx][x] * Kj[y][x];
        S[tx][y] = dot * scale;
        tile_max = fmaxf(tile_max, dot * scale);
      }
      float tile_sum = 0;
      for (int y = 0; y < Bc; y++) {
        S[tx][y] = __expf(S[tx][y] - tile_max);
        tile_sum += S[tx][y];
      }

      const float m_old = m[row], l_old = l[row];
      const float m_new = fmaxf(m_old, tile_max);
      const float keep = __expf(m_old - m_new) * l_old, add = __expf(tile_max - m_new);
      const float l_new = keep + add * tile_sum;
      for (int x = 0; x < D; x++) {
        float pv = 0;
        for (int y = 0; y < Bc; y++) pv += S[tx][y] * Vj[y][x];
        O[row * D + x] = (keep * O[row * D + x] + add * pv) / l_new;
      }
      m[row] = m_new;
      l[row] = l_new;
    }
    __syncthreads();
  }
}

// O and l start at zero, and m at minus infinity.
void attend(const float* Q, const float* K, const float* V, float* O, float* l, float* m, int heads, int N) {
  flash_forward<<<heads, Bc>>>(Q, K, V, O, l, m, heads, N, 1.0f / sqrtf(D));
}
