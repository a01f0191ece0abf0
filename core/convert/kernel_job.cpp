#include "core/convert/kernel_job.h"

#include "core/advisor/fusion.h"
#include "core/check/check.h"
#include "core/convert/block_freedom.h"
#include "core/convert/block_shape.h"
#include "core/convert/form_advice.h"
#include "core/patterns/partial.h"
#include "core/simt/text.h"
#include "core/tile/ir/printer.h"

#include <algorithm>
#include <fmt/format.h>

namespace tilescope {
namespace {

using Obstacle = sim::CheckResult::Obstacle;
using sim::Verdict;

std::string irText(const simt::Kernel& kernel) { return simt::printKernel(kernel, {.origins = false}); }

/// The verdict of the worst shape, with its detail.
void summariseChecks(KernelResult& kernel) {
  const auto badness = [](const ShapeResult& shape) {
    return shape.check.verdict == Verdict::Differs ? 2 : int{shape.check.verdict == Verdict::NotChecked};
  };
  const auto worst = std::ranges::max_element(kernel.shapes, {}, badness);
  if (!kernel.isConverted() && (worst == kernel.shapes.end() || worst->check.verdict != Verdict::Differs)) {
    kernel.verdictDetail = "the kernel could not be converted";
    return;
  }
  kernel.verdict = worst->check.verdict;
  kernel.verdictDetail = worst->check.detail;
  if (kernel.shapes.size() == 1 || worst->check.detail.empty()) return;
  kernel.verdictDetail += kernel.verdict == Verdict::Matches ? ", and likewise for the other block shapes"
                                                             : " (block " + formatShape(worst->block) + ")";
}

/// The launch file has the last word.
lift::LikelySizes likelySizes(const frontend::SourceKernel& source, const sim::LaunchFile* file, const Dim3& block) {
  lift::LikelySizes sizes;
  const std::vector<Parameter>& parameters = source.kernel->parameters;
  for (int number = 0; number < std::ssize(parameters); ++number) {
    for (const frontend::LaunchSite& site : source.launchSites)
      if (number < std::ssize(site.equalsBlockDimension) && site.equalsBlockDimension[number] >= 0)
        sizes[number] = block[site.equalsBlockDimension[number]];
      else if (number < std::ssize(site.arguments) && site.arguments[number])
        sizes[number] = static_cast<int64_t>(*site.arguments[number]);
    if (file != nullptr && file->scalars.contains(parameters[number].name))
      if (const auto* given = std::get_if<int64_t>(&file->scalars.at(parameters[number].name))) sizes[number] = *given;
  }
  return sizes;
}

} // namespace

Diagnostic internalFault(const SourceRange& range, std::string_view what) {
  return {"E500", range, fmt::format("internal error: {}", what),
          "This is a bug in tilescope. Please report it, and attach the kernel."};
}

KernelResult pendingResultOf(const frontend::SourceKernel& source) {
  return {.name = source.name,
          .instantiation = source.instantiation,
          .range = source.range,
          .nameRange = source.nameRange,
          .isPending = true};
}

emit::KernelToEmit toEmit(const KernelResult& kernel, std::vector<const tile::Program*> programs) {
  return {.name = kernel.name,
          .instantiation = kernel.instantiation,
          .range = kernel.range,
          .note = describeConversion(kernel),
          .programs = std::move(programs),
          .freedom = kernel.blocks.freedom,
          .templateArguments = kernel.templateArguments,
          .notes = kernel.notes};
}

KernelJob::KernelJob(const frontend::SourceKernel& source, const ConvertOptions& options,
                     const sim::LaunchFile* launchFile, const Translator& translator)
    : source_(source), options_(options), launchFile_(launchFile), translator_(translator),
      result_{.name = source.name,
              .instantiation = source.instantiation,
              .range = source.range,
              .nameRange = source.nameRange,
              .templateArguments = source.templateArguments,
              .diagnostics = source.diagnostics,
              .undecidedMacros = source.undecidedMacros,
              .notes = source.notes},
      isRefused_(!source.kernel) {}

template <class Step>
void KernelJob::guarded(Step&& step) {
  if (isRefused_) return;
  try {
    step();
    return;
  } catch (const Refusal& refusal) {
    result_.diagnostics.push_back(refusal.diagnostic());
  } catch (const std::exception& error) {
    result_.diagnostics.push_back(internalFault({}, error.what()));
  }
  if (result_.diagnostics.back().range.line == 0) result_.diagnostics.back().range = source_.nameRange;
  isRefused_ = true;
}

void KernelJob::translate(const std::stop_token& stop) {
  if (source_.outline) {
    if (options_.keepIr) result_.ir = irText(*source_.outline);
    if (options_.keepIr) result_.outline = std::make_shared<simt::Kernel>(*source_.outline);
    // An uninstantiated template was read with made-up arguments, under which it may look like anything.
    if (!source_.key.empty()) result_.pattern = patterns::recognisePartial(*source_.outline, source_.nameRange);
  }
  guarded([&] {
    const simt::Kernel& kernel = *source_.kernel;
    result_.parameters = kernel.parameters;
    if (options_.keepIr) result_.ir = irText(kernel);
    const auto own = options_.blockOfKernel.find(result_.fullName());
    result_.blocks = chooseBlocks(
        source_, own == options_.blockOfKernel.end() ? options_.blocks : std::vector{own->second}, launchFile_);
    for (const Dim3& block : result_.blocks.shapes)
      examinations_.emplace_back(source_, options_, launchFile_, block, result_.blocks.origin);
    isRefused_ = !source_.undecidedMacros.empty();
    for (const Dim3& block : result_.blocks.shapes)
      if (!isRefused_ && !stop.stop_requested()) shapes_.push_back(buildOrFallBack(block));
    if (!shapes_.empty()) result_.blocks.freedom = findBlockFreedom(source_, result_.blocks.shapes.front());
  });
  if (!source_.kernel) return;
  try {
    result_.pattern = patterns::recognise(*source_.kernel, proofs(stop));
  } catch (const std::exception& error) {
    findings_.push_back(internalFault(source_.nameRange, error.what()));
  }
}

patterns::Proofs KernelJob::proofs(const std::stop_token& stop) const {
  if (shapes_.empty()) return {};
  if (options_.form == Form::Lifted || !options_.inspect || stop.stop_requested()) return shapes_.front().proofs;
  // A kernel's pattern does not depend on the form in which it is shown.
  try {
    return patterns::proofsOf(translator_(*source_.kernel, {.block = shapes_.front().result.block}).lowered);
  } catch (const std::exception&) {
    return {};
  }
}

KernelJob::Shape KernelJob::build(const Dim3& block, Form form, const std::optional<tile::Configuration>& tuned) const {
  const auto own = options_.tileOfKernel.find(result_.fullName());
  const tile::Configuration asked = own == options_.tileOfKernel.end()
                                        ? tuned.value_or(tile::Configuration{options_.tile, options_.hints})
                                        : own->second;
  Translation translation = translator_(*source_.kernel, {.block = block,
                                                          .form = form,
                                                          .tile = asked.extents,
                                                          .hints = asked.hints,
                                                          .architecture = options_.architecture,
                                                          .tf32 = options_.tf32,
                                                          .likelySizes = likelySizes(source_, launchFile_, block)});
  // Alone first, so that a program which the emitter cannot print does not take the module with it.
  emit::emitModule("", {{.name = source_.name, .programs = {&translation.program}}});
  const patterns::Proofs proofs = patterns::proofsOf(translation.lowered);
  ShapeResult result{.block = block,
                     .form = translation.form,
                     .passes = std::move(translation.passes),
                     .tiling = std::move(translation.tiling)};
  result.check.detail = options_.check ? "" : "the check was turned off";
  if (options_.keepIr) {
    result.loweredIr = irText(translation.lowered);
    result.tileIr = tile::printProgram(translation.program, source_.name);
    result.lowered = std::make_shared<simt::Kernel>(std::move(translation.lowered));
    result.program = std::make_shared<tile::Program>(translation.program);
  } else {
    for (PassRecord& pass : result.passes) pass.after = nullptr;
  }
  return {std::move(result), std::move(translation.program), std::move(translation.warnings), form == Form::Lifted,
          proofs};
}

std::optional<KernelJob::Shape> KernelJob::buildTuned(const Dim3& block) const {
  const std::string name = result_.fullName();
  const bool isOpen = options_.tile.empty() && options_.hints == tile::Hints{} && !options_.tileOfKernel.contains(name);
  if (!isOpen || options_.form != Form::Lifted || options_.tf32 != tile::Tf32::Never || !options_.launch ||
      !options_.launch->tuned.contains(name))
    return std::nullopt;
  const std::string& text = options_.launch->tuned.at(name);
  try {
    Shape shape = build(block, Form::Lifted, tile::parseConfiguration(text).value());
    shape.warnings.push_back(
        {"I602", source_.nameRange,
         fmt::format("using the tile {} from the launch file, which tuning found to be faster than the default", text),
         "Pass --tile to use a different one."});
    return shape;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

KernelJob::Shape KernelJob::buildOrFallBack(const Dim3& block) const {
  if (auto tuned = buildTuned(block)) return std::move(*tuned);
  try {
    return build(block, options_.form);
  } catch (const Refusal&) {
    throw;
  } catch (const std::exception& error) {
    if (options_.form == Form::Faithful) throw;
    return fallBack(block, fmt::format("hit an internal error ({})", error.what()));
  }
}

KernelJob::Shape KernelJob::fallBack(const Dim3& block, std::string_view reason) const {
  Shape faithful = build(block, Form::Faithful);
  faithful.result.liftingFault = reason;
  faithful.warnings.push_back(
      {"W204", source_.nameRange,
       fmt::format("the lifted form for block {} {}, so the faithful form is used", formatShape(block), reason), ""});
  return faithful;
}

void KernelJob::check(const std::stop_token& stop) {
  for (size_t number = 0; number < shapes_.size() && !stop.stop_requested(); ++number)
    guarded([&] { checkShape(shapes_[number], examinations_[number], stop); });
}

void KernelJob::inspect(std::string_view text, const std::stop_token& stop) {
  if (result_.pattern) addOnce(findings_, result_.pattern->diagnostics);
  if (examinations_.empty() || stop.stop_requested()) return;
  try {
    result_.inspection = examinations_.front().inspect(
        text, isRefused_ || shapes_.empty() ? nullptr : &shapes_.front().program, findings_, stop);
    if (options_.form == Form::Lifted) addOnce(findings_, adviseOnTile(result()));
  } catch (const std::exception& error) {
    findings_.push_back(internalFault(source_.nameRange, error.what()));
  }
}

void KernelJob::warnIfSlower(const std::stop_token& stop) {
  if (isRefused_ || shapes_.empty() || stop.stop_requested()) return;
  try {
    addOnce(findings_, examinations_.front().warnIfSlower(shapes_.front().program, stop));
  } catch (const std::exception& error) {
    findings_.push_back(internalFault(source_.nameRange, error.what()));
  }
}

void KernelJob::adviseOnFusion(std::vector<KernelJob>& jobs, std::string_view text) {
  std::vector<advisor::HostLaunch> launches;
  std::vector<KernelJob*> owners;
  for (KernelJob& job : jobs)
    for (const frontend::LaunchSite& site : job.source_.launchSites) {
      // The host code may reach one launch in several ways.
      const bool isFirst =
          &site == &*std::ranges::find(job.source_.launchSites, site.range, &frontend::LaunchSite::range);
      if (!job.result_.inspection || site.range.file != 0 || !isFirst) continue;
      launches.push_back({site.range, job.result_.inspection.get()});
      owners.push_back(&job);
    }
  for (const auto& [place, advice] : advisor::findFusions({text}, launches)) owners[place]->findings_.push_back(advice);
}

void KernelJob::checkShape(Shape& shape, Examination& examination, const std::stop_token& stop) {
  const simt::Kernel& kernel = *source_.kernel;
  const Dim3 block = shape.result.block;
  const auto& launch = examination.launch(stop);
  if (!launch) {
    const bool isBadFile = launch.error().kind == sim::LaunchError::Kind::BadFile;
    shape.result.check = {.obstacle = isBadFile ? Obstacle::BadLaunchFile : Obstacle::NoLaunch,
                          .detail = launch.error().message,
                          .diagnostics = examination.untoldFaults(stop)};
    return;
  }

  const check::Options how{.roundsToTf32 = options_.tf32 != tile::Tf32::Never, .stop = stop};
  sim::CheckResult check;
  std::string fault;
  try {
    check = check::checkVaried(kernel, shape.program, *launch, how);
    // A difference without that verdict comes from inactive lanes, which the faithful form reads as a GPU does.
    if (check.verdict == Verdict::Differs || (check.disagrees && liftingFinished(shape.result.passes)))
      fault = fmt::format("gave different results from the source ({})", check.detail);
  } catch (const std::exception& error) {
    if (!shape.wasLifting) throw;
    fault = fmt::format("hit an internal error while it was checked ({})", error.what());
  }
  if (!fault.empty() && shape.wasLifting) {
    shape = fallBack(block, fault);
    check = check::checkVaried(kernel, shape.program, *launch, how);
  }

  examination.judge(check, stop);
  if (check.verdict == Verdict::Differs) {
    isRefused_ = true;
    std::erase_if(shape.warnings, [](const Diagnostic& warning) { return warning.code == "W204"; });
  }
  if (options_.keepBuffers)
    shape.result.launch = *launch;
  else
    check.source = check.tile = std::nullopt;
  shape.result.check = std::move(check);
}

sim::LaunchRequest KernelJob::launchRequest(const Dim3& block) const { return requestFor(source_, launchFile_, block); }

KernelResult KernelJob::result() const {
  KernelResult result = result_;
  for (const Shape& shape : shapes_) {
    result.shapes.push_back(shape.result);
    addOnce(result.diagnostics, shape.warnings);
    addOnce(result.diagnostics, shape.result.check.diagnostics);
  }
  for (const Diagnostic& finding : findings_) {
    // The conversion may have been refused for the fault that simulation then found.
    const auto isSame = [&](const Diagnostic& other) {
      return other.code == finding.code && other.range == finding.range;
    };
    if (finding.code != "E301" || std::ranges::none_of(result.diagnostics, isSame))
      addOnce(result.diagnostics, {finding});
  }
  const auto isLifted = [](const ShapeResult& shape) { return shape.form == Form::Lifted; };
  if (!isRefused_) result.form = std::ranges::all_of(result.shapes, isLifted) ? Form::Lifted : Form::Faithful;
  if (options_.form == Form::Lifted) addOnce(result.diagnostics, adviseOnForm(result));
  // A race or a bad index may be the fault of this block alone, so its results are not those of others.
  if (firstError(result.diagnostics) != nullptr) result.blocks.freedom = {};
  summariseChecks(result);
  return result;
}

std::vector<const tile::Program*> KernelJob::programs() const {
  std::vector<const tile::Program*> all;
  all.reserve(shapes_.size());
  for (const Shape& shape : shapes_) all.push_back(&shape.program);
  return all;
}

} // namespace tilescope
