// Grouped convolution in NCHW: an output channel sees only the input channels of its group. The padding keeps the size.
__global__ void groupedConv(const float *x, const float *w, float *y, int N, int Cin, int Cout, int H, int W,
                            int R, int groups)
{
    int pixel = blockIdx.x * blockDim.x + threadIdx.x;
    int oc = blockIdx.y;
    int n = blockIdx.z;
    if (pixel >= H * W || n >= N) return;
    int oy = pixel / W, ox = pixel % W;

    int inPerGroup = Cin / groups;
    int firstIn = oc / (Cout / groups) * inPerGroup;

    float sum = 0.0f;
    for (int ic = 0; ic < inPerGroup; ic++) {
        for (int r = 0; r < R; r++) {
            int iy = oy + r - R / 2;
            if (iy < 0 || iy >= H) continue;
            for (int s = 0; s < R; s++) {
                int ix = ox + s - R / 2;
                if (ix < 0 || ix >= W) continue;
                sum += x[((n * Cin + firstIn + ic) * H + iy) * W + ix] * w[((oc * inPerGroup + ic) * R + r) * R + s];
            }
        }
    }
    y[(n * Cout + oc) * H * W + pixel] = sum;
}

void groupedConvForward(const float *x, const float *w, float *y, int N, int Cin, int Cout, int H, int W, int R,
                        int groups)
{
    groupedConv<<<dim3((H * W + 127) / 128, Cout, N), 128>>>(x, w, y, N, Cin, Cout, H, W, R, groups);
}
