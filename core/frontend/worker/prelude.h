#pragma once

#include <span>
#include <string_view>

namespace tilescope::frontend {

struct PreludeFile {
  std::string_view name; ///< As it is included: "cuda_fp16.h".
  std::string_view text; ///< Followed by a null character.
};

/// Where the prelude appears in the worker's virtual file system.
constexpr std::string_view preludeFolder = "/tilescope-prelude/";

/// The files of resources/prelude, as they were when the worker was built.
std::span<const PreludeFile> preludeFiles();

} // namespace tilescope::frontend
