#include "core/output/writer.h"

#include "core/os/files.h"
#include "core/output/stream.h"

#include <filesystem>
#include <sstream>
#include <unistd.h>

namespace tilescope::output {
namespace {

namespace fs = std::filesystem;

/// Each line has a checksum, a space and a file's name.
constexpr const char* listName = ".tilescope-checksums";
using Checksums = std::set<std::pair<std::string, std::string>>;

Failure cannotWrite(const std::string& pathAndReason) { return {"cannot write " + pathAndReason}; }

tl::unexpected<Failure> refusal(const std::string& path, const std::string& reason) {
  return tl::unexpected(Failure{path + " " + reason, true});
}

std::string resolved(const std::string& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(fs::absolute(os::linksFrom(path).back(), error), error);
  return error ? path : real.string();
}

/// The mode counts too, since root has access to any file.
bool isReadOnly(const std::string& path, const fs::file_status& status) {
  constexpr fs::perms anyWrite = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
  return (status.permissions() & anyWrite) == fs::perms::none || access(path.c_str(), W_OK) != 0;
}

Outcome put(const std::string& path, std::string_view contents, bool isProgram = false) {
  if (isStream(path)) return writeToStream(path, contents).map_error(cannotWrite);
  const fs::path folder = fs::path(path).parent_path();
  return os::makeFolder(folder.empty() ? "." : folder)
      .and_then([&] { return os::replaceFile(path, contents, isProgram); })
      .map_error(cannotWrite);
}

Checksums readList(const fs::path& folder) {
  Checksums listed;
  std::istringstream lines(os::readFile(folder / listName).value_or(""));
  for (std::string checksum, name; lines >> checksum && std::getline(lines >> std::ws, name);)
    if (os::staysInside(name)) listed.emplace(name, checksum);
  return listed;
}

Outcome writeList(const fs::path& folder, const Checksums& listed) {
  std::string lines;
  for (const auto& [name, checksum] : listed) lines.append(checksum).append(" ").append(name).append("\n");
  return put(folder / listName, lines);
}

Authorship authorshipIn(const Checksums& listed, const std::string& name, std::string_view contents) {
  if (listed.contains({name, checksumOf(contents)})) return Authorship::Untouched;
  const auto next = listed.lower_bound({name, ""});
  return next != listed.end() && next->first == name ? Authorship::Edited : Authorship::Foreign;
}

void removeWithEmptyFolders(const fs::path& folder, fs::path name) {
  std::error_code notEmpty;
  while (!name.empty() && !fs::is_symlink(folder / name, notEmpty) && fs::remove(folder / name, notEmpty))
    name = name.parent_path();
}

} // namespace

std::string Failure::forCommandLine() const {
  return message + (yieldsToForce ? "; pass --force to overwrite it" : "");
}

void Writer::protect(const std::string& path) {
  if (!path.empty()) inputs_.insert(resolved(path == "-" ? "/dev/stdin" : path));
}

void Writer::protectAll(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) protect(path);
}

template <class Judge>
Outcome Writer::admit(const std::string& path, const Judge& judge) const {
  if (isStream(path)) return {};
  if (inputs_.contains(resolved(path)))
    return tl::unexpected(Failure{"the output " + path + " would overwrite an input"});
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!fs::exists(status)) return {};
  if (!fs::is_regular_file(status))
    return tl::unexpected(cannotWrite(path + (fs::is_directory(status) ? ": it is a folder" : ": it is not a file")));
  if (isForced_) return {};
  if (isReadOnly(path, status)) return refusal(path, "is read-only");
  const auto contents = os::readFile(path);
  if (contents && contents->empty()) return {}; // As `mktemp` leaves it. There is nothing to lose.
  const Authorship authorship = contents ? judge(*contents) : Authorship::Foreign;
  if (authorship == Authorship::Untouched) return {};
  return refusal(path, authorship == Authorship::Edited
                           ? "has been edited since tilescope wrote it"
                           : "already exists, and tilescope did not write it as this kind of output");
}

Outcome Writer::check(const std::string& path, Kind kind) const {
  return admit(path, [&](std::string_view contents) { return authorshipOf(contents, kind); });
}

Outcome Writer::write(const std::string& path, Kind kind, std::string contents) const {
  return check(path, kind).and_then([&] { return put(path, withChecksum(std::move(contents), kind)); });
}

Outcome Writer::write(const std::string& path, const Folder& folder) const {
  const fs::path root = path;
  const Checksums before = readList(root);
  Checksums after;
  for (const auto& [name, contents] : folder.files) {
    const auto judge = [&](std::string_view old) { return authorshipIn(before, name, old); };
    if (Outcome admitted = admit(root / name, judge); !admitted) return admitted;
    after.emplace(name, checksumOf(contents));
  }
  // With both listed, the folder is still ours if we are stopped half-way.
  Checksums both = after;
  both.insert(before.begin(), before.end());
  Outcome written = writeList(root, both);
  for (const auto& [name, contents] : folder.files)
    if (written) written = put(root / name, contents, name == folder.program);
  if (!written) return written;

  for (const auto& [name, checksum] : before) {
    if (folder.files.contains(name)) continue;
    if (folder.dropsOlderFiles && !inputs_.contains(resolved(root / name)) &&
        os::readFile(root / name).map(checksumOf) == checksum)
      removeWithEmptyFolders(root, name);
    else
      after.emplace(name, checksum);
  }
  return after == both ? written : writeList(root, after);
}

Outcome Writer::saveEdited(const std::string& path, std::string_view contents) const {
  return admit(path, [](std::string_view) { return Authorship::Untouched; }).and_then([&] {
    return put(path, contents);
  });
}

} // namespace tilescope::output
