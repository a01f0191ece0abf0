#include "core/frontend/worker/translate/translator.h"

#include "core/frontend/worker/ssa/companions.h"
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
      writer_.refuse("this template instantiation has no definition in this file",
                     "Remove its `extern template` declaration.");
    for (const Site callee : context_.needs.callees)
      pointedFunctions_.push_back(static_cast<const FunctionDecl*>(callee));
    std::ranges::sort(pointedFunctions_, {}, &Decl::getID);
    carry_ = allocate(ast_.BoolTy, &function, "carry");
    for (const ParmVarDecl* parameter : function.parameters()) addParameter(*parameter);
    inScope(Scope::Kind::Return, [&] { statement(function.getBody()); });
    writer_.builder().yield();
    requireUnmovedTexts();
    requireKnownCallees();
    memory_.choices().resolve(variables_.replacements());
    context_.notes = writer_.notes.notesOf(writer_.body(), variables_.replacements());
    tidy(writer_.body(), variables_.replacements());
    dropUnusedSymbols(context_.kernel, context_.texts);
    dropUnusedCompanions(context_.kernel);
    typeTargets(context_.kernel);
  } catch (const NeedsMemory& need) {
    const Site site = objectSites_[need.object];
    if (splitSites_.contains(site)) throw Retry{&SiteNeeds::unsplit, site};
    if (!context_.needs.tables.contains(site)) throw Retry{&SiteNeeds::memory, site};
    const auto& parameter = *static_cast<const ParmVarDecl*>(site);
    throw Refusal({"E102", context_.sources.range(parameter.getSourceRange()),
                   "the struct parameter '" + parameter.getNameAsString() +
                       "' contains a large array, and the kernel modifies the struct or indexes into it as a whole",
                   "Pass the array as a separate pointer parameter."});
  } catch (const NeedsChoice& need) {
    throw Retry{&SiteNeeds::choice, objectSites_[memory_.objectWith(need.cell)]};
  }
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
  if (isa<GotoStmt, IndirectGotoStmt>(construct))
    writer_.refuse("a goto that jumps into a block, or across another goto's loop, is not supported",
                   "Rewrite it with branches and loops.");
  if (isa<SwitchCase>(construct))
    writer_.refuse("this case label is nested inside another statement, which is not supported",
                   "Put every case label directly in the body of the switch.");
  if (isa<CUDAKernelCallExpr>(construct))
    writer_.refuse("a cuTile kernel cannot launch another kernel (dynamic parallelism)",
                   "Launch both kernels from the host.");
  writer_.refuse(std::string("this C++ construct (a ") + construct.getStmtClassName() +
                     " in Clang's AST) is not supported",
                 "Rewrite it with ordinary expressions, loops and functions.");
}

Data Translator::refuseAndGoOn(std::string message, std::string workaround, QualType type,
                               llvm::ArrayRef<const Expr*> arguments) {
  if (!context_.refusal)
    context_.refusal = Diagnostic{"E102", userRange(writer_.origin), std::move(message), std::move(workaround)};
  Pointer place{Pointer::Base::Buffer};
  for (const Expr* argument : arguments) {
    if (!argument->getType()->isArithmeticType()) continue;
    const ValueId position = writer_.convert(number(argument), types_.leafOf(argument->getType()), {ScalarType::I64});
    place = advanced(writer_, place, position, types_.sizeOf(type));
  }
  const auto unknownMemory = [&](simt::MemorySpace space) {
    return addBuffer(nullptr, ast_.UnsignedCharTy, {.name = "unknown", .space = space});
  };
  Data unknown;
  for (const Leaf& leaf : types_.layoutOf(type).leaves) {
    if (unknown.empty()) place.id = unknownMemory(simt::MemorySpace::Texture).id;
    unknown.push_back(leaf.isPointer() ? unknownMemory(simt::MemorySpace::Local)
                                       : memory_.load(place, {{leaf}}).front());
  }
  return unknown;
}

void translateKernel(const FunctionDecl& function, SourceMap& sources, const Inspector& inspect, SourceKernel& into) {
  std::optional<Diagnostic> refusal;
  bool needsMarks = false;
  for (SiteNeeds needs; !into.kernel || (needsMarks && !into.withMarks);) {
    KernelContext context{function.getASTContext(), sources, inspect, needs};
    context.refusal = refusal;
    context.keepsMarks = needsMarks;
    context.kernel.name = into.name;
    context.kernel.instantiation = into.instantiation;
    context.kernel.range = into.range;
    try {
      Translator(context, context.kernel).translateKernel(function);
      (context.refusal ? into.outline : needsMarks ? into.withMarks : into.kernel) = std::move(context.kernel);
      needsMarks = context.hasMarks;
      into.notes = std::make_shared<SourceNotes>(std::move(context.notes));
      into.padding = std::move(context.padding);
      into.sharedShapes = std::move(context.sharedShapes);
    } catch (const Retry& retry) {
      if (retry.need == &SiteNeeds::skipped) refusal = context.refusal;
      if ((needs.*retry.need).insert(retry.site).second) continue;
      throw InternalError("a variable cannot be given the storage that it needs");
    } catch (const Refusal&) {
      if (!context.refusal) throw;
    }
    if (context.refusal) throw Refusal(*context.refusal);
  }
}

} // namespace tilescope::frontend
