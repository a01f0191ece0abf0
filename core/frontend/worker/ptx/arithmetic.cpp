// MMA instructions, and instructions that are implemented by a function in resources/prelude/tilescope/ptx.h.
#include "core/frontend/worker/ptx/machine.h"
#include "core/frontend/worker/ssa/address.h"
#include "core/simt/approximations.h"

#include <algorithm>
#include <charconv>

namespace tilescope::frontend::ptx {
namespace {

using enum ScalarType;

/// Modifiers that change no result, or that `compute` and `apply` see to.
bool isLeftOutOfName(std::string_view modifier) {
  constexpr std::string_view modifiers[] = {"approx",  "full",    "rn",      "sync",    "aligned", "ftz",      "noftz",
                                            "relu",    "sat",     "cc",      "global",  "cta",     "gpu",      "sys",
                                            "relaxed", "acquire", "release", "acq_rel", "shared",  "satfinite"};
  return modifier.starts_with("L2::") || modifier == "shared::cta" || std::ranges::count(modifiers, modifier) != 0;
}

std::string nameOf(const Statement& statement, bool splitsPairs) {
  std::string name = statement.opcode == "red" ? "atom" : statement.opcode;
  for (const std::string& modifier : statement.modifiers)
    if (!isLeftOutOfName(modifier))
      name += "_" + modifier.substr(0, modifier.size() - (splitsPairs && modifier.ends_with("x2") ? 2 : 0));
  return name;
}

/// Without `.ftz`, `rcp.approx` gives subnormal results, which an approximate division does not. An fp16 `tanh` would
/// be rounded once more than the instruction is.
Accuracy accuracyAskedBy(const Statement& statement) {
  const bool flushes = statement.has("ftz");
  if (!statement.has("approx") || (statement.opcode == "rcp" && !flushes) ||
      (statement.opcode == "tanh" && !statement.has("f32")))
    return Accuracy::Precise;
  return flushes ? Accuracy::Flushed : Accuracy::Approximate;
}

/// The number after a letter of "m16n8k16", or 0.
int extentIn(std::string_view shape, char letter) {
  int extent = 0;
  if (const size_t at = shape.find(letter); at != std::string_view::npos)
    std::from_chars(shape.data() + at + 1, shape.data() + shape.size(), extent);
  return extent;
}

} // namespace

std::optional<Meaning> Machine::meaningOf(const std::string& name, size_t arguments) const {
  for (Meaning& meaning : find_("__ptx_" + name))
    if (meaning.parameters.size() == arguments) return std::move(meaning);
  return std::nullopt;
}

Datum Machine::adjusted(const std::string& modifier, const Datum& value) {
  const auto* made = std::get_if<ValueId>(&value);
  if (made == nullptr || !current_->has(modifier) || isInteger(writer_.typeOf(*made))) return value;
  const ScalarType type = writer_.typeOf(*made);
  // An approximation's error hides its flushing, and a conversion flushes only floats.
  if (modifier == "ftz" && (current_->has("approx") || (current_->opcode == "cvt" && type != F32))) return value;
  const auto adjust = meaningOf(modifier + "_" + std::string(info(type).name), 1);
  if (!adjust) refuse();
  return adjust->call({value}).front();
}

Data Machine::apply(const Meaning& meaning, Data arguments) {
  for (Datum& argument : arguments) argument = adjusted("ftz", argument);
  const size_t start = writer_.region().ops.size();
  Data results = meaning.call(arguments);
  std::vector<simt::Op>& ops = writer_.region().ops;
  if (const Accuracy accuracy = accuracyAskedBy(*current_); accuracy != Accuracy::Precise)
    for (size_t at = start; at < ops.size(); ++at) simt::approximate(writer_.body(), ops[at], accuracy);
  if (results.empty()) return results;
  if (current_->has("relu") && !isFloat(meaning.results[0].type)) refuse();
  for (const char* modifier : {"ftz", "sat", "relu", "satfinite"}) results[0] = adjusted(modifier, results[0]);
  return results;
}

void Machine::compute(const Statement& statement) {
  const std::string& opcode = statement.opcode;
  const bool hasResult = opcode != "red" && opcode != "bar" && opcode != "barrier" && opcode != "cp" &&
                         opcode != "nanosleep" && !statement.operands.empty();
  std::vector<Operand> sources(statement.operands.begin() + (hasResult ? 1 : 0), statement.operands.end());
  if (statement.has("L2::cache_hint") && !sources.empty()) sources.pop_back();
  if (opcode == "addc" || opcode == "subc" || opcode == "madc") sources.push_back({.words = {carryRegister}});

  std::string name = nameOf(statement, false);
  // Lifting follows a float through a shuffle only if it stays one.
  if (opcode == "shfl" && name.ends_with("b32") && !sources.empty()) {
    const Datum moved = datumOf(sources[0].words[0], I32);
    if (std::holds_alternative<ValueId>(moved) && writer_.typeOf(std::get<ValueId>(moved)) == F32)
      name[name.size() - 3] = 'f';
  }

  // An integer's saturation is part of the name, unless it comes from a float, which always saturates.
  auto meaning = statement.has("sat") ? meaningOf(name + "_sat", sources.size()) : std::nullopt;
  const bool saturates = meaning.has_value();
  if (!meaning) meaning = meaningOf(name, sources.size());
  const bool isOnPairs = !meaning;
  const bool pairsSources = isOnPairs && !statement.modifiers.empty() && !statement.modifiers.back().ends_with("x2");
  if (isOnPairs) meaning = meaningOf(nameOf(statement, true), pairsSources ? 1 : sources.size());
  const bool makesPair = std::ranges::any_of(statement.modifiers, [](auto& each) { return each.ends_with("x2"); });
  if (!meaning || (isOnPairs && (!makesPair || opcode == "setp" || (pairsSources && sources.size() != 2))) ||
      (hasResult && meaning->results.empty()) ||
      (statement.has("sat") && !saturates && isInteger(typeAt(0).type) && isInteger(meaning->results[0].type)))
    refuse();

  if (isOnPairs) {
    Values parts;
    for (const int part : {0, 1}) {
      Data arguments;
      for (const Leaf& leaf : meaning->parameters)
        arguments.push_back(pairsSources ? read(sources[1 - part].words[0], leaf)
                                         : partOf(number(sources[arguments.size()].words[0], I32), part, leaf.type));
      parts.push_back(std::get<ValueId>(apply(*meaning, arguments).front()));
    }
    return write(operand(0).words[0], join(parts));
  }

  Data arguments;
  for (const Leaf& leaf : meaning->parameters) {
    const Operand& source = sources[arguments.size()];
    if (!leaf.isPointer() && (source.kind != Operand::Kind::Plain || source.words.size() != 1)) refuse();
    arguments.push_back(leaf.isPointer() ? addressOf(source) : read(source.words[0], leaf));
  }
  fenceIf(statement.has("release") || statement.has("acq_rel"));
  const Data results = apply(*meaning, arguments);
  fenceIf(statement.has("acquire") || statement.has("acq_rel"));
  if (!hasResult) return;
  std::vector<Word> targets = operand(0).words;
  if (statement.has("cc")) targets.emplace_back(carryRegister);
  if (targets.size() > results.size() || operand(0).kind != Operand::Kind::Plain) refuse();
  for (size_t at = 0; at < targets.size(); ++at) write(targets[at], results[at], meaning->results[at].isUnsigned);
}

/// A pointer plus a number stays a pointer.
bool Machine::computeOnPointer(const Statement& statement) {
  if (statement.opcode != "add" || statement.modifiers.size() != 1 || statement.operands.size() != 3) return false;
  const Datum base = datumOf(operand(1).words[0], typeAt(0).type);
  if (!std::holds_alternative<Pointer>(base)) return false;
  write(operand(0).words[0], advanced(writer_, std::get<Pointer>(base), number(operand(2).words[0], I64), 1));
  return true;
}

void Machine::multiplyMatrices(const Statement& statement) {
  const auto [sum, left, right] = std::tuple(typeAt(0), typeAt(2), typeAt(1));
  const auto shape = std::ranges::find_if(statement.modifiers, [](auto& each) { return each.starts_with('m'); });
  const ScalarType wanted = left.type == I8 ? I32 : left.type == F64 ? F64 : F32;
  if (shape == statement.modifiers.end() || left.type != right.type || sum.type != typeAt(3).type ||
      (sum.type != wanted && (sum.type != F16 || left.type != F16)) || left.type == F32 ||
      (isInteger(left.type) && left.type != I8) || statement.has("satfinite") ||
      statement.name().find(".row.col.") == std::string::npos || statement.operands.size() != 4)
    refuse();
  const auto [m, n, k] = std::tuple(extentIn(*shape, 'm'), extentIn(*shape, 'n'), extentIn(*shape, 'k'));
  if ((m != 8 && m != 16) || n != 8 || k * byteSize(left.type) < 16 || (k & (k - 1)) != 0) refuse();

  const unsigned signs = (left.isUnsigned ? 1U : 0U) | (right.isUnsigned ? 2U : 0U);
  simt::Op op{.code = Opcode::WarpMma,
              .operands = {writer_.constant(I32, UINT32_MAX), writer_.constant(I32, m), writer_.constant(I32, signs)}};
  const auto add = [&](size_t at, ScalarType type, int elements) {
    const int parts = std::max(1, 4 / byteSize(type));
    if (std::ssize(operand(at).words) * parts * warpSize != elements) refuse("it has the wrong number of registers");
    for (const Word& word : operand(at).words)
      if (type == TF32)
        op.operands.push_back(
            writer_.reinterpret(writer_.apply(Opcode::And, {number(word, I32), writer_.constant(I32, ~0x1fffU)}), F32));
      else
        for (int part = 0; part < parts; ++part)
          op.operands.push_back(parts == 1 ? number(word, type) : partOf(number(word, I32), part, type));
  };
  add(1, left.type, m * k);
  add(2, right.type, n * k);
  add(3, sum.type, m * n);
  const std::vector<Word>& targets = operand(0).words;
  if (targets.size() != operand(3).words.size()) refuse("it has the wrong number of registers");
  for (int at = 0; at < m * n / warpSize; ++at) op.results.push_back(writer_.body().addValue({sum.type}));
  const Values sums = writer_.builder().append(std::move(op)).results;
  for (size_t at = 0; at < targets.size(); ++at)
    write(targets[at], sum.type == F16 ? join(std::span(sums).subspan(2 * at, 2)) : sums[at]);
}

} // namespace tilescope::frontend::ptx
