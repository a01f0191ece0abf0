#pragma once

#include "core/base/platform.h"

#include <string>
#include <tl/expected.hpp>

namespace tilescope {

/// What a compiler should see of a file's bytes. It is decoded; unusual spaces are plain ones; and a notebook's
/// commands, and Markdown round fenced code, are blank. Each character keeps its line and its column, which counts
/// characters: comments hold only ASCII. The only error is a file that is not text.
tl::expected<std::string, std::string> codeOf(std::string_view bytes);

struct SourceCode {
  std::string text;
  Platform platform;
};

/// The same for the file that a user names, with its platform. Of a host program it gives the kernels in its strings.
tl::expected<SourceCode, std::string> readSource(std::string_view bytes, std::string_view path,
                                                 std::optional<Platform> platform = {});

} // namespace tilescope
