#include "core/convert/converter.h"
#include "core/gallery/gallery.h"
#include "core/sim/launch/given.h"

#include <gmock/gmock.h>
#include <map>
#include <set>

namespace tilescope::gallery {
namespace {

using testing::ElementsAre;
using testing::Pair;

TEST(Gallery, HasEveryVariantOfEveryArchetype) {
  std::map<std::string_view, std::set<std::string_view>> variants;
  for (const Entry& entry : entries()) {
    variants[entry.archetype].insert(entry.variant());
    EXPECT_EQ(find(entry.name), &entry) << "another kernel is named " << entry.name;
    EXPECT_THAT(entry.summary(), testing::EndsWith(".")) << entry.name;
  }
  const auto has = [](std::string_view archetype, size_t count) { return Pair(archetype, testing::SizeIs(count)); };
  EXPECT_THAT(variants,
              ElementsAre(has("attention", 5), has("convolution", 8), has("elementwise", 3), has("embedding", 3),
                          has("fft", 5), has("fused", 4), has("gemm", 4), has("histogram", 4), has("kvcache", 4),
                          has("normalization", 6), has("pooling", 6), has("quantization", 5), has("reduction", 4),
                          has("rope", 3), has("scan", 3), has("sorting", 4), has("sparse", 6), has("stencil", 5)));
  EXPECT_EQ(find("saxpy"), nullptr);
}

TEST(Gallery, ASummaryIsTheOpeningCommentOnOneLine) {
  const Entry entry{"scan", "inclusive_scan-tiles", "// One,\n// two.\nint x; // Three.\n"};
  EXPECT_EQ(entry.summary(), "One, two.");
  EXPECT_EQ(entry.variant(), "inclusive_scan");
  EXPECT_EQ(entry.path(), "scan/inclusive_scan-tiles.cu");
}

/// The launch gives every size and all contents, so that nothing is inferred for it.
int64_t bytesOfWholeLaunch(const sim::LaunchFile& file, const std::vector<Parameter>& parameters) {
  const std::vector<sim::Given> given = sim::givenBy(file, parameters);
  sim::Launch launch;
  for (const sim::Given& one : given) launch.arguments.push_back(one.argument.value_or(sim::Argument{}));
  int64_t bytes = 0;
  for (size_t number = 0; number < given.size(); ++number) {
    EXPECT_TRUE(given[number].argument || (given[number].contents && given[number].count)) << parameters[number].name;
    bytes += sim::givenBytes(given[number], parameters, number, launch).value_or(0);
  }
  EXPECT_FALSE(file.grid.empty());
  sim::applyGivenGrid(file, parameters, launch);
  return bytes;
}

void expectGood(const Entry& entry, Converter& converter) {
  const auto small = sim::parseLaunchFile(entry.smallLaunch, ".");
  const auto large = sim::parseLaunchFile(entry.largeLaunch, ".");
  ASSERT_TRUE(small && large);
  const Conversion conversion = converter.convert({std::string(entry.source), entry.path()}, {.launch = *small});
  ASSERT_FALSE(conversion.hasErrors()) << firstError(conversion.allDiagnostics())->message;
  EXPECT_THAT(conversion.diagnostics, testing::IsEmpty()) << "the host code has errors";
  ASSERT_EQ(conversion.kernels.size(), 1);
  const KernelResult& kernel = conversion.kernels.front();
  EXPECT_EQ(kernel.verdict, sim::Verdict::Matches) << kernel.verdictDetail;
  const ShapeResult& shape = kernel.shapes.front();
  EXPECT_EQ(shape.liftingFault, "");
  EXPECT_GE(shape.check.launches, 10);
  EXPECT_EQ(shape.check.programsNotRun, 0);
  EXPECT_THAT(shape.check.linesNotRun, testing::IsEmpty());
  // The launcher's contract lets it reject a negative size, and an input too short for the loop that a size of 0
  // empties.
  EXPECT_THAT(shape.check.rejections,
              testing::Each(testing::ContainsRegex("negative.* = -|the kernel accesses elements .* = 0[,)]")));
  EXPECT_EQ(kernel.name, large->kernel);
  EXPECT_EQ(small->block, large->block);
  EXPECT_LT(bytesOfWholeLaunch(*small, kernel.parameters), 1 << 20);
  EXPECT_THAT(bytesOfWholeLaunch(*large, kernel.parameters) >> 20, testing::AllOf(testing::Ge(240), testing::Le(1100)));
}

Conversion convertAtItsBlock(const Entry& entry, Converter& converter) {
  return converter.convert({std::string(entry.source), entry.path()},
                           {.launch = *sim::parseLaunchFile(entry.smallLaunch, "."), .check = false});
}

TEST(Gallery, AllButTheseKernelsAreLifted) {
  Converter converter;
  std::vector<std::string_view> faithful;
  for (const Entry& entry : entries())
    if (convertAtItsBlock(entry, converter).kernels.at(0).form != Form::Lifted) faithful.push_back(entry.name);
  EXPECT_THAT(faithful, testing::IsSubsetOf({"adaptive_avg_pool", "adaptive_max_pool", "bitonic_sort", "conv_winograd",
                                             "embedding_bag", "fft_radix8", "flash_attention", "histogram_privatized",
                                             "merge_sort", "radix_sort", "rope_cached", "segmented", "spmm_csr",
                                             "spmv_csr", "spmv_csr_warp"}));
}

TEST(Gallery, LiftingKeepsEachKernelsPattern) {
  Converter converter;
  for (const Entry& entry : entries()) {
    const patterns::Recognition pattern = convertAtItsBlock(entry, converter).kernels.at(0).pattern.value();
    EXPECT_EQ(pattern.best.archetype, entry.archetype) << entry.name;
    EXPECT_EQ(pattern.best.variant, entry.variant()) << entry.name;
    EXPECT_GE(pattern.best.confidence, 0.7) << entry.name;
  }
}

TEST(Gallery, TheClassicsTakeAtMostFifteenLines) {
  Converter converter;
  for (const char* name : {"tiled_gemm", "tree_reduction", "softmax", "transpose"}) {
    const std::string python = convertAtItsBlock(*find(name), converter).code;
    const size_t begin = python.find("):\n", python.find("\ndef ", python.find("@ct.kernel"))) + 3;
    const std::string body = python.substr(begin, python.find("\n\n\n", begin) - begin);
    EXPECT_LE(std::ranges::count(body, '\n') + 1, 15) << body;
  }
}

std::set<std::string_view> archetypes() {
  std::set<std::string_view> names;
  for (const Entry& entry : entries()) names.insert(entry.archetype);
  return names;
}

class Archetype : public testing::TestWithParam<std::string_view> {};

TEST_P(Archetype, ConvertsAndMatchesWithoutAnError) {
  Converter converter;
  for (const Entry& entry : entries()) {
    SCOPED_TRACE(entry.path());
    if (entry.archetype == GetParam()) expectGood(entry, converter);
  }
}

INSTANTIATE_TEST_SUITE_P(Gallery, Archetype, testing::ValuesIn(archetypes()),
                         [](const auto& instance) { return std::string(instance.param); });

} // namespace
} // namespace tilescope::gallery
