"""What a window asks about the arrays."""

import math
import socket
import tempfile
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _cuda, _dask, _wire
from ._arrays import Array, Index
from ._contents import Contents

Reply = tuple[_wire.Message, NDArray[Any] | None]


def _index_in(request: _wire.Message, array: Array) -> Index:
    index = []
    for start, count, step, size in zip(request["start"], request["count"], request["step"], array.shape, strict=True):
        if not (count > 0 and step > 0 and 0 <= start <= start + (count - 1) * step < size):
            raise IndexError(f"the region lies outside the shape {array.shape}")
        index.append(slice(start, start + (count - 1) * step + 1, step))
    return tuple(index)


class Conversation:
    """One connection. Its writes wait for its `commit`, so a save that is broken off changes nothing."""

    def __init__(self, connection: socket.socket, contents_of: Callable[[object], Contents]) -> None:
        self._connection = connection
        self._contents_of = contents_of
        self._writes: list[tuple[Array, Index, tuple[int, ...]]] = []
        self._spool = tempfile.SpooledTemporaryFile(16 << 20)  # noqa: SIM115

    def __enter__(self) -> "Conversation":
        return self

    def __exit__(self, *_: object) -> None:
        self._spool.close()

    def answer(self, request: _wire.Message, payload: bytearray) -> None:
        """Raises OSError only if the connection fails. What the user's array raises goes to the window."""
        for message, values in self._guarded_replies(request, payload):
            _wire.send(self._connection, message, values)

    def _guarded_replies(self, request: _wire.Message, payload: bytearray) -> Iterator[Reply]:
        try:
            yield from self._replies(request, payload)
        except GeneratorExit:
            raise
        except BaseException as error:
            yield {"error": f"{type(error).__name__}: {error}"[:2000]}, None

    def _replies(self, request: _wire.Message, payload: bytearray) -> Iterator[Reply]:
        kind = request.get("request")
        if kind == "commit":
            self._commit()
            yield {}, None
            return
        array = self._contents_of(request["generation"]).arrays[request["tensor"]]
        if kind == "read":
            yield {}, array.read(_index_in(request, array))
        elif kind == "share":
            yield _cuda.share(*array.on_gpu()), None
        elif kind == "summarize":
            for summary in _dask.summaries(array.source[_index_in(request, array)], request):
                yield {"summary": summary}, None
            yield {}, None
        elif kind == "write":
            self._stage(array, _index_in(request, array), tuple(request["count"]), payload)
            yield {}, None
        else:
            raise ValueError(f"this version does not know the request {kind!r}")

    def _stage(self, array: Array, index: Index, shape: tuple[int, ...], payload: bytearray) -> None:
        if array.read_only:
            raise PermissionError(array.read_only)
        if len(payload) != math.prod(shape) * (array.dtype.itemsize + 1):
            raise ValueError("the values do not fit their region")
        self._spool.write(payload)
        self._writes.append((array, index, shape))

    def _commit(self) -> None:
        writes, self._writes = self._writes, []
        self._spool.seek(0)
        try:
            for array, index, shape in writes:
                count = math.prod(shape)
                values = np.frombuffer(bytearray(self._spool.read(count * array.dtype.itemsize)), array.dtype)
                is_edited = np.frombuffer(self._spool.read(count), np.bool_)
                array.write(index, values.reshape(shape), is_edited.reshape(shape))
        finally:
            self._spool.seek(0)
            self._spool.truncate()
