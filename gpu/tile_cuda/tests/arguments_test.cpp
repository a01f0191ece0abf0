#include "references.h"

#include <cmath>
#include <thread>

namespace tile_cuda {
namespace {

class TileArguments : public testing::Test {
protected:
  static void expectNamed(const std::string& argument, cudaError_t status) {
    const std::string message = tile_cuda_last_error();
    EXPECT_EQ(status, cudaErrorInvalidValue) << argument;
    EXPECT_NE(message.find(": " + argument + " "), std::string::npos) << argument << " is not named in: " << message;
  }

  const DeviceArray<float> floats{16};
  const DeviceArray<int> ints{16};
  float* const f = floats.data();
  int* const i = ints.data();
};

TEST_F(TileArguments, Hash) {
  expectNamed("states", tile_batch_hash(nullptr, f, 4, 1, nullptr));
  expectNamed("hashes", tile_batch_hash(f, nullptr, 4, 1, nullptr));
  expectNamed("state_stride", tile_batch_hash(f, i, -1, 1, nullptr));
  expectNamed("count", tile_batch_hash(f, i, 4, -1, nullptr));
  EXPECT_STREQ(tile_cuda_last_error(), "tile_batch_hash: count is -1, and must be at least 0");
}

TEST_F(TileArguments, Embed) {
  expectNamed("token_ids", tile_batch_embed(nullptr, f, 4, 1, nullptr));
  expectNamed("vectors", tile_batch_embed(i, nullptr, 4, 1, nullptr));
  expectNamed("vectors", tile_batch_embed(i, reinterpret_cast<float*>(reinterpret_cast<char*>(f) + 1), 4, 1, nullptr));
  expectNamed("max_tokens", tile_batch_embed(i, f, -4, 1, nullptr));
  expectNamed("count", tile_batch_embed(i, f, 4, -1, nullptr));
}

TEST_F(TileArguments, Search) {
  expectNamed("queries", tile_batch_cosine_search(nullptr, f, i, f, 1, 1, 1, 1, nullptr));
  expectNamed("db", tile_batch_cosine_search(f, nullptr, i, f, 1, 1, 1, 1, nullptr));
  expectNamed("out_indices", tile_batch_cosine_search(f, f, nullptr, f, 1, 1, 1, 1, nullptr));
  expectNamed("out_scores", tile_batch_cosine_search(f, f, i, nullptr, 1, 1, 1, 1, nullptr));
  for (const int dim : {-1, INT32_MAX}) expectNamed("dim", tile_batch_cosine_search(f, f, i, f, dim, 1, 9, 1, nullptr));
  expectNamed("db_size", tile_batch_cosine_search(f, f, i, f, 1, -1, 1, 1, nullptr));
  expectNamed("n_queries", tile_batch_cosine_search(f, f, i, f, 1, 1, -1, 1, nullptr));
  for (const int k : {-1, TILE_MAX_TOP_K + 1})
    expectNamed("top_k", tile_batch_cosine_search(f, f, i, f, 1, 1, 1, k, nullptr));
}

TEST_F(TileArguments, Evolve) {
  expectNamed("scores", tile_batch_evolve(nullptr, f, i, i, 1, 0.1f, 0, 1, nullptr));
  expectNamed("rewards", tile_batch_evolve(f, nullptr, i, i, 1, 0.1f, 0, 1, nullptr));
  expectNamed("win_counts", tile_batch_evolve(f, f, nullptr, i, 1, 0.1f, 0, 1, nullptr));
  expectNamed("total", tile_batch_evolve(f, f, i, nullptr, 1, 0.1f, 0, 1, nullptr));
  expectNamed("count", tile_batch_evolve(f, f, i, i, -1, 0.1f, 0, 1, nullptr));
  expectNamed("lr", tile_batch_evolve(f, f, i, i, 1, NAN, 0, 1, nullptr));
  expectNamed("clamp_min", tile_batch_evolve(f, f, i, i, 1, 0.1f, 1, 0, nullptr));
}

TEST_F(TileArguments, Svd) {
  expectNamed("matrices", tile_batch_svd(nullptr, f, f, f, 2, 2, 1, 30, 0, nullptr));
  expectNamed("U", tile_batch_svd(f, nullptr, f, f, 2, 2, 1, 30, 0, nullptr));
  expectNamed("S", tile_batch_svd(f, f, nullptr, f, 2, 2, 1, 30, 0, nullptr));
  expectNamed("Vt", tile_batch_svd(f, f, f, nullptr, 2, 2, 1, 30, 0, nullptr));
  for (const int side : {-1, 10'001}) {
    expectNamed("rows", tile_batch_svd(f, f, f, f, side, 2, 1, 30, 0, nullptr));
    expectNamed("cols", tile_batch_svd(f, f, f, f, 2, side, 1, 30, 0, nullptr));
  }
  expectNamed("cols", tile_batch_svd(f, f, f, f, 33, 33, 1, 30, 0, nullptr));
  expectNamed("batch", tile_batch_svd(f, f, f, f, 2, 2, -1, 30, 0, nullptr));
  expectNamed("max_iters", tile_batch_svd(f, f, f, f, 2, 2, 1, 0, 0, nullptr));
  expectNamed("tol", tile_batch_svd(f, f, f, f, 2, 2, 1, 30, NAN, nullptr));
}

TEST_F(TileArguments, NothingToDoSucceedsAndClearsTheMessage) {
  expectNamed("count", tile_batch_hash(f, i, 4, -1, nullptr));
  EXPECT_EQ(tile_batch_hash(nullptr, nullptr, 4, 0, nullptr), cudaSuccess);
  EXPECT_STREQ(tile_cuda_last_error(), "");
  EXPECT_EQ(tile_batch_embed(nullptr, nullptr, 4, 0, nullptr), cudaSuccess);
  EXPECT_EQ(tile_batch_cosine_search(f, f, nullptr, nullptr, 1, 1, 1, 0, nullptr), cudaSuccess);
  EXPECT_EQ(tile_batch_svd(nullptr, nullptr, nullptr, nullptr, 0, 3, 1, 30, 0, nullptr), cudaSuccess);
}

TEST_F(TileArguments, EachThreadHasItsOwnMessage) {
  const cudaError_t status = tile_batch_hash(f, nullptr, 4, 1, nullptr);
  std::thread([this] {
    EXPECT_STREQ(tile_cuda_last_error(), "");
    expectNamed("count", tile_batch_hash(f, i, 4, -1, nullptr));
  }).join();
  expectNamed("hashes", status);
}

} // namespace
} // namespace tile_cuda
