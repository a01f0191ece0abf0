#pragma once

#include <string>
#include <string_view>

// An output carries a checksum of itself, so it is recognised wherever it is copied to, and an edit shows.

namespace tilescope::output {

/// An output only replaces one of its own kind: a report never takes the place of a saved run.
enum class Kind {
  Module,
  Test,
  PageReport, ///< HTML or Markdown.
  JsonReport,
  Run,
  Screenshot,
  Plain ///< It gets no checksum, and so counts as the user's once it is written.
};

enum class Authorship { Untouched, Edited, Foreign };

/// Eight hexadecimal digits.
std::string checksumOf(std::string_view bytes);
/// The checksum goes last, in a form that the format allows: a comment, a JSON member or a PNG text chunk.
std::string withChecksum(std::string contents, Kind kind);
Authorship authorshipOf(std::string_view contents, Kind kind);

} // namespace tilescope::output
