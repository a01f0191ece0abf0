// How a GEMM multiplies the tiles in shared memory.

#include "tests/random/optimised/gemm_plan.h"

namespace tilescope::random {
namespace {

constexpr const char* eachTile = "for (int i = 0; i < TM; ++i) for (int j = 0; j < TN; ++j)";
constexpr const char* warpPosition = "const int lane = t % 32, wy = t / 32 / ACROSS, wx = t / 32 % ACROSS;";

Node overDepth(const GemmPlan& plan, int step, const Node& body) {
  const int skipped = step < plan.depth && plan.choices.errs("skipped step") ? step : 0;
  const Node k = step < plan.depth && plan.choices.errs("repeated step") ? Node{"d == $0 ? 0 : d", {step}} : "d";
  return {"for (int d = 0; d < BK - $0; d += $1) {\nconst int k = $2;\n$3\n}", {skipped, step, k, body}};
}

Engine scalar(const GemmPlan& plan) {
  const auto& [a, b] = plan.operands;
  std::string position = "const int ty = t / ACROSS, tx = t % ACROSS;";
  std::string row = plan.choices.sometimes("strided rows") ? "ty + i * DOWN" : "ty * TM + i";
  std::string column = plan.choices.sometimes("strided columns") ? "tx + j * ACROSS" : "tx * TN + j";
  if (plan.engine == "warp tiles") {
    position = warpPosition;
    row = "wy * 4 * TM + i / 2 * 8 + lane / 8 * 2 + i % 2";
    column = "wx * 8 * TN + j / 2 * 16 + lane % 8 * 2 + j % 2";
  }
  const char* const add = plan.accumulator == "float" && plan.choices.sometimes("fmaf")
                              ? "acc[i][j] = fmaf(a[i], b[j], acc[i][j]);"
                              : "acc[i][j] += a[i] * b[j];";
  return {{"$0\nAcc acc[TM][TN];\n$1 acc[i][j] = Acc(0);", {position, eachTile}},
          overDepth(plan, 1,
                    {"Acc a[TM], b[TN];\nfor (int i = 0; i < TM; ++i) a[i] = $0;\n"
                     "for (int j = 0; j < TN; ++j) b[j] = $1;\n$2 $3",
                     {a.staged(row, "k"), b.staged(column, "k"), eachTile, add}}),
          fmt::format("{} {{\nconst int r = {}, c = {};\nconst Acc value = acc[i][j];\n$0\n}}", eachTile, row, column)};
}

Engine wmma(const GemmPlan& plan) {
  const auto& [a, b] = plan.operands;
  return {
      {"using namespace nvcuda::wmma;\n$0\nfragment<accumulator, 16, 16, 16, Acc> acc[TM][TN];\n"
       "$1 fill_fragment(acc[i][j], Acc(0));",
       {warpPosition, eachTile}},
      overDepth(plan, 16,
                {"fragment<matrix_a, 16, 16, 16, In, $0_major> a[TM];\n"
                 "fragment<matrix_b, 16, 16, 16, In, $1_major> b[TN];\n"
                 "for (int i = 0; i < TM; ++i) load_matrix_sync(a[i], &$2, $3);\n"
                 "for (int j = 0; j < TN; ++j) load_matrix_sync(b[j], &$4, $5);\n"
                 "$6 mma_sync(acc[i][j], a[i], b[j], acc[i][j]);",
                 {a.isAlongK ? "row" : "col", b.isAlongK ? "col" : "row", a.staged("(wy * TM + i) * 16", "k"),
                  a.columns + a.padding, b.staged("(wx * TN + j) * 16", "k"), b.columns + b.padding, eachTile}}),
      fmt::format("{} store_matrix_sync(&Cs[(wy * TM + i) * 16][(wx * TN + j) * 16], acc[i][j], BN, mem_row_major);",
                  eachTile)};
}

Engine mma(const GemmPlan& plan) {
  const auto& [a, b] = plan.operands;
  const bool isPacked = plan.accumulator == "half";
  const int eighth = 16 / plan.inputBytes;
  const char* const rowOfLane = plan.choices.errs("wrong lane mask") ? "(lane & 7)" : "(lane & 15)";
  const Node ofA = a.staged({"(wy * TM + i) * 16 + $0", {rowOfLane}}, {"k + lane / 16 * $0", {eighth}});
  const Node ofB = b.isAlongK ? b.staged("(wx * TN + j) * 8 + lane % 8", {"k + lane / 8 % 2 * $0", {eighth}})
                              : b.staged("(wx * TN + j) * 8", "k + lane % 16");
  const Node instruction =
      isPacked ? Node(R"(m16n8k16.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3,%4,%5}, {%6,%7}, {%0,%1};" : )"
                      R"("+r"(acc[i][j][0]), "+r"(acc[i][j][1]))")
               : Node{R"($0 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" : )"
                      R"("+$1"(acc[i][j][0]), "+$1"(acc[i][j][1]), "+$1"(acc[i][j][2]), "+$1"(acc[i][j][3]))",
                      {plan.inputBytes == 1 ? "m16n8k32.row.col.s32.s8.s8.s32" : "m16n8k16.row.col.f32.f16.f16.f32",
                       plan.inputBytes == 1 ? "r" : "f"}};
  constexpr const char* step = R"(unsigned a[TM][4], b[TN][2];
for (int i = 0; i < TM; ++i) asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
: "=r"(a[i][0]), "=r"(a[i][1]), "=r"(a[i][2]), "=r"(a[i][3]) : "r"((unsigned)__cvta_generic_to_shared(&$0)));
for (int j = 0; j < TN; ++j) asm volatile("ldmatrix.sync.aligned.m8n8.x2$2.shared.b16 {%0,%1}, [%2];"
: "=r"(b[j][0]), "=r"(b[j][1]) : "r"((unsigned)__cvta_generic_to_shared(&$1)));
$3 asm volatile("mma.sync.aligned.$4
: "r"(a[i][0]), "r"(a[i][1]), "r"(a[i][2]), "r"(a[i][3]), "r"(b[j][0]), "r"(b[j][1]));)";
  return {{isPacked ? "$0\nunsigned acc[TM][TN][2] = {};" : "$0\nAcc acc[TM][TN][4] = {};", {warpPosition}},
          overDepth(plan, 2 * eighth, {step, {ofA, ofB, b.isAlongK ? "" : ".trans", eachTile, instruction}}),
          fmt::format("{} for (int e = 0; e < 4; ++e) {{\nconst int r = (wy * TM + i) * 16 + e / 2 * 8 + lane / 4, "
                      "c = (wx * TN + j) * 8 + lane % 4 * 2 + e % 2;\nconst Acc value = ((Acc*)acc[i][j])[e];\n$0\n}}",
                      eachTile)};
}

} // namespace

Engine engineOf(const GemmPlan& plan) {
  return plan.engine == "wmma" ? wmma(plan) : plan.engine == "mma" ? mma(plan) : scalar(plan);
}

} // namespace tilescope::random
