// OpenCL's vectors: literals, swizzles, and operators that work on each component.
#include "core/frontend/worker/translate/translator.h"

namespace tilescope::frontend {
namespace {

using namespace clang;

QualType elementOf(QualType type) {
  const auto* vector = type->getAs<VectorType>();
  return vector != nullptr ? vector->getElementType().withCVRQualifiers(type.getCVRQualifiers()) : type;
}

size_t widthOf(QualType type) {
  const auto* vector = type->getAs<VectorType>();
  return vector != nullptr ? vector->getNumElements() : 1;
}

/// A scalar stands for each component.
ValueId componentOf(const Data& data, size_t at) { return std::get<ValueId>(data.at(data.size() == 1 ? 0 : at)); }

template <class Compute>
Data eachComponent(QualType type, Compute compute) {
  Data data;
  for (size_t at = 0; at < widthOf(type); ++at) data.emplace_back(compute(at));
  return data;
}

/// `.hi` and `.odd` of three components reach a fourth, which is not defined.
template <class Component>
std::vector<Component> select(const std::vector<Component>& all, const ExtVectorElementExpr& swizzle) {
  llvm::SmallVector<uint32_t, 16> places;
  swizzle.getEncodedElementAccess(places);
  std::vector<Component> chosen;
  for (const uint32_t place : places)
    if (place < all.size()) chosen.push_back(all[place]);
  return chosen;
}

} // namespace

std::vector<Pointer> Translator::componentPlaces(const Expr* vector) {
  const auto placesFrom = [&](const Pointer& first, QualType type) {
    std::vector<Pointer> places;
    for (const Leaf& leaf : types_.layoutOf(type).leaves) places.push_back(displaced(first, leaf.offset));
    return places;
  };
  const auto* swizzle = dyn_cast<ExtVectorElementExpr>(unwrap(vector));
  if (swizzle == nullptr) return placesFrom(place(vector), vector->getType());
  const Expr* base = swizzle->getBase();
  return select(swizzle->isArrow() ? placesFrom(pointer(base), base->getType()->getPointeeType())
                                   : componentPlaces(base),
                *swizzle);
}

Data Translator::loadComponents(const std::vector<Pointer>& places, QualType type) {
  if (places.empty())
    writer_.refuse("the vector does not have this component", "Use a component that is within the vector's size.");
  return eachComponent(type,
                       [&](size_t at) { return load(places[std::min(at, places.size() - 1)], elementOf(type)).at(0); });
}

/// Several components give a copy. Only `updateVector` writes to them.
std::optional<Pointer> Translator::vectorPlace(const Expr* expression) {
  const QualType type = expression->getType();
  if (isa<ExtVectorElementExpr>(expression)) {
    const std::vector<Pointer> places = componentPlaces(expression);
    return widthOf(type) == places.size() && places.size() == 1
               ? places.front()
               : temporary(type, expression, loadComponents(places, type));
  }
  const auto* element = dyn_cast<ArraySubscriptExpr>(expression);
  if (element == nullptr || !element->getBase()->getType()->isVectorType()) return std::nullopt;
  if (isa<ExtVectorElementExpr>(unwrap(element->getBase())))
    writer_.refuse("indexing into a swizzle is not supported", "Index the vector itself.");
  const Pointer first = place(element->getBase());
  return advanced(writer_, first, offset(element->getIdx()), types_.sizeOf(type));
}

std::optional<Data> Translator::vectorValue(const Expr* expression) {
  const QualType type = expression->getType();
  if (isa<ExtVectorElementExpr>(expression)) return loadComponents(componentPlaces(expression), type);
  const auto* conversion = dyn_cast<CastExpr>(expression);
  if (conversion != nullptr && conversion->getCastKind() == CK_BooleanToSignedIntegral) {
    // `true` fills a vector with all bits.
    return Data{
        writer_.apply(Opcode::Neg, {writer_.resize(number(conversion->getSubExpr()), types_.leafOf(type).type, true)})};
  }
  if (!type->isVectorType()) return std::nullopt;

  if (conversion != nullptr && conversion->getCastKind() == CK_VectorSplat)
    return Data(widthOf(type), number(conversion->getSubExpr()));
  if (conversion != nullptr && conversion->getCastKind() == CK_BitCast)
    return load(place(conversion->getSubExpr()), type);
  if (const auto* list = dyn_cast<InitListExpr>(expression)) {
    Data data;
    for (const Expr* part : list->inits()) llvm::append_range(data, value(part));
    data.resize(widthOf(type), writer_.constant(types_.componentOf(type).type, 0));
    return data;
  }
  if (const auto* operation = dyn_cast<BinaryOperator>(expression); operation != nullptr && !operation->isCommaOp()) {
    const Data left = value(operation->getLHS());
    const Data right = value(operation->getRHS());
    const size_t start = writer_.region().ops.size();
    Data combined = combineVectors(operation->getOpcode(), left, operation->getLHS()->getType(), right, type);
    obeyContraction(*operation, start);
    return combined;
  }
  if (const auto* operation = dyn_cast<UnaryOperator>(expression)) return vectorUnary(*operation);
  const auto* choice = dyn_cast<ConditionalOperator>(expression);
  if (choice == nullptr || !choice->getCond()->getType()->isVectorType()) return std::nullopt;
  const Data test = value(choice->getCond());
  const Data ifTrue = value(choice->getTrueExpr());
  const Data ifFalse = value(choice->getFalseExpr());
  return eachComponent(type, [&](size_t at) {
    const ValueId bits = componentOf(test, at);
    return writer_.select(writer_.apply(Opcode::SLt, {bits, writer_.constant(writer_.typeOf(bits), 0)}),
                          componentOf(ifTrue, at), componentOf(ifFalse, at));
  });
}

/// A test that holds sets all bits of its component.
Data Translator::combineVectors(BinaryOperatorKind kind, const Data& left, QualType leftType, const Data& right,
                                QualType type) {
  const Leaf operand = types_.componentOf(leftType);
  const ScalarType result = types_.componentOf(type).type;
  const auto isSet = [&](ValueId number) {
    return writer_.convert(number, {writer_.typeOf(number)}, {ScalarType::I1});
  };
  return eachComponent(type, [&](size_t at) {
    const ValueId first = componentOf(left, at);
    const ValueId second = componentOf(right, at);
    const ValueId outcome =
        BinaryOperator::isLogicalOp(kind)
            ? writer_.apply(kind == BO_LAnd ? Opcode::And : Opcode::Or, {isSet(first), isSet(second)})
            : arithmetic(kind, operand, first, second);
    if (writer_.typeOf(outcome) != ScalarType::I1) return outcome;
    return writer_.select(outcome, writer_.constant(result, ~uint64_t{0}), writer_.constant(result, 0));
  });
}

Data Translator::vectorUnary(const UnaryOperator& operation) {
  if (operation.isIncrementDecrementOp()) return increment(operation).second;
  const QualType type = operation.getSubExpr()->getType();
  const ScalarType held = types_.componentOf(type).type;
  Data data = value(operation.getSubExpr());
  if (operation.getOpcode() == UO_Plus) return data;
  if (operation.getOpcode() == UO_LNot)
    return combineVectors(BO_EQ, data, type, {writer_.constant(held, 0)}, operation.getType());
  const Opcode code = operation.getOpcode() == UO_Not ? Opcode::Not : isFloat(held) ? Opcode::FNeg : Opcode::Neg;
  return eachComponent(type, [&](size_t at) { return writer_.apply(code, {componentOf(data, at)}); });
}

/// An assignment to a vector or to several of its components; with no operand, an increment or a decrement.
std::pair<Pointer, Data> Translator::updateVector(const Expr* target, BinaryOperatorKind kind, const Expr* operand,
                                                  bool givesOld) {
  const QualType type = target->getType();
  const ScalarType held = types_.componentOf(type).type;
  Data data =
      operand != nullptr ? value(operand) : Data{writer_.constant(held, isFloat(held) ? encodeFloat(held, 1) : 1)};
  const bool isWhole = !isa<ExtVectorElementExpr>(unwrap(target));
  const std::vector<Pointer> places = componentPlaces(target);
  Data old;
  if (kind != BO_Assign) {
    old = isWhole ? load(places.front(), type) : loadComponents(places, type);
    data = combineVectors(BinaryOperator::getOpForCompoundAssignment(kind), old, type, data, type);
  }
  if (isWhole) store(places.front(), type, data);
  for (size_t at = 0; !isWhole && at < places.size(); ++at) store(places[at], elementOf(type), {data.at(at)});
  return {isWhole ? places.front() : temporary(type, target, data), givesOld ? old : data};
}

} // namespace tilescope::frontend
