#include "core/advisor/fusion.h"

#include "core/advisor/semantics/reading.h"
#include "core/base/tokens.h"

#include <algorithm>
#include <fmt/core.h>
#include <numeric>

namespace tilescope::advisor {
namespace {

using simt::Opcode;

/// Without comments and white space.
std::string bare(std::string_view text) {
  std::string kept;
  for (const Token& token : withoutComments(tokensOf(text))) kept += token.whole;
  return kept;
}

/// Splits at the commas, or other separators, that no bracket encloses.
std::vector<std::string> partsOf(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  int depth = 0;
  for (const char letter : text) {
    depth += letter == '(' || letter == '[' ? 1 : letter == ')' || letter == ']' ? -1 : 0;
    if (letter == separator && depth == 0)
      parts.emplace_back();
    else
      parts.back() += letter;
  }
  return parts;
}

/// A launch as it is spelt. Two arguments are taken to be the same if their spellings are.
struct Call {
  std::vector<std::string> configuration; ///< Grid, block and stream.
  std::vector<std::string> arguments;     ///< One for each parameter of the kernel.
};

std::optional<Call> callOf(const SourceFacts& source, const HostLaunch& launch) {
  const std::string text = bare(source.textOf(launch.range));
  const size_t open = text.find("<<<");
  const size_t close = text.find(">>>(");
  if (close == std::string::npos || open > close || !text.ends_with(')')) return std::nullopt;
  Call call{partsOf(text.substr(open + 3, close - open - 3), ',')};
  call.configuration.resize(4, "0");
  call.configuration.erase(call.configuration.begin() + 2);
  const std::vector<std::string> given = partsOf(text.substr(close + 4, text.size() - close - 5), ',');
  size_t next = 0;
  std::string whole;
  for (const Parameter& parameter : launch.inspection->kernel.parameters) {
    if (parameter.kind == Parameter::Kind::Symbol && !parameter.isMember()) {
      call.arguments.push_back("::" + parameter.name);
      continue;
    }
    if (!parameter.isMember() || parameter.wholeName() != whole) ++next;
    whole = parameter.wholeName();
    if (next > given.size()) return std::nullopt;
    call.arguments.push_back(given[next - 1] + parameter.name.substr(whole.size()));
  }
  return call;
}

/// Only waiting and asking for errors may stand between the two.
bool areConsecutive(const SourceFacts& source, const SourceRange& first, const SourceRange& second) {
  const std::string between = bare(source.textOf({0, first.endLine, first.endColumn, second.line, second.column}));
  if (!between.ends_with(';') || between.find_first_of("{}#") != std::string::npos) return false;
  return std::ranges::all_of(partsOf(between, ';'), [](const std::string& statement) {
    const auto has = [&](std::string_view word) { return statement.find(word) != std::string::npos; };
    return statement.empty() || has("Synchronize(") || has("LastError(") || has("LastCudaError(");
  });
}

/// How a launch touches one array.
struct Use {
  std::set<std::string> indices; ///< In the host's terms.
  bool reads = false;
  bool writes = false;
  bool isOwnElement = true; ///< Each thread has elements of its own, and takes them without atomics.
  double readBytes = 0;
};

class UseFinder {
public:
  UseFinder(const Inspection& inspection, const Call& call)
      : inspection_(inspection), call_(call), reading_(inspection.kernel) {}

  std::map<std::string, Use> run() const {
    std::map<std::string, Use> uses;
    for (const Access& access : reading_.flow.accesses()) {
      const int parameter = reading_.kernel.buffers[access.op->target].parameter;
      if (parameter < 0) continue;
      Use& use = uses[call_.arguments[parameter]];
      const ValueId index = access.op->index();
      use.indices.insert(
          fmt::format("{}*{}", byteSize(reading_.kernel.accessType(*access.op)), spell(reading_.indexing.of(access))));
      (access.isLoad() ? use.reads : use.writes) = true;
      use.isOwnElement &= !simt::isAtomic(access.op->code) && !reading_.flow.isData(index) &&
                          (reading_.axes[index] & simt::axisBit(simt::threadAxis(0))) != 0;
    }
    for (const ArrayProfile& array : inspection_.profile->arrays)
      if (const int parameter = reading_.kernel.buffers[array.buffer].parameter; parameter >= 0)
        uses[call_.arguments[parameter]].readBytes += static_cast<double>(array.readBytes);
    return uses;
  }

private:
  std::string spell(const Polynomial& index) const {
    std::multiset<std::string> terms;
    for (const auto& [atoms, coefficient] : index.terms()) {
      std::multiset<std::string> factors;
      for (const ValueId atom : atoms) factors.insert("*" + spell(atom));
      terms.insert(std::accumulate(factors.begin(), factors.end(), fmt::format("{:+}", coefficient)));
    }
    return std::accumulate(terms.begin(), terms.end(), std::string("(")) + ")";
  }

  std::string spell(ValueId atom) const {
    reading_.flow.spend(100);
    const simt::Op& op = reading_.flow.definition(atom);
    if (op.code == Opcode::Param) return "(" + call_.arguments[op.target] + ")";
    if (const patterns::Counter* counter = reading_.flow.counter(atom);
        counter != nullptr && counter->motion == patterns::Counter::Motion::Steps)
      return "from" + spell(reading_.indexing.of(counter->start)) + "by" + spell(reading_.indexing.of(counter->step));
    if (!simt::isPure(op.code)) return fmt::format("{}:{}", reading_.kernel.name, atom);
    std::string text = fmt::format("{}{}", simt::info(op.code).name, op.target);
    for (const ValueId operand : op.operands) text += spell(reading_.indexing.of(operand));
    return text;
  }

  const Inspection& inspection_;
  const Call& call_;
  Reading reading_;
};

std::optional<Diagnostic> fusionOf(const SourceFacts& source, const HostLaunch& first, const HostLaunch& second) {
  if (!first.inspection->profile || !second.inspection->profile || !areConsecutive(source, first.range, second.range))
    return std::nullopt;
  const auto producer = callOf(source, first);
  const auto consumer = callOf(source, second);
  if (!producer || !consumer || producer->configuration != consumer->configuration) return std::nullopt;
  const std::map<std::string, Use> before = UseFinder(*first.inspection, *producer).run();
  std::string passed;
  double saved = 0;
  for (const auto& [array, later] : UseFinder(*second.inspection, *consumer).run()) {
    const auto found = before.find(array);
    if (found == before.end() || (!found->second.writes && !later.writes)) continue;
    const Use& earlier = found->second;
    if (!earlier.isOwnElement || !later.isOwnElement || earlier.indices != later.indices || later.indices.size() != 1)
      return std::nullopt;
    if (!earlier.writes || !later.reads) continue;
    passed += (passed.empty() ? "" : " and ") + ("'" + array + "'");
    saved += later.readBytes;
  }
  if (passed.empty()) return std::nullopt;
  const Profile& profile = *second.inspection->profile;
  return Diagnostic{"I604", second.range,
                    fmt::format("each thread of '{}' reads only the elements of {} that the same thread of '{}' wrote "
                                "(launched at line {}), so the two kernels could be fused. That would save a launch "
                                "and {} of memory traffic (for {}), or {} if nothing else reads {}",
                                second.inspection->kernel.name, passed, first.inspection->kernel.name, first.range.line,
                                formatBytes(saved), profile.launch, formatBytes(2 * saved), passed),
                    "Do both steps in one kernel, and pass the value in a register."};
}

} // namespace

std::vector<std::pair<size_t, Diagnostic>> findFusions(const SourceFacts& source,
                                                       const std::vector<HostLaunch>& launches) {
  std::vector<size_t> order(launches.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t place) {
    return std::tuple(launches[place].range.line, launches[place].range.column, place);
  });
  std::vector<std::pair<size_t, Diagnostic>> found;
  for (size_t at = 1; at < order.size(); ++at) {
    try {
      if (auto fusion = fusionOf(source, launches[order[at - 1]], launches[order[at]]))
        found.emplace_back(order[at], std::move(*fusion));
    } catch (const patterns::TooLarge&) {
      continue;
    }
  }
  return found;
}

} // namespace tilescope::advisor
