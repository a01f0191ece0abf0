#include "tests/translate/translated.h"

namespace tilescope::test {
namespace {

using tile::Opcode;

std::string kernelWith(const std::string& body, const std::string& type = "half") {
  return "#include <cuda_fp16.h>\n#include <cuda_bf16.h>\nusing T = " + type + R"(;
    __global__ void k(const T* A, const T* B, float* C, int M, int N, int K) {
      int r = blockIdx.y * blockDim.y + threadIdx.y, c = blockIdx.x * blockDim.x + threadIdx.x;
      if (r < M && c < N) { float sum = 0; )" +
         body + " }\n}";
}

constexpr Dim3 block{8, 8, 1};
const std::string loop = "for (int k = 0; k < K; ++k) ";
const std::string term = "(float)A[r * K + k] * (float)B[k * N + c]";
const std::string store = "; C[r * N + c] = sum;";

class Product : public testing::TestWithParam<std::string> {};

TEST_P(Product, BecomesMma) {
  for (const char* type : {"half", "__nv_bfloat16", "float"}) {
    const Translated product(kernelWith(GetParam(), type), block);
    EXPECT_EQ(product.lifted.form, Form::Lifted);
    EXPECT_EQ(product.count(Opcode::Mma), 1);
  }
}

INSTANTIATE_TEST_SUITE_P(Spellings, Product,
                         testing::Values(loop + "sum = " + term + " + sum" + store,
                                         loop + "sum = fmaf(B[k * N + c], A[r * K + k], sum)" + store,
                                         loop + "sum += (float)A[k * M + r] * (float)B[c * K + k]" + store,
                                         loop + "sum += " + term + "; C[c * M + r] = fmaxf(2 * sum + C[c * M + r], 0);",
                                         loop + "C[r * N + c] += " + term + ";",
                                         "sum = C[r * N + c];" + loop + "sum += " + term + store,
                                         "const T *a = A + r * K, *b = B + c;" + loop +
                                             "{ sum += (float)*a++ * (float)*b; b += N; }" + store,
                                         "for (int k = 2; k <= K - 1; k++) sum += " + term + store,
                                         loop + "sum += ((float)A[r * K + k] + 1) * ((float)B[k * N + c] - 2)" +
                                             store));

class NoProduct : public testing::TestWithParam<std::string> {};

TEST_P(NoProduct, StaysALoop) {
  const Translated miss(kernelWith(GetParam()), block);
  EXPECT_EQ(miss.lifted.form, Form::Faithful);
  EXPECT_EQ(miss.count(Opcode::Mma), 0);
}

INSTANTIATE_TEST_SUITE_P(Spellings, NoProduct,
                         testing::Values(loop + "sum = sum * 0.5f + " + term + store,
                                         "for (int k = 0; k < K && k <= r; ++k) sum += " + term + store));

class NoMatrixProduct : public testing::TestWithParam<std::string> {};

TEST_P(NoMatrixProduct, IsAPlainSum) {
  const Translated miss(kernelWith(GetParam()), block);
  EXPECT_EQ(miss.lifted.form, Form::Lifted);
  EXPECT_EQ(miss.count(Opcode::Mma), 0);
}

// Products that round to half; a mask that neither factor can take; and factors that have no rows and columns.
INSTANTIATE_TEST_SUITE_P(Spellings, NoMatrixProduct,
                         testing::Values(loop + "sum += (float)(A[r * K + k] * B[k * N + c])" + store,
                                         loop + "if (k <= r + c) sum += " + term + store,
                                         loop + "sum += (float)A[r * K + k] * (float)B[r * K + k]" + store));

TEST(Products, OneThreadIndexMayHoldRowAndColumn) {
  const Translated product(R"(__global__ void k(const float* A, const float* B, float* C, int M, int N, int K) {
    int r = blockIdx.x * 8 + threadIdx.x / 8, c = blockIdx.y * 8 + threadIdx.x % 8;
    if (r >= M || c >= N) return;
    float sum = 0;
    for (int k = 0; k < K; ++k) sum += A[r * K + k] * B[k * N + c];
    C[r * N + c] = sum; })");
  EXPECT_EQ(product.count(Opcode::Mma), 1);
  EXPECT_EQ(product.count(Opcode::Permute), 0);
}

TEST(Products, RowsMayRunAlongX) {
  const Translated product(R"(__global__ void k(const float* A, const float* B, float* C, int M, int N, int K) {
    unsigned r = blockIdx.x * 8 + threadIdx.x, c = blockIdx.y * 8 + threadIdx.y;
    A += blockIdx.z * M * K; C += blockIdx.z * M * N;
    if (r >= M || c >= N) return;
    float sum = 0;
    for (int k = 0; k < K; ++k) sum += A[r * K + k] * B[k * N + c];
    C[r * N + c] = sum; })",
                           block);
  EXPECT_EQ(product.count(Opcode::Mma), 1);
}

std::string convolutionWith(const std::string& channel) {
  return R"(__global__ void k(const float* in, const float* filter, float* out, int K, int C, int H, int W) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= K * H * W) return;
    int x = i % W, y = i / W % H, k = i / (W * H);
    float sum = 0;
    for (int c = 0; c < C; ++c) for (int r = 0; r < 3; ++r) for (int s = 0; s < 3; ++s) {
      int v = y + r - 1, u = x + s - 1;
      if (v >= 0 && v < H && u >= 0 && u < W) sum += in[()" +
         channel + R"( * H + v) * W + u] * filter[((k * C + c) * 3 + r) * 3 + s]; }
    out[i] = sum; })";
}

TEST(Products, ADirectConvolutionIsOneUnlessEachFilterReadsItsOwnPlanes) {
  const std::string sizes = R"({"grid": 2, "args": {"K": 3, "C": 2, "H": 5, "W": 7}})";
  EXPECT_GE(Translated(convolutionWith("c"), {64, 1, 1}, sizes).count(Opcode::Mma), 1);
  EXPECT_EQ(Translated(convolutionWith("(k * C + c)"), {64, 1, 1}, sizes).count(Opcode::Mma), 0);
}

TEST(Products, ABlockOfResultsThatIsWrittenOutIsOneMma) {
  const Translated product(R"(__global__ void k(const float* A, const float* B, float* C, int N, int K) {
    int r = (blockIdx.y * 8 + threadIdx.y) * 2, c = (blockIdx.x * 8 + threadIdx.x) * 2;
    float s00 = 0, s01 = 0, s10 = 0, s11 = 0;
    for (int k = 0; k < K; ++k) {
      float a0 = A[r * K + k], a1 = A[(r + 1) * K + k], b0 = B[k * N + c], b1 = B[k * N + c + 1];
      s00 += a0 * b0; s01 += a0 * b1; s10 += a1 * b0; s11 += a1 * b1; }
    C[r * N + c] = s00; C[r * N + c + 1] = s01; C[(r + 1) * N + c] = s10; C[(r + 1) * N + c + 1] = s11; })",
                           block, R"({"grid": [2, 1], "args": {"N": 32, "K": 11}})");
  EXPECT_EQ(product.count(Opcode::Mma), 1);
}

TEST(Products, WarpsFragmentsBecomeOneProductOfTiles) {
  for (const auto& [layout, place] : {std::pair{"row_major", "B + k * N + c, N"}, {"col_major", "B + c * K + k, K"}}) {
    const Translated product(std::string("#include <mma.h>\nusing namespace nvcuda::wmma;\nusing Layout = ") + layout +
                                 R"(;
      __global__ void k(const half* A, const half* B, float* C, int M, int N, int K) {
        int r = (blockIdx.y * blockDim.y + threadIdx.y) * 16, c = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * 16;
        if (r >= M || c >= N) return;
        fragment<matrix_a, 16, 16, 16, half, row_major> a;
        fragment<matrix_b, 16, 16, 16, half, Layout> b;
        fragment<accumulator, 16, 16, 16, float> sum;
        fill_fragment(sum, 0);
        for (int k = 0; k < K; k += 16) {
          load_matrix_sync(a, A + r * K + k, K); load_matrix_sync(b, )" +
                                 place + R"(); mma_sync(sum, a, b, sum); }
        store_matrix_sync(C + r * N + c, sum, N, mem_row_major); })",
                             {64, 2, 1}, R"({"grid": [2, 1], "args": {"M": 16, "N": 48, "K": 32}})");
    EXPECT_EQ(product.lifted.form, Form::Lifted);
    EXPECT_EQ(product.count(Opcode::Mma), 1);
  }
}

} // namespace
} // namespace tilescope::test
