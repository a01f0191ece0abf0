#include "gpu/runner/original.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace tilescope::runner {
namespace {

using Kind = run::Argument::Kind;

constexpr int maxDynamicSharedAttribute = 8;
constexpr int64_t maxParameterBytes = 32764;

/// The variable's own name, then the mangled names in the cubin that could be its: those in a namespace, or static.
std::vector<std::string> symbolsFor(const std::string& name, std::string_view cubin) {
  std::vector<std::string> symbols{name};
  const std::string mangled = std::to_string(name.size()) + name;
  for (const std::string& ending : {mangled + '\0', mangled + 'E' + '\0'})
    for (size_t at = cubin.find(ending); at != std::string_view::npos; at = cubin.find(ending, at + 1)) {
      const size_t start = cubin.rfind('\0', at) + 1;
      symbols.emplace_back(cubin.substr(start, at + ending.size() - 1 - start));
    }
  return symbols;
}

} // namespace

Original::Original(const Driver& driver, const run::Request& request, DevicePointer arena,
                   const std::vector<int64_t>& offsets)
    : driver_(driver), launch_(request.launch) {
  void* module = nullptr;
  driver.call("cuModuleLoadData", &module, request.cubin.bytes.data());
  module_.reset(module, [&driver](void* loaded) { driver.attempt("cuModuleUnload", loaded); });
  driver.call("cuModuleGetFunction", &function_, module, request.symbol.c_str());
  if (launch_.sharedBytes > 0)
    driver.call("cuFuncSetAttribute", function_, maxDynamicSharedAttribute, static_cast<int>(launch_.sharedBytes));

  std::string previous;
  for (size_t number = 0; number < launch_.arguments.size(); ++number) {
    const run::Argument& argument = launch_.arguments[number];
    const std::string whole = argument.name.substr(0, argument.name.find('.'));
    if (argument.kind == Kind::Symbol && whole == argument.name)
      bindVariable(argument, arena + offsets[number], request.cubin.bytes);
    else
      bindParameter(argument, arena + offsets[number], whole != previous || whole == argument.name);
    previous = whole;
  }
}

void Original::bindVariable(const run::Argument& argument, DevicePointer inArena, std::string_view cubin) {
  // One that is not found was folded into the code.
  for (const std::string& symbol : symbolsFor(argument.name, cubin)) {
    Variable variable{0, inArena, 0};
    if (driver_.attempt("cuModuleGetGlobal_v2", &variable.inModule, &variable.bytes, module_.get(), symbol.c_str()) ==
            0 &&
        std::cmp_equal(variable.bytes, argument.bytes))
      return variables_.push_back(variable);
  }
}

void Original::bindParameter(const run::Argument& argument, DevicePointer inArena, bool startsOne) {
  const int64_t size = argument.kind == Kind::Symbol   ? argument.bytes
                       : argument.kind == Kind::Scalar ? byteSize(argument.type)
                                                       : int64_t{sizeof inArena};
  if (argument.offset < 0 || argument.offset + size > maxParameterBytes)
    throw Failure(run::Status::NotRun, argument.name + " lies outside the kernel's parameter buffer");
  // The driver knows each parameter's size, and reads no more.
  if (startsOne || parameters_.empty()) parameters_.emplace_back(maxParameterBytes);
  uint8_t* place = parameters_.back().data() + argument.offset;
  if (argument.kind == Kind::Scalar) std::memcpy(place, &argument.bits, size);
  if (argument.kind == Kind::Pointer) std::memcpy(place, &inArena, size);
  if (argument.kind == Kind::Symbol) driver_.call("cuMemcpyDtoH_v2", place, inArena, static_cast<size_t>(size));
}

void Original::readVariables() const {
  for (const Variable& variable : variables_) driver_.copy(variable.inModule, variable.inArena, variable.bytes);
}

void Original::writeVariablesBack() const {
  for (const Variable& variable : variables_) driver_.copy(variable.inArena, variable.inModule, variable.bytes);
}

void Original::launch() {
  if (std::ranges::min(launch_.grid) <= 0) return;
  std::vector<void*> pointers(parameters_.size());
  std::ranges::transform(parameters_, pointers.begin(), [](std::vector<uint8_t>& bytes) { return bytes.data(); });
  const auto grid = [&](int dimension) { return static_cast<unsigned>(launch_.grid[dimension]); };
  const auto block = [&](int dimension) { return static_cast<unsigned>(launch_.block[dimension]); };
  driver_.call("cuLaunchKernel", function_, grid(0), grid(1), grid(2), block(0), block(1), block(2),
               static_cast<unsigned>(launch_.sharedBytes), nullptr, pointers.data(), nullptr);
}

} // namespace tilescope::runner
