#include "core/mapping/layout.h"
#include "core/mapping/raster.h"
#include "core/mapping/wording.h"
#include "tests/mapping/kernels.h"
#include "tests/mapping/mapped.h"

#include <gmock/gmock.h>

namespace tilescope::test {
namespace {

using namespace mapping;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string scale = R"(__global__ void scale(const float* x, float* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = 2 * x[i];
})";

TEST(Picture, AResultOfAGemmHasItsThreadItsTileItsRowAndItsColumn) {
  const Mapped gemm(tiledGemm, gemmLaunch, {.tile = {32, 32, 16}});
  EXPECT_EQ(gemm.shape("A") + ", " + gemm.shape("B") + ", " + gemm.shape("C"), "32 × 48, 48 × 64, 32 × 64");
  EXPECT_EQ(gemm.shape("As"), "16 × 16");
  ASSERT_TRUE(gemm.product);
  EXPECT_EQ(gemm.product->left, gemm.array("A"));
  EXPECT_EQ(gemm.change,
            "4 blocks of 256 threads with one element each became one tile of 32 × 32, with no shared memory.");

  const Focus focus = gemm.focus("C", 21 * 64 + 39);
  EXPECT_EQ(describeFocus(gemm.mapping, focus), "C[21][39] is written by thread (7, 5) of block (2, 1), and by tile "
                                                "block 1. It depends on row 21 of A and column 39 of B.");
  const Highlight lit = highlightOf(gemm.mapping, focus, std::nullopt);
  EXPECT_EQ(gemm.marked(lit.cuda, "A", Related), run(21 * 48, 48));
  EXPECT_EQ(gemm.marked(lit.tiles, "B", Related), run(39, 48, 64));
  EXPECT_EQ(gemm.marked(lit.cuda, "A", OfThread), run(21 * 48 + 7, 3, 16));
  EXPECT_EQ(gemm.marked(lit.cuda, "C", OfWarp).size(), 32);
  EXPECT_EQ(gemm.marked(lit.cuda, "C", OfBlock).size(), 256);
  EXPECT_EQ(gemm.marked(lit.tiles, "C", OfBlock).size(), 1024);
  EXPECT_EQ(gemm.marked(lit.tiles, "C", OfBlock).front(), 32);
  EXPECT_THAT(lit.lines, ElementsAre(7, 8, 11, 14));
  EXPECT_THAT(describeFocus(gemm.mapping, gemm.focus("B", 5)), HasSubstr("It affects column 5 of C."));
}

TEST(Picture, BothSidesMoveAPhaseAtATime) {
  const Mapped gemm(tiledGemm, gemmLaunch, {.tile = {32, 32, 16}});
  const Focus focus = gemm.focus("C", 21 * 64 + 39);
  ASSERT_EQ(gemm.mapping.blocks[focus.block].phases.size(), 7);
  EXPECT_EQ(describePhase(gemm.mapping, focus.block, 2), "reads A and B, writes As and Bs, then waits at a barrier");
  EXPECT_EQ(describePhase(gemm.mapping, focus.block, 6), "writes C");

  const Highlight multiplying = highlightOf(gemm.mapping, focus, 3);
  EXPECT_EQ(gemm.marked(multiplying.cuda, "A", Related), run(21 * 48, 32));
  EXPECT_EQ(gemm.marked(multiplying.cuda, "A", OfThread), run(21 * 48 + 16, 16));
  EXPECT_EQ(gemm.marked(multiplying.cuda, "Bs", OfThread), run(7, 16, 16));
  EXPECT_THAT(gemm.marked(multiplying.tiles, "C", OfBlock), IsEmpty());
  const std::vector<TileStep> steps = stepsOfTileBlock(gemm.mapping, focus, multiplying);
  ASSERT_EQ(steps.size(), 3);
  EXPECT_EQ(steps[0].text, "ct.load A 32×16");
  EXPECT_EQ(steps[0].runs, 3);
  EXPECT_THAT(steps[0].current, ElementsAre(1));
}

TEST(Picture, WithoutBarriersAPhaseIsAnIterationOfTheLoopThatRepeats) {
  const Mapped rows(R"(__global__ void rowSums(const float* x, float* y, int rows, int cols) {
    for (int r = blockIdx.x * blockDim.x + threadIdx.x; r < rows; r += gridDim.x * blockDim.x) {
      float sum = 0;
      for (int c = 0; c < cols; ++c) sum += x[r * cols + c];
      y[r] = sum;
    }
  })",
                    R"("grid": [2], "block": [32], "args": {"rows": 64, "cols": 5})");
  EXPECT_EQ(rows.mapping.blocks[0].phases.size(), 6);
  const Highlight third = highlightOf(rows.mapping, rows.focus("y", 3), 2);
  EXPECT_EQ(rows.marked(third.cuda, "x", OfBlock), run(2, 32, 5));
}

TEST(Picture, WithBarriersALoopThatCopiesOrStoresIsOnePhase) {
  const Mapped staged(R"(__global__ void spread(const float* x, float* y) {
    __shared__ float s[128];
    for (int e = threadIdx.x; e < 128; e += 32) s[e] = x[e];
    __syncthreads();
    float sum = 0;
    for (int e = 0; e < 128; ++e) sum += s[e];
    for (int e = threadIdx.x; e < 128; e += 32) y[e] = sum;
  })",
                      R"("grid": [1], "block": [32])");
  ASSERT_EQ(staged.mapping.blocks[0].phases.size(), 3);
  EXPECT_EQ(describePhase(staged.mapping, 0, 1), "reads s");
}

TEST(Picture, TheLastTileHasPadding) {
  const Mapped ragged(scale, R"("grid": [7], "block": [256], "args": {"n": 1700})", {.tile = {1024}});
  EXPECT_EQ(ragged.change, "4 blocks of 256 threads with one element each became one tile of 1,024.");
  const DividedArray& y = ragged.arrays[ragged.array("y")];
  EXPECT_EQ(std::ranges::count(y.tiles.ground, Division::Padding), 2048 - 1700);
  EXPECT_EQ(std::ranges::count(y.blocks.ground, Division::Padding), 0);
  EXPECT_EQ(y.tiles.owners[0], y.tiles.owners[1023]);
  EXPECT_NE(y.tiles.owners[1024], y.tiles.owners[1023]);
  EXPECT_EQ(y.blocks.owners[1024], 5);
}

TEST(Picture, SaysWhenTheLauncherChoseAnotherTileThanLargeSizesGet) {
  const Mapped small(scale, R"("grid": [4], "block": [256], "args": {"n": 1024})");
  EXPECT_EQ(small.change, "256 threads with one element each became 2 tiles of 128.");
  EXPECT_THAT(describeSizes(small.mapping), HasSubstr("Large sizes get tiles with TILE = 1024."));
}

TEST(Picture, AStencilKeepsTheBorderThatItDoesNotWrite) {
  const Mapped stencil(R"(__global__ void blur(const float* in, float* out, int w, int h) {
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1) return;
    out[y * w + x] = in[(y - 1) * w + x] + in[y * w + x - 1] + in[y * w + x + 1] + in[(y + 1) * w + x];
  })",
                       R"("grid": [2, 2], "block": [16, 8], "args": {"w": 30, "h": 14})");
  EXPECT_EQ(stencil.shape("out"), "14 × 30");
  EXPECT_THAT(stencil.relatedTo("out", 8 * 30 + 16, "in"), ElementsAre(226, 255, 257, 286));
  EXPECT_EQ(describeFocus(stencil.mapping, stencil.focus("out", 3)), "No thread reads or writes out[0][3].");
}

TEST(Picture, ChoosesSmallSizesWithSeveralBlocksAndTiles) {
  const Mapped gemm(tiledGemm, "", {.blocks = {{16, 16, 1}}});
  EXPECT_GT(gemm.mapping.blocks.size(), 1);
  EXPECT_GT(gemm.mapping.tileBlocks.size(), 1);
  EXPECT_TRUE(gemm.product);
  EXPECT_THAT(gemm.mapping.caveats, IsEmpty());
  for (const DividedArray& array : gemm.arrays) {
    EXPECT_LE(array.rows * array.columns, 128 * 64);
    EXPECT_EQ(std::ranges::count(array.tiles.ground, Division::Padding), 0);
  }
}

TEST(Picture, ChoosesAStrideThatLeavesNoGapsInTheRows) {
  const Mapped unguarded(R"(__global__ void fill(const float* x, float* y, int stride) {
    int at = (blockIdx.y * 16 + threadIdx.x / 4) * stride + blockIdx.x * 4 + threadIdx.x % 4;
    y[at] = x[threadIdx.x];
    y[at + 8 * stride] = x[threadIdx.x];
  })",
                         "", {.blocks = {{32, 1, 1}}});
  EXPECT_FALSE(unguarded.mapping.arrays[unguarded.array("y")].isFlat);
  EXPECT_EQ(std::ranges::count(unguarded.arrays[unguarded.array("y")].blocks.ground, Division::Untouched), 0);
}

TEST(Picture, AThreadsShareOfAVectorIsNoRow) {
  const Mapped biased(R"(__global__ void addBias(const float* x, const float* bias, float* y, int cols) {
    int col = threadIdx.x * 8;
    for (int j = 0; j < 8; ++j) y[blockIdx.x * cols + col + j] = x[blockIdx.x * cols + col + j] + bias[col + j];
  })",
                      R"("grid": [4], "block": [32], "args": {"cols": 256})");
  EXPECT_EQ(biased.shape("y"), "4 × 256");
  EXPECT_EQ(biased.shape("bias"), "256");
}

TEST(Picture, OfALargeTableShowsOnlyTheRowsInUse) {
  const Mapped lookup(R"(__global__ void lookup(const int* ids, const float* table, float* y, int width) {
    y[blockIdx.x * width + threadIdx.x] = table[ids[blockIdx.x] * width + threadIdx.x];
  })",
                      R"("grid": [3], "block": [32], "args": {"width": 32, "ids": {"values": [9000, 2, 4000]}})");
  EXPECT_THAT(lookup.mapping.arrays[lookup.array("table")].shownRows, ElementsAre(2, 4000, 9000));
  EXPECT_THAT(describeFocus(lookup.mapping, lookup.focus("y", 5)), HasSubstr("depends on ids[0] and table[9000][5]."));
}

TEST(Picture, SaysWhereAFaultEndsTheTrace) {
  const Mapped faulty(
      R"(__global__ void shift(const float* x, float* y) {
    int i = blockIdx.x * 32 + threadIdx.x;
    y[i] = x[i + 1];
  })",
      R"("grid": [2], "block": [32], "args": {"x": {"count": 64, "fill": 1}, "y": {"count": 64, "fill": 0}})");
  EXPECT_THAT(describeSizes(faulty.mapping), HasSubstr("the trace ends early"));
  EXPECT_THAT(describeFocus(faulty.mapping, faulty.focus("y", 40)), HasSubstr("as far as the trace goes"));
  EXPECT_THAT(faulty.relatedTo("y", 31, "x"), ElementsAre(32));
}

TEST(Sheet, GivesEachElementItsOwnSquare) {
  for (const Sheet& sheet : {Sheet(1, 100, 32, INT_MAX), Sheet(3, 70, 32, INT_MAX), Sheet(50, 3, INT_MAX, 17)}) {
    int found = 0;
    for (int y = -1; y <= sheet.height(); ++y)
      for (int x = -1; x <= sheet.width(); ++x)
        if (const auto position = sheet.positionAt({x, y})) {
          EXPECT_EQ(sheet.squareOf(position->y, position->x), (Point{x, y}));
          EXPECT_TRUE(x < sheet.width() && y < sheet.height());
          ++found;
        }
    EXPECT_EQ(found, sheet.rows() * sheet.columns());
  }
}

TEST(Raster, JoinsSquaresIntoRectangles) {
  const Raster raster(Sheet(3, 3, INT_MAX, INT_MAX), std::vector{1, 1, 2, 1, 1, 0, 0, 0, 2}, 3);
  EXPECT_EQ(raster.regions(), (Regions{{1, {0, 0, 2, 2}}, {2, {2, 0, 1, 1}}, {2, {2, 2, 1, 1}}}));
  EXPECT_THAT(raster.borders(), testing::IsSupersetOf({Rectangle{0, 0, 3, 0}, Rectangle{2, 0, 0, 3}}));
}

TEST(Layout, FillsItsRoomAtOneScaleAndKeepsShapes) {
  const Room room{500, 400, 15, 10};
  const Layout layout = layOut({{32, 16}, {16, 48}, {32, 48}}, room, Product{0, 1, 2});
  EXPECT_EQ(layout.square, 7);
  EXPECT_EQ(layout.places[0].top, layout.places[2].top);
  EXPECT_EQ(layout.places[1].left, layout.places[2].left);
  EXPECT_EQ(layout.places[1].sheet.width(), 48);

  const Layout flat = layOut({{1, 2048}, {1, 2048}}, room);
  EXPECT_GE(flat.square, 5);
  for (const Layout::Place& place : flat.places) {
    EXPECT_LE(place.left + place.sheet.width() * flat.square, room.width);
    EXPECT_LE(place.top + place.sheet.height() * flat.square, room.height);
  }
}

} // namespace
} // namespace tilescope::test
