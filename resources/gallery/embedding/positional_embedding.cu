// Token and position embeddings: each output is the token's row plus the row of its place in the sequence.
__global__ void embed_with_positions(float *hidden, const int *tokens, const float *token_table,
                                     const float *position_table, int batch, int length, int width) {
    int idx = blockIdx.x * blockDim.x + threadIdx.x;
    if (idx < batch * length * width) {
        int feature = idx % width;
        int word = idx / width;
        int place = word % length;
        hidden[idx] = token_table[tokens[word] * width + feature] + position_table[place * width + feature];
    }
}

void embed_inputs(float *hidden, const int *tokens, const float *token_table, const float *position_table, int batch,
                  int length, int width) {
    int count = batch * length * width;
    embed_with_positions<<<(count + 511) / 512, 512>>>(hidden, tokens, token_table, position_table, batch, length,
                                                       width);
}
