/* Five batched GPU kernels behind a C API.
 *
 * Every call takes device pointers, is asynchronous on `stream`, and may be made from any thread or be captured in a
 * graph. A bad argument gives cudaErrorInvalidValue and launches nothing. A call with nothing to do succeeds, and a
 * pointer to no elements may be null. Outputs must not overlap other arguments. The library never prints or exits. */
#ifndef TILE_CUDA_H
#define TILE_CUDA_H

#include <cuda_runtime_api.h>
#include <stddef.h>

#define TILE_HASH_LEN 64
#define TILE_EMBED_DIM 64
#define TILE_MAX_TOP_K 256
#define TILE_MAX_SEARCH_DIM (1 << 30)
#define TILE_SVD_MAX_SHORT_SIDE 32
#define TILE_SVD_MAX_LONG_SIDE 10000

/* Makes the enclosing function return the status of `call`, unless that is cudaSuccess. */
#ifndef CUDA_CHECK
#define CUDA_CHECK(call)                                                                                               \
  do {                                                                                                                 \
    const cudaError_t tile_cuda_status_ = (call);                                                                      \
    if (tile_cuda_status_ != cudaSuccess) return tile_cuda_status_;                                                    \
  } while (0)
#endif

#ifdef __cplusplus
extern "C" {
#endif
/* NOLINTBEGIN(readability-identifier-naming) */

/* hashes[count][TILE_HASH_LEN] = unkeyed BLAKE2b-512 of each of states[count][state_stride]. Any alignment. */
cudaError_t tile_batch_hash(const void* states, void* hashes, size_t state_stride, int count, cudaStream_t stream);

/* vectors[count][TILE_EMBED_DIM] = a position-aware hash embedding of token_ids[count][max_tokens]. Token 0 pads. */
cudaError_t tile_batch_embed(const int* token_ids, float* vectors, int max_tokens, int count, cudaStream_t stream);

/* For each of queries[n_queries][dim], the top_k rows of db[db_size][dim] by cosine similarity, descending, ties to the
 * lower index. Both outputs are [n_queries][top_k]. A zero vector scores 0. One with a NaN or an infinity scores NaN,
 * which ranks last. Slots past db_size get index -1 and score -infinity. */
cudaError_t tile_batch_cosine_search(const float* queries, const float* db, int* out_indices, float* out_scores,
                                     int dim, int db_size, int n_queries, int top_k, cudaStream_t stream);

/* For each element: win_counts += reward > 0; total += 1;
 * score += lr * (reward * win_counts / total - 0.01 * score); then the score is clamped. */
cudaError_t tile_batch_evolve(float* scores, const float* rewards, int* win_counts, int* total, int count, float lr,
                              float clamp_min, float clamp_max, cudaStream_t stream);

/* The thin SVD of each of matrices[batch][rows][cols]. With k = min(rows, cols): U[batch][rows][k], S[batch][k],
 * descending, and Vt[batch][k][cols]. Jacobi sweeps stop when no two singular vectors have a cosine above `tol`, or
 * after max_iters of them. 30 and 1e-6 give full accuracy. */
cudaError_t tile_batch_svd(const float* matrices, float* U, float* S, float* Vt, int rows, int cols, int batch,
                           int max_iters, float tol, cudaStream_t stream);

/* Why this thread's latest call failed, or "" if it succeeded. Valid until the thread's next call. */
const char* tile_cuda_last_error(void);

/* NOLINTEND(readability-identifier-naming) */
#ifdef __cplusplus
}
#endif

#endif
