#include "core/gallery/gallery.h"
#include "tests/patterns/recognised.h"

#include <gmock/gmock.h>

namespace tilescope::patterns {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

/// "W200 at 3: ..."
std::vector<std::string> notesOn(std::string_view text) {
  std::vector<std::string> notes;
  const std::vector<Recognised> kernels = recogniseAll(std::string(text));
  for (const Diagnostic& note : kernels.at(0).recognition.diagnostics)
    notes.push_back(note.code + " at " + std::to_string(note.range.line) + ": " + note.message);
  return notes;
}

std::vector<std::string> notesOnGallery(std::string_view name) { return notesOn(gallery::find(name)->source); }

TEST(Advice, AClearAndGoodKernelGetsNone) {
  for (const char* name : {"simple", "register_blocked", "warp_shuffle", "histogram_privatized", "spmv_csr_warp",
                           "layernorm", "causal_attention", "bitonic_sort_shared"})
    EXPECT_THAT(notesOnGallery(name), IsEmpty()) << name;
}

TEST(Advice, AWeakAnswerSaysSoAndWhatSpeaksAgainstIt) {
  EXPECT_THAT(notesOn(R"(__global__ void smooth(const float *in, float *out, int n) {
    float state = 0;
    for (int t = 0; t < n; ++t) {
      state = 0.9f * state + in[t * 32 + threadIdx.x];
      out[t * 32 + threadIdx.x] = state;
    }
  })"),
              ElementsAre("W200 at 4: the kernel looks like the scan pattern, but the confidence is only 55%",
                          StartsWith("W201 at 4: this line is evidence against the scan pattern")));
}

TEST(Advice, NoAnswerNamesTheNearestUnlessNothingIsNear) {
  EXPECT_THAT(notesOn(R"(__global__ void scatter(const int *to, const float *in, float *out) {
    out[to[threadIdx.x]] = in[threadIdx.x];
  })"),
              Not(Contains(StartsWith("I"))));
  EXPECT_THAT(notesOn(R"(__global__ void centre(const float *in, float *out, int n) {
    float sum = 0;
    for (int i = 0; i < n; ++i) sum += in[threadIdx.x * n + i];
    for (int i = 0; i < n; ++i) out[threadIdx.x * n + i] = in[threadIdx.x * n + i] * sum;
  })"),
              ElementsAre(AllOf(StartsWith("W200 at 4"), HasSubstr("the closest is normalization"))));
  EXPECT_THAT(notesOn("__global__ void idle() {}"), IsEmpty());
}

TEST(Advice, TwoPatternsThatScoreAlikeAreBothNamed) {
  EXPECT_THAT(
      notesOn(R"(__global__ void both(const float *a, const float *b, float *c, const int *key, int *bins, int n) {
    float sum = 0;
    for (int k = 0; k < n; ++k) sum += a[blockIdx.x * n + k] * b[k * n + threadIdx.x];
    c[blockIdx.x * n + threadIdx.x] = sum;
    atomicAdd(&bins[key[threadIdx.x]], 1);
  })"),
      Contains(AllOf(StartsWith("W202"), HasSubstr("gemm"), HasSubstr("histogram"))));
}

TEST(Advice, VariantsThatDifferOnlyInNameAreAllNamed) {
  EXPECT_THAT(
      notesOn(R"(__global__ void standardise(float *x, int n) {
    float sum = 0, squares = 0;
    x += threadIdx.x * n;
    for (int i = 0; i < n; ++i) sum += x[i], squares += x[i] * x[i];
    for (int i = 0; i < n; ++i) x[i] = (x[i] - sum / n) * rsqrtf(squares / n - sum * sum / n / n);
  })"),
      ElementsAre("W203 at 5: the variant of this kernel's pattern could be layernorm or instancenorm or groupnorm"));
}

TEST(Advice, TensorCoresAreOfferedForFp16Only) {
  EXPECT_THAT(notesOnGallery("naive_gemm"), Contains(AllOf(StartsWith("I600 at 13"), HasSubstr("tensor cores"))));
  EXPECT_THAT(notesOnGallery("tiled_gemm"), Not(Contains(StartsWith("I600"))));
}

TEST(Advice, ContendedAtomicsAreToldOfPrivateBins) {
  EXPECT_THAT(notesOnGallery("histogram_atomic"), ElementsAre(StartsWith("I600 at 8")));
}

TEST(Advice, ABetterVariantIsNamed) {
  for (const auto& [name, better] : {std::pair{"naive_gemm", "tiled_gemm"},
                                     {"tiled_gemm", "register_blocked"},
                                     {"tree_reduction", "warp_shuffle"},
                                     {"spmv_csr", "spmv_csr_warp"},
                                     {"multi_head_attention", "flash_attention_v2"},
                                     {"flash_attention", "flash_attention_v2"},
                                     {"bitonic_sort", "bitonic_sort_shared"}})
    EXPECT_THAT(notesOnGallery(name),
                Contains(AllOf(StartsWith("I601"), HasSubstr(std::string(better) + " variant is usually"))))
        << name;
}

} // namespace
} // namespace tilescope::patterns
