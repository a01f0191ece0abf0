#pragma once

#include "core/base/dim3.h"
#include "core/base/launch_expr.h"
#include "core/base/parameter.h"
#include "core/base/source.h"
#include "core/simt/opcode.h"

namespace tilescope::simt {

/// Index into the `values` of a kernel or function.
using ValueId = int32_t;

struct Value {
  ScalarType type = ScalarType::I32;
  std::string name;        ///< The source variable that holds it, if any. Only for reading.
  bool isUnsigned = false; ///< That variable's type was unsigned. Only for reading: meaning is in the ops.

  bool operator==(const Value&) const = default;
};

/// Bit `n` stands for the kernel's axis `n`. The empty set is "uniform".
using AxisSet = uint32_t;
constexpr int maxAxes = 32;
constexpr AxisSet axisBit(int axis) { return AxisSet{1} << axis; }

struct Axis {
  enum class Kind {
    Block,    ///< blockIdx along `dimension`.
    Thread,   ///< threadIdx along `dimension`, or a part or a fusion of such axes.
    Parallel, ///< Blocks and threads fused: its points are independent, and no block boundary is left.
    Loop,     ///< A former loop. Only the values that use its index run along it, and reductions end it.
    Retired   ///< Replaced by other axes. It keeps its place so that axis numbers stay.
  };

  std::string name;
  Kind kind = Kind::Retired;
  int dimension = 0;
  LaunchExpr extent; ///< Below 2^31. Zero or less means no points.

  bool operator==(const Axis&) const = default;
};

/// Every kernel starts with these six axes.
constexpr int blockAxis(int dimension) { return dimension; }
constexpr int threadAxis(int dimension) { return 3 + dimension; }
std::vector<Axis> launchAxes();

enum class MemorySpace { Global, Shared, Local, Constant, Texture };

struct Buffer {
  std::string name;
  MemorySpace space = MemorySpace::Global;
  ScalarType element = ScalarType::F32; ///< As declared, I8 for bool. Accesses may use other types.
  bool isUnsigned = false;
  int parameter = -1;     ///< The pointer or symbol behind global and constant memory.
  int64_t bytes = 0;      ///< Of static shared memory, and of local memory for each thread.
  bool isDynamic = false; ///< The kernel's one buffer of `extern __shared__` memory.
  SourceRange declared;
  bool isOverread = false; ///< Lifting reads it where the source did not, so past its end too; nothing uses that.

  bool operator==(const Buffer&) const = default;
};

struct Op;

/// A value is visible after its op, in its own region and those nested there.
struct Region {
  std::vector<ValueId> arguments;
  std::vector<Op> ops;

  bool operator==(const Region&) const;
};

/// See opcodes.def for the operands of each opcode, and for which of the attributes it reads.
struct Op {
  Opcode code = Opcode::Yield;
  std::vector<ValueId> operands;
  std::vector<ValueId> results;
  std::vector<Region> regions;
  Origins origins;

  uint64_t bits = 0;
  int target = 0;
  Opcode combiner = Opcode::Add;
  /// The axes of a reduction, scan, contract or at. On a store or atomic: axes along which it runs once, not per point.
  AxisSet axes = 0;
  bool noSignedWrap = false; ///< Signed C arithmetic (add, sub, mul, neg): overflow would be undefined.
  bool isVolatile = false;
  bool isUnfused = false;  ///< An fadd, fsub or fmul that rounds by itself, as `__fmul_rn` does: never part of an fma.
  bool isDistinct = false; ///< A store whose points along the loop axes are known to write different elements.
  std::string text;

  ValueId result() const { return results.front(); }
  ValueId index() const { return operands[0]; }     ///< Of a memory op.
  ValueId predicate() const { return operands[1]; } ///< Of a memory op.
  bool operator==(const Op&) const = default;
};

/// Values and the ops that compute them.
struct Body {
  std::vector<Value> values;
  Region region;

  ScalarType typeOf(ValueId value) const { return values[value].type; }
  ValueId addValue(Value value);
  bool operator==(const Body&) const = default;
};

/// A pure prelude function, such as `roundf`: straight-line arithmetic from the region's arguments to one yielded
/// value. It may call functions that stand before it.
struct Function : Body {
  std::string name;

  bool operator==(const Function&) const = default;
};

/// The region runs once for each point of the Block, Thread and Parallel axes.
struct Kernel : Body {
  std::string name;          ///< Without namespace or template arguments: "matmul".
  std::string instantiation; ///< The template arguments, "16, float"; empty for a plain kernel.
  SourceRange range;         ///< The whole definition.
  std::vector<Parameter> parameters;
  std::vector<Buffer> buffers;
  std::vector<Axis> axes = launchAxes();
  std::vector<Function> functions;
  std::vector<LaunchCondition> assumptions; ///< Added by passes; the launcher tests them.

  /// The type that a memory op reads or writes.
  ScalarType accessType(const Op& op) const;
  /// How many consecutive elements a memory op touches.
  static int accessWidth(const Op& op);
  AxisSet axesOfKind(Axis::Kind kind) const;
  /// The Block, Thread and Parallel axes.
  AxisSet executionAxes() const;
  bool operator==(const Kernel&) const = default;
};

/// The one exit_unless of a `loop`.
const Op& exitOf(const Op& loop);
Op& exitOf(Op& loop);

} // namespace tilescope::simt
