#include "core/sim/launch/contents.h"

#include "core/sim/launch/random.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace tilescope::sim {
namespace {

int64_t combine(RuleStep::Kind kind, int64_t left, int64_t right) {
  const auto wrapping = static_cast<uint64_t>(left);
  switch (kind) {
  case RuleStep::Kind::Add: return static_cast<int64_t>(wrapping + right);
  case RuleStep::Kind::Subtract: return static_cast<int64_t>(wrapping - right);
  case RuleStep::Kind::Multiply: return static_cast<int64_t>(wrapping * right);
  case RuleStep::Kind::Min: return std::min(left, right);
  default: return std::max(left, right);
  }
}

int64_t applyRule(const Rule& rule, uint64_t seed, uint64_t position) {
  std::array<int64_t, maxRuleSteps + 1> stack; // NOLINT(cppcoreguidelines-pro-type-member-init): written before read
  int64_t* top = stack.data();
  *top = 0;
  for (const RuleStep& step : rule) {
    switch (step.kind) {
    case RuleStep::Kind::Constant: *++top = step.value; break;
    case RuleStep::Kind::Position: *++top = static_cast<int64_t>(position); break;
    case RuleStep::Kind::Random: *++top = static_cast<int64_t>(randomBits(seed++, position) % step.value); break;
    case RuleStep::Kind::Quotient: *top = *top / step.value - (*top % step.value < 0 ? 1 : 0); break;
    case RuleStep::Kind::Remainder: *top = *top % step.value + (*top % step.value < 0 ? step.value : 0); break;
    default: --top; *top = combine(step.kind, top[0], top[1]);
    }
  }
  return *top;
}

uint64_t elementAt(const Contents& contents, uint64_t position) {
  const auto whole = [&](uint64_t value) {
    return isFloat(contents.type) ? encodeFloat(contents.type, static_cast<double>(value)) : value;
  };
  const uint64_t random = randomBits(contents.seed, position);
  if (contents.favoursSmall) {
    const uint64_t draw = randomBits(~contents.seed, position) % 12;
    if (draw < 6) return whole(draw < 3 ? 0 : draw - 2);
  }
  switch (contents.kind) {
  case Contents::Kind::Fill: return contents.first;
  case Contents::Kind::Reals: {
    const double value = contents.low + (contents.high - contents.low) * (static_cast<double>(random >> 11) * 0x1p-53);
    return encodeFloat(contents.type, contents.hasOutliers && random % 8 == 0 ? 4 * value : value);
  }
  case Contents::Kind::Integers:
    return contents.first + (contents.span == UINT64_MAX ? random : random % (contents.span + 1));
  case Contents::Kind::Offsets: return position == 0 ? 0 : position * contents.span + random % (contents.span + 1);
  case Contents::Kind::Permutation:
    return position / 32 * 32 + (position * 13 + randomBits(contents.seed, position / 32)) % 32;
  case Contents::Kind::Sorted: return whole(position / 2);
  case Contents::Kind::ByRule: {
    const int64_t value = applyRule(contents.rule, contents.seed, position);
    return isFloat(contents.type) ? encodeFloat(contents.type, static_cast<double>(value)) : value;
  }
  }
  return 0;
}

} // namespace

void extendContents(std::vector<uint8_t>& memory, const Contents& contents, int64_t bytes) {
  const int64_t size = byteSize(contents.type);
  const int64_t old = std::ssize(memory);
  if (old >= bytes) return;
  memory.resize(old + (bytes - old + size - 1) / size * size);
  fillContents(std::span(memory).subspan(old), contents, old);
}

void fillContents(std::span<uint8_t> part, const Contents& contents, uint64_t offset) {
  const size_t size = byteSize(contents.type);
  for (size_t at = 0, position = offset / size; at < part.size(); at += size, ++position) {
    const uint64_t bits = elementAt(contents, position);
    // A whole word is quicker to copy, and the next element overwrites what is too much.
    if (at + sizeof bits <= part.size())
      std::memcpy(&part[at], &bits, sizeof bits);
    else
      std::memcpy(&part[at], &bits, std::min(size, part.size() - at));
  }
}

} // namespace tilescope::sim
