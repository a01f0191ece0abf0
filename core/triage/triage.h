#pragma once

#include "core/triage/kernel.h"

// Which of a project's kernels can move to cuTile, and what holds back the others.

namespace tilescope::triage {

/// A set of kernels. Whatever is left out does not matter.
struct Filter {
  std::optional<Standing> standing;
  std::optional<Pace> pace;
  std::optional<Blocker> blocker;

  bool admits(const Kernel& kernel) const;
  bool operator==(const Filter&) const = default;
};

struct BlockerCount {
  Blocker blocker;
  size_t kernels = 0;
  std::string title;   ///< With the names and numbers, if they are the same for all these kernels.
  std::string example; ///< One instantiation's reason, in full.
};

struct Triage {
  /// In the order of the files. A header's kernel is there once, however many files include it.
  std::vector<Kernel> kernels;
  /// Those that hold back the most kernels come first. A kernel's instantiations may have different ones.
  std::vector<BlockerCount> blockers;

  size_t count(const Filter& filter) const;
  /// "12 of 20 kernels can move to cuTile today"
  std::string headline() const;
};

/// Takes the kernels of each file.
Triage triageOf(const std::vector<std::vector<Kernel>>& files);

} // namespace tilescope::triage
