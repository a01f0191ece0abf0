#include "core/frontend/worker/damage.h"

#include <clang/AST/RecursiveASTVisitor.h>

namespace tilescope::frontend {

using namespace clang;

/// Follows the names in a declaration to their own declarations, and throws at the first damaged one.
class Damage::Walker : public RecursiveASTVisitor<Walker> {
public:
  Walker(Damage& damage, Reach& reach, SourceRange use) : damage_(damage), reach_(reach), use_(use) {}

  void enter(const Decl* declaration, bool isOutermost = false) {
    if (declaration == nullptr || declaration->getLocation().isInvalid() ||
        (damage_.sources_.isInPrelude(declaration->getLocation()) && !isOutermost) ||
        !reach_.insert(declaration).second)
      return;
    check(*declaration, isOutermost);
    if (const auto* record = dyn_cast<CXXRecordDecl>(declaration); record != nullptr && record->hasDefinition()) {
      for (const CXXBaseSpecifier& base : record->bases()) TraverseTypeLoc(base.getTypeSourceInfo()->getTypeLoc());
      for (FieldDecl* field : record->fields()) TraverseDecl(field);
    } else if (const auto* function = dyn_cast<FunctionDecl>(declaration)) {
      if (const TypeSourceInfo* signature = function->getTypeSourceInfo()) TraverseTypeLoc(signature->getTypeLoc());
      if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function))
        for (const CXXCtorInitializer* part : constructor->inits()) {
          seen_.insert(part->getSourceLocation());
          TraverseStmt(part->getInit());
        }
      TraverseStmt(function->getBody());
    } else {
      TraverseDecl(const_cast<Decl*>(declaration));
    }
    if (!isa<CXXRecordDecl>(declaration)) checkLostWords(*declaration);
  }

  bool VisitNamedDecl(NamedDecl* declared) {
    seen_.insert(declared->getLocation());
    if (declared->isInvalidDecl()) invalidLocal_ = declared;
    return true;
  }
  bool VisitDeclRefExpr(DeclRefExpr* name) { return follow(name->getDecl(), name->getLocation()); }
  bool VisitMemberExpr(MemberExpr* name) { return follow(name->getMemberDecl(), name->getMemberLoc()); }
  bool VisitCXXConstructExpr(CXXConstructExpr* call) { return follow(call->getConstructor(), call->getLocation()); }
  bool VisitCXXDefaultArgExpr(CXXDefaultArgExpr* argument) { return TraverseStmt(argument->getExpr()); }
  bool VisitTypedefTypeLoc(TypedefTypeLoc type) { return follow(type.getTypedefNameDecl(), type.getNameLoc()); }
  bool VisitUsingTypeLoc(UsingTypeLoc type) { return follow(type.getFoundDecl()->getTargetDecl(), type.getNameLoc()); }
  bool VisitTypeLoc(TypeLoc type) { return follow(type.getType()->getAsTagDecl(), type.getBeginLoc()); }
  bool VisitTemplateSpecializationTypeLoc(TemplateSpecializationTypeLoc type) {
    auto* alias = dyn_cast_or_null<TypeAliasTemplateDecl>(type.getTypePtr()->getTemplateName().getAsTemplateDecl());
    return follow(alias, type.getTemplateNameLoc());
  }
  bool VisitRecoveryExpr(RecoveryExpr* broken) {
    if (damage_.launchWithin(broken->getSourceRange()) == nullptr) brokenExpression_ = broken;
    return true;
  }

private:
  SourceRange locate(clang::SourceRange range) {
    const SourceRange mapped = damage_.sources_.range(range);
    return mapped.file == 0 && mapped.line > 0 && depth_ == 0 ? mapped : use_;
  }

  bool follow(const NamedDecl* named, SourceLocation where) {
    if (named != nullptr) seen_.insert(where);
    if (named == nullptr || reach_.contains(named)) return true;
    if (const auto* variable = dyn_cast<VarDecl>(named); variable != nullptr && variable->isLocalVarDeclOrParm())
      return true;
    const SourceRange outer = std::exchange(use_, locate(where));
    ++depth_;
    if (const auto* function = dyn_cast<FunctionDecl>(named)) {
      checkOverloads(*function);
      if (function->isConstexpr()) enter(function->getDefinition());
    } else if (const auto* variable = dyn_cast<VarDecl>(named)) {
      for (const VarDecl* other : variable->redecls()) enter(other);
    } else if (isa<EnumConstantDecl, FieldDecl>(named)) {
      enter(cast<Decl>(named->getDeclContext()));
    } else {
      if (const auto* alias = dyn_cast<TypedefNameDecl>(named)) checkRedefinitions(*alias);
      enter(named);
    }
    --depth_;
    use_ = outer;
    return true;
  }

  /// Code that names a broken declaration may vanish from the tree without an error of its own. Its words remain.
  void checkLostWords(const Decl& declaration) {
    seen_.insert(declaration.getLocation());
    for (const Suspect& suspect : damage_.suspectsWithin(damage_.textOf(declaration))) {
      if (seen_.contains(suspect.location)) continue;
      use_ = locate(suspect.location);
      check(*suspect.declaration, false);
      refuse(use_, "'" + suspect.declaration->getNameAsString() + "'");
    }
    if (invalidLocal_ != nullptr)
      refuse(locate(invalidLocal_->getLocation()), "'" + invalidLocal_->getNameAsString() + "'");
    if (brokenExpression_ != nullptr) refuse(locate(brokenExpression_->getSourceRange()), "this expression");
  }

  [[noreturn]] static void refuse(SourceRange where, const std::string& subject) {
    throw Refusal({"E103", where, subject + " depends on code that has compile errors",
                   "Fix the other errors in this file. If a header was not found, add its folder with -I."});
  }

  /// A broken overload takes no part in resolution, so the call may have gone to the wrong one.
  void checkOverloads(const FunctionDecl& chosen) {
    for (const NamedDecl* rival : damage_.broken_.lookup(chosen.getDeclName())) {
      const FunctionDecl* function = rival->getAsFunction();
      const DeclContext* scope = rival->getDeclContext();
      if (function != nullptr && (rival->isInvalidDecl() || function->isInvalidDecl()) &&
          (function->hasAttr<CUDADeviceAttr>() || function->isConstexpr() || !damage_.ast_.getLangOpts().CUDA) &&
          (!scope->isRecord() || scope->Equals(chosen.getDeclContext())))
        check(*function, false);
    }
  }

  /// A file may define `uint64_t` and its kin itself. Clang then keeps the prelude's, which is right only if they
  /// agree.
  void checkRedefinitions(const TypedefNameDecl& kept) {
    const QualType type = kept.getUnderlyingType();
    for (const NamedDecl* rival : damage_.broken_.lookup(kept.getDeclName())) {
      const auto* alias = dyn_cast<TypedefNameDecl>(rival);
      if (alias == nullptr || !alias->getDeclContext()->Equals(kept.getDeclContext())) continue;
      const QualType other = alias->getUnderlyingType();
      const bool agree = type->isIntegerType() && other->isIntegerType() &&
                         type->isSignedIntegerType() == other->isSignedIntegerType() &&
                         damage_.ast_.getTypeSize(type) == damage_.ast_.getTypeSize(other);
      if (!agree) check(*alias, false);
    }
  }

  void check(const Decl& declaration, bool isOutermost) {
    const auto* named = dyn_cast<NamedDecl>(&declaration);
    const ParseLog::Error* error = damage_.errorIn(declaration);
    if (error != nullptr) throw Refusal(damage_.describe(*error, isOutermost ? nullptr : named, use_));
    if (declaration.isInvalidDecl()) refuse(use_, named != nullptr ? "'" + named->getNameAsString() + "'" : "this");
  }

  Damage& damage_;
  Reach& reach_;
  SourceRange use_; ///< Where the user's own code leads to what is being walked.
  int depth_ = 0;
  llvm::DenseSet<SourceLocation> seen_; ///< The names that the tree accounts for.
  const NamedDecl* invalidLocal_ = nullptr;
  const Expr* brokenExpression_ = nullptr;
};

std::optional<Diagnostic> Damage::inspect(const FunctionDecl& function, const Origin& call, Reach& reach) {
  if (errors_.empty() && !log_.conditionals.hasUncertainty()) return std::nullopt;
  const ParseLog::Error* launch = launchWithin(textOf(function));
  try {
    Walker(*this, reach, userRange(call)).enter(&function, true);
  } catch (const Refusal&) {
    // Fixing the other errors would not help.
    if (launch != nullptr) throw Refusal(describe(*launch, nullptr, userRange(call)));
    throw;
  }
  return launch != nullptr ? std::optional(describe(*launch, nullptr, userRange(call))) : std::nullopt;
}

} // namespace tilescope::frontend
