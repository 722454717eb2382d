"""Lets another process map a tensor's GPU memory, through the driver. It needs no other module of the package."""

import ctypes
from typing import Any

_CONTEXT_OF_POINTER = 1


def _call(driver: ctypes.CDLL, name: str, *arguments: object) -> None:
    if (status := getattr(driver, name)(*arguments)) != 0:
        raise OSError(f"{name} gives the CUDA error {status}")


def share(address: int, strides: list[int] | None) -> dict[str, Any]:
    """Waits for the GPU's pending work. Raises OSError for memory that cannot be shared: managed, pooled or virtual."""
    driver = ctypes.CDLL("libcuda.so.1")
    pointer, context = ctypes.c_uint64(address), ctypes.c_void_p()
    _call(driver, "cuPointerGetAttribute", ctypes.byref(context), _CONTEXT_OF_POINTER, pointer)
    _call(driver, "cuCtxPushCurrent_v2", context)
    try:
        # A handle names the whole block that the tensor's allocator has cut it from.
        block, block_bytes, device = ctypes.c_uint64(), ctypes.c_size_t(), ctypes.c_int()
        handle, gpu = ctypes.create_string_buffer(64), ctypes.create_string_buffer(16)
        _call(driver, "cuMemGetAddressRange_v2", ctypes.byref(block), ctypes.byref(block_bytes), pointer)
        _call(driver, "cuIpcGetMemHandle", handle, block)
        _call(driver, "cuCtxGetDevice", ctypes.byref(device))
        # A GPU's number differs between processes that see other sets of them.
        _call(driver, "cuDeviceGetUuid_v2", gpu, device)
        _call(driver, "cuCtxSynchronize")
    finally:
        driver.cuCtxPopCurrent_v2(ctypes.byref(context))
    return {
        "gpu": gpu.raw.hex(),
        "handle": handle.raw.hex(),
        "block_bytes": block_bytes.value,
        "offset_bytes": address - block.value,
        "strides_bytes": strides,
    }
