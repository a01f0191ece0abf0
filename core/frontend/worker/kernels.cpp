#include "core/frontend/worker/kernels.h"

#include "core/frontend/protocol/messages.h"
#include "core/frontend/worker/argument_cover.h"
#include "core/frontend/worker/damage.h"
#include "core/frontend/worker/dialects.h"
#include "core/frontend/worker/host/host_code.h"
#include "core/frontend/worker/host/launch_sites.h"
#include "core/frontend/worker/instantiations.h"
#include "core/frontend/worker/limits.h"
#include "core/frontend/worker/ssa/failures.h"
#include "core/frontend/worker/symbols.h"
#include "core/frontend/worker/textures.h"
#include "core/frontend/worker/translate/translate.h"
#include "core/frontend/worker/uncertain_macros.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace tilescope::frontend {
namespace {

using namespace clang;

void findKernels(const DeclContext& scope, std::vector<const FunctionDecl*>& found) {
  for (const Decl* declaration : scope.noload_decls()) {
    if (isa<NamespaceDecl, LinkageSpecDecl>(declaration)) findKernels(*cast<DeclContext>(declaration), found);
    const FunctionDecl* function = declaration->getAsFunction();
    if (function != nullptr && function->hasAttr<CUDAGlobalAttr>() && function->doesThisDeclarationHaveABody() &&
        !function->isTemplateInstantiation())
      found.push_back(function);
  }
}

std::string templateArguments(const FunctionDecl& function) {
  const TemplateArgumentList* arguments = function.getTemplateSpecializationArgs();
  if (arguments == nullptr) return "";
  std::string text;
  llvm::raw_string_ostream stream(text);
  printTemplateArgumentList(stream, arguments->asArray(), function.getASTContext().getPrintingPolicy());
  return StringRef(text).drop_front().drop_back().trim().str();
}

/// The arguments of an instantiated class template stand in its place, as those of a pack do.
void listArguments(StringRef name, const TemplateArgument& argument, const PrintingPolicy& policy,
                   std::vector<NamedArgument>& into) {
  if (argument.getKind() == TemplateArgument::Pack) {
    for (const TemplateArgument& element : argument.pack_elements()) listArguments(name, element, policy, into);
    return;
  }
  const auto* traits = argument.getKind() == TemplateArgument::Type
                           ? dyn_cast_or_null<ClassTemplateSpecializationDecl>(argument.getAsType()->getAsRecordDecl())
                           : nullptr;
  std::string value;
  llvm::raw_string_ostream stream(value);
  if (traits == nullptr) argument.print(policy, stream, /*IncludeType=*/false);
  into.push_back({name.str(), traits != nullptr ? traits->getQualifiedNameAsString() : value});
  if (traits == nullptr) return;
  for (const auto& [parameter, inner] :
       llvm::zip(*traits->getSpecializedTemplate()->getTemplateParameters(), traits->getTemplateArgs().asArray()))
    listArguments(parameter->getName(), inner, policy, into);
}

std::optional<int> launchBound(const FunctionDecl& function) {
  const auto* bounds = function.getAttr<CUDALaunchBoundsAttr>();
  if (bounds == nullptr || bounds->getMaxThreads()->isValueDependent()) return std::nullopt;
  const auto threads = bounds->getMaxThreads()->getIntegerConstantExpr(function.getASTContext());
  return threads ? std::optional(static_cast<int>(threads->getExtValue())) : std::nullopt;
}

/// The kernel whose address the function for that request takes (see instantiationText), or null.
const Decl* requestedKernel(ASTContext& ast, size_t request) {
  const auto* taker =
      ast.getTranslationUnitDecl()->lookup(&ast.Idents.get(takerName(request))).find_first<FunctionDecl>();
  const Stmt* node = taker != nullptr ? taker->getBody() : nullptr;
  while (node != nullptr && !isa<DeclRefExpr>(node)) node = node->children().empty() ? nullptr : *node->child_begin();
  return node != nullptr ? cast<DeclRefExpr>(node)->getDecl()->getCanonicalDecl() : nullptr;
}

/// Tells the local functions of another file from those of the user's own.
std::string suffixOf(const ParseRequest& request) { return " in " + llvm::sys::path::filename(request.path).str(); }

class Collector {
public:
  Collector(ASTContext& ast, const ParseLog& log, const ParseRequest& request)
      : ast_(ast), log_(log), request_(request), sources_(ast, log), damage_(ast, log, sources_),
        uncertain_(ast, log, sources_), setByHost_(variablesSetByHost(ast, log)),
        kernels_(BeforeThanCompare<SourceLocation>(ast.getSourceManager())) {}

  ParsedFile run() {
    sources_.addOtherFiles(); // First, so that their numbers do not depend on which kernels are translated.
    std::vector<const FunctionDecl*> functions;
    findKernels(*ast_.getTranslationUnitDecl(), functions);
    llvm::DenseSet<SourceLocation> names;
    for (const FunctionDecl* function : functions) {
      names.insert(function->getLocation());
      if (sources_.isOwn(function->getLocation())) addDefinition(*function);
    }
    for (const ParseLog::KernelText& text : log_.kernels)
      if (!names.contains(text.nameLocation) && sources_.isOwn(text.nameLocation)) addDropped(text);

    for (auto& [location, kernel] : kernels_) file_.kernels.push_back(std::move(kernel));
    restartTimeLimit(parseSeconds);
    if (request_.platform == Platform::Cuda)
      adoptHostCode(
          file_, translateHostCode(ast_, sources_, request_, request_.path == log_.ownPath ? "" : suffixOf(request_)));
    if (request_.isForPorting)
      file_.exactHostCode = std::make_shared<host::Program>(translateExactHostCode(ast_, sources_, log_, request_));
    addFileDiagnostics();
    noteIncluder();
    file_.files = sources_.files();
    file_.macros = request_.macros;
    return std::move(file_);
  }

private:
  SourceKernel& add(std::string name, SourceLocation nameLocation, clang::SourceRange range) {
    SourceKernel kernel{
        .name = std::move(name), .range = sources_.range(range), .nameRange = sources_.range(nameLocation)};
    return kernels_.emplace(nameLocation, std::move(kernel))->second;
  }

  void addDefinition(const FunctionDecl& function) {
    const FunctionTemplateDecl* pattern = function.getDescribedFunctionTemplate();
    if (pattern == nullptr) return addKernel(function, function);
    std::vector<const FunctionDecl*> instances;
    for (const FunctionDecl* instance : pattern->specializations()) {
      const bool isExplicit = instance->getTemplateSpecializationKind() == TSK_ExplicitInstantiationDefinition;
      if (isExplicit || (instance->isTemplateInstantiation() && (instance->isDefined() || instance->isUsed())))
        instances.push_back(instance);
    }
    if (instances.size() > mostInstantiations && !request_.isForPorting &&
        !request_.wholeTemplates.contains(function.getNameAsString()))
      thinOut(instances, function);
    for (const FunctionDecl* instance : instances) addKernel(*instance, function);
    if (!instances.empty() || isLeftToOthers(function)) return;

    SourceKernel& kernel = add(function.getNameAsString(), function.getLocation(), pattern->getSourceRange());
    std::string parameters;
    for (const NamedDecl* parameter : *pattern->getTemplateParameters())
      parameters +=
          (parameters.empty() ? "" : ", ") + (parameter->getName().empty() ? "_" : parameter->getName().str());
    const std::string obstacle = damage_.explainLostLaunch(function);
    kernel.diagnostics.push_back(
        {"E104", kernel.nameRange,
         obstacle.empty() ? "the template '" + kernel.name + "' is not instantiated in this file"
                          : "the launch of the template '" + kernel.name + "' could not be read: " + obstacle,
         "Give the template arguments with --kernel '" + kernel.name + "<" + parameters +
             ">', replacing each parameter with a type or a value."});
  }

  /// A header may hold templates for several files. One that this file never names is not its business.
  bool isLeftToOthers(const FunctionDecl& pattern) {
    const auto isUse = [&](const ParseLog::Word& word) {
      return word.name == pattern.getIdentifier() && word.location != pattern.getLocation();
    };
    const auto launchesOther = [&](const ParseLog::TemplateLaunch& launch) {
      return sources_.range(launch.location).file == 0;
    };
    return sources_.range(pattern.getLocation()).file != 0 && llvm::none_of(log_.words, isUse) &&
           llvm::any_of(log_.templateLaunches, launchesOther);
  }

  void thinOut(std::vector<const FunctionDecl*>& instances, const FunctionDecl& written) {
    std::set<const Decl*> requested;
    for (size_t request = 0; request < request_.instantiations.size(); ++request)
      requested.insert(requestedKernel(ast_, request));
    ArgumentCover cover;
    std::erase_if(instances, [&](const FunctionDecl* instance) {
      const bool isSkipped = !request_.firstKernel && instance->instantiationIsPending();
      return (!cover.adds(*instance) || isSkipped) && !requested.contains(instance->getCanonicalDecl());
    });
    if (instances.size() == cover.seen()) return;
    const std::string name = written.getNameAsString();
    file_.diagnostics.push_back(
        {"W102", sources_.range(written.getLocation()),
         "only " + std::to_string(instances.size()) + " of the " + std::to_string(cover.seen()) +
             " instantiations of '" + name + "' are converted, which have every argument's values",
         "Convert all of them with --kernel " + name + ", or others with --kernel '" + name + "<...>'."});
  }

  void addKernel(const FunctionDecl& function, const FunctionDecl& written) {
    const FunctionTemplateDecl* pattern = written.getDescribedFunctionTemplate();
    SourceKernel& kernel = add(function.getNameAsString(), written.getLocation(),
                               pattern != nullptr ? pattern->getSourceRange() : written.getSourceRange());
    kernel.instantiation = templateArguments(function);
    if (const TemplateArgumentList* arguments = function.getTemplateSpecializationArgs(); arguments && pattern)
      for (const auto& [parameter, argument] : llvm::zip(*pattern->getTemplateParameters(), arguments->asArray()))
        listArguments(parameter->getName(), argument, ast_.getPrintingPolicy(), kernel.templateArguments);
    kernel.key = keyOf(function);
    kernel.launchBound = launchBound(function);
    for (size_t request = 0; request < request_.instantiations.size(); ++request)
      if (requestedKernel(ast_, request) == function.getCanonicalDecl())
        kernel.requestedAs.push_back(request_.instantiations[request]);
    const std::string fullName = kernel.name + (kernel.instantiation.empty() ? "" : '<' + kernel.instantiation + '>');
    const bool isLate =
        request_.onlyRequested || (kernels_.size() > kernelsOfFirstLook && fullName != request_.firstKernel);
    if (request_.firstKernel || request_.onlyRequested)
      kernel.isPending = function.instantiationIsPending() || (isLate && kernel.requestedAs.empty());
    if (kernel.isPending) return;
    // A library may instantiate its kernels by the thousand.
    restartTimeLimit(kernelSeconds);
    Reach reach;
    translate(function, reach, kernel);
    uncertain_.refuseUndecided(written, reach, kernel);
    if (auto warning = damage_.instantiationWarning(function)) kernel.diagnostics.push_back(std::move(*warning));
  }

  void translate(const FunctionDecl& function, Reach& reach, SourceKernel& kernel) {
    std::optional<Diagnostic> launch;
    llvm::SetVector<const FunctionDecl*> inlined;
    try {
      if (const ParseLog::Error* error = uncertain_.rejection())
        throw Refusal(damage_.explainRejection(*error, kernel.nameRange));
      const Inspector inspect = [&](const FunctionDecl& callee, const Origin& call) {
        inlined.insert(&callee);
        if (auto found = damage_.inspect(callee, call, reach); !launch) launch = std::move(found);
      };
      translateKernel(function, sources_, inspect, kernel);
      if (launch) throw Refusal(*launch);
      if (const simt::Op* trap = certainFailure(*kernel.kernel))
        throw Refusal(uncertain_.explainFailure(*trap, inlined.getArrayRef()));
      dropUnreachableMarks(*kernel.kernel);
      resolveTextures(*kernel.kernel, log_, ast_.getSourceManager());
      if (kernel.withMarks) dropUnreachableMarks(*kernel.withMarks);
      if (kernel.withMarks) resolveTextures(*kernel.withMarks, log_, ast_.getSourceManager());
      for (Parameter& parameter : kernel.kernel->parameters)
        parameter.isSetByHost = parameter.kind == Parameter::Kind::Symbol && setByHost_.contains(parameter.variable());
      completeKernel(function, kernel);
    } catch (const Refusal& refusal) {
      kernel.diagnostics.push_back(launch.value_or(refusal.diagnostic()));
      if (kernel.kernel) kernel.outline = std::exchange(kernel.kernel, std::nullopt);
      if (kernel.outline) dropUnreachableMarks(*kernel.outline);
    } catch (const std::exception& error) {
      kernel.diagnostics.push_back(
          {"E500", kernel.nameRange, std::string("the front end failed: ") + error.what(), ""});
    }
  }

  void addDropped(const ParseLog::KernelText& text) {
    SourceKernel& kernel = add(text.name, text.nameLocation, text.range);
    kernel.diagnostics.push_back(damage_.explainDropped(text));
  }

  void addFileDiagnostics() {
    llvm::SetVector<StringRef> missing;
    for (const ParseLog::Include& include : log_.missingIncludes) missing.insert(include.name);
    if (!missing.empty())
      file_.diagnostics.push_back(
          {"I101", sources_.range(log_.missingIncludes.front().range),
           "these headers were not found, and are treated as empty: " + llvm::join(missing, ", "),
           "If a kernel needs one of them, add its folder with -I."});

    const auto firstRequestLine = static_cast<int>(ownLines()) + linesBeforeInstantiations;
    std::vector<const ParseLog::Error*> harmless;
    int lastLine = 0;
    const SourceManager& manager = ast_.getSourceManager();
    const int mainFile = sources_.range(manager.getLocForStartOfFile(manager.getMainFileID())).file;
    for (const ParseLog::Error& error : log_.errors) {
      const SourceRange range = sources_.range(error.location);
      const int request = range.file == mainFile ? range.line - firstRequestLine : -1;
      if (request >= 0) {
        if (request < std::ssize(request_.instantiations) && std::exchange(lastLine, range.line) != range.line)
          file_.diagnostics.push_back(
              {"E104",
               {},
               "cannot instantiate '" + request_.instantiations[request] + "': " + error.message,
               "Give --kernel the kernel's name and all of its template arguments."});
      } else if (damage_.belongsToKernel(error)) {
        continue;
      } else if (error.isPastLimit) {
        file_.diagnostics.push_back({"E105", range, error.message, "Simplify the code on this line."});
      } else {
        harmless.push_back(&error);
      }
    }
    // Host code needs headers that we do not read, so its errors are expected, and one note is enough.
    if (harmless.empty()) return;
    const std::string others = harmless.size() == 1 ? "" : " (and " + std::to_string(harmless.size() - 1) + " more)";
    file_.diagnostics.push_back({"I100", sources_.range(harmless.front()->location),
                                 "code outside the kernels has errors and was skipped, which affects no kernel: " +
                                     harmless.front()->message + others,
                                 ""});
  }

  void noteIncluder() {
    const SourceManager& manager = ast_.getSourceManager();
    SourceLocation include;
    for (FileID file = log_.ownFile; file.isValid() && file != manager.getMainFileID();
         file = manager.getFileID(include))
      include = manager.getIncludeLoc(file);
    if (include.isValid())
      file_.diagnostics.push_back(
          {"I102", sources_.range(include),
           "'" + llvm::sys::path::filename(log_.ownPath).str() +
               "' is incomplete by itself, so it was parsed through this file, which includes it",
           ""});
  }

  /// The number of the line on which the user's text ends.
  unsigned ownLines() const {
    const SourceManager& manager = ast_.getSourceManager();
    return manager.getLineNumber(manager.getMainFileID(), request_.text.size());
  }

  ASTContext& ast_;
  const ParseLog& log_;
  const ParseRequest& request_;
  SourceMap sources_;
  Damage damage_;
  UncertainMacros uncertain_;
  std::set<std::string> setByHost_;
  std::multimap<SourceLocation, SourceKernel, BeforeThanCompare<SourceLocation>> kernels_;
  ParsedFile file_;
};

} // namespace

ParsedFile collectKernels(ASTContext& ast, const ParseLog& log, const ParseRequest& request) {
  if (request.callees.empty()) return Collector(ast, log, request).run();
  SourceMap sources(ast, log);
  auto callers = std::make_shared<host::Program>(translateHostCode(ast, sources, request, suffixOf(request)));
  return {.files = sources.files(), .hostCode = std::move(callers)};
}

} // namespace tilescope::frontend
