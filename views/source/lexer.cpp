#include "views/source/lexer.h"

#include "core/intrinsics/intrinsics.h"

namespace tilescope::views {
namespace {

constexpr auto sharedKeywords =
    " constexpr nullptr decltype static_assert alignas size_t int8_t int16_t int32_t int64_t "
    "uint8_t uint16_t uint32_t uint64_t half half2 half4 float2 float3 float4 double2 int2 "
    "int3 int4 uint uint2 uint3 uint4 uchar uchar4 ushort ulong ";

struct Words {
  const char* keywords;
  const char* builtins;
};

constexpr Words wordsByPlatform[] = {
    {.keywords = "__global__ __device__ __host__ __shared__ __constant__ __restrict__ __forceinline__ "
                 "__launch_bounds__ __half __nv_bfloat16 dim3",
     .builtins = "threadIdx blockIdx blockDim gridDim warpSize"},
    {.keywords = "__kernel kernel __global global __local local __constant constant __private restrict float8 float16",
     .builtins = "get_global_id get_local_id get_group_id get_global_size get_local_size get_num_groups barrier "
                 "mem_fence CLK_LOCAL_MEM_FENCE CLK_GLOBAL_MEM_FENCE atomic_add atomic_inc atomic_min atomic_max "
                 "atomic_cmpxchg vload4 vstore4"},
    {.keywords = "kernel device constant threadgroup thread atomic_int atomic_uint atomic_float",
     .builtins = "thread_position_in_grid thread_position_in_threadgroup thread_index_in_threadgroup "
                 "threadgroup_position_in_grid threads_per_threadgroup threads_per_grid threadgroups_per_grid "
                 "thread_index_in_simdgroup simdgroup_index_in_threadgroup threadgroup_barrier simd_sum simd_max "
                 "simd_min simd_shuffle simd_shuffle_down simd_shuffle_xor atomic_fetch_add_explicit"}};

} // namespace

const char* KernelLexer::keywords(int set) const {
  const Words& own = wordsByPlatform[static_cast<size_t>(platform_)];
  if (set != 1 && set != 2) return nullptr;
  words_ = set == 1 ? QByteArray(QsciLexerCPP::keywords(1)) + sharedKeywords + own.keywords : QByteArray(own.builtins);
  if (set == 2 && platform_ == Platform::Cuda)
    for (const intrinsics::Intrinsic& intrinsic : intrinsics::table())
      words_ += " " + QByteArray::fromStdString(intrinsic.name);
  return words_.constData();
}

// Which branch of an #if is live is for the compiler to say; the lexer knows neither -D nor __CUDA_ARCH__.
void KernelLexer::refreshProperties() {
  QsciLexerCPP::refreshProperties();
  Q_EMIT propertyChanged("lexer.cpp.track.preprocessor", "0");
}

} // namespace tilescope::views
