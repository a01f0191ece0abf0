#include "gpu/runner/nvrtc.h"

#include <algorithm>
#include <cstdlib>
#include <dlfcn.h>
#include <functional>
#include <memory>
#include <unistd.h>

namespace tilescope::runner {
namespace {

std::vector<std::string> allToolkits(const std::vector<std::string>& given) {
  std::vector<std::string> toolkits;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"})
    if (const char* folder = secure_getenv(variable)) toolkits.emplace_back(folder);
  toolkits.emplace_back("/usr/local/cuda");
  toolkits.insert(toolkits.end(), given.begin(), given.end());
  return toolkits;
}

std::vector<std::string> libraryPaths(const std::vector<std::string>& toolkits) {
  std::vector<std::string> paths;
  for (const char* name : {"libnvrtc.so.13", "libnvrtc.so.12"}) {
    paths.emplace_back(name);
    for (const std::string& toolkit : allToolkits(toolkits))
      for (const char* folder : {"/lib64/", "/lib/"}) paths.push_back(toolkit + folder + name);
  }
  return paths;
}

bool exists(const std::string& path) { return access(path.c_str(), R_OK) == 0; }

template <class Items, class Get>
std::vector<const char*> pointersTo(const Items& items, Get get) {
  std::vector<const char*> pointers(items.size());
  std::ranges::transform(items, pointers.begin(), [&](const auto& item) { return std::invoke(get, item).c_str(); });
  return pointers;
}

} // namespace

Nvrtc::Nvrtc(const std::vector<std::string>& toolkits) : Library(libraryPaths(toolkits)) {
  if (!isLoaded()) throw Failure(run::Status::NotRun, "libnvrtc.so.13 and libnvrtc.so.12 were not found");
  Dl_info place{};
  dladdr(function("nvrtcVersion"), &place);
  const std::string_view path = place.dli_fname;
  const std::string folder(path.substr(0, path.rfind('/')));
  // NVRTC opens this by its name alone, which fails in a folder that the loader does not search.
  const Library builtins({folder + "/libnvrtc-builtins.so." + version()});

  std::vector<std::string> homes = allToolkits(toolkits);
  homes.insert(homes.begin(), folder + "/..");
  homes.emplace_back("/usr");
  for (const std::string& home : homes)
    if (includeFolders_.empty() && exists(home + "/include/cuda_fp16.h"))
      includeFolders_ = {home + "/include", home + "/include/cccl"};
}

std::string Nvrtc::version() const {
  int major = 0;
  int minor = 0;
  attempt("nvrtcVersion", &major, &minor);
  return std::to_string(major) + "." + std::to_string(minor);
}

Nvrtc::Compiled Nvrtc::compile(const std::vector<run::File>& files, const std::vector<std::string>& addresses,
                               std::vector<std::string> options) const {
  const auto texts = pointersTo(files, &run::File::bytes);
  const auto names = pointersTo(files, &run::File::name);
  void* program = nullptr;
  if (attempt("nvrtcCreateProgram", &program, texts.front(), names.front(), static_cast<int>(files.size() - 1),
              texts.data() + 1, names.data() + 1) != 0)
    throw Failure(run::Status::NotCompiled, "NVRTC could not compile the source");
  const std::shared_ptr<void> owner(program, [this](void* made) { attempt("nvrtcDestroyProgram", &made); });
  for (const std::string& address : addresses) attempt("nvrtcAddNameExpression", program, address.c_str());
  for (const std::string& folder : includeFolders_) options.push_back("-I" + folder);
  // Its own cache would start the driver, which takes longer than most compilations.
  if (version() >= "12.9") options.emplace_back("-no-cache");
  const auto words = pointersTo(options, std::identity());
  const bool hasCompiled = attempt("nvrtcCompileProgram", program, static_cast<int>(words.size()), words.data()) == 0;

  const auto fetch = [&](const char* getSize, const char* get) {
    size_t size = 0;
    attempt(getSize, program, &size);
    std::string bytes(size, '\0');
    if (size > 0) attempt(get, program, bytes.data());
    return bytes;
  };
  Compiled compiled{fetch("nvrtcGetProgramLogSize", "nvrtcGetProgramLog")};
  std::erase(compiled.log, '\0');
  if (!hasCompiled) return compiled;
  compiled.cubin = fetch("nvrtcGetCUBINSize", "nvrtcGetCUBIN");
  for (const std::string& address : addresses) {
    const char* symbol = nullptr;
    attempt("nvrtcGetLoweredName", program, address.c_str(), &symbol);
    compiled.symbols.emplace_back(symbol != nullptr ? symbol : "");
  }
  return compiled;
}

} // namespace tilescope::runner
