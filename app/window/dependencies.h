#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace tilescope {
struct Conversion;
struct ConvertOptions;
} // namespace tilescope

namespace tilescope::window {

/// What differs once a file has been written, replaced, removed or restored. Comparing stamps also works on network
/// file systems and for folders that are gone, where no notification comes.
struct Stamp {
  uint64_t inode = 0; ///< 0 if there is no such file.
  int64_t size = 0;
  int64_t changedAt = 0; ///< In nanoseconds.

  bool exists() const { return inode != 0; }
  bool operator==(const Stamp&) const = default;
};

Stamp stampOf(const std::string& path);

/// The files besides the source that a conversion follows from: those that it read, and those that it would have read.
class Dependencies {
public:
  void conversionBegins();
  /// `code` is the source's. It reads the headers, so it is no call for the GUI thread.
  void conversionEnded(const std::string& code, const ConvertOptions& options, const Conversion& result);
  /// Since that conversion began.
  bool haveChanged() const;

private:
  struct Entry {
    Stamp stamp;
    bool wasRead = false; ///< By any conversion. Such a file is still followed while it is missing.
  };

  std::map<std::string, Entry> entries_;
  int64_t beganAt_ = 0;
};

} // namespace tilescope::window
