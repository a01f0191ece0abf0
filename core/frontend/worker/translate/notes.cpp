// What the source tells a reader and the IR does not: the names of its constants, and its functions.
#include "core/frontend/worker/translate/translator.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

namespace tilescope::frontend {
namespace {

using namespace clang;

/// The outermost macro without parameters that stands for just this expression.
StringRef macroFor(const Expr& expression, const ASTContext& ast) {
  const SourceManager& sources = ast.getSourceManager();
  StringRef name;
  SourceLocation first = expression.getBeginLoc(), last = expression.getEndLoc();
  while (first.isMacroID() && last.isMacroID() && sources.getFileID(first) == sources.getFileID(last)) {
    const SrcMgr::ExpansionInfo& expansion = sources.getSLocEntry(sources.getFileID(first)).getExpansion();
    if (expansion.isMacroArgExpansion()) {
      first = sources.getImmediateSpellingLoc(first);
      last = sources.getImmediateSpellingLoc(last);
      continue;
    }
    const auto length = Lexer::MeasureTokenLength(sources.getSpellingLoc(last), sources, ast.getLangOpts());
    if (expansion.isFunctionMacroExpansion() || !sources.isAtStartOfImmediateMacroExpansion(first) ||
        !sources.isAtEndOfImmediateMacroExpansion(last.getLocWithOffset(static_cast<int>(length))))
      break;
    name = Lexer::getImmediateMacroName(first, sources, ast.getLangOpts());
    first = last = expansion.getExpansionLocStart();
  }
  return name;
}

/// The declaration that an expression names, if its value cannot change.
const NamedDecl* constantNamedBy(const Expr* expression) {
  if (const auto* argument = dyn_cast<SubstNonTypeTemplateParmExpr>(expression)) return argument->getParameter();
  const auto* name = dyn_cast<DeclRefExpr>(expression);
  if (name == nullptr || isa<ParmVarDecl>(name->getDecl())) return nullptr;
  return isa<EnumConstantDecl>(name->getDecl()) || name->getType().isConstQualified() ? name->getDecl() : nullptr;
}

} // namespace

void Translator::noteSpelling(const Expr* expression, ValueId value) {
  for (bool isNegated = false; frame().namesValues;) {
    const NamedDecl* declaration = constantNamedBy(expression);
    StringRef name = macroFor(*expression, ast_);
    if (name.empty() && declaration != nullptr && declaration->getIdentifier() != nullptr)
      name = declaration->getName();
    // A trait's `value` says nothing without its class.
    if (name.starts_with("__") || name == "value") return;
    if (!name.empty()) return writer_.notes.noteSpelling(value, name.str(), isNegated);
    const auto* sign = dyn_cast<UnaryOperator>(expression);
    if (sign != nullptr && sign->getOpcode() == UO_Minus)
      isNegated = !isNegated;
    else if (!isa<ParenExpr, ImplicitCastExpr, ConstantExpr>(expression))
      return;
    expression = llvm::cast<Expr>(*expression->child_begin());
  }
}

std::optional<ValueId> Translator::numberIn(const Pointer& place, QualType type) {
  if (place.base != Pointer::Base::Object || place.index != noValue || place.bitCount > 0) return std::nullopt;
  // The narrow floats are structs.
  const bool isSmallStruct = type->isRecordType() && !type->isIncompleteType() && types_.sizeOf(type) <= 2;
  if (!type->isRealType() && !isSmallStruct) return std::nullopt;
  const Layout& layout = types_.layoutOf(type);
  if (layout.leaves.size() != 1 || layout.leaves.front().isPointer()) return std::nullopt;
  return std::get<ValueId>(load(place, type).at(0));
}

std::optional<NoteTaker::Call> Translator::callToNote(const Frame& callee) {
  const FunctionDecl& function = *callee.function;
  if (!callee.namesValues || function.getIdentifier() == nullptr || function.param_empty() ||
      (isa<CXXMethodDecl>(function) && !function.isStatic()))
    return std::nullopt;
  NoteTaker::Call call{{function.getName().str(), context_.sources.range(function.getSourceRange())}, callee.inlinedAt};
  if (writer_.notes.hasCallOf(call.function.range)) return std::nullopt;
  for (const ParmVarDecl* parameter : function.parameters()) {
    const QualType type = parameter->getType().getNonReferenceType();
    const bool mayWrite = parameter->getType()->isReferenceType() && !type.isConstQualified();
    const auto argument = mayWrite ? std::nullopt : numberIn(callee.places.at(parameter), type);
    if (!argument) return std::nullopt;
    call.function.parameters.push_back(parameter->getName().str());
    call.arguments.push_back(*argument);
  }
  return call;
}

void Translator::runAndNote(Frame callee) {
  std::optional<NoteTaker::Call> call = callToNote(callee);
  const Pointer place = callee.result;
  const QualType type = callee.resultType;
  const bool namesValues = callee.namesValues;
  const auto firstValue = static_cast<ValueId>(writer_.body().values.size());
  runBody(std::move(callee));
  const auto result = namesValues ? numberIn(place, type) : std::nullopt;
  if (!result || *result < firstValue) return;
  writer_.allowRenaming(*result);
  if (!call) return;
  call->result = *result;
  writer_.notes.noteCall(std::move(*call));
}

} // namespace tilescope::frontend
