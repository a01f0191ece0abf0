#include "core/check/variation.h"

#include "core/base/local_memory.h"
#include "core/sim/launch/numbers.h"
#include "core/sim/launch/random.h"

#include <algorithm>
#include <cstring>
#include <fmt/format.h>

namespace tilescope::check {
namespace {

using sim::roundUp;
using sim::Use;

constexpr int64_t usualMostBytes = 1 << 20;
constexpr int64_t mostBytes = 16 << 20;
/// Arrays grow by multiples of this, which every element's size divides.
constexpr int64_t growthBytes = 1024;

/// Fills the part of an array that starts at `offset` bytes.
void fill(std::span<uint8_t> part, int64_t offset, const ArrayData& data, const std::vector<uint8_t>& first,
          ScalarType type, uint64_t seed) {
  const size_t size = byteSize(type);
  if (data.contents) {
    sim::fillContents(part, *data.contents, offset);
  } else if (const size_t period = first.size() / size * size; period > 0) {
    for (size_t at = 0, from = offset % period; at < part.size(); at += period - from, from = 0)
      std::memcpy(&part[at], &first[from], std::min(period - from, part.size() - at));
  }
  for (size_t at = 0; !data.specials.empty() && at + size <= part.size(); at += size) {
    const uint64_t draw = sim::randomBits(seed, (offset + at) / size);
    if (data.oneIn == ArrayData::onlyFirst ? offset + at == 0 : draw % data.oneIn == 0)
      std::memcpy(&part[at], &data.specials[(draw >> 32) % data.specials.size()], size);
  }
}

} // namespace

Varier::Varier(const simt::Kernel& kernel, const sim::Launch& first, const std::stop_token& stop, bool allowsNonFinite)
    : kernel_(kernel), first_(first), stop_(stop), allowsNonFinite_(allowsNonFinite), request_{.block = first.block},
      runner_(kernel, request_, stop) {}

std::vector<int> Varier::scalars() const {
  std::vector<int> found = runner_.freeScalars();
  std::erase_if(found, [&](int number) { return isLocalMemorySize(parameters()[number]); });
  return found;
}

std::vector<int> Varier::inputs() const {
  std::vector<int> found;
  for (int number = 0; number < std::ssize(parameters()); ++number)
    if (uses().parameters[number].loads > 0 && parameters()[number].initial.empty()) found.push_back(number);
  return found;
}

bool Varier::steers(int parameter) const {
  return uses().parameters[parameter].any(Use::Address | Use::LoopBound | Use::Amount | Use::Counter);
}

Variation Varier::first() const {
  Variation variation{{.grid = first_.grid, .block = first_.block}};
  for (size_t number = 0; number < parameters().size(); ++number) {
    const sim::Argument& argument = first_.arguments[number];
    variation.launch.arguments.push_back({argument.bits, {}, argument.isNull});
    const sim::ParameterUse& use = uses().parameters[number];
    ArrayData& data = variation.arrays.emplace_back();
    const bool isOutput = use.loads == 0 && !use.any(Use::Counter);
    if (parameters()[number].kind == Parameter::Kind::Pointer && (isOutput || argument.memory.empty()))
      data.contents = guessContents(parameters()[number], use, {.blockThreads = volume(first_.block), .seed = number});
  }
  return variation;
}

Variation Varier::fitted(const sim::Sizing& sizing, const Dim3& grid) const {
  Variation variation = first();
  sim::Plan plan{sizing, grid};
  for (const int number : runner_.freeScalars())
    if (!isBound(number) && !uses().parameters[number].any(Use::Address))
      plan.pinned[number] = first_.arguments[number].bits;
  const sim::Launch sized = runner_.draft(plan).launch;
  variation.launch.grid = sized.grid;
  for (const int number : runner_.freeScalars())
    if (sim::isIntegerScalar(parameters()[number]))
      variation.launch.arguments[number].bits = sized.arguments[number].bits;
  return variation;
}

Variation Varier::withSize(Variation variation, int bound, int64_t size) const {
  setScalar(variation, bound, size);
  sim::Plan plan{.grid = variation.launch.grid};
  for (const int number : runner_.freeScalars())
    if (isBound(number) || !uses().parameters[number].any(Use::Address))
      plan.pinned[number] = variation.launch.arguments[number].bits;
  const sim::Launch sized = runner_.draft(plan).launch;
  variation.launch.grid = sized.grid;
  // A number that is no stride gets a small guess, which should not take the place of the one that is known to work.
  for (const int number : scalars())
    if (uint64_t& bits = variation.launch.arguments[number].bits;
        !plan.pinned.contains(number) && sized.arguments[number].bits >= static_cast<uint64_t>(size))
      bits = std::max(bits, sized.arguments[number].bits);
  return variation;
}

void Varier::fitBounds(Variation& variation) const {
  const sim::Launch sized =
      fitted({.fit = sim::Sizing::Fit::Exact, .wholeIterations = 0}, variation.launch.grid).launch;
  const sim::Launch small = fitted({.fit = sim::Sizing::Fit::Exact, .wholeIterations = 0}, {1, 1, 1}).launch;
  for (const int scalar : scalars())
    if (sized.arguments[scalar] != small.arguments[scalar])
      variation.launch.arguments[scalar] = sized.arguments[scalar];
}

Variation Varier::withGuessedContents(Variation variation, sim::Filling filling, bool longRows) const {
  for (const int number : inputs())
    variation.arrays[number] = {
        guessContents(parameters()[number], uses().parameters[number],
                      {filling, volume(first_.block), longRows, sim::randomBits(variation.seed + 1, number)})};
  return variation;
}

void Varier::setScalar(Variation& variation, int parameter, uint64_t bits) const {
  const Parameter& scalar = parameters()[parameter];
  variation.launch.arguments[parameter].bits = bits = truncateBits(scalar.type, bits);
  if (!isInteger(scalar.type)) return;
  const int64_t value = signExtend(scalar.type, bits);
  const Use& use = uses().parameters[parameter];
  const bool isSize = isBound(parameter) || use.any(Use::Amount | Use::LoopBound);
  const bool isHuge = value > INT32_MAX / 2 || value < INT32_MIN / 2;
  if ((isSize && value < 0 && !scalar.isUnsigned) || (isHuge && scalar.type == ScalarType::I32 && !scalar.isUnsigned))
    variation.hasOddSize = true;
}

bool Varier::isOpen(const sim::Launch& launch, size_t parameter) const {
  return parameters()[parameter].kind == Parameter::Kind::Pointer && !launch.arguments[parameter].isNull;
}

void Varier::resize(const Variation& variation, sim::SourceRun& source, int parameter, int64_t bytes) const {
  std::vector<uint8_t>& before = source.before.arguments[parameter].memory;
  std::vector<uint8_t>& after = source.after.arguments[parameter].memory;
  const int64_t old = std::ssize(before);
  before.resize(bytes);
  after.resize(bytes);
  if (bytes <= old) return;
  fill(std::span(before).subspan(old), old, variation.arrays[parameter], first_.arguments[parameter].memory,
       typeOf(parameter), sim::randomBits(variation.seed, parameter));
  std::copy(before.begin() + old, before.end(), after.begin() + old);
}

sim::SourceRun Varier::run(const Variation& variation, int64_t maxSteps) const {
  sim::SourceRun source{
      variation.launch,
      variation.launch,
      {.maxSteps = maxSteps, .stopAtRace = true, .stop = stop_, .absentLanesGiveZero = true, .isWary = true}};
  for (int number = 0; number < std::ssize(parameters()); ++number)
    if (parameters()[number].kind == Parameter::Kind::Symbol)
      resize(variation, source, number, parameters()[number].symbolBytes);
  int64_t filled = 0;
  sim::ThreadOptions growing = source.options;
  growing.sharesSteps = growing.notesTests = true;
  growing.grow = [&](int parameter, int64_t bytes) {
    if (parameter == sim::dynamicShared) {
      if (bytes <= sim::maxSharedBytes) source.after.sharedBytes = bytes;
    } else if (isOpen(source.after, parameter) &&
               bytes <= std::clamp(std::ssize(first_.arguments[parameter].memory), usualMostBytes, mostBytes)) {
      filled += bytes - std::ssize(source.after.arguments[parameter].memory);
      resize(variation, source, parameter, roundUp(bytes, growthBytes));
    }
  };
  source.run = runThreads(kernel_, source.after, growing);
  source.run.steps += filled;

  source.before.sharedBytes = source.after.sharedBytes = roundUp(source.run.sharedReach, 16);
  for (int number = 0; number < std::ssize(parameters()); ++number) {
    if (isOpen(source.after, number)) resize(variation, source, number, runner_.bytesFor(source.run, number));
    if (isLocalMemorySize(parameters()[number]))
      source.before.arguments[number].bits = source.after.arguments[number].bits = source.before.sharedBytes;
  }
  return source;
}

void Varier::enlarge(const Variation& variation, sim::SourceRun& source) const {
  for (int number = 0; number < std::ssize(parameters()); ++number)
    if (isOpen(source.after, number))
      resize(variation, source, number, 2 * std::ssize(source.before.arguments[number].memory) + usualMostBytes / 4);
}

std::string Varier::describeContents(const Variation& variation) const {
  std::string text;
  bool isGuessed = false;
  for (int number = 0; number < std::ssize(parameters()); ++number) {
    const Parameter& parameter = parameters()[number];
    const ArrayData& data = variation.arrays[number];
    std::vector<std::string> specials;
    specials.reserve(data.specials.size());
    for (const uint64_t bits : data.specials)
      specials.push_back(sim::formatValue(typeOf(number), parameter.isUnsigned, bits));
    if (variation.launch.arguments[number].isNull)
      text += fmt::format(", {} null", parameter.name);
    else if (!specials.empty())
      text += fmt::format(", {} with {{{}}}", parameter.name, fmt::join(specials, ", "));
    isGuessed = isGuessed || (data.contents && uses().parameters[number].loads > 0);
  }
  return text + (isGuessed ? ", different input data" : "");
}

} // namespace tilescope::check
