// Where variables live: in SSA values, or in local, shared, constant or global buffers.
#include "core/frontend/worker/translate/translator.h"

#include "core/frontend/worker/ssa/companions.h"
#include "core/frontend/worker/symbols.h"
#include "core/frontend/worker/translate/members.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

namespace tilescope::frontend {
namespace {

using namespace clang;
using simt::MemorySpace;

constexpr int64_t maxVariableBytes = int64_t{1} << 30;
/// Larger structs would swamp branches and loops with values.
constexpr int64_t maxObjectBytes = 256;

/// Clang marks constant variables `__constant__` by itself.
template <class Attribute>
bool isMarked(const VarDecl& variable) {
  return llvm::any_of(variable.specific_attrs<Attribute>(), [](const Attr* mark) { return !mark->isImplicit(); });
}

/// Many classes have a destructor with nothing in it.
bool endsQuietly(QualType type, const ASTContext& ast) {
  const CXXRecordDecl* record = ast.getBaseElementType(type)->getAsCXXRecordDecl();
  if (type.isDestructedType() == QualType::DK_none) return true;
  if (record == nullptr || record->getDestructor() == nullptr) return false;
  const FunctionDecl* destructor = record->getDestructor();
  if (const FunctionDecl* pattern = destructor->getTemplateInstantiationPattern()) destructor = pattern;
  const auto* body = dyn_cast_or_null<CompoundStmt>(destructor->getBody());
  return (body != nullptr ? body->body_empty() : destructor->isDefaulted()) &&
         llvm::all_of(record->bases(),
                      [&](const CXXBaseSpecifier& base) { return endsQuietly(base.getType(), ast); }) &&
         llvm::all_of(record->fields(), [&](const FieldDecl* field) { return endsQuietly(field->getType(), ast); });
}

/// Whether no two members share a byte, as those of a union and bit-fields do.
bool hasSeparateMembers(QualType type, const ASTContext& ast) {
  const CXXRecordDecl* record = ast.getBaseElementType(type)->getAsCXXRecordDecl();
  if (record == nullptr) return true;
  return !record->isUnion() && llvm::all_of(record->bases(), [&](const CXXBaseSpecifier& base) {
    return hasSeparateMembers(base.getType(), ast);
  }) && llvm::all_of(record->fields(), [&](const FieldDecl* field) {
    return !field->isBitField() && hasSeparateMembers(field->getType(), ast);
  });
}

} // namespace

Pointer Translator::allocate(QualType type, Site site, llvm::StringRef name) {
  if (!endsQuietly(type, ast_))
    writer_.refuse("'" + types_.spell(type) + "' has a destructor, which is not supported",
                   "Replace the destructor with a member function, and call it explicitly.");
  if (type->isArrayType() || types_.sizeOf(type) > maxObjectBytes || context_.needs.memory.contains(site)) {
    const std::string label = name.empty() ? "temporary" : name.str();
    if (const auto split = allocateSplit(type, site, label)) return *split;
    return addBuffer(nullptr, type, {.name = label, .space = MemorySpace::Local, .bytes = types_.sizeOf(type)});
  }
  objectSites_.push_back(site);
  return memory_.addObject(types_.layoutOf(type), name.str(), context_.needs.choice.contains(site));
}

/// A pointer that passes through memory may lead into any array that was stored there. So only a struct's arrays go to
/// memory, and its other members stay values.
std::optional<Pointer> Translator::allocateSplit(QualType type, Site site, const std::string& name) {
  if (!isStruct(type) || !types_.holdsPointer(type) || !hasSeparateMembers(type, ast_) ||
      context_.needs.unsplit.contains(site))
    return std::nullopt;
  const std::vector<Member> members = membersOf(type, Tables::Numbers, ast_, types_);
  if (members.size() > maxMembers) return std::nullopt;
  Layout& layout = partialLayouts_.emplace_back();
  std::vector<Memory::Table> tables;
  for (const Member& member : members) {
    if (!isTable(member)) {
      layout.leaves.push_back(leafOf(member, types_));
      continue;
    }
    simt::Buffer buffer{.name = name + member.path, .space = MemorySpace::Local, .bytes = types_.sizeOf(member.type)};
    std::ranges::replace(buffer.name, '.', '_');
    tables.push_back({member.offset, types_.sizeOf(member.type), addBuffer(nullptr, member.type, std::move(buffer))});
  }
  objectSites_.push_back(site);
  splitSites_.insert(site);
  return memory_.addObject(layout, name, context_.needs.choice.contains(site), std::move(tables));
}

Pointer Translator::addBuffer(const VarDecl* variable, QualType type, simt::Buffer buffer) {
  if (buffer.bytes > maxVariableBytes)
    throw Refusal({"E105", userRange(writer_.origin), "'" + buffer.name + "' is larger than the limit of 1 GB",
                   "Make the array smaller, or allocate it on the host and pass a pointer to it."});
  const Leaf component = types_.componentOf(type);
  buffer.element = storedType(component.type);
  buffer.isUnsigned = component.isUnsigned;
  buffer.declared = variable != nullptr ? context_.sources.range(variable->getSourceRange()) : writer_.origin.range;
  const auto number = static_cast<int>(context_.kernel.buffers.size());
  if (buffer.parameter >= 0 && types_.holdsPointer(type)) {
    Parameter& table = context_.kernel.parameters[buffer.parameter];
    const bool isWhole = table.kind == Parameter::Kind::Symbol && type->isArrayType();
    table.layout = types_.lettersOf(isWhole ? ast_.getAsArrayType(type)->getElementType() : type);
    if (const QualType entry = ast_.getBaseElementType(type);
        entry->isPointerType() && ast_.getBaseElementType(entry->getPointeeType())->isArithmeticType())
      memory_.choices().addresses().declareTargets(number, types_.componentOf(entry->getPointeeType()));
  }
  context_.kernel.buffers.push_back(std::move(buffer));
  return {Pointer::Base::Buffer, number};
}

void Translator::declare(const VarDecl& variable) {
  const At at(*this, variable.getSourceRange());
  if (variable.hasAttr<CUDASharedAttr>()) placeOf(variable);
  if (!variable.hasLocalStorage() || platformVariable(variable)) return;
  if (frame().declaredAhead.erase(&variable) == 0)
    bind(variable, variable.getInit(), frame().namesValues ? variable.getName() : "");
  else if (variable.hasInit())
    initialise(frame().places.at(&variable), variable.getType(), variable.getInit());
  if (frame().namesValues && variable.hasInit() && variable.getType()->isRealType() &&
      variable.getIdentifier() != nullptr)
    if (const auto first = numberIn(frame().places.at(&variable), variable.getType()))
      writer_.notes.noteFirstValue(*first, variable.getName().str());
  if (const auto* decomposition = dyn_cast<DecompositionDecl>(&variable))
    for (const BindingDecl* binding : decomposition->bindings()) {
      if (const VarDecl* holder = binding->getHoldingVar()) declare(*holder);
      const Pointer part = place(binding->getBinding());
      frame().places[binding] = part;
    }
}

void Translator::declareAhead(const VarDecl& variable) {
  const At at(*this, variable.getSourceRange());
  if (!variable.hasLocalStorage() || platformVariable(variable)) return;
  if (variable.getType()->isReferenceType() || isa<DecompositionDecl>(variable))
    writer_.refuse("a goto jumps back over the declaration of this reference, which is not supported",
                   "Rewrite the goto as a loop.");
  bind(variable, nullptr, frame().namesValues ? variable.getName() : "");
  frame().declaredAhead.insert(&variable);
}

Pointer Translator::bind(const VarDecl& variable, const Expr* initialiser, llvm::StringRef name) {
  const QualType type = variable.getType();
  const bool isReference = type->isReferenceType();
  const Pointer object = isReference ? place(initialiser) : allocate(type, &variable, name);
  if (!isa<ParmVarDecl>(variable)) frame().places[&variable] = object;
  if (!isReference && initialiser != nullptr) initialise(object, type, initialiser);
  return object;
}

Pointer Translator::placeOf(const ValueDecl& declaration) {
  if (const auto found = frame().places.find(&declaration); found != frame().places.end()) return found->second;
  if (const auto captured = capturedPlace(&declaration)) return *captured;
  if (const auto* function = dyn_cast<FunctionDecl>(&declaration)) return pointerTo(*function);

  const auto* variable = dyn_cast<VarDecl>(&declaration);
  if (const auto special = variable != nullptr ? platformVariable(*variable) : std::nullopt) return *special;
  // A lambda may use a constant without capturing it.
  if (variable != nullptr && variable->hasLocalStorage() && variable->isUsableInConstantExpressions(ast_)) {
    const Pointer copy = bind(*variable, variable->getInit(), "");
    frame().places.erase(variable);
    return copy;
  }
  if (variable == nullptr || variable->hasLocalStorage() || variable->getType()->isReferenceType())
    writer_.refuse("'" + declaration.getNameAsString() + "' cannot be accessed from this function",
                   "Pass its value as an argument.");
  if (const auto kind = annotation(*variable, "variable:")) return builtinVariable(*variable, *kind);
  if (variable->getType()->isCUDADeviceBuiltinTextureType()) return textureReference(*variable);
  if (const auto copy = constantWithPointers(*variable)) return *copy;
  const VarDecl* key = variable->getCanonicalDecl();
  if (!context_.staticBuffers.contains(key)) {
    const Pointer buffer = variable->hasAttr<CUDASharedAttr>() ? sharedVariable(*variable) : symbol(*variable);
    if (buffer.base != Pointer::Base::Buffer) return buffer;
    context_.staticBuffers[key] = buffer.id;
  }
  return {Pointer::Base::Buffer, context_.staticBuffers[key]};
}

/// Where the running lambda finds a variable that it captured; for no variable, the object behind its `this`.
std::optional<Pointer> Translator::capturedPlace(const ValueDecl* variable) {
  if (!isLambdaCallOperator(frame().function)) return std::nullopt;
  llvm::DenseMap<const ValueDecl*, FieldDecl*> fields;
  FieldDecl* thisField = nullptr;
  llvm::cast<CXXMethodDecl>(frame().function)->getParent()->getCaptureFields(fields, thisField);
  const FieldDecl* field = variable != nullptr ? fields.lookup(variable) : thisField;
  if (field == nullptr) return std::nullopt;
  const Pointer slot = displaced(frame().self, types_.offsetOf(*field));
  const bool holdsAddress =
      field->getType()->isReferenceType() || (variable == nullptr && field->getType()->isPointerType());
  return holdsAddress ? std::get<Pointer>(load(slot, field->getType()).at(0)) : slot;
}

Pointer Translator::builtinVariable(const VarDecl& variable, std::string_view kind) {
  Data parts;
  for (int dimension = 0; dimension < 3; ++dimension) {
    simt::Op op{.code = kind == "gridDim" ? Opcode::GridDim : Opcode::BlockDim, .target = dimension};
    if (kind == "threadIdx") op = {.code = Opcode::Index, .target = simt::threadAxis(dimension)};
    if (kind == "blockIdx") op = {.code = Opcode::Index, .target = simt::blockAxis(dimension)};
    parts.emplace_back(writer_.builder().append(std::move(op), ScalarType::I32));
  }
  return temporary(variable.getType(), &variable, parts);
}

Pointer Translator::sharedVariable(const VarDecl& variable) {
  const QualType type = variable.getType();
  simt::Buffer buffer{.name = variable.getNameAsString(), .space = MemorySpace::Shared};
  if (variable.hasExternalStorage()) {
    const std::vector<simt::Buffer>& buffers = context_.kernel.buffers;
    if (const auto found = std::ranges::find(buffers, true, &simt::Buffer::isDynamic); found != buffers.end())
      return {Pointer::Base::Buffer, static_cast<int>(found - buffers.begin())};
    buffer.isDynamic = true;
  } else {
    buffer.bytes = types_.sizeOf(type);
    std::vector<int64_t> shape;
    for (const auto* array = ast_.getAsConstantArrayType(type); array != nullptr;
         array = ast_.getAsConstantArrayType(array->getElementType()))
      shape.push_back(array->getSExtSize());
    if (!shape.empty()) context_.sharedShapes.push_back(std::move(shape));
  }
  return addBuffer(&variable, type, std::move(buffer));
}

/// Such as a `constexpr` function pointer, or a table of strings. It is built anew where it is used.
std::optional<Pointer> Translator::constantWithPointers(const VarDecl& variable) {
  const VarDecl* definition = &variable;
  const Expr* initialiser = variable.getAnyInitializer(definition);
  if (initialiser == nullptr || initialiser->isValueDependent()) return std::nullopt;
  const QualType type = definition->getType();
  if (!ast_.getBaseElementType(type).isConstQualified() || !types_.holdsPointer(type) ||
      definition->evaluateValue() == nullptr || !constantsInProgress_.insert(definition).second)
    return std::nullopt;
  const Pointer copy = allocate(type, definition, variable.getName());
  initialise(copy, type, initialiser);
  constantsInProgress_.erase(definition);
  return copy;
}

Pointer Translator::symbol(const VarDecl& variable) {
  const VarDecl* definition = variable.getDefinition() != nullptr ? variable.getDefinition() : &variable;
  const QualType type = definition->getType();
  const std::string name = variable.getNameAsString();
  const bool isReadOnly = ast_.getBaseElementType(type).isConstQualified();
  const bool isDeviceVariable =
      isMarked<CUDADeviceAttr>(*definition) || isMarked<CUDAConstantAttr>(*definition) || definition->isStaticLocal();
  const Expr* initialiser = variable.getAnyInitializer(definition);
  if (!isDeviceVariable && (!isReadOnly || initialiser == nullptr))
    writer_.refuse("'" + name + "' is a host variable, which device code cannot access",
                   "Pass it as a parameter, or declare it __device__.");

  Parameter parameter{.name = name, .qualifiedName = qualifiedNameOf(variable)};
  if (types_.sizeOf(type) > maxVariableBytes)
    throw Refusal({"E105", userRange(writer_.origin), "'" + name + "' is larger than the limit of 1 GB",
                   "Make the array smaller, or allocate it on the host and pass a pointer to it."});
  // CUDA allows only constructors that do nothing, unless they are constexpr.
  const auto* construction = dyn_cast_or_null<CXXConstructExpr>(initialiser);
  const bool isLeftAlone =
      construction != nullptr && construction->getNumArgs() == 0 &&
      (construction->getConstructor()->isTrivial() || !construction->getConstructor()->isConstexpr());
  if (initialiser != nullptr && !isLeftAlone) {
    const APValue* known = initialiser->isValueDependent() ? nullptr : definition->evaluateValue();
    auto bytes = known != nullptr ? types_.bytesOf(*known, type) : std::nullopt;
    if (!bytes)
      writer_.refuse("the initialiser of '" + name + "' contains something other than numeric constants",
                     "Initialise it from the host, or pass it as a kernel parameter.");
    // A constant that is no table is just its value.
    if (isReadOnly && !type->isArrayType() && types_.sizeOf(type) <= maxObjectBytes) {
      Data data;
      for (const Leaf& leaf : types_.layoutOf(type).leaves) {
        uint64_t bits = 0;
        std::memcpy(&bits, bytes->data() + leaf.offset, byteSize(leaf.type));
        data.push_back(leaf.isPointer() ? Datum(Pointer{}) : writer_.constant(leaf.type, bits));
      }
      return temporary(type, &variable, data);
    }
    parameter.initial = std::move(*bytes);
  }

  const bool isConstant =
      isMarked<CUDAConstantAttr>(*definition) || (isReadOnly && !isMarked<CUDADeviceAttr>(*definition));
  return addSymbol(definition, type, std::move(parameter), isConstant);
}

/// The parameter comes with its name and its initial bytes.
Pointer Translator::addSymbol(const VarDecl* variable, QualType type, Parameter parameter, bool isConstant) {
  const Leaf component = types_.componentOf(type);
  parameter.kind = Parameter::Kind::Symbol;
  parameter.type = component.type;
  parameter.isUnsigned = component.isUnsigned;
  parameter.spelling = types_.spell(type);
  parameter.symbolBytes = types_.sizeOf(type);
  std::vector<Parameter>& parameters = context_.kernel.parameters;
  appendParameter(context_.kernel, std::move(parameter));
  if (parameters.back().qualifiedName == parameters.back().name) parameters.back().qualifiedName.clear();
  return addBuffer(variable, type,
                   {.name = parameters.back().name,
                    .space = isConstant ? MemorySpace::Constant : MemorySpace::Global,
                    .parameter = static_cast<int>(parameters.size()) - 1});
}

Pointer Translator::stringConstant(const StringLiteral& text) {
  Parameter parameter{.name = "text", .initial = {text.getBytes().begin(), text.getBytes().end()}};
  parameter.qualifiedName = "string " + llvm::utohexstr(llvm::xxh3_64bits(text.getBytes()));
  parameter.initial.resize(types_.sizeOf(text.getType()));
  const Pointer start = addSymbol(nullptr, text.getType(), std::move(parameter), true);
  context_.texts.insert(start.id);
  return start;
}

} // namespace tilescope::frontend
