// A cache hit in PyTorch's allocator, from C++ so that no Python is in the way, on 1 and 8 threads.
#include <c10/cuda/CUDACachingAllocator.h>
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <thread>
#include <vector>

namespace pool = c10::cuda::CUDACachingAllocator;

// The median time for each pair, over all threads.
static double pair_ns(int threads, int n) {
  std::vector<double> runs;
  for (int r = 0; r < 9; r++) {
    auto start = std::chrono::steady_clock::now();
    std::vector<std::thread> ts;
    for (int t = 0; t < threads; t++) ts.emplace_back([n] {
      auto stream = c10::cuda::getStreamFromPool();
      for (int i = 0; i < n; i++) pool::raw_delete(pool::raw_alloc_with_stream(1 << 20, stream));
    });
    for (auto &t : ts) t.join();
    runs.push_back(std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() / n / threads);
  }
  std::sort(runs.begin(), runs.end());
  return runs[4];
}

int main() {
  pool::init(1);
  printf("alloc %f\n", pair_ns(1, 300000));
  printf("alloc-8 %f\n", pair_ns(8, 10000));
}
