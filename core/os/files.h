#pragma once

#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

namespace tilescope::os {

/// Closes a file when it goes.
class Descriptor {
public:
  explicit Descriptor(int number) : number(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  bool writeAll(std::string_view contents) const;

  const int number;
};

/// What `errno` says.
std::string systemReason();
/// The path, and then the target of each symbolic link in turn. The last need not exist.
std::vector<std::string> linksFrom(const std::string& path);
/// Whether a path, taken from a folder, names something below that folder.
bool staysInside(const std::string& path);

// Errors start with the path.

/// Refuses what is not a regular file, since a pipe or a device may never end.
tl::expected<std::string, std::string> readFile(const std::string& path);
/// A failed write leaves an older file whole. That file's mode and the symbolic links to it stay. Every file is written
/// with this. The user's go through output::Writer, which first decides whether they may be replaced.
tl::expected<void, std::string> replaceFile(const std::string& path, std::string_view contents, bool isProgram = false);
tl::expected<void, std::string> makeFolder(const std::string& path);

/// Our folder in the user's cache; empty if the user has none.
std::string cacheFolder();

} // namespace tilescope::os
