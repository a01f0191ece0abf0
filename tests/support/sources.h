#pragma once

#include "core/frontend/frontend.h"

namespace tilescope::test {

/// The full path of something under tests/: testPath("cases/saxpy/launch.json").
std::string testPath(std::string_view relative);
/// The bytes of a file under tests/. Throws if it cannot be read.
std::string readTestFile(std::string_view relative);
/// The folders of tests/cases, sorted.
std::vector<std::string> caseNames();

/// These share one warm front end a thread.
frontend::ParsedFile parse(const frontend::ParseRequest& request);
frontend::ParsedFile parseSource(std::string source);
/// The IR of the first kernel in CUDA text, or of the one with this name. Throws, with the diagnostics, if there is
/// none or it was refused.
simt::Kernel kernelFrom(std::string source, std::string_view name = {});
/// The IR of tests/cases/NAME/kernel.cu.
simt::Kernel caseKernel(std::string_view name);

} // namespace tilescope::test
