#pragma once

#include "core/base/scalar_type.h"

#include <string>
#include <vector>

namespace tilescope {

/// Something the caller of a source kernel supplies: its parameters in order, then the symbols that it uses.
struct Parameter {
  enum class Kind {
    Scalar,
    Pointer,
    Symbol ///< A file-scope variable in device memory, such as a `__constant__` array. Passed by name.
  };

  std::string name;
  Kind kind = Kind::Scalar;
  /// Of the scalar, or of the elements. Vectors and uniform structs give their component; `void` and mixed ones I8.
  ScalarType type = ScalarType::I32;
  bool isUnsigned = false;
  std::string spelling;         ///< The type as the source has it: "const float *".
  int64_t symbolBytes = 0;      ///< The declared size of a symbol.
  std::vector<uint8_t> initial; ///< A symbol's initialiser, `symbolBytes` long; empty if it has none.

  bool operator==(const Parameter&) const = default;
};

} // namespace tilescope
