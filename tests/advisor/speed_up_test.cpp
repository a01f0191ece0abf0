#include "core/gallery/gallery.h"
#include "core/report/text.h"
#include "tests/advisor/inspected.h"
#include "tests/support/sources.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <sstream>

namespace tilescope::advisor {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr int64_t many = 1 << 26;

const std::string sharedBins = R"(__shared__ unsigned bins[256];
bins[t] = 0;
__syncthreads();
for (int j = i; j < n; j += gridDim.x * 256)
  atomicAdd(&bins[int(in[j] * 256) & 255], 1u);
__syncthreads();
out[i] = bins[t];)";

SpeedUp speedUpOf(const std::string& body, const std::string& launch, ConvertOptions options = {}) {
  options.launch = launchFile(launch);
  return analyse(kernelOf(body), options).kernels.at(0).inspection->speedUp.value();
}

double ceilingOf(const Prediction& prediction, std::string_view name) {
  return std::ranges::find(prediction.ceilings, name, &Ceiling::name)->seconds;
}

TEST(SpeedUp, AgreesWithTheRecordedTimesOfTheGallery) {
  std::istringstream rows(test::readTestFile("advisor/recorded/times.tsv"));
  int kernels = 0, originals = 0, ratios = 0;
  std::string misses;
  const auto isNear = [](double modelled, double measured) {
    return std::abs(std::log(modelled / measured)) < std::log(1.3);
  };
  for (std::string row; std::getline(rows, row);) {
    if (row.starts_with('#')) continue;
    std::string name, gpu;
    double original = 0, conversion = 0;
    std::istringstream(row) >> name >> gpu >> original >> conversion;
    const gallery::Entry* entry = gallery::find(name);
    ASSERT_NE(entry, nullptr) << name;
    const Conversion result =
        analyse(std::string(entry->source), {.launch = launchFile(std::string(entry->largeLaunch)), .gpu = gpu});
    const auto timed = std::ranges::find_if(result.kernels, [](const KernelResult& kernel) {
      return kernel.inspection && kernel.inspection->launchOrigin == "from the launch file";
    });
    ASSERT_NE(timed, result.kernels.end()) << name;
    const SpeedUp& modelled = timed->inspection->speedUp.value();
    const double measured = original / conversion;
    ++kernels;
    originals += isNear(modelled.original.seconds * 1e6, original);
    ratios += isNear(modelled.ratio(), measured);
    if (!isNear(modelled.ratio(), measured))
      misses += fmt::format("{}: {:.2f} for {:.2f}\n", name, modelled.ratio(), measured);
    EXPECT_FALSE(measured > 1.2 && modelled.isLoss()) << name << " is faster, but told to stay in CUDA";
    EXPECT_FALSE(measured < 0.6 && !modelled.isLoss()) << name << " is much slower, but gets no warning";
  }
  EXPECT_GE(kernels, 80);
  EXPECT_GE(originals, 0.75 * kernels);
  EXPECT_GE(ratios, 0.7 * kernels)
      << misses << "If the conversions have changed, record them again: see benchmarks/prediction_error.py";
}

TEST(SpeedUp, BothSidesOfACopyMoveTheSameBytes) {
  const SpeedUp copy = speedUpOf("if (i < n) out[i] = in[i];", launchOf(many / 256, 256, many, many));
  EXPECT_EQ(copy.conversion.prediction.limitedBy, "device memory");
  EXPECT_DOUBLE_EQ(ceilingOf(copy.conversion.prediction, "device memory"), ceilingOf(copy.original, "device memory"));
  EXPECT_FALSE(copy.isLoss());
  EXPECT_FALSE(copy.isEnlarged);
}

TEST(SpeedUp, SampledLoopsCountEveryIteration) {
  for (const Form form : {Form::Lifted, Form::Faithful})
    for (const char* body :
         {"float s = 0; for (int j = 0; j < n; ++j) s += in[j * 16384 + i]; out[i] = s;",
          "__shared__ float s[256]; for (int j = 0; j < n; ++j) { s[t] = in[j * 16384 + i]; __syncthreads();"
          "out[i] += s[(t * t) & 255]; __syncthreads(); }"}) {
      SCOPED_TRACE(body);
      const auto secondsFor = [&](int64_t n) {
        return ceilingOf(speedUpOf(body, launchOf(64, 256, n, many), {.form = form}).conversion.prediction,
                         "device memory");
      };
      const double bytes = 4.0 * 16384 * (3001 + 1);
      EXPECT_NEAR(secondsFor(3001), bytes / (0.9 * 3352e9), 0.02 * secondsFor(3001));
    }
}

TEST(SpeedUp, AGatherCostsWhatItsAddressesDo) {
  const auto secondsFor = [](const std::string& index) {
    return speedUpOf("out[i] = in[" + index + "];", launchOf(many / 256, 256, many, many))
        .conversion.prediction.seconds;
  };
  EXPECT_LT(secondsFor("i ^ 1"), 1.2 * secondsFor("i"));
  EXPECT_GT(secondsFor("int((in[i] - 1) * 60000000)"), 3 * secondsFor("int(in[i] - 1) + i"));
}

TEST(SpeedUp, AtomicsCostMoreOnFewerAddresses) {
  const auto atomicsFor = [](const std::string& bins) {
    return ceilingOf(
        speedUpOf("atomicAdd(&out[int((in[i] - 1) * " + bins + ")], 1.0f);", launchOf(many / 256, 256, many, many))
            .original,
        "atomics");
  };
  EXPECT_GT(atomicsFor("256"), 10 * atomicsFor("1000000"));
}

TEST(SpeedUp, ASecondPassOverALongRowComesFromDeviceMemory) {
  const auto passesFor = [](int64_t n) {
    const SpeedUp rows =
        speedUpOf("const float *row = in + blockIdx.x * n; float s = 0; for (int j = t; j < n; j += 256) s += row[j];"
                  "for (int j = t; j < n; j += 256) s *= row[j]; if (s == 0) out[0] = 1;",
                  launchOf(many / n, 256, n, many));
    return ceilingOf(rows.original, "device memory") / (4.0 * many / (0.9 * 3352e9));
  };
  EXPECT_NEAR(passesFor(1024), 1, 0.05);
  EXPECT_NEAR(passesFor(65536), 2, 0.1);
}

TEST(SpeedUp, TheOriginalIsCountedAsNvccWouldCompileIt) {
  const auto workOf = [](const std::string& body) {
    return inspected(kernelOf("float s = 0;" + body), launchOf(4, 256, 4096, 1 << 16)).inspection->profile->work;
  };
  const Work unrolled = workOf("for (int j = t; j < n; j += 256) s += in[j]; out[i] = s;");
  EXPECT_DOUBLE_EQ(workOf("for (int j = t; j < n; j += blockDim.x) s += in[j]; out[i] = s;").waits, 4 * unrolled.waits);
  EXPECT_DOUBLE_EQ(workOf("for (int j = t; j < n; j += 256) s += in[j] * in[8 * t]; out[i] = s;").traffic.lines,
                   unrolled.traffic.lines);
  EXPECT_EQ(unrolled.traffic.partialStores, 0);
  EXPECT_EQ(workOf("out[8 * i] = s;").traffic.partialStores, 1024);
}

TEST(SpeedUp, SharedBinsStayInCuda) {
  const Conversion result = analyse(kernelOf(sharedBins), {.launch = launchFile(launchOf(1024, 256, many, many))});
  EXPECT_THAT(said(result.kernels[0], "W404"),
              testing::AllOf(HasSubstr("line 6"), HasSubstr("the atomics on 'bins' go to global memory"),
                             HasSubstr("Keep this kernel in CUDA"), HasSubstr("modelled")));
  EXPECT_THAT(report::analysisText(result), HasSubstr("keep this kernel in CUDA: cuTile has no shared memory"));
}

TEST(SpeedUp, AWavefrontStaysInCuda) {
  const SpeedUp wavefront = speedUpOf(R"(__shared__ float s[33][34];
    for (int r = 0; r < 32; ++r) s[r + 1][t + 1] = in[(blockIdx.x * 32 + r) * 32 + t];
    s[0][t] = s[t + 1][0] = 0;
    __syncthreads();
    for (int d = 0; d < n; ++d) {
      int r = d - t;
      if (r >= 0 && r < 32) s[r + 1][t + 1] += fmaxf(s[r][t], fmaxf(s[r][t + 1], s[r + 1][t]));
      __syncthreads();
    }
    out[i] = s[32][t + 1];)",
                                      launchOf(16384, 32, 63, many));
  EXPECT_TRUE(wavefront.isLoss());
  EXPECT_THAT(wavefront.reason(), HasSubstr("'s' passes between threads through global memory"));
}

TEST(SpeedUp, APlainConversionWarnsOnlyWhenItChecks) {
  const auto warningOf = [](bool checks, int64_t blocks, int64_t n) {
    const ConvertOptions options{.launch = launchFile(launchOf(blocks, 256, n, std::max(n, blocks * 256))),
                                 .check = checks};
    return said(Converter().convert({kernelOf(sharedBins), "k.cu"}, options).kernels.at(0), "W404");
  };
  EXPECT_THAT(warningOf(true, 1024, many), HasSubstr("Keep this kernel in CUDA"));
  EXPECT_EQ(warningOf(false, 1024, many), "");
  EXPECT_EQ(warningOf(true, 2, 2000), "") << "a launch of two blocks says nothing of real ones";
}

TEST(SpeedUp, OpenSizesAreEnlargedToFillTheGpu) {
  const KernelResult kernel = inspected(kernelOf("if (i < n) out[i] = in[i];"));
  const SpeedUp& speedUp = kernel.inspection->speedUp.value();
  EXPECT_TRUE(speedUp.isEnlarged);
  EXPECT_NE(speedUp.launch, kernel.inspection->profile->launch);
  EXPECT_GT(speedUp.original.seconds, 5 * kernel.inspection->prediction->seconds);
}

TEST(SpeedUp, AFaultyLaunchSaysWhyThereIsNone) {
  const Conversion result = analyse(kernelOf("out[i] = 1;"), {.launch = launchFile(launchOf(4, 64, 0, 100))});
  EXPECT_FALSE(result.kernels[0].inspection->speedUp);
  EXPECT_THAT(report::analysisText(result),
              testing::AllOf(HasSubstr("conversion: not modelled: "), Not(HasSubstr("times as fast"))));
}

} // namespace
} // namespace tilescope::advisor
