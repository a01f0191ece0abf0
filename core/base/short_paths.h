#pragma once

#include <string>
#include <vector>

// Modules, jobs, tests and reports are passed on, and an absolute path would tell the user's name and the layout of
// their disk.

namespace tilescope {

/// The deepest folder that holds every path, with its last slash; empty if there is none.
std::string commonFolder(const std::vector<std::string>& paths);
/// A relative path stays. An absolute one is taken from `folder`, or is cut to its file name if it lies elsewhere.
std::string shortPath(const std::string& path, const std::string& folder = "");
/// The text with the file name in place of each of these paths that is absolute.
std::string withFileNames(std::string text, const std::vector<std::string>& paths);
/// The same for whatever looks like an absolute path, in the message of another program.
std::string withFileNames(std::string_view message);

/// Which of the sources a saved run means by a path, or their count if that is unclear. The run may have been started
/// in another folder, or from a job.
size_t sourceMeantBy(const std::string& path, const std::vector<std::string>& sources);

} // namespace tilescope
