#include "core/tile/lower/arguments.h"

#include "core/base/walk.h"

#include <algorithm>
#include <set>

namespace tilescope::tile {

using Kind = Argument::Kind;

ValueId Arguments::scalarArgument(Argument argument) {
  for (const Argument& known : program_.arguments)
    if (known.kind == argument.kind && known.parameter == argument.parameter && known.size == argument.size &&
        known.dtype == argument.dtype && (known.kind != Kind::Constant || known.name == argument.name))
      return known.value;
  argument.value = builder_.addValue({argument.dtype, {}}, argument.name);
  return program_.arguments.emplace_back(std::move(argument)).value;
}

ValueId Arguments::scalar(int parameter) {
  const Parameter& source = kernel_.parameters[parameter];
  const bool isBool = source.type == ScalarType::I1;
  const DType own{source.type, source.isUnsigned && isInteger(source.type) && !isBool};
  const DType passed = source.type == ScalarType::F32 ? own : DType{integerOfBytes(std::max(byteSize(source.type), 4))};
  const ValueId value = scalarArgument(
      {.name = own == passed ? source.name : source.name + "_bits", .dtype = passed, .parameter = parameter});
  if (isBool) return builder_.apply(Opcode::Ne, {value, builder_.int32(0)});
  if (isInteger(own.scalar) || own == passed) return builder_.convert(value, own);
  return builder_.bitcast(builder_.convert(value, {integerOfBytes(byteSize(own.scalar))}), own);
}

ValueId Arguments::isPresent(int parameter) {
  const ValueId flag = scalarArgument(
      {.name = "has_" + kernel_.parameters[parameter].name, .kind = Kind::Present, .parameter = parameter});
  return builder_.apply(Opcode::Ne, {flag, builder_.int32(0)});
}

ValueId Arguments::size(const LaunchExpr& expr, const std::string& name, DType dtype) {
  if (expr.isConstant()) return builder_.constant(dtype, static_cast<uint64_t>(expr.value));
  if (expr.kind == LaunchExpr::Kind::Parameter && dtype == int32Type) {
    const auto parameter = static_cast<int>(expr.value);
    const Parameter& source = kernel_.parameters[parameter];
    if (source.type == ScalarType::I32 && !source.isUnsigned) return scalar(parameter);
  }
  return scalarArgument({.name = name, .kind = Kind::Size, .dtype = dtype, .size = expr});
}

ValueId Arguments::constant(const LaunchExpr& value, const std::string& name) {
  return scalarArgument({.name = name, .kind = Kind::Constant, .size = value});
}

int Arguments::array(const simt::Buffer& buffer, const std::optional<View>& view, bool ordered) {
  const auto found = std::ranges::find_if(program_.arguments, [&](const Argument& known) {
    return known.kind == Kind::Array && known.parameter == buffer.parameter && known.view == view;
  });
  if (found != program_.arguments.end()) return static_cast<int>(found - program_.arguments.begin());
  program_.arguments.push_back({.name = buffer.name,
                                .kind = Kind::Array,
                                .dtype = {buffer.element, buffer.isUnsigned},
                                .parameter = buffer.parameter,
                                .view = view,
                                .ordered = ordered});
  return static_cast<int>(program_.arguments.size() - 1);
}

int Arguments::scratch(const std::string& name, DType dtype, const LaunchExpr& count) {
  program_.arguments.push_back({.name = name, .kind = Kind::Scratch, .dtype = dtype, .size = count, .ordered = true});
  return static_cast<int>(program_.arguments.size() - 1);
}

void tidyArguments(Program& program) {
  std::set<ValueId> values;
  std::set<int> arrays;
  std::set<std::string> extents;
  walk(program.region, [&](const Op& op) {
    values.insert(op.operands.begin(), op.operands.end());
    if (namesArray(op.code)) arrays.insert(op.target);
    for (const ValueId result : op.results)
      for (const Dim& dim : program.typeOf(result).shape) extents.insert(dim.name);
  });
  std::vector<int> kept;
  for (int at = 0; at < std::ssize(program.arguments); ++at) {
    const Argument& argument = program.arguments[at];
    // A pointer that the source tests may be None, even where nothing comes of the test.
    if (arrays.contains(at) || values.contains(argument.value) || argument.kind == Kind::Present ||
        (argument.kind == Kind::Constant && extents.contains(argument.name)))
      kept.push_back(at);
  }
  std::ranges::sort(kept, {}, [&](int at) {
    const Argument& argument = program.arguments[at];
    // The launcher passes all that it split as one list.
    if (argument.kind >= Kind::Plane) return std::tuple(2, 0, false, argument.kind, at);
    const bool comesLater = argument.kind == Kind::Constant || argument.kind == Kind::Copies;
    return std::tuple(argument.parameter < 0 ? 1 : 0, argument.parameter, comesLater, argument.kind, at);
  });
  walk(program.region, [&](Op& op) {
    if (namesArray(op.code)) op.target = static_cast<int>(std::ranges::find(kept, op.target) - kept.begin());
  });
  std::vector<Argument> arguments(kept.size());
  std::ranges::transform(kept, arguments.begin(), [&](int at) { return std::move(program.arguments[at]); });
  program.arguments = std::move(arguments);
}

} // namespace tilescope::tile
