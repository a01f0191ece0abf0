#pragma once

#include "core/lift/rebuild/rebuild.h"
#include "core/prepare/prepare.h"

#include <tl/expected.hpp>

namespace tilescope::lift {

/// The formula that a block of a kernel computes. Each error says what stood in the way, and on which line.
class Meaning {
public:
  /// Evaluates one block on symbols, and fits the formula to what it stores.
  static tl::expected<std::shared_ptr<Meaning>, std::string> of(const prepare::Prepared& prepared);

  /// The formula as a kernel over loop axes, without threads or their memory.
  tl::expected<symbolic::Rebuilt, std::string> rebuild(prepare::Scope scope);
  /// Whether it also holds for arrays of 2^31 elements or more.
  bool hasWholeAddresses() const { return trace_.hasWholeAddresses; }

  bool restsOnWishes() const;

private:
  explicit Meaning(simt::Kernel kernel);

  const simt::Kernel kernel_;
  symbolic::Terms terms_;
  symbolic::Trace trace_;
  symbolic::Formula formula_;
};

} // namespace tilescope::lift
