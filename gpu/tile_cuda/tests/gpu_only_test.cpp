// Sizes that the simulator would take too long over, and what only a real device does.
#include "references.h"

#include <numeric>
#include <thread>

namespace tile_cuda {
namespace {

// First of all the tests, so that the library makes its memory pool during the capture.
TEST(TileStreams, ASearchCanBeCapturedAndReplayed) {
  const DeviceArray<float> query({1, 0}), db({0, 1, 2, 0, 1, 1}), scores(3);
  const DeviceArray<int> indices(3);
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  throwOn(cudaStreamCreate(&stream));
  throwOn(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  ASSERT_EQ(tile_batch_cosine_search(query.data(), db.data(), indices.data(), scores.data(), 2, 3, 1, 3, stream),
            cudaSuccess)
      << tile_cuda_last_error();
  throwOn(cudaStreamEndCapture(stream, &graph));
  EXPECT_EQ(indices.read(), std::vector(3, -1));
  throwOn(cudaGraphInstantiate(&replay, graph, 0));
  for (int trip = 0; trip < 2; ++trip) throwOn(cudaGraphLaunch(replay, stream));
  EXPECT_EQ(indices.read(), std::vector({1, 2, 0}));
  throwOn(cudaGraphExecDestroy(replay));
  throwOn(cudaGraphDestroy(graph));
  throwOn(cudaStreamDestroy(stream));
}

TEST(TileStreams, ThreadsSearchAtOnce) {
  std::vector<std::thread> threads;
  for (int queries : {1, 2, 9, 20}) threads.emplace_back([queries] { checkRandomSearch(16, 500, queries, 5); });
  for (std::thread& thread : threads) thread.join();
}

TEST(TileStreams, TheLibraryOutlivesADeviceReset) {
  checkRandomSearch(16, 500, 1, 5);
  throwOn(cudaDeviceReset());
  checkRandomSearch(16, 500, 1, 5);
}

TEST(TileSvd, TakesThirtyTwoColumns) {
  for (const auto& [rows, cols] : {std::pair{32, 32}, {31, 32}, {400, 31}})
    checkSvd(awkwardMatrices(rows, cols), rows, cols);
}

TEST(TileLarge, Hash) {
  for (size_t stride = 0; stride <= 300; ++stride) checkHash(stride, 33, stride % 3 * 4, stride % 2);
  checkHash(128, 100'003);
  checkHash(1'000'001, 2);
}

TEST(TileLarge, Embed) {
  checkEmbed(16, 100'003);
  checkEmbed(513, 1000);
}

TEST(TileLarge, Evolve) { checkEvolve(3'000'003); }

TEST(TileLarge, Search) {
  checkRandomSearch(64, 100'000, 1, 10);
  checkRandomSearch(64, 100'000, 10, 128);
  checkRandomSearch(33, 1000, 300, TILE_MAX_TOP_K, 1);
  checkRandomSearch(140'001, 40, 9, 5); // Too long to pack.
}

TEST(TileLarge, SearchInSeveralSlabs) {
  checkRandomSearch(3, 5'000'000, 2, 10);
  checkRandomSearch(2, 300'000, 130, 10);
  checkRandomSearch(4096, 4200, 9, 200);
}

TEST(TileLarge, TiesCrossSlabs) {
  std::vector<int> first(TILE_MAX_TOP_K);
  std::iota(first.begin(), first.end(), 0);
  EXPECT_EQ(checkSearch({2}, std::vector(4'200'000, 3.0f), 1, TILE_MAX_TOP_K).indices, first);
}

TEST(TileLarge, Svd) {
  checkRandomSvd(10, 10, 5000);
  for (int side = 1; side <= 32; ++side) {
    checkRandomSvd(side, side, 35);
    checkRandomSvd(side * side + 30, side, 3);
    checkRandomSvd(side, 40, 3);
  }
  checkRandomSvd(10'000, 32, 2);
  checkRandomSvd(32, 10'000, 2);
  checkSvd(awkwardMatrices(10'000, 32), 10'000, 32);
}

TEST(TileLarge, SvdOfEveryRankInOneBlock) {
  const std::vector<float> some = awkwardMatrices(8, 8);
  std::vector<float> many;
  for (int copy = 0; copy < 1200; ++copy) many.insert(many.end(), some.begin(), some.end());
  checkSvd(many, 8, 8);
}

TEST(TileLarge, SvdInSeveralLaunches) { checkRandomSvd(10'000, 2, 2600); }

} // namespace
} // namespace tile_cuda
