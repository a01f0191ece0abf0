#include "core/emit/emitter.h"

#include "core/base/letter_case.h"
#include "core/emit/definitions.h"
#include "core/emit/device_functions.h"
#include "core/emit/python_text.h"
#include "core/emit/registration.h"
#include "core/emit/runtime.h"
#include "core/emit/shared_launcher.h"
#include "core/emit/templates.h"
#include "core/tile/ir/queries.h"
#include "core/tile/ir/sequence.h"

#include <algorithm>
#include <fmt/format.h>
#include <ranges>

namespace tilescope::emit {
namespace {

/// "128", or "16x16".
std::string blockLabel(const Dim3& block) {
  const int rank = block[2] != 1 ? 3 : block[1] != 1 ? 2 : 1;
  return fmt::format("{}", fmt::join(block.begin(), block.begin() + rank, "x"));
}

/// Each phase of a sequence is emitted as a kernel with its own launcher, before the launcher of the whole.
std::vector<KernelToEmit> withPhases(const std::vector<KernelToEmit>& kernels) {
  std::vector<KernelToEmit> all;
  for (const KernelToEmit& kernel : kernels) {
    const auto& sequence = kernel.programs.front()->sequence;
    for (size_t at = 0; sequence && at < sequence->phases.size(); ++at) {
      KernelToEmit& phase = all.emplace_back(kernel);
      phase.isPhase = true;
      phase.note = fmt::format("Phase {} of {}, cut at grid barriers.", at + 1, sequence->phases.size());
      for (const tile::Program*& program : phase.programs) program = program->sequence->phases[at].program.get();
    }
    all.push_back(kernel);
  }
  return all;
}

/// For each kernel, the Python name of each of its programs. The launchers' names are taken with them.
std::vector<TileKernels> nameKernels(const std::vector<KernelToEmit>& kernels, Names& names) {
  std::map<std::string, int> namesakes;
  for (const KernelToEmit& kernel : kernels) namesakes[kernel.name] += kernel.isPhase ? 0 : 1;
  std::vector<TileKernels> result;
  TileKernels phases; // Of the sequence that is to come.
  for (const KernelToEmit& kernel : kernels) {
    std::string wanted = instantiationName(kernel.name, namesakes[kernel.name] > 1 ? kernel.instantiation : "");
    if (kernel.isPhase) wanted += fmt::format("_phase{}", phases.size() / kernel.programs.size() + 1);
    std::string name = names.claim(wanted);
    while (!names.isFree("launch_" + name)) name = names.claim(wanted);
    names.reserve("launch_" + name);
    result.push_back({{kernel.programs.front(), {name}}});
    if (kernel.isPhase)
      for (const tile::Program* program : kernel.programs) phases[program] = {name};
    else
      result.back().merge(phases);
  }
  for (size_t at = 0; at < kernels.size(); ++at) {
    TileKernels& own = result[at];
    const tile::Program* const first = kernels[at].programs.front();
    if (first->sequence) continue;
    for (const tile::Program* program : kernels[at].programs) {
      if (program != first) own[program] = {names.claim(own.at(first).name + "_block" + blockLabel(program->block))};
      for (const tile::Program* next : tile::alternativesOf(*program))
        if (next != program) own[next] = {names.claim(own.at(program).name + '_' + next->role)};
    }
  }
  return result;
}

std::set<std::string> variablesWrittenBy(const std::vector<KernelToEmit>& kernels) {
  std::set<std::string> written;
  for (const KernelToEmit& kernel : kernels)
    for (const tile::Program* program : kernel.programs) {
      const std::vector<tile::ParameterUse> uses = tile::parameterUses(*program);
      for (size_t at = 0; at < uses.size(); ++at)
        if (uses[at].isWritten && program->parameters[at].kind == Parameter::Kind::Symbol)
          written.insert(program->parameters[at].variable());
    }
  return written;
}

KernelHeading headingOf(const KernelToEmit& kernel, const tile::Program& program, const TileKernels& names) {
  const std::vector<int> lines = userLines({{kernel.range}});
  const tile::Program& first = **std::ranges::find_if(kernel.programs, [&](const tile::Program* one) {
    return std::ranges::count(tile::alternativesOf(*one), &program) > 0;
  });
  std::string summary = "From " + sourceSpelling(kernel);
  if (!lines.empty()) summary += ", " + describeLines(lines);
  if (kernel.programs.size() > 1) summary += fmt::format(", for blocks of {} threads", blockLabel(program.block));
  summary += kernel.note.empty() ? "." : ". " + kernel.note;
  if (&program != &first) summary = fmt::format("As {}, for {}.", names.at(&first).name, program.purpose);
  return {names.at(&program).name, summary, lines, kernel.notes.get(), &program != kernel.programs.front()};
}

/// With the decorator that keeps its function, and its hints again.
Lines recompilable(const Lines& kernel) {
  Lines lines;
  for (Unwrapped line : kernel.unwrapped()) {
    lines.add(line);
    if (line.kind != Unwrapped::Kind::Code || !line.text.starts_with('@')) continue;
    line.text = "@_recompilable" + (line.text.ends_with(')') ? line.text.substr(line.text.find('(')) : "()");
    lines.add(line);
  }
  return lines;
}

/// The docstring comes first: a comment on either of the first two lines could declare an encoding.
Lines printTop(std::string_view sourceName, const std::vector<std::string>& remarks,
               const std::set<std::string>& mentioned, const RuntimePart& runtime, int& importLines) {
  Lines lines;
  lines.docstring(0, fmt::format("cuTile kernels converted from {} by tilescope.", commentText(sourceName)));
  if (!remarks.empty()) lines.blank();
  for (const std::string& remark : remarks) lines.comment(0, remark);
  if (!runtime.imports.empty()) lines.blank();
  for (const std::string& import : runtime.imports) lines.verbatim(import);
  if (!mentioned.contains("ct")) return lines;
  lines.blank();
  lines.verbatim("import cuda.tile as ct");
  // cuTile knows `ct.static_iter` only if `ct` is the module itself, which it is not in the twin that `_rebased` makes.
  if (mentioned.contains("static_iter")) lines.verbatim("from cuda.tile import static_iter");
  importLines = lines.count();
  if (mentioned.contains("ZERO") || mentioned.contains("RELAXED") || mentioned.contains("APPROX")) lines.blank();
  if (mentioned.contains("ZERO")) lines.verbatim("ZERO = ct.PaddingMode.ZERO");
  if (mentioned.contains("RELAXED")) lines.verbatim("RELAXED = ct.MemoryOrder.RELAXED");
  if (mentioned.contains("APPROX")) lines.verbatim("APPROX = ct.RoundingMode.APPROX");
  return lines;
}

std::vector<const tile::Program*> programsOf(const WovenKernel& woven) {
  std::vector<const tile::Program*> programs;
  for (const WovenKernel::Part& part : woven.parts)
    std::ranges::copy(part.kernel->programs, std::back_inserter(programs));
  return programs;
}

bool haveSameHints(const std::vector<const tile::Program*>& programs) {
  const auto hintsOf = [](const tile::Program* one) { return std::tuple(one->ctas, one->occupancy, one->workerWarps); };
  return std::ranges::count(programs, hintsOf(programs.front()), hintsOf) == std::ssize(programs);
}

Names namesOfAModule() {
  Names names;
  reserveDeviceNames(names);
  reserveLauncherNames(names);
  names.reserveWhatHelpersUse();
  names.reserve("get_symbol");
  return names;
}

class ModulePrinter {
public:
  ModulePrinter(const std::vector<KernelToEmit>& wholeKernels, Setting setting)
      : kernels_(withPhases(wholeKernels)), setting_(setting), names_(namesOfAModule()),
        tileKernels_(nameKernels(kernels_, names_)), helpers_(names_), deviceFunctions_(kernels_),
        writtenVariables_(variablesWrittenBy(kernels_)), emitted_(kernels_.size()) {
    if (!writtenVariables_.empty()) mentioned_.insert("get_symbol");
    int firstLine = 0;
    for (const Instantiations& group : gatherInstantiations(kernels_)) {
      if (firstLine == 0) firstLine = code_.count() + 3;
      group.size() == 1 ? addKernel(*group.front()) : addTemplate(group);
      if (group.front()->isPhase) continue;
      for (const KernelToEmit* kernel : group) {
        EmittedKernel& emitted = emitted_[placeOf(*kernel)];
        if (emitted.firstLine == 0) emitted.firstLine = firstLine;
        emitted.lastLine = code_.count();
      }
      firstLine = 0;
    }
    addCalledHelpers();
  }

  Module finish(std::string_view sourceName, const std::vector<std::string>& remarks) && {
    Module module;
    noteHelpersIn(closing_);
    for (const std::string& helper : launcherHelpers().helpers())
      if (setting_ == Setting::InPackage && mentioned_.erase(helper) > 0) module.helpersToImport.insert(helper);
    std::set<std::string> needed = mentioned_, decorators;
    if (mentioned_.contains("_recompilable")) decorators.insert("_recompilable");
    const RuntimePart runtime = launcherHelpers().partFor(needed);
    const std::vector<std::string> early = launcherHelpers().partFor(decorators).definitions;
    Lines all = printTop(sourceName, remarks, mentioned_, runtime, module.importLines);
    for (const std::string& definition : runtime.definitions) {
      Lines& place = std::ranges::count(early, definition) > 0 ? all : code_;
      place.blank(2);
      place.verbatim(definition);
    }
    if (closing_.count() > 0) addDefinition(closing_);
    for (size_t at = 0; at < kernels_.size(); ++at) {
      if (kernels_[at].isPhase) continue;
      EmittedKernel& kernel = module.kernels.emplace_back(std::move(emitted_[at]));
      kernel.firstLine += all.count();
      kernel.lastLine += all.count();
    }
    all.append(code_);
    module.text = all.text();
    for (const Line& line : all.all()) module.sourceLines.push_back(line.sourceLines);
    return module;
  }

private:
  size_t placeOf(const KernelToEmit& kernel) const { return &kernel - kernels_.data(); }

  void addDefinition(const Lines& definition) {
    code_.blank(2);
    code_.append(definition);
  }

  void addDeviceCode(const Lines& definition) {
    addDefinition(definition);
    // A user's variable may have the name of an import that device code has no use for.
    static const std::set<std::string> imports = launcherHelpers().imports();
    for (const std::string& name : identifiersIn(definition.text()))
      if (name == "math" || !imports.contains(name)) mentioned_.insert(name);
  }

  /// The pool also has those of the programs that were only printed to be compared.
  void addCalledHelpers() {
    std::set<std::string> called = mentioned_;
    const auto isCalled = [&](const Lines& helper) {
      const std::string& head = helper.all().front().text;
      return called.contains(head.substr(4, head.find('(') - 4));
    };
    for (const Lines& helper : std::views::reverse(helpers_.definitions()))
      if (isCalled(helper)) called.merge(identifiersIn(helper.text()));
    for (const Lines& helper : helpers_.definitions())
      if (isCalled(helper)) addDeviceCode(helper);
  }

  void noteHelpersIn(const Lines& hostCode) {
    for (const std::string& word : identifiersIn(hostCode.text()))
      if (word.starts_with('_') || word == "ct") mentioned_.insert(word);
  }

  Lines print(const tile::Program& program, const KernelHeading& heading) {
    const tile::Program shown = deviceFunctions_.withCalls(program, heading.notes);
    return printKernel(shown, heading, helpers_.add(shown, heading.notes));
  }

  void addLauncher(const std::string& name, const Instantiations& group, const LauncherScope& scope, Lines heading,
                   const Lines& body) {
    heading.append(body);
    addDefinition(heading);
    noteHelpersIn(heading);
    if (setting_ == Setting::InPackage || group.front()->isPhase) return;
    if (const auto statement = compilableStatement("launch_" + name, group, scope.parameters))
      closing_.code(0, *statement);
  }

  void addKernel(const KernelToEmit& kernel) {
    const TileKernels& own = tileKernels_[placeOf(kernel)];
    const std::string& name = emitted_[placeOf(kernel)].pythonName = own.at(kernel.programs.front()).name;
    for (const tile::Program* first : kernel.programs)
      for (const tile::Program* program : tile::alternativesOf(*first)) {
        if (program->sequence) continue;
        const Lines lines = print(*program, headingOf(kernel, *program, own));
        addDeviceCode(isRecompiled(*program) ? recompilable(lines) : lines);
      }
    const LauncherScope scope(kernel, own);
    addLauncher(name, {&kernel}, scope, printLauncherHeading(kernel, name, scope),
                printLauncherBody(kernel, own, scope, writtenVariables_));
    // A kernel that had to give up its name can still be launched by it.
    const std::string plainLauncher = "launch_" + kernel.name;
    if (!kernel.isPhase && name == kernel.name + '_' && names_.isFree(plainLauncher))
      closing_.code(0, names_.claim(plainLauncher) + " = " + plainLauncher + '_');
  }

  void addTemplate(const Instantiations& group) {
    TileKernels tileKernels;
    for (const KernelToEmit* kernel : group) tileKernels.merge(TileKernels(tileKernels_[placeOf(*kernel)]));
    LauncherScope scope(*group.front(), tileKernels);
    const Variation variation = Variation::of(group, scope.names).value();
    std::string name = identifierFor(group.front()->name);
    while (!names_.isFree("launch_" + name)) name += '_';
    names_.reserve("launch_" + name);
    for (size_t member = 0; member < group.size(); ++member) nameInstantiation(*group[member], member, name, variation);
    const std::map<std::string, std::string> roles = addSharedKernels(group, variation, scope.names, tileKernels);

    const std::string known = claimInBoth(inUpperCase('_' + name + "_instantiations"), scope.names);
    Lines set, body;
    set.code(0, known + " = " + variation.setOfAll());
    addDefinition(set);
    body.code(1, choiceOfInstantiation(group, variation, scope.parameters, known));
    const std::string kernelVariable = scope.names.claim("tile_kernel");
    std::vector<Lines> bodies;
    for (const KernelToEmit* kernel : group)
      bodies.push_back(printLauncherBody(*kernel, tileKernels, scope, writtenVariables_));
    body.append(mergeLaunchers(bodies, variation, roles, kernelVariable));
    Texts keywords;
    for (const Variation::Parameter& parameter : variation.parameters()) keywords.push_back(parameter.name);
    addLauncher(name, group, scope,
                printLauncherHeading(standInFor(group, variation.all(), variation), name, scope, keywords), body);
    for (const KernelToEmit* kernel : group) addAlias(emitted_[placeOf(*kernel)]);
  }

  /// A name of the module that no variable of the launcher hides.
  std::string claimInBoth(const std::string& wanted, Names& ofLauncher) {
    std::string name = names_.claim(wanted);
    while (!ofLauncher.isFree(name)) name = names_.claim(wanted);
    ofLauncher.reserve(name);
    return name;
  }

  void nameInstantiation(const KernelToEmit& kernel, size_t member, const std::string& name,
                         const Variation& variation) {
    EmittedKernel& emitted = emitted_[placeOf(kernel)];
    emitted.pythonName = tileKernels_[placeOf(kernel)].at(kernel.programs.front()).name;
    emitted.sharedLauncher = "launch_" + name;
    for (const Variation::Parameter& parameter : variation.parameters())
      emitted.choice.push_back({parameter.name, parameter.values[member]});
  }

  void addAlias(const EmittedKernel& emitted) {
    if (setting_ == Setting::InPackage) return;
    Texts arguments{emitted.sharedLauncher};
    for (const NamedArgument& argument : emitted.choice) arguments.push_back(argument.name + '=' + argument.value);
    closing_.code(0, "launch_" + emitted.pythonName + " = " + callOf("functools.partial", arguments));
    mentioned_.insert("functools");
  }

  void addWovenKernel(const WovenKernel& woven, const Instantiations& group, const Variation& variation,
                      const TileKernels& tileKernels) {
    const std::vector<const tile::Program*> programs = programsOf(woven);
    // An instantiation's part starts at its own tile kernel, so that a reader is not shown another's.
    for (const KernelToEmit* kernel : group)
      if (std::ranges::count(programs, kernel->programs.front()) > 0)
        emitted_[placeOf(*kernel)].firstLine = code_.count() + 3;
    const SharedKernel& first = *woven.parts.front().kernel;
    KernelToEmit standIn = *group[first.members.front()];
    standIn.instantiation = standInFor(group, woven.members, variation).instantiation;
    tile::Program model = first.written;
    if (!haveSameHints(programs)) model.ctas = model.occupancy = model.workerWarps = std::nullopt;
    const KernelHeading heading = headingOf(standIn, *programs.front(), tileKernels);
    const Lines lines = printWoven(woven, heading.name, print(model, heading));
    const auto needsFunction = [](const tile::Program* program) { return isRecompiled(*program); };
    addDeviceCode(std::ranges::any_of(programs, needsFunction) ? recompilable(lines) : lines);
  }

  /// Gives the role of each, by its name.
  std::map<std::string, std::string> addSharedKernels(const Instantiations& group, const Variation& variation,
                                                      Names& ofLauncher, TileKernels& tileKernels) {
    const auto printBare = [&](const tile::Program& program, const KernelToEmit& kernel) {
      return print(program, {.name = "kernel", .notes = kernel.notes.get()});
    };
    const std::vector<SharedKernel> shared = shareKernels(group, variation, printBare);
    std::vector<Lines> texts;
    texts.reserve(shared.size());
    for (const SharedKernel& one : shared)
      texts.push_back(one.generalised(printBare(one.written, *group[one.members.front()]), variation));
    const std::vector<WovenKernel> all = weaveKernels(shared, texts, variation);
    std::map<std::string, std::string> roles;
    for (const WovenKernel& woven : all) {
      const std::vector<const tile::Program*> programs = programsOf(woven);
      const std::string name = programs.size() == 1 ? tileKernels.at(programs.front()).name
                                                    : claimInBoth(nameOf(woven, group, variation), ofLauncher);
      roles[name] = programs.front()->role;
      for (const WovenKernel::Part& part : woven.parts)
        for (const tile::Program* program : part.kernel->programs)
          tileKernels[program] = {name, part.passed, !haveSameHints(programs)};
    }
    for (const WovenKernel& woven : all) addWovenKernel(woven, group, variation, tileKernels);
    return roles;
  }

  std::vector<KernelToEmit> kernels_;
  Setting setting_;
  Names names_;
  std::vector<TileKernels> tileKernels_;
  HelperPool helpers_;
  DeviceFunctions deviceFunctions_;
  std::set<std::string> writtenVariables_;
  std::vector<EmittedKernel> emitted_;
  Lines code_;
  Lines closing_; ///< It runs at import, and so follows the helpers.
  std::set<std::string> mentioned_;
};

} // namespace

Module emitModule(std::string_view sourceName, const std::vector<KernelToEmit>& wholeKernels,
                  const std::vector<std::string>& remarks, Setting setting) {
  return ModulePrinter(wholeKernels, setting).finish(sourceName, remarks);
}

} // namespace tilescope::emit
