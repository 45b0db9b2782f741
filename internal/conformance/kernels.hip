extern "C" __global__ void add(int* dst, const int* src, int k, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) dst[i] = src[i] + k;
}

extern "C" __global__ void affine(double* x, double a, double b, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] = a * x[i] + b;
}

struct Job {
  char tag;
  float* out;
  double gain;
  const float* in;
  short n[3];
};

extern "C" __global__ void job(Job j) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < j.n[2]) j.out[i] = j.in[i] * (float)j.gain + j.tag;
}

extern "C" __global__ void is_null(const int* maybe, int* out) { *out = maybe == nullptr; }

extern "C" __global__ void halves(ambi::half* h, ambi::bfloat16* b, ambi::half more, int n) {
  int i = threadIdx.x;
  if (i < n) {
    h[i] = (float)h[i] + (float)more;
    b[i] = (float)b[i] * 2.0f;
  }
}

extern "C" __global__ void indirect(int** table, int* out) { *out = *table[0]; }

extern "C" __global__ void cube(int* out, int nx, int ny, int nz) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x < nx && y < ny && z < nz) out[(z * ny + y) * nx + x] = (z * ny + y) * nx + x;
}

extern "C" __global__ void __launch_bounds__(64) bounded() {}

// Reverses n values through dynamic shared memory.
extern "C" __global__ void reverse(int* x, int n) {
  extern __shared__ int tile[];
  for (int i = threadIdx.x; i < n; i += blockDim.x) tile[i] = x[i];
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) x[i] = tile[n - 1 - i];
}

// For one warp.
extern "C" __global__ void lanes(int64_t* out) {
  int32_t sum = ambi::lane();
  for (int step = ambi::warp_size / 2; step > 0; step /= 2) sum += ambi::shfl_down(sum, step);
  uint64_t odd = ambi::ballot(ambi::lane() % 2);
  int third = ambi::shfl(ambi::lane() * 10, 3), partner = ambi::shfl_xor(ambi::lane(), 5);
  bool some = ambi::any(ambi::lane() == 7), every = ambi::all(ambi::lane() != 7);
  if (ambi::lane() == 0) {
    out[0] = ambi::warp_size, out[1] = sum, out[2] = odd, out[3] = third, out[4] = partner;
    out[5] = some, out[6] = every;
  }
}

__device__ int offsets[2] = {3, 4};

__global__ void use_global(int* out) { *out = offsets[0] * 100 + offsets[1]; }
