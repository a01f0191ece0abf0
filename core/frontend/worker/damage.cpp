#include "core/frontend/worker/damage.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>

namespace tilescope::frontend {
namespace {

using namespace clang;

/// A dash or a quotation mark on the line that a word processor or a web page has made curly or long; else empty.
StringRef typographicSign(const SourceManager& manager, SourceLocation location) {
  const auto [file, offset] = manager.getDecomposedSpellingLoc(location);
  const StringRef text = manager.getBufferDataOrNone(file).value_or("");
  const StringRef line = text.slice(text.rfind('\n', offset) + 1, text.find('\n', offset));
  for (const StringRef sign : {"–", "—", "−", "“", "”", "‘", "’", "×", "；", "，", "（", "）"})
    if (line.contains(sign)) return sign;
  return {};
}

/// Whether a name that Clang did not find belongs to CUDA or its libraries, so that the code is not at fault.
bool isLibraryName(const ParseLog::Error& error) {
  const StringRef name = error.unknownName;
  const auto startsName = [&](StringRef start) { return name.starts_with(start); };
  const auto isScope = [&](StringRef scope) { return StringRef(error.message).contains("namespace '" + scope.str()); };
  return !name.empty() && (llvm::is_contained({"cub", "cuda", "cute", "cutlass", "nvcuda", "thrust", "wmma"}, name) ||
                           llvm::any_of(std::array{"__", "cublas", "cufft", "curand", "cuda", "cuC", "cuDoubleC",
                                                   "cuFloatC", "make_cu", "tex", "surf"},
                                        startsName) ||
                           llvm::any_of(std::array{"std", "cooperative_groups", "cub", "cuda", "nvcuda"}, isScope));
}

} // namespace

Damage::Damage(const ASTContext& ast, const ParseLog& log, SourceMap& sources)
    : ast_(ast), log_(log), sources_(sources) {
  for (const ParseLog::Error& error : log.errors)
    if (error.location.isValid()) errors_.push_back(&error);
  llvm::sort(errors_, [&](const auto* left, const auto* right) {
    return left->location == right->location ? left < right : isBefore(left->location, right->location);
  });
  for (const ParseLog::KernelText& kernel : log.kernels)
    for (const ParseLog::Error* error : errorsWithin(kernel.range))
      if (!error->isPastLimit) kernelErrors_.insert(error);
  if (!errors_.empty()) findSuspects();
}

bool Damage::isBefore(SourceLocation left, SourceLocation right) const {
  return ast_.getSourceManager().isBeforeInTranslationUnit(left, right);
}

template <class T, class Locate>
std::span<const T> Damage::within(const std::vector<T>& sorted, clang::SourceRange range, Locate locate) const {
  if (range.isInvalid()) return {};
  const auto isEarlier = [&](const T& item) { return isBefore(locate(item), range.getBegin()); };
  const auto isNotLater = [&](const T& item) { return !isBefore(range.getEnd(), locate(item)); };
  const auto first = llvm::partition_point(sorted, isEarlier);
  return {first, std::partition_point(first, sorted.end(), isNotLater)};
}

std::span<const ParseLog::Error* const> Damage::errorsWithin(clang::SourceRange range) const {
  return within(errors_, range, [](const ParseLog::Error* error) { return error->location; });
}

std::span<const Damage::Suspect> Damage::suspectsWithin(clang::SourceRange range) const {
  return within(suspects_, range, [](const Suspect& suspect) { return suspect.location; });
}

clang::SourceRange Damage::textOf(const Decl& declaration) const {
  if (const auto* function = dyn_cast<FunctionDecl>(&declaration))
    if (const FunctionDecl* pattern = function->getTemplateInstantiationPattern()) {
      const Decl* withHead = pattern->getDescribedFunctionTemplate();
      return (withHead != nullptr ? withHead : pattern)->getSourceRange();
    }
  clang::SourceRange range = declaration.getSourceRange();
  // Clang drops an initialiser that it cannot read, and the declaration then ends too early.
  if (isa<VarDecl, TypedefNameDecl>(declaration)) range.setEnd(statementEnd(range.getEnd()));
  return range;
}

const ParseLog::Error* Damage::launchWithin(clang::SourceRange range) const {
  const auto errors = errorsWithin(range);
  const auto found = std::ranges::find(errors, deviceLaunch, &ParseLog::Error::unsupported);
  return found == errors.end() ? nullptr : *found;
}

const ParseLog::Error* Damage::errorIn(const Decl& declaration) const {
  const auto* record = dyn_cast<CXXRecordDecl>(&declaration);
  for (const ParseLog::Error* error : errorsWithin(textOf(declaration))) {
    const auto isInMethod = [&](const Decl* member) {
      return member->getAsFunction() != nullptr && llvm::is_contained(errorsWithin(member->getSourceRange()), error);
    };
    const auto isInstantiated = [&](const Decl* entity) {
      const auto* scope = dyn_cast_or_null<DeclContext>(entity);
      return entity != nullptr && (entity->getCanonicalDecl() == declaration.getCanonicalDecl() ||
                                   (scope != nullptr && scope->Encloses(declaration.getDeclContext())));
    };
    if (error->unsupported == deviceLaunch && isa<FunctionDecl>(declaration)) continue;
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

void Damage::findBroken(const DeclContext& scope) {
  for (const Decl* member : scope.noload_decls()) {
    const auto* pattern = dyn_cast<TemplateDecl>(member);
    const Decl* inner =
        pattern != nullptr && pattern->getTemplatedDecl() != nullptr ? pattern->getTemplatedDecl() : member;
    const auto* named = dyn_cast<NamedDecl>(member);
    if (named != nullptr && !isa<NamespaceDecl>(named) &&
        (member->isInvalidDecl() || inner->isInvalidDecl() || errorIn(*inner) != nullptr))
      broken_[named->getDeclName()].push_back(named);
    if (isa<NamespaceDecl, LinkageSpecDecl, TagDecl>(inner)) findBroken(*cast<DeclContext>(inner));
  }
}

void Damage::findSuspects() {
  findBroken(*ast_.getTranslationUnitDecl());
  for (const ParseLog::Error* error : errors_)
    for (const Decl* entity : error->instantiating)
      if (const auto* named = dyn_cast_or_null<NamedDecl>(entity)) broken_[named->getDeclName()].push_back(named);
  for (const ParseLog::Word& word : log_.words)
    if (const auto found = broken_.find(word.name); found != broken_.end())
      suspects_.push_back({word.location, found->second.front()});
}

std::optional<Diagnostic> Damage::instantiationWarning(const FunctionDecl& kernel) {
  const TemplateArgumentList* arguments = kernel.getTemplateSpecializationArgs();
  const auto isInt = [&](const TemplateArgument& argument) {
    return argument.getKind() == TemplateArgument::Type && ast_.hasSameType(argument.getAsType(), ast_.IntTy);
  };
  const auto unknown = llvm::find_if(suspects_, [](const Suspect& suspect) {
    return isa<TypedefNameDecl>(suspect.declaration) && suspect.location != suspect.declaration->getLocation();
  });
  if (arguments == nullptr || llvm::none_of(arguments->asArray(), isInt) || unknown == suspects_.end())
    return std::nullopt;
  return Diagnostic{"W100", sources_.range(unknown->declaration->getLocation()),
                    "the type '" + unknown->declaration->getNameAsString() +
                        "' is not defined and was treated as int, so '" + kernel.getNameAsString() +
                        "' may have been instantiated for the wrong type",
                    "If the type comes from a header that was not found, add its folder with -I. Otherwise give the "
                    "template arguments with --kernel."};
}

Diagnostic Damage::describe(const ParseLog::Error& error, const NamedDecl* culprit, SourceRange use) {
  kernelErrors_.insert(&error);
  const SourceRange range = sources_.range(error.location);
  Diagnostic diagnostic{error.isPastLimit ? "E105" : "E103", range, error.message, "Fix this compile error."};
  if (isLibraryName(error)) {
    diagnostic = {"E102", range, "'" + error.unknownName + "' is not supported",
                  "Only part of CUDA's libraries can be converted. Rewrite this code without it."};
  } else if (!error.unsupported.empty()) {
    diagnostic = {"E102", range, error.unsupported + " cannot be converted",
                  "Rewrite this part of the kernel without it."};
  } else if (const StringRef sign = typographicSign(ast_.getSourceManager(), error.location); !sign.empty()) {
    diagnostic.workaround =
        "This line contains the typographic character " + sign.str() + ". Replace it with its ASCII equivalent.";
  } else if (const StringRef name = error.unknownName;
             log_.missingIncludes.empty() && !name.empty() && name.upper() == name) {
    diagnostic.workaround =
        "If your build or host program defines it as a macro, pass it with -D " + name.str() + "=VALUE.";
  } else if (!log_.missingIncludes.empty()) {
    diagnostic.workaround = "If this code needs '" + log_.missingIncludes.front().name +
                            "' or another header that was not found, add the header's folder with -I.";
  }
  if (culprit == nullptr && range.file == 0 && range.line > 0) return diagnostic;

  diagnostic.range = use;
  if (culprit != nullptr)
    diagnostic.message = "'" + culprit->getNameAsString() + "' cannot be used: " + diagnostic.message;
  if (range.line > 0)
    diagnostic.message += " (" + sources_.files()[range.file] + ":" + std::to_string(range.line) + ")";
  return diagnostic;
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
    return {"E101", name, "'" + text.name + "' is not a function at namespace scope",
            "Move the kernel out of its class."};
  return {"E101", name,
          "'" + text.name + "' could not be parsed because of an earlier error on line " +
              std::to_string(sources_.range(earlier.back()->location).line) + ": " + earlier.back()->message,
          "Fix the error that comes before this kernel."};
}

Diagnostic Damage::explainRejection(const ParseLog::Error& error, SourceRange kernel) {
  Diagnostic diagnostic = describe(error, nullptr, kernel);
  diagnostic.workaround =
      "The file does not compile with the current macros. Pass the same -D and -U options as its build does.";
  return diagnostic;
}

} // namespace tilescope::frontend
