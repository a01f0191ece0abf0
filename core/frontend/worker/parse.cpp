// The one file that sees Clang's driver and semantic analysis, whose headers are the slowest to compile.
#include "core/frontend/worker/parse.h"

#include "core/frontend/worker/kernels.h"
#include "core/frontend/worker/parse_log.h"
#include "core/frontend/worker/prelude.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaDiagnostic.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace tilescope::frontend {
namespace {

using namespace clang;

/// Hides pipes and devices, which an include would wait on or read for ever.
class RegularFiles : public llvm::vfs::ProxyFileSystem {
public:
  RegularFiles() : ProxyFileSystem(llvm::vfs::getRealFileSystem()) {}

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const Twine& path) override {
    if (const auto found = status(path); found && found->isOther())
      return std::make_error_code(std::errc::no_such_file_or_directory);
    return ProxyFileSystem::openFileForRead(path);
  }
};

IntrusiveRefCntPtr<llvm::vfs::FileSystem> fileSystem() {
  auto prelude = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  for (const PreludeFile& file : preludeFiles())
    prelude->addFile(Twine(preludeFolder) + file.name, 0, llvm::MemoryBuffer::getMemBuffer(file.text));
  auto both = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::makeIntrusiveRefCnt<RegularFiles>());
  both->pushOverlay(prelude);
  return both;
}

std::vector<std::string> compilerArguments(const ParseRequest& request) {
  const std::string folder(preludeFolder);
  std::vector<std::string> arguments{
      "-triple", "nvptx64-nvidia-cuda", "-aux-triple", "x86_64-unknown-linux-gnu", "-fcuda-is-device", "-x", "cuda",
      "-target-cpu", "sm_90", "-target-feature", "+ptx80", "-std=gnu++20", "-fgnuc-version=4.2.1", "-fcxx-exceptions",
      "-fexceptions", "-fcuda-allow-variadic-functions", "-fno-builtin", "-fno-spell-checking", "-nostdsysteminc",
      "-nobuiltininc", "-nostdinc++", "-fno-caret-diagnostics", "-Wno-everything", "-Wundef",
      // The prelude comes first, so that a toolkit on the user's include path is not read instead.
      "-I", folder, "-include", folder + "tilescope/builtins.h",
      "-D__TILESCOPE_ARCH__=" + std::to_string(request.architecture * 10)};
  for (const std::string& include : request.includeFolders) arguments.insert(arguments.end(), {"-I", include});
  for (const std::string& define : request.defines) arguments.insert(arguments.end(), {"-D", define});
  return arguments;
}

/// Parses, and collects the kernels while the syntax tree lives.
class Collect : public ASTFrontendAction {
public:
  Collect(const ParseRequest& request, ParseLog& log, ErrorRecorder& recorder, ParsedFile& file)
      : request_(request), log_(log), recorder_(recorder), file_(file) {}

protected:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef) override {
    watchPreprocessor(compiler.getPreprocessor(), log_);
    return std::make_unique<ASTConsumer>();
  }

  void ExecuteAction() override {
    CompilerInstance& compiler = getCompilerInstance();
    compiler.createSema(TU_Complete, nullptr);
    recorder_.watch(&compiler.getSema());
    ASTFrontendAction::ExecuteAction();
    recorder_.watch(nullptr);
    file_ = collectKernels(compiler.getASTContext(), compiler.getPreprocessor(), log_, request_);
  }

private:
  const ParseRequest& request_;
  ParseLog& log_;
  ErrorRecorder& recorder_;
  ParsedFile& file_;
};

ParsedFile runClang(const ParseRequest& request, const std::vector<std::string>& guesses, ParseLog& log) {
  ErrorRecorder recorder(log);
  CompilerInstance compiler;
  const std::vector<std::string> arguments = compilerArguments(request);
  std::vector<const char*> pointers;
  for (const std::string& argument : arguments) pointers.push_back(argument.c_str());
  IgnoringDiagConsumer ignore;
  DiagnosticsEngine argumentErrors(new DiagnosticIDs, new DiagnosticOptions, &ignore, false);
  if (!CompilerInvocation::CreateFromArgs(compiler.getInvocation(), pointers, argumentErrors))
    throw InternalError("Clang does not accept the front end's options");

  // The text is mapped under a name of its own, beside the file: it need not exist, and may differ from the disk.
  llvm::SmallString<256> name(request.path);
  llvm::sys::path::remove_filename(name);
  llvm::sys::path::append(name, "<source>");
  llvm::sys::fs::make_absolute(name);
  const std::string text = request.text + instantiationText(request.instantiations, guesses);
  compiler.getPreprocessorOpts().addRemappedFile(name, llvm::MemoryBuffer::getMemBufferCopy(text).release());
  compiler.getFrontendOpts().Inputs = {FrontendInputFile(name, Language::CUDA)};
  compiler.getDiagnosticOpts().ShowCarets = false;
  compiler.createDiagnostics(&recorder, false);
  // After a fatal error Clang would say nothing more, and instantiate nothing.
  compiler.getDiagnostics().setFatalsAsError(true);
  compiler.createFileManager(fileSystem());

  ParsedFile file{{request.path}, {{"E100", {}, "Clang could not read this file", ""}}, {}};
  Collect action(request, log, recorder, file);
  compiler.ExecuteAction(action);
  return file;
}

std::string unknownName(const clang::Diagnostic& diagnostic) {
  switch (diagnostic.getID()) {
  case diag::err_undeclared_var_use:
  case diag::err_undeclared_use:
  case diag::err_unknown_typename:
  case diag::err_no_member:
  case diag::err_no_template:
  case diag::err_no_member_template:
  case diag::err_typename_nested_not_found: break;
  default: return "";
  }
  if (diagnostic.getArgKind(0) == DiagnosticsEngine::ak_identifierinfo)
    return diagnostic.getArgIdentifier(0)->getName().str();
  if (diagnostic.getArgKind(0) == DiagnosticsEngine::ak_declarationname)
    return DeclarationName::getFromOpaqueInteger(diagnostic.getRawArg(0)).getAsString();
  return "";
}

} // namespace

void ErrorRecorder::HandleDiagnostic(DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) {
  DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
  const unsigned id = diagnostic.getID();
  if (id == diag::warn_pp_undef_identifier && !log_.missingIncludes.empty())
    log_.undefinedMacros.push_back({diagnostic.getArgIdentifier(0)->getName().str(), {diagnostic.getLocation(), {}}});
  if (level < DiagnosticsEngine::Error) return;

  llvm::SmallString<256> message;
  diagnostic.FormatDiagnostic(message);
  ParseLog::Error error{diagnostic.getLocation(), message.str().str(), unknownName(diagnostic)};
  error.isPastLimit = id == diag::err_bracket_depth_exceeded || id == diag::err_pp_include_too_deep ||
                      id == diag::err_template_recursion_depth_exceeded ||
                      id == diag::err_function_scope_depth_exceeded;
  if (sema_ != nullptr)
    for (const Sema::CodeSynthesisContext& step : sema_->CodeSynthesisContexts)
      if (step.Kind == Sema::CodeSynthesisContext::TemplateInstantiation) error.instantiating.push_back(step.Entity);
  log_.errors.push_back(std::move(error));
}

ParsedFile parse(const ParseRequest& request) {
  ParseLog log;
  ParsedFile file = runClang(request, {}, log);
  // An error in a launch's arguments drops the launch, and with it the instantiation. Its text still names one.
  std::vector<std::string> guesses;
  for (const std::string& launched : log.launchedTemplates)
    if (!log.errors.empty() && llvm::any_of(file.kernels, [&](const SourceKernel& kernel) {
          return launched.starts_with(kernel.name + " ") && lacksInstantiation(kernel);
        }))
      guesses.push_back(launched);
  if (guesses.empty()) return file;
  ParseLog secondLog;
  return runClang(request, guesses, secondLog);
}

} // namespace tilescope::frontend
