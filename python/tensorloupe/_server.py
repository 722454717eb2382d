"""The socket behind one tab, and the windows that are connected to it."""

import atexit
import contextlib
import os
import shutil
import socket
import struct
import sys
import tempfile
import threading
import weakref

from . import _wire
from ._contents import Contents
from ._requests import Conversation
from ._threads import start_thread

# A socket's path has about 100 bytes.
_LONGEST_FOLDER_BYTES = 70


def _is_same_user(connection: socket.socket) -> bool:
    """Elsewhere the socket's folder alone keeps the others out."""
    if sys.platform != "linux":
        return True
    peer = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("3i"))
    return bool(struct.unpack("3i", peer)[1] == os.geteuid())


def _private_folder() -> str:
    for parent in (os.environ.get("XDG_RUNTIME_DIR", ""), tempfile.gettempdir()):
        if os.path.isabs(parent) and len(os.fsencode(parent)) <= _LONGEST_FOLDER_BYTES and "::" not in parent:
            with contextlib.suppress(OSError):
                return tempfile.mkdtemp(prefix="tensorloupe-", dir=parent)
    return tempfile.mkdtemp(prefix="tensorloupe-", dir="/tmp")


class Server:
    """A window opens a session, which holds one generation of the contents, and reads that over other connections."""

    def __init__(self, value: object, name: str, editable: bool = False) -> None:
        if not hasattr(socket, "AF_UNIX"):
            raise NotImplementedError("tensorloupe needs Unix sockets, which Python lacks on this system")
        self.name = name
        self.ended = threading.Event()
        self.was_reached = False
        self._editable = editable
        self._lock = threading.RLock()
        self._newest: Contents | None = Contents(value, 1, editable)
        self._sessions: dict[socket.socket, Contents] = {}
        self._sockets: set[socket.socket] = set()
        self._folder = ""
        self._owner: object = None

    def listen(self, owner: object = None) -> str:
        """Returns the address. It keeps `owner` alive until it ends."""
        self._owner = owner
        self._folder = _private_folder()
        listener = socket.socket(socket.AF_UNIX)
        self._sockets.add(listener)
        _servers.add(self)
        listener.bind(os.path.join(self._folder, "socket"))
        listener.listen(64)
        # macOS does not wake a thread whose listener is shut down.
        listener.settimeout(1)
        start_thread(lambda: self._accept(listener))
        shown = "".join(letter if letter.isprintable() else " " for letter in self.name[:200])
        shown = shown.replace("/", "\N{DIVISION SLASH}").replace("::", ":\N{HAIR SPACE}:").strip(". ")
        return f"python://{self._folder}/{shown or 'x'}"

    def update(self, value: object) -> None:
        contents = Contents(value, 0, self._editable)
        with self._lock:
            if self._newest is None:
                return
            # A session hears of it once, so that its unread messages can never block this thread.
            self._tell([one for one, held in self._sessions.items() if held is self._newest], "updated")
            contents.generation = self._newest.generation + 1
            self._newest = contents

    def close(self) -> None:
        with self._lock:
            self._tell(list(self._sessions), "closed")
            self._newest = self._owner = None
            self._remove_socket()
            # A window may still read GPU memory that a session holds, so the window ends those.
            for one in self._sockets - self._sessions.keys():
                with contextlib.suppress(OSError):
                    one.shutdown(socket.SHUT_RDWR)
        self.ended.set()

    def _remove_socket(self) -> None:
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)

    def _forget_in_child(self) -> None:
        """A forked worker must not keep the connections of its parent alive."""
        for one in self._sockets:
            os.close(one.detach())
        self._lock, self.ended = threading.RLock(), threading.Event()
        self._sockets, self._sessions, self._newest, self._folder = set(), {}, None, ""
        self.ended.set()

    @staticmethod
    def _tell(sessions: list[socket.socket], event: str) -> None:
        for session in sessions:
            with contextlib.suppress(OSError):
                _wire.send(session, {"event": event})

    def _release(self, one: socket.socket) -> None:
        with self._lock:
            self._sockets.discard(one)
            one.close()
            if self._sessions.pop(one, None) is not None and not self._sessions:
                self.close()

    def _accept(self, listener: socket.socket) -> None:
        while not self.ended.is_set():
            try:
                connection, _ = listener.accept()
            except OSError:
                self.ended.wait(0.01)
                continue
            connection.settimeout(None)
            with self._lock:
                self._sockets.add(connection)
            self._serve_on_thread(connection)
        self._release(listener)

    def _serve_on_thread(self, connection: socket.socket) -> None:
        def serve() -> None:
            try:
                with contextlib.suppress(OSError), Conversation(connection, self._contents_of) as conversation:
                    while _is_same_user(connection):
                        self._answer(connection, conversation)
            finally:
                self._release(connection)

        start_thread(serve)

    def _answer(self, connection: socket.socket, conversation: Conversation) -> None:
        request, payload = _wire.receive(connection)
        if request.get("version") != _wire.VERSION:
            mismatch = f"the package speaks version {_wire.VERSION}, and the program {request.get('version')}"
            _wire.send(connection, {"error": mismatch + "; update the older one"})
        elif request.get("request") == "open":
            self._open_session(connection)
        elif request.get("request") == "goodbye":
            self.close()
        else:
            conversation.answer(request, payload)

    def _open_session(self, connection: socket.socket) -> None:
        with self._lock:
            contents = self._newest
        if contents is None:
            raise ConnectionError("it is closed")
        description = contents.describe()
        with self._lock:
            self._sessions[connection] = contents
            self.was_reached = True
            _wire.send(connection, description)
            if contents is not self._newest:
                self._tell([connection], "closed" if self._newest is None else "updated")

    def _contents_of(self, generation: object) -> Contents:
        with self._lock:
            for contents in self._sessions.values():
                if contents.generation == generation:
                    return contents
        raise LookupError("those values have been replaced")


_servers: weakref.WeakSet[Server] = weakref.WeakSet()


def _forget_all_in_child() -> None:
    for server in list(_servers):
        server._forget_in_child()


@atexit.register
def _remove_all_sockets() -> None:
    """Not `close`: a tab stays, and says that its source is gone."""
    for server in list(_servers):
        server._remove_socket()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_all_in_child)
