#pragma once

#include "core/convert/converter.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstring>

namespace tilescope::test {

/// With IR texts and buffers. `launch` is the text of a launch file.
inline Conversion converted(const std::string& source, const std::string& launch = "{}", ConvertOptions options = {}) {
  static Converter converter;
  options.launch = sim::parseLaunchFile(launch, "").value();
  options.keepIr = options.keepBuffers = true;
  Conversion conversion = converter.convert({source, "kernels.txt"}, options);
  for (const KernelResult& kernel : conversion.kernels)
    for (const ShapeResult& shape : kernel.shapes) EXPECT_EQ(shape.liftingFault, "") << source;
  return conversion;
}

inline std::string messagesOf(const Conversion& conversion) {
  std::string text;
  for (const Diagnostic& note : conversion.allDiagnostics())
    text +=
        note.code + " at line " + std::to_string(note.range.line) + ": " + note.message + ". " + note.workaround + "\n";
  return text;
}

/// The first argument of the first kernel after its launch, on which source and conversion must agree.
template <class T>
std::vector<T> resultOf(const std::string& source, const std::string& launch) {
  const Conversion conversion = converted(source, launch);
  if (conversion.kernels.empty() || conversion.kernels.front().verdict != sim::Verdict::Matches) {
    ADD_FAILURE() << messagesOf(conversion)
                  << (conversion.kernels.empty() ? "" : conversion.kernels.front().verdictDetail);
    return {};
  }
  const std::vector<uint8_t>& bytes =
      conversion.kernels.front().shapes.front().check.source.value().arguments.front().memory;
  std::vector<T> elements(bytes.size() / sizeof(T));
  std::memcpy(elements.data(), bytes.data(), bytes.size());
  return elements;
}

/// What `value` gives for 0 to `count` - 1.
template <class Value>
auto tableOf(int count, Value value) {
  std::vector<decltype(value(0))> table(count);
  for (int at = 0; at < count; ++at) table[at] = value(at);
  return table;
}

} // namespace tilescope::test
