#include "core/run/client/launches.h"

#include "core/advisor/profile/enlarge.h"
#include "core/advisor/profile/given_sizes.h"
#include "core/base/walk.h"
#include "core/prepare/phases.h"
#include "core/sim/inference/trial.h"
#include "core/sim/simt/simt_simulator.h"

#include <algorithm>
#include <charconv>
#include <fmt/format.h>
#include <set>

namespace tilescope::run {
namespace {

constexpr int64_t smallThreads = 1 << 15;
constexpr int64_t smallBytes = 1 << 20;
constexpr int sweepSteps = 5;
constexpr size_t mostSweepValues = 64;

std::vector<std::string> splitAtCommas(std::string_view text) {
  std::vector<std::string> parts(1);
  for (const char letter : text)
    if (letter == ',')
      parts.emplace_back();
    else if (letter != ' ')
      parts.back() += letter;
  return parts;
}

using Types = std::set<ScalarType>;

/// For each parameter, what the kernel's text stores in its memory.
std::vector<Types> storedTypesOf(const simt::Kernel& kernel) {
  std::vector<Types> stored(kernel.parameters.size());
  walk(kernel.region, [&](const simt::Op& op) {
    if (simt::writesMemory(op.code) && kernel.buffers[op.target].parameter >= 0)
      stored[kernel.buffers[op.target].parameter].insert(kernel.accessType(op));
  });
  return stored;
}

void describeWrites(Argument& argument, const Types& stored) {
  argument.isWritten = !stored.empty();
  argument.comparedAs = argument.type == ScalarType::I1 ? ScalarType::I8 : argument.type;
  if (isFloat(argument.type) || std::ranges::none_of(stored, isFloat)) return;
  // Floats behind a `void*`, or in a struct of mixed types.
  if (stored.size() == 1)
    argument.comparedAs = *stored.begin();
  else
    argument.hidesFloats = true;
}

File fileOf(const std::vector<uint8_t>& memory) { return {"data", {memory.begin(), memory.end()}}; }

class LaunchMaker {
public:
  LaunchMaker(const simt::Kernel& kernel, const LaunchOptions& options, const std::stop_token& stop)
      : kernel_(kernel), options_(options), stop_(stop), stored_(storedTypesOf(kernel)) {}

  tl::expected<Launch, std::string> make(const sim::LaunchRequest& asked) const {
    const sim::LaunchRequest request = advisor::completeLargeSizes(kernel_, asked, stop_).value_or(asked);
    const auto draft = sim::inferDraft(kernel_, request, stop_);
    if (!draft) return tl::unexpected(draft.error().message);
    const std::vector<sim::Given> given = sim::givenBy(request.file, kernel_.parameters);
    Launch launch{{.launch = sim::describeLaunch(kernel_.parameters, draft->launch)},
                  draft->launch.grid,
                  draft->launch.block,
                  draft->launch.sharedBytes};
    launch.flaw = draft->flaw;
    launch.isCooperative = prepare::findGridBarrier(kernel_) != nullptr;
    for (size_t number = 0; number < given.size(); ++number)
      launch.arguments.push_back(argumentOf(number, *draft, given[number]));
    if (options_.isTimed) countWork(launch.work, request);
    if (options_.needsExpected)
      if (const auto simulated = addExpected(launch, draft->launch); !simulated)
        return tl::unexpected(simulated.error());
    return launch;
  }

private:
  Argument argumentOf(size_t number, const sim::Draft& draft, const sim::Given& given) const {
    const Parameter& parameter = kernel_.parameters[number];
    const sim::Argument& value = draft.launch.arguments[number];
    Argument argument{.name = parameter.name,
                      .type = parameter.type,
                      .isUnsigned = parameter.isUnsigned,
                      .structBytes = parameter.structBytes,
                      .offset = parameter.offset,
                      .bits = value.bits,
                      .variable = parameter.qualifiedName};
    if (parameter.kind == Parameter::Kind::Scalar) return argument;
    argument.kind = value.isNull                                ? Argument::Kind::Null
                    : parameter.kind == Parameter::Kind::Symbol ? Argument::Kind::Symbol
                                                                : Argument::Kind::Pointer;
    if (value.isNull) return argument;
    argument.bytes = draft.bytes[number].value_or(std::ssize(value.memory));
    if (given.argument)
      argument.data = fileOf(given.argument->memory);
    else
      argument.contents = draft.contents[number];
    describeWrites(argument, stored_[number]);
    return argument;
  }

  void countWork(Workload& work, const sim::LaunchRequest& request) const {
    const auto profile = advisor::profileLaunch(kernel_, request, stop_);
    if (!profile || !profile->isComplete) return;
    work.bytes = profile->work.bytes;
    work.flops = profile->work.flops;
    work.counted = profile->method;
  }

  tl::expected<void, std::string> addExpected(Launch& launch, sim::Launch simulated) const {
    if (volume(launch.grid) * volume(launch.block) > sim::defaultMaxSteps / 16) return {};
    for (size_t number = 0; number < launch.arguments.size(); ++number) {
      const Argument& argument = launch.arguments[number];
      std::vector<uint8_t>& memory = simulated.arguments[number].memory;
      memory.assign(argument.data.bytes.begin(), argument.data.bytes.end());
      memory.resize(argument.bytes);
      if (argument.contents) sim::fillContents(memory, *argument.contents, 0);
    }
    const sim::ThreadRun run = sim::runThreads(kernel_, simulated, {.stop = stop_});
    if (run.outcome == sim::ThreadRun::Outcome::OutOfBounds) return tl::unexpected(run.diagnostics.back().message);
    for (size_t number = 0; number < launch.arguments.size() && run.finished(); ++number)
      if (launch.arguments[number].isWritten)
        launch.arguments[number].expected = fileOf(simulated.arguments[number].memory);
    return {};
  }

  const simt::Kernel& kernel_;
  const LaunchOptions& options_;
  const std::stop_token& stop_;
  std::vector<Types> stored_;
};

bool mentions(const std::string& expression, const std::string& name) {
  const auto isLetter = [&](size_t at) {
    return at < expression.size() &&
           (std::isalnum(static_cast<unsigned char>(expression[at])) != 0 || expression[at] == '_');
  };
  for (size_t at = expression.find(name); at != std::string::npos; at = expression.find(name, at + 1))
    if (!isLetter(at - 1) && !isLetter(at + name.size())) return true;
  return false;
}

/// An inferred grid most likely follows the largest size.
std::vector<std::string> scalarsOfGrid(const sim::LaunchFile& file) {
  if (const sim::SizeNames sizes = sim::givenIntegers(file); file.grid.empty() && !sizes.empty())
    return {std::ranges::max_element(sizes, {}, &sim::SizeNames::value_type::second)->first};
  std::vector<std::string> names;
  for (const std::string& extent : file.grid)
    for (const auto& [name, value] : file.scalars)
      if (mentions(extent, name) && std::ranges::count(names, name) == 0) names.push_back(name);
  return names;
}

std::optional<int64_t> integerNamed(const std::string& name, const Launch& launch) {
  const auto found = std::ranges::find(launch.arguments, name, &Argument::name);
  if (found == launch.arguments.end() || found->kind != Argument::Kind::Scalar || isFloat(found->type))
    return std::nullopt;
  return found->isUnsigned ? static_cast<int64_t>(found->bits) : signExtend(found->type, found->bits);
}

void addSweep(Launches& launches, const LaunchMaker& maker, const sim::LaunchRequest& request, Sweep sweep) {
  if (sweep.names.empty()) sweep.names = scalarsOfGrid(request.file);
  if (sweep.names.empty()) {
    launches.remark = "sizes were not swept, because the grid in the launch file does not depend on any argument";
    return;
  }
  std::vector<int64_t> own;
  for (const std::string& name : sweep.names) {
    const auto value = integerNamed(name, launches.all.front());
    if (!value) {
      launches.remark = fmt::format("sizes were not swept, because the kernel has no integer argument '{}'", name);
      return;
    }
    own.push_back(*value);
  }
  launches.sizeName = fmt::format("{}", fmt::join(sweep.names, ","));
  launches.all.front().work.size = static_cast<double>(own.front());

  const size_t steps = sweep.values.empty() ? sweepSteps : sweep.values.size();
  for (size_t step = 0; step < steps; ++step) {
    // Each step has about a quarter of the work of the last.
    std::vector<int64_t> values = own;
    for (int64_t& value : values)
      value = sweep.values.empty() ? value >> (step + 1) * (own.size() == 1 ? 2 : 1) : sweep.values[step];
    if (values == own) continue;
    sim::LaunchRequest sized = request;
    for (size_t name = 0; name < values.size(); ++name) sized.file.scalars[sweep.names[name]] = values[name];
    auto launch = maker.make(sized);
    if (sweep.values.empty() && (std::ranges::min(values) == 0 || (launch && volume(launch->grid) == 0))) return;
    if (!launch) {
      launches.remark = fmt::format("the sweep skips {} = {}: {}", launches.sizeName, values.front(), launch.error());
      continue;
    }
    launch->work.size = static_cast<double>(values.front());
    launches.all.push_back(std::move(*launch));
  }
}

} // namespace

tl::expected<Sweep, std::string> parseSweep(std::string_view text) {
  if (text == "auto") return Sweep{};
  const auto wrong =
      tl::unexpected<std::string>("a sweep must be auto, or have a form such as n, n=1024,65536 or M,N,K=256,512");
  const size_t equals = text.find('=');
  Sweep sweep{splitAtCommas(text.substr(0, equals))};
  const auto isName = [](const std::string& name) {
    return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0;
  };
  if (!std::ranges::all_of(sweep.names, isName)) return wrong;
  if (equals == std::string_view::npos) return sweep;
  for (const std::string& number : splitAtCommas(text.substr(equals + 1))) {
    int64_t& value = sweep.values.emplace_back();
    const char* end = number.data() + number.size();
    if (std::from_chars(number.data(), end, value).ptr != end || value <= 0) return wrong;
  }
  if (sweep.values.size() > mostSweepValues)
    return tl::unexpected(fmt::format("a sweep can have at most {} sizes", mostSweepValues));
  return sweep;
}

tl::expected<Launches, std::string> launchesOf(const simt::Kernel& kernel, const sim::LaunchRequest& request,
                                               const LaunchOptions& options, const std::stop_token& stop) {
  const LaunchMaker maker(kernel, options, stop);
  auto own = maker.make(request);
  if (!own) return tl::unexpected(own.error());
  Launches launches;
  // The blocks of a cooperative launch must all fit on the GPU at once.
  if (options.isTimed && !options.needsExpected && !own->isCooperative &&
      (!options.sweep || options.sweep->names.empty()))
    for (const sim::LaunchRequest& large :
         advisor::enlargedRequests(kernel, request, options.sweep ? sweepSteps : 1, stop))
      if (auto launch = maker.make(large)) launches.all.emplace_back(std::move(*launch)).isGuessed = true;
  launches.all.push_back(std::move(*own));
  if (launches.all.size() > 1) {
    launches.sizeName = "threads";
    for (Launch& launch : launches.all)
      launch.work.size = static_cast<double>(volume(launch.grid) * volume(launch.block));
  } else if (options.sweep) {
    addSweep(launches, maker, request, *options.sweep);
  }
  return launches;
}

bool isSmall(const Launch& launch) {
  return volume(launch.grid) <= smallThreads / volume(launch.block) &&
         std::ranges::all_of(launch.arguments, [](const Argument& argument) { return argument.bytes <= smallBytes; });
}

} // namespace tilescope::run
