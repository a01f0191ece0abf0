#pragma once

#include "core/triage/instantiation.h"

#include <functional>
#include <vector>

namespace tilescope::triage {

/// The modelled speed of a conversion against its original's. Differences within the model's error are `Similar`.
enum class Pace { Faster, Similar, Slower, Unknown };

/// A kernel as it is written in the source, with all its instantiations.
struct Kernel {
  std::string name;
  std::string definition; ///< The path of its file, its line and its column.
  std::vector<Instantiation> instantiations;

  /// The first of those with the worst standing, which is also the kernel's.
  const Instantiation& worst() const;
  /// The one to show in detail: the first of those with the best standing.
  const Instantiation& example() const;
  bool isHeldBackBy(const Blocker& blocker) const;
  /// The geometric mean over its instantiations.
  std::optional<double> speedUp() const;
  Pace pace() const;

  /// With its template arguments, if it has only one set of them.
  std::string title() const;
  /// "lifted" if all instantiations agree, and otherwise "10 lifted, 2 refused".
  std::string tally(std::string Instantiation::* field) const;
  /// "1.8 times as fast", or "1.2 to 1.8 times as fast"
  std::string speed() const;
  /// The worst instantiation's, or else the first that there is, with how many share it.
  std::string reason() const;

  bool operator==(const Kernel&) const = default;
};

/// The kernels of one file, in its order. Without `isFinished`, all are.
std::vector<Kernel> kernelsOf(const Conversion& file, const std::function<bool(const KernelResult&)>& isFinished = {});

} // namespace tilescope::triage
