#include "core/frontend/worker/prelude_cache.h"

#include "core/frontend/worker/compiler.h"
#include "core/frontend/worker/prelude.h"
#include "core/os/files.h"
#include "core/os/process.h"

#include <clang/Basic/Version.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/xxhash.h>

namespace tilescope::frontend {
namespace {

std::string cachePath(Platform platform) {
  return os::besideProgram("tilescope-frontend." + std::string(platformName(platform)) + ".pch");
}

/// The cache's first line ties its contents to what they were made from.
std::string stampOf(llvm::StringRef precompiled) {
  uint64_t hash = llvm::xxh3_64bits(precompiled);
  for (const PreludeFile& file : preludeFiles()) hash = hash * 31 + llvm::xxh3_64bits(llvm::StringRef(file.text));
  return clang::getClangFullVersion() + " " + std::to_string(hash);
}

} // namespace

std::string loadPrecompiledPrelude(Platform platform) {
  if (const auto cache = llvm::MemoryBuffer::getFile(cachePath(platform))) {
    const auto [stamp, precompiled] = (*cache)->getBuffer().split('\n');
    if (stamp == stampOf(precompiled)) return precompiled.str();
  }
  return precompilePrelude(platform);
}

void writePreludeCaches() {
  for (const Platform platform : {Platform::Cuda, Platform::OpenCl, Platform::Metal}) {
    const std::string precompiled = precompilePrelude(platform);
    const auto written = os::replaceFile(cachePath(platform), stampOf(precompiled) + '\n' + precompiled);
    if (!written) throw std::runtime_error(written.error());
  }
}

} // namespace tilescope::frontend
