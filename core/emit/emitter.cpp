#include "core/emit/emitter.h"

#include "core/emit/definitions.h"
#include "core/emit/device_functions.h"
#include "core/emit/launcher.h"
#include "core/emit/python_text.h"
#include "core/emit/runtime.h"
#include "core/tile/ir/queries.h"
#include "core/tile/ir/sequence.h"

#include <algorithm>
#include <fmt/format.h>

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
std::vector<TileKernelNames> nameKernels(const std::vector<KernelToEmit>& kernels, Names& names) {
  std::map<std::string, int> namesakes;
  for (const KernelToEmit& kernel : kernels) namesakes[kernel.name] += kernel.isPhase ? 0 : 1;
  std::vector<TileKernelNames> result;
  TileKernelNames phases; // Of the sequence that is to come.
  for (const KernelToEmit& kernel : kernels) {
    std::string wanted = instantiationName(kernel.name, namesakes[kernel.name] > 1 ? kernel.instantiation : "");
    if (kernel.isPhase) wanted += fmt::format("_phase{}", phases.size() / kernel.programs.size() + 1);
    std::string name = names.claim(wanted);
    while (!names.isFree("launch_" + name)) name = names.claim(wanted);
    names.reserve("launch_" + name);
    result.push_back({{kernel.programs.front(), name}});
    if (kernel.isPhase)
      for (const tile::Program* program : kernel.programs) phases[program] = name;
    else
      result.back().merge(phases);
  }
  for (size_t at = 0; at < kernels.size(); ++at) {
    TileKernelNames& own = result[at];
    const tile::Program* const first = kernels[at].programs.front();
    if (first->sequence) continue;
    for (const tile::Program* program : kernels[at].programs) {
      if (program != first) own[program] = names.claim(own.at(first) + "_block" + blockLabel(program->block));
      for (const tile::Program* next : tile::alternativesOf(*program))
        if (next != program) own[next] = names.claim(own.at(program) + '_' + next->role);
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

KernelHeading headingOf(const KernelToEmit& kernel, const tile::Program& program, const std::string& name) {
  const std::vector<int> lines = userLines({{kernel.range}});
  std::string summary = "From " + sourceSpelling(kernel);
  if (!lines.empty()) summary += ", " + describeLines(lines);
  if (kernel.programs.size() > 1) summary += fmt::format(", for blocks of {} threads", blockLabel(program.block));
  return {name, summary + (kernel.note.empty() ? "." : ". " + kernel.note), lines, kernel.notes.get()};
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

} // namespace

Module emitModule(std::string_view sourceName, const std::vector<KernelToEmit>& wholeKernels,
                  const std::vector<std::string>& remarks, Setting setting) {
  const std::vector<KernelToEmit> kernels = withPhases(wholeKernels);
  Names names;
  reserveDeviceNames(names);
  reserveLauncherNames(names);
  names.reserveWhatHelpersUse();
  names.reserve("get_symbol");
  const std::vector<TileKernelNames> kernelNames = nameKernels(kernels, names);
  HelperPool helpers(names);
  DeviceFunctions deviceFunctions(kernels);

  Module module;
  Lines code;
  std::set<std::string> mentioned;
  const std::set<std::string> writtenVariables = variablesWrittenBy(kernels);
  if (!writtenVariables.empty()) mentioned.insert("get_symbol");
  const std::set<std::string> imports = launcherHelpers().imports();
  auto addDefinition = [&](const Lines& definition) {
    code.blank(2);
    code.append(definition);
  };
  auto addDeviceCode = [&](const Lines& definition) {
    addDefinition(definition);
    // A user's variable may have the name of an import that device code has no use for.
    for (const std::string& name : identifiersIn(definition.text()))
      if (name == "math" || !imports.contains(name)) mentioned.insert(name);
  };
  auto addKernel = [&](const tile::Program& program, const KernelHeading& heading) {
    const tile::Program shown = deviceFunctions.withCalls(program, heading.notes);
    addDeviceCode(printKernel(shown, heading, helpers.add(shown, heading.notes)));
  };
  int firstLine = 0;
  for (size_t at = 0; at < kernels.size(); ++at) {
    if (at == 0 || !kernels[at - 1].isPhase) firstLine = code.count() + 3;
    const TileKernelNames& own = kernelNames[at];
    const std::string& name = own.at(kernels[at].programs.front());
    for (const tile::Program* first : kernels[at].programs)
      for (const tile::Program* program : tile::alternativesOf(*first)) {
        if (program->sequence) continue;
        KernelHeading heading = headingOf(kernels[at], *first, own.at(program));
        heading.isAlternative = program != kernels[at].programs.front();
        if (program != first) heading.docstring = fmt::format("As {}, for {}.", own.at(first), program->purpose);
        addKernel(*program, heading);
      }
    const Lines launcher = printLauncher(kernels[at], own, writtenVariables);
    addDefinition(launcher);
    for (const std::string& word : identifiersIn(launcher.text()))
      if (word.starts_with('_')) mentioned.insert(word);
    if (kernels[at].isPhase) continue;
    // A kernel that had to give up its name can still be launched by it.
    const std::string plainLauncher = "launch_" + kernels[at].name;
    if (name == kernels[at].name + '_' && names.isFree(plainLauncher)) {
      code.blank(2);
      code.code(0, names.claim(plainLauncher) + " = " + plainLauncher + '_');
    }
    module.kernels.push_back({name, firstLine, code.count()});
  }
  std::ranges::for_each(helpers.definitions(), addDeviceCode);

  for (const std::string& helper : launcherHelpers().helpers())
    if (setting == Setting::InPackage && mentioned.erase(helper) > 0) module.helpersToImport.insert(helper);
  std::set<std::string> needed = mentioned;
  const RuntimePart runtime = launcherHelpers().partFor(needed);
  for (const std::string& definition : runtime.definitions) {
    code.blank(2);
    code.verbatim(definition);
  }
  Lines all = printTop(sourceName, remarks, mentioned, runtime, module.importLines);
  for (EmittedKernel& kernel : module.kernels) {
    kernel.firstLine += all.count();
    kernel.lastLine += all.count();
  }
  all.append(code);
  module.text = all.text();
  for (const Line& line : all.all()) module.sourceLines.push_back(line.sourceLines);
  return module;
}

} // namespace tilescope::emit
