"""From what slicing gives to the values that the window expects."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray


def converter_to(dtype: np.dtype[Any]) -> Callable[[Any], NDArray[Any]]:
    """A local function travels to Dask's workers whole, so they need NumPy but not this package."""

    def converted(part: Any) -> NDArray[Any]:
        if type(part).__module__.startswith("cupy"):
            part = part.get()
        elif hasattr(part, "todense"):
            part = part.todense()
        elif isinstance(part, np.ma.MaskedArray) and part.dtype.kind in "fc":
            part = np.where(part.mask, part.dtype.type(np.nan), part.data)
        given = np.asarray(part)
        values = np.asarray(given, dtype, order="C")
        if (
            not np.can_cast(given.dtype, dtype)
            and not ((values == given) | ((values != values) & (given != given))).all()
        ):
            raise TypeError(f"its dtype says {dtype}, but slicing gives {given.dtype} values that do not fit that")
        return values

    return converted
