// Cooperative groups, CUB and libcu++. Each kernel is checked against its source in both forms.
#include "tests/translate/translated.h"

namespace tilescope::test {
namespace {

using tile::Opcode;

std::string kernelOf(const std::string& type, const std::string& body) {
  return "#include <cooperative_groups.h>\n#include <cub/cub.cuh>\nnamespace cg = cooperative_groups; typedef " + type +
         " T;\n__global__ void k(T* out, const T* in) { auto block = cg::this_thread_block();\n"
         "int t = block.thread_rank(), i = blockIdx.x * block.size() + t; T x = in[i];\n" +
         body + " }";
}

struct Lifting {
  const char* name;
  const char* type;
  Dim3 block;
  Opcode becomes;
  const char* body;
  Form form = Form::Lifted; ///< A thread's several items stay scalars round the op, which is not the lifted form.
};

class Library : public testing::TestWithParam<Lifting> {};

TEST_P(Library, CollectiveBecomesOneTileOp) {
  const Translated kernel(kernelOf(GetParam().type, GetParam().body), GetParam().block);
  EXPECT_EQ(kernel.lifted.form, GetParam().form);
  EXPECT_EQ(kernel.count(GetParam().becomes), 1);
  EXPECT_FALSE(kernel.usesScratch());
}

const Lifting liftings[] = {
    {"WarpSum",
     "float",
     {128, 1, 1},
     Opcode::Reduce,
     "out[i] = x / cg::reduce(cg::tiled_partition<32>(block), x * x, cg::plus<T>());"},
    {"TileMaximum",
     "float",
     {64, 1, 1},
     Opcode::Reduce,
     "out[i] = x - cg::reduce(cg::tiled_partition<8>(block), x, cg::greater<T>());"},
    {"TileOfWarps",
     "int",
     {128, 1, 1},
     Opcode::Reduce,
     "out[i] = cg::reduce(cg::tiled_partition<128>(block), x, cg::less<T>());"},
    {"RowsOfABlock",
     "float",
     {32, 4, 1},
     Opcode::Reduce,
     "auto warp = cg::tiled_partition<32>(block); x = cg::reduce(warp, x, cg::plus<T>());"
     "if (warp.thread_rank() == 0) out[blockIdx.x * warp.meta_group_size() + warp.meta_group_rank()] = x;"},
    {"InclusiveScan",
     "float",
     {64, 1, 1},
     Opcode::Scan,
     "out[i] = cg::inclusive_scan(cg::tiled_partition<32>(block), x);"},
    {"ExclusiveSumOfIntegers",
     "int",
     {64, 1, 1},
     Opcode::Scan,
     "out[i] = cg::exclusive_scan(cg::tiled_partition<16>(block), x);"},
    {"WarpIntrinsic", "int", {64, 1, 1}, Opcode::Reduce, "out[i] = __reduce_max_sync(0xffffffff, x);"},
    {"WarpIntrinsicInSomeWarps",
     "unsigned",
     {128, 1, 1},
     Opcode::Reduce,
     "if (t / 32 == 1) return; out[i] = __reduce_add_sync(0xffffffff, x);"},
    {"BlockSum",
     "float",
     {256, 1, 1},
     Opcode::Reduce,
     "typedef cub::BlockReduce<T, 256> Step; __shared__ Step::TempStorage room;"
     "x = Step(room).Sum(x, 200); if (t == 0) out[blockIdx.x] = x;"},
    {"BlockMaximumOf48",
     "float",
     {48, 1, 1},
     Opcode::Reduce,
     "x = cub::BlockReduce<T, 48>().Reduce(x, cub::Max()); if (t == 0) out[blockIdx.x] = x;"},
    {"BlockScan", "int", {128, 1, 1}, Opcode::Scan, "cub::BlockScan<T, 128>().ExclusiveSum(x, x); out[i] = x;"},
    {"BlockScanOfItems",
     "int",
     {96, 1, 1},
     Opcode::Scan,
     "T items[4]; cub::BlockLoad<T, 96, 4>().Load(in + blockIdx.x * 384, items);"
     "cub::BlockScan<T, 96>().InclusiveSum(items, items); cub::BlockStore<T, 96, 4>().Store(out + blockIdx.x * 384, "
     "items);",
     Form::Faithful}};

INSTANTIATE_TEST_SUITE_P(, Library, testing::ValuesIn(liftings), [](const auto& each) { return each.param.name; });

TEST(Libraries, StructsAndOddSizesConvert) {
  const Translated argMax(
      kernelOf("int",
               "typedef cub::KeyValuePair<int, T> Pair;"
               "Pair best = cub::BlockReduce<Pair, 10, cub::BLOCK_REDUCE_RAKING, 7>().Reduce({t, x}, cub::ArgMax());"
               "if (t == 0) out[blockIdx.x] = best.key;"),
      {10, 7, 1});
  const Translated scan(kernelOf("float", "T all; cub::BlockScan<T, 40>().ExclusiveSum(x, x, all); out[i] = x + all;"),
                        {40, 1, 1});
  EXPECT_GT(argMax.countFaithful(Opcode::Scatter) * scan.countFaithful(Opcode::Scatter), 0);
}

TEST(Libraries, ACopyOfWholeElementsKeepsTheArraysType) {
  const Translated copy(kernelOf("float", "__shared__ T staged[64]; cg::memcpy_async(block, staged, in, sizeof(T) * "
                                          "min(gridDim.x, 64)); cg::wait(block); out[i] = staged[0];"));
  for (const simt::Buffer& buffer : copy.faithful.lowered.buffers) EXPECT_EQ(buffer.element, ScalarType::F32);
}

TEST(Libraries, PartitionsOfTheLiveLanesWorkInALoop) {
  const Translated counts(kernelOf("int", "for (int trip = 0; trip <= t % 2; ++trip) {"
                                          "auto same = cg::labeled_partition(cg::coalesced_threads(), x & 3);"
                                          "out[i] += cg::reduce(same, x, cg::plus<T>()) + same.shfl(t, 0); }"));
  EXPECT_EQ(counts.lifted.form, Form::Faithful);
}

TEST(Libraries, ThreadsThatArriveApartAreRefused) {
  EXPECT_EQ(refusalOf(kernelOf("int", "__shared__ cuda::barrier<cuda::thread_scope_block> full; __shared__ T made[32];"
                                      "if (t >= 32) { full.arrive_and_wait(); out[i] = made[t - 32]; }"
                                      "else { made[t] = x; full.arrive(); }"))
                .code,
            "E301");
}

TEST(Libraries, WaitingOnAnAtomicIsRefused) {
  EXPECT_THAT(
      refusalOf(kernelOf("int", "cuda::atomic_ref<T> flag(*out); while (flag.load() == 0) {} out[i + 1] = x;")).message,
      testing::HasSubstr("waits for another thread"));
}

const char* const fragments = R"(
  #include <mma.h>
  using namespace nvcuda;
  __global__ void k(float* c, const half* a, const half* b, int rows, int depth) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * 16;
    if (row >= rows) return;
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> right;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[2];
    for (auto& sum : sums) wmma::fill_fragment(sum, 0);
    for (int k = 0; k < depth; k += 16) {
      wmma::load_matrix_sync(left, a + row * depth + k, depth);
      for (int j = 0; j < 2; ++j) {
        wmma::load_matrix_sync(right, b + k * 32 + j * 16, 32);
        wmma::mma_sync(sums[j], left, right, sums[j]);
      }
    }
    for (int j = 0; j < 2; ++j) {
      for (int i = 0; i < sums[j].num_elements; ++i) sums[j].x[i] *= 0.5f;
      wmma::store_matrix_sync(c + row * 32 + j * 16, sums[j], 32, wmma::mem_row_major);
    }
  })";

TEST(Wmma, EachProductIsAnMmaAndFragmentsStayInTiles) {
  const Translated product(fragments, {96, 1, 1}, R"({"grid": 2, "args": {"rows": 80, "depth": 48}})");
  EXPECT_EQ(product.countFaithful(Opcode::Mma), 2);
  EXPECT_EQ(product.count(Opcode::Mma), 1);
  EXPECT_FALSE(product.usesScratch());
}

TEST(Wmma, APartOfAWarpIsRefused) {
  EXPECT_THAT(refusalOf(fragments, {48, 1, 1}).message, testing::HasSubstr("whole warps"));
}

} // namespace
} // namespace tilescope::test
