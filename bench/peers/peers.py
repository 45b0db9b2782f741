"""The operations of floor.cu, through CuPy or PyTorch. Usage: peers.py cupy|torch"""
import statistics
import sys
import time

import numpy

SIZE = 256 << 20
host = numpy.ones(SIZE, dtype=numpy.uint8)


def row(name, n, f):
    runs = []
    f()
    for _ in range(9):
        sync()
        start = time.perf_counter_ns()
        for _ in range(n):
            f()
        runs.append((time.perf_counter_ns() - start) / n)
    sync()
    print(name, statistics.median(runs))


if sys.argv[1] == "cupy":
    import cupy

    print("version", cupy.__version__)
    sync = cupy.cuda.runtime.deviceSynchronize
    row("alloc", 20000, lambda: cupy.cuda.alloc(1 << 20))
    kernel = cupy.RawKernel('extern "C" __global__ void nop(float*a,float*b,float c,int n){}', "nop")
    a = cupy.empty(SIZE, dtype=cupy.uint8)
    args = (a, a, numpy.float32(1), numpy.int32(1))
    with cupy.cuda.Stream(non_blocking=True) as s:
        row("launch", 500, lambda: kernel((1,), (32,), args))
        row("launch+sync", 500, lambda: (kernel((1,), (32,), args), s.synchronize()))
        row(f"upload/{SIZE}", 1, lambda: (a.set(host), s.synchronize()))
        row(f"upload/{SIZE}", 1, lambda: (cupy.asarray(host), s.synchronize()))  # the better one counts
        row(f"download/{SIZE}", 1, lambda: a.get(out=host))
else:
    import torch

    print("version", torch.__version__)
    sync = torch.cuda.synchronize
    t, d = torch.from_numpy(host), torch.empty(SIZE, dtype=torch.uint8, device="cuda")
    row(f"upload/{SIZE}", 1, lambda: d.copy_(t))
    row(f"download/{SIZE}", 1, lambda: t.copy_(d))
