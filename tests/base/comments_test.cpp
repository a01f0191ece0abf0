#include "core/base/comments.h"

#include "core/base/comment_filter.h"

#include <gmock/gmock.h>

namespace tilescope {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// "first-last: text" for each comment on statements.
std::vector<std::string> remarksIn(std::string_view text) {
  std::vector<std::string> found;
  const Comments comments(text);
  for (const Comments::Remark& remark : comments.remarks())
    if (!remark.isOnDefinition)
      found.push_back(std::to_string(remark.firstLine) + '-' + std::to_string(remark.lastLine) + ": " + remark.text[0]);
  return found;
}

TEST(Comments, LoseTheirMarksAndRulersButNothingElse) {
  EXPECT_THAT(proseIn("/**\n * Scales a row.\n *\n * In\tplace. */"), ElementsAre("Scales a row.", "In place."));
  EXPECT_THAT(proseIn("//////////\n// ---- Phase 1 ----\n// =========="), ElementsAre("Phase 1"));
  EXPECT_THAT(proseIn("// [2, dim //\n// 2]\n// -x or *p, a float*"),
              ElementsAre("[2, dim //", "2]", "-x or *p, a float*"));
}

TEST(Comments, LeaveOutLicencesAndCode) {
  EXPECT_THAT(proseIn("// Copyright 2020 Someone\n// Adds two arrays."), IsEmpty());
  EXPECT_THAT(proseIn("// if (i < n) {\n//   float y = f(x[i],\n//     2);\n// }\n// #pragma unroll"), IsEmpty());
  EXPECT_THAT(proseIn("// Old:\n// const unsigned int j = i * 2;"), ElementsAre("Old:"));
  EXPECT_THAT(proseIn("// Each row is summed (see below);\n// y = x * sigmoid(x)"), testing::SizeIs(2));
  EXPECT_THAT(proseIn("// the same as\n// y[i] = x[i];\n// but faster"), testing::SizeIs(3));
}

TEST(Comments, AreAboutTheStatementBelowOrBesideThem) {
  EXPECT_THAT(remarksIn(R"(void f(float* x, int n) {
    int i = n; // beside
    // a loop
    #pragma unroll
    for (; i > 0; --i) {
      x[i] = g(/*scale=*/2,
               "// no comment");
      // nothing follows
    } // end of the loop
    // a sum
    float sum = 0.f;
    for (int j = 0; j < n; ++j) sum += x[j];
    // a wait
    __syncthreads();
    x[0] = sum;
#if 0
    // dead
    x[1] = 0;
#endif
  })"),
              ElementsAre("2-2: beside", "5-9: a loop", "11-12: a sum", "14-14: a wait"));
}

TEST(Comments, OnAFunctionAreThoseAboveItAndOnItsParameters) {
  const Comments comments(R"(// The heading of the file.

namespace n {
// Scales.
template <int N>
__global__ void f(float* out,  // [rows,
                               //  columns]
                  float by) {  // not zero
  // It takes
  // two lines.
  *out = by;
}

// A section.

void g() {}
})");
  EXPECT_THAT(comments.onDefinition(6), ElementsAre("Scales.", "It takes", "two lines."));
  EXPECT_THAT(comments.onParameters(6), ElementsAre("out: [rows, columns]", "by: not zero"));
  EXPECT_THAT(comments.around(1, 17), IsEmpty());
  EXPECT_THAT(comments.onDefinition(16), IsEmpty());
}

TEST(Comments, AreFoundInAnyPartOfAText) {
  const std::string text =
      "/* a */ #define A \\\n 1 // b\nvoid f(int a, // c\n int b) { // d\n // e\n int x = 0; // f\n"
      "for (;;) { /* g\n */\n } } // h\n// i";
  for (size_t first = 0; first < text.size(); ++first)
    for (size_t size = 0; first + size <= text.size(); ++size) {
      const Comments comments(text.substr(first, size));
      for (const Comments::Remark& remark : comments.remarks())
        ASSERT_TRUE(remark.isOnDefinition || remark.firstLine <= remark.lastLine) << text.substr(first, size);
    }
}

} // namespace
} // namespace tilescope
