// Sizes that the simulator would take too long over, and what only a real device does.
#include "references.h"

#include <algorithm>
#include <numeric>
#include <thread>

namespace tile_cuda {
namespace {

Found searchInGraph(const std::vector<float>& hostQueries, const std::vector<float>& hostDb, int dim, int topK) {
  const size_t count = hostQueries.size() / dim;
  const DeviceArray<float> queries(hostQueries), db(hostDb), scores(count * topK);
  const DeviceArray<int> indices(count * topK);
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  throwOn(cudaStreamCreate(&stream));
  throwOn(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT_EQ(tile_batch_cosine_search(queries.data(), db.data(), indices.data(), scores.data(), dim, hostDb.size() / dim,
                                     count, topK, stream),
            cudaSuccess)
      << tile_cuda_last_error();
  throwOn(cudaStreamEndCapture(stream, &graph));
  EXPECT_EQ(indices.read(), std::vector(count * topK, -1));
  throwOn(cudaGraphInstantiate(&replay, graph, 0));
  for (int trip = 0; trip < 2; ++trip) throwOn(cudaGraphLaunch(replay, stream));
  Found found{indices.read(), scores.read()};
  throwOn(cudaGraphExecDestroy(replay));
  throwOn(cudaGraphDestroy(graph));
  throwOn(cudaStreamDestroy(stream));
  return found;
}

// First of all the tests, so that the library makes its memory pool during the capture.
TEST(TileStreams, ASearchCanBeCapturedAndReplayed) {
  EXPECT_EQ(searchInGraph({1, 0}, {0, 1, 2, 0, 1, 1}, 2, 3).indices, std::vector({1, 2, 0}));
}

TEST(TileStreams, EstimatesAndTheirFallbackCanBeCaptured) {
  constexpr size_t dim = 768;
  std::vector<float> queries = randomValues<float>(dim * 10, 1);
  queries.resize(dim * 11); // A zero vector, which ties with every row.
  const std::vector<float> db = randomValues<float>(dim * 2000, 2);
  EXPECT_EQ(searchInGraph(queries, db, dim, 5).indices, checkSearch(queries, db, dim, 5).indices);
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

TEST(TileLarge, SearchOfEmbeddings) {
  const std::vector<float> db = randomValues<float>(size_t{768} * 20'000, 1);
  for (const int count : {30, 1100})
    for (const int topK : {10, TILE_MAX_TOP_K}) checkSearch(repeatingVectors(768, count), db, 768, topK);
}

// The copies are few in the first and last slabs, where they are scored one by one, and many in between, where they are
// scored in batches. If their scores differed by a bit, one kind would come first.
TEST(TileLarge, TiesCrossSlabsThatAreScoredInDifferentWays) {
  for (const size_t dim : {128, 131}) {
    std::vector<float> db = randomValues<float>(dim * 150'000, 1), queries = repeatingVectors(dim, 1030);
    const std::vector<float> copied = randomValues<float>(dim, 2);
    for (size_t i = 0; i < queries.size(); ++i) queries[i] += copied[i % dim];
    std::vector<int> copies{7, 300, 149'999};
    for (int row = 70'000; row < 80'000; ++row) copies.push_back(row);
    for (const int row : copies) std::ranges::copy(copied, &db[row * dim]);
    const Found found = checkSearch(queries, db, dim, 4);
    for (auto rows = found.indices.begin(); rows != found.indices.end(); rows += 4)
      ASSERT_EQ(std::vector(rows, rows + 4), std::vector({7, 300, 70'000, 70'001}));
  }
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
