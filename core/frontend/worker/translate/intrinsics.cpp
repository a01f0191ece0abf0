// Functions without a body: those that the prelude annotates with an opcode, and Clang's builtins.
#include "core/frontend/worker/translate/translator.h"

#include "core/base/accuracy.h"
#include "core/frontend/worker/ssa/failures.h"
#include "core/simt/marks.h"

#include <clang/Basic/Builtins.h>

namespace tilescope::frontend {
namespace {

using namespace clang;

constexpr std::pair<std::string_view, simt::MemorySpace> spaceTests[] = {{"is_global", simt::MemorySpace::Global},
                                                                         {"is_shared", simt::MemorySpace::Shared},
                                                                         {"is_constant", simt::MemorySpace::Constant}};

Opcode opcodeOf(std::string_view name) {
  if (const auto code = simt::opcodeNamed(name)) return *code;
  throw InternalError("the prelude names the unknown opcode " + std::string(name));
}

Data warpProduct(const Writer& writer, const Data& operands, const Layout& result) {
  simt::Op op{.code = Opcode::WarpMma};
  for (const Datum& operand : operands) op.operands.push_back(std::get<ValueId>(operand));
  for (const Leaf& leaf : result.leaves) op.results.push_back(writer.body().addValue({leaf.type}));
  const std::vector<ValueId>& sums = writer.builder().append(std::move(op)).results;
  return {sums.begin(), sums.end()};
}

} // namespace

/// `name` is an opcode; "atomic:" and a combiner; "unfused:", "approx:" or "ftz:" and an opcode; "pack", which makes a
/// vector of its operands; "copy_mark"; or "shared_address" or "shared_pointer", which convert to and from PTX's
/// addresses. The object of a method is the first operand.
Data Translator::intrinsic(const FunctionDecl& callee, std::string_view name, const Pointer& self,
                           llvm::ArrayRef<const Expr*> arguments) {
  for (const auto& [test, space] : spaceTests)
    if (name == test) return {pointsInto(space, arguments.front())};
  QualType result = callee.getReturnType();
  std::vector<Data> operands;
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&callee))
    result = ast_.getRecordType(constructor->getParent());
  else if (const auto* method = dyn_cast<CXXMethodDecl>(&callee); method != nullptr && method->isInstance())
    operands.push_back(load(self, method->getFunctionObjectParameterType()));
  for (const Expr* argument : arguments) operands.push_back(value(argument));

  Data all;
  for (const Data& operand : operands) all.insert(all.end(), operand.begin(), operand.end());
  if (name == "pack") return all;
  if (name == "copy_mark") {
    const auto number = [&](size_t at) { return writer_.constantOf(std::get<ValueId>(all.at(at))).value_or(0); };
    // Code that never runs may wait for a negative number of groups.
    const auto groups = static_cast<int>(std::min<uint64_t>(number(1), INT32_MAX));
    const simt::Op mark{.code = Opcode::Fence, .bits = number(0), .target = groups};
    context_.hasMarks |= simt::markOf(mark) == simt::Mark::Begin || simt::markOf(mark) == simt::Mark::BlockEnd;
    if (context_.keepsMarks) writer_.builder().append(mark);
    return {};
  }
  if (name.starts_with("texture_")) return {describeTexture(name, all)};
  if (name == "shared_address")
    return {writer_.resize(sharedWindow_.addressOf(std::get<Pointer>(all.at(0))), ScalarType::I64, true)};
  if (name == "shared_pointer") return {sharedWindow_.pointerAt(std::get<ValueId>(all.at(0)))};
  if (name == "warp_mma") return warpProduct(writer_, all, types_.layoutOf(result));
  const bool isUnfused = name.starts_with("unfused:");
  const Accuracy accuracy = name.starts_with("ftz:")      ? Accuracy::Flushed
                            : name.starts_with("approx:") ? Accuracy::Approximate
                                                          : Accuracy::Precise;
  if (isUnfused || accuracy != Accuracy::Precise) name.remove_prefix(name.find(':') + 1);
  const size_t colon = name.find(':');
  simt::Op op{.code = opcodeOf(name.substr(0, colon)), .isUnfused = isUnfused};
  setAccuracy(op, accuracy);
  if (colon != std::string_view::npos) op.combiner = opcodeOf(name.substr(colon + 1));
  return applyToLeaves(std::move(op), operands, types_.layoutOf(result));
}

/// An op on vectors works on each component, and repeats the operands that have only one.
Data Translator::applyToLeaves(simt::Op op, const std::vector<Data>& operands, const Layout& result) {
  const bool isAtomic = simt::isAtomic(op.code);
  const auto forLeaf = [&](size_t leaf) {
    op.operands.clear();
    for (const Data& operand : llvm::drop_begin(operands, isAtomic ? 1 : 0))
      op.operands.push_back(std::get<ValueId>(operand.at(operand.size() == 1 ? 0 : leaf)));
    return op;
  };
  if (result.leaves.empty() && !simt::isShuffle(op.code)) writer_.builder().append(forLeaf(0));
  Data results;
  for (const Leaf& leaf : result.leaves) {
    if (leaf.isPointer())
      writer_.refuse("a pointer cannot be exchanged between threads", "Exchange its index into the array instead.");
    simt::Op part = forLeaf(results.size());
    if (simt::isShuffle(op.code) && leaf.type == ScalarType::I1) {
      part.operands[1] = writer_.resize(part.operands[1], ScalarType::I32, true);
      const ValueId word = writer_.builder().append(std::move(part), ScalarType::I32);
      results.emplace_back(writer_.convert(word, {ScalarType::I32}, leaf));
      continue;
    }
    results.emplace_back(
        isAtomic ? memory_.atomic(displaced(std::get<Pointer>(operands[0].at(0)), leaf.offset), std::move(part))
                 : writer_.builder().append(std::move(part), leaf.type));
  }
  return results;
}

std::optional<Data> Translator::builtin(const CallExpr& call, const FunctionDecl& callee) {
  if (callee.getBuiltinID() == 0 || !callee.getName().starts_with("__builtin_")) return std::nullopt;
  switch (callee.getBuiltinID()) {
  case Builtin::BI__builtin_expect:
  case Builtin::BI__builtin_assume_aligned: return value(call.getArg(0));
  case Builtin::BI__builtin_addressof: return Data{place(call.getArg(0))};
  case Builtin::BI__builtin_memcpy: return copyBytes({call.getArgs(), call.getNumArgs()});
  case Builtin::BI__builtin_trap:
    writer_.builder().append({.code = Opcode::Trap, .text = "__builtin_trap() was called"});
    return Data{};
  case Builtin::BI__builtin_unreachable:
    writer_.builder().append(unreachableMark("__builtin_unreachable() is reached"));
    return Data{};
  case Builtin::BI__builtin_assume: return Data{};
  default: break;
  }
  if (const auto known = constant(&call)) return Data{*known};
  writer_.refuse("'" + callee.getNameAsString() + "' is not supported", "Use the equivalent CUDA intrinsic.");
}

} // namespace tilescope::frontend
