#pragma once

#include "core/sim/compare/judgement.h"
#include "core/sim/inference/trial.h"

namespace tilescope::check {

/// An endless sequence of elements.
struct ArrayData {
  static constexpr int onlyFirst = 0; ///< For `oneIn`.

  std::optional<sim::Contents> contents; ///< Without them, the first launch's array is repeated.
  std::vector<uint64_t> specials;        ///< Bits that take the place of one element in `oneIn`.
  int oneIn = 1;

  bool operator==(const ArrayData&) const = default;
};

/// A launch whose arrays, and whose dynamic shared memory, are as large as the kernel turns out to need.
struct Variation {
  sim::Launch launch; ///< Without memory.
  std::vector<ArrayData> arrays;
  uint64_t seed = 0;
  bool hasOddSize = false; ///< A size is negative or near its type's limit, which the launcher may reject.

  bool operator==(const Variation&) const = default;
};

/// Makes the variations of one launch, and runs the source on them.
class Varier {
public:
  /// The kernel and the launch must outlive it.
  Varier(const simt::Kernel& kernel, const sim::Launch& first, const std::stop_token& stop, bool allowsNonFinite);

  const std::vector<Parameter>& parameters() const { return kernel_.parameters; }
  const sim::KernelUses& uses() const { return runner_.uses(); }
  bool isBound(int parameter) const { return runner_.isBound(parameter); }
  bool allowsNonFinite() const { return allowsNonFinite_; }
  /// The scalars that may take any value.
  std::vector<int> scalars() const;
  /// The arrays whose contents the kernel reads, but for variables with an initialiser, which most likely are tables.
  std::vector<int> inputs() const;
  /// Of a scalar, or of an array's elements.
  ScalarType typeOf(int parameter) const { return uses().parameters[parameter].element; }
  /// Whether an array holds indices, counts or shift amounts, and so cannot hold just anything.
  bool steers(int parameter) const;

  /// The first launch. Arrays that are only written hold other values, so that a stray write of zero shows.
  Variation first() const;
  /// The same, with its sizes and strides fitted to a grid.
  Variation fitted(const sim::Sizing& sizing, const Dim3& grid) const;
  /// With another value for one bound, and the strides and the grid that it then needs.
  Variation withSize(Variation variation, int bound, int64_t size) const;
  /// Makes the bounds on its threads end with its grid.
  void fitBounds(Variation& variation) const;
  Variation withGuessedContents(Variation variation, sim::Filling filling, bool longRows = false) const;
  void setScalar(Variation& variation, int parameter, uint64_t bits) const;

  sim::SourceRun run(const Variation& variation, int64_t maxSteps) const;
  /// Gives each array far more room than the source needed.
  void enlarge(const Variation& variation, sim::SourceRun& source) const;
  /// What its sizes do not tell: ", x with {inf, -inf}".
  std::string describeContents(const Variation& variation) const;

private:
  bool isOpen(const sim::Launch& launch, size_t parameter) const;
  void resize(const Variation& variation, sim::SourceRun& source, int parameter, int64_t bytes) const;

  const simt::Kernel& kernel_;
  const sim::Launch& first_;
  std::stop_token stop_;
  bool allowsNonFinite_;
  sim::LaunchRequest request_;
  mutable sim::TrialRunner runner_; ///< It counts its effort.
};

} // namespace tilescope::check
