"""Writes the fixtures in npy/ with NumPy and ml_dtypes."""

from pathlib import Path

import ml_dtypes
import numpy as np

FOLDER = Path(__file__).parent / "npy"


def records() -> np.ndarray:
    """Nested, with subarrays, gaps, a title, and both byte orders."""
    point = np.dtype([("x", ">i2"), ("y", "<f4")])
    dtype = np.dtype(
        {
            "names": ["id", "größe", "points", "label", "when", "z"],
            "formats": [">u4", ("<f8", (2,)), (point, (2,)), ">U3", ">M8[s]", ">c8"],
            "offsets": [0, 8, 24, 36, 48, 56],
            "titles": ["Number", None, None, None, None, None],
            "itemsize": 67,
        }
    )
    values = np.zeros(2, dtype)
    values[0] = (1, [0.5, 1.5], [(2, 2.5), (-3, 3.5)], "aé数", "2024-02-29T12:30:00", 1 + 2j)
    values[1] = (258, [-1, -2], [(4, 0), (5, 1)], "b", "NaT", -1j)
    return values


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    np.save(FOLDER / "records.npy", records())
    np.save(FOLDER / "bfloat16.npy", np.array([1.5, -2, 3], ml_dtypes.bfloat16))
    with (FOLDER / "several.npy").open("wb") as file:
        np.save(file, np.arange(3, dtype="u1"))
        np.save(file, np.asfortranarray(np.arange(6, dtype=">i4").reshape(2, 3)))
        np.save(file, np.array([b"ab", b"c\0d"]))
        file.write(b"tail")


if __name__ == "__main__":
    main()
