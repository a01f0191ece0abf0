#pragma once

#include "core/sim/launch/rule.h"

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>

namespace tilescope::sim {

/// A mistake in a launch file. The public functions of this folder return it as an error.
class BadLaunchFile : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

using SizeNames = std::map<std::string, int64_t, std::less<>>;

/// The value of integers, names, `+ - * / %`, brackets, `cdiv`, `min` and `max`. Division rounds down. Throws
/// BadLaunchFile, with a message that starts with `where`, also for a result below zero.
int64_t evaluateSize(const std::string& text, const SizeNames& names, const std::string& where);
/// The same language with `i`, the position, and `random(n)`. Neither may stand in a divisor or in that `n`.
Rule compileRule(const std::string& text, const SizeNames& names, const std::string& where);

} // namespace tilescope::sim
