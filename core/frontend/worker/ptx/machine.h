#pragma once

#include "core/frontend/worker/ptx/shared_window.h"
#include "core/frontend/worker/ptx/syntax.h"
#include "core/frontend/worker/ssa/memory.h"

#include <functional>
#include <span>

namespace tilescope::frontend::ptx {

/// The prelude's function for an instruction: `__ptx_bfe_u32` for `bfe.u32`. A second result is the predicate after
/// `|`, or the carry.
struct Meaning {
  std::vector<Leaf> parameters;
  std::vector<Leaf> results;
  std::function<Data(const Data&)> call;
};

/// All the overloads of a name.
using MeaningFinder = std::function<std::vector<Meaning>(const std::string&)>;

/// The register that holds the carry of `add.cc` and its kin.
constexpr const char* carryRegister = "carry flag";

/// Runs the statements of one `asm` on SSA values. Whatever has no plain meaning is refused.
class Machine {
public:
  Machine(Writer& writer, Memory& memory, SharedWindow& window, const simt::Kernel& kernel, MeaningFinder find)
      : writer_(writer), memory_(memory), window_(window), kernel_(kernel), find_(std::move(find)) {}

  /// The register keeps the width of this value.
  void bind(const Word& name, const Datum& value) { registers_[name] = value; }
  void run(std::string_view text);
  /// What a register or a number holds, as a type or a pointer.
  Datum read(const Word& word, const Leaf& as);

private:
  using Values = std::vector<ValueId>;

  // machine.cpp
  void declare(const Statement& statement);
  void execute(const Statement& statement);
  void executeIf(ValueId condition, const Statement& statement);
  /// The values that `code` gives where the condition holds, and `otherwise` elsewhere.
  Values guarded(ValueId condition, const std::function<Values()>& code, const std::function<Values()>& otherwise);
  void move(const Statement& statement);
  Datum datumOf(const Word& word, ScalarType type);
  ValueId number(const Word& word, ScalarType type) { return std::get<ValueId>(read(word, {type})); }
  void write(const Word& name, Datum value, bool isUnsigned = true);
  ValueId partOf(ValueId word, int part, ScalarType type);
  ValueId join(std::span<const ValueId> parts);
  const Operand& operand(size_t at) const;
  /// A modifier that names a type, counted from the last. A pair counts as its parts' type.
  Leaf typeAt(size_t fromEnd) const;
  [[noreturn]] void refuse(const std::string& why = "") const;

  // arithmetic.cpp
  void compute(const Statement& statement);
  std::optional<Meaning> meaningOf(const std::string& name, size_t arguments) const;
  Data apply(const Meaning& meaning, Data arguments);
  Datum adjusted(const std::string& modifier, const Datum& value);
  bool computeOnPointer(const Statement& statement);
  void multiplyMatrices(const Statement& statement);

  // accesses.cpp
  Pointer addressOf(const Operand& operand);
  void fenceIf(bool isWanted);
  void transfer(const Statement& statement);
  void convertAddress(const Statement& statement);
  void copyAsynchronously(const Statement& statement);
  void loadMatrices(const Statement& statement);

  Writer& writer_;
  Memory& memory_;
  SharedWindow& window_;
  const simt::Kernel& kernel_;
  MeaningFinder find_;
  std::map<Word, Datum> registers_;
  std::vector<std::vector<Word>> scopes_{{}};
  const Statement* current_ = nullptr;
};

} // namespace tilescope::frontend::ptx
