#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tilescope {
struct Conversion;
struct Diagnostic;
struct KernelResult;
struct SourceRange;
} // namespace tilescope

namespace tilescope::triage {

/// How far a kernel is from running as cuTile, the nearest first.
enum class Standing {
  Ready, ///< Converted, matching in the check, and without an error in its source.
  Pending,
  Unchecked,
  Faulty, ///< Converted, but its source has an error.
  Refused
};

/// What holds a kernel back, without the names and numbers in which kernels with the same problem differ.
struct Blocker {
  std::string code;  ///< Empty if the kernel is only not checked.
  std::string cause; ///< "The PTX instruction … cannot be converted"

  /// The cause, and then the code in brackets.
  std::string text() const;
  bool operator==(const Blocker&) const = default;
};

/// One conversion of a kernel, in brief. A kernel that is no template has exactly one.
struct Instantiation {
  size_t file = 0;  ///< Among the project's.
  size_t place = 0; ///< Among that file's kernels.
  std::string arguments;
  Standing standing = Standing::Pending;
  std::optional<Blocker> blocker;
  std::string reason;  ///< Its first error, or else why it was not checked, or else why it was not lifted.
  std::string problem; ///< The blocker's cause, with its names and numbers.
  std::string pattern; ///< "reduction / tree_reduction"
  std::string form;
  std::string check;
  std::string speed;             ///< "1.8 times as fast", as modelled.
  std::optional<double> speedUp; ///< Missing also if the launch is too small to tell.

  /// The reason, short enough for a table.
  std::string briefReason() const;
  bool operator==(const Instantiation&) const = default;
};

/// Of a kernel whose conversion has ended.
Standing standingOf(const KernelResult& kernel);
/// `isFinished` is false while the kernel's result may still change.
Instantiation summarise(const Conversion& file, size_t place, bool isFinished);

/// "line 7", "ops.cuh, line 7", or nothing.
std::string placeOf(const Conversion& file, const SourceRange& range);
/// "E102 at line 7: ...", with no folder's name.
std::string describe(const Conversion& file, const Diagnostic& diagnostic);

} // namespace tilescope::triage
