#include "core/base/gpus.h"

#include <array>
#include <cctype>
#include <string>

namespace tilescope {
namespace {

constexpr int64_t kib = 1024;
constexpr int64_t mib = kib * kib;

constexpr std::array<MultiprocessorLimits, 8> limits{{
    {80, 64, 32, 164 * kib},
    {86, 48, 16, 100 * kib},
    {87, 48, 16, 164 * kib},
    {89, 48, 24, 100 * kib},
    {90, 64, 32, 228 * kib},
    {100, 64, 32, 228 * kib},
    {110, 48, 24, 228 * kib},
    {120, 48, 24, 100 * kib},
}};

/// By architecture, the usual one of each first. The data-centre parts are the SXM ones.
constexpr std::array<Gpu, 10> gpus{{
    {"A100", 80, 108, 1.41, 2039, 19.5, 9.7, 312, 40 * mib},
    {"RTX 3090", 86, 82, 1.695, 936, 35.6, 0.56, 71, 6 * mib},
    {"A10", 86, 72, 1.695, 600, 31.2, 0.49, 125, 6 * mib},
    {"RTX 4090", 89, 128, 2.52, 1008, 82.6, 1.29, 165, 72 * mib},
    {"L4", 89, 58, 2.04, 300, 30.3, 0.47, 121, 48 * mib},
    {"L40S", 89, 142, 2.52, 864, 91.6, 1.43, 362, 96 * mib},
    {"H100", 90, 132, 1.98, 3352, 66.9, 33.5, 989, 50 * mib},
    {"H200", 90, 132, 1.98, 4800, 66.9, 33.5, 989, 50 * mib},
    {"B200", 100, 148, 1.965, 7700, 74.4, 37.2, 2250, 126 * mib},
    {"RTX 5090", 120, 170, 2.407, 1792, 104.8, 1.64, 209, 96 * mib},
}};

/// The first row of the newest architecture that is not above the wanted one.
template <class Table>
const auto& nearestIn(const Table& table, int architecture) {
  const auto* nearest = &table.front();
  for (const auto& row : table)
    if (row.architecture <= architecture && row.architecture > nearest->architecture) nearest = &row;
  return *nearest;
}

std::string squeezed(std::string_view name) {
  std::string letters;
  for (const unsigned char letter : name)
    if (std::isalnum(letter) != 0) letters += static_cast<char>(std::tolower(letter));
  return letters;
}

/// Whether some run of the name's words spells `wanted`, so that "A100" is not taken for an "A10".
bool hasWords(std::string_view name, const std::string& wanted) {
  const auto isBreak = [&](size_t at) { return at == name.size() || name[at] == ' ' || name[at] == '-'; };
  for (size_t start = 0; start < name.size(); ++start) {
    if (start > 0 && !isBreak(start - 1)) continue;
    for (size_t end = start + 1; end <= name.size(); ++end)
      if (isBreak(end) && squeezed(name.substr(start, end - start)) == wanted) return true;
  }
  return false;
}

} // namespace

const MultiprocessorLimits& limitsOf(int architecture) { return nearestIn(limits, architecture); }

std::span<const Gpu> knownGpus() { return gpus; }

const Gpu* gpuNamed(std::string_view name) {
  for (const Gpu& gpu : gpus)
    if (hasWords(name, squeezed(gpu.name))) return &gpu;
  return nullptr;
}

const Gpu& gpuFor(int architecture) { return nearestIn(gpus, architecture); }

} // namespace tilescope
