#pragma once

#include "core/output/checksum.h"

#include <map>
#include <set>
#include <tl/expected.hpp>
#include <vector>

namespace tilescope::output {

struct Failure {
  std::string message; ///< It names the file.
  bool yieldsToForce = false;

  /// The message, with the advice to give --force where that would help.
  std::string forCommandLine() const;
};

using Outcome = tl::expected<void, Failure>;

/// Files that belong together. Their checksums are listed in a hidden file, since an array has no room for its own.
struct Folder {
  std::map<std::string, std::string> files; ///< Their contents, by their paths below the folder.
  std::string program;                      ///< The one among them that is executable, if any is.
  bool dropsOlderFiles = false;             ///< Whether untouched files of an earlier output go, if this lacks them.
};

/// The one way in which tilescope writes a file for the user. A file is written whole or not at all. It replaces only
/// what tilescope wrote and nobody changed since, unless it is forced, and never an input. A symbolic link is followed,
/// and a stream is written to.
class Writer {
public:
  explicit Writer(bool isForced = false) : isForced_(isForced) {}

  bool isForced() const { return isForced_; }
  void force() { isForced_ = true; }
  /// Names an input. It need not exist.
  void protect(const std::string& path);
  void protectAll(const std::vector<std::string>& paths);

  /// What would stand in the way of `write`.
  Outcome check(const std::string& path, Kind kind) const;
  /// Adds the checksum, and makes the folders on the way.
  Outcome write(const std::string& path, Kind kind, std::string contents) const;
  /// Writes nothing if any of its files is refused.
  Outcome write(const std::string& path, const Folder& folder) const;
  /// Saves a file of the user's own, which they asked to have edited. Only its being read-only stands in the way.
  Outcome saveEdited(const std::string& path, std::string_view contents) const;

private:
  /// `judge` is shown what the file holds.
  template <class Judge>
  Outcome admit(const std::string& path, const Judge& judge) const;

  bool isForced_;
  std::set<std::string> inputs_;
};

} // namespace tilescope::output
