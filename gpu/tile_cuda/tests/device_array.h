#pragma once

#include <cuda_runtime_api.h>
#include <random>
#include <stdexcept>
#include <vector>

namespace tile_cuda {

inline void throwOn(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

/// Ends where its allocation ends, so that a memory checker sees an overrun. `skew` elements before it misalign it.
template <class Element>
class DeviceArray {
public:
  /// Every bit is set: NaN, or -1.
  explicit DeviceArray(size_t count, size_t skew = 0) : count_(count), skew_(skew) {
    if (skew + count == 0) return;
    throwOn(cudaMalloc(&memory_, (skew + count) * sizeof(Element)));
    throwOn(cudaMemset(memory_, 0xff, (skew + count) * sizeof(Element)));
  }

  explicit DeviceArray(const std::vector<Element>& contents, size_t skew = 0) : DeviceArray(contents.size(), skew) {
    if (count_ > 0) throwOn(cudaMemcpy(data(), contents.data(), count_ * sizeof(Element), cudaMemcpyHostToDevice));
  }

  ~DeviceArray() { cudaFree(memory_); }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;

  Element* data() const { return static_cast<Element*>(memory_) + skew_; }

  std::vector<Element> read() const { return readLast(count_); }

  std::vector<Element> readLast(size_t count) const {
    std::vector<Element> contents(count);
    if (count > 0)
      throwOn(cudaMemcpy(contents.data(), data() + count_ - count, count * sizeof(Element), cudaMemcpyDeviceToHost));
    return contents;
  }

private:
  void* memory_ = nullptr;
  size_t count_;
  size_t skew_;
};

/// Random bits for integers, and -1 to 1 for floats.
template <class Element>
std::vector<Element> randomValues(size_t count, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<Element> values(count);
  for (Element& value : values) {
    if constexpr (std::is_floating_point_v<Element>)
      value = static_cast<int32_t>(random()) * 0x1p-31f;
    else
      value = static_cast<Element>(random());
  }
  return values;
}

} // namespace tile_cuda
