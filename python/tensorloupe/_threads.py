"""The package's threads."""

import threading
from collections.abc import Callable


def start_thread(work: Callable[[], None]) -> None:
    """It keeps no program from ending, and runs on while a debugger holds the others at a breakpoint."""
    thread = threading.Thread(target=work, name="tensorloupe", daemon=True)
    # What PyCharm's and VS Code's debuggers look for.
    vars(thread).update(pydev_do_not_trace=True, is_pydev_daemon_thread=True)
    thread.start()
