#include "tests/intrinsics/probes/recording.h"

#include "core/base/scalar_type.h"

#include <cmath>
#include <cstring>
#include <sstream>
#include <stdexcept>

namespace tilescope::test {
namespace {

ScalarType typeOf(char kind) {
  switch (kind) {
  case 'f': return ScalarType::F32;
  case 'd': return ScalarType::F64;
  case 'h': return ScalarType::F16;
  case 'b': return ScalarType::BF16;
  default: return ScalarType::I64;
  }
}

bool agree(ScalarType type, uint64_t a, uint64_t b, int ulps) {
  if (a == b || isInteger(type)) return a == b;
  const double x = decodeFloat(type, a);
  const double y = decodeFloat(type, b);
  if (std::isnan(x) || std::isnan(y)) return std::isnan(x) && std::isnan(y);
  // Floats of one sign are in the order of their bits. The sign of a zero counts only where results are exact.
  return (x == y && ulps > 0) || std::max(a, b) - std::min(a, b) <= static_cast<uint64_t>(ulps);
}

} // namespace

std::map<std::string, ResultRows> parseRecording(std::string_view bytes) {
  const auto take = [&](size_t count) {
    if (count > bytes.size()) throw std::runtime_error("the recording ends early");
    const std::string_view taken = bytes.substr(0, count);
    bytes.remove_prefix(count);
    return taken;
  };
  const auto line = [&] {
    const std::string_view text = take(bytes.find('\n'));
    take(1);
    return text;
  };
  std::map<std::string, ResultRows> recording;
  while (!bytes.empty()) {
    ResultRows& rows = recording[std::string(line())];
    for (const char kind : line()) {
      const size_t width = std::min<size_t>(static_cast<uint8_t>(take(1).front()), sizeof(uint64_t));
      for (uint64_t& value : rows.emplace_back(ResultRow{kind}).values) std::memcpy(&value, take(width).data(), width);
    }
  }
  return recording;
}

std::string differences(const intrinsics::Intrinsic& entry, const ResultRows& found, const ResultRows& recorded) {
  if (found.size() != recorded.size())
    return entry.name + ": " + std::to_string(found.size()) + " rows, not " + std::to_string(recorded.size()) + "\n";
  std::ostringstream text;
  text.precision(17);
  for (size_t row = 0; row < found.size(); ++row) {
    const ScalarType type = typeOf(recorded[row].kind);
    if (found[row].kind != recorded[row].kind) text << entry.name << ": row " << row << " has another type\n";
    for (int thread = 0; thread < probeThreads; ++thread) {
      const uint64_t value = found[row].values[thread];
      const uint64_t wanted = recorded[row].values[thread];
      if (agree(type, value, wanted, entry.probe.ulps)) continue;
      text << entry.name << ": row " << row << ", thread " << thread << ": ";
      if (isInteger(type))
        text << std::hex << value << ", not " << wanted << std::dec << "\n";
      else
        text << decodeFloat(type, value) << ", not " << decodeFloat(type, wanted) << "\n";
    }
  }
  return text.str();
}

} // namespace tilescope::test
