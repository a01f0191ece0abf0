#pragma once

#include "core/base/scalar_type.h"
#include "core/base/source.h"

#include <memory>
#include <string>
#include <utility>

namespace tilescope {

class Comments;

inline bool holds(const SourceRange& outer, const SourceRange& inner) {
  return outer.file == inner.file && std::pair(outer.line, outer.column) <= std::pair(inner.line, inner.column) &&
         std::pair(inner.endLine, inner.endColumn) <= std::pair(outer.endLine, outer.endColumn);
}

/// A number that the source calls by a name: a macro, an enumerator, a template argument or a variable.
struct NamedConstant {
  enum class Role { Other, Bound, Term, Factor };

  /// An op that takes it or its negation.
  struct Use {
    SourceRange range;
    Role role = Role::Other;

    bool operator==(const Use&) const = default;
  };

  std::string name;
  ScalarType type = ScalarType::I32;
  uint64_t bits = 0;
  std::vector<Use> uses;
  bool isOnlySpelling = false; ///< The kernel has this number in no other way.
};

/// A function from numbers to one number, which the kernel calls. The calls in its origins end with those in it.
struct DeviceFunction {
  /// An operand of an op that is one of the function's parameters.
  struct Use {
    Origin op;
    int operand = 0;
    int parameter = 0;
  };

  std::string name;
  SourceRange range;
  std::vector<std::string> parameters;
  std::vector<Use> uses;
  Origin result; ///< Of the op whose value it returns.
};

/// What the source of a kernel tells a reader and the IR does not. None of it bears on what the kernel computes.
struct SourceNotes {
  std::vector<NamedConstant> constants;
  std::vector<DeviceFunction> functions;
  std::shared_ptr<const Comments> comments; ///< Of the user's own file. It may be null.
};

} // namespace tilescope
