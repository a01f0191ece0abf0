// A prvalue has a value, and a glvalue a place. Casts and member accesses lead from one to the other.
#include "core/frontend/worker/translate/translator.h"

namespace tilescope::frontend {

using namespace clang;

namespace {

const Expr* wrapped(const Expr* expression) {
  if (const auto* node = dyn_cast<ParenExpr>(expression)) return node->getSubExpr();
  if (const auto* node = dyn_cast<ExprWithCleanups>(expression)) return node->getSubExpr();
  if (const auto* node = dyn_cast<ConstantExpr>(expression); node != nullptr && !node->getType()->isArithmeticType())
    return node->getSubExpr();
  if (const auto* node = dyn_cast<CXXDefaultArgExpr>(expression)) return node->getExpr();
  if (const auto* node = dyn_cast<CXXDefaultInitExpr>(expression)) return node->getExpr();
  if (const auto* node = dyn_cast<CXXBindTemporaryExpr>(expression)) return node->getSubExpr();
  if (const auto* node = dyn_cast<SubstNonTypeTemplateParmExpr>(expression)) return node->getReplacement();
  if (const auto* node = dyn_cast<CXXRewrittenBinaryOperator>(expression)) return node->getSemanticForm();
  if (const auto* node = dyn_cast<CompoundLiteralExpr>(expression); node != nullptr && node->isPRValue())
    return node->getInitializer();
  if (const auto* node = dyn_cast<UnaryOperator>(expression); node != nullptr && node->getOpcode() == UO_Extension)
    return node->getSubExpr();
  if (const auto* node = dyn_cast<InitListExpr>(expression);
      node != nullptr && (node->isTransparent() || node->isStringLiteralInit()))
    return node->getInit(0);
  if (const auto* node = dyn_cast<CastExpr>(expression)) {
    const CastKind kind = node->getCastKind();
    const bool keepsAccess =
        node->getType().isVolatileQualified() == node->getSubExpr()->getType().isVolatileQualified();
    if (((kind == CK_NoOp || kind == CK_AddressSpaceConversion) && keepsAccess) || kind == CK_ConstructorConversion ||
        kind == CK_UserDefinedConversion)
      return node->getSubExpr();
  }
  return nullptr;
}

bool isAssignment(const Expr* expression) {
  const auto* operation = dyn_cast<BinaryOperator>(expression);
  return operation != nullptr && operation->isAssignmentOp();
}

bool holdsJump(const Stmt* statement) {
  return statement != nullptr && !isa<LambdaExpr>(statement) &&
         (isa<ReturnStmt, BreakStmt, ContinueStmt, GotoStmt, LabelStmt>(statement) ||
          llvm::any_of(statement->children(), holdsJump));
}

const BinaryOperator* asComma(const Expr* expression) {
  const auto* operation = dyn_cast<BinaryOperator>(expression);
  return operation != nullptr && operation->isCommaOp() ? operation : nullptr;
}

} // namespace

const Expr* unwrap(const Expr* expression) {
  while (const Expr* inner = wrapped(expression)) expression = inner;
  return expression;
}

Data Translator::load(const Pointer& source, QualType type) {
  if (source.bitCount > 0) return {loadBits(source, type)};
  return memory_.load(source, types_.layoutOf(type), type.isVolatileQualified());
}

void Translator::store(const Pointer& target, QualType type, const Data& data) {
  if (target.bitCount > 0) return storeBits(target, type, std::get<ValueId>(data.at(0)));
  memory_.store(target, types_.layoutOf(type), data, type.isVolatileQualified());
}

Pointer Translator::temporary(QualType type, Site site, const Data& data) {
  const Pointer object = allocate(type, site);
  store(object, type, data);
  return object;
}

/// The value of a number that Clang can work out, where that has no side effect.
std::optional<ValueId> Translator::constant(const Expr* expression) {
  const QualType type = expression->getType();
  Expr::EvalResult result;
  if (!(type->isIntegralOrEnumerationType() || type->isRealFloatingType()) || expression->isValueDependent() ||
      !expression->EvaluateAsRValue(result, ast_) || result.HasSideEffects || result.HasUndefinedBehavior ||
      !(result.Val.isInt() || result.Val.isFloat()))
    return std::nullopt;
  const At at(*this, expression->getSourceRange());
  const ScalarType held = types_.leafOf(type).type;
  const llvm::APInt bits =
      result.Val.isInt() ? llvm::APInt(result.Val.getInt()) : result.Val.getFloat().bitcastToAPInt();
  return writer_.constant(held, bits.getZExtValue());
}

Data Translator::value(const Expr* expression) {
  Data data = compute(expression);
  if (const auto* number = data.size() == 1 ? std::get_if<ValueId>(data.data()) : nullptr)
    noteSpelling(expression, *number);
  return data;
}

Data Translator::compute(const Expr* expression) {
  expression = unwrap(expression);
  if (expression->isGLValue()) return read(expression);
  const At at(*this, expression->getSourceRange());
  const QualType type = expression->getType();
  if (auto components = vectorValue(expression)) return std::move(*components);
  if (const auto* conversion = dyn_cast<CastExpr>(expression)) return cast(*conversion);
  if (const auto* comma = asComma(expression)) {
    discard(comma->getLHS());
    return value(comma->getRHS());
  }
  if (const auto* operation = dyn_cast<BinaryOperator>(expression)) return {binary(*operation)};
  if (const auto* operation = dyn_cast<UnaryOperator>(expression)) return {unary(*operation)};
  if (const auto* called = dyn_cast<CallExpr>(expression)) return callResult(type, *called);
  if (const auto* choice = dyn_cast<ConditionalOperator>(expression))
    return choose(*choice, type, [&](const Expr* arm) { return value(arm); });
  if (isa<CXXThisExpr>(expression)) return {capturedPlace(nullptr).value_or(frame().self)};
  if (isa<ArrayInitIndexExpr>(expression)) return {writer_.constant(ScalarType::I64, frame().arrayInitIndex)};
  if (isa<CXXNullPtrLiteralExpr>(expression)) return {Pointer{}};
  if (const auto* made = dyn_cast<CXXNewExpr>(expression);
      made != nullptr && !made->isArray() && made->getOperatorNew()->isReservedGlobalPlacementOperator()) {
    const Pointer object = pointer(made->getPlacementArg(0));
    if (made->hasInitializer()) initialise(object, made->getAllocatedType(), made->getInitializer());
    return {object};
  }
  if (isa<CXXNewExpr, CXXDeleteExpr>(expression))
    return refuseAndGoOn("a cuTile kernel cannot allocate memory",
                         "Allocate the memory on the host, and pass a pointer to it.", type);
  if (const auto* block = dyn_cast<StmtExpr>(expression); block != nullptr && !holdsJump(block)) {
    const Statements all(block->getSubStmt()->body_begin(), block->getSubStmt()->size());
    const auto* last = type->isVoidType() ? nullptr : dyn_cast<Expr>(all.back());
    sequence(last != nullptr ? all.drop_back() : all);
    return last != nullptr ? value(last) : Data{};
  }

  const auto* list = dyn_cast<InitListExpr>(expression);
  const bool isZero = isa<ImplicitValueInitExpr, CXXScalarValueInitExpr>(expression) ||
                      (list != nullptr && type->isScalarType() && list->getNumInits() == 0);
  if (isZero ||
      (type->isRecordType() &&
       isa<InitListExpr, CXXParenListInitExpr, CXXConstructExpr, LambdaExpr, CXXStdInitializerListExpr>(expression))) {
    if (type->isVoidType()) return {};
    const Pointer object = allocate(type, expression);
    if (isZero)
      zero(object, type);
    else
      initialise(object, type, expression);
    return load(object, type);
  }
  if (list != nullptr && type->isScalarType()) return value(list->getInit(0));
  if (const auto known = constant(expression)) return {*known};
  refuseConstruct(*expression);
}

Data Translator::read(const Expr* expression) {
  expression = unwrap(expression);
  if (expression->isPRValue()) return value(expression);
  const At at(*this, expression->getSourceRange());
  if (const auto* made = dyn_cast<MaterializeTemporaryExpr>(expression)) return value(made->getSubExpr());
  // Reading in the arms, and where a function returns, needs no pointer that is chosen at run time.
  if (const auto* choice = dyn_cast<ConditionalOperator>(expression))
    return choose(*choice, choice->getType(), [&](const Expr* arm) { return read(arm); });
  if (const auto* called = dyn_cast<CallExpr>(expression);
      called != nullptr && called->getBuiltinCallee() == 0 && !called->getType().isVolatileQualified())
    return callResult(called->getType().getUnqualifiedType(), *called);
  if (isAssignment(expression)) return assign(*llvm::cast<BinaryOperator>(expression)).second;
  if (const auto* step = dyn_cast<UnaryOperator>(expression); step != nullptr && step->isIncrementDecrementOp())
    return increment(*step).second;

  const auto* name = dyn_cast<DeclRefExpr>(expression);
  const auto* selected = dyn_cast<MemberExpr>(expression);
  const bool mayBeConstant = name != nullptr ? name->isNonOdrUse() == NOUR_Constant
                                             : selected != nullptr && isa<VarDecl>(selected->getMemberDecl());
  if (mayBeConstant)
    if (const auto known = constant(expression)) return {*known};
  return load(place(expression), expression->getType());
}

Pointer Translator::place(const Expr* expression) {
  expression = unwrap(expression);
  const At at(*this, expression->getSourceRange());
  const auto* made = dyn_cast<MaterializeTemporaryExpr>(expression);
  if (made != nullptr || expression->isPRValue()) {
    const Pointer object = allocate(expression->getType(), expression);
    initialise(object, expression->getType(), made != nullptr ? made->getSubExpr() : expression);
    return object;
  }
  if (const auto component = vectorPlace(expression)) return *component;
  if (const auto* name = dyn_cast<DeclRefExpr>(expression)) return placeOf(*name->getDecl());
  if (const auto* selected = dyn_cast<MemberExpr>(expression)) return member(*selected);
  if (const auto* text = dyn_cast<StringLiteral>(expression)) return stringConstant(*text);
  if (const auto* name = dyn_cast<PredefinedExpr>(expression)) return place(name->getFunctionName());
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(expression);
      element != nullptr && element->getBase()->getType()->isPointerType()) {
    // In `i[p]` the index comes first.
    const auto early = element->getIdx() == element->getLHS() ? std::optional(offset(element->getIdx())) : std::nullopt;
    const Pointer base = pointer(element->getBase());
    return advance(base, element->getBase()->getType(), early ? *early : offset(element->getIdx()));
  }
  if (const auto* operation = dyn_cast<UnaryOperator>(expression)) {
    if (operation->getOpcode() == UO_Deref) return pointer(operation->getSubExpr());
    if (operation->isIncrementDecrementOp()) return increment(*operation).first;
  }
  if (isAssignment(expression)) return assign(*llvm::cast<BinaryOperator>(expression)).first;
  if (const auto* comma = asComma(expression)) {
    discard(comma->getLHS());
    return place(comma->getRHS());
  }
  if (const auto* called = dyn_cast<CallExpr>(expression))
    return std::get<Pointer>(callResult(ast_.getLValueReferenceType(called->getType()), *called).at(0));
  if (const auto* choice = dyn_cast<ConditionalOperator>(expression))
    return std::get<Pointer>(choose(*choice, ast_.getPointerType(choice->getType()), [&](const Expr* arm) {
                               return Data{place(arm)};
                             }).at(0));
  if (const auto* conversion = dyn_cast<CastExpr>(expression)) {
    if (llvm::is_contained({CK_NoOp, CK_LValueBitCast, CK_AddressSpaceConversion}, conversion->getCastKind()))
      return place(conversion->getSubExpr());
    if (!conversion->path_empty()) return toBase(place(conversion->getSubExpr()), *conversion);
  }
  if (const auto* opaque = dyn_cast<OpaqueValueExpr>(expression); frame().opaquePlaces.contains(opaque))
    return frame().opaquePlaces[opaque];
  refuseConstruct(*expression);
}

void Translator::discard(const Expr* expression) {
  discarded_ = expression = unwrap(expression);
  if (const auto* choice = dyn_cast<ConditionalOperator>(expression)) {
    const At at(*this, expression->getSourceRange());
    variables_.branch(
        condition(nullptr, choice->getCond()), [&] { discard(choice->getTrueExpr()); },
        [&] { discard(choice->getFalseExpr()); }, flattenExpressions());
  } else if (expression->isGLValue()) {
    place(expression);
  } else {
    value(expression);
  }
}

Pointer Translator::member(const MemberExpr& member) {
  if (const auto components = swizzledMember(member)) return *components;
  const auto* field = dyn_cast<FieldDecl>(member.getMemberDecl());
  if (field == nullptr) {
    discard(member.getBase());
    return placeOf(*member.getMemberDecl());
  }
  const Pointer object = member.isArrow() ? pointer(member.getBase()) : place(member.getBase());
  const Pointer slot = fieldOf(object, *field);
  if (field->getType()->isArrayType()) return memory_.throughTable(slot);
  return field->getType()->isReferenceType() ? std::get<Pointer>(load(slot, field->getType()).at(0)) : slot;
}

/// Follows a cast between a class and its base, in either direction.
Pointer Translator::toBase(Pointer object, const CastExpr& cast) {
  const bool goesDown = cast.getCastKind() == CK_BaseToDerived;
  const QualType type = goesDown ? cast.getType() : cast.getSubExpr()->getType();
  const CXXRecordDecl* derived = type->isPointerType() ? type->getPointeeCXXRecordDecl() : type->getAsCXXRecordDecl();
  if (derived == nullptr) refuseConstruct(cast);
  for (const CXXBaseSpecifier* step : cast.path()) {
    const CXXRecordDecl* base = step->getType()->getAsCXXRecordDecl();
    object.bytes += (goesDown ? -1 : 1) * types_.offsetOf(*base, *derived);
    derived = base;
  }
  return object;
}

Data Translator::choose(const ConditionalOperator& choice, QualType type,
                        const std::function<Data(const Expr*)>& evaluate) {
  type = type.getUnqualifiedType();
  const ValueId test = condition(nullptr, choice.getCond());
  const Pointer result = allocate(type, &choice);
  variables_.branch(
      test, [&] { store(result, type, evaluate(choice.getTrueExpr())); },
      [&] { store(result, type, evaluate(choice.getFalseExpr())); }, flattenExpressions());
  return load(result, type);
}

Data Translator::cast(const CastExpr& cast) {
  const Expr* operand = cast.getSubExpr();
  switch (cast.getCastKind()) {
  case CK_LValueToRValue: return read(operand);
  case CK_AddressSpaceConversion:
  case CK_NoOp: return value(operand);
  case CK_ArrayToPointerDecay:
  case CK_FunctionToPointerDecay: return {place(operand)};
  case CK_BitCast:
    if (!cast.getType()->isPointerType()) break;
    return value(operand);
  case CK_LValueToRValueBitCast: return load(place(operand), cast.getType());
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
  case CK_BaseToDerived:
    if (!cast.getType()->isPointerType()) return load(toBase(place(operand), cast), cast.getType());
    return {toBase(pointer(operand), cast)};
  case CK_NullToPointer: discard(operand); return {Pointer{}};
  case CK_ToVoid: discard(operand); return {};
  case CK_PointerToBoolean: return {memory_.isPresent(pointer(operand))};
  case CK_PointerToIntegral:
    return {writer_.resize(memory_.choices().addressOf(pointer(operand)), types_.leafOf(cast.getType()).type, true)};
  case CK_IntegralToPointer: return {memory_.choices().atAddress(offset(operand))};
  case CK_IntegralCast:
  case CK_IntegralToBoolean:
  case CK_IntegralToFloating:
  case CK_FloatingToIntegral:
  case CK_FloatingToBoolean:
  case CK_FloatingCast:
    if (isa<IntegerLiteral, FloatingLiteral>(unwrap(operand)))
      if (const auto known = constant(&cast)) return {*known};
    return {writer_.convert(number(operand), types_.leafOf(operand->getType()), types_.leafOf(cast.getType()))};
  default: break;
  }
  refuseConstruct(cast);
}

} // namespace tilescope::frontend
