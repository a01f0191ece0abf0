#include "core/frontend/worker/symbols.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>

namespace tilescope::frontend {
namespace {

using namespace clang;

bool isDeviceVariable(const VarDecl& variable) {
  return variable.hasGlobalStorage() && (variable.hasAttr<CUDADeviceAttr>() || variable.hasAttr<CUDAConstantAttr>());
}

bool onlyReadsItsSymbol(const CallExpr& call) {
  const Expr* callee = call.getCallee()->IgnoreParenImpCasts();
  std::string name;
  if (const auto* function = dyn_cast<DeclRefExpr>(callee)) name = function->getNameInfo().getAsString();
  if (const auto* overloads = dyn_cast<OverloadExpr>(callee)) name = overloads->getName().getAsString();
  return StringRef(name).contains("MemcpyFromSymbol") || StringRef(name).ends_with("GetSymbolSize");
}

/// Whether `expression` takes the value of a variable, or of an element or member of one.
bool takesValue(const Stmt& expression) {
  const auto* cast = dyn_cast<ImplicitCastExpr>(&expression);
  return cast != nullptr && cast->getCastKind() == CK_LValueToRValue;
}

class Finder {
public:
  /// Clang drops a call that it cannot parse, but the words remain.
  explicit Finder(const ParseLog& log) {
    for (size_t at = 1; at < log.words.size(); ++at)
      if (log.words[at - 1].name->getName().contains("MemcpyToSymbol")) copiedTo_.insert(log.words[at].name);
  }

  std::set<std::string> found;

  void search(const Decl& declaration) {
    if (const auto* variable = dyn_cast<VarDecl>(&declaration)) {
      if (copiedTo_.contains(variable->getIdentifier())) note(*variable);
    } else if (const auto* pattern = dyn_cast<TemplateDecl>(&declaration)) {
      if (pattern->getTemplatedDecl() != nullptr) search(*pattern->getTemplatedDecl());
    } else if (const auto* function = dyn_cast<FunctionDecl>(&declaration)) {
      if (function->doesThisDeclarationHaveABody() && !function->hasAttr<CUDAGlobalAttr>() &&
          !function->hasAttr<CUDADeviceAttr>())
        search(function->getBody());
    } else if (const auto* scope = dyn_cast<DeclContext>(&declaration)) {
      for (const Decl* member : scope->noload_decls()) search(*member);
    }
  }

private:
  void note(const VarDecl& variable) {
    if (isDeviceVariable(variable)) found.insert(qualifiedNameOf(variable));
  }

  void search(const Stmt* statement) {
    if (statement == nullptr || isa<UnaryExprOrTypeTraitExpr>(statement) || takesValue(*statement)) return;
    if (const auto* call = dyn_cast<CallExpr>(statement); call != nullptr && onlyReadsItsSymbol(*call)) return;
    if (const auto* name = dyn_cast<DeclRefExpr>(statement))
      if (const auto* variable = dyn_cast<VarDecl>(name->getDecl());
          variable != nullptr && !variable->getType().isConstant(variable->getASTContext()))
        note(*variable);
    for (const Stmt* child : statement->children()) search(child);
  }

  llvm::DenseSet<const IdentifierInfo*> copiedTo_;
};

} // namespace

std::string qualifiedNameOf(const VarDecl& variable) {
  PrintingPolicy policy = variable.getASTContext().getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  std::string name;
  llvm::raw_string_ostream out(name);
  if (const auto* function = dyn_cast<FunctionDecl>(variable.getDeclContext())) {
    function->getNameForDiagnostic(out, policy, true);
    out << '(';
    llvm::interleaveComma(function->parameters(), out,
                          [&](const ParmVarDecl* each) { each->getType().print(out, policy); });
    out << ")::";
  }
  variable.getNameForDiagnostic(out, policy, true);
  return name;
}

std::set<std::string> variablesSetByHost(ASTContext& ast, const ParseLog& log) {
  Finder finder(log);
  finder.search(*ast.getTranslationUnitDecl());
  return std::move(finder.found);
}

} // namespace tilescope::frontend
