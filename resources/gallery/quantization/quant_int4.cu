// Four-bit weights: two values are rounded with their group's scale, and packed into one byte.
#include <stdint.h>

#define GROUP 128

static __device__ __forceinline__ uint8_t to_nibble(float w, float scale) {
    int level = (int)roundf(w / scale);
    return (uint8_t)(max(-8, min(7, level)) + 8);
}

__global__ void pack_int4(const float *weights, const float *group_scales, uint8_t *packed, int n_bytes) {
    const int i = blockDim.x * blockIdx.x + threadIdx.x;
    if (i >= n_bytes) {
        return;
    }
    const float scale = group_scales[2 * i / GROUP];
    const uint8_t low = to_nibble(weights[2 * i], scale);
    const uint8_t high = to_nibble(weights[2 * i + 1], scale);
    packed[i] = low | (high << 4);
}

void quantize_q4(const float *weights, const float *group_scales, uint8_t *packed, int n_bytes) {
    pack_int4<<<(n_bytes + 255) / 256, 256>>>(weights, group_scales, packed, n_bytes);
}
