#pragma once

#include "core/port/host/modules.h"
#include "core/port/host/uses.h"
#include "core/port/python/types.h"

#include <functional>
#include <span>
#include <stdexcept>
#include <utility>

namespace tilescope::port {

/// The arguments of a call. The prelude lets a library function have any number, so each access is checked.
class Nodes : public std::span<const host::Node> {
public:
  using span::span;

  const host::Node& operator[](size_t place) const { return *subspan(place, 1).begin(); }
  const host::Node& front() const { return (*this)[0]; }
  Nodes first(size_t count) const { return subspan(0, count); }
  Nodes subspan(size_t start) const { return subspan(start, size() - std::min(start, size())); }
  Nodes subspan(size_t start, size_t count) const {
    if (start + count > size()) throw std::out_of_range("too few arguments");
    return {data() + start, count};
  }
};

/// Translates one definition from exact host IR to Python. A statement that it cannot translate becomes a `raise`.
class Translator {
public:
  /// `own` is the function to translate, if it is one.
  Translator(HostModules& modules, const Unit& unit, Callee own);

  /// The first line has only the parameters.
  Code function();
  /// The body of a function that gives the variable.
  Code global(const host::Global& variable, const host::Type& type);
  /// The body of a struct's class.
  Code members(const host::Node& record);
  /// Of an expression that needs no variable and no statement, such as a default argument.
  std::optional<std::string> constant(const host::Node& node);
  /// What a parameter of the function makes of the argument that Python passes under this name.
  std::optional<std::string> entering(const host::Type& type, const std::string& name);

private:
  using Node = host::Node;
  using Result = std::optional<Expression>;

  /// Thrown for what cannot be translated, and caught at its statement.
  struct Obstacle {
    std::string reason;
    SourceRange range;
    bool mayFollowAnother = false;
  };
  /// Thrown where a lambda that stands in line returns before its end.
  struct EarlyReturn {};

  /// Whether nothing follows a statement before the end of the lambda that stands in line, and of its case.
  struct Tail {
    bool ofLambda = false;
    bool ofCase = false;
  };

  /// What `return`, `break` and `continue` mean here.
  struct Jumps {
    bool isInLine = false;
    bool isInCase = false;
    const Node* loop = nullptr; ///< Unless `continue` needs no step.
  };

  struct Variable {
    std::string name;
    bool isBoxed = false;     ///< It is a list of one, since something points to it.
    bool isReference = false; ///< It points to a number or a pointer.
    bool isAlias = false;     ///< It refers to a tensor or an optional that Python cannot replace.
    bool isShared = false;    ///< It is a reference, so another name may change it.
    bool isNeverNegative = false;
    Result known;
  };

  struct Arm {
    std::string label;
    Code code;
  };

  struct Options {
    std::string base;
    std::map<std::string, std::string> keywords;
  };

  // functions.cpp
  Texts parameters(Nodes declared);
  void finishFunction(Code& code);
  Expression nestedFunction(std::string_view wanted, Nodes declared, const Node& body, Nodes copied = {});
  Expression lambda(const Node& node);
  Expression functionValue(const Node& node);
  Target targetOf(const Node& function);
  Expression call(const Node& node);
  Texts arguments(Nodes nodes);

  // statements.cpp
  void add(std::string text) { out_.push_back({std::move(text), depth_}); }
  /// Adds a statement that an expression needs before the one that it is part of.
  void hoist(std::string text);
  /// What `write` adds, in a scope of its own.
  Code captured(const std::function<void()>& write);
  Code nested(const Node& node, Tail tail);
  void statement(const Node& node, Tail tail = {false, false});
  void statements(Nodes nodes, Tail tail);
  void addComments(const Node& node);
  void addComments(const Comments::Text& text);
  void plainStatement(const Node& node, Tail tail);
  void evaluate(const Node& node);
  void returnStatement(const Node& node, Tail tail);
  void inLine(const Node& body);
  void check(const Node& node, Nodes moreParts = {});
  Texts messageParts(Nodes parts);

  // variables.cpp
  Variable& declare(const Node& node);
  void declaration(const Node& node);
  bool declareGuard(const Node& node);
  Expression variable(const Node& node);
  Expression global(const Node& node);
  Expression address(const Node& object);
  Expression place(const Node& target);
  void assign(const Node& target, const Expression& value, bool hasNoEffect = false);
  void assignment(const Node& node);
  /// The value, copied if Python would share it where C++ does not.
  Expression copied(const Node& node);

  // branches.cpp
  void ifStatement(const Node& node, Tail tail);
  bool ifChain(const Node& node, Tail tail);
  void switchStatement(const Node& node, Tail tail);
  void choose(const Node& selector, std::vector<Arm> arms, Code otherwise);
  void addElse(Code code);

  // loops.cpp
  void loop(const Node& node);
  bool countedLoop(const Node& start, const Node& loop);
  void addBody(const Node& body, const Node* stepping);
  void continueStatement();

  // expressions.cpp
  Expression expression(const Node& node);
  /// Of one that runs only under a condition, so that nothing can be hoisted out of it.
  Expression conditional(const Node& node);
  Expression integerConstant(const Node& node);
  Expression zero(const host::Type& type);
  Expression member(const Node& node);
  Expression element(const Node& object, const Node* index);
  Expression list(const Node& node);
  Expression record(const Node& node);
  Expression construction(const Node& node);
  Expression binary(const Node& node);
  Expression logic(const Node& node);
  Expression comparison(const Node& node);
  Expression conversion(const Node& node);
  Expression pointerConversion(const Node& node);
  /// A dtype, or else a size in bytes.
  std::string elementOf(const host::Type& type);
  std::string dtypeOf(const host::Type& type);

  // numbers.cpp
  bool isNeverNegative(const Node& node);
  Expression unary(const Node& node);
  Expression arithmetic(const Node& node);
  /// Congruent to the integer modulo 2^bits.
  Expression modular(const Node& node, int bits);
  Expression number(const Node& node, const host::Type& to);
  Expression fitted(const Expression& value, const host::Type& type);
  Result maths(const Node& node);

  // library.cpp
  Expression library(const Node& node);
  Result standardFunction(const Node& node);
  Expression printed(const Node& node);
  Expression streamed(const Node& node);
  Expression method(const Node& node);
  Result accumulation(Nodes given, const host::Type& type);
  bool isWholeSequence(const Node& begin, const Node& end);
  Result sequenceMethod(const Node& node);

  // cuda.cpp
  Expression launch(const Node& node);
  Texts extentsOf(const Node& dim3);
  Expression shape(const Node& node);
  Expression allocation(const Node& node);
  Expression memory(const Node& node);
  Result memoryFunction(const Node& node);
  Result runtimeFunction(const Node& node);
  Expression deviceProperty(const Expression& properties, const std::string& name);

  // aten.cpp
  Options options(const Node& node);
  Texts atenArguments(const std::string& name, Nodes nodes);
  Result atenObjectMethod(const Node& node);
  Result argumentCheck(const Node& node);
  Result tensorProperty(const Node& node);
  Expression tensorMethod(const std::string& name, Nodes nodes);
  Result atenHelper(const Node& node);
  Expression atenFunction(const Node& node);
  Expression optionsValue(const Node& node);

  [[noreturn]] static void refuse(std::string reason, const SourceRange& range = {}) {
    throw Obstacle{std::move(reason), range};
  }

  HostModules& modules_;
  const Unit& unit_;
  Callee own_;
  emit::Names names_;
  Uses uses_;
  std::map<int64_t, Variable> variables_;
  Code out_;
  int depth_ = 0;
  int conditions_ = 0; ///< How many the current expression runs under.
  Jumps jumps_;
  bool hasGap_ = false;
  SourceRange reached_; ///< The last statement that had a place.
  int commented_ = 0;   ///< The last line whose comments were added.
};

/// Whether a `break` or a `continue` in it belongs to the loop whose body it is.
bool leavesLoop(const host::Node& body, bool countsBreak = true);

/// Sets a variable until the end of the scope.
template <class T>
class Setting {
public:
  Setting(T& variable, T value) : variable_(variable), before_(std::exchange(variable, std::move(value))) {}
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;
  ~Setting() { variable_ = std::move(before_); }

private:
  T& variable_;
  T before_;
};

} // namespace tilescope::port
