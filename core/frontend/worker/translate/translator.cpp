#include "core/frontend/worker/translate/translator.h"

#include "core/frontend/worker/ssa/tidy.h"

#include <algorithm>

namespace tilescope::frontend {

using namespace clang;

Translator::At::At(Translator& translator, clang::SourceRange range)
    : writer_(translator.writer_), outer_(writer_.origin) {
  if (const SourceRange mapped = translator.context_.sources.range(range); mapped.line > 0)
    writer_.origin = {mapped, translator.frame().inlinedAt};
}

Translator::Translator(KernelContext& context, simt::Body& body)
    : context_(context), ast_(context.ast), writer_(body), variables_(writer_),
      memory_(writer_, variables_, context.kernel), types_(ast_, writer_) {}

void Translator::translateKernel(const FunctionDecl& function) {
  try {
    frames_.push_back({.function = &function, .resultType = function.getReturnType()});
    const At at(*this, function.getLocation());
    context_.inspect(function, writer_.origin);
    if (function.getBody() == nullptr)
      writer_.refuse("this instantiation has no body in this file", "Remove its `extern template` declaration.");
    for (const ParmVarDecl* parameter : function.parameters()) addParameter(*parameter);
    inScope(Scope::Kind::Return, [&] { statement(function.getBody()); });
    writer_.builder().yield();
    tidy(writer_.body(), variables_.replacements());
  } catch (const NeedsMemory& need) {
    throw RetryInMemory{objectSites_[need.object]};
  }
}

void Translator::addParameter(const ParmVarDecl& parameter) {
  const At at(*this, parameter.getSourceRange());
  std::vector<Parameter>& parameters = context_.kernel.parameters;
  const auto position = static_cast<int>(parameters.size());
  const QualType type = parameter.getType();
  std::string name = parameter.getNameAsString();
  // The parameters of a pack share one name.
  if (name.empty()) name = "unnamed";
  while (std::ranges::count(parameters, name, &Parameter::name) != 0) name += std::to_string(position);

  const QualType held = type->isPointerType() ? type->getPointeeType() : type;
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (ast_.getBaseElementType(held)->isPointerType() || held->isFunctionType())
    writer_.refuse("the parameter '" + name + "' points to " + (held->isFunctionType() ? "a function" : "pointers"),
                   held->isFunctionType() ? "Make the function a template argument."
                                          : "Pass one flat array, and offsets into it.");
  if (type->isReferenceType() || (record != nullptr && !annotation(*record, "type:")))
    writer_.refuse("the parameter '" + name + "' is a " + (record != nullptr ? "struct" : "reference") + ", '" +
                       types_.spell(type) + "'",
                   "Pass numbers and pointers as separate parameters.");

  const Leaf leaf = type->isPointerType() ? types_.componentOf(held) : types_.leafOf(type);
  parameters.push_back({name, type->isPointerType() ? Parameter::Kind::Pointer : Parameter::Kind::Scalar, leaf.type,
                        leaf.isUnsigned, types_.spell(type)});
  const Datum argument = type->isPointerType()
                             ? Datum(addBuffer(&parameter, held, {.name = name, .parameter = position}))
                             : Datum(writer_.builder().append({.code = Opcode::Param, .target = position}, leaf.type));
  store(frame().places[&parameter] = allocate(type, &parameter, name), type, {argument});
}

void Translator::translateFunction(const FunctionDecl& function) {
  isPureFunction_ = true;
  frames_.push_back({.function = &function, .resultType = function.getReturnType()});
  for (const ParmVarDecl* parameter : function.parameters()) {
    const ValueId argument = writer_.body().addValue({types_.leafOf(parameter->getType()).type});
    writer_.region().arguments.push_back(argument);
    store(frame().places[parameter] = allocate(parameter->getType(), parameter, parameter->getName()),
          parameter->getType(), {argument});
  }
  frame().result = allocate(function.getReturnType(), &function);
  inScope(Scope::Kind::Return, [&] { statement(function.getBody()); });
  const Data result = load(frame().result, function.getReturnType());
  writer_.builder().yield({std::get<ValueId>(result.at(0))});
  tidy(writer_.body(), variables_.replacements());
}

int Translator::pureFunction(const FunctionDecl& function) {
  if (!context_.functions.contains(&function)) {
    simt::Function translated;
    translated.name = function.getNameAsString();
    Translator(context_, translated).translateFunction(function);
    context_.functions[&function] = static_cast<int>(context_.kernel.functions.size());
    context_.kernel.functions.push_back(std::move(translated));
  }
  return context_.functions[&function];
}

void Translator::refuseConstruct(const Stmt& construct) const {
  if (isa<AsmStmt>(construct))
    writer_.refuse("inline assembly cannot be converted", "Write it with CUDA's operators and intrinsics.");
  if (isa<GotoStmt, IndirectGotoStmt>(construct))
    writer_.refuse("goto cannot be converted", "Use break, continue or return.");
  if (isa<SwitchCase>(construct))
    writer_.refuse("this label lies inside another statement of its switch", "Put each label directly in the switch.");
  if (isa<CXXNewExpr, CXXDeleteExpr>(construct))
    writer_.refuse("a tile kernel cannot allocate memory", "Allocate it on the host, and pass a pointer.");
  if (isa<CUDAKernelCallExpr>(construct))
    writer_.refuse("a tile kernel cannot launch another", "Launch both from the host.");
  if (isa<StringLiteral, PredefinedExpr>(construct))
    writer_.refuse("strings cannot be converted", "Copy the characters into an array.");
  writer_.refuse(std::string("this construct (Clang's ") + construct.getStmtClassName() + ") is not supported",
                 "Write it with plain expressions, loops and functions.");
}

void translateKernel(const FunctionDecl& function, SourceMap& sources, const Inspector& inspect, SourceKernel& into) {
  std::set<Site> sitesInMemory;
  while (!into.kernel) {
    KernelContext context{function.getASTContext(), sources, inspect, sitesInMemory};
    context.kernel.name = into.name;
    context.kernel.instantiation = into.instantiation;
    context.kernel.range = into.range;
    try {
      Translator(context, context.kernel).translateKernel(function);
      into.kernel = std::move(context.kernel);
      into.sharedShapes = std::move(context.sharedShapes);
    } catch (const RetryInMemory& retry) {
      if (!sitesInMemory.insert(retry.site).second) throw InternalError("a variable cannot be put in local memory");
    }
  }
}

} // namespace tilescope::frontend
