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

// Products that round to half; a mask that zeros could not stand for; and factors that have no rows and columns.
INSTANTIATE_TEST_SUITE_P(Spellings, NoMatrixProduct,
                         testing::Values(loop + "sum += (float)(A[r * K + k] * B[k * N + c])" + store,
                                         loop + "if (k <= r) sum += " + term + store,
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

} // namespace
} // namespace tilescope::test
