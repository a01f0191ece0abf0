#pragma once

#include "core/simt/kernel.h"

namespace tilescope::simt {

/// Appends ops to a region, and throws InternalError where their types do not fit.
class Builder {
public:
  Builder(Body& body, Region& region, Origins origins = {});

  /// Given to each op that has none of its own.
  Origins origins;

  Body& body() const { return *body_; }
  Region& region() const { return *region_; }
  /// A builder for another region of the same body, with the same origins.
  Builder in(Region& region) const { return {*body_, region, origins}; }
  ScalarType typeOf(ValueId value) const { return body_->typeOf(value); }

  /// Appends an op that already has its results, if any. The reference lasts until the next op is added.
  Op& append(Op op);
  /// Appends an op and gives it one new result.
  ValueId append(Op op, ScalarType result);

  ValueId constant(ScalarType type, uint64_t bits);
  ValueId integer(ScalarType type, int64_t value) { return constant(type, static_cast<uint64_t>(value)); }
  ValueId boolean(bool value) { return constant(ScalarType::I1, value ? 1 : 0); }
  ValueId index(int axis);
  /// Arithmetic, a comparison or a select: any op whose result type follows from its operands.
  ValueId apply(Opcode code, std::vector<ValueId> operands, bool noSignedWrap = false);
  ValueId cast(Opcode code, ValueId value, ScalarType to);
  ValueId load(int buffer, ScalarType type, ValueId index, ValueId predicate);
  void store(int buffer, ValueId index, ValueId predicate, ValueId value);
  void yield(std::vector<ValueId> values = {});

private:
  Body* body_;
  Region* region_;
};

} // namespace tilescope::simt
