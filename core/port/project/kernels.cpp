#include "core/port/project/kernels.h"

#include "core/base/short_paths.h"
#include "core/convert/block_shape.h"
#include "core/convert/job_runner.h"
#include "core/emit/launch_blocks.h"
#include "core/emit/python_text.h"
#include "core/emit/registration.h"
#include "core/port/project/any_block.h"
#include "core/port/python/code.h"
#include "core/port/python/expression.h"
#include "core/port/python/runtime.h"
#include "core/port/python/types.h"

#include <algorithm>
#include <fmt/format.h>

namespace tilescope::port {
namespace {

/// The template arguments in Python, with those of class templates among them in line: `Traits<4, float>` gives three.
Texts argumentsOf(std::string_view instantiation, bool usesTorch) {
  Texts arguments;
  while (!instantiation.empty()) {
    const size_t end = std::min(instantiation.find_first_of(",<>"), instantiation.size());
    std::string_view word = instantiation.substr(0, end);
    instantiation.remove_prefix(std::min(end + 1, instantiation.size()));
    word.remove_prefix(std::min(word.find_first_not_of(" &"), word.size()));
    if (word.empty()) continue;
    const size_t digits = std::min(word.find_first_not_of("-0123456789"), word.size());
    if (const auto dtype = dtypeOfType(word))
      arguments.push_back(dtypeText(*dtype, usesTorch));
    else if (word == "true" || word == "false")
      arguments.push_back(truth(word == "true").text);
    else
      arguments.push_back(hole(digits > 0 ? std::string(word.substr(0, digits)) : '"' + emit::stringText(word) + '"'));
  }
  return arguments;
}

bool areDistinct(const std::vector<Texts>& arguments) {
  std::set<Texts> seen;
  for (Texts own : arguments) {
    // To a dict, True is 1.
    for (std::string& each : own)
      each = each == truth(true).text ? "1" : each == truth(false).text ? "0" : filled(each);
    if (own.empty() || !seen.insert(own).second) return false;
  }
  return true;
}

/// For each instantiation, the first arguments that tell it from the others. Nothing if none do.
std::optional<Texts> keysOf(std::vector<Texts> arguments) {
  if (arguments.size() < 2 || !areDistinct(arguments)) return std::nullopt;
  for (size_t at = std::ranges::min(arguments, {}, &Texts::size).size(); at-- > 0;) {
    std::vector<Texts> fewer = arguments;
    for (Texts& own : fewer) own.erase(own.begin() + static_cast<std::ptrdiff_t>(at));
    if (areDistinct(fewer)) arguments = std::move(fewer);
  }
  Texts keys(arguments.size());
  std::ranges::transform(arguments, keys.begin(), emit::commaList);
  return keys;
}

/// A template argument as the host code passes it, from the literal that the launcher takes.
std::string keyOf(const NamedArgument& argument, bool usesTorch) {
  const std::string& literal = argument.value;
  const std::string name = literal.substr(1, literal.size() - 2);
  if (literal == "True" || literal == "False") return truth(literal == "True").text;
  return literal.starts_with('"') && isDtype(name) ? dtypeText(name, usesTorch) : hole(literal);
}

/// One kernel of the source, with its conversions.
struct Entry {
  const frontend::SourceKernel* source;
  KernelJob* usual = nullptr;
  KernelJob* anyBlock = nullptr;
  int64_t mostThreads = 0;
  std::string launcher;              ///< An expression.
  std::vector<NamedArgument> choice; ///< The keyword arguments that it still needs.

  std::string bound() const {
    Texts arguments{launcher};
    for (const NamedArgument& argument : choice) arguments.push_back(argument.name + '=' + argument.value);
    return choice.empty() ? launcher : called("functools.partial", arguments).text;
  }
};

class ModuleBuilder {
public:
  ModuleBuilder(const Unit& unit, bool usesTorch, ConvertOptions options)
      : unit_(unit), usesTorch_(usesTorch), options_(std::move(options)) {}

  void convert(const std::vector<Kernel>& wanted, const Converter::Steering& steering, const std::stop_token& stop) {
    for (const frontend::SourceKernel& kernel : unit_.parsed.kernels)
      if (std::ranges::count(wanted, &kernel, &Kernel::source) > 0) entries_.push_back({&kernel});
    jobs_.reserve(entries_.size());
    otherBlockJobs_.reserve(entries_.size());
    for (Entry& entry : entries_) entry.usual = addJob(jobs_, withOwnSymbols(*entry.source));
    JobRunner(jobs_, options_, unit_.source.text, steering, {}, stop).run();
    for (Entry& entry : entries_) addJobForOtherBlocks(entry);
    JobRunner(otherBlockJobs_, options_, unit_.source.text, steering, {}, stop).run();
  }

  KernelModule finish() && {
    emit::Module module = emitConverted();
    std::map<std::string, std::vector<Entry*>> templates;
    for (Entry& entry : entries_) templates[entry.source->name].push_back(&entry);
    Code tables;
    for (const auto& [name, instances] : templates) append(tables, tableOf(name, instances, module.text));

    result_.helpers = std::move(module.helpersToImport);
    result_.helpers.merge(identifiersIn(tables));
    std::string& text = result_.text = std::move(module.text);
    size_t end = module.importLines == 0 ? text.size() : 0;
    for (int line = 0; line < module.importLines; ++line) end = text.find('\n', end) + 1;
    const bool followsCuTile = module.importLines > 0 && result_.helpers.contains("torch");
    text.insert(end, (followsCuTile ? "" : "\n") + importsFor(result_.helpers, ".._runtime").text());
    result_.helpers.erase("torch");
    result_.helpers.erase("functools");
    if (!tables.empty()) text += "\n\n" + print(tables).text();
    return std::move(result_);
  }

private:
  KernelJob* addJob(std::vector<KernelJob>& jobs, frontend::SourceKernel kernel) {
    return &jobs.emplace_back(sources_.emplace_back(std::move(kernel)), options_, nullptr, translator_);
  }

  frontend::SourceKernel withOwnSymbols(frontend::SourceKernel kernel) const {
    if (kernel.kernel)
      for (Parameter& parameter : kernel.kernel->parameters)
        if (parameter.kind == Parameter::Kind::Symbol && !parameter.isMember())
          parameter.qualifiedName = symbolName(unit_, parameter.variable());
    return kernel;
  }

  void addJobForOtherBlocks(Entry& entry) {
    const KernelResult usual = entry.usual->result();
    const auto threads = usual.isConverted() ? threadsBeyond(entry.usual->source(), usual.blocks) : std::nullopt;
    if (!threads) return;
    entry.mostThreads = *threads;
    entry.anyBlock = addJob(otherBlockJobs_, forAnyBlock(entry.usual->source(), *threads));
    options_.blockOfKernel[pendingResultOf(sources_.back()).fullName()] = {*threads, 1, 1};
  }

  Gap refusalOf(const KernelResult& kernel, const std::string& what) const {
    const Diagnostic* error = firstError(kernel.diagnostics);
    if (error == nullptr) return unit_.gapAt(kernel.nameRange, what + " was not converted");
    return unit_.gapAt(
        error->range.line > 0 ? error->range : kernel.nameRange,
        fmt::format("{} was refused ({}): {}", what, error->code, withFileNames(error->message, unit_.parsed.files)));
  }

  emit::Module emitConverted() {
    std::vector<emit::KernelToEmit> converted;
    std::vector<const KernelJob*> convertedJobs;
    for (const auto* jobs : {&jobs_, &otherBlockJobs_})
      for (const KernelJob& job : *jobs) {
        places_[&job] = result_.results.size();
        const KernelResult& result = result_.results.emplace_back(job.result());
        if (!result.isConverted()) continue;
        emit::KernelToEmit& kernel = converted.emplace_back(toEmit(result, job.programs()));
        kernel.takesNull = true;
        const auto isCovered = [&](const tile::Program* other) {
          return other != job.programs().front() && standsFor(result.blocks, other->block);
        };
        std::erase_if(kernel.programs, isCovered);
        convertedJobs.push_back(&job);
      }
    emit::Module module = emit::emitModule(fileName(unit_.source.path), converted, {}, emit::Setting::InPackage);
    for (size_t at = 0; at < convertedJobs.size(); ++at) {
      emitted_[convertedJobs[at]] = module.kernels[at];
      result_.results[places_[convertedJobs[at]]].pythonName = module.kernels[at].pythonName;
    }
    for (Entry& entry : entries_) describe(entry);
    return module;
  }

  Entry launcherOf(const KernelJob& job, const std::string& what, Launcher& launcher) {
    for (const tile::Program* program : job.programs()) launcher.written.merge(emit::parametersWrittenBy(*program));
    if (const auto found = emitted_.find(&job); found != emitted_.end()) {
      const emit::EmittedKernel& own = found->second;
      return {.launcher = own.choice.empty() ? "launch_" + own.pythonName : own.sharedLauncher, .choice = own.choice};
    }
    const Gap refusal = refusalOf(result_.results[places_[&job]], what);
    if (!launcher.gap) launcher.gap = refusal;
    return {.launcher = called("unconverted", {quoted(refusal.message()).text}).text};
  }

  void describe(Entry& entry) {
    Launcher& launcher = result_.launchers[entry.source];
    const KernelResult& result = result_.results[places_[entry.usual]];
    const std::string what = "the kernel " + result.fullName();
    const Entry usual = launcherOf(*entry.usual, what, launcher);
    entry.launcher = usual.launcher;
    entry.choice = usual.choice;
    if (entry.anyBlock == nullptr) return;
    Texts blocks;
    for (const Dim3& block : result.blocks.shapes) blocks.push_back(emit::blockText(block));
    const Entry other =
        launcherOf(*entry.anyBlock, what + ", for blocks other than " + emit::commaList(blocks) + ',', launcher);
    if (!std::ranges::equal(usual.choice, other.choice, {}, &NamedArgument::name, &NamedArgument::name) ||
        !std::ranges::equal(usual.choice, other.choice, {}, &NamedArgument::value, &NamedArgument::value))
      entry.choice.clear();
    Texts arguments{entry.choice.empty() ? usual.bound() : usual.launcher, listOf(blocks).text,
                    entry.choice.empty() ? other.bound() : other.launcher, std::to_string(entry.mostThreads)};
    if (const int rank = rankOfBlocks(*entry.source); rank > 1) arguments.push_back(fmt::format("rank={}", rank));
    entry.launcher = called("any_block", arguments).text;
  }

  /// For instantiations that share one launcher.
  Code templateOf(const std::vector<Entry*>& instances) {
    const std::string& name = emitted_.at(instances.front()->usual).sharedLauncher;
    Texts arguments{instances.front()->launcher};
    for (const NamedArgument& argument : instances.front()->choice) arguments.push_back(quoted(argument.name).text);
    for (const Entry* entry : instances) {
      Texts key;
      for (const NamedArgument& argument : entry->choice) key.push_back(keyOf(argument, usesTorch_));
      result_.launchers[entry->source].text = fmt::format("{}[{}]", name, emit::commaList(key));
    }
    return {{name + " = " + called("Template", arguments).text}};
  }

  /// Gives each instantiation its name within the module.
  Code tableOf(const std::string& name, const std::vector<Entry*>& instances, const std::string& moduleText) {
    const auto sharesLauncher = [&](const Entry* entry) {
      return !entry->choice.empty() && entry->launcher == instances.front()->launcher;
    };
    if (std::ranges::all_of(instances, sharesLauncher)) return templateOf(instances);
    if (taken_.empty()) taken_ = emit::identifiersIn(moduleText);
    const auto claim = [&] {
      std::string own = "launch_" + emit::identifierFor(name);
      while (!taken_.insert(own).second) own += '_';
      return own;
    };
    std::vector<Texts> arguments;
    arguments.reserve(instances.size());
    for (const Entry* entry : instances) arguments.push_back(argumentsOf(entry->source->instantiation, usesTorch_));
    Code code;
    if (const auto keys = keysOf(std::move(arguments))) {
      const std::string table = claim();
      code.push_back({table + " = {"});
      for (size_t at = 0; at < instances.size(); ++at) {
        const std::string& key = (*keys)[at];
        const bool isTuple = key.find(", ") != std::string::npos;
        code.push_back({fmt::format("{}: {},", isTuple ? '(' + key + ')' : key, instances[at]->bound()), 1});
        result_.launchers[instances[at]->source].text = fmt::format("{}[{}]", table, key);
      }
      code.push_back({"}"});
      return code;
    }
    for (const Entry* entry : instances) {
      std::string& text = result_.launchers[entry->source].text = entry->bound();
      if (text.ends_with(')')) code.push_back({(text = claim()) + " = " + entry->bound()});
    }
    return code;
  }

  const Unit& unit_;
  bool usesTorch_;
  ConvertOptions options_;
  Translator translator_ = translate;
  std::vector<Entry> entries_;
  std::deque<frontend::SourceKernel> sources_;
  std::vector<KernelJob> jobs_, otherBlockJobs_;
  std::map<const KernelJob*, size_t> places_; ///< Among the results.
  std::map<const KernelJob*, emit::EmittedKernel> emitted_;
  std::set<std::string> taken_;
  KernelModule result_;
};

} // namespace

std::string symbolName(const Unit& unit, const std::string& variable) { return unit.module + "::" + variable; }

KernelModule convertKernels(const Unit& unit, const std::vector<Kernel>& wanted, bool usesTorch,
                            const ConvertOptions& options, const Converter::Steering& steering,
                            const std::stop_token& stop) {
  ModuleBuilder builder(unit, usesTorch, options);
  builder.convert(wanted, steering, stop);
  return stop.stop_requested() ? KernelModule{} : std::move(builder).finish();
}

} // namespace tilescope::port
