// How the tiles of a GEMM get from global to shared memory.

#include "tests/random/optimised/gemm_plan.h"

namespace tilescope::random {
namespace {

class Pipeline {
public:
  Pipeline(const GemmPlan& plan, const Node& multiply)
      : plan_(plan), choices_(plan.choices), multiply_(multiply),
        rotation_(plan.stages == 1 ? "remainder" : choices_.word("rotation", {"remainder", "counter", "reset"})) {}

  Node write() {
    std::vector<Node> lines;
    for (const Operand& operand : plan_.operands) {
      lines.push_back(
          {"__shared__ __align__(32) In $0s[STAGES][$1];\nconstexpr int COPIES_$0 = $2 * BK / $3;",
           {operand.name, operand.rows * (operand.columns + operand.padding), operand.extent, operand.vector}});
      if (!plan_.isAsync)
        lines.push_back({"__align__(16) In held$0[(COPIES_$0 + T - 1) / T][$1];", {operand.name, operand.vector}});
      if (plan_.advances) lines.push_back({"$0 += $1;", {operand.name, offset(operand, operand.origin, "first")}});
    }
    lines.push_back(plan_.stages > 1                                        ? multiStage()
                    : !plan_.isAsync && choices_.often("register prefetch") ? prefetched()
                                                                            : direct());
    return Node::sequence(std::move(lines));
  }

private:
  static Node offset(const Operand& operand, const Node& across, const Node& k) {
    return {operand.isAlongK ? "($1) * ld$0 + $2" : "($2) * ld$0 + $1", {operand.name, across, k}};
  }

  /// Runs `body` for the copies of this thread, which start at `r` and `c` of the tile in global memory.
  static Node eachCopy(const Operand& operand, const Node& body) {
    return {"for (int i = 0; i < (COPIES_$0 + T - 1) / T; ++i) {\nconst int e = (t + i * T) * $1, r = e / $2, c = e % "
            "$2;\nif (COPIES_$0 % T == 0 || t + i * T < COPIES_$0) {\n$3\n}\n}",
            {operand.name, operand.vector, operand.isAlongK ? "BK" : operand.extent, body}};
  }

  std::string packFor(const Operand& operand) const { return packOf(operand.vector, plan_.inputBytes); }

  Node fetchOne(const Operand& operand) {
    const Node across = operand.isAlongK ? "r" : "c";
    const Node k = operand.isAlongK ? "c" : "r";
    const Node position{plan_.guards == "clamped" && operand.isAlongK ? "min($0 + $1, $2 - 1)" : "$0 + $1",
                        {operand.origin, across, operand.size}};
    const Node source{"&$0[$1]",
                      {operand.name, plan_.advances ? offset(operand, across, k)
                                                    : offset(operand, position, {"first + tile * BK + $0", {k}})}};
    std::string guard = plan_.guards == "none" ? "true" : "$0 < $1";
    if (plan_.guards == "all")
      guard += choices_.errs("k guard off by one") ? " && first + tile * BK + $2 + 1 < last"
                                                   : " && first + tile * BK + $2 < last";
    const Node isInside{guard, {position, operand.size, k}};
    if (plan_.isAsync)
      return {R"(asm volatile("cp.async.ca.shared.global [%0], [%1], $3, %2;" :: )"
              R"("r"((unsigned)__cvta_generic_to_shared(&$0s[stage][WRITE_$0(r, c)])), "l"($1), "r"($2 ? $3 : 0));)",
              {operand.name, source, isInside, operand.vector * plan_.inputBytes}};
    return {"if ($2) *($3*)held$0[i] = *(const $3*)$1;\nelse for (int v = 0; v < $4; ++v) held$0[i][v] = In(0);",
            {operand.name, source, isInside, packFor(operand), operand.vector}};
  }

  /// From global memory to registers, or with `cp.async` all the way.
  Node fetch(const Node& tile, const Node& stage) {
    std::vector<Node> lines{{"const Index tile = $0;", {tile}}};
    if (plan_.isAsync) lines.push_back({"const int stage = $0;", {stage}});
    for (const Operand& operand : plan_.operands) {
      lines.push_back(eachCopy(operand, fetchOne(operand)));
      if (!plan_.advances) continue;
      const char* const guard = operand.name == "B" && choices_.errs("pointer stalls") ? "if (tile != 3) " : "";
      lines.push_back({operand.isAlongK ? "$1$0 += BK;" : "$1$0 += BK * ld$0;", {operand.name, guard}});
    }
    return {"{\n$0}", {Node::sequence(std::move(lines))}};
  }

  /// From registers to shared memory.
  Node stash(const Node& stage) {
    if (plan_.isAsync) return "{}";
    std::vector<Node> lines;
    lines.reserve(plan_.operands.size());
    for (const Operand& operand : plan_.operands)
      lines.push_back(eachCopy(
          operand, {operand.isTransposed ? "for (int v = 0; v < $2; ++v) $0s[stage][WRITE_$0(c + v, r)] = held$0[i][v];"
                                         : "*($1*)&$0s[stage][WRITE_$0(r, c)] = *($1*)held$0[i];",
                    {operand.name, packFor(operand), operand.vector}}));
    return {"{\nconst int stage = $0;\n$1}", {stage, Node::sequence(std::move(lines))}};
  }

  Node commit() const { return plan_.isAsync ? R"(asm volatile("cp.async.commit_group;");)" : ""; }

  Node await(int pending) const {
    return {plan_.isAsync ? "asm volatile(\"cp.async.wait_group $0;\");\n__syncthreads();" : "__syncthreads();",
            {pending}};
  }

  Node multiply(const Node& stage) const { return {"{\nconst int stage = $0;\n$1\n}", {stage, multiply_}}; }

  Node multiplyInLoop(const Node& stage) {
    const char* const text = choices_.errs("skipped tile")    ? "if (kt != 4) $0"
                             : choices_.errs("repeated tile") ? "$0\nif (kt + 2 == tiles) $0"
                             : choices_.errs("skipped turns") ? "if (kt % 4 != 3) $0"
                                                              : "$0";
    return {text, {multiply(stage)}};
  }

  /// Over `kt`, for all tiles but the last `spared`.
  Node loop(int spared, std::vector<Node> body) {
    static const std::map<std::string, std::string> forms{
        {"tiles", "for (Index kt = 0; kt + $0 < tiles; ++kt) {\n$1}"},
        {"elements", "for (Index k0 = 0; k0 + $0 * BK < last - first; k0 += BK) {\nconst Index kt = k0 / BK;\n$1}"},
        {"from one", "for (Index next = $0; next < tiles; ++next) {\nconst Index kt = next - $0;\n$1}"},
        {"do", "Index kt = 0;\ndo {\n$1} while (++kt + $0 < tiles);"},
        {"down", "Index kt = 0;\nfor (Index left = tiles; left > $0; --left, ++kt) {\n$1}"}};
    return {forms.at(choices_.word("loop", {"tiles", "tiles", "elements", "from one", "do", "down"})),
            {spared, Node::sequence(std::move(body))}};
  }

  /// The tile that is `distance` ahead, and the guard round its copies.
  std::pair<Node, Node> ahead(int distance) {
    const Node tile{plan_.lookahead == "clamped" ? "min(kt + $0, tiles - 1)" : "kt + $0", {distance}};
    if (plan_.lookahead != "guarded") return {tile, ""};
    return {tile, {"if (kt + $0 < tiles) ", {distance + (choices_.errs("stale prefetch") ? 1 : 0)}}};
  }

  Node prologueGuard(const Node& tile) {
    return {plan_.lookahead != "peeled" && choices_.often("guarded prologue") ? "if ($0 < tiles) " : "", {tile}};
  }

  Node direct() {
    return loop(0, {fetch(!plan_.advances && choices_.sometimes("descending") ? "tiles - 1 - kt" : "kt", 0), stash(0),
                    commit(), await(0), multiplyInLoop(0), "__syncthreads();"});
  }

  Node prefetched() {
    const bool isPeeled = plan_.lookahead == "peeled";
    const auto [tile, guard] = ahead(1);
    return Node::sequence(
        {{"$0$1", {prologueGuard(0), fetch(0, 0)}},
         loop(isPeeled ? 1 : 0,
              {stash(0), await(0), {"$0$1", {guard, fetch(tile, 0)}}, multiplyInLoop(0), "__syncthreads();"}),
         isPeeled ? Node::sequence({stash(0), await(0), multiply(0)}) : ""});
  }

  Node rotate(const std::string& stage) const {
    return {rotation_ == "remainder" ? ""
            : rotation_ == "counter" ? "$0 = ($0 + 1) % STAGES;"
            : plan_.stages == 2      ? "$0 ^= 1;"
                                     : "if (++$0 == STAGES) $0 = 0;",
            {stage}};
  }

  Node multiStage() {
    const bool isPeeled = plan_.lookahead == "peeled";
    const bool counts = rotation_ != "remainder";
    const auto [tile, guard] = ahead(plan_.stages - 1);
    const Node written = counts ? "writing" : "(kt + STAGES - 1) % STAGES";
    const auto read = [&](const Node& position, bool isOff) {
      return Node{isOff ? "($0 + 1) % STAGES" : counts ? "$0" : "($0) % STAGES", {counts ? "reading" : position}};
    };
    // With two stages, the next one is being written.
    const bool isOffInLoop = plan_.stages > 2 && !plan_.isAsync && choices_.errs("stage off by one");
    std::vector<Node> lines{counts ? "int reading = 0, writing = STAGES - 1;" : "",
                            {"for (int s = 0; s < STAGES - 1; ++s) {\n$0{\n$1\n$2\n}\n$3\n}",
                             {prologueGuard("s"), fetch("s", "s"), stash("s"), commit()}},
                            loop(isPeeled ? plan_.stages - 1 : 0, {await(plan_.stages - 2),
                                                                   {"$0$1", {guard, fetch(tile, written)}},
                                                                   commit(),
                                                                   multiplyInLoop(read("kt", isOffInLoop)),
                                                                   {"$0$1", {guard, stash(written)}},
                                                                   rotate("reading"),
                                                                   rotate("writing")}),
                            await(0)};
    if (isPeeled)
      lines.push_back({"for (int s = 0; s < STAGES - 1; ++s) {\n$0\n$1\n}",
                       {multiply(choices_.errs("fixed last stage")
                                     ? "s"
                                     : read("tiles - (STAGES - 1) + s", choices_.errs("last stage off by one"))),
                        rotate("reading")}});
    return Node::sequence(std::move(lines));
  }

  const GemmPlan& plan_;
  Choices& choices_;
  const Node& multiply_;
  std::string rotation_;
};

} // namespace

Node layouts(const GemmPlan& plan) {
  std::vector<Node> macros;
  for (const Operand& operand : plan.operands)
    for (const std::string use : {"WRITE", "READ"}) {
      const bool isWrong = operand.swizzle > 0 && use == "READ" && plan.choices.errs("wrong swizzle");
      const Node column{operand.swizzle > 0 ? "((c) / $0 ^ $2 % $1) * $0 + (c) % $0" : "(c)",
                        {operand.swizzle, operand.columns / std::max(operand.swizzle, 1), isWrong ? "(r) / 2" : "(r)"}};
      macros.push_back(
          {"#define $0_$1(r, c) ((r) * $2 + $3)", {use, operand.name, operand.columns + operand.padding, column}});
    }
  return Node::sequence(std::move(macros));
}

Node pipeline(const GemmPlan& plan, const Node& multiply) { return Pipeline(plan, multiply).write(); }

} // namespace tilescope::random
