#pragma once

#include "core/tile/ir/program.h"

#include <functional>
#include <utility>

namespace tilescope::tile {

constexpr DType f16{ScalarType::F16}, f32{ScalarType::F32}, f64{ScalarType::F64};
constexpr DType i8{ScalarType::I8}, i32 = int32Type, i64{ScalarType::I64};
constexpr DType u8{ScalarType::I8, true}, u32{ScalarType::I32, true}, u64{ScalarType::I64, true};

using Ids = std::vector<ValueId>;

inline LaunchExpr number(int64_t value) { return LaunchExpr::constant(value); }

/// Writes tile programs for tests, exactly as told: it neither checks nor folds.
class Sketch {
public:
  Program program;

  Sketch() {
    program.block = {4, 1, 1};
    program.lanes = 4;
    program.grid = {LaunchExpr::leaf(LaunchExpr::Kind::Grid)};
  }

  int parameter(const std::string& name, DType dtype, Parameter::Kind kind = Parameter::Kind::Scalar) {
    program.parameters.push_back({name, kind, dtype.scalar, dtype.isUnsigned});
    return static_cast<int>(program.parameters.size()) - 1;
  }

  int argument(Argument argument) {
    if (!argument.isArray()) argument.value = value({argument.dtype}, argument.name);
    program.arguments.push_back(std::move(argument));
    return static_cast<int>(program.arguments.size()) - 1;
  }

  int array(const std::string& name, DType dtype, std::optional<View> view = {}) {
    const int pointer = parameter(name, dtype, Parameter::Kind::Pointer);
    return argument({name, Argument::Kind::Array, dtype, -1, pointer, {}, std::move(view)});
  }

  int scratch(DType dtype, LaunchExpr size) {
    return argument({"s", Argument::Kind::Scratch, dtype, -1, -1, std::move(size), {}, true});
  }

  int gate() { return argument({"gate", Argument::Kind::Gate}); }

  ValueId scalar(const std::string& name, DType dtype = i32) {
    return program.arguments[argument({name, Argument::Kind::Scalar, dtype, -1, parameter(name, dtype)})].value;
  }

  ValueId value(Type type, std::string name = "") {
    program.values.push_back({std::move(type), std::move(name)});
    return static_cast<ValueId>(program.values.size()) - 1;
  }

  ValueId named(std::string name, ValueId value) {
    program.values[value].name = std::move(name);
    return value;
  }

  /// Later ops come from this line.
  void at(int line) { origins_ = {{{0, line, 1, line, 2}}}; }

  void effect(Op op) {
    op.origins = origins_;
    region_.ops.push_back(std::move(op));
  }

  ValueId add(Op op, Type type) {
    const ValueId result = value(std::move(type));
    op.results = {result};
    effect(std::move(op));
    return result;
  }

  ValueId bits(uint64_t bits, DType dtype, Shape shape = {}) {
    return add({.code = Opcode::Const, .bits = truncateBits(dtype.scalar, bits)}, {dtype, std::move(shape)});
  }

  ValueId constant(double number, DType dtype = i32, Shape shape = {}) {
    return bits(isFloat(dtype.scalar) ? encodeFloat(dtype.scalar, number) : static_cast<int64_t>(number), dtype,
                std::move(shape));
  }

  ValueId lanes(int64_t count = 4) { return add({Opcode::Arange}, {i32, {{count}}}); }

  /// An elementwise op or a `where`.
  ValueId apply(Opcode code, const Ids& operands) {
    Type type{program.typeOf(operands.back()).dtype};
    for (const ValueId operand : operands)
      type.shape = broadcastShapes(type.shape, program.typeOf(operand).shape).value_or(Shape{});
    if (info(code).signature == Signature::Compare) type.dtype = boolType;
    return add({code, operands}, type);
  }

  ValueId gather(int array, ValueId index) {
    return add({.code = Opcode::Gather, .operands = {index}, .target = array},
               {program.arguments[array].dtype, program.typeOf(index).shape});
  }

  void scatter(int array, const Ids& operands) {
    effect({.code = Opcode::Scatter, .operands = operands, .target = array});
  }
  void sync(int gate) { effect({.code = Opcode::Sync, .target = gate}); }
  void exitUnless(const Ids& operands) { effect({Opcode::ExitUnless, operands}); }

  Ids branch(ValueId condition, const std::function<Ids()>& then, const std::function<Ids()>& otherwise) {
    Op op{Opcode::If, {condition}, {}, {region({}, then), region({}, otherwise)}};
    return finishControl(op, op.regions[0].ops.back().operands);
  }

  /// `body` calls exitUnless once.
  Ids whileLoop(const Ids& initial, const std::function<Ids(Ids)>& body) {
    const Ids carried = like(initial);
    Op op{Opcode::While, initial, {}, {region(carried, [&] { return body(carried); })}};
    Ids results;
    for (const Op& inner : op.regions[0].ops)
      if (inner.code == Opcode::ExitUnless) results.assign(inner.operands.begin() + 1, inner.operands.end());
    return finishControl(op, results);
  }

  /// `body` takes the counter, then the carried values.
  Ids forLoop(ValueId end, const Ids& initial, const std::function<Ids(Ids)>& body) {
    Ids operands{constant(0), end, constant(1)}, arguments = like(initial);
    operands.insert(operands.end(), initial.begin(), initial.end());
    arguments.insert(arguments.begin(), value({i32}, "k"));
    return finishControl({Opcode::For, operands, {}, {region(arguments, [&] { return body(arguments); })}}, initial);
  }

  /// A function of float32s.
  int function(const std::string& name, int arity, const std::function<ValueId(Sketch&, Ids)>& body) {
    Sketch inner;
    Ids arguments;
    for (int at = 0; at < arity; ++at) arguments.push_back(inner.value({f32}, at == 0 ? "x" : "y"));
    const Region ops = inner.region(arguments, [&] { return Ids{body(inner, arguments)}; });
    program.functions.push_back({{inner.program.values, ops}, name});
    return static_cast<int>(program.functions.size()) - 1;
  }

  Program finish() const {
    Program finished = program;
    finished.region = region_;
    finished.region.ops.push_back({Opcode::Yield});
    return finished;
  }

private:
  Ids like(const Ids& values) {
    Ids copies;
    for (const ValueId other : values) copies.push_back(value(program.typeOf(other), program.values[other].name));
    return copies;
  }

  Region region(const Ids& arguments, const std::function<Ids()>& body) {
    Region outer = std::exchange(region_, {arguments});
    const Origins origins = origins_;
    effect({Opcode::Yield, body()});
    origins_ = origins;
    return std::exchange(region_, std::move(outer));
  }

  Ids finishControl(Op op, const Ids& resultsLike) {
    op.results = like(resultsLike);
    effect(op);
    return op.results;
  }

  Region region_;
  Origins origins_;
};

} // namespace tilescope::tile
