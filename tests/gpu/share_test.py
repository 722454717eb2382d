"""On a real GPU: this process shares memory as the Python package does, and another reads it as the window does.

share_test.py GPU_SHARE_READER. It needs only the driver, and also tries a tensor of PyTorch if that is there.
"""

import array
import ctypes
import importlib.util
import runpy
import subprocess
import sys
from pathlib import Path

ROWS, COLUMNS, LEAD = 300, 500, 1000
SKIPPED = 77

share = runpy.run_path(Path(__file__).parents[2] / "python/tensorloupe/_cuda.py")["share"]


def check(reader, what, address):
    """At `address` lie numbers that count up from LEAD."""
    shared = share(address, None)
    arguments = [shared["gpu"], shared["handle"], shared["offset_bytes"], ROWS, COLUMNS]
    printed = subprocess.run([reader, *map(str, arguments)], check=True, stdout=subprocess.PIPE).stdout
    wanted = [LEAD + row * COLUMNS + column for column in range(COLUMNS) for row in range(ROWS)]
    assert list(map(int, printed.split())) == wanted, what
    print(f"passed: {what}, {shared['offset_bytes']} bytes into a block of {shared['block_bytes']}")


def main(reader):
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        driver = None
    if driver is None or driver.cuInit(0) != 0:
        print("SKIPPED: there is no usable GPU")
        return SKIPPED
    values = array.array("I", range(LEAD + ROWS * COLUMNS)).tobytes()
    context, block, size = ctypes.c_void_p(), ctypes.c_uint64(), ctypes.c_size_t(len(values))
    assert driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == driver.cuCtxSetCurrent(context) == 0
    assert driver.cuMemAlloc_v2(ctypes.byref(block), size) == driver.cuMemcpyHtoD_v2(block, values, size) == 0
    check(reader, "memory of the driver", block.value + 4 * LEAD)
    if importlib.util.find_spec("torch") and (torch := importlib.import_module("torch")).cuda.is_available():
        tensors = [torch.arange(LEAD + ROWS * COLUMNS, dtype=torch.int32, device="cuda") for _ in range(2)]
        check(reader, "a tensor of PyTorch", tensors[1][LEAD:].data_ptr())
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
