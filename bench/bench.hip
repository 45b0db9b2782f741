extern "C" __global__ void nop(float* a, float* b, float c, int n) {}

__device__ int64_t nanoseconds() {
#ifdef AMBI_HIP
  return wall_clock64() * 10; // it ticks at 100 MHz on most cards
#else
  int64_t now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
#endif
}

extern "C" __global__ void spin(int64_t ns) {
  for (int64_t start = nanoseconds(); nanoseconds() - start < ns;) {}
}
