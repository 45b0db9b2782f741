// Right at any warp size, since it asks the prelude rather than assume 32.

__device__ int64_t warp_sum(int64_t x) {
  for (int step = ambi::warp_size / 2; step > 0; step /= 2) x += ambi::shfl_down(x, step);
  return x;
}

// Adds the values to *total. A block is a whole number of warps.
extern "C" __global__ void sum(int64_t* total, const int32_t* values, int64_t n) {
  __shared__ int64_t of_warp[1024 / ambi::warp_size];
  int64_t x = 0;
  for (int64_t i = (int64_t)blockIdx.x * blockDim.x + threadIdx.x; i < n; i += (int64_t)gridDim.x * blockDim.x)
    x += values[i];
  x = warp_sum(x);
  if (ambi::lane() == 0) of_warp[threadIdx.x / ambi::warp_size] = x;
  __syncthreads();
  if (threadIdx.x >= ambi::warp_size) return;
  x = warp_sum(threadIdx.x < blockDim.x / ambi::warp_size ? of_warp[threadIdx.x] : 0);
  if (threadIdx.x == 0) atomicAdd((unsigned long long*)total, (unsigned long long)x);
}
