// Inline PTX: the operands of an `asm` statement, and the prelude's functions for its instructions.
#include "core/frontend/worker/translate/translator.h"

#include <clang/AST/Attr.h>

namespace tilescope::frontend {
namespace {

using namespace clang;

/// The register that a constraint such as "=r" asks for. A constant keeps its own type.
std::optional<ScalarType> registerFor(StringRef constraint) {
  switch (constraint.empty() ? 'n' : constraint.back()) {
  case 'h': return ScalarType::I16;
  case 'r': return ScalarType::I32;
  case 'l': return ScalarType::I64;
  case 'f': return ScalarType::F32;
  case 'd': return ScalarType::F64;
  default: return std::nullopt;
  }
}

} // namespace

std::vector<ptx::Meaning> Translator::meaningsOf(const std::string& name) {
  std::vector<ptx::Meaning> meanings;
  for (const NamedDecl* found : ast_.getTranslationUnitDecl()->lookup(&ast_.Idents.get(name))) {
    const auto* function = dyn_cast<FunctionDecl>(found);
    if (function == nullptr || !context_.sources.isInPrelude(function->getLocation())) continue;
    const QualType type = function->getReturnType();
    ptx::Meaning& meaning = meanings.emplace_back(ptx::Meaning{.results = types_.layoutOf(type).leaves});
    for (const ParmVarDecl* parameter : function->parameters())
      meaning.parameters.push_back(types_.layoutOf(parameter->getType()).leaves.front());
    meaning.call = [this, function, type](const Data& arguments) {
      const Pointer result = allocate(type, function);
      Frame inlined{.function = function, .namesValues = false, .result = result, .resultType = type};
      for (const auto& [parameter, argument] : llvm::zip(function->parameters(), arguments))
        inlined.places[parameter] = temporary(parameter->getType(), parameter, {argument});
      runBody(std::move(inlined));
      return load(result, type);
    };
  }
  return meanings;
}

void Translator::assembly(const GCCAsmStmt& statement) {
  ptx::Machine machine(writer_, memory_, sharedWindow_, context_.kernel,
                       [this](const std::string& name) { return meaningsOf(name); });
  const auto nameOf = [](unsigned number) { return "%" + std::to_string(number); };
  const auto leafOf = [&](const Expr* operand) {
    const std::vector<Leaf>& leaves = types_.layoutOf(operand->getType()).leaves;
    if (leaves.size() != 1)
      writer_.refuse("this inline PTX operand is not a scalar", "Pass each component as a separate operand.");
    return leaves.front();
  };
  const auto bind = [&](unsigned number, StringRef constraint, const Leaf& leaf, Datum datum) {
    const auto type = registerFor(constraint);
    if (auto* held = std::get_if<ValueId>(&datum); held != nullptr && type && bitWidth(*type) != bitWidth(leaf.type))
      *held = writer_.convert(*held, leaf, {*type});
    machine.bind(nameOf(number), datum);
  };

  std::vector<Pointer> outputs;
  for (unsigned at = 0; at < statement.getNumOutputs(); ++at) {
    const Expr* output = statement.getOutputExpr(at);
    const Leaf leaf = leafOf(output);
    outputs.push_back(place(output));
    bind(at, statement.getOutputConstraint(at), leaf,
         statement.isOutputPlusConstraint(at) ? load(outputs.back(), output->getType()).front()
                                              : writer_.constant(leaf.type, 0));
  }
  for (unsigned at = 0; at < statement.getNumInputs(); ++at) {
    const Expr* input = statement.getInputExpr(at);
    const Datum datum = (input->isGLValue() ? read(input) : value(input)).front();
    const StringRef constraint = statement.getInputConstraint(at);
    bind(statement.getNumOutputs() + at, constraint, leafOf(input), datum);
    // A digit ties the input to that output's register.
    if (unsigned tied = 0; !constraint.getAsInteger(10, tied) && tied < outputs.size())
      bind(tied, statement.getOutputConstraint(tied), leafOf(input), datum);
  }
  const Datum carry = load(carry_, ast_.BoolTy).front();
  machine.bind(ptx::carryRegister, carry);

  machine.run(statement.getAsmString()->getString());

  if (const Datum now = machine.read(ptx::carryRegister, {ScalarType::I1}); now != carry)
    store(carry_, ast_.BoolTy, {now});
  for (unsigned at = 0; at < statement.getNumOutputs(); ++at) {
    const Expr* output = statement.getOutputExpr(at);
    store(outputs[at], output->getType(), {machine.read(nameOf(at), leafOf(output))});
  }
}

} // namespace tilescope::frontend
