"""A tab as the program that opened it sees it."""

import atexit
import concurrent.futures.thread  # noqa: F401  Its exit hook must be older than ours, and so run later.
import sys
import threading
import time
import weakref
from collections.abc import Sequence

from ._program import open_in_window
from ._server import Server


class Handle:
    """The tab that `show` or `compare` has opened. It stays open if the handle is dropped."""

    def __init__(self, servers: Sequence[Server], flags: Sequence[str]) -> None:
        self._servers = servers
        self._failure: str | None = None
        try:
            addresses = [server.listen(self) for server in servers]
            open_in_window([*flags, *addresses], lambda: all(server.was_reached for server in servers), self._fail)
        except BaseException:
            self.close()
            raise
        _handles.add(self)

    @property
    def closed(self) -> bool:
        """Whether the tab is gone, or never came."""
        return all(server.ended.is_set() for server in self._servers)

    def update(self, *x: object) -> None:
        """Shows new values, and keeps the view. A comparison takes two. It returns at once, also on a closed tab.

        Call it as well after changing the array in place, since the window keeps what it has read.
        """
        if len(x) != len(self._servers):
            raise TypeError(f"this tab shows {len(self._servers)} values, and update() got {len(x)}")
        for server, value in zip(self._servers, x, strict=True):
            server.update(value)

    def wait(self, timeout: float | None = None) -> bool:
        """Blocks until the tab closes, and returns whether it has. Raises RuntimeError if the window did not start."""
        start = time.monotonic()
        for server in self._servers:
            server.ended.wait(None if timeout is None else max(timeout - (time.monotonic() - start), 0))
        if self._failure is not None:
            raise RuntimeError(self._failure)
        return self.closed

    def close(self) -> None:
        """Closes the tab, and lets go of the arrays."""
        for server in self._servers:
            server.close()

    def __repr__(self) -> str:
        return f"<Tensorloupe tab of {self._title()}, {'closed' if self.closed else 'open'}>"

    def _title(self) -> str:
        return " and ".join(repr(server.name) for server in self._servers)

    def _fail(self, reason: str) -> None:
        if self.closed:
            return
        self._failure = f"{self._title()} cannot be shown: {reason}"
        print(f"tensorloupe: {self._failure}", file=sys.stderr)
        self.close()


# A server holds its handle for as long as it serves.
_handles: weakref.WeakSet[Handle] = weakref.WeakSet()


def _user_chose_to_leave() -> bool:
    at_prompt = hasattr(sys, "ps1") or "ipykernel" in sys.modules
    return at_prompt or isinstance(getattr(sys, "last_value", None), KeyboardInterrupt)


def _wait_for_tabs() -> None:
    try:
        for handle in [] if _user_chose_to_leave() else list(_handles):
            if handle.closed:
                continue
            note = f"tensorloupe: the script has ended, and waits for the tab of {handle._title()} to close"
            print(note + " (Ctrl+C ends it now)", file=sys.stderr, flush=True)
            for server in handle._servers:
                server.ended.wait()
    except KeyboardInterrupt:
        pass


# By the time of `atexit`, the thread pools that Dask and Zarr read with take no more work.
try:
    threading._register_atexit(_wait_for_tabs)  # type: ignore[attr-defined]
except (AttributeError, RuntimeError):
    atexit.register(_wait_for_tabs)
