"""All the arrays in what the user gave, by name."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ._arrays import Array, adapt, library_of
from ._wire import Message

_DEEPEST = 32
_NUMBERS = (bool, int, float, complex, np.generic)


def _members_of(value: Any) -> list[tuple[object, object]] | None:
    """None unless it is a container."""
    if isinstance(value, Mapping):
        return [(key, value.get(key)) for key in list(value)]
    if hasattr(value, "shape"):
        return None
    if callable(getattr(value, "state_dict", None)):
        return _members_of(value.state_dict())
    if library_of(value) == "zarr":
        return [(key, value[key]) for key in sorted(value.keys())]
    if isinstance(value, list | tuple) and not _is_nest_of_numbers(value):
        return list(zip(getattr(value, "_fields", range(len(value))), value, strict=True))
    return None


def _is_nest_of_numbers(value: object) -> bool:
    if isinstance(value, list | tuple):
        return len(value) > 0 and all(map(_is_nest_of_numbers, value))
    return isinstance(value, _NUMBERS)


def _leaves(value: object, name: str, above: tuple[object, ...]) -> Iterator[tuple[str, object]]:
    members = _members_of(value)
    if members is None:
        if hasattr(value, "shape") or hasattr(value, "__array__") or _is_nest_of_numbers(value):
            yield name, value
    # An HDF5 group that links to itself is another object each time, but an equal one.
    elif len(above) < _DEEPEST and not any(
        value is one or (library_of(value) == "h5py" and value == one) for one in above
    ):
        for key, member in members:
            part = str(key).encode(errors="replace").decode().strip("/") or "_"
            yield from _leaves(member, f"{name}/{part}" if name else part, (*above, value))


class Contents:
    """It reads no value. Whatever is no array, such as a string or None, is left out."""

    def __init__(self, value: object, generation: int, editable: bool) -> None:
        self.generation = generation
        self.arrays: list[Array] = []
        self._numbers: dict[str, int | str] = {}
        for name, leaf in _leaves(value, "", ()):
            while name in self._numbers:
                name += "'"
            try:
                array = adapt(leaf)
                array.describe()
            except Exception as error:
                if not name:
                    raise TypeError(f"this {type(value).__name__} cannot be shown: {error}") from error
                self._numbers[name] = str(error)
                continue
            if not editable:
                array.read_only = "it was shown without editable=True"
            self._numbers[name] = self._add(array)
        if not self._numbers:
            raise TypeError(f"this {type(value).__name__} is no array, and holds none")

    def _add(self, array: Array) -> int:
        number = len(self.arrays)
        self.arrays.append(array)
        for axis in array.axes:
            if axis.coordinates is not None:
                axis.coordinates.read_only = "these are coordinates"
                self._add(axis.coordinates)
        return number

    def describe(self) -> Message:
        number_of = {id(array): number for number, array in enumerate(self.arrays)}

        def described(array: Array) -> Message:
            axes = [
                {"name": axis.name, "units": axis.units, "coordinates": number_of.get(id(axis.coordinates))}
                for axis in array.axes
            ]
            return {**array.describe(), "axes": axes}

        names = [{"name": name, "error" if isinstance(n, str) else "tensor": n} for name, n in self._numbers.items()]
        return {"generation": self.generation, "names": names, "tensors": list(map(described, self.arrays))}
