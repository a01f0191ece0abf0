#include "core/frontend/worker/parse.h"

#include "core/frontend/worker/compiler.h"
#include "core/frontend/worker/instantiations.h"
#include "core/frontend/worker/kernels.h"

namespace tilescope::frontend {
namespace {

/// What a first parse can tell a second.
struct Repairs {
  std::vector<std::string> instantiations;
  /// A pasted kernel, or one whose includes are missing, may use `half` without its header.
  bool needsHalves = false;
};

bool missesHalf(const ParseLog::Error& error) {
  return llvm::is_contained({"half", "half2", "nv_bfloat16", "nv_bfloat162"}, error.unknownName);
}

std::pair<ParsedFile, Repairs> parseWith(const Repairs& repairs, const ParseRequest& request,
                                         std::string_view prelude) {
  ParseRequest extended = request;
  extended.text += instantiationText(request.instantiations, repairs.instantiations);
  ParseLog log;
  std::optional<ParsedFile> file;
  Repairs wanted;
  const auto collect = [&](clang::ASTContext& ast, const clang::Preprocessor& preprocessor) {
    file = collectKernels(ast, preprocessor, log, request);
    wanted = {lostInstantiations(ast, log, *file), llvm::any_of(log.errors, missesHalf)};
  };
  runClang(extended, prelude, repairs.needsHalves ? "cuda_bf16.h" : "", log, collect);
  if (!file) {
    const std::string reason = log.errors.empty() ? "" : ": " + log.errors.front().message;
    file = {{request.path}, {{"E100", {}, "Clang could not start on this file" + reason, ""}}, {}};
  }
  return {std::move(*file), std::move(wanted)};
}

} // namespace

ParsedFile parse(const ParseRequest& request, std::string_view precompiledPrelude) {
  auto [file, repairs] = parseWith({}, request, precompiledPrelude);
  if (repairs.instantiations.empty() && !repairs.needsHalves) return std::move(file);
  return parseWith(repairs, request, precompiledPrelude).first;
}

} // namespace tilescope::frontend
