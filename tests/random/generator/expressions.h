#pragma once

#include "tests/random/generator/dice.h"
#include "tests/random/generator/tree.h"

#include <array>

namespace tilescope::random {

struct Type {
  const char* name = "int";
  int bits = 32;
  bool isSigned = true;

  Type promoted() const { return bits < 32 ? Type{} : *this; }
  bool operator==(const Type& other) const { return bits == other.bits && isSigned == other.isSigned; }
};

constexpr Type intType;
constexpr Type unsignedType{"unsigned", 32, false};
constexpr std::array<Type, 4> wideTypes{
    intType, unsignedType, {"long long", 64, true}, {"unsigned long long", 64, false}};
constexpr std::array<Type, 4> narrowTypes{
    {{"signed char", 8, true}, {"unsigned char", 8, false}, {"short", 16, true}, {"unsigned short", 16, false}}};

struct Variable {
  enum class Access {
    Read,
    Write, ///< No other thread touches it here.
    Small  ///< An int that is only read, and far from overflow.
  };

  std::string text; ///< A name or an element: "s[t]".
  Type type;
  Access access = Access::Read;
  bool isUniform = false; ///< The same in all threads of a block.
};

struct Array {
  std::string name;
  Type type;
  std::string size;
  bool isLocal = false;
};

/// Pure, with two parameters.
struct Function {
  std::string name;
  Type type;
};

/// What an expression may read without a race.
struct Names {
  std::vector<Variable> variables;
  std::vector<Array> arrays;
  std::vector<Function> functions;

  Names uniformOnly() const;
};

Type anyWideType(Dice& dice);
Type anyType(Dice& dice);

/// Writes integer expressions that have no effect and are defined for all values.
class Expressions {
public:
  Expressions(Dice& dice, Names names) : dice_(dice), names_(std::move(names)) {}

  /// Its type, after promotion, is the promoted `type`.
  Node of(Type type, int depth = 2);
  Node any(int depth = 2) { return of(anyWideType(dice_), depth); }
  Node condition(int depth = 2);
  Node element(const Array& array, int depth = 1);

private:
  Node leaf(Type type);
  Node literal(Type type);
  Node arithmetic(Type type, int depth);
  Node converted(Node value, Type from, Type to);
  Variable smallVariable();

  Dice& dice_;
  Names names_;
};

} // namespace tilescope::random
