#include "core/tile/ir/configuration.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <fmt/format.h>

namespace tilescope::tile {
namespace {

constexpr size_t maxExtents = 8;
constexpr std::string_view tmaName = "allow_tma";

struct NumberHint {
  std::string_view name;
  std::optional<int> Hints::* field;
  int most;
  bool isPowerOfTwo;
};

constexpr std::array<NumberHint, 4> numberHints{{{"occupancy", &Hints::occupancy, 32, false},
                                                 {"latency", &Hints::latency, 10, false},
                                                 {"num_worker_warps", &Hints::workerWarps, 32, true},
                                                 {"num_ctas", &Hints::ctas, 16, true}}};

std::string_view trimmed(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t");
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(" \t") - first + 1);
}

/// Takes the text up to the first of `separators`, or all of it.
std::string_view takePart(std::optional<std::string_view>& rest, std::string_view separators) {
  const size_t end = rest->find_first_of(separators);
  const std::string_view part = rest->substr(0, end);
  rest = end == std::string_view::npos ? std::nullopt : std::optional(rest->substr(end + 1));
  return trimmed(part);
}

std::optional<int64_t> positiveNumber(std::string_view text, bool isPowerOfTwo) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || value < 1) return std::nullopt;
  return !isPowerOfTwo || std::has_single_bit(static_cast<uint64_t>(value)) ? std::optional(value) : std::nullopt;
}

/// What is wrong with the hint, if anything is.
std::optional<std::string> setHint(Hints& hints, std::string_view name, std::string_view value) {
  if (name == tmaName) {
    hints.allowTma = value == "1" || value == "true" || value == "True";
    if (*hints.allowTma || value == "0" || value == "false" || value == "False") return std::nullopt;
    return "allow_tma is 0 or 1";
  }
  const auto* const hint = std::ranges::find(numberHints, name, &NumberHint::name);
  if (hint == numberHints.end()) return "the hints are allow_tma, occupancy, latency, num_worker_warps and num_ctas";
  const auto number = positiveNumber(value, hint->isPowerOfTwo);
  if (!number || *number > hint->most)
    return fmt::format("{} is a {} from 1 to {}", name, hint->isPowerOfTwo ? "power of two" : "number", hint->most);
  hints.*hint->field = static_cast<int>(*number);
  return std::nullopt;
}

} // namespace

Hints Hints::over(const Hints& defaults) const {
  Hints merged = *this;
  if (!allowTma) merged.allowTma = defaults.allowTma;
  for (const NumberHint& hint : numberHints)
    if (!(this->*hint.field)) merged.*hint.field = defaults.*hint.field;
  return merged;
}

tl::expected<Configuration, std::string> parseConfiguration(std::string_view text) {
  Configuration configuration;
  for (std::optional rest = text; rest;) {
    std::optional part = takePart(rest, ",");
    if (part->find('=') != std::string_view::npos) {
      const std::string_view name = takePart(part, "=");
      if (auto fault = setHint(configuration.hints, name, trimmed(*part))) return tl::unexpected(std::move(*fault));
      continue;
    }
    while (part) {
      const auto extent = positiveNumber(takePart(part, "xX"), true);
      if (!extent || configuration.extents.size() == maxExtents)
        return tl::unexpected<std::string>("a tile is one to eight powers of two, like 1024 or 128x128x64");
      configuration.extents.push_back(*extent);
    }
  }
  return configuration;
}

std::string formatConfiguration(const Configuration& configuration) {
  std::vector<std::string> parts;
  if (!configuration.extents.empty()) parts.push_back(fmt::format("{}", fmt::join(configuration.extents, "x")));
  if (const auto allowed = configuration.hints.allowTma) parts.push_back(fmt::format("{}={:d}", tmaName, *allowed));
  for (const NumberHint& hint : numberHints)
    if (const auto value = configuration.hints.*hint.field) parts.push_back(fmt::format("{}={}", hint.name, *value));
  return fmt::format("{}", fmt::join(parts, ","));
}

} // namespace tilescope::tile
