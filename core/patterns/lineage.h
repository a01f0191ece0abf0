#pragma once

#include "core/patterns/accumulations.h"

namespace tilescope::patterns {

/// Something that happened to data on its way to a value.
enum class Mark {
  Combined,    ///< Many elements became one, by any operator.
  Summed,      ///< A sum over many elements.
  Peaked,      ///< Their largest or smallest.
  Product,     ///< A product of two different elements.
  Dot,         ///< A sum of those.
  Exponential, ///< Of data.
  ExpOfDot,
  SumOfExp,
  RootOfSum, ///< Or its reciprocal.
  Trig,
  Power,    ///< A power or an exponential of no data, as a frequency is.
  Gathered, ///< Read at an address that came from data.
  Compared, ///< Decided by which of two elements is larger.
  Digit     ///< A field of a key, at a position that is not a constant.
};

/// A set of global and constant buffers. Those past the 63rd share a bit.
using Buffers = uint64_t;
inline Buffers bufferBit(const Access& access) { return Buffers{1} << std::min(access.op->target, 63); }

/// The history of a value. In `(x[i] - mean) * w[i]`, x and w are `direct`, and x is also `reduced`.
struct History {
  uint32_t marks = 0;
  Buffers direct = 0;       ///< An element of these reaches it without passing through a reduction.
  Buffers reduced = 0;      ///< Elements of these reach it through a reduction.
  bool isReduction = false; ///< It is the result of a reduction, or a copy of one.

  bool has(Mark mark) const { return (marks >> static_cast<int>(mark) & 1) != 0; }
  void add(Mark mark) { marks |= 1U << static_cast<int>(mark); }
  void merge(const History& other);
  bool operator==(const History&) const = default;
};

/// Gives each value its history, and tells which values are equal.
class Lineage {
public:
  Lineage(const Flow& flow, const Indexing& indexing, const std::map<ValueId, Combining>& reduced);

  const History& of(ValueId value) const { return histories_[value]; }
  /// Of all that a store or atomic writes.
  History of(const Access& write) const;
  /// One number for all values that are spelt alike, conversions between floats aside.
  ValueId identity(ValueId value) const { return identities_[value]; }

private:
  void numberValues();
  void spreadReductions();
  History derive(ValueId value) const;
  void markOperation(const simt::Op& op, History& history) const;

  const Flow& flow_;
  const Indexing& indexing_;
  const std::map<ValueId, Combining>& reduced_;
  std::vector<History> histories_;
  std::vector<ValueId> identities_;
};

/// Whether the op calls a function of CUDA's library whose name starts so.
bool callsLibrary(const Flow& flow, const simt::Op& op, std::string_view prefix);
bool isTrigonometric(const Flow& flow, const simt::Op& op);
std::optional<double> floatConstant(const Flow& flow, ValueId value);

} // namespace tilescope::patterns
