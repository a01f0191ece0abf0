__global__ void shape(float *v) {
  int t = threadIdx.x;
  float x = v[t];
  if (t % 2 == 0)
    x = x * x;
  else
    x = -x;
  v[t] = x;
}
