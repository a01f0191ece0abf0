#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tilescope::frontend::ptx {

/// One register or number: "%0", "!p", "0f3F800000".
using Word = std::string;

struct Operand {
  enum class Kind {
    Plain,   ///< One word, or the two of `d|p`.
    Vector,  ///< `{a, b}`
    Address, ///< `[base]` or `[base+offset]`
  };

  Kind kind = Kind::Plain;
  std::vector<Word> words;
};

/// An instruction, a `.reg`, or one of the braces of a scope.
struct Statement {
  std::string opcode;                 ///< "ld", ".reg", "{"
  std::vector<std::string> modifiers; ///< Without their dots; the types come last.
  std::vector<Operand> operands;
  Word guard; ///< What follows `@`.

  bool has(std::string_view modifier) const;
  /// "ld.global.f32"
  std::string name() const;
};

/// The statements of an `asm` string, in which `%%` stands for `%`. Nothing if its brackets do not pair.
std::optional<std::vector<Statement>> parse(std::string_view text);

} // namespace tilescope::frontend::ptx
