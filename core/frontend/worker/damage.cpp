#include "core/frontend/worker/damage.h"

#include <clang/AST/RecursiveASTVisitor.h>
#include <clang/Lex/Preprocessor.h>

namespace tilescope::frontend {
namespace {

using namespace clang;

/// Whether a name that Clang did not find belongs to CUDA or its libraries, so that the code is not at fault.
bool isLibraryName(const ParseLog::Error& error) {
  const StringRef name = error.unknownName;
  const auto startsName = [&](StringRef start) { return name.starts_with(start); };
  const auto isScope = [&](StringRef scope) { return StringRef(error.message).contains("namespace '" + scope.str()); };
  return !name.empty() &&
         (llvm::is_contained({"cub", "cuda", "cute", "cutlass", "nvcuda", "thrust", "wmma"}, name) ||
          llvm::any_of(std::array{"__", "curand", "cuda", "cuC", "cuDoubleC", "cuFloatC", "make_cu", "tex", "surf"},
                       startsName) ||
          llvm::any_of(std::array{"std", "cooperative_groups"}, isScope));
}

} // namespace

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
        for (const CXXCtorInitializer* part : constructor->inits()) TraverseStmt(part->getInit());
      TraverseStmt(function->getBody());
    } else {
      TraverseDecl(const_cast<Decl*>(declaration));
    }
  }

  bool VisitDeclRefExpr(DeclRefExpr* name) { return follow(name->getDecl(), name->getSourceRange()); }
  bool VisitMemberExpr(MemberExpr* name) { return follow(name->getMemberDecl(), name->getSourceRange()); }
  bool VisitCXXConstructExpr(CXXConstructExpr* call) { return follow(call->getConstructor(), call->getSourceRange()); }
  bool VisitCXXDefaultArgExpr(CXXDefaultArgExpr* argument) { return TraverseStmt(argument->getExpr()); }
  bool VisitTypedefTypeLoc(TypedefTypeLoc type) { return follow(type.getTypedefNameDecl(), type.getSourceRange()); }
  bool VisitUsingTypeLoc(UsingTypeLoc type) {
    return follow(type.getFoundDecl()->getTargetDecl(), type.getSourceRange());
  }
  bool VisitTypeLoc(TypeLoc type) { return follow(type.getType()->getAsTagDecl(), type.getSourceRange()); }
  bool VisitTemplateSpecializationTypeLoc(TemplateSpecializationTypeLoc type) {
    auto* alias = dyn_cast_or_null<TypeAliasTemplateDecl>(type.getTypePtr()->getTemplateName().getAsTemplateDecl());
    return follow(alias, type.getSourceRange());
  }
  bool VisitRecoveryExpr(RecoveryExpr* broken) {
    throw Refusal({"E103", locate(broken->getSourceRange()), "this expression depends on code that has errors",
                   "Mend the other errors in this file."});
  }

private:
  SourceRange locate(clang::SourceRange range) {
    const SourceRange mapped = damage_.sources_.range(range);
    return mapped.file == 0 && mapped.line > 0 && depth_ == 0 ? mapped : use_;
  }

  bool follow(const NamedDecl* named, clang::SourceRange where) {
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
      enter(named);
    }
    --depth_;
    use_ = outer;
    return true;
  }

  /// A broken overload takes no part in resolution, so the call may have gone to the wrong one.
  void checkOverloads(const FunctionDecl& chosen) {
    const DeclContext* global = damage_.ast_.getTranslationUnitDecl();
    for (const DeclContext* scope : {chosen.getDeclContext()->getRedeclContext(), global})
      for (const FunctionDecl* rival : damage_.brokenFunctions(*scope))
        if (rival->getDeclName() == chosen.getDeclName()) check(*rival, false);
  }

  void check(const Decl& declaration, bool isOutermost) {
    const auto* named = dyn_cast<NamedDecl>(&declaration);
    const ParseLog::Error* error = damage_.errorIn(declaration);
    if (error != nullptr) throw Refusal(damage_.describe(*error, isOutermost ? nullptr : named, use_));
    if (declaration.isInvalidDecl())
      throw Refusal(
          {"E103", use_,
           "'" + (named != nullptr ? named->getNameAsString() : "") + "' depends on a declaration that has errors",
           "Mend the other errors in this file, or name the folder of a missing include with -I."});
  }

  Damage& damage_;
  Reach& reach_;
  SourceRange use_; ///< Where the user's own code leads to what is being walked.
  int depth_ = 0;
};

Damage::Damage(const ASTContext& ast, const ParseLog& log, SourceMap& sources)
    : ast_(ast), log_(log), sources_(sources) {
  for (const ParseLog::Error& error : log.errors)
    if (error.location.isValid()) errors_.push_back(&error);
  llvm::sort(errors_, [&](const auto* left, const auto* right) {
    return left->location == right->location ? left < right : isBefore(left->location, right->location);
  });
}

bool Damage::isBefore(SourceLocation left, SourceLocation right) const {
  return ast_.getSourceManager().isBeforeInTranslationUnit(left, right);
}

std::span<const ParseLog::Error* const> Damage::errorsWithin(clang::SourceRange range) const {
  if (range.isInvalid()) return {};
  const auto first =
      llvm::partition_point(errors_, [&](const auto* error) { return isBefore(error->location, range.getBegin()); });
  return {first, std::partition_point(first, errors_.end(),
                                      [&](const auto* error) { return !isBefore(range.getEnd(), error->location); })};
}

const ParseLog::Error* Damage::errorIn(const Decl& declaration) const {
  clang::SourceRange range = declaration.getSourceRange();
  if (const auto* function = dyn_cast<FunctionDecl>(&declaration))
    if (const FunctionDecl* pattern = function->getTemplateInstantiationPattern()) range = pattern->getSourceRange();
  // Clang drops an initialiser that it cannot read, and the declaration then ends before its error.
  if (isa<VarDecl, TypedefNameDecl>(declaration)) range.setEnd(statementEnd(range.getEnd()));

  const auto* record = dyn_cast<CXXRecordDecl>(&declaration);
  for (const ParseLog::Error* error : errorsWithin(range)) {
    const auto isInMethod = [&](const Decl* member) {
      return member->getAsFunction() != nullptr && llvm::is_contained(errorsWithin(member->getSourceRange()), error);
    };
    const auto isInstantiated = [&](const Decl* entity) {
      const auto* scope = dyn_cast_or_null<DeclContext>(entity);
      return entity != nullptr && (entity->getCanonicalDecl() == declaration.getCanonicalDecl() ||
                                   (scope != nullptr && scope->Encloses(declaration.getDeclContext())));
    };
    if (!error->instantiating.empty() && llvm::none_of(error->instantiating, isInstantiated)) continue;
    if (record == nullptr || record->isInvalidDecl() || llvm::none_of(record->decls(), isInMethod)) return error;
  }
  return nullptr;
}

SourceLocation Damage::statementEnd(SourceLocation location) const {
  const SourceManager& manager = ast_.getSourceManager();
  if (location.isInvalid()) return location;
  const auto end = llvm::partition_point(log_.semicolons, [&](SourceLocation semicolon) {
    return manager.isBeforeInTranslationUnit(semicolon, location);
  });
  return end == log_.semicolons.end() ? location : *end;
}

const std::vector<const FunctionDecl*>& Damage::brokenFunctions(const DeclContext& scope) {
  const auto [found, isNew] = brokenFunctions_.try_emplace(scope.getPrimaryContext());
  const std::function<void(const DeclContext&)> search = [&](const DeclContext& part) {
    for (const Decl* member : part.decls()) {
      if (const auto* linkage = dyn_cast<LinkageSpecDecl>(member)) search(*linkage);
      const FunctionDecl* function = member->getAsFunction();
      if (function != nullptr && (member->isInvalidDecl() || function->isInvalidDecl()) &&
          (function->hasAttr<CUDADeviceAttr>() || function->isConstexpr()))
        found->second.push_back(function);
    }
  };
  llvm::SmallVector<DeclContext*> parts;
  if (isNew) const_cast<DeclContext*>(scope.getPrimaryContext())->collectAllContexts(parts);
  for (const DeclContext* part : parts) search(*part);
  return found->second;
}

Diagnostic Damage::describe(const ParseLog::Error& error, const NamedDecl* culprit, SourceRange use) {
  reported_.insert(&error);
  const SourceRange range = sources_.range(error.location);
  Diagnostic diagnostic{error.isPastLimit ? "E105" : "E103", range, error.message, "Mend the code here."};
  if (isLibraryName(error)) {
    diagnostic = {"E102", range, "'" + error.unknownName + "' is not supported", "Write this part in plain CUDA."};
  } else if (!error.unknownName.empty() && !log_.missingIncludes.empty()) {
    diagnostic.wayRound = "If it comes from '" + log_.missingIncludes.front().name +
                          "' or another include that was not found, name its folder with -I.";
  }
  if (culprit == nullptr && range.file == 0 && range.line > 0) return diagnostic;

  diagnostic.range = use;
  if (culprit != nullptr)
    diagnostic.message = "'" + culprit->getNameAsString() + "' cannot be used: " + diagnostic.message;
  if (range.line > 0)
    diagnostic.message += " (" + sources_.files()[range.file] + ":" + std::to_string(range.line) + ")";
  return diagnostic;
}

void Damage::inspect(const FunctionDecl& function, const Origin& call, Reach& reach) {
  if (!errors_.empty() || !log_.undefinedMacros.empty()) Walker(*this, reach, userRange(call)).enter(&function, true);
}

Diagnostic Damage::explainDropped(const ParseLog::KernelText& text) {
  const SourceRange name = sources_.range(text.nameLocation);
  if (const auto errors = errorsWithin(text.range); !errors.empty()) {
    Diagnostic diagnostic = describe(*errors.front(), nullptr, name);
    if (diagnostic.code == "E103") diagnostic.code = "E101";
    return diagnostic;
  }
  const auto earlier =
      errorsWithin({errors_.empty() ? SourceLocation() : errors_.front()->location, text.nameLocation});
  if (earlier.empty())
    return {"E101", name, "'" + text.name + "' is not a function at namespace scope", "Move it out of its class."};
  return {"E101", name,
          "'" + text.name + "' was lost after an error on line " +
              std::to_string(sources_.range(earlier.back()->location).line) + ": " + earlier.back()->message,
          "Mend the code before this kernel."};
}

std::vector<Diagnostic> Damage::macroWarnings(const Reach& reach, const Preprocessor& preprocessor) {
  std::vector<Diagnostic> warnings;
  std::set<std::string> names;
  for (const ParseLog::Mention& test : log_.undefinedMacros) {
    const auto overlaps = [&](const Decl* declaration) {
      const clang::SourceRange range = declaration->getSourceRange();
      return range.isValid() && !isBefore(range.getEnd(), test.range.getBegin()) &&
             !isBefore(test.range.getEnd(), range.getBegin());
    };
    // Reserved names are the compiler's, and a macro that the file goes on to define is a guard or a default.
    if (test.range.isInvalid() || test.name.starts_with('_') ||
        preprocessor.getIdentifierInfo(test.name)->hasMacroDefinition() || llvm::none_of(reach, overlaps) ||
        !names.insert(test.name).second)
      continue;
    warnings.push_back({"W100", sources_.range(test.range.getBegin()),
                        "'" + test.name + "' is taken as undefined, but an include that was not found may define it",
                        "Define it with -D, or name the include's folder with -I."});
  }
  return warnings;
}

} // namespace tilescope::frontend
