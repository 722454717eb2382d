"""Statistics where a Dask array's blocks are. Each block gives a few numbers, which the window adds up."""

import itertools
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ._dask_blocks import client_of_cluster
from ._values import converter_to
from ._wire import Message

# Between two rounds the window hears of the progress, and can cancel.
_BLOCKS_PER_THREAD_AND_ROUND = 4


def _summarizer(dtype: np.dtype[Any], strides: list[int], centre: float, scale: float) -> Callable[[Any, int], Message]:
    """A local function travels to the workers whole, so they need NumPy but not this package."""
    converted = converter_to(dtype)

    def summarize(block: Any, first_place: int) -> Message:
        block = converted(block)
        # An element's place is its number in the window's view. Turned this way, places ascend.
        order = sorted(range(block.ndim), key=lambda axis: -abs(strides[axis]))
        flipped = [axis for axis in order if strides[axis] < 0]
        first_place += sum((block.shape[axis] - 1) * strides[axis] for axis in flipped)
        turned = np.flip(block, flipped).transpose(order) if block.ndim > 0 else block
        values = turned.ravel()

        def place_of(position: Any) -> int:
            index = np.unravel_index(position, turned.shape) if block.ndim > 0 else ()
            return first_place + sum(int(i) * abs(strides[axis]) for i, axis in zip(index, order, strict=True))

        summary: Message = {"size": values.size}
        if values.dtype.kind == "c":
            values = np.where(np.isnan(values), np.nan, np.abs(values)).astype(values.real.dtype)
        finite = values = values.view(np.uint8) if values.dtype.kind == "b" else values
        if values.dtype.kind == "f" and not np.isfinite(values).all():
            for name, found in (("nan", np.isnan(values)), ("inf", np.isinf(values))):
                if found.any():
                    summary[name] = [int(np.count_nonzero(found)), place_of(found.argmax())]
            finite = values[np.isfinite(values)]
        if finite.size == 0:
            return summary
        lowest, highest = finite.min(), finite.max()
        for name, extreme in (("minimum", lowest), ("maximum", highest)):
            summary[name] = [extreme.item(), place_of((values == extreme).argmax())]
        summary["zeros"] = finite.size - int(np.count_nonzero(finite))

        # Sums of differences lose no digits to a large mean, and the exponent keeps their squares finite.
        exponent = 0
        if values.dtype.kind == "f":
            exponent = int(np.frexp(float(max(-lowest, highest)))[1])
            exponent = exponent if abs(exponent) > 400 else 0
            differences = np.ldexp(finite.astype(np.float64), -exponent)
        else:
            differences = (finite - lowest).view(f"u{finite.itemsize}").astype(np.float64)
        pivot = float(differences.mean())
        differences -= pivot
        summary["moments"] = [finite.size, pivot, float(differences.sum()), float(differences @ differences), exponent]

        is_single = values.itemsize <= 2 or values.dtype == np.float32
        with np.errstate(over="ignore"):
            distances = (
                finite.astype(np.float32) - np.float32(centre) if is_single else (finite - np.float64(centre)) * scale
            )
            bits = distances.astype(np.float32).view(np.uint32)
            summary["has_rounded"] = bool((bits & 0xFFFF).any() or (bits.view(np.float32) != distances).any())
        counts = np.bincount(bits >> 16)
        buckets = np.flatnonzero(counts)
        return {**summary, "buckets": buckets.tolist(), "counts": counts[buckets].tolist()}

    return summarize


def _thread_count() -> int:
    client = client_of_cluster()
    return int(sys.modules["dask.system"].CPU_COUNT if client is None else sum(client.nthreads().values()))


def summaries(array: Any, request: Message) -> Iterator[Message]:
    """They run on the default client, if there is one."""
    dask = sys.modules["dask"]
    strides = request["place_strides"]
    summarize = dask.delayed(
        _summarizer(array.dtype.newbyteorder("="), strides, float(request["centre"]), float(request["scale"])),
        pure=False,
    )
    starts = [[0, *itertools.accumulate(sizes)] for sizes in array.chunks]
    blocks = array.to_delayed()

    def task_of(index: tuple[int, ...]) -> Any:
        place = request["first_place"] + sum(starts[axis][i] * strides[axis] for axis, i in enumerate(index))
        return summarize(blocks[index], place)

    tasks = map(task_of, np.ndindex(*blocks.shape))
    while batch := list(itertools.islice(tasks, _BLOCKS_PER_THREAD_AND_ROUND * max(_thread_count(), 1))):
        yield from dask.compute(*batch)
