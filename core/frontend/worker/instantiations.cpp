#include "core/frontend/worker/instantiations.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>

namespace tilescope::frontend {
namespace {

using namespace clang;

const FunctionTemplateDecl* templateRound(SourceLocation location, const DeclContext& scope) {
  const SourceManager& sources = scope.getParentASTContext().getSourceManager();
  for (const Decl* member : scope.noload_decls()) {
    if (!isa<FunctionTemplateDecl, NamespaceDecl, LinkageSpecDecl>(member) || member->getSourceRange().isInvalid() ||
        !sources.isPointWithin(location, member->getBeginLoc(), member->getEndLoc()))
      continue;
    const auto* pattern = dyn_cast<FunctionTemplateDecl>(member);
    return pattern != nullptr ? pattern : templateRound(location, *cast<DeclContext>(member));
  }
  return nullptr;
}

std::string substituted(std::vector<std::string> tokens, const TemplateParameterList& parameters,
                        const FunctionDecl& instance) {
  const llvm::ArrayRef<TemplateArgument> arguments = instance.getTemplateSpecializationArgs()->asArray();
  for (std::string& token : tokens)
    for (const auto& [parameter, argument] : llvm::zip(parameters, arguments)) {
      if (parameter->getName() != token) continue;
      token.clear();
      llvm::raw_string_ostream stream(token);
      argument.print(instance.getASTContext().getPrintingPolicy(), stream, true);
      break;
    }
  return llvm::join(tokens, " ");
}

} // namespace

std::string takerName(size_t request) { return "__tilescope_instantiate" + std::to_string(request); }

std::string instantiationText(const std::vector<std::string>& requested, const std::vector<std::string>& guessed) {
  if (requested.empty() && guessed.empty()) return "";
  std::string text(linesBeforeInstantiations, '\n');
  int count = 0;
  for (std::string name : llvm::concat<const std::string>(requested, guessed)) {
    std::ranges::replace_if(name, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
    text += "void " + takerName(count++) + "() { auto kernel = &" + name + "; }\n";
  }
  return text;
}

std::vector<std::string> lostInstantiations(const ASTContext& ast, const ParseLog& log, const ParsedFile& file) {
  std::vector<std::string> lost;
  if (log.errors.empty()) return lost;
  SourceMap sources(ast, "");
  for (const ParseLog::TemplateLaunch& launch : log.templateLaunches) {
    const SourceRange name = sources.range(launch.location);
    const auto isHere = [&](const LaunchSite& site) {
      const SourceRange& range = site.range;
      const std::pair position(name.line, name.column);
      return std::pair(range.line, range.column) <= position && position < std::pair(range.endLine, range.endColumn);
    };
    const auto isLaunchedHere = [&](const SourceKernel& kernel) {
      return kernel.name == launch.tokens.front() && llvm::any_of(kernel.launchSites, isHere);
    };
    if (llvm::any_of(file.kernels, isLaunchedHere)) continue;
    const FunctionTemplateDecl* host = templateRound(launch.location, *ast.getTranslationUnitDecl());
    if (host == nullptr) {
      lost.push_back(llvm::join(launch.tokens, " "));
      continue;
    }
    for (const FunctionDecl* instance : host->specializations())
      lost.push_back(substituted(launch.tokens, *host->getTemplateParameters(), *instance));
  }
  return lost;
}

} // namespace tilescope::frontend
