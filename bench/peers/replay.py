"""Peak reserved over peak live bytes in a peer's pool. Usage: replay.py cupy|async|torch|expandable TRACE..."""
import csv
import gzip
import os
import sys

peer = sys.argv[1]
if peer == "expandable":
    os.environ["PYTORCH_CUDA_ALLOC_CONF"] = "expandable_segments:True"


def torch_pool():
    import torch
    torch.cuda.init()
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    return (lambda n: torch.empty(n, dtype=torch.uint8, device="cuda")), torch.cuda.max_memory_reserved


def cupy_pool():
    import cupy
    pool = cupy.cuda.MemoryPool()
    return pool.malloc, pool.total_bytes


def async_pool():
    import cupy
    rt = cupy.cuda.runtime
    pool = rt.deviceGetDefaultMemPool(0)
    rt.deviceSynchronize()
    rt.memPoolTrimTo(pool, 0)
    rt.memPoolSetAttribute(pool, rt.cudaMemPoolAttrReleaseThreshold, 2**62)
    return cupy.cuda.malloc_async, lambda: rt.memPoolGetAttribute(pool, rt.cudaMemPoolAttrReservedMemCurrent)


make = {"cupy": cupy_pool, "async": async_pool}.get(peer, torch_pool)
for path in sys.argv[2:]:
    alloc, reserved = make()
    held, live, peak = {}, 0, 0
    for op, i, n in list(csv.reader(gzip.open(path, "rt")))[1:]:
        if op == "alloc":
            held[i] = alloc(int(n))
            live += int(n)
            peak = max(peak, live)
        else:
            del held[i]
            live -= int(n)
    print("held/" + os.path.basename(path).removesuffix(".csv.gz"), reserved() / peak)
    del held, alloc, reserved
