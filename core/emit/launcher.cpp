#include "core/emit/launcher.h"

#include "core/base/local_memory.h"
#include "core/emit/launch_blocks.h"
#include "core/emit/launch_overlaps.h"
#include "core/emit/peeling.h"
#include "core/emit/python_text.h"
#include "core/emit/sequence_launcher.h"
#include "core/tile/ir/queries.h"

#include <algorithm>
#include <deque>
#include <fmt/format.h>
#include <memory>
#include <utility>

namespace tilescope::emit {
namespace {

using Texts = std::vector<std::string>;
using Kind = tile::Argument::Kind;

std::string quotedDType(tile::DType dtype) { return stringLiteral(tile::ctName(dtype)); }

/// Whether it only asks that an `int` parameter fit an `int`.
bool followsFromType(const tile::Program& program, const LaunchCondition& condition) {
  const auto isInt = [&](const LaunchExpr& value) {
    return value.kind == LaunchExpr::Kind::Parameter && dtypeOf(program.parameters[value.value]) == tile::int32Type;
  };
  return (isInt(condition.low) && condition.high.is(INT32_MAX)) ||
         (isInt(condition.high) && condition.low.is(INT32_MIN));
}

bool goesBackwards(const tile::Program& program, const tile::Argument& argument) {
  return argument.kind == Kind::Array && !argument.view && !program.pointerUses.empty() &&
         program.pointerUses[argument.parameter].mayGoBackwards;
}

/// One program of a chain, and the test that chooses it. The last has none.
struct Choice {
  const tile::Program* program;
  std::vector<LaunchCondition> tested;
  bool holds = true; ///< Whether all must hold, or one must fail.
};

/// The last program comes first where one test rules out all the others, which then need not repeat that.
std::vector<Choice> choicesOf(const tile::Program& first) {
  std::vector<Choice> open, choices;
  for (const tile::Program* program = &first; program != nullptr; program = program->fallback.get())
    open.push_back({program, program->suits});
  while (open.size() > 1) {
    const std::vector<LaunchCondition> last = open[open.size() - 2].tested;
    const auto isLast = [&](const LaunchCondition& test) { return std::ranges::count(last, test) > 0; };
    const auto hasAll = [&](const Choice& earlier) {
      return std::ranges::all_of(last, [&](auto& test) { return std::ranges::count(earlier.tested, test) > 0; });
    };
    if (!std::all_of(open.begin(), open.end() - 1, hasAll)) break;
    if (!last.empty()) choices.push_back({open.back().program, last, false});
    open.pop_back();
    for (Choice& earlier : open) std::erase_if(earlier.tested, isLast);
  }
  choices.insert(choices.end(), open.begin(), open.end());
  return choices;
}

/// The part of a launcher that launches one program, if that is the choice.
class ProgramLauncher {
public:
  ProgramLauncher(Choice choice, bool isLast, const TileKernels& tileKernels, const Texts& parameters, Names names,
                  Lines& lines, int depth)
      : choice_(std::move(choice)), program_(*choice_.program), kernel_(tileKernels.at(&program_)),
        parameters_(parameters), names_(std::move(names)), lines_(lines), isLast_(isLast),
        depth_(isLast ? depth : depth + 1), overlaps_(overlapSteps(program_)),
        values_(program_.block, parameters_, names_, lines, depth_),
        tests_(program_.block, parameters_, names_, lines, depth_) {
    expectValues();
    if (!program_.split) return;
    split_ = std::make_unique<ProgramLauncher>(Choice{program_.split.get(), program_.split->suits}, false, tileKernels,
                                               parameters_, names_, lines_, depth_);
    // What both need is computed before either runs.
    for (const LaunchCondition& condition : program_.split->suits) {
      values_.expect(condition.low);
      values_.expect(condition.high);
    }
    values_.expect(program_.split->arguments.back().size, "work");
  }

  bool mentions(const LaunchExpr& leaf) const { return values_.mentions(leaf) || tests_.mentions(leaf); }

  bool needs(int parameter) const {
    return mentions(LaunchExpr::leaf(LaunchExpr::Kind::Parameter, parameter)) ||
           mentions(LaunchExpr::leaf(LaunchExpr::Kind::Bytes, parameter)) ||
           std::ranges::any_of(program_.arguments, [&](const tile::Argument& argument) {
             const bool fills =
                 argument.kind == Kind::Scalar || argument.kind == Kind::Present || argument.kind == Kind::Array;
             return fills && argument.parameter == parameter;
           });
  }

  void print() {
    if (!isLast_) lines_.condition(depth_ - 1, "if", tests_.printTest(choice_.tested, choice_.holds));
    for (const LaunchCondition& condition : program_.conditions)
      if (!condition.asksForPositiveSize()) addCondition(condition);
    const std::string tiles = names_.claim("tiles");
    add(tiles + " = " + values_.printTuple(program_.grid));
    if (!std::ranges::all_of(program_.grid, &LaunchExpr::isPositive)) addIf(isEmpty(tiles), "return");
    for (const LaunchCondition& condition : program_.conditions)
      if (condition.asksForPositiveSize()) addCondition(condition);

    Texts filled = fillAll();
    const Texts backwards = nameWindows(filled);
    for (const OverlapStep& step : overlaps_) addOverlapStep(step, filled);
    addSubstitutes(filled);
    if (split_) split_->printWithin(*this, filled, backwards);
    addRun(tiles, filled, backwards);
  }

private:
  void add(const std::string& code) { lines_.code(depth_, code); }

  void addIf(const std::string& condition, const std::string& action) {
    lines_.condition(depth_, "if", condition);
    lines_.code(depth_ + 1, action);
  }

  Texts fillAll() {
    Texts filled;
    for (const tile::Argument& argument : program_.arguments)
      if (argument.kind < Kind::Plane) filled.push_back(fill(argument));
    return filled;
  }

  /// Replaces arrays by scratch memory that stands in for them.
  void addSubstitutes(Texts& filled) {
    for (size_t at = 0; at < filled.size(); ++at) {
      const tile::Argument& argument = program_.arguments[at];
      if (argument.kind != Kind::Copies && !argument.wantsAlignedRows) continue;
      const std::string array = filled[tile::arrayBehind(program_, argument)];
      const Texts arguments{"launch", array, values_.print(argument.size).text};
      if (argument.kind == Kind::Copies) filled[at] = names_.claim(identifierFor(argument.name));
      add(argument.kind == Kind::Copies ? array + ", " + filled[at] + " = " + callOf("_replicated", arguments)
                                        : array + " = " + callOf("_aligned", arguments));
    }
  }

  /// A split program uses the windows that `outer` has made.
  void printWithin(ProgramLauncher& outer, const Texts& windows, const Texts& backwards) {
    for (size_t at = 0; at < windows.size(); ++at)
      if (outer.program_.arguments[at].isArray()) names_.reserve(windows[at]);
    Texts operands{"launch", outer.values_.print(program_.arguments.back().size).text};
    for (const tile::Argument& argument : program_.arguments)
      if (argument.kind == Kind::Plane && operands.back() != windows[tile::arrayBehind(outer.program_, argument)])
        operands.push_back(windows[tile::arrayBehind(outer.program_, argument)]);
    const std::string pays = outer.values_.printTest(program_.suits, true), planes = outer.names_.claim("planes");
    names_.reserve(planes);
    const std::string split = planes + " := " + callOf("_split", operands);
    lines_.condition(depth_ - 1, "if", program_.suits.empty() ? split : pays + " and (" + split + ')');
    values_.inherit(outer.values_);
    const std::string tiles = names_.claim("tiles");
    add(tiles + " = " + values_.printTuple(program_.grid));
    Texts filled = fillAll();
    for (size_t at = 0; at < filled.size(); ++at)
      if (const tile::Argument& argument = program_.arguments[at]; argument.kind == Kind::Array)
        filled[at] = windows[tile::arrayBehind(outer.program_, argument)];
    filled.push_back('*' + planes);
    addRun(tiles, filled, backwards);
  }

  void expectValues() {
    tests_.expectInTest(choice_.tested);
    for (const OverlapStep& step : overlaps_) tests_.expectInTest(step.unless);
    for (const LaunchCondition& condition : program_.conditions) {
      values_.expect(condition.low);
      values_.expect(condition.high);
    }
    for (const OverlapStep& step : overlaps_)
      for (const LaunchCondition& condition : step.inPlace.value_or(std::vector<LaunchCondition>{})) {
        values_.expect(condition.low);
        values_.expect(condition.high);
      }
    for (const LaunchExpr& extent : program_.grid) values_.expect(extent);
    if (program_.moreWarps) {
      values_.expect(program_.moreWarps->when.low);
      values_.expect(program_.moreWarps->when.high);
    }
    for (const tile::Argument& argument : program_.arguments) {
      const bool isWork = argument.kind == Kind::Copies || argument.wantsAlignedRows;
      values_.expect(argument.size, isWork ? "work" : argument.isArray() ? "" : identifierFor(argument.name));
      if (!argument.view) continue;
      values_.expect(argument.view->offset);
      for (const LaunchExpr& extent : argument.view->shape) values_.expect(extent);
      for (const LaunchExpr& stride : argument.view->strides) values_.expect(stride);
    }
  }

  /// A negative size may be what empties the grid, while the source has work. It goes on to its test.
  std::string isEmpty(const std::string& tiles) {
    std::vector<LaunchCondition> signs;
    for (const LaunchCondition& condition : program_.conditions)
      if (condition.asksForPositiveSize() && !values_.folded(condition.high).isConstant())
        signs.push_back({LaunchExpr::constant(0), condition.high});
    return (program_.grid.size() == 1 ? tiles + "[0] <= 0" : "min(" + tiles + ") <= 0") +
           (signs.empty() ? "" : " and " + values_.printTest(signs, true));
  }

  void addCondition(const LaunchCondition& condition) {
    const LaunchExpr low = values_.folded(condition.low), high = values_.folded(condition.high);
    const std::string raise = "raise " + callOf("ValueError", {stringLiteral(condition.message)});
    if (low == high || (low.isConstant() && high.isConstant() && low.value <= high.value)) return;
    if (followsFromType(program_, {low, high})) return;
    if (low.isConstant() && high.isConstant()) return add(raise);
    addIf(values_.printTest({condition}, false), raise);
  }

  /// Puts each array's window in a variable, and that in its place in `filled`. Gives those that may go backwards.
  Texts nameWindows(Texts& filled) {
    Texts backwards;
    for (size_t at = 0; at < filled.size(); ++at) {
      const tile::Argument& argument = program_.arguments[at];
      if (argument.kind != Kind::Array) continue;
      const auto isAnother = [&](const tile::Argument& other) {
        const bool needsArray = other.kind == Kind::Array || other.kind == Kind::Present;
        return &other != &argument && needsArray && other.parameter == argument.parameter;
      };
      std::string name = parameters_[argument.parameter];
      if (values_.mentions(LaunchExpr::leaf(LaunchExpr::Kind::Bytes, argument.parameter)) ||
          std::ranges::any_of(program_.arguments, isAnother))
        name = names_.claim(parameters_[argument.parameter] + "_view");
      add(fmt::format("{} = {}", name, std::exchange(filled[at], name)));
      if (goesBackwards(program_, argument)) backwards.push_back(name);
    }
    return backwards;
  }

  void addOverlapStep(const OverlapStep& step, const Texts& filled) {
    const auto spansArrays = [&](size_t array) {
      return program_.parameters[program_.arguments[array].parameter].role == Parameter::Role::Targets;
    };
    if (std::ranges::any_of(step.arrays, spansArrays)) {
      Texts windows;
      for (const size_t array : step.arrays) windows.push_back(filled[array]);
      return add(callOf("_check_targets_apart", windows));
    }
    Texts arguments = step.copies ? Texts{"launch"} : Texts{};
    for (const size_t array : step.arrays) arguments.push_back(filled[array]);
    if (step.starts != "any") arguments.push_back("starts=" + stringLiteral(step.starts));
    if (step.inPlace) arguments.push_back("in_place=" + values_.printTest(*step.inPlace, true));
    if (step.copies) return add(arguments[1] + " = " + callOf("_unaliased", arguments));
    if (step.unless.empty()) return add(callOf("_check_apart", arguments));
    addIf(tests_.printTest(step.unless, false), callOf("_check_apart", arguments));
  }

  std::string fill(const tile::Argument& argument) {
    switch (argument.kind) {
    case Kind::Scalar: {
      const Parameter& parameter = program_.parameters[argument.parameter];
      const int bits = bitWidth(argument.dtype.scalar);
      const bool isUnsigned = dtypeOf(parameter).isUnsigned || parameter.type == ScalarType::TF32;
      const std::string& name = parameters_[argument.parameter];
      return isUnsigned && bitWidth(parameter.type) == bits ? callOf("_signed", {name, std::to_string(bits)}) : name;
    }
    case Kind::Size:
    case Kind::Constant: return size(argument);
    case Kind::Present: return fmt::format("0 if {}.owner is None else 1", parameters_[argument.parameter]);
    case Kind::Array: return array(argument);
    case Kind::Scratch:
      return callOf("_scratch", {"launch", stringLiteral(argument.name), quotedDType(argument.dtype),
                                 values_.print(argument.size).text});
    case Kind::Gate: return "_gate(launch)";
    case Kind::Copies:
    case Kind::Plane:
    case Kind::Inexact: break;
    }
    return {};
  }

  std::string size(const tile::Argument& argument) {
    const LaunchExpr value = values_.folded(argument.size);
    const bool fits =
        (value.isConstant() && value.value == static_cast<int32_t>(value.value)) ||
        value.kind == LaunchExpr::Kind::Grid || argument.kind == Kind::Constant ||
        (value.kind == LaunchExpr::Kind::Parameter && dtypeOf(program_.parameters[value.value]) == tile::int32Type);
    const std::string text = values_.print(value).text;
    Texts arguments{stringLiteral(argument.name), text};
    if (argument.dtype != tile::int32Type) arguments.emplace_back("bits=64");
    return fits ? text : callOf("_integer", arguments);
  }

  std::string array(const tile::Argument& argument) {
    Texts arguments{parameters_[argument.parameter], quotedDType(argument.dtype)};
    if (goesBackwards(program_, argument)) arguments.emplace_back("backwards=True");
    if (argument.view) {
      arguments.push_back(values_.printTuple(argument.view->shape));
      arguments.push_back(values_.printTuple(argument.view->strides));
      if (!argument.view->offset.is(0)) arguments.push_back("offset=" + values_.print(argument.view->offset).text);
    }
    if (argument.isWide) arguments.emplace_back("wide=True");
    return callOf(argument.view ? "_view" : "_flat", arguments);
  }

  std::string withHints(std::optional<int> occupancy, std::optional<int> warps) const {
    const auto spelled = [](std::optional<int> hint) { return hint ? std::to_string(*hint) : "None"; };
    Texts arguments{kernel_.name, "occupancy=" + spelled(occupancy)};
    if (warps) arguments.push_back("num_worker_warps=" + spelled(warps));
    if (program_.ctas && kernel_.lacksHints) arguments.push_back("num_ctas=" + spelled(program_.ctas));
    return callOf(isRecompiled(program_) ? "_twin" : "_hinted", arguments);
  }

  void addRun(const std::string& tiles, Texts arguments, const Texts& backwards) {
    Texts kernel{kernel_.lacksHints ? withHints(program_.occupancy, program_.workerWarps) : kernel_.name};
    if (const auto& more = program_.moreWarps) {
      const std::string test = values_.printTest({more->when}, true), chosen = names_.claim("kernel");
      add(fmt::format("{} = ({} if {} else {})", chosen, withHints({}, more->workerWarps), test, kernel.front()));
      kernel = {chosen};
    }
    kernel.insert(kernel.end(), backwards.begin(), backwards.end());
    Texts sized{"launch"}, peeled;
    for (const size_t view : viewsToPeel(program_)) peeled.push_back(arguments[view]);
    Texts passed = kernel_.passed;
    passed.resize(std::max(passed.size(), program_.arguments.size()));
    for (size_t at = 0, own = 0; at < passed.size(); ++at) {
      if (!passed[at].empty() || own == arguments.size()) continue;
      if (program_.arguments[own].isSpecialised) sized.push_back(std::to_string(at));
      passed[at] = arguments[own++];
    }
    // One starred list stands for all planes.
    std::erase(passed, "");
    arguments = std::move(passed);
    const std::string launch = sized.size() == 1 ? "launch" : callOf("_Sized", sized);
    arguments.insert(arguments.begin(), {backwards.empty() ? kernel.front() : callOf("_rebased", kernel), tiles});
    if (!peeled.empty()) arguments.insert(arguments.begin(), {launch, tupleOf(peeled)});
    add(callOf(peeled.empty() ? launch + ".run" : "_run_peeled", arguments));
    if (!isLast_) add("return");
  }

  Choice choice_;
  const tile::Program& program_;
  const TileKernel& kernel_;
  const Texts& parameters_;
  Names names_;
  Lines& lines_;
  bool isLast_;
  int depth_;
  std::vector<OverlapStep> overlaps_;
  LaunchValues values_;
  std::unique_ptr<ProgramLauncher> split_;
  LaunchValues tests_; ///< Those that may stand before, or in, an `if`. They get no variables.
};

/// The part of a launcher for one block shape: it converts the arguments, then tries a program and its fallbacks.
void printForBlock(const KernelToEmit& kernel, const tile::Program& first, const TileKernels& tileKernels,
                   const LauncherScope& scope, const std::set<std::string>& writtenVariables, Lines& lines) {
  const ParameterNames& names = scope.parameters;
  const Names& taken = scope.names;
  const bool isMain = &first == kernel.programs.front();
  const int depth = isMain ? 1 : 2;
  const BlockFreedom freedom = isMain ? kernel.freedom : BlockFreedom{};
  if (first.sequence) return printSequence(first, tileKernels, names, taken, writtenVariables, lines, depth);
  std::deque<ProgramLauncher> launchers;
  std::vector<tile::ParameterUse> uses(first.parameters.size());
  const std::vector<Choice> choices = choicesOf(first);
  for (const Choice& choice : choices) {
    launchers.emplace_back(choice, &choice == &choices.back(), tileKernels, names.own, taken, lines, depth);
    const std::vector<tile::ParameterUse> own = tile::parameterUses(*choice.program);
    for (size_t at = 0; at < uses.size(); ++at) {
      uses[at].isWritten |= own[at].isWritten;
      uses[at].isTested |= own[at].isTested || kernel.takesNull;
    }
  }
  lines.code(depth, "launch = _Launch(stream)");
  for (size_t at = 0; at < uses.size(); ++at)
    if (const auto derivation = derivationOf(first.parameters, at, names)) lines.code(depth, *derivation);
  for (int at = 0; at < std::ssize(uses); ++at) {
    const int64_t alignment = first.parameters[at].alignment;
    if (alignment > 0 || regroupingNeeds(freedom, at) ||
        companionOf(first.parameters, first.parameters[at], Parameter::Role::Address) != nullptr ||
        std::ranges::any_of(launchers, [&](const ProgramLauncher& each) { return each.needs(at); }))
      lines.code(depth, names.own[at] + " = " + conversionOf(first.parameters, at, names, uses[at], writtenVariables));
    if (alignment > 0) lines.code(depth, callOf("_check_aligned", {names.own[at], std::to_string(alignment)}));
  }
  const LaunchExpr sharedBytes = LaunchExpr::leaf(LaunchExpr::Kind::SharedBytes);
  if (std::ranges::any_of(launchers, [&](const ProgramLauncher& each) { return each.mentions(sharedBytes); })) {
    lines.code(depth, R"(shared_bytes = _integer("shared_bytes", shared_bytes, signed=False))");
    for (size_t at = 0; at < uses.size(); ++at)
      if (isLocalMemorySize(first.parameters[at]))
        lines.code(depth, "shared_bytes = " +
                              callOf("_local_bytes", {stringLiteral(names.own[at]), names.own[at], "shared_bytes"}));
  }
  lines.code(depth, "if min(grid) <= 0:");
  lines.code(depth + 1, "return");
  printRegrouping(first.block, freedom, names.own, taken, lines);
  for (ProgramLauncher& launcher : launchers) launcher.print();
}

} // namespace

std::string sourceSpelling(const KernelToEmit& kernel) {
  return kernel.instantiation.empty() ? kernel.name : fmt::format("{}<{}>", kernel.name, kernel.instantiation);
}

void reserveLauncherNames(Names& names) {
  for (const char* own : {"grid", "block", "shared_bytes", "stream", "launch", "min", "max", "ValueError"})
    names.reserve(own);
}

bool isRecompiled(const tile::Program& program) {
  return std::ranges::any_of(program.arguments, [&](const tile::Argument& argument) {
    return argument.isSpecialised || goesBackwards(program, argument);
  });
}

LauncherScope::LauncherScope(const KernelToEmit& kernel, const TileKernels& tileKernels) {
  reserveLauncherNames(names);
  for (const auto& [program, tileKernel] : tileKernels) {
    names.reserve(tileKernel.name);
    if (kernel.programs.front()->sequence) names.reserve("launch_" + tileKernel.name);
  }
  parameters = nameParameters(kernel.programs.front()->parameters, names);
}

Lines printLauncherHeading(const KernelToEmit& kernel, const std::string& name, const LauncherScope& scope,
                           const Texts& keywords) {
  Texts signature{"grid", "block"}, named{"*"}, passed, optional;
  for (const std::string& keyword : keywords) named.push_back(keyword + "=None");
  named.insert(named.end(), {"shared_bytes=0", "stream=None"});
  for (size_t at = 0; at < scope.parameters.passed.size(); ++at) {
    const Parameter& parameter = kernel.programs.front()->parameters[at];
    const std::string& own = scope.parameters.passed[at];
    if (!isInSignature(parameter))
      (parameter.kind == Parameter::Kind::Symbol ? named : optional).push_back(own + "=None");
    else if (passed.empty() || passed.back() != own)
      passed.push_back(own);
  }
  for (const Texts& more : {passed, optional, named}) signature.insert(signature.end(), more.begin(), more.end());
  const std::vector<int> sourceLines = userLines({{kernel.range}});
  Lines lines;
  lines.code(0, "def " + callOf("launch_" + name, signature) + ':', sourceLines);
  lines.docstring(1,
                  kernel.isPhase ? fmt::format("Launches {}.", name)
                                 : fmt::format("Stands in for {}<<<grid, block, shared_bytes, stream>>>(...).",
                                               sourceSpelling(kernel)),
                  sourceLines);
  return lines;
}

Lines printLauncherBody(const KernelToEmit& kernel, const TileKernels& tileKernels, const LauncherScope& scope,
                        const std::set<std::string>& writtenVariables) {
  Lines lines;
  lines.code(1, "grid, block = _dim3(grid), _dim3(block)");
  std::vector<Dim3> blocks;
  for (const tile::Program* program : kernel.programs) {
    blocks.push_back(program->block);
    if (program == kernel.programs.front()) continue;
    lines.condition(1, "if", "block == " + blockText(program->block));
    printForBlock(kernel, *program, tileKernels, scope, writtenVariables, lines);
    lines.code(2, "return");
  }
  printBlockTest(blocks, kernel.freedom, lines);
  printForBlock(kernel, *kernel.programs.front(), tileKernels, scope, writtenVariables, lines);
  return lines;
}

} // namespace tilescope::emit
