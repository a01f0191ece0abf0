// What the address spaces and attributes of OpenCL and Metal mean for parameters and variables, and Metal's swizzles.
// The preludes and dialects.cpp leave annotations for all of them.
#include "core/frontend/worker/translate/translator.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>

namespace tilescope::frontend {
namespace {

using namespace clang;
using simt::MemorySpace;

/// The last address space in a declaration, or else in the typedef that it uses.
const AnnotateAttr* addressSpaceOf(const Decl& declaration, QualType type) {
  const AnnotateAttr* last = nullptr;
  for (const auto* attribute : declaration.specific_attrs<AnnotateAttr>())
    if (attribute->getAnnotation().starts_with("space:")) last = attribute;
  if (last != nullptr) return last;
  while (type->getAs<TypedefType>() == nullptr && (type->isArrayType() || !type->getPointeeType().isNull()))
    type = type->isArrayType() ? type->getAsArrayTypeUnsafe()->getElementType() : type->getPointeeType();
  const auto* alias = type->getAs<TypedefType>();
  return alias != nullptr ? addressSpaceOf(*alias->getDecl(), alias->getDecl()->getUnderlyingType()) : nullptr;
}

bool namesSpace(const VarDecl& variable, StringRef space) {
  const AnnotateAttr* attribute = addressSpaceOf(variable, variable.getType());
  return attribute != nullptr && attribute->getAnnotation().ends_with(space);
}

/// `__local float a[4]` lies in shared memory; `__local float* p` only points there, unless `__local` follows the star.
bool liesInSharedMemory(const VarDecl& variable) {
  const ASTContext& ast = variable.getASTContext();
  const QualType element = ast.getBaseElementType(variable.getType());
  if (!element->isPointerType()) return !element->isReferenceType() && namesSpace(variable, "shared");
  const auto pointer = variable.getTypeSourceInfo()->getTypeLoc().getUnqualifiedLoc().getAsAdjusted<PointerTypeLoc>();
  return pointer && llvm::any_of(variable.specific_attrs<AnnotateAttr>(), [&](const AnnotateAttr* attribute) {
           return attribute->getAnnotation() == "space:shared" &&
                  ast.getSourceManager().isBeforeInTranslationUnit(pointer.getStarLoc(), attribute->getLocation());
         });
}

bool isImage(QualType type) {
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return type->isImageType() || type->isSamplerT() || (record != nullptr && annotation(*record, "image"));
}

} // namespace

bool Translator::addPlatformParameter(const ParmVarDecl& parameter, const std::string& name) {
  if (ast_.getLangOpts().CUDA) return false;
  const QualType type = parameter.getType();
  if (isImage(type))
    writer_.refuse("the parameter '" + name + "' is an image, a texture or a sampler, which cuTile does not have",
                   "Pass the pixels as a buffer, and index it.");
  if (annotation(parameter, "unbound"))
    writer_.refuse("the parameter '" + name + "' is not a buffer, and has no supported attribute",
                   "Pass it as a `constant` reference, or give it an attribute such as [[thread_position_in_grid]].");
  if (const auto computed = platformVariable(parameter)) {
    frame().places[&parameter] = *computed;
    return true;
  }
  const QualType held = type->getPointeeType();
  if (held.isNull()) return false;

  Pointer start;
  if (namesSpace(parameter, "shared")) {
    const std::string space = ast_.getLangOpts().OpenCL ? "__local " : "threadgroup ";
    context_.kernel.parameters.push_back(
        {name, Parameter::Kind::Scalar, ScalarType::I32, false, space + types_.spell(type)});
    start = addBuffer(&parameter, held, {.name = name, .space = MemorySpace::Shared, .isDynamic = true});
  } else {
    start = std::get<Pointer>(addArgument(parameter, type->isReferenceType() ? ast_.getPointerType(held) : type, name));
    if (namesSpace(parameter, "constant")) context_.kernel.buffers[start.id].space = MemorySpace::Constant;
  }
  if (type->isReferenceType())
    frame().places[&parameter] = start;
  else
    store(frame().places[&parameter] = allocate(type, &parameter, name), type, {start});
  return true;
}

std::optional<Pointer> Translator::platformVariable(const VarDecl& variable) {
  if (ast_.getLangOpts().CUDA) return std::nullopt;
  const QualType type = variable.getType().getUnqualifiedType();
  const auto holding = [&](const Data& data) {
    const Pointer object = allocate(type, &variable, variable.getName());
    store(object, type, data);
    return object;
  };
  if (const auto function = annotation(variable, "computed:")) return holding(attributeValue(*function, type));
  if (annotation(variable, "function_constant")) return holding({functionConstant(variable)});
  if (isa<ParmVarDecl>(variable)) return std::nullopt;
  if (isImage(type))
    writer_.refuse("'" + variable.getNameAsString() + "' is a sampler, which cuTile does not have",
                   "Pass the pixels as a buffer, and index it.");

  if (liesInSharedMemory(variable)) {
    const auto [buffer, isNew] = context_.staticBuffers.try_emplace(&variable);
    if (isNew) buffer->second = sharedVariable(variable).id;
    return Pointer{Pointer::Base::Buffer, buffer->second};
  }
  // Metal works out a constant from function constants, or with its library, when it builds the pipeline.
  const Expr* initialiser = variable.getInit();
  if (variable.hasLocalStorage() || !variable.getType().isConstQualified() || initialiser == nullptr ||
      initialiser->isValueDependent() || variable.evaluateValue() != nullptr)
    return std::nullopt;
  if (!constantsInProgress_.insert(&variable).second)
    writer_.refuse("'" + variable.getNameAsString() + "' is used in its own initialiser",
                   "Initialise it from other values.");
  const Pointer object = allocate(type, &variable, variable.getName());
  initialise(object, type, initialiser);
  constantsInProgress_.erase(&variable);
  return object;
}

/// A parameter takes as many of the position's three numbers as it has room for.
Data Translator::attributeValue(std::string_view function, QualType type) {
  const auto* source = ast_.getTranslationUnitDecl()->lookup(&ast_.Idents.get(function)).find_first<FunctionDecl>();
  const QualType position = source->getReturnType();
  const Pointer result = allocate(position, source);
  invoke(*source, {}, result, position);
  Data data = load(result, position);
  const std::vector<Leaf>& leaves = types_.layoutOf(type).leaves;
  if (leaves.empty() || leaves.size() > data.size() || leaves.front().isPointer())
    writer_.refuse("'" + types_.spell(type) + "' is not a valid type for a thread or threadgroup position",
                   "Use uint, uint2 or uint3.");
  data.resize(leaves.size());
  for (auto [part, leaf] : llvm::zip(data, leaves))
    part = writer_.convert(std::get<ValueId>(part), {ScalarType::I32, true}, leaf);
  return data;
}

/// It becomes a further scalar parameter.
ValueId Translator::functionConstant(const VarDecl& variable) {
  std::vector<Parameter>& parameters = context_.kernel.parameters;
  const Leaf& leaf = types_.leafOf(variable.getType());
  Parameter wanted{variable.getNameAsString(), Parameter::Kind::Scalar, leaf.type, leaf.isUnsigned,
                   types_.spell(variable.getType().getUnqualifiedType()) + " [[function_constant]]"};
  while (!llvm::is_contained(parameters, wanted) &&
         std::ranges::count(parameters, wanted.name, &Parameter::wholeName) != 0)
    wanted.name += '_';
  const auto position = static_cast<int>(llvm::find(parameters, wanted) - parameters.begin());
  if (position == std::ssize(parameters)) parameters.push_back(wanted);
  return writer_.builder().append({.code = Opcode::Param, .target = position}, leaf.type);
}

std::optional<Pointer> Translator::swizzledMember(const MemberExpr& member) {
  const ValueDecl& swizzle = *member.getMemberDecl();
  if (!isa<VarDecl>(swizzle) || !annotation(*llvm::cast<Decl>(swizzle.getDeclContext()), "swizzles"))
    return std::nullopt;
  const Pointer vector = member.isArrow() ? pointer(member.getBase()) : place(member.getBase());
  const Leaf component = types_.componentOf(swizzle.getType());
  const auto placeOfLetter = [&](char letter) {
    return displaced(vector,
                     static_cast<int64_t>(std::string_view("xyzwrgba").find(letter) % 4) * byteSize(component.type));
  };
  // Those that can be written are neighbours in order.
  if (!swizzle.getType().isConstQualified()) return placeOfLetter(swizzle.getName().front());
  Data data;
  for (const char letter : swizzle.getName()) data.push_back(memory_.load(placeOfLetter(letter), {{component}}).at(0));
  return temporary(swizzle.getType(), &member, data);
}

ValueId Translator::pointsInto(MemorySpace space, const Expr* address) {
  const Pointer target = pointer(address);
  if (target.base != Pointer::Base::Buffer)
    writer_.refuse("could not tell which array this pointer points into",
                   "Use the array by name instead of through the pointer.");
  return writer_.boolean(context_.kernel.buffers[target.id].space == space);
}

} // namespace tilescope::frontend
