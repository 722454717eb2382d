"""Writes the fixtures in npz/ with NumPy, SciPy and zipfile."""

import io
import warnings
import zipfile
from pathlib import Path

import numpy as np
import scipy.sparse

FOLDER = Path(__file__).parent / "npz"
W = np.arange(6, dtype="f4").reshape(2, 3)
B = np.arange(4, dtype=">i2")
MATRIX = np.array([[1, 0, 0, 2, 0, 0], [0, 3, 0, 0, 0, 0], [0, 0, 0, 0, 0, 4], [5, 0, 6, 0, 0, 0]], "i2")


class Pipe(io.BytesIO):
    """It cannot seek, so each member gets a data descriptor."""

    def seek(self, *_: int) -> int:
        raise OSError


def npy_bytes(values: np.ndarray) -> bytes:
    file = io.BytesIO()
    np.save(file, values)
    return file.getvalue()


def awkward() -> bytes:
    """With prepended data, a comment, a duplicate, a folder, other files and another method."""
    file = io.BytesIO()
    members = [
        ("w.npy", npy_bytes(B), zipfile.ZIP_STORED),
        ("layer/", b"", zipfile.ZIP_STORED),
        ("layer/größe.npy", npy_bytes(B), zipfile.ZIP_DEFLATED),
        ("notes.txt", b"some text", zipfile.ZIP_DEFLATED),
        ("blob", b"\0\1\xff", zipfile.ZIP_STORED),
        ("packed.npy", npy_bytes(W), zipfile.ZIP_BZIP2),
        ("cut.npy", npy_bytes(W)[:-1], zipfile.ZIP_STORED),
        ("w.npy", npy_bytes(W), zipfile.ZIP_STORED),
    ]
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(file, "w") as archive:
        archive.comment = b"a comment"
        for name, content, method in members:
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return b"#!/bin/false\n" + file.getvalue()


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    np.savez(FOLDER / "stored.npz", w=W, b=B)
    np.savez_compressed(FOLDER / "deflated.npz", w=W, b=B)
    pipe = Pipe()
    np.savez(pipe, w=W, b=B)
    (FOLDER / "streamed.npz").write_bytes(pipe.getvalue())
    (FOLDER / "awkward.npz").write_bytes(awkward())
    for layout in ("csr", "csc", "coo", "dia"):
        scipy.sparse.save_npz(FOLDER / f"{layout}.npz", scipy.sparse.coo_array(MATRIX).asformat(layout))
    scipy.sparse.save_npz(FOLDER / "bsr.npz", scipy.sparse.bsr_array(MATRIX, blocksize=(2, 3)))
    scipy.sparse.save_npz(FOLDER / "coo3.npz", scipy.sparse.coo_array(MATRIX.reshape(2, 2, 6)))
    scipy.sparse.save_npz(FOLDER / "csr1.npz", scipy.sparse.csr_array(MATRIX.ravel()))


if __name__ == "__main__":
    main()
