#include "tests/random/optimised/gemm_plan.h"

#include <bit>

namespace tilescope::random {
namespace {

void chooseShape(GemmPlan& plan) {
  Choices& choices = plan.choices;
  if (plan.engine == "scalar") {
    plan.unitsDown = choices.pick("threads down", {4, 8, 8, 6});
    plan.unitsAcross = choices.pick("threads across", {4, 8, 8, 5});
    plan.tilesDown = choices.pick("rows of a thread", {4, 2, 2, 3, 1});
    plan.tilesAcross = choices.pick("columns of a thread", {4, 4, 2, 3, 1});
  } else {
    plan.unitsDown = choices.pick("warps down", {1, 1, 2});
    plan.unitsAcross = choices.pick("warps across", {1, 1, 2, 3});
    const int least = plan.usesTensorCores() ? 1 : 4;
    plan.tilesDown = least * choices.pick("tiles down", {1, 1, 2});
    plan.tilesAcross =
        plan.engine == "wmma" ? choices.pick("tiles across", {1, 1, 2}) : choices.pick("tiles across", {2, 2, 4});
  }
  const auto [rows, columns] = std::map<std::string, std::pair<int, int>>{
      {"scalar", {1, 1}}, {"warp tiles", {4, 8}}, {"wmma", {16, 16}}, {"mma", {16, 8}}}[plan.engine];
  plan.blockRows = plan.unitsDown * plan.tilesDown * rows;
  plan.blockColumns = plan.unitsAcross * plan.tilesAcross * columns;
  plan.threads = plan.unitsDown * plan.unitsAcross * (plan.engine == "scalar" ? 1 : warpSize);
  plan.depth = plan.usesTensorCores() ? 32 / plan.inputBytes * choices.pick("depth", {1, 1, 2})
                                      : choices.pick("depth", {8, 4, 4, 16, 6, 12});
}

void chooseLayout(const GemmPlan& plan, Operand& operand, int extent) {
  Choices& choices = plan.choices;
  const auto named = [&](const std::string& choice) { return operand.name + " " + choice; };
  // `ldmatrix` cannot transpose bytes.
  if (plan.engine == "mma" && (plan.inputBytes == 1 || operand.name == "A"))
    operand.isAlongK = true;
  else
    operand.isAlongK ^= choices.sometimes(named("is stored transposed"));
  operand.isTransposed = !plan.usesTensorCores() && !plan.isAsync && choices.sometimes(named("is staged transposed"));
  operand.vector = std::max(choices.pick(named("bytes in a copy"), {1, 4, 8, 16, 16}) / plan.inputBytes, 1);
  if (plan.isAsync) operand.vector = std::max(operand.vector, 4 / plan.inputBytes);
  while ((operand.isAlongK ? plan.depth : extent) % operand.vector != 0) operand.vector /= 2;
  operand.rows = operand.isStagedAlongK() ? extent : plan.depth;
  operand.columns = operand.isStagedAlongK() ? plan.depth : extent;
  const int unit = plan.usesTensorCores() ? 16 / plan.inputBytes : operand.isTransposed ? 1 : operand.vector;
  const std::string layout = choices.word(named("layout"), {"plain", "padded", "swizzled"});
  if (layout == "padded") operand.padding = unit;
  if (layout == "swizzled" && plan.engine != "wmma" && std::has_single_bit<unsigned>(operand.columns / unit))
    operand.swizzle = unit;
}

} // namespace

Node Operand::staged(const Node& across, const Node& k) const {
  return {"$0s[stage][READ_$0($1, $2)]", {name, isStagedAlongK() ? across : k, isStagedAlongK() ? k : across}};
}

GemmPlan::GemmPlan(Choices& choices)
    : choices(choices), engine(choices.word("engine", {"scalar", "scalar", "warp tiles", "wmma", "mma", "mma"})),
      operands{{{"A", "BM", "M", "row0", true}, {"B", "BN", "N", "column0", false}}} {
  input = usesTensorCores() ? choices.word("input", {"half", "half", "half", "signed char"})
                            : choices.word("input", {"float", "float", "float", "half", "signed char"});
  inputBytes = input == "float" ? 4 : input == "half" ? 2 : 1;
  accumulator = inputBytes == 1 ? "int" : "float";
  if (input == "half" && choices.sometimes("fp16 accumulator")) accumulator = "half";
  chooseShape(*this);
  stages = choices.pick("stages", {1, 1, 2, 2, 3, 4});
  guards = choices.word("guards", {"none", "none", "edges", "clamped", "all", "all"});
  lookahead = choices.word("lookahead", {"guarded", "guarded", "guarded", "peeled", "peeled", "clamped", "unguarded"});
  isAsync = (inputBytes == 4 || usesTensorCores()) && choices.pick("cp.async", {false, false, true});
  advances = lookahead != "clamped" && guards != "clamped" && choices.often("advancing pointers");
  splitsK = accumulator != "half" && choices.pick("split K", {false, false, false, false, false, true});
  chooseLayout(*this, operands[0], blockRows);
  chooseLayout(*this, operands[1], blockColumns);
}

} // namespace tilescope::random
