// Heat equation in one dimension: one explicit time step, with fixed ends.
__global__ void heat_step(const double *u, double *u_next, double r, int nx)
{
    int j = threadIdx.x + blockDim.x * blockIdx.x;
    if (j > 0 && j < nx - 1)
        u_next[j] = u[j] + r * (u[j - 1] - 2.0 * u[j] + u[j + 1]);
}

void advance(const double *u, double *u_next, double r, int nx)
{
    const int threads = 256;
    heat_step<<<(nx + threads - 1) / threads, threads>>>(u, u_next, r, nx);
}
