// Times the five kernels over a range of sizes, beside their floors and the card's copy bandwidth.
#include "../tests/device_array.h"
#include "../tests/formulas.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>
#include <numeric>
#include <string>
#include <tile_cuda.h>

namespace tile_cuda {
namespace {

struct Point {
  int count;
  double seconds;
};

struct Series {
  const char* name;
  const char* workload;
  const char* counted; ///< What a point's count counts.
  const char* unit;    ///< What the throughput counts.
  double unitsEach;
  double floor;     ///< Units a second, set for an RTX 4050.
  double bytesEach; ///< The least traffic, or 0 where it says nothing about the speed.
  std::vector<Point> points;
  bool correct; ///< The last record of the largest launch is as its reference has it.
};

/// Medians between CUDA events. Each launch follows a copy that empties L2, and lets the host get ahead of the GPU.
class Timer {
public:
  static constexpr int warmUps = 2, repeats = 15, launches = warmUps + repeats;

  Timer() {
    throwOn(cudaEventCreate(&start_));
    throwOn(cudaEventCreate(&end_));
  }

  ~Timer() {
    cudaEventDestroy(start_);
    cudaEventDestroy(end_);
  }

  /// Each count is four times the one before.
  std::vector<Point> sweep(int largest, int points, const std::function<cudaError_t(int count)>& call) const {
    std::vector<Point> swept;
    for (int point = points - 1; point >= 0; --point) {
      const int count = largest >> 2 * point;
      swept.push_back(time(count, [&] {
        if (call(count) != cudaSuccess) throw std::runtime_error(tile_cuda_last_error());
      }));
    }
    return swept;
  }

  /// Bytes read and written in a second.
  double copyBandwidth() const {
    return 2.0 * copyBytes / time(1, [this] { copy(); }).seconds;
  }

private:
  static constexpr size_t copyBytes = size_t{512} << 20;

  void copy() const { throwOn(cudaMemcpyAsync(to_.data(), from_.data(), copyBytes, cudaMemcpyDeviceToDevice)); }

  Point time(int count, const std::function<void()>& launch) const {
    std::vector<double> times;
    for (int trip = 0; trip < launches; ++trip) {
      copy();
      throwOn(cudaEventRecord(start_));
      launch();
      throwOn(cudaEventRecord(end_));
      throwOn(cudaEventSynchronize(end_));
      float milliseconds = 0;
      throwOn(cudaEventElapsedTime(&milliseconds, start_, end_));
      if (trip >= warmUps) times.push_back(milliseconds / 1000.0);
    }
    std::sort(times.begin(), times.end());
    return {count, times[repeats / 2]};
  }

  DeviceArray<char> from_{copyBytes}, to_{copyBytes};
  cudaEvent_t start_ = nullptr, end_ = nullptr;
};

/// Random, with a period that no record's length divides.
template <class Element>
void fillRandomly(const DeviceArray<Element>& array, size_t count) {
  const auto values = randomValues<Element>(std::min<size_t>(count, 4'000'037), count);
  for (size_t done = 0; done < count; done += values.size())
    throwOn(cudaMemcpy(array.data() + done, values.data(), std::min(values.size(), count - done) * sizeof(Element),
                       cudaMemcpyHostToDevice));
}

bool isNear(double value, double expected) { return std::abs(value - expected) < 1e-6; }

Series timeHash(const Timer& timer) {
  constexpr size_t most = 1 << 22, stride = 128;
  const DeviceArray<uint8_t> states(most * stride), hashes(most * TILE_HASH_LEN);
  fillRandomly(states, most * stride);
  std::vector<uint8_t> last(stride);
  std::iota(last.begin(), last.end(), 0);
  throwOn(cudaMemcpy(states.data() + (most - 1) * stride, last.data(), stride, cudaMemcpyHostToDevice));
  const auto points = timer.sweep(
      most, 7, [&](int count) { return tile_batch_hash(states.data(), hashes.data(), stride, count, nullptr); });
  // The end of BLAKE2b-512 of the bytes 0 to 127.
  const bool correct = hashes.readLast(8) == std::vector<uint8_t>{0x80, 0x6c, 0x5d, 0xcc, 0x0d, 0xa3, 0xd1, 0x15};
  return {"hash", "128-byte states", "states", "hashes/s", 1, 1e7, stride + TILE_HASH_LEN, points, correct};
}

Series timeEmbed(const Timer& timer) {
  constexpr size_t most = 1 << 22, length = 16;
  const DeviceArray<int> tokens(most * length);
  const DeviceArray<float> vectors(most * TILE_EMBED_DIM);
  fillRandomly(tokens, most * length);
  const auto points = timer.sweep(
      most, 7, [&](int count) { return tile_batch_embed(tokens.data(), vectors.data(), length, count, nullptr); });
  const bool correct =
      std::ranges::equal(vectors.readLast(TILE_EMBED_DIM), embedding(tokens.readLast(length).data(), length), isNear);
  return {"embed", "16 tokens", "records", "vectors/s", 1, 1e6, 4 * (length + TILE_EMBED_DIM), points, correct};
}

Series timeSearch(const Timer& timer) {
  constexpr size_t most = 1024, rows = 100'000, dim = 64, topK = 10;
  const DeviceArray<float> queries(randomValues<float>(most * dim, 1)), db(randomValues<float>(rows * dim, 2));
  const DeviceArray<float> scores(most * topK);
  const DeviceArray<int> indices(most * topK);
  const auto points = timer.sweep(most, 6, [&](int count) {
    return tile_batch_cosine_search(queries.data(), db.data(), indices.data(), scores.data(), dim, rows, count, topK,
                                    nullptr);
  });
  const double error = searchError(queries.readLast(dim).data(), db.read(), dim, topK, indices.readLast(topK).data(),
                                   scores.readLast(topK).data());
  return {"search", "100K x 64, top 10", "queries", "comparisons/s", rows, 1e10, 0, points, error <= searchTolerance};
}

Series timeEvolve(const Timer& timer) {
  constexpr size_t most = 1 << 26;
  constexpr float rate = 0.01f;
  const DeviceArray<float> scores(most), rewards(most);
  const DeviceArray<int> wins(most), totals(most);
  fillRandomly(scores, most);
  fillRandomly(rewards, most);
  for (int* counters : {wins.data(), totals.data()}) throwOn(cudaMemset(counters, 0, most * sizeof(int)));
  double expected = scores.readLast(1)[0];
  const auto points = timer.sweep(most, 7, [&](int count) {
    return tile_batch_evolve(scores.data(), rewards.data(), wins.data(), totals.data(), count, rate, -1, 1, nullptr);
  });
  const float reward = rewards.readLast(1)[0];
  for (int step = 1; step <= Timer::launches; ++step)
    expected = std::clamp(evolvedScore(expected, reward, reward > 0 ? step : 0, step, rate), -1.0, 1.0);
  const bool correct = isNear(scores.readLast(1)[0], expected) && totals.readLast(1)[0] == Timer::launches;
  return {"evolve", "one step", "scores", "scores/s", 1, 1e8, 28, points, correct};
}

Series timeSvd(const Timer& timer) {
  constexpr size_t most = 1 << 18, side = 10, each = side * side;
  const DeviceArray<float> matrices(most * each), u(most * each), s(most * side), vt(most * each);
  fillRandomly(matrices, most * each);
  const auto points = timer.sweep(most, 7, [&](int count) {
    return tile_batch_svd(matrices.data(), u.data(), s.data(), vt.data(), side, side, count, 30, 1e-6f, nullptr);
  });
  const double error = svdError(matrices.readLast(each).data(), u.readLast(each).data(), s.readLast(side).data(),
                                vt.readLast(each).data(), side, side);
  return {"svd", "10 x 10", "matrices", "matrices/s", 1, 1e3, 0, points, error <= svdTolerance};
}

/// One line, for the largest count.
void printJson(const Series& series) {
  const auto [count, seconds] = series.points.back();
  std::printf(R"({"kernel": "%s", "workload": "%s", "count": %d, "unit": "%s", "throughput": %.6g, "floor": %g, )"
              R"("microseconds": %.6g, "correct": %s})"
              "\n",
              series.name, series.workload, count, series.unit, count * series.unitsEach / seconds, series.floor,
              seconds * 1e6, series.correct ? "true" : "false");
}

void printTable(const Series& series, double bandwidth) {
  std::printf("\n%s, %s%s\n", series.name, series.workload, series.correct ? "" : ": THE RESULT IS WRONG");
  for (const auto [count, seconds] : series.points) {
    const double throughput = count * series.unitsEach / seconds;
    std::printf("%10d %-8s %9.1f us %10.3g %s %10.1fx the floor", count, series.counted, seconds * 1e6, throughput,
                series.unit, throughput / series.floor);
    if (series.bytesEach > 0)
      std::printf(" %4.0f%% of copy bandwidth", 100 * throughput * series.bytesEach / bandwidth);
    std::printf("\n");
  }
}

} // namespace
} // namespace tile_cuda

int main(int argc, char** argv) try {
  using namespace tile_cuda;
  const bool asJson = argc == 2 && std::string(argv[1]) == "--json";
  if (argc > 1 && !asJson) {
    std::fprintf(stderr, "usage: tile_cuda_benchmark [--json]\n");
    return 2;
  }
  cudaDeviceProp device{};
  throwOn(cudaGetDeviceProperties(&device, 0));
  const Timer timer;
  const double bandwidth = timer.copyBandwidth();
  if (!asJson) std::printf("%s, which copies %.0f GB/s\n", device.name, bandwidth / 1e9);
  for (const auto time : {timeHash, timeEmbed, timeSearch, timeEvolve, timeSvd}) {
    const Series series = time(timer);
    asJson ? printJson(series) : printTable(series, bandwidth);
    std::fflush(stdout);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "tile_cuda_benchmark needs an NVIDIA GPU with 3 GB free, and its driver: %s\n", error.what());
  return 1;
}
