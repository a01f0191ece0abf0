#include "core/sim/tile/tile_values.h"

#include <algorithm>
#include <limits>

namespace tilescope::sim::tiles {
namespace {

using tile::Shape;

uint64_t* copyFrom(size_t axis, const uint64_t* from, const Shape& shape, std::span<const int64_t> strides,
                   uint64_t* out) {
  const int64_t extent = shape[axis].extent, stride = strides[axis];
  if (axis + 1 == shape.size())
    for (int64_t at = 0; at < extent; ++at) *out++ = from[at * stride];
  else
    for (int64_t at = 0; at < extent; ++at) out = copyFrom(axis + 1, from + at * stride, shape, strides, out);
  return out;
}

/// `Number` holds every value of the operands' and the accumulator's dtypes.
template <class Number, class Decode, class Encode>
Elements multiplyAs(TypedElements a, TypedElements b, TypedElements accumulator, Decode decode, Encode encode) {
  auto numbers = [&](TypedElements tile) {
    std::vector<Number> values(tile.elements.size());
    std::ranges::transform(tile.elements, values.begin(), [&](uint64_t bits) { return decode(tile.type.dtype, bits); });
    return values;
  };
  const std::vector<Number> left = numbers(a), right = numbers(b);
  std::vector<Number> sums = numbers(accumulator);
  const size_t depth = a.type.shape.back().extent, columns = b.type.shape.back().extent;
  const size_t rowsInBatch = a.type.shape[a.type.shape.size() - 2].extent;
  for (size_t row = 0; row < sums.size() / columns; ++row) {
    Number* const sum = &sums[row * columns];
    for (size_t k = 0; k < depth; ++k) {
      const Number factor = left[row * depth + k];
      const Number* const other = &right[(row / rowsInBatch * depth + k) * columns];
      for (size_t column = 0; column < columns; ++column) sum[column] += factor * other[column];
    }
  }
  Elements result(sums.size());
  std::ranges::transform(sums, result.begin(), encode);
  return result;
}

} // namespace

std::vector<int64_t> stridesOf(const Shape& shape) {
  std::vector<int64_t> strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis].extent;
  return strides;
}

void copyStrided(const uint64_t* from, const Shape& shape, std::span<const int64_t> strides, Elements& out) {
  out.resize(tile::elementCount(shape));
  if (shape.empty())
    out[0] = *from;
  else
    copyFrom(0, from, shape, strides, out.data());
}

void broadcast(const Elements& from, const Shape& fromShape, const Shape& toShape, Elements& out) {
  if (from.size() == 1) return out.assign(tile::elementCount(toShape), from[0]);
  std::vector<int64_t> strides = stridesOf(fromShape);
  for (size_t axis = 0; axis < fromShape.size(); ++axis)
    if (fromShape[axis].extent == 1) strides[axis] = 0;
  strides.insert(strides.begin(), toShape.size() - fromShape.size(), 0);
  copyStrided(from.data(), toShape, strides, out);
}

Elements concatenate(const Elements& a, const Elements& b, const Shape& shape, int axis) {
  const int64_t run = stridesOf(shape)[axis] * shape[axis].extent;
  Elements result;
  for (int64_t at = 0; at < std::ssize(a); at += run)
    for (const Elements* part : {&a, &b}) result.insert(result.end(), part->begin() + at, part->begin() + at + run);
  return result;
}

Elements reduce(const tile::Op& op, Elements tile, const tile::Type& type) {
  const Elementwise combine{op.combiner, type.dtype, type.dtype};
  const int64_t inner = stridesOf(type.shape)[op.axis], run = inner * type.shape[op.axis].extent;
  Elements result;
  for (int64_t at = 0; at < std::ssize(tile); at += run) {
    uint64_t* const first = &tile[at];
    for (int64_t half = run / 2; half >= inner; half /= 2) combine.apply(first, first + half, first, half);
    result.insert(result.end(), first, first + inner);
  }
  if (isFloat(type.dtype.scalar) && !op.keepsNan &&
      (op.combiner == tile::Opcode::Min || op.combiner == tile::Opcode::Max)) {
    const double infinity = std::numeric_limits<double>::infinity();
    const Elements start(result.size(),
                         encodeFloat(type.dtype.scalar, op.combiner == tile::Opcode::Min ? infinity : -infinity));
    combine.apply(result.data(), start.data(), result.data(), std::ssize(result));
  }
  return result;
}

Elements scan(tile::Opcode combiner, Elements tile, Elements heads, const tile::Type& type, int axis) {
  const Elementwise combine{combiner, type.dtype, type.dtype};
  const int64_t inner = stridesOf(type.shape)[axis], run = inner * type.shape[axis].extent;
  // By doubling, as on the GPU: a running sum would round far more than the parallel scan that it stands for.
  for (int64_t distance = inner; distance < run; distance *= 2) {
    const Elements before = tile;
    for (int64_t at = 0; at < std::ssize(tile); at += run)
      combine.apply(&before[at], &before[at + distance], &tile[at + distance], run - distance);
    for (int64_t at = std::ssize(heads) - 1; at >= 0; --at)
      if (heads[at] != 0)
        tile[at] = before[at];
      else if (at % run >= distance)
        heads[at] = heads[at - distance];
  }
  return tile;
}

Elements multiplyMatrices(TypedElements a, TypedElements b, TypedElements accumulator) {
  const ScalarType type = accumulator.type.dtype.scalar;
  if (isInteger(type)) {
    auto decode = [](tile::DType dtype, uint64_t bits) {
      return static_cast<uint32_t>(dtype.isUnsigned ? bits : signExtend(dtype.scalar, bits));
    };
    return multiplyAs<uint32_t>(a, b, accumulator, decode, [](uint32_t sum) { return sum; });
  }
  auto decode = [](tile::DType dtype, uint64_t bits) { return decodeFloat(dtype.scalar, bits); };
  auto encode = [=](double sum) { return encodeFloat(type, sum); };
  return type == ScalarType::F64 ? multiplyAs<double>(a, b, accumulator, decode, encode)
                                 : multiplyAs<float>(a, b, accumulator, decode, encode);
}

} // namespace tilescope::sim::tiles
