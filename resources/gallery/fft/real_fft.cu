// The last step of a real FFT: the transform of 2 m reals, taken as m complex points, is untangled into bins 0 to m
// by pairing each point with its mirror image.
__global__ void untangle_real(const float2 *Z, float2 *X, int m, int signals)
{
    int k = blockIdx.x * blockDim.x + threadIdx.x;
    int signal = blockIdx.y;
    if (k > m || signal >= signals)
        return;

    float2 z = Z[signal * m + (k == m ? 0 : k)];
    float2 mirror = Z[signal * m + (k == 0 ? 0 : m - k)];
    float2 even = make_float2(0.5f * (z.x + mirror.x), 0.5f * (z.y - mirror.y));
    float2 odd = make_float2(0.5f * (z.y + mirror.y), 0.5f * (mirror.x - z.x));

    float s, c;
    sincosf(-3.14159265f * k / m, &s, &c);
    X[signal * (m + 1) + k] = make_float2(even.x + (c * odd.x - s * odd.y), even.y + (c * odd.y + s * odd.x));
}

void finish_rfft(const float2 *Z, float2 *X, int m, int signals)
{
    untangle_real<<<dim3(m / 128 + 1, signals), 128>>>(Z, X, m, signals);
}
