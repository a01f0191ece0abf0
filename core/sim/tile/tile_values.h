#pragma once

#include "core/tile/ir/program.h"

#include <span>

namespace tilescope::sim::tiles {

/// The bits of a tile's elements, zero-extended, in row-major order.
using Elements = std::vector<uint64_t>;

/// One op that is not Special, or an astype, with cuTile's meaning. `b` is ignored where there is one operand.
struct Elementwise {
  tile::Opcode code;
  tile::DType operand;
  tile::DType result;

  void apply(const uint64_t* a, const uint64_t* b, uint64_t* out, size_t count) const;
};

/// The op `fma`.
void multiplyAndAdd(ScalarType type, const uint64_t* a, const uint64_t* b, const uint64_t* c, std::span<uint64_t> out);

/// The row-major strides of a shape.
std::vector<int64_t> stridesOf(const tile::Shape& shape);
/// Reads a tile of `shape` from `from`, stepping by `strides`.
void copyStrided(const uint64_t* from, const tile::Shape& shape, std::span<const int64_t> strides, Elements& out);
void broadcast(const Elements& from, const tile::Shape& fromShape, const tile::Shape& toShape, Elements& out);

Elements concatenate(const Elements& a, const Elements& b, const tile::Shape& shape, int axis);
Elements reduce(const tile::Op& op, Elements tile, const tile::Type& type);
/// It restarts where `heads` is set; they may be empty.
Elements scan(tile::Opcode combiner, Elements tile, Elements heads, const tile::Type& type, int axis);

struct TypedElements {
  const Elements& elements;
  const tile::Type& type;
};

Elements multiplyMatrices(TypedElements a, TypedElements b, TypedElements accumulator);

/// What stands where cuTile promises nothing: large as a number of any type, and different for each `seed`.
uint64_t garbage(ScalarType type, uint64_t seed);

} // namespace tilescope::sim::tiles
