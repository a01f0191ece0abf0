#include "core/base/walk.h"
#include "core/convert/converter.h"

#include <gmock/gmock.h>

namespace tilescope {
namespace {

using sim::Verdict;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const SourceText twoKernels{R"(__global__ void add(const int *a, int *b, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) b[i] = a[i] ^ b[i];
}
__global__ void twice(float *v) { v[blockIdx.x * blockDim.x + threadIdx.x] *= 2.0f; }
)",
                            "two.cu"};

const SourceText templated{
    R"(template <int STEP, class T = float> __global__ void shift(T *v) { v[threadIdx.x] += STEP; }
void host(float *v) { shift<1><<<1, 32>>>(v); })",
    "shift.cu"};

std::vector<std::string> codesOf(const std::vector<Diagnostic>& diagnostics) {
  std::vector<std::string> codes(diagnostics.size());
  std::ranges::transform(diagnostics, codes.begin(), &Diagnostic::code);
  return codes;
}

std::vector<std::string> namesOf(const Conversion& conversion) {
  std::vector<std::string> names(conversion.kernels.size());
  std::ranges::transform(conversion.kernels, names.begin(), &KernelResult::fullName);
  return names;
}

/// Translates the first of the two kernels with `|` for `^`, where `isWrong` says so.
Translator planting(const std::function<bool(const TranslateOptions&)>& isWrong) {
  return [isWrong](simt::Kernel kernel, const TranslateOptions& options) {
    walk(kernel.region, [&](simt::Op& op) {
      if (op.code == simt::Opcode::Xor && isWrong(options)) op.code = simt::Opcode::Or;
    });
    return translate(kernel, options);
  };
}

TEST(Converter, ConvertsChecksAndExplainsEveryKernel) {
  const Conversion result = Converter().convert(twoKernels, {.keepIr = true});
  ASSERT_THAT(namesOf(result), ElementsAre("add", "twice"));
  EXPECT_FALSE(result.hasErrors());
  for (const KernelResult& kernel : result.kernels) {
    EXPECT_EQ(kernel.verdict, Verdict::Matches) << kernel.verdictDetail;
    EXPECT_EQ(kernel.pattern->best.archetype, "elementwise");
    EXPECT_THAT(result.code, HasSubstr("def launch_" + kernel.pythonName + "("));
    EXPECT_THAT(kernel.ir, HasSubstr("store"));
    EXPECT_THAT(kernel.shapes.front().tileIr, HasSubstr("tile<"));
    EXPECT_FALSE(kernel.shapes.front().passes.empty());
    EXPECT_EQ(kernel.shapes.front().liftingFault, "");
  }
  EXPECT_EQ(result.sourceLines.size(), std::ranges::count(result.code, '\n'));
  EXPECT_THAT(result.sourceLines, testing::Contains(testing::Contains(3)));
}

TEST(Converter, WithoutTheCheckNothingIsSaidToMatch) {
  const Conversion result = Converter().convert(twoKernels, {.check = false});
  EXPECT_EQ(result.kernels[0].verdict, Verdict::NotChecked);
  EXPECT_EQ(result.code, Converter().convert(twoKernels).code);
}

TEST(Converter, ALiftedFormThatDiffersGivesWayToTheFaithfulOne) {
  const Conversion result = Converter(planting([](const TranslateOptions& options) {
                              return options.form == Form::Lifted;
                            })).convert(twoKernels);
  const KernelResult& kernel = result.kernels[0];
  EXPECT_EQ(kernel.form, Form::Faithful);
  EXPECT_EQ(kernel.verdict, Verdict::Matches);
  ASSERT_THAT(codesOf(kernel.diagnostics), ElementsAre("W204"));
  EXPECT_THAT(kernel.diagnostics[0].message, HasSubstr("gave different results"));
  EXPECT_THAT(kernel.shapes.front().liftingFault, HasSubstr("gave different results"));
  EXPECT_THAT(result.code, HasSubstr(" ^ "));
  EXPECT_EQ(result.kernels[1].form, Form::Lifted);
}

TEST(Converter, AKernelThatDiffersForAnyBlockIsNeverEmitted) {
  const Conversion result = Converter(planting([](const TranslateOptions& options) {
                              return options.block[0] == 64;
                            })).convert(twoKernels, {.blocks = {{32, 1, 1}, {64, 1, 1}}});
  const KernelResult& kernel = result.kernels[0];
  EXPECT_FALSE(kernel.isConverted());
  EXPECT_EQ(kernel.verdict, Verdict::Differs);
  ASSERT_THAT(codesOf(kernel.diagnostics), ElementsAre("E500"));
  EXPECT_THAT(result.code, Not(HasSubstr("launch_add")));
  EXPECT_THAT(result.code, HasSubstr("add was refused. E500"));
  EXPECT_THAT(result.code, HasSubstr("def launch_twice("));
}

TEST(Converter, AnInternalErrorInLiftingGivesWayToTheFaithfulForm) {
  const Conversion result = Converter([](const simt::Kernel& kernel, const TranslateOptions& options) {
                              if (options.form == Form::Lifted) throw InternalError("planted");
                              return translate(kernel, options);
                            }).convert(twoKernels);
  EXPECT_EQ(result.kernels[0].form, Form::Faithful);
  EXPECT_EQ(result.kernels[0].verdict, Verdict::Matches);
  EXPECT_THAT(codesOf(result.kernels[0].diagnostics), ElementsAre("W204"));
}

TEST(Converter, AnyFailureEndsOnlyItsKernel) {
  const std::vector<std::pair<std::function<void()>, std::string>> failures{
      {[] { refuse({}, "planted", ""); }, "E102"},
      {[] { throw InternalError("planted"); }, "E500"},
      {[] { throw std::bad_alloc(); }, "E500"}};
  for (const auto& [fail, code] : failures) {
    const Conversion result = Converter([&](const simt::Kernel& kernel, const TranslateOptions& options) {
                                if (kernel.parameters.size() == 1) fail();
                                return translate(kernel, options);
                              }).convert(twoKernels);
    EXPECT_EQ(result.kernels[0].verdict, Verdict::Matches);
    EXPECT_FALSE(result.kernels[1].isConverted());
    ASSERT_THAT(codesOf(result.kernels[1].diagnostics), ElementsAre(code));
    EXPECT_EQ(result.kernels[1].diagnostics[0].range.line, 5);
    EXPECT_TRUE(result.hasErrors());
  }
}

TEST(Converter, ARaceIsAnErrorAndNoMatch) {
  const Conversion result = Converter().convert({"__global__ void k(int *v) { v[0] += threadIdx.x; }", "k.cu"});
  EXPECT_EQ(result.kernels[0].verdict, Verdict::NotChecked);
  EXPECT_THAT(codesOf(result.kernels[0].diagnostics), testing::Contains("E300"));
  EXPECT_THAT(result.code, HasSubstr("k has an error. E300"));
}

TEST(Converter, SelectsKernelsByName) {
  Converter converter;
  EXPECT_THAT(namesOf(converter.convert(twoKernels, {.kernels = {"twice"}})), ElementsAre("twice"));
  const Conversion missing = converter.convert(twoKernels, {.kernels = {"thrice"}});
  EXPECT_THAT(missing.missingKernels, ElementsAre("thrice"));
  ASSERT_THAT(codesOf(missing.diagnostics), ElementsAre("E101"));
  EXPECT_THAT(missing.diagnostics[0].workaround, HasSubstr("add, twice"));
}

TEST(Converter, SelectsAnInstantiationHoweverItIsSpelled) {
  Converter converter;
  for (const auto& [asked, found] : {std::pair{"shift", "shift<1, float>"},
                                     {"shift<64,int>", "shift<64, int>"},
                                     {"shift<2 * 4, unsigned>", "shift<8, unsigned int>"},
                                     {"shift<1>", "shift<1, float>"}})
    EXPECT_THAT(namesOf(converter.convert(templated, {.kernels = {asked}})), ElementsAre(found)) << asked;
}

TEST(Converter, ALaunchFileThatDoesNotFitIsAnError) {
  Converter converter;
  const Conversion misnamed = converter.convert(twoKernels, {.launch = sim::LaunchFile{.kernel = "other"}});
  EXPECT_THAT(codesOf(misnamed.diagnostics), ElementsAre("E104"));
  const Conversion misfit =
      converter.convert(twoKernels, {.launch = sim::LaunchFile{.kernel = "add", .scalars = {{"m", int64_t{3}}}}});
  EXPECT_THAT(codesOf(misfit.kernels[0].diagnostics), ElementsAre("E104"));
  EXPECT_EQ(misfit.kernels[1].verdict, Verdict::Matches);
}

TEST(Converter, EachKernelOfALaunchFileGetsItsOwnLaunch) {
  const auto launch = sim::parseLaunchFile(R"({"grid": 1, "kernels": [{"kernel": "shift<2, int>", "block": 16},
      {"kernel": "shift", "block": 64}, {"kernel": "absent"}]})",
                                           "");
  const Conversion result = Converter().convert(templated, {.launch = launch.value()});
  std::map<std::string, int64_t> threads;
  for (const KernelResult& kernel : result.kernels) threads[kernel.fullName()] = kernel.shapes.at(0).block[0];
  EXPECT_EQ(threads, (std::map<std::string, int64_t>{{"shift<1, float>", 64}, {"shift<2, int>", 16}}));
  EXPECT_THAT(codesOf(result.diagnostics), ElementsAre("E104"));
}

TEST(Converter, ThePreviewHasNoVerdictAndAStopLeavesNoResult) {
  Converter converter;
  std::stop_source stop;
  const Conversion result = converter.convert(twoKernels, {}, stop.get_token(), [&](const Conversion& preview) {
    EXPECT_THAT(preview.code, HasSubstr("def launch_add("));
    EXPECT_EQ(preview.kernels[0].verdict, Verdict::NotChecked);
    stop.request_stop();
  });
  EXPECT_TRUE(result.wasCancelled);
  EXPECT_EQ(result.code, "");
  EXPECT_EQ(converter.convert(twoKernels).kernels[0].verdict, Verdict::Matches);
}

TEST(Converter, TextWithoutAKernelIsAnError) {
  Converter converter;
  for (const std::string& text : {std::string(), std::string("Dear reader,"), std::string("\0\xff\x01", 3)}) {
    const Conversion result = converter.convert({text, "odd.cu"});
    EXPECT_TRUE(result.hasErrors());
    EXPECT_EQ(result.code, "");
  }
}

} // namespace
} // namespace tilescope
