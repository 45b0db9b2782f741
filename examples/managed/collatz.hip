// Replaces each number with the steps that it takes to reach 1.
extern "C" __global__ void collatz(uint32_t* x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  uint32_t steps = 0;
  for (uint64_t v = x[i]; v > 1; steps++) v = v % 2 ? 3 * v + 1 : v / 2;
  x[i] = steps;
}
