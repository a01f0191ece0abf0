#include "references.h"
#include "formulas.h"

#include <algorithm>
#include <blake2.h>
#include <cmath>
#include <lapacke.h>
#include <set>
#include <string>

namespace tile_cuda {
namespace {

void checkSingularValues(const float* a, const float* s, int rows, int cols) {
  const int k = std::min(rows, cols);
  std::vector<double> copy(a, a + static_cast<ptrdiff_t>(rows) * cols), exact(k), unused(k);
  ASSERT_EQ(LAPACKE_dgesvd(LAPACK_ROW_MAJOR, 'N', 'N', rows, cols, copy.data(), cols, exact.data(), nullptr, rows,
                           nullptr, cols, unused.data()),
            0);
  for (int i = 0; i < k; ++i) ASSERT_NEAR(s[i], exact[i], svdTolerance * exact[0]) << "singular value " << i;
}

template <class Element>
std::string bytesOf(const Element* elements, size_t count) {
  return {reinterpret_cast<const char*>(elements), count * sizeof(Element)};
}

void requireSuccess(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(tile_cuda_last_error());
}

} // namespace

void checkHash(size_t stride, int count, size_t statesSkew, size_t hashesSkew) {
  const auto states = randomValues<uint8_t>(stride * count, stride);
  std::vector<uint8_t> expected(size_t{TILE_HASH_LEN} * count);
  for (int i = 0; i < count; ++i)
    ASSERT_EQ(
        blake2b(&expected[size_t{TILE_HASH_LEN} * i], states.data() + stride * i, nullptr, TILE_HASH_LEN, stride, 0),
        0);
  const DeviceArray<uint8_t> input(states, statesSkew), hashes(expected.size(), hashesSkew);
  requireSuccess(tile_batch_hash(input.data(), hashes.data(), stride, count, nullptr));
  EXPECT_TRUE(hashes.read() == expected) << stride << " bytes, skews " << statesSkew << " and " << hashesSkew;
}

void checkEmbed(int maxTokens, int count, size_t skew) {
  auto tokens = randomValues<int>(static_cast<size_t>(maxTokens) * count, maxTokens);
  for (int& token : tokens) token = token % 5 == 0 ? 0 : token;
  const DeviceArray<int> input(tokens, skew);
  const DeviceArray<float> output(size_t{TILE_EMBED_DIM} * count, skew);
  requireSuccess(tile_batch_embed(input.data(), output.data(), maxTokens, count, nullptr));
  const auto vectors = output.read();
  for (size_t record = 0; record < vectors.size() / TILE_EMBED_DIM; ++record) {
    const auto expected = embedding(tokens.data() + record * maxTokens, maxTokens);
    for (int e = 0; e < TILE_EMBED_DIM; ++e)
      ASSERT_NEAR(vectors[record * TILE_EMBED_DIM + e], expected[e], 2e-6 * expected[e])
          << maxTokens << " tokens, record " << record << ", element " << e;
  }
}

void checkEvolve(int count, size_t skew) {
  constexpr float rate = 0.7f, lowest = -0.8f, highest = 0.9f;
  auto scores = randomValues<float>(count, 1), rewards = randomValues<float>(count, 2);
  std::vector<int> wins(count), totals(count);
  for (int i = 0; i < count; ++i) {
    totals[i] = i % 11;
    wins[i] = i % 7 % (totals[i] + 1);
    if (i % 13 == 1) rewards[i] = 0;
  }
  const DeviceArray<float> deviceScores(scores), deviceRewards(rewards);
  const DeviceArray<int> deviceWins(wins), deviceTotals(totals, skew);
  requireSuccess(tile_batch_evolve(deviceScores.data(), deviceRewards.data(), deviceWins.data(), deviceTotals.data(),
                                   count, rate, lowest, highest, nullptr));
  const auto evolved = deviceScores.read();
  for (int i = 0; i < count; ++i) {
    wins[i] += rewards[i] > 0;
    totals[i] += 1;
    const double expected = evolvedScore(scores[i], rewards[i], wins[i], totals[i], rate);
    ASSERT_NEAR(evolved[i], std::clamp<double>(expected, lowest, highest), 3e-7) << "element " << i;
  }
  EXPECT_TRUE(deviceWins.read() == wins);
  EXPECT_TRUE(deviceTotals.read() == totals);
}

Found checkSearch(const std::vector<float>& queries, const std::vector<float>& db, int dim, int topK, size_t skew) {
  const size_t count = queries.size() / dim;
  const DeviceArray<float> deviceQueries(queries), deviceDb(db, skew), scores(count * topK, skew);
  const DeviceArray<int> indices(std::vector(count * topK, 12345), skew);
  requireSuccess(tile_batch_cosine_search(deviceQueries.data(), deviceDb.data(), indices.data(), scores.data(), dim,
                                          db.size() / dim, count, topK, nullptr));
  Found found{indices.read(), scores.read()};
  std::set<std::string> checked; // A query that is repeated with the same results needs no second reference.
  for (size_t i = 0; i < count && !testing::Test::HasFailure(); ++i) {
    const float *query = &queries[i * dim], *best = &found.scores[i * topK];
    const int* rows = &found.indices[i * topK];
    if (!checked.insert(bytesOf(query, dim) + bytesOf(rows, topK) + bytesOf(best, topK)).second) continue;
    EXPECT_LE(searchError(query, db, dim, topK, rows, best), searchTolerance)
        << "query " << i << " of " << count << ", dim " << dim << ", top " << topK;
  }
  return found;
}

void checkRandomSearch(int dim, int rows, int queries, int topK, size_t skew) {
  const size_t length = dim;
  checkSearch(randomValues<float>(length * queries, dim), randomValues<float>(length * rows, rows + 1), dim, topK,
              skew);
}

std::vector<float> repeatingVectors(size_t dim, size_t count) {
  const auto different = randomValues<float>(13 * dim, 6);
  std::vector<float> vectors(dim * count);
  for (size_t i = 0; i < vectors.size(); ++i) vectors[i] = different[i % different.size()];
  return vectors;
}

void checkSvd(const std::vector<float>& matrices, int rows, int cols) {
  const size_t batch = matrices.size() / rows / cols, k = std::min(rows, cols);
  const DeviceArray<float> input(matrices), deviceU(batch * rows * k), deviceS(batch * k), deviceVt(batch * k * cols);
  requireSuccess(tile_batch_svd(input.data(), deviceU.data(), deviceS.data(), deviceVt.data(), rows, cols, batch, 30,
                                1e-6f, nullptr));
  const auto u = deviceU.read(), s = deviceS.read(), vt = deviceVt.read();
  for (size_t i = 0; i < batch && !testing::Test::HasFatalFailure(); ++i) {
    SCOPED_TRACE(testing::Message() << "matrix " << i << ", " << rows << " x " << cols);
    const float* matrix = &matrices[i * rows * cols];
    checkSingularValues(matrix, &s[i * k], rows, cols);
    ASSERT_LE(svdError(matrix, &u[i * rows * k], &s[i * k], &vt[i * k * cols], rows, cols), svdTolerance);
  }
}

void checkRandomSvd(int rows, int cols, int batch) {
  checkSvd(randomValues<float>(static_cast<size_t>(batch) * rows * cols, rows + cols), rows, cols);
}

std::vector<float> awkwardMatrices(int rows, int cols) {
  const auto random = randomValues<float>(static_cast<size_t>(rows) * cols, 7);
  const auto at = [&](int row, int col) { return random[row % rows * cols + col % cols]; };
  std::vector<float> matrices;
  const auto add = [&](const auto& element) {
    for (int i = 0; i < rows * cols; ++i) matrices.push_back(element(i / cols, i % cols));
  };
  add([](int, int) { return 0.0f; });
  add([](int, int) { return 1.0f; });
  add([](int row, int col) { return row == col ? 1.0f : 0.0f; });
  add([&](int row, int col) { return at(row, 0) * at(0, col) + at(row, 1) * at(1, col); });
  add([&](int row, int col) { return at(row, col / 2); });
  add([&](int row, int col) { return row == 1 ? 0 : at(row, col); });
  add([&](int row, int col) { return std::ldexp(at(row, col), -4 * col); });
  add([&](int row, int col) { return at(row, col) * 1e30f; });
  add([&](int row, int col) { return at(row, col) * 1e-30f; });
  return matrices;
}

} // namespace tile_cuda
