#include "ptx_callers.h"
#include "references.h"

#include <cmath>
#include <numeric>

namespace tile_cuda {
namespace {

TEST(TilePtx, MixesAsRfc7693Says) {
  constexpr size_t count = 64;
  std::vector<uint64_t> records(6 * count);
  for (size_t i = 0; i < records.size(); ++i) records[i] = std::mt19937_64(i)();
  const DeviceArray<uint64_t> mixed(records);
  launchMix(mixed.data(), count);
  const auto rotate = [](uint64_t x, int bits) { return x >> bits | x << (64 - bits); };
  for (uint64_t* w = records.data(); w < records.data() + records.size(); w += 6) {
    for (const int half : {0, 1}) {
      w[0] += w[1] + w[4 + half];
      w[3] = rotate(w[3] ^ w[0], half ? 16 : 32);
      w[2] += w[3];
      w[1] = rotate(w[1] ^ w[2], half ? 63 : 24);
    }
  }
  EXPECT_EQ(mixed.read(), records);
}

TEST(TilePtx, GivesEveryLaneTheDotProduct) {
  for (const int count : {0, 1, 32, 45, 1000}) {
    const auto a = randomValues<float>(count, 1), b = randomValues<float>(count, 2);
    const DeviceArray<float> deviceA(a), deviceB(b), out(32);
    launchDot(deviceA.data(), deviceB.data(), count, out.data());
    for (const float sum : out.read()) EXPECT_NEAR(sum, std::inner_product(a.begin(), a.end(), b.begin(), 0.0), 1e-5);
  }
}

TEST(TilePtx, TakesTheSoftmaxOfEachWarp) {
  auto values = randomValues<float>(64, 1);
  for (int i = 0; i < 64; ++i) values[i] = 5 * values[i] + (i < 32 ? 0.0f : 500.0f);
  values[3] = -INFINITY;
  const DeviceArray<float> device(values);
  launchSoftmax(device.data(), 2);
  const auto shares = device.read();
  for (int i = 0; i < 64; ++i) {
    double total = 0;
    for (int lane = 0; lane < 32; ++lane) total += std::exp(static_cast<double>(values[i / 32 * 32 + lane]));
    const double expected = std::exp(static_cast<double>(values[i])) / total;
    EXPECT_NEAR(shares[i], expected, 3e-6 * expected) << "thread " << i;
  }
}

} // namespace
} // namespace tile_cuda
