#pragma once

#include "core/base/block_freedom.h"
#include "core/base/macro_options.h"
#include "core/base/named_argument.h"
#include "core/base/platform.h"
#include "core/convert/shape_text.h"
#include "core/convert/translate.h"
#include "core/patterns/pattern.h"
#include "core/sim/compare/check.h"

#include <memory>

namespace tilescope {

struct SourceNotes;

namespace advisor {
struct Inspection;
}
namespace host {
struct Program;
}
namespace project {
struct Edit;
}

struct SourceText {
  std::string text;
  std::string path; ///< Names the text, and is where includes are looked for. Need not exist.
};

struct ConvertOptions {
  std::vector<std::string> includeFolders;
  std::vector<std::string> defines;
  /// "NAME" or "NAME<64,float>", which also instantiates. None means every kernel.
  std::vector<std::string> kernels;
  std::vector<Dim3> blocks;
  std::map<std::string, Dim3> blockOfKernel; ///< By full name; it goes before `blocks`.
  std::optional<sim::LaunchFile> launch;     ///< For the kernel that it names, or else for all.
  Form form = Form::Lifted;
  std::vector<int64_t> tile;
  tile::Hints hints;
  std::map<std::string, tile::Configuration> tileOfKernel; ///< By full name; it goes before `tile` and `hints`.
  tile::Tf32 tf32 = tile::Tf32::Never;
  int architecture = 90;
  bool check = true;
  bool keepIr = false;              ///< Fills in the IRs and their texts.
  bool keepBuffers = false;         ///< Keeps each check's launch, and the buffers that both sides left.
  bool inspect = false;             ///< Fills in each kernel's inspection, and adds its findings to the diagnostics.
  std::string gpu;                  ///< For occupancy and the predicted time. Empty means the architecture's usual one.
  std::optional<Platform> platform; ///< Detected from the code unless it is given.
  /// As -U: these macros are undefined, whatever `defines` says and whichever includes are missing.
  std::vector<std::string> undefines;
  bool keepHostCode = false; ///< Fills in the conversion's host IR.
  /// Sources that include this file and are converted too. The templates that they launch are left to them.
  std::vector<std::string> includers;
  /// Nobody named `launch`: it lies beside the source, so the project file's launches go before it.
  bool isLaunchFound = false;
  /// Sizes that are meant for timing. Times are modelled at these wherever `launch` would hold.
  std::shared_ptr<const sim::LaunchFile> largeLaunch;
  /// Changes to the project file that count although they are not saved. It may be null.
  std::shared_ptr<const std::vector<project::Edit>> unsavedEdits;
};

/// Where a block shape came from, the most trusted first.
enum class BlockOrigin { Option, LaunchFile, LaunchSite, HostCode, LaunchBounds, SharedArrays, Indexing, Default };

struct BlockChoice {
  std::vector<Dim3> shapes;
  BlockOrigin origin = BlockOrigin::Default;
  BlockFreedom freedom; ///< Of the first shape.
};

/// A kernel's conversion for one block shape.
struct ShapeResult {
  Dim3 block{1, 1, 1};
  Form form = Form::Faithful;
  std::string liftingFault; ///< How the lifted form went wrong, if it did and this one took its place. It is our bug.
  std::vector<PassRecord> passes;
  tile::Tiling tiling;
  std::shared_ptr<const simt::Kernel> lowered;
  std::shared_ptr<const tile::Program> program;
  std::string loweredIr; ///< The SIMT IR after the last pass.
  std::string tileIr;
  sim::CheckResult check;
  std::optional<sim::Launch> launch; ///< As it was before the check ran.
};

struct KernelResult {
  std::string name;
  std::string instantiation;
  SourceRange range;
  SourceRange nameRange;
  std::vector<NamedArgument> templateArguments;
  std::vector<Parameter> parameters;
  std::string ir;                               ///< The SIMT IR from the front end.
  std::shared_ptr<const simt::Kernel> outline;  ///< With `keepIr`: what the front end could read, if it refused.
  std::optional<patterns::Recognition> pattern; ///< Missing if the front end refused the kernel.
  /// See core/advisor/inspection.h. Null unless asked for, in a preview, and if the front end refused the kernel.
  std::shared_ptr<const advisor::Inspection> inspection;
  BlockChoice blocks;
  std::vector<ShapeResult> shapes; ///< Of a refused kernel, those that were translated before it failed.

  std::optional<Form> form; ///< Missing if refused. Lifted only if every shape is.
  /// Matches only if every shape does. A kernel that differs is refused.
  sim::Verdict verdict = sim::Verdict::NotChecked;
  std::string verdictDetail;
  std::vector<Diagnostic> diagnostics;

  std::string pythonName;
  int firstLine = 0; ///< Of its part of the code.
  int lastLine = 0;
  /// With E106: the macros that a missing include may define. The kernel is analysed as if they were undefined.
  std::vector<std::string> undecidedMacros;
  bool isPending = false; ///< Only in a preview: its turn has not come, so it has just its name and place.
  std::shared_ptr<const SourceNotes> notes; ///< The names and comments that the emitter keeps.

  bool isConverted() const { return form.has_value(); }
  /// "scale<64, float>"
  std::string fullName() const;
  /// "lifted", "faithful", "refused" or "pending".
  std::string_view outcome() const;
};

struct Conversion {
  std::vector<std::string> files;      ///< What SourceRange::file indexes; the first is the source's own path.
  std::vector<Diagnostic> diagnostics; ///< Those that belong to no kernel.
  std::vector<KernelResult> kernels;
  std::vector<std::string> missingKernels; ///< Those that were asked for and are not there.
  std::string code;                        ///< The Python module; empty if no kernel was converted.
  /// For each line of the code, from the first: the source lines that it stands for.
  std::vector<std::vector<int>> sourceLines;
  bool wasCancelled = false; ///< If so, nothing else is filled in.
  Platform platform = Platform::Cuda;
  MacroOptions macros;                           ///< The options' and the project's, as the file was read.
  std::shared_ptr<const host::Program> hostCode; ///< Null unless it was asked for.

  /// The file's, then each kernel's, without repeats.
  std::vector<Diagnostic> allDiagnostics() const;
  bool hasErrors() const;
  const std::string& pathOf(const SourceRange& range) const;
};

std::string_view formName(Form form);
const Diagnostic* firstError(const std::vector<Diagnostic>& diagnostics);
void addOnce(std::vector<Diagnostic>& into, const std::vector<Diagnostic>& diagnostics);
/// "from the launch site"
std::string_view describeOrigin(BlockOrigin origin);
/// "128 or 256, from the launch site"
std::string describeBlocks(const BlockChoice& blocks);
/// "Lifted form for block 256, from the launch site."
std::string describeConversion(const KernelResult& kernel);

} // namespace tilescope
