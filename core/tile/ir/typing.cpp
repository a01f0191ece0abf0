#include "core/tile/ir/typing.h"

#include "core/tile/ir/op_views.h"
#include <algorithm>
#include <cmath>
#include <numeric>

namespace tilescope::tile {
namespace {

using enum ScalarType;

bool isWholeNumber(DType dtype) { return isInteger(dtype.scalar) && dtype.scalar != I1; }
/// cuTile only converts, moves and multiplies matrices of the other floats.
bool hasFloatMaths(DType dtype) {
  return dtype.scalar == F16 || dtype.scalar == BF16 || dtype.scalar == F32 || dtype.scalar == F64;
}
bool hasArithmetic(DType dtype) { return isWholeNumber(dtype) || hasFloatMaths(dtype); }

bool takes(Signature signature, DType dtype) {
  switch (signature) {
  case Signature::Unary:
  case Signature::Binary: return hasArithmetic(dtype);
  case Signature::IntBinary: return isWholeNumber(dtype);
  case Signature::BitUnary:
  case Signature::BitBinary: return isInteger(dtype.scalar);
  case Signature::Compare: return hasArithmetic(dtype) || dtype == boolType;
  default: return hasFloatMaths(dtype);
  }
}

bool isUnary(Signature signature) {
  return signature == Signature::Unary || signature == Signature::BitUnary || signature == Signature::FloatUnary;
}

bool combines(Opcode combiner, DType dtype) {
  switch (combiner) {
  case Opcode::Add:
  case Opcode::Mul:
  case Opcode::Min:
  case Opcode::Max: return hasArithmetic(dtype);
  case Opcode::And:
  case Opcode::Or: return isInteger(dtype.scalar);
  case Opcode::Xor: return isWholeNumber(dtype);
  default: return false;
  }
}

bool hasAtomic(const Op& op, DType dtype) {
  if (op.code == Opcode::Atomic && (op.combiner == Opcode::Mul || !combines(op.combiner, dtype))) return false;
  if (dtype.scalar == I32 || dtype.scalar == I64) return true;
  if (op.code == Opcode::Atomic) return op.combiner == Opcode::Add && hasFloatMaths(dtype);
  return dtype.scalar == F32 || dtype.scalar == F64;
}

bool hasMma(DType a, DType b, DType accumulator) {
  if (a.scalar != b.scalar) return false;
  switch (a.scalar) {
  case I8: return accumulator == int32Type;
  case F16:
  case F8E4M3FN:
  case F8E5M2: return accumulator.scalar == F16 || accumulator.scalar == F32;
  case BF16:
  case TF32:
  case F32: return accumulator.scalar == F32;
  case F64: return accumulator.scalar == F64;
  default: return false;
  }
}

bool broadcastsTo(const Shape& from, const Shape& to) { return broadcastShapes(from, to) == to; }

struct IllTyped {
  const char* reason;
};

void require(bool holds, const char* reason) {
  if (!holds) throw IllTyped{reason};
}

class OpChecker {
public:
  OpChecker(const Program& program, const Body& body, const Op& op) : program_(program), body_(body), op_(op) {}

  void check() const {
    if (info(op_.code).signature != Signature::Special) return checkElementwise();
    if (accessesArray(op_.code)) return checkAccess();
    switch (op_.code) {
    case Opcode::Const: return checkConstant();
    case Opcode::BlockId:
    case Opcode::NumBlocks: return checkQuery(3);
    case Opcode::ArrayExtent: return checkQuery(arrayRank());
    case Opcode::Window: return checkWindow();
    case Opcode::Arange:
      arity(0, 1);
      return require(isWholeNumber(result().dtype) && result().shape.size() == 1, "it gives integers of rank 1");
    case Opcode::Where:
      arity(3, 1);
      require(operand(0).dtype == boolType, "the condition is not a bool");
      require(operand(1).dtype == operand(2).dtype, "the operands' dtypes differ");
      return gives({operand(1).dtype, commonShape()});
    case Opcode::Fma:
      arity(3, 1);
      require(hasFloatMaths(operand(0).dtype), "it takes floats");
      require(operand(0).dtype == operand(1).dtype && operand(0).dtype == operand(2).dtype,
              "the operands' dtypes differ");
      return gives({operand(0).dtype, commonShape()});
    case Opcode::AsType:
    case Opcode::Bitcast: return checkConversion();
    case Opcode::Call: return checkCall();
    case Opcode::Broadcast:
    case Opcode::Reshape:
    case Opcode::Permute:
    case Opcode::Cat: return checkRearrangement();
    case Opcode::Extract: return checkExtract();
    case Opcode::Reduce:
    case Opcode::Scan: return checkCollective();
    case Opcode::Mma: return checkMma();
    case Opcode::Sync: arity(0, 0); return require(argument().kind == Argument::Kind::Gate, "its target is not a gate");
    case Opcode::Print:
      arity(op_.operands.size(), 0);
      for (size_t at = 0; at < op_.operands.size(); ++at) require(operand(at).shape.empty(), "it prints scalars only");
      return;
    case Opcode::Assert: arity(1, 0); return require(operand(0).dtype == boolType, "the condition is not a bool");
    default: return checkControl();
    }
  }

private:
  const Type& operand(size_t at) const { return body_.typeOf(op_.operands[at]); }
  const Type& result() const { return body_.typeOf(op_.result()); }

  void arity(size_t operands, size_t results) const {
    require(op_.operands.size() == operands, "wrong number of operands");
    require(op_.results.size() == results, "wrong number of results");
  }

  void gives(const Type& type) const { require(result() == type, "wrong result type"); }

  void requireAxis(size_t rank) const {
    require(op_.axis >= 0 && static_cast<size_t>(op_.axis) < rank, "the axis is out of range");
  }

  void requireTileIndices(std::span<const ValueId> indices) const {
    for (const ValueId index : indices)
      require(body_.typeOf(index) == Type{int32Type, {}}, "a tile index is not a scalar int32");
  }

  Shape commonShape() const {
    Shape shape;
    for (const ValueId value : op_.operands) {
      const std::optional<Shape> wider = broadcastShapes(shape, body_.typeOf(value).shape);
      require(wider.has_value(), "the operands' shapes do not broadcast");
      shape = *wider;
    }
    return shape;
  }

  const Argument& argument() const {
    require(op_.target >= 0 && static_cast<size_t>(op_.target) < program_.arguments.size(), "no such argument");
    return program_.arguments[op_.target];
  }

  size_t arrayRank() const {
    const Argument& array = argument();
    require(array.isArray() && array.kind != Argument::Kind::Gate, "its target is not an array");
    return array.view ? array.view->shape.size() : 1;
  }

  void checkElementwise() const {
    const Signature signature = info(op_.code).signature;
    arity(isUnary(signature) ? 1 : 2, 1);
    const DType dtype = operand(0).dtype;
    require(operand(op_.operands.size() - 1).dtype == dtype, "the operands' dtypes differ");
    require(takes(signature, dtype), "cuTile does not have it for this dtype");
    gives({signature == Signature::Compare ? boolType : dtype, commonShape()});
  }

  void checkConstant() const {
    arity(0, 1);
    const ScalarType type = result().dtype.scalar;
    require(op_.bits == truncateBits(type, op_.bits), "its bits do not fit its dtype");
    if (type != F64) return;
    const double value = decodeFloat(F64, op_.bits);
    require(std::isnan(value) || static_cast<float>(value) == value, "a float64 constant is not exact in float32");
  }

  void checkQuery(size_t rank) const {
    arity(0, 1);
    requireAxis(rank);
    gives({int32Type, {}});
  }

  void checkConversion() const {
    arity(1, 1);
    require(result().shape == operand(0).shape, "it changes the shape");
    require(result().dtype != boolType, "it gives a bool");
    if (op_.code == Opcode::Bitcast)
      require(bitWidth(result().dtype.scalar) == bitWidth(operand(0).dtype.scalar), "the widths differ");
  }

  void checkCall() const {
    require(op_.target >= 0 && static_cast<size_t>(op_.target) < program_.functions.size(), "no such function");
    const Function& callee = program_.functions[op_.target];
    require(&body_ == &program_ || static_cast<const Body*>(&callee) < &body_, "the function does not stand before it");
    arity(callee.region.arguments.size(), 1);
    for (size_t at = 0; at < op_.operands.size(); ++at)
      require(operand(at).dtype == callee.typeOf(callee.region.arguments[at]).dtype, "an argument has the wrong dtype");
    gives({callee.typeOf(callee.region.ops.back().operands.front()).dtype, commonShape()});
  }

  void checkRearrangement() const {
    arity(op_.code == Opcode::Cat ? 2 : 1, 1);
    const Shape& from = operand(0).shape;
    Shape shape = result().shape;
    if (op_.code == Opcode::Broadcast) {
      require(broadcastsTo(from, shape), "the shape does not broadcast");
    } else if (op_.code == Opcode::Reshape) {
      require(elementCount(from) == elementCount(shape), "it changes the number of elements");
      const auto fitted = [](const Shape& dims) { return std::ranges::count(dims, true, &Dim::isFitted); };
      require(fitted(from) == fitted(shape), "it takes an extent that the launcher chooses to be fixed");
    } else if (op_.code == Opcode::Permute) {
      std::vector<int> axes(from.size());
      std::iota(axes.begin(), axes.end(), 0);
      require(std::ranges::is_permutation(op_.order, axes), "the order is not a permutation of the axes");
      shape.clear();
      for (const int axis : op_.order) shape.push_back(from[axis]);
    } else {
      require(operand(0) == operand(1), "the operands' types differ");
      requireAxis(from.size());
      shape = from;
      shape[op_.axis].extent *= 2;
    }
    gives({operand(0).dtype, shape});
  }

  void checkExtract() const {
    require(!op_.operands.empty() && !operand(0).shape.empty(), "it needs a tile");
    arity(1 + operand(0).shape.size(), 1);
    requireTileIndices(partIndices(op_));
    const Shape& part = result().shape;
    require(part.empty() || part.size() == operand(0).shape.size(), "it changes the rank");
    for (size_t at = 0; at < part.size(); ++at)
      require(part[at].extent <= operand(0).shape[at].extent, "the part is larger than the tile");
    gives({operand(0).dtype, part});
  }

  void checkCollective() const {
    const bool hasHeads = op_.code == Opcode::Scan && op_.operands.size() == 2;
    arity(hasHeads ? 2 : 1, 1);
    Type type = operand(0);
    require(!hasHeads || operand(1) == Type{boolType, type.shape}, "the heads must be bools of the tile's shape");
    requireAxis(type.shape.size());
    require(combines(op_.combiner, type.dtype), "cuTile does not have this combiner for this dtype");
    if (op_.code == Opcode::Reduce) type.shape.erase(type.shape.begin() + op_.axis);
    gives(type);
  }

  void checkMma() const {
    arity(3, 1);
    const Shape &a = operand(0).shape, &b = operand(1).shape, &sum = operand(2).shape;
    const size_t rank = sum.size();
    require((rank == 2 || rank == 3) && a.size() == rank && b.size() == rank, "it needs three tiles of rank 2 or 3");
    require(a[rank - 1] == b[rank - 2] && a[rank - 2] == sum[rank - 2] && b[rank - 1] == sum[rank - 1] &&
                (rank == 2 || (a[0] == sum[0] && b[0] == sum[0])),
            "the shapes do not fit");
    require(hasMma(operand(0).dtype, operand(1).dtype, operand(2).dtype), "cuTile does not have it for these dtypes");
    gives(operand(2));
  }

  void checkWindow() const {
    require(arrayRank() == 1 && !argument().view, "its array is not flat");
    const size_t rank = WindowView(op_).rank();
    arity(1 + 2 * std::max<size_t>(rank, 1), 1);
    for (size_t at = 0; at < op_.operands.size(); ++at)
      require(operand(at) == Type{int32Type, {}}, "an operand is not a scalar int32");
    gives({argument().dtype, {}, static_cast<int>(rank)});
  }

  void checkAccess() const {
    require(!op_.inWindow || (accessesTile(op_.code) && !op_.operands.empty()), "it cannot have a window");
    const size_t rank = op_.inWindow ? operand(op_.operands.size() - 1).windowRank : arrayRank();
    const DType dtype = argument().dtype;
    if (accessesTile(op_.code)) {
      const bool stores = op_.code == Opcode::Store;
      arity(rank + (stores ? 1 : 0) + (op_.inWindow ? 1 : 0), stores ? 0 : 1);
      requireTileIndices(TileAccessView(op_).indices());
      const Type& tile = stores ? operand(0) : result();
      require(tile.dtype == dtype, "the tile's dtype is not the array's");
      return require(tile.shape.empty() || tile.shape.size() == rank, "the tile's rank is not the array's");
    }
    require(rank == 1, "the array's rank is not 1");
    const ElementAccessView access(op_);
    const size_t values = access.valueCount();
    arity(1 + values + (access.mask() ? 1 : 0), op_.code == Opcode::Scatter ? 0 : 1);
    if (argument().isWide)
      require(operand(0).dtype == DType{I64}, "the index of a wide array is not int64");
    else
      require(operand(0).dtype == int32Type, "the index is not int32");
    for (size_t at = 1; at < op_.operands.size(); ++at) {
      require(operand(at).dtype == (at <= values ? dtype : boolType), "a value or mask has the wrong dtype");
      require(broadcastsTo(operand(at).shape, operand(0).shape), "a value or mask does not broadcast to the index");
    }
    if (isAtomic(op_.code)) require(hasAtomic(op_, dtype), "cuTile does not have this atomic for this dtype");
    if (!op_.results.empty()) gives({dtype, operand(0).shape});
  }

  void checkControl() const {
    if (op_.code == Opcode::Yield || op_.code == Opcode::ExitUnless) require(op_.results.empty(), "it has results");
    if (op_.code == Opcode::If) require(op_.operands.size() == 1, "wrong number of operands");
    if (op_.code == Opcode::If || op_.code == Opcode::ExitUnless)
      require(!op_.operands.empty() && operand(0) == Type{boolType, {}}, "the condition is not a scalar bool");
    if (op_.code != Opcode::For) return;
    require(op_.operands.size() >= 3, "it needs a start, an end and a step");
    const LoopView loop(op_);
    const Type& counter = body_.typeOf(loop.start());
    require((counter == Type{int32Type, {}} || counter == Type{{I64}, {}}) && body_.typeOf(loop.end()) == counter &&
                body_.typeOf(loop.step()) == counter,
            "its bounds and step are not all scalar int32 or all scalar int64");
  }

  const Program& program_;
  const Body& body_;
  const Op& op_;
};

} // namespace

std::optional<std::string> typeError(const Program& program, const Body& body, const Op& op) {
  try {
    OpChecker(program, body, op).check();
    return std::nullopt;
  } catch (const IllTyped& error) {
    return error.reason;
  }
}

} // namespace tilescope::tile
