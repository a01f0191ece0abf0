#include "core/frontend/worker/parse.h"

#include "core/frontend/worker/compiler.h"
#include "core/frontend/worker/include_search.h"
#include "core/frontend/worker/instantiations.h"
#include "core/frontend/worker/kernels.h"

namespace tilescope::frontend {
namespace {

/// What a first parse can tell a second.
struct Repairs {
  Guesses guesses;
  /// A pasted kernel, or one whose includes are missing, may use `half` or PyTorch without their headers.
  std::string_view header;
};

constexpr std::string_view torchHeader = "tilescope/torch.h";

bool missesTorch(const ParseLog::Error& error) { return llvm::is_contained({"torch", "at", "c10"}, error.unknownName); }

bool missesHalf(const ParseLog::Error& error) {
  return llvm::is_contained({"half", "half2", "nv_bfloat16", "nv_bfloat162"}, error.unknownName);
}

std::string_view missingHeader(const ParseLog& log) {
  if (log.includesTorch || llvm::any_of(log.errors, missesTorch)) return torchHeader;
  return llvm::any_of(log.errors, missesHalf) ? "cuda_bf16.h" : "";
}

std::pair<ParsedFile, Repairs> parseWith(const Repairs& repairs, const ParseRequest& request,
                                         std::string_view prelude) {
  ParseRequest extended = request;
  extended.text += instantiationText(request.instantiations, repairs.guesses);
  ParseLog log;
  std::optional<ParsedFile> file;
  Repairs wanted;
  const auto collect = [&](clang::ASTContext& ast, const clang::Preprocessor& preprocessor) {
    file = collectKernels(ast, preprocessor, log, request);
    wanted = {guessInstantiations(ast, log, *file), missingHeader(log)};
  };
  runClang(extended, prelude, repairs.header, log, collect);
  if (!file) {
    const std::string reason = log.errors.empty() ? "" : ": " + log.errors.front().message;
    file = {{request.path}, {{"E100", {}, "Clang could not start on this file" + reason, ""}}, {}};
  }
  return {std::move(*file), std::move(wanted)};
}

} // namespace

ParsedFile parse(const ParseRequest& request, std::string_view precompiledPrelude) {
  const ParseRequest complete = withProjectFlags(request);
  auto [file, repairs] = parseWith({}, complete, precompiledPrelude);
  // The header changes which launches parse, so the guesses are made anew.
  if (request.platform != Platform::Cuda) repairs.header = "";
  if (!repairs.header.empty()) {
    const std::string_view header = repairs.header;
    std::tie(file, repairs) = parseWith({.header = header}, complete, precompiledPrelude);
    repairs.header = header;
  }
  const bool needsNamespaces = !request.instantiations.empty() && !repairs.guesses.namespaces.empty();
  if (repairs.guesses.instantiations.empty() && !needsNamespaces) return std::move(file);
  return parseWith(repairs, complete, precompiledPrelude).first;
}

} // namespace tilescope::frontend
