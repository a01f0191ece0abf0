#include "core/frontend/worker/c_types.h"

#include <clang/AST/Expr.h>

namespace tilescope::frontend {
namespace {

using namespace clang;

bool isIntOnlyInC(const Expr* expression, const ASTContext& ast) {
  expression = expression->IgnoreParenLValueCasts();
  if (const auto* operation = dyn_cast<BinaryOperator>(expression)) {
    if (operation->isCommaOp()) return isIntOnlyInC(operation->getRHS(), ast);
    return !operation->isAssignmentOp() && operation->getType()->isBooleanType();
  }
  if (const auto* operation = dyn_cast<UnaryOperator>(expression))
    return operation->getOpcode() == UO_LNot && operation->getType()->isBooleanType();
  return isa<CharacterLiteral, ConditionalOperator>(expression) && ast.isPromotableIntegerType(expression->getType());
}

void correct(Stmt* statement, ASTContext& ast) {
  if (statement == nullptr) return;
  if (auto* size = dyn_cast<UnaryExprOrTypeTraitExpr>(statement);
      size != nullptr && !size->isArgumentType() && isIntOnlyInC(size->getArgumentExpr(), ast))
    size->setArgument(ast.getTrivialTypeSourceInfo(ast.IntTy, size->getBeginLoc()));
  if (auto* conversion = dyn_cast<CastExpr>(statement); conversion != nullptr &&
                                                        conversion->getCastKind() == CK_BooleanToSignedIntegral &&
                                                        isIntOnlyInC(conversion->getSubExpr(), ast))
    conversion->setCastKind(CK_IntegralCast);
  for (Stmt* child : statement->children()) correct(child, ast);
}

} // namespace

void applyTypesOfC(ASTContext& ast) {
  for (const Decl* declaration : ast.getTranslationUnitDecl()->noload_decls())
    if (const auto* function = dyn_cast<FunctionDecl>(declaration);
        function != nullptr && !function->isFromASTFile() && function->doesThisDeclarationHaveABody())
      correct(function->getBody(), ast);
}

} // namespace tilescope::frontend
