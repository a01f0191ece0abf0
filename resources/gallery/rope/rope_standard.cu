// Rotary position embedding: each pair of neighbouring features is rotated by an angle that grows with the position.
__global__ void rope_interleaved(float *x, int seq_len, int n_heads, int head_dim, float theta) {
    int pair = blockIdx.x * blockDim.x + threadIdx.x;
    int pairs_per_token = n_heads * head_dim / 2;
    if (pair >= seq_len * pairs_per_token) return;

    int pos = pair / pairs_per_token;
    int i = pair % (head_dim / 2);
    float freq = 1.0f / powf(theta, 2.0f * i / head_dim);
    float angle = pos * freq;
    float c = cosf(angle), s = sinf(angle);

    float even = x[2 * pair], odd = x[2 * pair + 1];
    x[2 * pair] = even * c - odd * s;
    x[2 * pair + 1] = even * s + odd * c;
}

void apply_rope(float *x, int seq_len, int n_heads, int head_dim) {
    int pairs = seq_len * n_heads * head_dim / 2;
    rope_interleaved<<<(pairs + 255) / 256, 256>>>(x, seq_len, n_heads, head_dim, 10000.0f);
}
