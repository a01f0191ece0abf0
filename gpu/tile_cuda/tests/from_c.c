/* The header and the library, as a C99 program uses them. */
#include <string.h>
#include <tile_cuda.h>

cudaError_t hashFromC(const char* text, unsigned char* digest) {
  void *state, *hash;
  CUDA_CHECK(cudaMalloc(&state, strlen(text)));
  CUDA_CHECK(cudaMalloc(&hash, TILE_HASH_LEN));
  CUDA_CHECK(cudaMemcpy(state, text, strlen(text), cudaMemcpyHostToDevice));
  CUDA_CHECK(tile_batch_hash(state, hash, strlen(text), 1, 0));
  CUDA_CHECK(cudaMemcpy(digest, hash, TILE_HASH_LEN, cudaMemcpyDeviceToHost));
  CUDA_CHECK(cudaFree(state));
  return cudaFree(hash);
}

static cudaError_t failEarly(void) {
  CUDA_CHECK(tile_batch_embed(NULL, NULL, 16, 1, 0));
  return cudaSuccess;
}

/* Returns the line of the first thing that is wrong, or 0. */
int callEverythingFromC(void) {
  if (failEarly() != cudaErrorInvalidValue) return __LINE__;
  if (!strstr(tile_cuda_last_error(), "token_ids")) return __LINE__;
  if (tile_batch_cosine_search(NULL, NULL, NULL, NULL, 64, 10, 0, 10, 0) != cudaSuccess) return __LINE__;
  if (tile_batch_evolve(NULL, NULL, NULL, NULL, 0, 0.1f, 0, 1, 0) != cudaSuccess) return __LINE__;
  if (tile_batch_svd(NULL, NULL, NULL, NULL, 3, 3, 0, 30, 1e-6f, 0) != cudaSuccess) return __LINE__;
  return 0;
}
