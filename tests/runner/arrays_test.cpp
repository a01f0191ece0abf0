#include "gpu/runner/arrays.h"

#include "gpu/runner/driver.h"

#include <cmath>
#include <cstring>
#include <gmock/gmock.h>

namespace tilescope::runner {
namespace {

using testing::HasSubstr;

run::Argument arrayOf(std::string name, ScalarType type, int64_t count) {
  return {.name = std::move(name),
          .kind = run::Argument::Kind::Pointer,
          .type = type,
          .bytes = count * byteSize(type),
          .contents = sim::Contents{.type = type},
          .comparedAs = type};
}

template <class Element>
std::vector<uint8_t> imageWith(const run::Launch& launch, const std::vector<Element>& values) {
  std::vector<uint8_t> image(layOut(launch).bytes);
  fillImage(image, launch);
  if (!values.empty()) std::memcpy(&image[guardBytes], values.data(), values.size() * sizeof(Element));
  return image;
}

/// The array starts as zeros.
template <class Element>
std::optional<Mismatch> compared(const run::Argument& array, const std::vector<Element>& wanted,
                                 const std::vector<Element>& found) {
  const run::Launch launch{.arguments = {array}};
  auto before = imageWith<Element>(launch, {});
  auto reference = imageWith(launch, wanted);
  auto other = imageWith(launch, found);
  return compareArray(reference, other, launch, 0, changesBetween(before, reference, launch).front(), 0);
}

std::string difference(const std::vector<float>& wanted, const std::vector<float>& found) {
  return compared(arrayOf("y", ScalarType::F32, std::ssize(wanted)), wanted, found).value_or(Mismatch{}).text;
}

TEST(Arrays, AreFilledAsTheSimulatorFillsThemAcrossChunks) {
  run::Argument array = arrayOf("x", ScalarType::F16, 1'200'001);
  array.contents = {.kind = sim::Contents::Kind::Reals, .type = ScalarType::F16, .seed = 5, .low = -1, .high = 1};
  const run::Launch launch{.arguments = {array}};
  std::vector<uint8_t> image = imageWith<float>(launch, {});
  std::vector<uint8_t> simulated;
  sim::extendContents(simulated, *array.contents, array.bytes);
  EXPECT_TRUE(std::equal(simulated.begin(), simulated.end(), image.begin() + guardBytes));
  EXPECT_EQ(strayWrite(image, launch), "");
}

TEST(Arrays, FloatsMayDifferByAShareOfTheLargest) {
  EXPECT_EQ(difference({100, 1}, {100, 1.005F}), "");
  EXPECT_EQ(difference({100, 1}, {100, 1.5F}), "y[1] is 1.5, not 1 (1 of 2 differ)");
  EXPECT_EQ(difference({100, 1}, {NAN, 1}), "y[0] is nan, not 100 (1 of 2 differ)");
  EXPECT_EQ(difference({NAN, INFINITY}, {-NAN, INFINITY}), "");
  EXPECT_THAT(difference({INFINITY, 1}, {-INFINITY, 1}), HasSubstr("y[0] is -inf"));
}

TEST(Arrays, AMaskOfHugeValuesExcusesNothing) {
  EXPECT_THAT(difference({-1e30F, -1e30F, 1, 2}, {-1e30F, -1e30F, 1, 3}), HasSubstr("y[3] is 3, not 2"));
}

TEST(Arrays, AnInputAndIntegersMustMatchExactly) {
  EXPECT_THAT(difference({0, 0}, {0, 1e-30F}), HasSubstr("y[1]"));
  const auto mismatch = compared<int64_t>(arrayOf("k", ScalarType::I64, 1), {1LL << 60}, {(1LL << 60) + 1});
  EXPECT_EQ(mismatch.value().text, "k[0] is 1152921504606846977, not 1152921504606846976 (1 of 1 differ)");
}

TEST(Arrays, FloatsInMixedBytesAreNeitherPassedNorBlamedForRounding) {
  run::Argument bytes = arrayOf("s", ScalarType::I8, 4);
  bytes.hidesFloats = true;
  EXPECT_TRUE(compared<float>(bytes, {1.5F}, {1.5000001F}).value().mayBeRounding);
  EXPECT_FALSE(compared<int>(bytes, {7}, {8}).value().mayBeRounding);
}

TEST(Arrays, AStrayWriteNamesItsArrayAndIndex) {
  const run::Launch launch{.arguments = {arrayOf("x", ScalarType::F32, 10), arrayOf("y", ScalarType::F32, 10)}};
  const auto strayAt = [&](int64_t offset) {
    std::vector<uint8_t> image = imageWith<float>(launch, {});
    image[layOut(launch).offsets[1] + offset] = 0;
    return strayWrite(image, launch);
  };
  EXPECT_EQ(strayAt(39), "");
  EXPECT_EQ(strayAt(48), "it wrote to y[12], past the end of its 10 elements");
  EXPECT_EQ(strayAt(-5), "it wrote to y[-2], before the start of the array");
}

TEST(Arrays, DataOfAnotherSizeThanStatedAreRefused) {
  run::Argument array = arrayOf("x", ScalarType::F32, 10);
  array.contents.reset();
  array.data = {"x.bin", "short"};
  EXPECT_THROW(layOut({.arguments = {array}}), Failure);
}

TEST(Arrays, PaddingMayDiffer) {
  run::Argument structs = arrayOf("s", ScalarType::I32, 6);
  structs.padding = {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1};
  EXPECT_FALSE(compared<int>(structs, {1, 2, 3, 4, 5, 6}, {1, 2, 0, 4, 5, 0}));
  EXPECT_THAT(compared<int>(structs, {1, 2, 3, 4, 5, 6}, {1, 2, 0, 0, 5, 0}).value().text, HasSubstr("s[3] is 0"));
}

} // namespace
} // namespace tilescope::runner
