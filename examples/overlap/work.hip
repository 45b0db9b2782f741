// Steps a random number generator, as a stand-in for real work.
extern "C" __global__ void churn(uint32_t* x, int n, int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  uint32_t v = x[i];
  for (int s = 0; s < steps; s++) v = (v ^ v >> 15) * 1664525u + 1013904223u;
  x[i] = v;
}
