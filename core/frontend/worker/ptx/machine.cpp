// Registers, scopes and predicates.
#include "core/frontend/worker/ptx/machine.h"

#include <algorithm>
#include <bit>
#include <charconv>

namespace tilescope::frontend::ptx {
namespace {

using enum ScalarType;

constexpr uint64_t maxRegistersInRange = 1024;

std::optional<uint64_t> digitsOf(std::string_view text, int base) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

std::optional<uint64_t> integerOf(std::string_view text) {
  if (text.ends_with('U')) text.remove_suffix(1);
  if (text.starts_with("0x") || text.starts_with("0X")) return digitsOf(text.substr(2), 16);
  if (text.starts_with("0b")) return digitsOf(text.substr(2), 2);
  return digitsOf(text, text.starts_with('0') ? 8 : 10);
}

std::optional<uint64_t> literalOf(std::string_view text, ScalarType type) {
  const bool isNegative = text.starts_with('-');
  if (isNegative) text.remove_prefix(1);
  if (const auto whole = integerOf(text)) {
    const uint64_t bits = isNegative ? 0 - *whole : *whole;
    return isFloat(type) ? encodeFloat(type, static_cast<double>(static_cast<int64_t>(bits))) : bits;
  }
  double value = 0;
  if (text.size() > 2 && text[0] == '0' && std::string_view("fFdD").find(text[1]) != std::string_view::npos) {
    const auto bits = digitsOf(text.substr(2), 16);
    if (!bits || (isInteger(type) && !isNegative)) return bits;
    value = decodeFloat(text[1] == 'f' || text[1] == 'F' ? F32 : F64, *bits);
  } else if (std::from_chars(text.data(), text.data() + text.size(), value).ptr != text.data() + text.size() ||
             text.find('.') == std::string_view::npos) {
    return std::nullopt;
  }
  return isFloat(type) ? std::optional(encodeFloat(type, isNegative ? -value : value)) : std::nullopt;
}

std::optional<Leaf> typeNamed(std::string_view name) {
  if (name.ends_with("x2")) name.remove_suffix(2);
  if (name == "pred") return Leaf{I1};
  if (name == "e4m3" || name == "e5m2") return Leaf{name == "e4m3" ? F8E4M3FN : F8E5M2};
  if (name.empty()) return std::nullopt;
  const bool isBits = name != "bf16" && (name[0] == 'b' || name[0] == 'u');
  const auto type = scalarTypeNamed(isBits || name[0] == 's' ? "i" + std::string(name.substr(1)) : std::string(name));
  return type ? std::optional(Leaf{*type, isBits}) : std::nullopt;
}

} // namespace

void Machine::refuse(const std::string& why) const {
  const std::string subject =
      current_ != nullptr ? "the PTX instruction '" + current_->name() + "'" : "this inline PTX";
  writer_.refuse(subject + " cannot be converted" + (why.empty() ? "" : ": " + why),
                 "Replace the inline PTX with CUDA operators and intrinsics.");
}

const Operand& Machine::operand(size_t at) const {
  if (at >= current_->operands.size()) refuse("it has too few operands");
  return current_->operands[at];
}

Leaf Machine::typeAt(size_t fromEnd) const {
  const std::vector<std::string>& modifiers = current_->modifiers;
  const auto type = fromEnd < modifiers.size() ? typeNamed(modifiers[modifiers.size() - 1 - fromEnd]) : std::nullopt;
  if (!type) refuse("its type suffix is not supported");
  return *type;
}

void Machine::run(std::string_view text) {
  const auto statements = parse(text);
  if (!statements) refuse("its brackets are unbalanced");
  for (const Statement& statement : *statements) {
    current_ = &statement;
    if (statement.opcode == "{") {
      scopes_.emplace_back();
    } else if (statement.opcode == "}") {
      for (const Word& name : scopes_.back()) registers_.erase(name);
      if (scopes_.size() > 1) scopes_.pop_back();
    } else if (statement.opcode == ".reg") {
      declare(statement);
    } else if (statement.guard.empty()) {
      execute(statement);
    } else {
      executeIf(number(statement.guard, I1), statement);
    }
  }
  current_ = nullptr;
}

void Machine::declare(const Statement& statement) {
  if (statement.modifiers.size() != 1) refuse();
  const ScalarType part = typeAt(0).type;
  const ValueId zero = writer_.constant(statement.modifiers[0].ends_with("x2") ? I32 : part, 0);
  const auto add = [&](const Word& name) {
    if (!registers_.emplace(name, zero).second) refuse("'" + name + "' is declared twice");
    scopes_.back().push_back(name);
  };
  for (const Operand& declared : statement.operands) {
    const Word& name = declared.words[0];
    const size_t angle = name.find('<');
    if (angle == Word::npos) {
      add(name);
      continue;
    }
    const auto count = integerOf(std::string_view(name).substr(angle + 1, name.size() - angle - 2));
    if (!count || *count > maxRegistersInRange) refuse();
    for (uint64_t at = 0; at < *count; ++at) add(name.substr(0, angle) + std::to_string(at));
  }
}

void Machine::execute(const Statement& statement) {
  const std::string& opcode = statement.opcode;
  if (opcode == "mov") return move(statement);
  if (opcode == "ld" || opcode == "ldu" || opcode == "st") return transfer(statement);
  if (opcode == "cvta") return convertAddress(statement);
  if (opcode == "ldmatrix") return loadMatrices(statement);
  if (opcode == "mma") return multiplyMatrices(statement);
  if (opcode == "cp" && (statement.has("ca") || statement.has("cg"))) return copyAsynchronously(statement);
  if (opcode == "fence" || opcode == "membar") return fenceIf(true);
  // These only advise the caches.
  if (opcode == "prefetch" || opcode == "prefetchu" || opcode == "createpolicy" || opcode == "applypriority") return;
  if (!computeOnPointer(statement)) compute(statement);
}

Machine::Values Machine::guarded(ValueId condition, const std::function<Values()>& code,
                                 const std::function<Values()>& otherwise) {
  simt::Op branch{.code = Opcode::If, .operands = {condition}, .regions = {{}, {}}};
  writer_.within(branch.regions[0], [&] { writer_.builder().yield(code()); });
  writer_.within(branch.regions[1], [&] { writer_.builder().yield(otherwise()); });
  for (const ValueId value : branch.regions[0].ops.back().operands)
    branch.results.push_back(writer_.body().addValue({writer_.typeOf(value)}));
  return writer_.builder().append(std::move(branch)).results;
}

void Machine::executeIf(ValueId condition, const Statement& statement) {
  const std::map<Word, Datum> before = registers_;
  std::vector<Word> changed;
  Values old;
  const auto taken = [&] {
    execute(statement);
    Values now;
    for (const auto& [name, value] : before) {
      if (registers_[name] == value) continue;
      if (std::holds_alternative<Pointer>(value) || std::holds_alternative<Pointer>(registers_[name]))
        refuse("it modifies a pointer under a predicate");
      changed.push_back(name);
      old.push_back(std::get<ValueId>(value));
      now.push_back(number(name, writer_.typeOf(old.back())));
    }
    return now;
  };
  const Values merged = guarded(condition, taken, [&] { return old; });
  for (size_t at = 0; at < merged.size(); ++at) registers_[changed[at]] = merged[at];
}

Datum Machine::datumOf(const Word& word, ScalarType type) {
  if (const auto found = registers_.find(word); found != registers_.end()) return found->second;
  if (word.starts_with('!')) return writer_.negate(number(word.substr(1), I1));
  if (const auto bits = literalOf(word, type)) return writer_.constant(type, *bits);
  std::string special = word.starts_with('%') ? word.substr(1) : word;
  std::ranges::replace(special, '.', '_');
  const auto reader = meaningOf("read_" + special, 0);
  if (!reader)
    refuse("'" + word + "' is neither a register declared in this asm statement nor a supported special register");
  return reader->call({}).front();
}

Datum Machine::read(const Word& word, const Leaf& as) {
  const Datum held = datumOf(word, as.type);
  if (const auto* pointer = std::get_if<Pointer>(&held))
    return as.isPointer() ? held : Datum(writer_.resize(memory_.choices().addressOf(*pointer), as.type, true));
  const auto value = std::get<ValueId>(held);
  const ScalarType type = writer_.typeOf(value);
  if (as.isPointer()) return memory_.choices().atAddress(number(word, I64));
  if (as.type == I1) return writer_.convert(value, {type}, as);
  if (type != I1 && byteSize(type) == byteSize(as.type)) return writer_.reinterpret(value, as.type);
  const ValueId bits = writer_.reinterpret(value, integerOfBytes(byteSize(type)));
  return writer_.reinterpret(writer_.resize(bits, integerOfBytes(byteSize(as.type)), false), as.type);
}

/// A narrow result fills a wider register by its sign.
void Machine::write(const Word& name, Datum value, bool isUnsigned) {
  if (name == "_") return;
  const auto found = registers_.find(name);
  if (found == registers_.end()) refuse("'" + name + "' is not a register declared in this asm statement");
  const auto* old = std::get_if<ValueId>(&found->second);
  const int bytes = old != nullptr ? byteSize(writer_.typeOf(*old)) : byteSize(I64);
  if (auto* made = std::get_if<ValueId>(&value); made != nullptr && byteSize(writer_.typeOf(*made)) != bytes)
    *made = writer_.resize(writer_.reinterpret(*made, integerOfBytes(byteSize(writer_.typeOf(*made)))),
                           integerOfBytes(bytes), isUnsigned);
  found->second = value;
}

ValueId Machine::partOf(ValueId word, int part, ScalarType type) {
  const ScalarType whole = writer_.typeOf(word);
  const auto shift = static_cast<uint64_t>(part) * bitWidth(type);
  if (part != 0) word = writer_.apply(Opcode::LShr, {word, writer_.constant(whole, shift)});
  return writer_.reinterpret(writer_.resize(word, integerOfBytes(byteSize(type)), true), type);
}

ValueId Machine::join(std::span<const ValueId> parts) {
  const int bytes = byteSize(writer_.typeOf(parts.front()));
  const ScalarType whole = integerOfBytes(bytes * static_cast<int>(parts.size()));
  const auto widened = [&](size_t at) {
    return writer_.resize(writer_.reinterpret(parts[at], integerOfBytes(bytes)), whole, true);
  };
  ValueId word = widened(0);
  for (size_t at = 1; at < parts.size(); ++at)
    word = writer_.apply(Opcode::Or,
                         {word, writer_.apply(Opcode::Shl, {widened(at), writer_.constant(whole, 8 * at * bytes)})});
  return word;
}

void Machine::move(const Statement& statement) {
  const std::vector<Word>& to = operand(0).words;
  const std::vector<Word>& from = operand(1).words;
  const ScalarType type = typeAt(0).type;
  const auto count = static_cast<int>(to.size() * from.size());
  if (statement.modifiers.size() != 1 || !std::has_single_bit(static_cast<unsigned>(count)) || count > byteSize(type) ||
      (to.size() > 1 && from.size() > 1))
    refuse();
  if (count == 1) return write(to[0], datumOf(from[0], type));
  const ScalarType part = integerOfBytes(byteSize(type) / count);
  if (to.size() == 1) {
    Values parts;
    for (const Word& word : from) parts.push_back(number(word, part));
    return write(to[0], join(parts));
  }
  const ValueId whole = number(from[0], integerOfBytes(byteSize(type)));
  for (int at = 0; at < count; ++at) write(to[at], partOf(whole, at, part));
}

} // namespace tilescope::frontend::ptx
