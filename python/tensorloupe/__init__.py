"""Show the arrays of a running program in Tensorloupe's window, which asks for just the regions on its screen."""

from typing import Literal

from ._handle import Handle
from ._server import Server

__all__ = ["Handle", "compare", "show"]
__version__ = "0.1.0"


def show(
    x: object,
    name: str = "x",
    *,
    editable: bool = False,
    view: str | None = None,
    mode: Literal["values", "heatmap", "image", "lines", "tiles"] | None = None,
) -> Handle:
    """Opens a tab on `x`, in the running window or a new one, and returns at once.

    `x` is anything with `shape`, `dtype` and slicing, a mapping of such things, or a PyTorch module. It is never
    changed unless it is `editable`, and then only by Ctrl+S. `view` is an expression such as "x[3].T".

    Raises TypeError if `x` holds no array, and FileNotFoundError if the program is not installed.
    """
    flags = [f"--{flag}={value}" for flag, value in (("view", view), ("mode", mode)) if value is not None]
    return Handle([Server(x, name, editable)], flags)


def compare(a: object, b: object, names: tuple[str, str] = ("a", "b")) -> Handle:
    """Opens the comparison of two arrays, or of two mappings by their names, and returns at once."""
    return Handle([Server(a, names[0]), Server(b, names[1])], ["--compare"])
