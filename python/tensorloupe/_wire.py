"""Messages: four bytes of length, a JSON object, and as many raw bytes as that announces. See docs/python.md."""

import json
import socket
from typing import Any

import numpy as np
from numpy.typing import NDArray

VERSION = 1
Message = dict[str, Any]

_MOST_JSON_BYTES = 1 << 20
_MOST_RAW_BYTES = 1 << 28


def _receive_exactly(connection: socket.socket, count: int) -> bytearray:
    data = bytearray(count)
    rest = memoryview(data)
    while rest:
        received = connection.recv_into(rest)
        if received == 0:
            raise ConnectionError("the window has gone")
        rest = rest[received:]
    return data


def receive(connection: socket.socket) -> tuple[Message, bytearray]:
    """Raises ConnectionError at the end of the connection, and for what is no message."""
    length = int.from_bytes(_receive_exactly(connection, 4), "little")
    try:
        message = json.loads(_receive_exactly(connection, length)) if length <= _MOST_JSON_BYTES else None
    except (ValueError, RecursionError):
        message = None
    count = message.get("bytes", 0) if isinstance(message, dict) else None
    if message is None or not isinstance(count, int) or not 0 <= count <= _MOST_RAW_BYTES:
        raise ConnectionError("that is no message")
    return message, _receive_exactly(connection, count)


def send(connection: socket.socket, message: Message, values: NDArray[Any] | None = None) -> None:
    """`values` are contiguous."""
    text = json.dumps({**message, "version": VERSION, "bytes": 0 if values is None else values.nbytes}).encode()
    connection.sendall(len(text).to_bytes(4, "little") + text)
    if values is not None and values.nbytes > 0:
        connection.sendall(values.reshape(-1).view(np.uint8).data)
