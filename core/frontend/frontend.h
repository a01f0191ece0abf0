#pragma once

#include "core/base/diagnostic.h"
#include "core/base/macro_options.h"
#include "core/base/named_argument.h"
#include "core/base/platform.h"
#include "core/host/launch.h"
#include "core/simt/kernel.h"

#include <map>
#include <memory>
#include <set>
#include <stop_token>

namespace tilescope {
struct SourceNotes;
}
namespace tilescope::host {
struct Program;
}

namespace tilescope::frontend {

/// With no more kernels, a first look is the whole parse.
constexpr size_t kernelsOfFirstLook = 16;

struct ParseRequest {
  std::string text;
  std::string path; ///< Names the text in diagnostics, and is where includes are looked for. Need not exist.
  std::vector<std::string> includeFolders;
  MacroOptions macros;
  /// Template kernels to instantiate besides those the file does: "scale<64, float>".
  std::vector<std::string> instantiations;
  int architecture = 90; ///< Sets `__CUDA_ARCH__`.
  Platform platform = Platform::Cuda;
  bool keepsHostCode = false; ///< Asks for the host IR too.
  bool isForPorting = false;  ///< Asks for the exact host IR, and for every instantiation.
  /// Keys of the host IR. If there are any, no kernel is translated, but only the host code that leads to these.
  std::set<std::string> callees;
  std::string calleesPath; ///< Of the file that defines them.
  /// Of a text that was taken out of a file's strings: for each of its lines, the file's. Ranges give those.
  std::vector<int> fileLines;
  /// For a quick first look: only a few kernels are translated, among them the first and the one of this full name.
  std::optional<std::string> firstKernel;
  /// The templates that are wanted in every instantiation, however many they have.
  std::set<std::string> wholeTemplates;
  bool onlyRequested = false; ///< Leaves all but `instantiations` pending. The worker sets it for parses of its own.
};

/// One way in which the host code launches the kernel, with what is constant about it.
struct LaunchSite {
  SourceRange range;
  std::optional<Dim3> block;
  std::optional<int64_t> sharedBytes;
  /// For each parameter, the bits of a scalar argument that is a constant there.
  std::vector<std::optional<uint64_t>> arguments;
  /// For each parameter, the dimension of the block that it is given the same variable as, or -1.
  std::vector<int> equalsBlockDimension;
  Dim3 knownExtents{};    ///< Of the block, and zero for those that are not constants.
  bool isResolved = true; ///< Otherwise the launch is known only to be of some instantiation of the kernel's template.
  host::Launch launch;
  bool isReached = false; ///< A run of the program comes to it. Otherwise it may be in a branch that is never taken.
  /// The whole program is known, and it never raises a kernel's limit on dynamic shared memory.
  bool keepsSharedLimit = false;
};

/// One kernel in the text, or one instantiation of a template kernel.
struct SourceKernel {
  std::string name;
  std::string instantiation; ///< As in simt::Kernel.
  SourceRange range;         ///< The whole definition.
  SourceRange nameRange;
  std::optional<simt::Kernel> kernel; ///< Missing if refused; an error diagnostic then says why.
  /// Of a refused kernel: its IR with unknown values in place of what cannot be converted. It is for analysis only.
  std::optional<simt::Kernel> outline;
  /// Its IR with the marks of core/simt/marks.h, if it has any.
  std::optional<simt::Kernel> withMarks;
  std::vector<Diagnostic> diagnostics;
  std::vector<LaunchSite> launchSites;
  std::optional<int> launchBound; ///< The thread count of `__launch_bounds__`.
  /// The extents of each static shared array, outermost first: a hint at the block's shape.
  std::vector<std::vector<int64_t>> sharedShapes;
  std::vector<std::string> requestedAs; ///< Those of the request's instantiations that name it.
  /// For each parameter that points to structs with padding, by its name: which bytes of one struct are padding.
  std::map<std::string, std::vector<bool>> padding;
  /// Macros that it depends on and that a missing include may define. If there are any, it is refused, and `kernel`
  /// is for analysis only: it takes them as undefined.
  std::vector<std::string> undecidedMacros;
  std::string key;        ///< What the host IR calls it.
  bool isPending = false; ///< The request has left it untranslated.
  std::vector<NamedArgument> templateArguments;
  std::shared_ptr<const SourceNotes> notes; ///< Null if it is refused.
};

struct ParsedFile {
  std::vector<std::string> files;      ///< What SourceRange::file indexes: the request's, and all that were included.
  std::vector<Diagnostic> diagnostics; ///< Those that belong to no kernel.
  std::vector<SourceKernel> kernels;   ///< In source order.
  MacroOptions macros;                 ///< The request's and the project's.
  std::shared_ptr<const host::Program> hostCode; ///< Null unless the request asks for it.
  /// The keys of the host functions and kernels whose callers in other files would tell more about the launches.
  std::set<std::string> calledElsewhere;
  std::shared_ptr<const host::Program> exactHostCode; ///< Of this file alone. Null unless it is for porting.
};

/// Owns a kept-warm child process that runs Clang under limits. One thread at a time may use it.
class Frontend {
public:
  Frontend();
  ~Frontend();
  Frontend(const Frontend&) = delete;
  Frontend& operator=(const Frontend&) = delete;

  /// A crash, a limit or a stop request ends in a file diagnostic, and the next call works again.
  ParsedFile parse(const ParseRequest& request, const std::stop_token& stop = {});

private:
  class Child;
  std::unique_ptr<Child> child_;
};

} // namespace tilescope::frontend
