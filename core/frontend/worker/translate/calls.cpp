// Calls are inlined, except those of the prelude's intrinsics and pure functions.
#include "core/frontend/worker/translate/translator.h"

#include "core/frontend/worker/ssa/failures.h"

#include <clang/AST/Attr.h>

namespace tilescope::frontend {
namespace {

using namespace clang;

constexpr size_t maxCallDepth = 256;

bool holdsReturn(const Stmt* statement) {
  return statement != nullptr && !isa<Expr>(statement) &&
         (isa<ReturnStmt>(statement) || llvm::any_of(statement->children(), holdsReturn));
}

bool lacksResult(const FunctionDecl& function) {
  return !function.getReturnType()->isVoidType() && function.hasBody() && !holdsReturn(function.getBody());
}

/// A function such as `expf`. Intrinsics such as `__fdiv_rn` have an accuracy of their own, whatever the build's flags.
bool isLibraryMaths(const FunctionDecl& function) {
  return function.getReturnType()->isSpecificBuiltinType(BuiltinType::Float) && function.getIdentifier() != nullptr &&
         !function.getName().starts_with("__") && !function.isDefined() && annotation(function, "op:").has_value();
}

/// In `sum = warpSum(sum)`, a parameter that the function updates and returns stands for the caller's variable.
StringRef nameOfParameter(const ParmVarDecl& parameter, const FunctionDecl& function, const Expr& argument) {
  const auto variableIn = [](const Expr* expression) -> const ValueDecl* {
    const auto* name = expression != nullptr ? dyn_cast<DeclRefExpr>(expression->IgnoreParenImpCasts()) : nullptr;
    return name != nullptr && name->getDecl()->getIdentifier() != nullptr ? name->getDecl() : nullptr;
  };
  const auto* body = dyn_cast<CompoundStmt>(function.getBody());
  const auto* exit = body != nullptr ? dyn_cast_or_null<ReturnStmt>(body->body_back()) : nullptr;
  const ValueDecl* passed = variableIn(&argument);
  const bool isReturned = exit != nullptr && variableIn(exit->getRetValue()) == &parameter;
  return isReturned && passed != nullptr ? passed->getName() : parameter.getName();
}

} // namespace

Pointer Translator::pointerTo(const FunctionDecl& function) {
  const FunctionDecl* first = function.getCanonicalDecl();
  if (!llvm::is_contained(pointedFunctions_, first)) pointedFunctions_.push_back(first);
  return {Pointer::Base::Function, static_cast<int>(llvm::find(pointedFunctions_, first) - pointedFunctions_.begin())};
}

void Translator::requireKnownCallees() {
  if (!calleesAtFirstChoice_ || *calleesAtFirstChoice_ == pointedFunctions_.size()) return;
  throw Retry{&SiteNeeds::callees, pointedFunctions_.back()};
}

/// A pointer that is chosen at run time becomes a branch for each function of its type whose address is taken.
void Translator::callThroughPointer(const Pointer& target, QualType type, const CallExpr& call) {
  const bool isDiscarded = &call == discarded_;
  const QualType pointerType = call.getCallee()->getType();
  const Pointer callee =
      context_.refusal || !pointerType->isFunctionPointerType() ? Pointer{} : pointer(call.getCallee());
  requireKnownBase(callee);
  if (callee.base == Pointer::Base::Function)
    return callFunction(target, type, call, *pointedFunctions_[callee.id], isDiscarded);
  if (callee.base != Pointer::Base::Chosen)
    return store(
        target, type,
        refuseAndGoOn("this call goes through a function pointer whose target is only known at run time",
                      "Make the function a template argument, or call each candidate directly in its own branch.", type,
                      {call.getArgs(), call.getNumArgs()}));
  memory_.choices().callThrough(callee.id);
  if (!calleesAtFirstChoice_) calleesAtFirstChoice_ = pointedFunctions_.size();
  for (const FunctionDecl* candidate : std::vector(pointedFunctions_)) {
    if (!ast_.hasSameFunctionTypeIgnoringExceptionSpec(candidate->getType(), pointerType->getPointeeType())) continue;
    const ValueId isThis = writer_.apply(Opcode::Eq, {callee.which, memory_.choices().whichOf(pointerTo(*candidate))});
    variables_.branch(
        isThis, [&] { callFunction(target, type, call, *candidate, isDiscarded); }, [] {}, flattenStatements());
  }
}

Data Translator::callResult(QualType type, const CallExpr& call) {
  const FunctionDecl* direct = call.getDirectCallee();
  if (direct != nullptr && direct->isConstexpr())
    if (const auto known = call.isPRValue() ? constant(&call) : std::nullopt) return {*known};
  const Pointer result = allocate(type, &call);
  this->call(result, type, call);
  return load(result, type);
}

void Translator::call(const Pointer& target, QualType type, const CallExpr& call) {
  if (isa<CUDAKernelCallExpr>(call)) refuseConstruct(call);
  if (frame().tailCalls.contains(&call)) return makeTailCall(call);
  const FunctionDecl* direct = call.getDirectCallee();
  if (direct == nullptr) return callThroughPointer(target, type, call);
  callFunction(target, type, call, *direct, &call == discarded_);
}

void Translator::callFunction(const Pointer& target, QualType type, const CallExpr& call, const FunctionDecl& callee,
                              bool isDiscarded) {
  llvm::ArrayRef<const Expr*> arguments(call.getArgs(), call.getNumArgs());
  if (const auto result = builtin(call, callee)) return store(target, type, *result);

  const auto* method = dyn_cast<CXXMethodDecl>(&callee);
  const Expr* object = nullptr;
  if (const auto* selected = dyn_cast<MemberExpr>(call.getCallee()->IgnoreParenImpCasts()); selected && method)
    object = selected->getBase();
  if (method != nullptr && isa<CXXOperatorCallExpr>(call)) {
    object = arguments.front();
    arguments = arguments.drop_front();
  }
  const auto self = [&] {
    if (object == nullptr) return Pointer{};
    return object->getType()->isPointerType() ? pointer(object) : place(object);
  };

  if (method != nullptr && method->isVirtual())
    writer_.refuse("virtual functions are not supported", "Use a template or a switch statement instead.");
  if (method != nullptr && method->isTrivial() && method->getOverloadedOperator() == OO_Equal) {
    const Data data = read(arguments.front());
    const Pointer assigned = self();
    store(assigned, ast_.getRecordType(method->getParent()), data);
    return store(target, type, type->isReferenceType() ? Data{assigned} : data);
  }
  const auto* written = dyn_cast<CXXOperatorCallExpr>(&call);
  invoke(callee, {self, arguments, written != nullptr && written->isAssignmentOp()}, target, type);
  if (isLibraryMaths(callee)) obeyFastMaths(call.getFPFeatures(), std::get<ValueId>(load(target, type).at(0)));
  if (!isDiscarded && lacksResult(callee)) {
    const At at(*this, callee.getBody()->getEndLoc());
    writer_.builder().append(unreachableMark("'" + callee.getNameAsString() + "' ends without returning a value"));
  }
}

void Translator::invoke(const FunctionDecl& callee, const Operands& operands, const Pointer& result, QualType type) {
  const llvm::ArrayRef<const Expr*> arguments = operands.arguments;
  const std::string name = callee.getNameAsString();
  if (const auto text = annotation(callee, "refuse:")) {
    const size_t split = text->find('|');
    return store(result, type,
                 refuseAndGoOn("the call to '" + name + "' cannot be converted: " + std::string(text->substr(0, split)),
                               std::string(text->substr(split + 1)), type, arguments));
  }
  if (const auto function = annotation(callee, "c:")) return store(result, type, libraryCall(*function, arguments));
  const FunctionDecl* definition = callee.getDefinition();
  // The user may define what the prelude only declares, and then that is what runs.
  if (const auto opName = annotation(callee, "op:"); opName && definition == nullptr)
    return store(result, type, intrinsic(callee, *opName, operands.self(), arguments));
  if (annotation(callee, "pure")) {
    simt::Op op{.code = Opcode::Call};
    for (const Expr* argument : arguments) op.operands.push_back(number(argument));
    op.target = pureFunction(*definition);
    return store(result, type, {writer_.builder().append(std::move(op), types_.leafOf(type).type)});
  }

  context_.inspect(definition != nullptr ? *definition : callee, writer_.origin);
  if (definition == nullptr || definition->getBody() == nullptr)
    writer_.refuse("'" + name + "' is declared, but its definition is not in this file or its includes",
                   "Include the file that defines it.");
  if (definition->isVariadic() || isa<CXXDestructorDecl>(definition) || arguments.size() != definition->getNumParams())
    writer_.refuse("the way that '" + name + "' is called here is not supported",
                   "Call a function that takes a fixed list of ordinary parameters.");
  if (std::ranges::count(frames_, definition, &Frame::function) != 0)
    return store(result, type,
                 refuseAndGoOn("'" + name + "' is recursive, and cuTile does not support recursion",
                               "Rewrite it as a loop, or so that the call is the last thing that it does.", type));
  if (frames_.size() > maxCallDepth)
    throw Refusal({"E105", userRange(writer_.origin),
                   "function calls are nested more than " + std::to_string(maxCallDepth) + " levels deep",
                   "Rewrite the chain of calls as a loop."});

  Frame inlined{.function = definition, .inlinedAt = writer_.origin.inlinedAt, .result = result, .resultType = type};
  inlined.inlinedAt.insert(inlined.inlinedAt.begin(), writer_.origin.range);
  inlined.namesValues = !context_.sources.isInPrelude(definition->getLocation());
  inlined.firstObject = static_cast<int>(objectSites_.size());
  inlined.firstBuffer = static_cast<int>(context_.kernel.buffers.size());
  if (!operands.isAssignment) inlined.self = operands.self();
  for (size_t step = 0; step < arguments.size(); ++step) {
    const size_t at = operands.isAssignment ? arguments.size() - 1 - step : step;
    const ParmVarDecl& parameter = *definition->getParamDecl(at);
    const StringRef held = nameOfParameter(parameter, *definition, *arguments[at]);
    inlined.places[&parameter] = bind(parameter, arguments[at], inlined.namesValues ? held : "");
  }
  if (operands.isAssignment) inlined.self = operands.self();
  runAndNote(std::move(inlined));
}

void Translator::runBody(Frame callee) {
  frames_.push_back(std::move(callee));
  loopOverTailCalls([&] {
    inScope(Scope::Kind::Return, [&] {
      if (const auto* constructor = dyn_cast<CXXConstructorDecl>(frame().function)) initialiseMembers(*constructor);
      statement(frame().function->getBody());
    });
  });
  frames_.pop_back();
}

} // namespace tilescope::frontend
