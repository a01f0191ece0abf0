// Searches that are large enough to be scored in batches, or estimated in fp16. How large that is depends on the number
// of multiprocessors, so these run in the SIMT simulator, which has one, as well as on a GPU.
#include "references.h"

#include <algorithm>
#include <cmath>

namespace tile_cuda {
namespace {

using Vector = std::vector<float>;

/// 7 queries are one batch, 9 are estimated from the rows as they are, and 261 from packed rows.
class TileLargeSearch : public testing::TestWithParam<int> {
protected:
  static int rows() {
    int multiprocessors = 0;
    throwOn(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
    return 128 * multiprocessors + 133;
  }

  static Vector randomDb(size_t dim) { return randomValues<float>(dim * rows(), 1); }

  static void setRow(Vector& db, size_t row, const Vector& vector) {
    std::copy(vector.begin(), vector.end(), &db[row * vector.size()]);
  }

  static Vector scaled(Vector vector, float factor) {
    for (float& element : vector) element *= factor;
    return vector;
  }

  static Vector near(Vector vector, float distance, unsigned seed) {
    const Vector noise = randomValues<float>(vector.size(), seed);
    for (size_t k = 0; k < vector.size(); ++k) vector[k] += distance * noise[k];
    return vector;
  }

  /// Searches for `special` among random queries, as the last ones, and returns the rows found for the very last.
  static std::vector<int> bestRows(const std::vector<Vector>& special, const Vector& db, int topK) {
    const size_t dim = special[0].size();
    Vector queries = repeatingVectors(dim, GetParam() - special.size());
    for (const Vector& query : special) queries.insert(queries.end(), query.begin(), query.end());
    const Found found = checkSearch(queries, db, dim, topK);
    return {found.indices.end() - topK, found.indices.end()};
  }

  static constexpr int dim = 128;
  const Vector centre = randomValues<float>(dim, 3);
};

TEST_P(TileLargeSearch, TakesOddSizesAndAlignments) {
  checkSearch(repeatingVectors(131, GetParam()), randomDb(131), 131, 4);
  for (const size_t skew : {0, 1}) checkSearch(repeatingVectors(132, GetParam()), randomDb(132), 132, 1, skew);
}

TEST_P(TileLargeSearch, OrdersRowsThatFp16CannotTellApart) {
  for (const int similar : {12, rows() / 2}) { // The second are too many to score one by one.
    Vector db = randomDb(dim);
    for (int i = 0; i < similar; ++i) setRow(db, rows() - 1 - 2 * i, near(centre, 1e-3f, 10 + i));
    bestRows({near(centre, 1, 4), near(centre, 2, 5)}, db, 4);
  }
}

// Every element of the better row, and of the query's part that meets it, rounds down by nearly half an ulp of fp16.
// Those of the worse row round up.
TEST_P(TileLargeSearch, AllowsForRoundingThatAllGoesOneWay) {
  constexpr int part = 63, longer = 2 * part + 3;
  constexpr float down = 0.0625f * (1 + 0.49f / 1024), up = 0.0625f * (1 + 0.51f / 1024);
  Vector query(longer), better(longer), worse(longer);
  for (int k = 0; k < part; ++k) query[k] = down, better[k] = 2 * down, query[part + k] = up, worse[part + k] = 2 * up;
  worse[part] *= 1 - 1.0f / 256;
  int spare = 2 * part;
  for (Vector* vector : {&query, &better, &worse}) {
    double squares = 0;
    for (const double element : *vector) squares += element * element;
    (*vector)[spare++] = std::sqrt(1 - squares);
  }
  Vector db = randomDb(longer);
  setRow(db, 3, worse);
  setRow(db, 100, better);
  EXPECT_EQ(bestRows({query}, db, 1), std::vector({100}));
}

TEST_P(TileLargeSearch, GivesTiesToTheLowerIndex) {
  for (const int copies : {10, rows() / 3}) {
    Vector db = randomDb(dim);
    for (int i = 0; i < copies; ++i) setRow(db, 2 + 3 * i, centre);
    EXPECT_EQ(bestRows({near(centre, 1, 4)}, db, 4), std::vector({2, 5, 8, 11}));
  }
}

TEST_P(TileLargeSearch, IgnoresLength) {
  Vector db = randomDb(dim), rising = centre;
  const Vector lengths{1e-42f, 1e-37f, 1e-20f, 1e-6f, 7e4f, 1e19f, 3e38f};
  for (size_t i = 0; i < db.size(); ++i) db[i] *= lengths[i / dim % lengths.size()];
  for (int k = 0; k < dim; ++k) rising[k] = std::ldexp(rising[k], 2 * k - 140);
  setRow(db, 70, rising);
  EXPECT_EQ(bestRows({scaled(centre, 1e-41f), scaled(centre, 3e38f), Vector(dim), rising}, db, 4)[0], 70);
}

TEST_P(TileLargeSearch, RanksNanLastAndScoresZeroVectorsZero) {
  Vector db(static_cast<size_t>(dim) * rows(), 1), withNan = centre, withInfinity = centre;
  for (size_t row = 0; row < db.size() / dim; ++row) db[row * dim + row % dim] = row % 8 ? NAN : -INFINITY;
  setRow(db, 199, scaled(centre, -1));
  setRow(db, 201, Vector(dim));
  withNan.back() = NAN;
  withInfinity[40] = INFINITY;
  EXPECT_EQ(bestRows({withNan, withInfinity, Vector(dim), centre}, db, 2), std::vector({201, 199}));
  checkSearch(randomValues<float>(size_t{9} * dim, 4), db, dim, 4); // Here the K-th best is NaN.
}

INSTANTIATE_TEST_SUITE_P(Queries, TileLargeSearch, testing::Values(7, 9, 261), testing::PrintToStringParamName());

} // namespace
} // namespace tile_cuda
