#include "gpu/runner/arrays.h"

#include "gpu/runner/driver.h"
#include "gpu/runner/parallel.h"

#include <charconv>
#include <cmath>
#include <cstring>

namespace tilescope::runner {
namespace {

using run::Argument;

/// As a float of any width it is finite and large, so a stray read shows too.
constexpr uint8_t guardValue = 0x5B;
constexpr int64_t alignment = 4096;
constexpr int64_t chunkBytes = 1 << 20;
constexpr int64_t largestArray = int64_t{1} << 44;
constexpr size_t sampledElements = 1 << 16;
/// A value this many times the lower quartile is a sentinel, such as a mask of -1e30, and sets no scale.
constexpr double sentinelRatio = 1024;

/// As a share of an array's scale.
double toleranceOf(ScalarType type) {
  if (type == ScalarType::F64) return 1e-13;
  return std::max(1e-4, std::ldexp(type == ScalarType::F8E4M3FN || type == ScalarType::F8E5M2 ? 1.0 : 2.0,
                                   -info(type).fractionBits));
}

size_t chunksOf(size_t bytes) { return (bytes + chunkBytes - 1) / chunkBytes; }

/// Calls `work(chunk, begin, end)`.
template <class Work>
void forChunks(size_t bytes, const Work& work) {
  inParallel(chunksOf(bytes), processors(),
             [&](size_t chunk, size_t) { work(chunk, chunk * chunkBytes, std::min(bytes, (chunk + 1) * chunkBytes)); });
}

Image arrayIn(Image image, const run::Launch& launch, size_t argument) {
  return image.subspan(layOut(launch).offsets[argument], launch.arguments[argument].bytes);
}

uint64_t bitsAt(Image array, size_t offset, size_t size) {
  uint64_t bits = 0;
  if (size == 4)
    std::memcpy(&bits, &array[offset], 4);
  else
    std::memcpy(&bits, &array[offset], size);
  return bits;
}

/// Calls `visit(offset, left, right)` for each element that differs, while it returns true.
template <class Visit>
void forDifferences(Image left, Image right, size_t begin, size_t end, size_t size, const Visit& visit) {
  if (std::memcmp(&left[begin], &right[begin], end - begin) == 0) return;
  for (size_t at = begin; at < end; at += size) {
    const uint64_t one = bitsAt(left, at, std::min(size, end - at));
    const uint64_t other = bitsAt(right, at, std::min(size, end - at));
    if (one != other && !visit(at, one, other)) return;
  }
}

std::string valueText(const Argument& argument, uint64_t bits) {
  const ScalarType type = argument.comparedAs;
  if (isInteger(type)) return argument.isUnsigned ? std::to_string(bits) : std::to_string(signExtend(type, bits));
  std::array<char, 32> text{};
  const double value = decodeFloat(type, bits);
  return {text.data(), type == ScalarType::F64
                           ? std::to_chars(text.begin(), text.end(), value).ptr
                           : std::to_chars(text.begin(), text.end(), static_cast<float>(value)).ptr};
}

bool areClose(ScalarType type, uint64_t wanted, uint64_t found, double share, double scale) {
  const double right = decodeFloat(type, wanted);
  const double ours = decodeFloat(type, found);
  if (!std::isfinite(right) || !std::isfinite(ours)) return right == ours || (std::isnan(right) && std::isnan(ours));
  return std::fabs(right - ours) <= share * std::max(scale, std::fabs(right));
}

/// Whether the word around a differing byte could be a float that was rounded otherwise.
bool looksRounded(Image reference, Image other, size_t offset) {
  const size_t word = offset / 4 * 4;
  if (word + 4 > reference.size()) return false;
  const uint64_t wanted = bitsAt(reference, word, 4);
  return std::isnormal(static_cast<float>(decodeFloat(ScalarType::F32, wanted))) &&
         areClose(ScalarType::F32, wanted, bitsAt(other, word, 4), 1e-2, 0);
}

} // namespace

Layout layOut(const run::Launch& launch) {
  Layout layout;
  for (const Argument& argument : launch.arguments) {
    layout.offsets.push_back(layout.bytes + guardBytes);
    if (!argument.isArray()) continue;
    const auto fits = [&](const run::File& file) { return std::ssize(file.bytes) == argument.bytes; };
    if (argument.bytes < 0 || argument.bytes > largestArray || (!argument.contents && !fits(argument.data)) ||
        (argument.expected.exists() && !fits(argument.expected)))
      throw Failure(run::Status::NotRun,
                    "the job's data for " + argument.name + " does not have the size that the job declares");
    layout.bytes += (argument.bytes + alignment - 1) / alignment * alignment + 2 * guardBytes;
  }
  layout.bytes = std::max(layout.bytes, alignment);
  return layout;
}

void fillImage(Image image, const run::Launch& launch) {
  uint8_t* filled = image.data();
  for (size_t number = 0; number < launch.arguments.size(); ++number) {
    const Argument& argument = launch.arguments[number];
    if (!argument.isArray()) continue;
    const Image array = arrayIn(image, launch, number);
    std::fill(filled, array.data(), guardValue);
    filled = array.data() + array.size();
    forChunks(array.size(), [&](size_t, size_t begin, size_t end) {
      if (argument.contents)
        sim::fillContents(array.subspan(begin, end - begin), *argument.contents, begin);
      else
        std::memcpy(&array[begin], &argument.data.bytes[begin], end - begin);
    });
  }
  std::fill(filled, image.data() + image.size(), guardValue);
}

void applyExpected(Image image, const run::Launch& launch) {
  for (size_t number = 0; number < launch.arguments.size(); ++number)
    if (launch.arguments[number].isArray())
      std::ranges::copy(launch.arguments[number].expected.bytes, arrayIn(image, launch, number).begin());
}

std::string strayWrite(Image image, const run::Launch& launch) {
  const Layout layout = layOut(launch);
  const auto isStray = [](uint8_t byte) { return byte != guardValue; };
  for (size_t number = 0; number < launch.arguments.size(); ++number) {
    const Argument& argument = launch.arguments[number];
    if (!argument.isArray()) continue;
    const int64_t size = byteSize(argument.type);
    const Image before = image.subspan(layout.offsets[number] - guardBytes, guardBytes);
    const Image after = image.subspan(layout.offsets[number] + argument.bytes, guardBytes);
    const auto wrote = [&](int64_t index) {
      return "it wrote to " + argument.name + "[" + std::to_string(index) + "], ";
    };
    if (const auto found = std::ranges::find_if(before, isStray); found != before.end())
      return wrote(-((before.end() - found + size - 1) / size)) + "before the start of the array";
    if (const auto found = std::ranges::find_if(after, isStray); found != after.end())
      return wrote((argument.bytes + (found - after.begin())) / size) + "past the end of its " +
             std::to_string(argument.bytes / size) + " elements";
  }
  return "";
}

std::vector<Change> changesBetween(Image before, Image after, const run::Launch& launch) {
  std::vector<Change> changes(launch.arguments.size());
  for (size_t number = 0; number < changes.size(); ++number) {
    if (!launch.arguments[number].isArray()) continue;
    const ScalarType type = launch.arguments[number].comparedAs;
    const Image old = arrayIn(before, launch, number);
    const Image fresh = arrayIn(after, launch, number);
    std::vector<std::vector<double>> samples(chunksOf(old.size()));
    std::atomic<bool> isChanged = false;
    forChunks(old.size(), [&](size_t chunk, size_t begin, size_t end) {
      bool differs = false;
      forDifferences(old, fresh, begin, end, byteSize(type), [&](size_t, uint64_t, uint64_t bits) {
        differs = true;
        if (isInteger(type)) return false;
        const double value = std::fabs(decodeFloat(type, bits));
        if (std::isfinite(value) && value > 0) samples[chunk].push_back(value);
        return samples[chunk].size() <= sampledElements / samples.size();
      });
      if (differs) isChanged = true;
    });
    std::vector<double> values;
    for (const std::vector<double>& some : samples) values.insert(values.end(), some.begin(), some.end());
    changes[number].isChanged = isChanged;
    if (values.empty()) continue;
    // The lower quartile, since a causal mask fills half of a matrix.
    const auto quartile = values.begin() + std::ssize(values) / 4;
    std::ranges::nth_element(values, quartile);
    for (const double value : values)
      if (value <= sentinelRatio * *quartile) changes[number].scale = std::max(changes[number].scale, value);
  }
  return changes;
}

std::optional<Mismatch> compareArray(Image reference, Image other, const run::Launch& launch, size_t argument,
                                     const Change& change, double tolerance) {
  struct Tally {
    size_t count = 0;
    size_t first = 0;
    bool mayBeRounding = true;
  };
  const Argument& described = launch.arguments[argument];
  const ScalarType type = described.comparedAs;
  const size_t size = byteSize(type);
  const Image wanted = arrayIn(reference, launch, argument);
  const Image found = arrayIn(other, launch, argument);
  const bool isInexact = isFloat(type) && change.isChanged;
  const double share = isInexact ? std::max(tolerance, toleranceOf(type)) : 0;
  std::vector<Tally> tallies(chunksOf(wanted.size()));
  forChunks(wanted.size(), [&](size_t chunk, size_t begin, size_t end) {
    Tally tally;
    forDifferences(wanted, found, begin, end, size, [&](size_t at, uint64_t right, uint64_t ours) {
      if (isFloat(type) && areClose(type, right, ours, share, change.scale)) return true;
      if (!described.padding.empty() && described.padding[at % described.padding.size()] != 0) return true;
      if (tally.count++ == 0) tally.first = at;
      tally.mayBeRounding = tally.mayBeRounding && described.hidesFloats && looksRounded(wanted, found, at);
      return true;
    });
    tallies[chunk] = tally;
  });

  Tally all;
  for (const Tally& tally : tallies)
    all = {all.count + tally.count, all.count > 0 ? all.first : tally.first, all.mayBeRounding && tally.mayBeRounding};
  if (all.count == 0) return std::nullopt;
  const auto shown = [&](Image array) {
    return valueText(described, bitsAt(array, all.first, std::min(size, array.size() - all.first)));
  };
  return Mismatch{described.name + "[" + std::to_string(all.first / size) + "] is " + shown(found) + ", not " +
                      shown(wanted) + " (" + std::to_string(all.count) + " of " + std::to_string(wanted.size() / size) +
                      " differ)",
                  all.mayBeRounding};
}

} // namespace tilescope::runner
