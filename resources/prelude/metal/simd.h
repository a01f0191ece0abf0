// The names of <simd/simd.h>, by which a header shares its structs with the host.
#pragma once

#define __TS_SIMD_VECTOR(T, N) typedef T##N simd_##T##N, vector_##T##N; typedef packed_##T##N simd_packed_##T##N;
#define __TS_SIMD_VECTORS(T) __TS_SIZES(__TS_SIMD_VECTOR, T)
__TS_TYPES(__TS_SIMD_VECTORS)
#define __TS_SIMD_MATRIX(T, C, R) typedef metal::T##C##x##R simd_##T##C##x##R, matrix_##T##C##x##R;
__TS_MATRIX_NAMES(__TS_SIMD_MATRIX, float)
__TS_MATRIX_NAMES(__TS_SIMD_MATRIX, half)

namespace simd {
using namespace metal;
} // namespace simd
