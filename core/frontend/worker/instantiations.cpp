#include "core/frontend/worker/instantiations.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

namespace tilescope::frontend {
namespace {

using namespace clang;
using Tokens = ParseLog::Tokens;

void findTemplates(const DeclContext& scope, std::vector<const RedeclarableTemplateDecl*>& found) {
  for (const Decl* member : scope.noload_decls()) {
    if (isa<NamespaceDecl, LinkageSpecDecl>(member)) findTemplates(*cast<DeclContext>(member), found);
    if (isa<FunctionTemplateDecl, ClassTemplateDecl>(member)) found.push_back(cast<RedeclarableTemplateDecl>(member));
  }
}

bool isKernel(const TemplateDecl& pattern) { return pattern.getTemplatedDecl()->hasAttr<CUDAGlobalAttr>(); }

std::vector<llvm::ArrayRef<TemplateArgument>> instancesOf(const TemplateDecl& pattern) {
  std::vector<llvm::ArrayRef<TemplateArgument>> instances;
  if (const auto* function = dyn_cast<FunctionTemplateDecl>(&pattern))
    for (const FunctionDecl* instance : function->specializations())
      instances.push_back(instance->getTemplateSpecializationArgs()->asArray());
  else
    for (const auto* instance : cast<ClassTemplateDecl>(pattern).specializations())
      instances.push_back(instance->getTemplateArgs().asArray());
  return instances;
}

Tokens substituted(Tokens tokens, const TemplateDecl& host, llvm::ArrayRef<TemplateArgument> arguments) {
  for (std::string& token : tokens)
    for (const auto& [parameter, argument] : llvm::zip(*host.getTemplateParameters(), arguments)) {
      if (parameter->getName() != token) continue;
      token.clear();
      llvm::raw_string_ostream stream(token);
      argument.print(host.getASTContext().getPrintingPolicy(), stream, true);
      break;
    }
  return tokens;
}

bool declares(const Tokens& declaration, const std::string& name) {
  if (declaration.front() == "typedef") return declaration.back() == name;
  return std::ranges::adjacent_find(declaration, [&](const std::string& first, const std::string& second) {
           return first == name && second == "=";
         }) != declaration.end();
}

/// Those that the tokens need, directly or not. Each opens a block, since one may hide another.
Tokens declarationsFor(Tokens needed, const std::vector<Tokens>& declarations) {
  Tokens text;
  for (const Tokens& declaration : llvm::reverse(declarations)) {
    if (llvm::none_of(needed, [&](const std::string& name) { return declares(declaration, name); })) continue;
    llvm::append_range(needed, declaration);
    text.insert(text.begin(), {";", "{"});
    text.insert(text.begin(), declaration.begin(), declaration.end());
  }
  return text;
}

/// Arguments that the launch leaves to be deduced are guessed to be what has their names there, such as `scalar_t`.
Tokens withNamesakes(const ParseLog::TemplateLaunch& launch, const TemplateDecl& kernel, const TemplateDecl* host) {
  Tokens tokens = launch.tokens;
  if (tokens.size() == 1) tokens.insert(tokens.end(), {"<", ">"});
  if (std::ranges::count(tokens, "<") != 1 || tokens.back() != ">") return tokens;
  const size_t given = tokens.size() == 3 ? 0 : 1 + std::ranges::count(tokens, ",");
  for (const NamedDecl* parameter : llvm::drop_begin(*kernel.getTemplateParameters(),
                                                     std::min<size_t>(given, kernel.getTemplateParameters()->size()))) {
    const std::string name = parameter->getNameAsString();
    const auto isNamesake = [&](const NamedDecl* other) { return other->getName() == name; };
    if (llvm::none_of(launch.declarations, [&](const Tokens& declaration) { return declares(declaration, name); }) &&
        (host == nullptr || llvm::none_of(*host->getTemplateParameters(), isNamesake)))
      break;
    if (tokens.size() > 3) tokens.insert(tokens.end() - 1, ",");
    tokens.insert(tokens.end() - 1, name);
  }
  return tokens;
}

bool wasInstantiated(const ParseLog::TemplateLaunch& launch, SourceRange name, const ParsedFile& file) {
  const auto isHere = [&](const LaunchSite& site) {
    const SourceRange& range = site.range;
    const std::pair position(name.line, name.column);
    return range.file == name.file && std::pair(range.line, range.column) <= position &&
           position < std::pair(range.endLine, range.endColumn);
  };
  return llvm::any_of(file.kernels, [&](const SourceKernel& kernel) {
    return kernel.name == launch.tokens.front() && llvm::any_of(kernel.launchSites, isHere);
  });
}

std::string namespaceOf(const Decl& declaration) {
  std::string name;
  for (const DeclContext* scope = declaration.getDeclContext(); scope != nullptr; scope = scope->getParent())
    if (const auto* named = dyn_cast<NamespaceDecl>(scope); named != nullptr && !named->isAnonymousNamespace())
      name.insert(0, "::" + named->getNameAsString());
  return name;
}

} // namespace

std::string takerName(size_t request) { return "__tilescope_instantiate" + std::to_string(request); }

std::string instantiationText(const std::vector<std::string>& requested, const Guesses& guesses) {
  std::vector<Guesses::Instantiation> all;
  all.reserve(requested.size());
  for (const std::string& name : requested) all.push_back({"", name});
  llvm::append_range(all, guesses.instantiations);
  if (all.empty()) return "";
  std::string text(linesBeforeInstantiations, '\n');
  for (const std::string& name : guesses.namespaces) text += "using namespace " + name + "; ";
  int count = 0;
  for (auto [declarations, name] : all) {
    std::ranges::replace_if(name, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
    text.append("void " + takerName(count++) + "() { ").append(declarations).append(" auto address = &").append(name);
    text.append("; ").append(1 + std::ranges::count(declarations, '{'), '}').append("\n");
  }
  return text;
}

Guesses guessInstantiations(const ASTContext& ast, const ParseLog& log, const ParsedFile& file) {
  std::vector<const RedeclarableTemplateDecl*> templates;
  findTemplates(*ast.getTranslationUnitDecl(), templates);
  SourceMap sources(ast, "");
  llvm::SetVector<Guesses::Instantiation, std::vector<Guesses::Instantiation>, std::set<Guesses::Instantiation>> found;
  for (const ParseLog::TemplateLaunch& launch : log.templateLaunches) {
    if (log.errors.empty()) break;
    const auto kernel = llvm::find_if(templates, [&](const TemplateDecl* pattern) {
      return isKernel(*pattern) && pattern->getNameAsString() == launch.tokens.front();
    });
    if (kernel == templates.end() || wasInstantiated(launch, sources.range(launch.location), file)) continue;
    const auto round = llvm::find_if(templates, [&](const TemplateDecl* pattern) {
      return pattern->getSourceRange().isValid() &&
             ast.getSourceManager().isPointWithin(launch.location, pattern->getBeginLoc(), pattern->getEndLoc());
    });
    const TemplateDecl* host = round == templates.end() ? nullptr : *round;
    const Tokens name = withNamesakes(launch, **kernel, host);
    const Tokens declarations = declarationsFor(name, launch.declarations);
    if (host == nullptr || instancesOf(*host).empty())
      found.insert({llvm::join(declarations, " "), llvm::join(name, " ")});
    if (host == nullptr) continue;
    for (const llvm::ArrayRef<TemplateArgument> arguments : instancesOf(*host))
      found.insert({llvm::join(substituted(declarations, *host, arguments), " "),
                    llvm::join(substituted(name, *host, arguments), " ")});
  }

  Guesses guesses;
  for (const TemplateDecl* pattern : templates) {
    if (!isKernel(*pattern)) continue;
    const TemplateParameterList& parameters = *pattern->getTemplateParameters();
    if (instancesOf(*pattern).empty() && parameters.getMinRequiredArguments() == 0 && !parameters.hasParameterPack())
      found.insert({"", pattern->getNameAsString() + "<>"});
    if (std::string name = namespaceOf(*pattern); !name.empty() && !llvm::is_contained(guesses.namespaces, name))
      guesses.namespaces.push_back(std::move(name));
  }
  guesses.instantiations = found.takeVector();
  return guesses;
}

} // namespace tilescope::frontend
