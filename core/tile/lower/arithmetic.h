#pragma once

#include "core/analysis/facts.h"
#include "core/base/accuracy.h"
#include "core/tile/ir/builder.h"

namespace tilescope::tile {

/// The dtype that suits the source variable which held the value.
DType dtypeOf(const simt::Value& value);

/// Lowers the elementwise ops of one SIMT body. It gives signless integers the sign that each op needs, and C's
/// meaning to the operators that Python defines otherwise.
class Arithmetic {
public:
  Arithmetic(const simt::Kernel& kernel, const simt::Body& body, const analysis::Facts& facts, Program& program,
             Builder& builder)
      : kernel_(kernel), body_(body), facts_(facts), program_(program), builder_(builder) {}

  /// The operands' shapes broadcast.
  ValueId lower(const simt::Op& op, std::vector<ValueId> operands);
  /// The same bits, with the sign that a signed or unsigned op reads them with.
  ValueId withSignOf(simt::Opcode code, ValueId value);

private:
  ValueId unfused(const simt::Op& op, std::vector<ValueId> operands);
  ValueId nonZeroDivisor(const simt::Op& op, ValueId divisor);
  ValueId cast(const simt::Op& op, ValueId value);
  ValueId callFunction(const simt::Op& op, std::vector<ValueId> operands);
  void agreeOnSign(const simt::Op& op, std::span<ValueId> operands);
  bool signIsIrrelevant(const simt::Op& op) const;

  const simt::Kernel& kernel_;
  const simt::Body& body_;
  const analysis::Facts& facts_;
  Program& program_;
  Builder& builder_;
};

/// A division or a maths function, approximated as far as `accuracy` allows and cuTile can.
ValueId applyMaths(Builder& builder, simt::Opcode code, std::vector<ValueId> operands, Accuracy accuracy);

/// The tile opcode of an arithmetic SIMT opcode that has one, for operands of the right sign.
Opcode counterpartOf(simt::Opcode code);

} // namespace tilescope::tile
