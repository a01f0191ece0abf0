#include "core/sim/tile/tile_launcher.h"

#include "core/sim/tile/substitutes.h"
#include "core/sim/tile/tile_values.h"
#include "core/tile/ir/queries.h"
#include "core/tile/schedule/schedule.h"

#include <algorithm>
#include <cstring>
#include <fmt/format.h>

namespace tilescope::sim::tiles {
namespace {

/// Few, so that even a small grid reuses its scratch.
constexpr int residentBlocks = 3;
constexpr int64_t maxScratchBytes = int64_t{1} << 28;
constexpr LaunchInteger int32Limit = LaunchInteger{1} << 31;
constexpr Dim3 maxSourceGrid{(int64_t{1} << 31) - 1, 65535, 65535};

[[noreturn]] void reject(std::string message) { throw TileFailure{TileFailure::Kind::Rejected, std::move(message)}; }

class Launcher {
public:
  Launcher(const tile::Program& program, Launch& launch, const Outline* outline = nullptr)
      : program_(program), launch_(launch), outline_(outline) {}

  BoundLaunch bind() const {
    if (launch_.arguments.size() != program_.parameters.size())
      reject(fmt::format("the kernel takes {} arguments", program_.parameters.size()));
    if (launch_.block != program_.block)
      reject(fmt::format("the kernel was converted for blocks of ({}), not ({})", fmt::join(program_.block, ", "),
                         fmt::join(launch_.block, ", ")));
    for (size_t axis = 0; axis < 3; ++axis)
      if (launch_.grid[axis] > maxSourceGrid[axis]) reject("the grid is larger than CUDA allows");
    checkPointers();
    if (std::ranges::min(launch_.grid) <= 0) return {};
    const bool isEmpty =
        std::ranges::any_of(program_.grid, [&](const LaunchExpr& extent) { return evaluate(extent) <= 0; });
    for (const LaunchCondition& condition : program_.conditions)
      if (evaluate(condition.low) > evaluate(condition.high) &&
          !(isEmpty && condition.asksForPositiveSize() && evaluate(condition.high) >= 0))
        reject(condition.message);
    if (isEmpty) return {};

    BoundLaunch bound{{1, 1, 1}, std::vector<BoundArgument>(program_.arguments.size())};
    for (size_t axis = 0; axis < program_.grid.size(); ++axis) {
      const LaunchInteger extent = evaluate(program_.grid[axis]);
      if (extent > tile::maxTileGrid[axis]) reject("the grid of tile blocks is larger than cuTile allows");
      bound.grid[axis] = static_cast<int64_t>(extent);
    }
    for (size_t at = 0; at < bound.arguments.size(); ++at) bindArgument(program_.arguments[at], bound.arguments[at]);
    bindSubstitutes(program_, bound);
    return bound;
  }

  LaunchInteger evaluate(const LaunchExpr& expression) const {
    using Kind = LaunchExpr::Kind;
    switch (expression.kind) {
    case Kind::Constant: return expression.value;
    case Kind::Parameter: return scalar(expression.value);
    case Kind::Grid: return launch_.grid[expression.value];
    case Kind::Block: return launch_.block[expression.value];
    case Kind::SharedBytes: return launch_.sharedBytes;
    case Kind::Bytes: return bytesOf(expression.value);
    case Kind::Resident: return outline_ ? outline_->residentBlocks : residentBlocks;
    default:
      return applyLaunchOperator(expression.kind, evaluate(expression.operands[0]), evaluate(expression.operands[1]));
    }
  }

  tile::Program fitted() const {
    const auto holds = [&](const LaunchCondition& one) { return evaluate(one.low) <= evaluate(one.high); };
    if (launch_.arguments.size() != program_.parameters.size()) return program_;
    if (!std::ranges::all_of(program_.suits, holds)) return Launcher(*program_.fallback, launch_, outline_).fitted();
    if (outline_ && program_.split && hasFastTensorCores(outline_->architecture) &&
        std::ranges::all_of(program_.split->suits, holds)) {
      const Launcher split(*program_.split, launch_, outline_);
      if (planesPay(*program_.split, split.bind(), evaluate(program_.split->arguments.back().size)))
        return split.fitted();
    }
    tile::Program program = program_;
    for (const tile::Argument& argument : program_.arguments) {
      if (argument.kind != tile::Argument::Kind::Constant || argument.size.isConstant()) continue;
      const tile::Dim chosen{static_cast<int64_t>(evaluate(argument.size))};
      for (tile::Value& value : program.values)
        std::ranges::replace(value.type.shape, argument.name, chosen, &tile::Dim::name);
    }
    return program;
  }

private:
  int64_t bytesOf(size_t parameter) const {
    return outline_ ? outline_->arrayBytes[parameter] : std::ssize(launch_.arguments[parameter].memory);
  }

  bool usesInitialiser(size_t parameter) const {
    return program_.parameters[parameter].kind == Parameter::Kind::Symbol && bytesOf(parameter) == 0;
  }

  void checkPointers() const {
    const std::vector<tile::ParameterUse> uses = tile::parameterUses(program_);
    for (size_t at = 0; at < uses.size(); ++at) {
      if (!uses[at].isAccessed) continue;
      const Parameter& parameter = program_.parameters[at];
      const Argument& given = launch_.arguments[at];
      if (usesInitialiser(at)) {
        if (parameter.initial.empty()) reject(parameter.name + " has no initialiser, so its value must be given");
      } else if (given.isNull) {
        if (!uses[at].isTested) reject(parameter.name + " is null, but the kernel never checks it for null");
      } else if (bytesOf(at) < parameter.symbolBytes) {
        reject(fmt::format("{} needs {} bytes", parameter.name, parameter.symbolBytes));
      }
    }
  }

  /// An integer's value, or the bits of a float.
  LaunchInteger scalar(int64_t index) const {
    const Parameter& parameter = program_.parameters[index];
    const uint64_t bits = truncateBits(parameter.type, launch_.arguments[index].bits);
    const bool isSigned = isInteger(parameter.type) && parameter.type != ScalarType::I1 && !parameter.isUnsigned;
    return isSigned ? LaunchInteger{signExtend(parameter.type, bits)} : LaunchInteger{bits};
  }

  void bindArgument(const tile::Argument& argument, BoundArgument& bound) const {
    using Kind = tile::Argument::Kind;
    switch (argument.kind) {
    case Kind::Scalar:
      bound.bits = truncateBits(argument.dtype.scalar, static_cast<uint64_t>(scalar(argument.parameter)));
      return;
    case Kind::Size:
    case Kind::Constant: {
      const LaunchInteger size = evaluate(argument.size);
      const ScalarType type = argument.dtype.scalar;
      bound.bits = truncateBits(type, static_cast<uint64_t>(size));
      if (signExtend(type, bound.bits) != size)
        reject(fmt::format("{} does not fit in an int{}", argument.name, bitWidth(type)));
      return;
    }
    case Kind::Present: bound.bits = launch_.arguments[argument.parameter].isNull ? 0 : 1; return;
    case Kind::Array: return bindArray(argument, bound);
    case Kind::Scratch: return bindScratch(argument, bound);
    case Kind::Copies: {
      BoundArgument bins;
      bindArray(program_.arguments[tile::arrayBehind(program_, argument)], bins);
      bound.bits = outline_ ? copiesFor(bins.shape.front(), evaluate(argument.size)) : simulatedCopies;
      return;
    }
    case Kind::Gate:
    case Kind::Plane:
    case Kind::Inexact: return;
    }
  }

  void bindScratch(const tile::Argument& argument, BoundArgument& bound) const {
    const LaunchInteger wanted = std::max<LaunchInteger>(evaluate(argument.size), 0);
    if (wanted >= int32Limit) reject(argument.name + " would need 2**31 elements or more");
    const auto count = static_cast<int64_t>(wanted);
    bound.shape = {count};
    bound.strides = {1};
    if (outline_) return;
    const int bytes = byteSize(argument.dtype.scalar);
    if (count * bytes > maxScratchBytes)
      throw TileFailure{TileFailure::Kind::TooLong, argument.name + " is too large to simulate"};
    bound.owned.resize(count * bytes);
    for (int64_t at = 0; at < count; ++at) {
      const uint64_t bits = garbage(argument.dtype.scalar, at);
      std::memcpy(&bound.owned[at * bytes], &bits, bytes);
    }
    bound.data = bound.owned.data();
  }

  void bindArray(const tile::Argument& argument, BoundArgument& bound) const {
    Argument& given = launch_.arguments[argument.parameter];
    const Parameter& parameter = program_.parameters[argument.parameter];
    const bool initialised = usesInitialiser(argument.parameter);
    if (initialised) bound.owned = parameter.initial;
    std::vector<uint8_t>& memory = initialised || given.isNull ? bound.owned : given.memory;
    const int bytes = byteSize(argument.dtype.scalar);
    const int64_t count = (initialised || given.isNull ? std::ssize(memory) : bytesOf(argument.parameter)) / bytes;
    const tile::View view = argument.view.value_or(
        tile::View{LaunchExpr::constant(0), {LaunchExpr::constant(count)}, {LaunchExpr::constant(1)}});

    bound.data = outline_ ? nullptr : memory.data();
    bound.shape.assign(view.shape.size(), 0);
    bound.strides.assign(view.shape.size(), 0);
    const LaunchInteger limit = argument.isWide ? INT64_MAX : int32Limit;
    LaunchInteger span = 1;
    bool isEmpty = false;
    for (size_t axis = 0; axis < view.shape.size(); ++axis) {
      const LaunchInteger extent = std::max<LaunchInteger>(evaluate(view.shape[axis]), 0);
      const LaunchInteger stride = evaluate(view.strides[axis]);
      if (std::max(extent, stride) >= limit) reject(parameter.name + " is too large for 32-bit indices");
      bound.shape[axis] = static_cast<int64_t>(extent);
      bound.strides[axis] = static_cast<int64_t>(stride);
      span += (extent - 1) * stride;
      isEmpty = isEmpty || extent == 0;
    }
    if (isEmpty) return;
    if (std::ranges::min(bound.strides) < 0)
      reject(parameter.name + " would be accessed with a negative stride, which cuTile does not allow");
    const LaunchInteger offset = evaluate(view.offset);
    if (span >= limit) reject(parameter.name + " is too large for 32-bit indices");
    if (offset < 0 || offset + span > count)
      reject(fmt::format("{} has {} elements, but the kernel accesses elements {} to {}", parameter.name, count, offset,
                         offset + span - 1));
    bound.offset = static_cast<int64_t>(offset);
    if (!outline_) bound.data += bound.offset * bytes;
  }

  const tile::Program& program_;
  Launch& launch_;
  const Outline* outline_;
};

} // namespace

tile::Program programFor(const tile::Program& program, Launch& launch, const Outline* outline) {
  return Launcher(program, launch, outline).fitted();
}

BoundLaunch bindArguments(const tile::Program& program, Launch& launch, const Outline* outline) {
  return Launcher(program, launch, outline).bind();
}

LaunchInteger launchValue(const tile::Program& program, Launch launch, const LaunchExpr& size) {
  return Launcher(program, launch).evaluate(size);
}

} // namespace tilescope::sim::tiles
