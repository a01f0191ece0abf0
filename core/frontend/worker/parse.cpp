#include "core/frontend/worker/parse.h"

#include "core/frontend/worker/compiler.h"
#include "core/frontend/worker/kernels.h"

namespace tilescope::frontend {
namespace {

/// What a first parse can tell a second.
struct Repairs {
  /// An error in a launch's arguments drops the launch, and with it the instantiation. Its text still names one.
  std::vector<std::string> instantiations;
  /// A pasted kernel, or one whose includes are missing, may use `half` without its header.
  bool needsHalves = false;
};

Repairs repairsFor(const ParsedFile& file, const ParseLog& log) {
  Repairs repairs;
  for (const std::string& launched : log.launchedTemplates) {
    const auto isWanting = [&](const SourceKernel& kernel) {
      return launched.starts_with(kernel.name + " ") && lacksInstantiation(kernel);
    };
    if (!log.errors.empty() && llvm::any_of(file.kernels, isWanting)) repairs.instantiations.push_back(launched);
  }
  repairs.needsHalves = llvm::any_of(log.errors, [](const ParseLog::Error& error) {
    return llvm::is_contained({"half", "half2", "nv_bfloat16", "nv_bfloat162"}, error.unknownName);
  });
  return repairs;
}

ParsedFile parseWith(const Repairs& repairs, const ParseRequest& request, std::string_view prelude, ParseLog& log) {
  ParseRequest extended = request;
  extended.text += instantiationText(request.instantiations, repairs.instantiations);
  std::optional<ParsedFile> file;
  runClang(extended, prelude, repairs.needsHalves ? "cuda_bf16.h" : "", log,
           [&](clang::ASTContext& ast, const clang::Preprocessor& preprocessor) {
             file = collectKernels(ast, preprocessor, log, request);
           });
  if (file) return std::move(*file);
  const std::string reason = log.errors.empty() ? "" : ": " + log.errors.front().message;
  return {{request.path}, {{"E100", {}, "Clang could not start on this file" + reason, ""}}, {}};
}

} // namespace

ParsedFile parse(const ParseRequest& request, std::string_view precompiledPrelude) {
  ParseLog log;
  ParsedFile file = parseWith({}, request, precompiledPrelude, log);
  const Repairs repairs = repairsFor(file, log);
  if (repairs.instantiations.empty() && !repairs.needsHalves) return file;
  log = {};
  return parseWith(repairs, request, precompiledPrelude, log);
}

} // namespace tilescope::frontend
