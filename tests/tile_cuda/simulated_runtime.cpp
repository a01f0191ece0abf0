// Stands in for the parts of the CUDA runtime that tile_cuda and its tests use. Device memory is host memory, and a
// launch runs the kernel's source in the SIMT simulator. So the real launchers and the GPU's own tests run without one.
#include "core/sim/simt/simt_simulator.h"
#include "tests/support/sources.h"

#include <cstring>
#include <cuda_runtime_api.h>
#include <gtest/gtest.h>
#include <map>
#include <span>

namespace tilescope {
namespace {

struct Device {
  std::map<const void*, std::string> mangledNames;
  std::map<std::string, frontend::ParsedFile> files;
  std::map<const uint8_t*, std::vector<uint8_t>, std::greater<>> allocations;

  const simt::Kernel& kernelAt(const void* function) {
    for (const char* file : {"evolve", "embed", "search", "search/estimates", "svd", "hash"})
      for (const frontend::SourceKernel& found : parsed(file).kernels) {
        if (mangledNames.at(function).find(found.name) == std::string::npos) continue;
        if (!found.kernel) throw std::runtime_error(found.name + ": " + found.diagnostics.at(0).message);
        return *found.kernel;
      }
    throw std::runtime_error("no source for " + mangledNames.at(function));
  }

  const frontend::ParsedFile& parsed(const std::string& name) {
    const std::string path = "../gpu/tile_cuda/src/" + name + ".cu";
    if (!files.contains(name))
      files[name] = test::parse({.text = test::readTestFile(path), .path = test::testPath(path)});
    return files[name];
  }

  /// From `pointer` to the end of its allocation.
  std::span<uint8_t> memoryAt(const uint8_t* pointer) {
    auto& [start, bytes] = *allocations.lower_bound(pointer);
    return std::span(bytes).subspan(pointer - start);
  }
};

/// The runtime's functions have no argument to carry this in.
Device& device() {
  static Device one;
  return one;
}

cudaError_t simulate(const cudaLaunchConfig_t& configuration, const simt::Kernel& kernel, void** values) {
  const auto extents = [](dim3 size) { return Dim3{size.x, size.y, size.z}; };
  const auto pointerAt = [&](size_t i) { return *static_cast<uint8_t**>(values[i]); };
  sim::Launch launch;
  launch.grid = extents(configuration.gridDim);
  launch.block = extents(configuration.blockDim);
  launch.sharedBytes = configuration.dynamicSmemBytes;
  launch.arguments.resize(kernel.parameters.size());
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    sim::Argument& argument = launch.arguments[i];
    if (kernel.parameters[i].kind == Parameter::Kind::Scalar) {
      std::memcpy(&argument.bits, values[i], byteSize(kernel.parameters[i].type));
    } else if (pointerAt(i)) {
      const auto memory = device().memoryAt(pointerAt(i));
      argument.memory.assign(memory.begin(), memory.end());
    } else {
      argument.isNull = true;
    }
  }

  const sim::ThreadRun run = sim::runThreads(kernel, launch);
  EXPECT_FALSE(run.misaligned) << kernel.name;
  for (const Diagnostic& found : run.diagnostics)
    ADD_FAILURE() << kernel.name << ", line " << found.range.line << ": " << found.code << " " << found.message;
  for (size_t i = 0; i < kernel.parameters.size(); ++i)
    if (!launch.arguments[i].memory.empty()) std::ranges::copy(launch.arguments[i].memory, pointerAt(i));
  return run.finished() ? cudaSuccess : cudaErrorLaunchFailure;
}

} // namespace
} // namespace tilescope

using tilescope::device;

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" void __cudaRegisterFunction(void**, const char* function, char*, const char* name, int, uint3*, uint3*,
                                       dim3*, dim3*, int*) {
  device().mangledNames[function] = name;
}
// NOLINTEND(bugprone-reserved-identifier)

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* configuration, const void* function, void** values) try {
  return tilescope::simulate(*configuration, device().kernelAt(function), values);
} catch (const std::exception& error) { // The library is built without exceptions.
  ADD_FAILURE() << error.what();
  return cudaErrorLaunchFailure;
}

cudaError_t cudaMalloc(void** pointer, size_t size) {
  std::vector<uint8_t> bytes(size, 0x3f); // A float of 0.75, which would pass for a good score if it were read.
  uint8_t* start = bytes.data();
  device().allocations.emplace(start, std::move(bytes));
  *pointer = start;
  return cudaSuccess;
}

cudaError_t cudaFree(void* pointer) {
  return !pointer || device().allocations.erase(static_cast<uint8_t*>(pointer)) ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t size, cudaMemcpyKind) {
  std::memcpy(to, from, size);
  return cudaSuccess;
}

cudaError_t cudaMemset(void* pointer, int value, size_t size) {
  std::memset(pointer, value, size);
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* number) {
  *number = 0;
  return cudaSuccess;
}

// One multiprocessor, so that small batches take the paths of large ones.
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int) {
  *value = 1;
  return attribute == cudaDevAttrMultiProcessorCount ? cudaSuccess : cudaErrorNotSupported;
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps*) {
  *pool = reinterpret_cast<cudaMemPool_t>(&device());
  return cudaSuccess;
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t size, cudaMemPool_t, cudaStream_t) {
  return cudaMalloc(pointer, size);
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t) { return cudaFree(pointer); }
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t, cudaMemPoolAttr, void*) { return cudaSuccess; }
cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode*) { return cudaSuccess; }
