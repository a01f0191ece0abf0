#include "core/frontend/worker/host_values.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

namespace tilescope::frontend {
namespace {

using namespace clang;

bool isDim3(QualType type) {
  const CXXRecordDecl* record = type.isNull() ? nullptr : type->getAsCXXRecordDecl();
  return record != nullptr && record->getName() == "dim3";
}

/// A variable, or a component of a dim3 variable.
struct Slot {
  const VarDecl* variable = nullptr;
  unsigned component = 0;
};

Slot slotOf(const Expr* expression) {
  expression = expression->IgnoreParens();
  if (const auto* name = dyn_cast<DeclRefExpr>(expression)) return {dyn_cast<VarDecl>(name->getDecl())};
  if (const auto* member = dyn_cast<MemberExpr>(expression); member != nullptr && isDim3(member->getBase()->getType()))
    if (const auto* field = dyn_cast<FieldDecl>(member->getMemberDecl());
        field != nullptr && field->getFieldIndex() < 3)
      return {slotOf(member->getBase()).variable, field->getFieldIndex()};
  return {};
}

/// The target of an assignment, increment or decrement.
const Expr* assignedBy(const Stmt* statement) {
  if (const auto* operation = dyn_cast<BinaryOperator>(statement))
    return operation->isAssignmentOp() ? operation->getLHS() : nullptr;
  if (const auto* operation = dyn_cast<UnaryOperator>(statement))
    return operation->isIncrementDecrementOp() ? operation->getSubExpr() : nullptr;
  const auto* call = dyn_cast<CXXOperatorCallExpr>(statement);
  return call != nullptr && call->isAssignmentOp() ? call->getArg(0) : nullptr;
}

bool endsInJump(const Stmt* statement) {
  if (const auto* label = dyn_cast<SwitchCase>(statement)) return endsInJump(label->getSubStmt());
  if (const auto* block = dyn_cast<CompoundStmt>(statement))
    return !block->body_empty() && endsInJump(block->body_back());
  return isa<BreakStmt, ReturnStmt, ContinueStmt>(statement);
}

struct Changes {
  std::set<const VarDecl*> changed;
  std::set<const VarDecl*> escaped;

  explicit Changes(const Stmt* statement) { add(statement); }

  /// Every use of a variable is a read, an assignment or an escape.
  void add(const Stmt* statement) {
    if (statement == nullptr) return;
    if (const auto* conversion = dyn_cast<ImplicitCastExpr>(statement);
        conversion != nullptr && slotOf(conversion->getSubExpr()).variable != nullptr &&
        (conversion->getCastKind() == CK_LValueToRValue || conversion->getType().isConstQualified()))
      return;
    if (const auto* name = dyn_cast<DeclRefExpr>(statement))
      if (const VarDecl* variable = slotOf(name).variable;
          variable != nullptr && !variable->getType().isConstQualified())
        escaped.insert(variable);
    const Expr* target = assignedBy(statement);
    for (const Stmt* child : statement->children()) {
      if (const VarDecl* variable = child != nullptr && child == target ? slotOf(target).variable : nullptr)
        changed.insert(variable);
      else
        add(child);
    }
  }
};

} // namespace

void HostValues::run(const Stmt& body, const Visit& visit) {
  Changes changes(&body);
  changed_ = std::move(changes.changed);
  escaped_ = std::move(changes.escaped);
  statement(&body, visit);
}

void HostValues::forget(const Variables& variables) {
  for (const VarDecl* forgotten : variables) known_.erase(forgotten);
}

HostShape& HostValues::variable(const VarDecl& declaration) {
  if (!known_.contains(&declaration)) {
    known_[&declaration] = {unknown(), unknown(), unknown()};
    const Expr* initialiser = declaration.getAnyInitializer();
    if (declaration.hasGlobalStorage() && declaration.getType().isConstQualified() && initialiser != nullptr)
      known_[&declaration] = shape(initialiser);
  }
  return known_[&declaration];
}

/// Handles declarations, and plain assignments that are a whole statement.
bool HostValues::assign(const Stmt& statement, const Visit& visit) {
  if (const auto* group = dyn_cast<DeclStmt>(&statement)) {
    for (const Decl* declaration : group->decls())
      if (const auto* declared = dyn_cast<VarDecl>(declaration); declared != nullptr && declared->hasInit()) {
        this->statement(declared->getInit(), visit);
        const bool holdsItsValue =
            !declared->getType()->isReferenceType() && (declared->hasLocalStorage() || !changed_.contains(declared));
        if (holdsItsValue) known_[declared] = shape(declared->getInit());
      }
    return true;
  }
  const auto* expression = dyn_cast<Expr>(&statement);
  if (expression == nullptr) return false;
  const auto* plain = dyn_cast<BinaryOperator>(expression);
  const auto* call = dyn_cast<CXXOperatorCallExpr>(expression);
  const Expr* source = plain != nullptr && plain->getOpcode() == BO_Assign ? plain->getRHS() : nullptr;
  if (call != nullptr && call->getOperator() == OO_Equal) source = call->getArg(1);
  const Slot target = source != nullptr ? slotOf(assignedBy(expression)) : Slot{};
  if (target.variable == nullptr || !target.variable->hasLocalStorage()) return false;
  visit(*expression);
  this->statement(source, visit);
  const HostShape assigned = shape(source);
  if (isDim3(expression->getType()))
    known_[target.variable] = assigned;
  else
    variable(*target.variable)[target.component] = assigned[0];
  return true;
}

void HostValues::statement(const Stmt* statement, const Visit& visit) {
  if (statement == nullptr) return;
  if (!isa<Expr>(statement) || isa<CUDAKernelCallExpr>(statement)) forget(escaped_);
  if (isa<LabelStmt>(statement)) forget(changed_);
  if (isa<SwitchCase>(statement)) forget(switched_);
  if (assign(*statement, visit)) return;
  if (const auto* expression = dyn_cast<Expr>(statement)) visit(*expression);

  const bool repeats = isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt, LambdaExpr>(statement);
  const auto* operation = dyn_cast<BinaryOperator>(statement);
  const bool branches = repeats || isa<IfStmt, SwitchStmt, AbstractConditionalOperator, CXXTryStmt>(statement) ||
                        (operation != nullptr && operation->isLogicalOp());
  const Variables changed = branches || assignedBy(statement) != nullptr ? Changes(statement).changed : Variables{};
  const Variables outerSwitched = isa<SwitchStmt>(statement) ? std::exchange(switched_, changed) : Variables{};
  // A lambda may run, and change what it captured, at any later time.
  if (isa<LambdaExpr>(statement)) {
    escaped_.insert(changed.begin(), changed.end());
    forget(changed_);
  }
  for (const Stmt* child : statement->children()) {
    if (repeats) forget(changed);
    const auto before = branches ? known_ : decltype(known_){};
    const auto run = [&] { this->statement(child, visit); };
    const auto* test = dyn_cast<IfStmt>(statement);
    const auto* equality = test != nullptr && child == test->getThen() && test->getCond() != nullptr
                               ? dyn_cast<BinaryOperator>(test->getCond()->IgnoreParenImpCasts())
                               : nullptr;
    if (equality != nullptr && equality->getOpcode() == BO_EQ)
      assuming(equality->getLHS(), equality->getRHS(), run);
    else if (isa<SwitchStmt>(statement) && isa_and_nonnull<CompoundStmt>(child))
      switchBody(*cast<SwitchStmt>(statement), *cast<CompoundStmt>(child), visit);
    else
      run();
    if (!branches) continue;
    known_ = before;
    if (!isa<IfStmt>(statement) || child != cast<IfStmt>(statement)->getThen()) forget(Changes(child).changed);
  }
  forget(changed);
  if (isa<SwitchStmt>(statement)) switched_ = outerSwitched;
}

void HostValues::assuming(const Expr* expression, const Expr* constant, const std::function<void()>& run) {
  const int identity = integer(expression).identity;
  const auto value = integer(constant).constant;
  const bool isNew = identity != 0 && value && assumed_.emplace(identity, *value).second;
  run();
  if (isNew) assumed_.erase(identity);
}

/// `switch (threads) { case 64: k<64><<<grid, threads>>>(); break; ... }` launches `k<64>` with 64 threads.
void HostValues::switchBody(const SwitchStmt& choice, const CompoundStmt& body, const Visit& visit) {
  const bool keepsSelector = !switched_.contains(slotOf(choice.getCond()->IgnoreParenImpCasts()).variable);
  bool isFallenInto = false;
  for (llvm::ArrayRef<const Stmt*> rest(body.body_begin(), body.size()); !rest.empty();) {
    const auto section = rest.take_front(1 + rest.drop_front().take_until(llvm::IsaPred<SwitchCase>).size());
    rest = rest.drop_front(section.size());
    const auto run = [&] {
      for (const Stmt* part : section) statement(part, visit);
    };
    const auto* label = dyn_cast<CaseStmt>(section.front());
    if (keepsSelector && !isFallenInto && label != nullptr && label->getRHS() == nullptr &&
        !isa<SwitchCase>(label->getSubStmt()))
      assuming(choice.getCond(), label->getLHS(), run);
    else
      run();
    isFallenInto = !endsInJump(section.back());
  }
}

HostValue HostValues::current(const HostValue& value) const {
  const auto found = assumed_.find(value.identity);
  return found == assumed_.end() ? value : HostValue{found->second};
}

HostValue HostValues::compute(const BinaryOperator& operation) {
  const auto left = integer(operation.getLHS()).constant;
  const auto right = integer(operation.getRHS()).constant;
  // Small natural numbers mean the same in every C type that can hold the result.
  constexpr int64_t limit = std::numeric_limits<int32_t>::max();
  if (!left || !right || std::min(*left, *right) < 0 || std::max(*left, *right) > limit) return unknown();
  int64_t result = -1;
  switch (operation.getOpcode()) {
  case BO_Add: result = *left + *right; break;
  case BO_Sub: result = *left - *right; break;
  case BO_Mul: result = *left * *right; break;
  case BO_Div: result = *right == 0 ? -1 : *left / *right; break;
  case BO_Rem: result = *right == 0 ? -1 : *left % *right; break;
  case BO_Shl: result = *right < 31 ? *left << *right : -1; break;
  case BO_Shr: result = *right < 31 ? *left >> *right : -1; break;
  default: break;
  }
  return result >= 0 && result <= limit ? HostValue{result} : unknown();
}

HostValue HostValues::integer(const Expr* expression) {
  expression = expression->IgnoreParens();
  if (expression->getType().isNull() || expression->isValueDependent() ||
      !expression->getType()->isIntegralOrEnumerationType())
    return unknown();
  if (Expr::EvalResult result; expression->EvaluateAsInt(result, ast_))
    return {result.Val.getInt().extOrTrunc(64).getSExtValue()};
  if (const auto* conversion = dyn_cast<CastExpr>(expression)) {
    const bool keepsValue =
        conversion->getCastKind() != CK_IntegralToBoolean && ast_.getTypeSize(conversion->getType()) >= 32;
    const HostValue operand = integer(conversion->getSubExpr());
    const bool fits =
        !operand.constant || llvm::isUInt<31>(*operand.constant) || conversion->getCastKind() == CK_LValueToRValue;
    return keepsValue && fits ? operand : unknown();
  }
  if (const auto* operation = dyn_cast<BinaryOperator>(expression)) return compute(*operation);
  const Slot slot = slotOf(expression);
  return slot.variable != nullptr ? current(variable(*slot.variable)[slot.component]) : unknown();
}

HostShape HostValues::shape(const Expr* expression) {
  if (!isDim3(expression->getType())) return {integer(expression), HostValue{1}, HostValue{1}};
  expression = expression->IgnoreImplicit()->IgnoreParenCasts();
  if (const auto* made = dyn_cast<CXXConstructExpr>(expression)) {
    if (made->getNumArgs() == 3) return {integer(made->getArg(0)), integer(made->getArg(1)), integer(made->getArg(2))};
    if (made->getNumArgs() == 1 && isDim3(made->getArg(0)->getType())) return shape(made->getArg(0));
  }
  if (const VarDecl* named = slotOf(expression).variable) {
    const HostShape& held = variable(*named);
    return {current(held[0]), current(held[1]), current(held[2])};
  }
  return {unknown(), unknown(), unknown()};
}

} // namespace tilescope::frontend
