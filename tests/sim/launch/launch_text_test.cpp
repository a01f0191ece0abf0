#include "core/convert/converter.h"

#include <gmock/gmock.h>

namespace tilescope {
namespace {

using testing::HasSubstr;

TEST(LaunchText, MayBeWrittenByHand) {
  const auto file =
      sim::parseLaunchFile("\xef\xbb\xbf// a launch\r\n{\u00a0\"kernel\": \"a//b,]\", /* \" */ \"grid\": [2, 3,],\r\n"
                           "\"args\": {\"x\": [1, -Infinity, // last\r\n], \"a\": NaN,},}",
                           "");
  ASSERT_TRUE(file) << file.error();
  EXPECT_EQ(file->kernel, "a//b,]");
  EXPECT_THAT(file->grid, testing::ElementsAre("2", "3"));
  EXPECT_EQ(file->arrays.at("x").values, (std::vector<sim::Number>{1, -HUGE_VAL}));
  EXPECT_EQ(sim::parseLaunchFile("```json\n{\"seed\": 7}\n```", "").value().seed, 7U);
  EXPECT_TRUE(std::isnan(std::get<double>(file->scalars.at("a"))));
}

TEST(LaunchText, MayHaveNoBreakSpacesInASize) {
  const Conversion conversion =
      Converter().convert({"__global__ void k(int* v) { v[blockIdx.x] = 1; }", "a.cu"},
                          {.launch = sim::parseLaunchFile("{\"grid\": \"cdiv(9,\u00a02)\"}", "").value()});
  EXPECT_THAT(conversion.kernels.at(0).verdictDetail, HasSubstr("grid 5,"));
}

TEST(LaunchText, HasItsMistakesNamedWithTheLine) {
  const std::vector<std::array<std::string, 3>> mistakes{
      {"{\n\"gird\": 1}", "line 2: gird: unknown key", "did you mean \"grid\"?"},
      {"{\"sharedBytes\": 1}", "line 1: ", "did you mean \"shared_bytes\"?"},
      {"{\"arguments\": {}}", "line 1: ", "did you mean \"args\"?"},
      {"{\"args\": {\n\"x\": {\"fill\": 0,\n\"cuont\": 1}}}", "line 3: args.x.cuont", "did you mean \"count\"?"},
      {"{\"args\": {\"x\": [1,\n\n\"two\"]}}", "line 3: args.x[1]", "must be a number"},
      {"{\"grid\": 1,\n\"block\": true}", "line 2: block", "must be an integer"},
      {"{\"grid\": 1,\n\"grid\": 2}", "line 2: grid", "already given on line 1"},
      {"/* a\nb */ {\"grid\": 1\n\"block\": 2}", "line 3", "expected '}'"},
      {"{\"grid\": [,]}", "line 1", "syntax error"}};
  for (const auto& [text, place, reason] : mistakes) {
    const auto file = sim::parseLaunchFile(text, "");
    ASSERT_FALSE(file) << text;
    EXPECT_THAT(file.error(), testing::AllOf(HasSubstr(place), HasSubstr(reason)));
  }
  EXPECT_THAT(sim::parseLaunchFile(R"({"colour": 1})", "").error(), testing::Not(HasSubstr("did you mean")));
}

TEST(LaunchText, NamesWhatIsNearestInTheKernel) {
  Converter converter;
  const auto errorWith = [&](const std::string& arguments) {
    const Conversion conversion =
        converter.convert({"__global__ void k(float* x, int length) { x[threadIdx.x] = length; }", "a.cu"},
                          {.launch = sim::parseLaunchFile("{\"args\": {\n" + arguments + "}}", "").value()});
    const Diagnostic* error = firstError(conversion.kernels.at(0).diagnostics);
    return error != nullptr ? error->message : "";
  };
  EXPECT_THAT(errorWith(R"("lenght": 4)"),
              testing::AllOf(HasSubstr("line 2: args.lenght"), HasSubstr("mean \"length\"?")));
  EXPECT_THAT(errorWith(R"("x": {"cuont": 4})"),
              testing::AllOf(HasSubstr("line 2: args.x.cuont"), HasSubstr("mean \"count\"?")));
}

} // namespace
} // namespace tilescope
