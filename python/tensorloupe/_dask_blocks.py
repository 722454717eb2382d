"""Regions of a Dask array. The window asks for many in each block, which should be computed once for them all."""

import bisect
import itertools
import math
import sys
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._values import converter_to

_MOST_BYTES_HERE = 32 << 20
_MOST_BYTES_ON_CLUSTER = 1 << 30


def client_of_cluster() -> Any:
    """None without one."""
    try:
        return sys.modules["distributed"].default_client()
    except (KeyError, ValueError):
        return None


def _spans(wanted: slice, starts: list[int]) -> Iterator[tuple[int, slice, slice]]:
    """Each block that holds wanted elements along an axis, with their places in it and in the region."""
    places = range(wanted.start, wanted.stop, wanted.step)
    done = 0
    while done < len(places):
        block = bisect.bisect_right(starts, places[done]) - 1
        end = bisect.bisect_left(places, starts[block + 1])
        inside = slice(places[done] - starts[block], places[end - 1] - starts[block] + 1, places.step)
        yield block, inside, slice(done, end)
        done = end


class RecentBlocks:
    """They stay where they were computed: on the cluster, if there is one."""

    def __init__(self, array: Any) -> None:
        self._array = array
        self._starts = [[0, *itertools.accumulate(sizes)] for sizes in array.chunks]
        self._lock = threading.Lock()
        self._oldest_first: dict[tuple[int, ...], Any] = {}

    def read(self, index: tuple[slice, ...]) -> NDArray[Any]:
        converted = converter_to(self._array.dtype)
        most_bytes = _MOST_BYTES_HERE if client_of_cluster() is None else _MOST_BYTES_ON_CLUSTER
        room = most_bytes // max(math.prod(self._array.chunksize) * self._array.dtype.itemsize, 1)
        spans = [list(_spans(wanted, starts)) for wanted, starts in zip(index, self._starts, strict=True)]
        if not index or math.prod(map(len, spans)) > room:
            return converted(self._array[index].compute())
        pieces = [tuple(zip(*piece, strict=True)) for piece in itertools.product(*spans)]
        blocks = self._kept([place for place, _, _ in pieces], room)
        parts = sys.modules["dask"].compute(*(blocks[place][inside] for place, inside, _ in pieces))
        values = np.empty([along[-1][2].stop for along in spans], self._array.dtype)
        for (_, _, target), part in zip(pieces, parts, strict=True):
            values[target] = converted(part)
        return values

    def _kept(self, places: list[tuple[int, ...]], room: int) -> dict[tuple[int, ...], Any]:
        with self._lock:
            kept = self._oldest_first
            missing = [place for place in places if place not in kept]
            kept.update(
                zip(missing, sys.modules["dask"].persist(*(self._array.blocks[one] for one in missing)), strict=True)
            )
            blocks = {place: kept.pop(place) for place in places}
            kept.update(blocks)
            for place in list(kept)[:-room]:
                del kept[place]
            return blocks
