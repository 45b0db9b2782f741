constexpr int dims = 384;
constexpr uint64_t none = ~0ull;

// A key is a squared distance and then a row. Floats that are not negative order as their bits do,
// so the least key is the nearest row, and the first of equals.

// One warp for each row, so that its reads are adjacent.
extern "C" __global__ void measure(uint64_t* keys, const float* vectors, const float* query, int rows) {
  int64_t warps = (int64_t)gridDim.x * blockDim.x / ambi::warp_size;
  for (int64_t row = ((int64_t)blockIdx.x * blockDim.x + threadIdx.x) / ambi::warp_size; row < rows; row += warps) {
    float sum = 0;
    for (int i = ambi::lane(); i < dims; i += ambi::warp_size) {
      float d = vectors[row * dims + i] - query[i];
      sum += d * d;
    }
    for (int step = ambi::warp_size / 2; step > 0; step /= 2) sum += ambi::shfl_down(sum, step);
    if (ambi::lane() == 0) keys[row] = (uint64_t)__float_as_uint(sum) << 32 | row;
  }
}

// Each warp writes the k least of its share of the keys, in order, padded with none.
extern "C" __global__ void least(uint64_t* out, const uint64_t* keys, int n, int k) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x, threads = gridDim.x * blockDim.x;
  uint64_t from = 0;
  for (int place = 0; place < k; place++) {
    uint64_t best = none;
    for (int64_t i = thread; i < n; i += threads)
      if (keys[i] >= from && keys[i] < best) best = keys[i];
    for (int step = ambi::warp_size / 2; step > 0; step /= 2) {
      uint64_t other = ambi::shfl_xor(best, step);
      if (other < best) best = other;
    }
    if (ambi::lane() == 0) out[thread / ambi::warp_size * k + place] = best;
    from = best == none ? none : best + 1;
  }
}
