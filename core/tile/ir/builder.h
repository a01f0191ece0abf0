#pragma once

#include "core/base/scoped_map.h"
#include "core/tile/ir/program.h"

#include <functional>

namespace tilescope::tile {

/// Whether Python can write the constant. cuTile rounds every literal to float32, and Python has only one NaN.
bool hasLiteral(DType dtype, uint64_t bits);

/// Appends ops to a body, reusing a visible pure op where it gives the same value.
class Builder {
public:
  explicit Builder(Body& body) : body_(body), region_(&body.region) {}

  /// Given to each new op.
  Origins origins;

  Type typeOf(ValueId value) const { return body_.typeOf(value); }
  DType dtypeOf(ValueId value) const { return body_.typeOf(value).dtype; }
  std::string nameOf(ValueId value) const { return body_.values[value].name; }
  /// The bits of a value that is a constant, of any shape.
  std::optional<uint64_t> constantBits(ValueId value) const;
  /// The op that gives a value, if it is pure.
  const Op* definitionOf(ValueId value) const;
  ValueId addValue(Type type, std::string name = {});
  /// Names a value, unless it is a literal or has a name.
  ValueId suggestName(ValueId value, const std::string& name);

  /// Builds into a nested region.
  void within(Region& region, const std::function<void()>& build);
  void append(Op op);
  ValueId append(Op op, Type result);

  ValueId constant(DType dtype, uint64_t bits, Shape shape = {});
  ValueId int32(int64_t value) { return constant(int32Type, static_cast<uint64_t>(value)); }
  /// An elementwise op, or `where`.
  ValueId apply(Opcode code, std::vector<ValueId> operands);
  ValueId convert(ValueId value, DType to);
  ValueId bitcast(ValueId value, DType to);
  ValueId broadcast(ValueId value, const Shape& shape);
  ValueId reshape(ValueId value, const Shape& shape);
  /// Reorders dimensions that are labelled `from` into the order `to`.
  ValueId permute(ValueId value, const std::vector<int>& from, const std::vector<int>& to);
  ValueId reduce(ValueId value, Opcode combiner, int axis, bool keepsNan = false);
  /// The slice at `position` along one dimension, which keeps the extent 1.
  ValueId slice(ValueId value, int axis, ValueId position);
  /// Tiles of one shape, side by side along a dimension, or else the last. Their number is a power of two.
  ValueId join(std::vector<ValueId> parts, std::optional<int> axis = {});
  /// A pure op once more, on other operands and with a result of another shape.
  ValueId repeat(Op op, std::vector<ValueId> operands, Shape shape);
  void yield(std::vector<ValueId> values = {});

  /// An `if` on a scalar, whose results are what `arm` gives for true and for false. A condition that is the constant
  /// true needs none. `comment` explains a branch that stands for nothing in the source.
  std::vector<ValueId> branch(ValueId condition, const std::function<std::vector<ValueId>(bool)>& arm,
                              std::string comment = {});
  void onlyIf(ValueId condition, const std::function<void()>& build);

  /// Gives the next carried values from the counter and the present ones.
  using LoopBody = std::function<std::vector<ValueId>(ValueId, const std::vector<ValueId>&)>;

  struct CountedLoop {
    ValueId start;
    ValueId end;
    ValueId step;
    std::string counterName;
    std::vector<ValueId> initial;
    std::vector<std::string> names; ///< Of the carried values.
  };

  std::vector<ValueId> countedLoop(const CountedLoop& loop, const LoopBody& body);

private:
  using Key =
      std::tuple<Opcode, ScalarType, bool, std::vector<int64_t>, std::vector<ValueId>, uint64_t, int, int, Opcode>;

  Body& body_;
  Region* region_;
  ScopedMap<Key, ValueId> known_;
  std::map<ValueId, Op> definitions_;
};

} // namespace tilescope::tile
