// Image convolution: a 5 x 5 filter over a shared tile whose outer threads only load the halo.
#define FILTER_RADIUS 2
#define FILTER_DIM (2 * FILTER_RADIUS + 1)
#define IN_TILE 32
#define OUT_TILE (IN_TILE - 2 * FILTER_RADIUS)

__constant__ float F[FILTER_DIM][FILTER_DIM];

__global__ void conv2d_tiled(const float *image, float *result, int width, int height) {
    __shared__ float tile[IN_TILE][IN_TILE];
    int col = blockIdx.x * OUT_TILE + threadIdx.x - FILTER_RADIUS;
    int row = blockIdx.y * OUT_TILE + threadIdx.y - FILTER_RADIUS;
    bool inImage = row >= 0 && row < height && col >= 0 && col < width;

    tile[threadIdx.y][threadIdx.x] = inImage ? image[row * width + col] : 0.0f;
    __syncthreads();

    int tileCol = threadIdx.x - FILTER_RADIUS;
    int tileRow = threadIdx.y - FILTER_RADIUS;
    if (inImage && tileCol >= 0 && tileCol < OUT_TILE && tileRow >= 0 && tileRow < OUT_TILE) {
        float sum = 0.0f;
        for (int fr = 0; fr < FILTER_DIM; fr++)
            for (int fc = 0; fc < FILTER_DIM; fc++)
                sum += F[fr][fc] * tile[tileRow + fr][tileCol + fc];
        result[row * width + col] = sum;
    }
}

void convolve(const float *image, float *result, int width, int height) {
    dim3 grid((width + OUT_TILE - 1) / OUT_TILE, (height + OUT_TILE - 1) / OUT_TILE);
    conv2d_tiled<<<grid, dim3(IN_TILE, IN_TILE)>>>(image, result, width, height);
}
