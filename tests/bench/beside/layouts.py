"""Strided copies into one row-major array that is already in memory, against the better of NumPy and PyTorch."""

import ctypes
import statistics
from contextlib import contextmanager

import numpy as np
import torch

from beside.bench import report, seconds_of

TURNS = 5
# From glibc's malloc.h.
M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4

# The dtype, the shape and the view. Most results have about 128 MiB, which is far beyond the processor's caches.
LAYOUTS = [
    ("u1", (11584, 11584), "x.T"),
    ("i2", (8192, 8192), "x.T"),
    ("f4", (4096, 8192), "x.T"),
    ("f4", (5791, 5793), "x.T"),
    ("f8", (4096, 4096), "x.T"),
    ("f4", (256, 256, 512), "x.transpose(0, 2, 1)"),
    ("f4", (256, 256, 512), "x.transpose(1, 0, 2)"),
    ("i2", (400, 400, 400), "x.transpose(2, 1, 0)"),
    ("f8", (256, 256, 256), "x.transpose(2, 0, 1)"),
    ("u1", (512, 512, 512), "x.transpose(1, 2, 0)"),
    ("f4", (64, 64, 128, 128), "x.transpose(0, 2, 3, 1)"),
    ("f4", (32, 128, 128, 64), "x.transpose(0, 3, 1, 2)"),
    ("i2", (16, 2048, 32, 64), "x.transpose(0, 2, 1, 3)"),
    ("u1", (100, 110, 100, 120), "x.transpose(3, 2, 1, 0)"),
    ("f4", (32, 32, 32, 32, 32), "x.transpose(4, 2, 0, 3, 1)"),
    ("f8", (8, 32, 32, 32, 64), "x.transpose(0, 2, 3, 4, 1)"),
    ("f4", (16, 16, 16, 16, 16, 32), "x.transpose(5, 4, 3, 2, 1, 0)"),
    ("i2", (64, 3, 32, 16, 32, 16), "x.transpose(0, 2, 4, 3, 5, 1)"),
    ("u1", (24, 24, 24, 24, 20, 20), "x.transpose(1, 5, 0, 4, 2, 3)"),
    ("u1", (3, 6000, 7000), "x.transpose(1, 2, 0)"),
    ("u1", (6000, 7000, 3), "x.transpose(2, 0, 1)"),
    ("u1", (6000, 7000, 3), "x.transpose(1, 0, 2)"),
    ("f4", (1 << 24, 2), "x.T"),
    ("f4", (5, 6_000_000), "x.T"),
    ("f8", (2_000_000, 3, 3), "x.transpose(0, 2, 1)"),
    ("f4", (8192, 8192), "x[:, ::2]"),
    ("f4", (8192, 8192), "x[::2]"),
    ("u1", (16384, 16384), "x[::2, ::2]"),
    ("i2", (8192, 16384), "x[:, ::3]"),
    ("f8", (4096, 8192), "x[::2, ::2].T"),
    ("u1", (6000, 7000, 4), "x[..., :3]"),
    ("f4", (1 << 24, 4), "x[:, 1]"),
    ("f4", (4096, 8192), "x[::-1]"),
    ("f4", (4096, 8192), "x[:, ::-1]"),
    ("u1", (11584, 11584), "x[::-1, ::-1]"),
    ("u1", (6000, 7000, 3), "x[..., ::-1]"),
    ("i2", (8192, 8192), "x[:, ::-1].T"),
    ("f8", (256, 256, 512), "x[::-1, :, ::-2]"),
]


def copy_with(library, view, out):
    numbers = ctypes.c_int64 * view.ndim
    strides = numbers(*(stride // view.itemsize for stride in view.strides))
    addresses = [ctypes.c_void_p(array.ctypes.data) for array in (view, out)]
    return lambda: library.strided_copy(*addresses, view.itemsize, view.ndim, numbers(*view.shape), strides)


def copy_with_torch(view, out):
    """PyTorch has no negative strides; its way to these is `flip`."""
    flipped = [axis for axis, stride in enumerate(view.strides) if stride < 0]
    source, target = torch.from_numpy(np.flip(view, flipped)), torch.from_numpy(out)
    if flipped:
        return lambda: torch.ops.aten.flip(source, flipped).contiguous()
    return lambda: target.copy_(source)


def ratio_for(library, dtype, shape, text):
    x = np.resize(np.random.default_rng(3).integers(0, 100, 1_000_003).astype(dtype), shape)
    view = eval(text, {"x": x})
    out = np.ones(view.shape, dtype)
    copies = {"ours": copy_with(library, view, out), "NumPy": lambda: np.copyto(out, view)}
    copies["PyTorch"] = copy_with_torch(view, out)
    copies["ours"]()
    assert np.array_equal(out, view), text
    # The heap grows a few times before `flip` gets the same pages again.
    for _ in range(8 if min(view.strides) < 0 else 0):
        copies["PyTorch"]()
    best = {name: seconds_of(copy) for name, copy in copies.items()}
    for _ in range(TURNS - 1):
        # A peer that is far behind the other cannot become the one that counts.
        within_reach = 2 * min(best["NumPy"], best["PyTorch"])
        for name, copy in copies.items():
            if name == "ours" or best[name] < within_reach:
                best[name] = min(best[name], seconds_of(copy))
    ratio = min(best["NumPy"], best["PyTorch"]) / best["ours"]
    note = ", ".join(f"{name} {seconds * 1e3:.1f}" for name, seconds in best.items()) + " ms"
    report(
        f"{dtype} {'x'.join(map(str, shape))} {text.replace('transpose', 'T').replace(' ', '')}",
        ratio,
        "x",
        0.95,
        note=note,
    )
    return ratio


@contextmanager
def freed_pages_kept():
    """`flip` allocates its result. This way that is mapped already, as `out` is for the others."""
    libc = ctypes.CDLL(None)
    libc.mallopt(M_MMAP_MAX, 0)
    libc.mallopt(M_TRIM_THRESHOLD, 2**31 - 1)
    try:
        yield
    finally:
        libc.mallopt(M_MMAP_MAX, 65536)
        libc.mallopt(M_TRIM_THRESHOLD, 128 << 10)
        libc.malloc_trim(0)


def measure(bench):
    library = ctypes.CDLL(str(bench.tools / "libstrided_copy.so"))
    with freed_pages_kept():
        ratios = [ratio_for(library, *layout) for layout in LAYOUTS]
    report(f"geometric mean of {len(ratios)} layouts", statistics.geometric_mean(ratios), "x", 2.5)
