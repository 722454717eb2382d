"""Each library's arrays behind one interface. No library is imported for this: whoever has its arrays has done that."""

import operator
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._dask_blocks import RecentBlocks
from ._values import converter_to
from ._wire import Message

Index = tuple[slice, ...]

_NUMPY_NAMES = {np.dtype(code).name for code in "?bBhHiIqQefdFD"}


def library_of(value: object) -> str:
    """The package that its class, or the nearest known base of that, comes from."""
    packages = [kind.__module__.partition(".")[0] for kind in type(value).__mro__]
    known = {"numpy", "torch", "jax", "jaxlib", "cupy", "h5py", "zarr", "xarray", "dask", "pandas"}
    return next((package for package in packages if package in known), packages[0])


@dataclass
class Axis:
    name: str
    units: str = ""
    coordinates: "Array | None" = None


class Array:
    """Anything with a shape, a dtype and slicing."""

    def __init__(self, source: Any, dtype: Any = None) -> None:
        self.source = source
        try:
            self.shape = tuple(map(operator.index, source.shape))
        except TypeError:
            raise TypeError(f"its shape {source.shape} is not known yet") from None
        self.dtype: np.dtype[Any] = np.dtype(source.dtype if dtype is None else dtype)
        if not self.dtype.isnative:
            self.dtype = self.dtype.newbyteorder("=")
        if self.dtype.hasobject or self.dtype.kind == "T":
            raise TypeError(f"the dtype {self.dtype} holds Python objects; convert it, as with astype(str)")
        # Of a type that NumPy itself lacks.
        self.dtype_name = self.dtype.name if self.dtype.type.__module__ == "ml_dtypes" else ""
        self.kind = f"{library_of(source)}.{type(source).__name__}"
        self.axes: list[Axis] = []
        # What is computed or decoded as a whole.
        self.chunks = getattr(source, "chunksize", None) or getattr(source, "chunks", None)
        self.read_only = "" if hasattr(source, "__setitem__") else f"a {self.kind} cannot be changed"
        # Whether reading may compute or download, so that nothing but the screen is read unasked.
        self.is_lazy = not hasattr(source, "__cuda_array_interface__")

    def describe(self) -> Message:
        has_chunks = isinstance(self.chunks, tuple) and all(isinstance(size, int) for size in self.chunks)
        fields = self.dtype.names and np.lib.format.dtype_to_descr(self.dtype)  # type: ignore[no-untyped-call]
        return {
            "dtype": self.dtype_name,
            "descr": repr(fields or self.dtype.str),
            "shape": self.shape,
            "chunks": self.chunks if has_chunks else None,
            "kind": self.kind,
            "read_only": self.read_only,
            "is_lazy": self.is_lazy,
            "is_on_gpu": self.is_on_gpu(),
            "summarizes": library_of(self.source) == "dask" and self.dtype.kind in "biufc" and not self.dtype_name,
        }

    def is_on_gpu(self) -> bool:
        return hasattr(self.source, "__cuda_array_interface__")

    def on_gpu(self) -> tuple[int, list[int] | None]:
        """The address of the first element, and the strides in bytes unless they are row-major."""
        interface = self.source.__cuda_array_interface__
        strides = interface.get("strides")
        return interface["data"][0], None if strides is None else list(strides)

    def read(self, index: Index) -> NDArray[Any]:
        values = converter_to(self.dtype)(self._slice(index))
        shape = tuple(len(range(part.start, part.stop, part.step)) for part in index)
        if values.shape != shape:
            raise ValueError(f"slicing gave the shape {values.shape}, not {shape}")
        return values

    def write(self, index: Index, values: NDArray[Any], is_edited: NDArray[np.bool_]) -> None:
        if not is_edited.all():
            values, edited = self.read(index).copy(), values
            np.copyto(values, edited, where=is_edited)
        self.source[index] = values

    def _slice(self, index: Index) -> Any:
        return self.source[index]


class DaskArray(Array):
    def __init__(self, source: Any) -> None:
        super().__init__(source)
        self.read_only = "a Dask array cannot be changed"
        self._blocks = RecentBlocks(source)

    def _slice(self, index: Index) -> Any:
        return self._blocks.read(index)


class CuPyArray(Array):
    def write(self, index: Index, values: NDArray[Any], is_edited: NDArray[np.bool_]) -> None:
        cupy = sys.modules["cupy"]
        self.source[(*index, ...)][cupy.asarray(is_edited)] = cupy.asarray(values[is_edited])


class NumPyArray(Array):
    def __init__(self, source: NDArray[Any]) -> None:
        super().__init__(np.asarray(source))
        self.is_lazy = False
        self.read_only = "" if source.flags.writeable else "the array is not writeable"
        if isinstance(source, np.ma.MaskedArray):
            self.source, self.read_only = source, "it is a masked array; show its .data to edit that"

    def write(self, index: Index, values: NDArray[Any], is_edited: NDArray[np.bool_]) -> None:
        np.copyto(self.source[(*index, ...)], values, where=is_edited)


class TorchArray(Array):
    """A dtype that NumPy lacks passes through it as integers of the same size."""

    def __init__(self, source: Any) -> None:
        self._torch = torch = sys.modules["torch"]
        if source.layout != torch.strided or source.is_meta or source.is_quantized or source.is_nested:
            raise TypeError("it is sparse, quantised, nested or without values; make a plain tensor of it")
        name = str(source.dtype).removeprefix("torch.")
        integers = {1: torch.uint8, 2: torch.int16, 4: torch.int32}
        self._carrier = source.dtype if name in _NUMPY_NAMES else integers[source.element_size()]
        super().__init__(source.detach(), str(self._carrier).removeprefix("torch."))
        self.dtype_name = "" if self._carrier == source.dtype else name
        self.kind = f"torch.Tensor on {source.device}"
        self.is_lazy = False

    def is_on_gpu(self) -> bool:
        is_plain = not (self.source.is_conj() or self.source.is_neg())
        return bool(self.source.is_cuda and self._torch.version.cuda is not None and is_plain)

    def on_gpu(self) -> tuple[int, list[int] | None]:
        return self.source.data_ptr(), [stride * self.dtype.itemsize for stride in self.source.stride()]

    def _slice(self, index: Index) -> Any:
        return self.source[index].resolve_conj().resolve_neg().view(self._carrier).cpu().numpy()

    def write(self, index: Index, values: NDArray[Any], is_edited: NDArray[np.bool_]) -> None:
        torch = self._torch
        # Only there may a tensor that was made in that mode be changed.
        with torch.inference_mode(self.source.is_inference()):
            target = self.source[index]
            # PyTorch assigns through a mask for few dtypes.
            if not (target.is_complex() and self.dtype.itemsize > 4) and not target.is_neg():
                target = target.view(getattr(torch, f"int{8 * self.dtype.itemsize}"))
            edited = torch.from_numpy(values[is_edited].view(np.uint8)).view(target.dtype)
            target[torch.from_numpy(is_edited.copy()).to(target.device)] = edited.to(target.device)


def _from_jax(source: Any) -> Array:
    devices = source.devices()
    # JAX would compile each slice anew, and NumPy can share this memory.
    is_in_host_memory = len(devices) == 1 and next(iter(devices)).platform == "cpu"
    array = NumPyArray(np.asarray(source)) if is_in_host_memory else Array(source)
    array.kind, array.is_lazy, array.read_only = "jax.Array", False, "a JAX array cannot be changed"
    return array


def _from_xarray(source: Any) -> Array:
    # Asking for the data of a variable that is still in its file would load all of it.
    is_at_hand = source.chunks is not None or getattr(getattr(source, "variable", source), "_in_memory", False)
    array = adapt(source.data) if is_at_hand else Array(getattr(source, "variable", source))
    if not is_at_hand:
        array.read_only = "it is still in its file; load() it first"
    for name in source.dims:
        axis = Axis(str(name))
        if name in getattr(source, "indexes", ()):
            labels = source[name].values
            axis.coordinates = NumPyArray(labels.astype(str) if labels.dtype.hasobject else labels)
            axis.units = str(source[name].attrs.get("units", ""))
        array.axes.append(axis)
    return array


def _is_on_local_disk(zarr_array: Any) -> bool:
    return type(zarr_array.store).__name__ in ("LocalStore", "MemoryStore", "DirectoryStore", "KVStore")


def adapt(source: Any) -> Array:
    """Raises an exception that says why not."""
    library = library_of(source)
    if isinstance(source, np.ndarray):
        return NumPyArray(source)
    if library == "torch":
        return TorchArray(source)
    if library in ("jax", "jaxlib"):
        return _from_jax(source)
    if library == "dask" and hasattr(source, "blocks"):
        return DaskArray(source)
    if library == "cupy":
        return CuPyArray(source)
    if library == "xarray":
        return _from_xarray(source)
    if library in ("pandas", "numpy") or not all(hasattr(source, name) for name in ("shape", "dtype", "__getitem__")):
        copy = NumPyArray(np.asarray(source))
        copy.read_only = f"it is a copy of a {type(source).__name__}"
        return copy
    array = Array(source)
    if library == "h5py":
        array.is_lazy = False
        array.chunks = source.chunks if source.compression else None
        array.read_only = "its file is open for reading only" if source.file.mode == "r" else ""
    elif library == "zarr":
        array.is_lazy = not _is_on_local_disk(source)
        array.read_only = "its store is open for reading only" if source.read_only else ""
    elif library == "dask":
        array.read_only = "a Dask array is a recipe, and has no values to change"
    return array
