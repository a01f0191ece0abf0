#pragma once

#include "gpu/runner/arrays.h"
#include "gpu/runner/original.h"

#include <functional>

namespace tilescope::runner {

/// The child that owns the arena. It runs and times originals, and judges what conversions leave there.
class DeviceChild {
public:
  /// A fault spoils the CUDA context, and the reply then says that the child can do no more.
  run::Reply answer(run::Request request);

private:
  run::Reply describe(const run::Schedule& schedule);
  run::Reply load();
  run::Reply compare(double tolerance);
  run::Reply time(const run::Schedule& schedule);

  void reserve();
  void restoreAll() const;
  void runOriginal(Image into);
  void download(Image into) const;
  std::optional<Mismatch> mismatchIn(size_t argument, double tolerance) const;
  run::Reply timeLaunches(const run::Schedule& schedule, const std::function<void()>& prepare,
                          const std::function<void()>& launch) const;
  double measureCopy(const run::Schedule& schedule);

  std::optional<Driver> driver_;
  run::Card card_;
  run::Request loaded_;
  run::Arena arena_;
  DevicePointer device_ = 0;
  size_t deviceBytes_ = 0;
  Image host_;      ///< Pinned, and kept for the next launch. It holds the two images below.
  Image reference_; ///< What the original left.
  Image scratch_;
  std::vector<Change> changes_; ///< Empty if there is no reference.
  std::optional<Original> original_;
};

} // namespace tilescope::runner
