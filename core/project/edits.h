#pragma once

#include "core/output/writer.h"

#include <optional>
#include <span>

// Changes to a project file, which keep all else that it holds, including comments.

namespace tilescope::project {

/// Making an edit twice is the same as making it once.
struct Edit {
  enum class Key {
    IncludeFolder, ///< Absolute, or from the project file's folder.
    Define,        ///< "NAME" or "NAME=VALUE". It replaces what the same entry says of that macro.
    Undefine,
    Instantiation,
    Launch, ///< All of a kernel's launch, as a JSON object.
    Block,  ///< These three are parts of a kernel's launch: "16x16", or sizes and expressions with commas between.
    Grid,
    SharedBytes,
    Argument ///< A scalar's value.
  };

  Key key = Key::Define;
  std::string value;
  bool removes = false;
  /// The key in `files`, or empty for the top of the file. If it is missing, the source's own entry is meant.
  std::optional<std::string> entry;
  std::string kernel;   ///< From Launch on.
  std::string argument; ///< Its name.
  /// A JSON object: what a launch starts from, if the kernel has none yet.
  std::string firstLaunch;
};

/// One thing that a project file says of a source. As an edit, it would add itself.
using Item = Edit;

/// A source's project file, with the edits made.
struct Project {
  std::string path; ///< Where it is, or would be made. Empty for a source that is not on disk.
  bool exists = false;
  std::string bytes;
};

/// An error starts with the file's path, unless an edit's value is at fault.
tl::expected<Project, std::string> projectOf(const std::string& sourcePath, std::span<const Edit> edits = {});

/// The folders, macros, instantiations and whole launches that hold for the source, in the file's order.
std::vector<Item> itemsOf(const Project& project, const std::string& sourcePath);

/// Among those, the launch that holds for a kernel, or null.
const Item* launchOf(std::span<const Item> items, const std::string& kernel);

/// The part of a launch file's text that holds for a kernel, as the value of a Launch. Its arrays' paths, which start
/// from `folder`, then start from the project's. Empty if the text is faulty or is for other kernels.
std::string launchFrom(std::string_view text, const std::string& kernel, const std::string& folder,
                       const Project& project);

/// Reads the file afresh, so that changes made elsewhere stay. Nothing is written if the result would be faulty.
output::Outcome save(const std::string& sourcePath, std::span<const Edit> edits);

} // namespace tilescope::project
