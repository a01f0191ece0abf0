#pragma once

#include "core/emit/emitter.h"
#include "core/emit/names.h"

namespace tilescope::emit {

/// Some of a template's instantiations, by their places in a Variation, in ascending order.
using Members = std::vector<size_t>;
using Texts = std::vector<std::string>;

/// What tells the instantiations of a template apart, and the Python that computes something from that.
class Variation {
public:
  struct Parameter {
    std::string name;
    size_t position; ///< Among the template's arguments.
    Texts values;    ///< For each instantiation, a literal. A dtype is its name as a string.
    bool isDtype = false;
    bool isInteger = false;
  };

  /// Nothing if their arguments do not tell them apart. It claims the parameters' names.
  static std::optional<Variation> of(const std::vector<const KernelToEmit*>& instantiations, Names& names);

  const std::vector<Parameter>& parameters() const { return parameters_; }
  Members all() const;

  /// Arithmetic on one integer parameter that gives each member its number.
  std::optional<std::string> formula(const Members& members, const Texts& numbers) const;
  /// An expression that gives each member its value.
  std::string choose(const Members& members, const Texts& values) const;
  /// A condition that holds for `some`, and for no other of `members`.
  std::string test(const Members& some, const Members& members) const;
  /// The set of all instantiations, as tuples of their arguments.
  std::string setOfAll() const;

private:
  /// The fewest parameters on which the values depend.
  std::vector<const Parameter*> deciders(const Members& members, const Texts& values) const;
  /// Lists of tests, such that just `some` of the members pass all of one list. `negated` gives each test's opposite.
  std::vector<Texts> cover(const Members& some, const Members& members, bool negated) const;
  std::optional<std::string> sizeFormula(const Members& members, const Texts& numbers) const;

  std::vector<Parameter> parameters_;
};

/// PyTorch's name for the dtype of a C++ type, as Clang spells that.
std::optional<std::string> dtypeOfType(std::string_view name);

} // namespace tilescope::emit
