// Embedding bag: the mean of the table's rows for each bag of indices.
__global__ void EmbeddingBagMean(const float* __restrict__ weight, const int* __restrict__ indices,
                                 const int* __restrict__ offsets, float* __restrict__ output, int num_bags,
                                 int feature_size) {
  const int bag = blockIdx.x * blockDim.y + threadIdx.y;
  if (bag >= num_bags) return;
  const int first = offsets[bag];
  const int bag_size = offsets[bag + 1] - first;

  for (int f = threadIdx.x; f < feature_size; f += blockDim.x) {
    float pooled = 0.0f;
    for (int e = 0; e < bag_size; ++e) {
      pooled += weight[static_cast<size_t>(indices[first + e]) * feature_size + f];
    }
    output[bag * feature_size + f] = bag_size > 0 ? pooled / bag_size : 0.0f;
  }
}

void EmbeddingBag(const float* weight, const int* indices, const int* offsets, float* output, int num_bags,
                  int feature_size) {
  EmbeddingBagMean<<<(num_bags + 3) / 4, dim3(64, 4)>>>(weight, indices, offsets, output, num_bags, feature_size);
}
