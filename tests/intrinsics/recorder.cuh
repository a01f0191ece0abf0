// Runs probes on a GPU and writes their results to standard output, as probes/recording.h describes.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

inline void require(cudaError_t status, const char* name) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s: %s\n", name, cudaGetErrorString(status));
  std::exit(1);
}

template <class Operand> void record(const char* name, void (*probe)(unsigned long long*, char*, Operand*)) {
  struct Memory {
    unsigned cells[256];
    unsigned long long values[32][64];
    char kinds[33];
  } host{}, *device;
  for (unsigned at = 0; at < 256; ++at) host.cells[at] = at * 0x9e3779b9;
  require(cudaMalloc(&device, sizeof host), name);
  require(cudaMemcpy(device, &host, sizeof host, cudaMemcpyHostToDevice), name);
  probe<<<1, 64>>>(device->values[0], device->kinds, reinterpret_cast<Operand*>(device->cells));
  require(cudaGetLastError(), name);
  require(cudaMemcpy(&host, device, sizeof host, cudaMemcpyDeviceToHost), name);
  require(cudaFree(device), name);

  std::printf("%s\n%s\n", name, host.kinds);
  for (int row = 0; host.kinds[row] != 0; ++row) {
    int width = 0;
    for (auto largest = *std::max_element(host.values[row], host.values[row] + 64); largest != 0; largest >>= 8) ++width;
    std::putchar(width);
    for (const unsigned long long& value : host.values[row]) std::fwrite(&value, 1, width, stdout);
  }
}
