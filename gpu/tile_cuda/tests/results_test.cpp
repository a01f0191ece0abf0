// These are small enough to run in the SIMT simulator as well as on a GPU.
#include "references.h"

#include <cmath>
#include <numeric>

extern "C" cudaError_t hashFromC(const char* text, unsigned char* digest);
extern "C" int callEverythingFromC(void);

namespace tile_cuda {
namespace {

std::vector<int> sequence(int first, int count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

TEST(TileHash, MatchesLibb2AtEveryKindOfLength) {
  for (const size_t stride : {0, 1, 3, 4, 16, 64, 100, 127, 128, 129, 144, 256, 257, 1000}) checkHash(stride, 3);
}

TEST(TileHash, TakesAnyAlignment) {
  for (const size_t skew : {1, 2, 4, 8}) checkHash(144, 2, skew, skew);
}

TEST(TileHash, FillsSeveralBlocks) { checkHash(128, 131); }

TEST(TileEmbed, MatchesTheFormula) {
  for (const int tokens : {0, 1, 7, 100}) checkEmbed(tokens, 5);
  checkEmbed(16, 163);
  checkEmbed(16, 33, 1);
}

TEST(TileEvolve, MatchesTheFormula) {
  for (const int count : {1, 4, 7, 1027}) checkEvolve(count);
  checkEvolve(300, 1);
}

/// Few queries are streamed, and many are multiplied.
class TileSearch : public testing::TestWithParam<int> {
protected:
  static std::vector<float> repeated(const std::vector<float>& vector, int times) {
    std::vector<float> all;
    for (int i = 0; i < times; ++i) all.insert(all.end(), vector.begin(), vector.end());
    return all;
  }

  static std::vector<int> bestRows(const std::vector<float>& query, const std::vector<float>& db, int topK) {
    const Found found = checkSearch(repeated(query, GetParam()), db, query.size(), topK);
    return {found.indices.end() - topK, found.indices.end()};
  }
};

TEST_P(TileSearch, FindsTheBestRows) {
  checkRandomSearch(64, 200, GetParam(), 3);
  checkRandomSearch(35, 70, GetParam(), 10, 1);
}

TEST_P(TileSearch, GivesTiesToTheLowerIndexAndPadsWithMinusOne) {
  EXPECT_EQ(bestRows({3}, {-2, 7, 0, 0.1f, -41, 49}, 8), std::vector({1, 3, 5, 2, 0, 4, -1, -1}));
}

TEST_P(TileSearch, IgnoresLengthAndRanksNanLast) {
  const std::vector<float> db{NAN, 1, 3e38f, 3e38f, 0, 0, 1e-42f, 0, INFINITY, 0, -1e-30f, 1e-30f, 2, 1};
  EXPECT_EQ(bestRows({1e-35f, 0}, db, 7), std::vector({3, 6, 1, 2, 5, 0, 4}));
}

INSTANTIATE_TEST_SUITE_P(Queries, TileSearch, testing::Values(1, 9), testing::PrintToStringParamName());

TEST(TileSelection, AZeroQueryTiesWithEveryRow) {
  EXPECT_EQ(checkSearch({0, 0}, randomValues<float>(600, 1), 2, 40).indices, sequence(0, 40));
}

TEST(TileSelection, AnEmptyDatabaseFillsNoSlot) { checkRandomSearch(4, 0, 2, 3); }

TEST(TileSelection, TakesTheLargestK) { checkRandomSearch(4, 1500, 1, TILE_MAX_TOP_K); }

// Every eighth group is good, and so in the hands of the same 32 threads: more keys pass the bar than there is room
// for.
TEST(TileSelection, RaisesItsBarWhenTooManyPass) {
  constexpr int groups = 8 * 33;
  std::vector<float> db;
  for (int row = 0; row < 32 * groups; ++row) {
    const int group = row / 32;
    const float slope = row % 32 == 0 ? group * 1e-3f : (group % 8 == 0 ? 0.5f : 5) + row * 1e-5f;
    db.insert(db.end(), {1, slope});
  }
  checkSearch({1, 0}, db, 2, 256);
}

TEST(TileSvd, MatchesLapack) {
  checkRandomSvd(10, 10, 33);
  for (const auto& [rows, cols] : {std::pair{1, 1}, {5, 1}, {1, 5}, {2, 2}, {7, 3}, {3, 7}, {70, 9}, {5, 200}})
    checkRandomSvd(rows, cols, 2);
}

TEST(TileSvd, TakesAMatrixPastSharedMemory) { checkRandomSvd(4000, 3, 2); }

TEST(TileSvd, StaysOrthonormalAtAnyRankAndScale) {
  for (const auto& [rows, cols] : {std::pair{6, 6}, {4, 9}, {90, 5}}) checkSvd(awkwardMatrices(rows, cols), rows, cols);
}

TEST(TileSvd, KeepsANanToItsOwnMatrix) {
  const DeviceArray<float> matrices({NAN, 1, 2, 3, 0, 3, 4, 0}), u(8), s(4), vt(8);
  ASSERT_EQ(tile_batch_svd(matrices.data(), u.data(), s.data(), vt.data(), 2, 2, 2, 30, 0, nullptr), cudaSuccess);
  const auto values = s.read();
  EXPECT_TRUE(std::isnan(values[0]));
  EXPECT_EQ(std::pair(values[2], values[3]), std::pair(4.0f, 3.0f));
}

TEST(TileSvd, StopsAtTheToleranceOrTheLastSweep) {
  const DeviceArray<float> matrix(randomValues<float>(36, 1)), u(36), s(6), vt(36);
  const auto largest = [&](int sweeps, float tolerance) {
    throwOn(tile_batch_svd(matrix.data(), u.data(), s.data(), vt.data(), 6, 6, 1, sweeps, tolerance, nullptr));
    return s.read()[0];
  };
  const float converged = largest(1'000'000'000, 0);
  EXPECT_LT(largest(1, 0), converged - 1e-4);
  EXPECT_LT(largest(30, 0.5f), converged - 1e-4);
}

TEST(TileFromC, GivesTheDigestOfRfc7693) {
  std::vector<unsigned char> digest(TILE_HASH_LEN);
  ASSERT_EQ(hashFromC("abc", digest.data()), cudaSuccess);
  digest.resize(8);
  EXPECT_EQ(digest, (std::vector<unsigned char>{0xba, 0x80, 0xa5, 0x3f, 0x98, 0x1c, 0x4d, 0x0d}));
}

TEST(TileFromC, ReachesEveryFunction) { EXPECT_EQ(callEverythingFromC(), 0) << "a line of from_c.c"; }

} // namespace
} // namespace tile_cuda
