#include "tests/random/generator/collectives.h"

#include <bit>
#include <numeric>

namespace tilescope::random {

using enum Variable::Access;

std::string atomicOn(Dice& dice, const std::string& array, Type type) {
  const std::string name = dice.pick({"Add", "Add", "Min", "Max", "Xor", "Or", "And"});
  const std::string place = dice.pick({"[$0 & 7]", "[$0 & 7]", "[3]"});
  return "atomic" + name + "(&" + array + place + ", (" + type.name + ")$1);";
}

Node Collectives::sequence(const BlockScope& scope, int most) {
  std::vector<Node> lines{statement(scope)};
  for (int more = dice_.between(most / 3, most - 1); more > 0 && statements_.spend(0); --more)
    lines.push_back(statement(scope));
  return Node::sequence(std::move(lines));
}

Node Collectives::statement(const BlockScope& scope) {
  Expressions values(dice_, scope.threads.names);
  Expressions uniform(dice_, scope.threads.names.uniformOnly());
  const int roll = dice_.between(0, 99);
  if (roll >= 80) return statements_.statement(scope.threads);
  const bool mayNest = statements_.spend(1) && scope.threads.depth < 2;
  if (roll < 22 && mayNest) return control(scope);
  if (roll < 46 && !scope.idle.empty()) return exchange(scope);
  if (roll < 52 && statements_.spend(1)) return histogram(scope);
  if (roll < 58 && !scope.idle.empty()) return reduction(scope, values.any(1));
  if (roll < 72 && hasWarps_) return warpOp(scope.threads);
  if (scope.inLoop && dice_.percent(60))
    return {"if ($0) $1;", {uniform.condition(1), dice_.pick({"break", "continue"})}};
  if (hasWarps_ && dice_.percent(30))
    return mix({"__syncthreads_$0($1)", {dice_.pick({"count", "and", "or"}), values.condition(1)}});
  if (dice_.percent(15))
    return {"if ($0 && $1) {\nout[i] += h | 1;\nreturn;\n}", {uniform.condition(0), uniform.condition(0)}};
  return {"u = u * 5 + $0;", {uniform.of(unsignedType, 1)}};
}

Node Collectives::control(const BlockScope& scope) {
  Expressions uniform(dice_, scope.threads.names.uniformOnly());
  BlockScope inner = scope;
  inner.threads = scope.threads.nested();
  if (dice_.percent(30)) return wrapper("if ($0) {\n$1}", {uniform.condition(1), sequence(inner, 2)});
  if (dice_.percent(20))
    return wrapper("if ($0) {\n$1} else {\n$2}", {uniform.condition(1), sequence(inner, 2), sequence(inner, 2)});
  const std::string counter = dice_.fresh("r");
  inner.threads = inner.threads.with({counter, intType, Small, true});
  inner.inLoop = true;
  return loopWrapper(
      dice_.pick({"for (int $0 = 0; $0 < m; ++$0) {\n$2}", "for (int $0 = 0; $0 < 3; ++$0) {\n$2}",
                  "for (int $0 = $1 & 3; $0 >= 0; --$0) {\n$2}", "{\nint $0 = 0;\ndo {\n$2} while (++$0 < m);\n}"}),
      {counter, uniform.of(intType, 1), sequence(inner, 3)});
}

std::string Collectives::permutation() {
  int stride = dice_.between(2, 40);
  while (std::gcd(stride, threads_) != 1) ++stride;
  return render({dice_.pick({"t", "t", "T - 1 - t", "(t + $0) % T", "t * $0 % T", "(t + block) % T",
                             threads_ % 2 == 0 ? "t ^ 1" : "t"}),
                 {stride}});
}

Node Collectives::exchange(BlockScope scope) {
  const auto chosen = scope.idle.begin() + dice_.between(0, static_cast<int>(scope.idle.size()) - 1);
  const Array array = std::move(*chosen);
  scope.idle.erase(chosen);
  // A jump would miss the last barrier.
  scope.inLoop = false;
  Expressions values(dice_, scope.threads.names);
  const std::string own = array.name + "[" + permutation() + "]";
  const Node write("$0 = $1;", {own, values.of(array.type, 1)});
  const Node rewrite =
      dice_.percent(40) ? statements_.sequence(scope.threads.nested().with({own, array.type, Write}), 2) : "";
  const Node read =
      dice_.percent(25)
          ? values.element(array)
          : Node(dice_.pick({"$0[$1]", "$0[$1]", "$0[$2]", "$0[t / 4]", "$0[threadIdx.x]", "(t > 0 ? $0[t - 1] : 0)"}),
                 {array.name, permutation(), dice_.between(0, threads_ - 1)});
  scope.threads = scope.threads.nested();
  scope.threads.names.arrays.push_back(array);
  const Node reread = dice_.percent(35) && statements_.spend(0) ? sequence(scope, 2) : "";
  return {"$0\n$1__syncthreads();\n$2\n$3__syncthreads();", {write, rewrite, mix(read), reread}};
}

Node Collectives::histogram(const BlockScope& scope) {
  Expressions values(dice_, scope.threads.names);
  Scope counting = scope.threads.nested();
  counting.atomics = {atomicOn(dice_, "bins", unsignedType)};
  return {"for (int k = t; k < 8; k += T) bins[k] = $0;\n__syncthreads();\nif ($1) "
          "$2\n$3__syncthreads();\n$4\n__syncthreads();",
          {values.of(unsignedType, 0), values.condition(1), Node(counting.atomics[0], {values.any(0), values.any(1)}),
           statements_.sequence(counting, 1), mix(values.element({"bins", unsignedType, "8"}, 0))}};
}

Node Collectives::combine(Type type) {
  if (type.bits >= 32 && !type.isSigned && dice_.percent(60))
    return dice_.pick({"x + y", "x + y", "y + x", "x * y", "x - y", "x * 3 + y"});
  return dice_.pick({"min(x, y)", "max(x, y)", "x > y ? x : y", "x ^ y", "x | y", "x & y", "x ^ (y >> 1)"});
}

Node Collectives::reduction(const BlockScope& scope, const Node& value) {
  return hasWarps_ && dice_.percent(45) ? warpReduction(value) : treeReduction(dice_.from(scope.idle), value);
}

Node Collectives::treeReduction(const Array& array, const Node& value) {
  const int half = static_cast<int>(std::bit_ceil(static_cast<unsigned>(threads_)) / 2);
  // $0 is the array, $1 its type, $2 the combiner and $3 the first stride.
  const char* steps = dice_.pick(
      {"for (int d = $3; d > 0; d >>= 1) {\nif (t < d && t + d < T) {\n$1 x = $0[t], y = $0[t + d];\n$0[t] = $2;\n}\n"
       "__syncthreads();\n}",
       "for (int d = T / 2; d > 0; d /= 2) {\nif (t < d) {\n$1 x = $0[t], y = $0[t + d];\n$0[t] = $2;\n}\n"
       "__syncthreads();\n}",
       "for (int d = $3; d > 1; d >>= 1) {\nif (t < d && t + d < T) {\n$1 x = $0[t], y = $0[t + d];\n$0[t] = $2;\n}\n"
       "__syncthreads();\n}",
       "for (int d = 1; d < T; d *= 2) {\nif (t % (2 * d) == 0 && t + d < T) {\n$1 x = $0[t], y = $0[t + d];\n"
       "$0[t] = $2;\n}\n__syncthreads();\n}",
       "for (int d = 1; d < T; d *= 2) {\n$1 x = $0[t], y = t >= d ? $0[t - d] : 0;\n__syncthreads();\n"
       "if (t >= d) $0[t] = $2;\n__syncthreads();\n}"});
  return {"$0[t] = $1;\n__syncthreads();\n$2\n$3\n__syncthreads();",
          {array.name,
           value,
           {steps, {array.name, array.type.name, combine(array.type), half}},
           {dice_.pick({"$0", "$0", "if (t == 0) $0"}),
            {mix(array.name + dice_.pick({"[0]", "[0]", "[0]", "[t]", "[T - 1]"}))}}}};
}

Node Collectives::inWholeWarps(Node body) {
  if (threads_ % 32 != 0) return {"if (t < T / 32 * 32) {\n$0\n}", {std::move(body)}};
  return {dice_.percent(15) ? "if ((t / 32 + block) % 2 == 0) {\n$0\n}" : "{\n$0\n}", {std::move(body)}};
}

Node Collectives::warpReduction(const Node& value) {
  const Type type = anyWideType(dice_);
  // $0 is the type, $1 the combiner and $2 the first distance.
  const char* steps = dice_.pick(
      {"for (int d = $2; d > 0; d /= 2) {\n$0 y = __shfl_xor_sync(0xffffffff, x, d);\nx = $1;\n}",
       "for (int d = $2; d > 1; d /= 2) {\n$0 y = __shfl_xor_sync(0xffffffff, x, d);\nx = $1;\n}",
       "for (int d = $2; d > 0; d >>= 1) {\n$0 y = __shfl_down_sync(0xffffffff, x, d);\nx = $1;\n}",
       "for (int d = 1; d <= $2; d *= 2) {\n$0 y = __shfl_up_sync(0xffffffff, x, d);\nif (t % 32 >= d) x = $1;\n}"});
  return inWholeWarps({"$0 x = $1;\n$2\n$3",
                       {type.name,
                        value,
                        {steps, {type.name, combine(type), dice_.pick({16, 16, 16, 8, 12})}},
                        {dice_.pick({"$0", "if (t % 32 == 0) $0"}), {mix("x")}}}});
}

Node Collectives::warpOp(const Scope& scope) {
  Expressions values(dice_, scope.names);
  if (dice_.percent(25))
    return inWholeWarps(
        mix({"__$0_sync(0xffffffff, $1)", {dice_.pick({"ballot", "ballot", "any", "all"}), values.condition(1)}}));
  const bool isHalfWarp = dice_.percent(12);
  const int width = isHalfWarp ? dice_.pick({16, 8}) : dice_.pick({32, 32, 32, 16, 8, 4, 2});
  const Node lane = dice_.percent(25) ? Node("$0 & $1", {values.of(intType, 1), isHalfWarp ? 15 : 31})
                                      : Node(dice_.between(0, isHalfWarp ? 15 : dice_.pick({3, 31})));
  const Node shuffle = mix(
      {"__shfl$0_sync($1, $2, $3, $4)",
       {dice_.pick({"", "_up", "_down", "_xor"}), isHalfWarp ? "0xffff" : "0xffffffff", values.any(1), lane, width}});
  return inWholeWarps(isHalfWarp ? Node("if (t % 32 < 16) $0", {shuffle}) : shuffle);
}

} // namespace tilescope::random
