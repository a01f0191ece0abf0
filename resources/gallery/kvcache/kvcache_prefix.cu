// Reuse of cached prefixes: each request starts with a copy of the keys and values of the prompt that it shares.
__global__ void copyPrefix(const float4 *prefixK, const float4 *prefixV, float4 *cacheK, float4 *cacheV,
                           const int *prefixOf, const int *prefixLen, int requests, int maxPrefix, int maxSeq,
                           int quadsPerToken)
{
    int request = blockIdx.y;
    if (request >= requests) return;
    int prefix = prefixOf[request];
    int count = prefixLen[prefix] * quadsPerToken;

    size_t src = (size_t)prefix * maxPrefix * quadsPerToken;
    size_t dst = (size_t)request * maxSeq * quadsPerToken;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        cacheK[dst + i] = prefixK[src + i];
        cacheV[dst + i] = prefixV[src + i];
    }
}

void startFromPrefixes(const float4 *prefixK, const float4 *prefixV, float4 *cacheK, float4 *cacheV,
                       const int *prefixOf, const int *prefixLen, int requests, int maxPrefix, int maxSeq,
                       int quadsPerToken)
{
    dim3 grid((maxPrefix * quadsPerToken + 1023) / 1024, requests);
    copyPrefix<<<grid, 256>>>(prefixK, prefixV, cacheK, cacheV, prefixOf, prefixLen, requests, maxPrefix, maxSeq,
                              quadsPerToken);
}
