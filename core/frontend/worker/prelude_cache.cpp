#include "core/frontend/worker/prelude_cache.h"

#include "core/frontend/worker/compiler.h"
#include "core/frontend/worker/prelude.h"

#include <clang/Basic/Version.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/xxhash.h>

namespace tilescope::frontend {
namespace {

std::string cachePath(Platform platform) {
  return llvm::sys::fs::getMainExecutable("", nullptr) + "." + std::string(platformName(platform)) + ".pch";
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
    llvm::Error error = llvm::writeToOutput(cachePath(platform), [&](llvm::raw_ostream& stream) {
      stream << stampOf(precompiled) << '\n' << precompiled;
      return llvm::Error::success();
    });
    if (error) throw std::runtime_error(llvm::toString(std::move(error)));
  }
}

} // namespace tilescope::frontend
