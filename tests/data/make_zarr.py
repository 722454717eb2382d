"""Writes the fixtures in zarr/ with zarr-python and TensorStore, and those in codecs/ with hdf5plugin.

Each store is zipped, to keep the number of files low. The tests also unpack it.
"""

import tempfile
import warnings
import zipfile
from pathlib import Path
from typing import Any

import h5py
import hdf5plugin
import numcodecs
import numpy as np
import tensorstore
import zarr
from zarr import codecs
from zarr.codecs import numcodecs as wrapped

FOLDER = Path(__file__).parent
SHAPE = (2, 3, 5)
RAMP = np.arange(30).reshape(SHAPE)
RECORD = np.dtype([("n", "<i2"), ("x", ">f4"), ("s", "S2")])


def ramp(group: Any, name: str, dtype: str = "i4", **options: Any) -> None:
    """0 to 29, in two chunks unless the options say otherwise."""
    group.create_array(name, shape=SHAPE, dtype=dtype, **{"chunks": (2, 3, 4), **options})[...] = RAMP


def half_written(group: Any, name: str, dtype: Any, first: Any, fill: Any, **options: Any) -> None:
    array = group.create_array(f"types/{name}", shape=(2,), chunks=(1,), dtype=dtype, fill_value=fill, **options)
    array[:1] = np.array([first], array.dtype)


def common_types(group: Any) -> None:
    half_written(group, "u8", "u8", 1, 2**64 - 1)
    half_written(group, "f2", "f2", 1.5, -np.inf)
    half_written(group, "c8", ">c8", 1 + 2j, complex(np.nan, 1))
    half_written(group, "time", "M8[10s]", 1, np.datetime64("NaT"))
    half_written(group, "S3", "S3", b"a", b"xy")
    half_written(group, "U3", ">U3", "数", "é")
    half_written(group, "str", str, "größe", "?")
    half_written(group, "record", RECORD, (1, 2.5, b"a"), (-1, 0.5, b"z"))


def small_type(folder: Path, driver: str, dtype: str) -> None:
    spec = {"driver": driver, "kvstore": f"file://{folder}/types/{dtype}"}
    array = tensorstore.open(spec, create=True, shape=[2], dtype=dtype).result()
    array[...] = np.array([-2, 3]).astype(array.dtype.numpy_dtype)


def version_2(folder: Path) -> None:
    group = zarr.open_group(folder, mode="w", zarr_format=2, attributes={"title": "Größe"})
    for codec in (
        numcodecs.Zlib(),
        numcodecs.GZip(),
        numcodecs.LZ4(),
        numcodecs.BZ2(),
        numcodecs.LZMA(),
        numcodecs.Blosc(),
    ):
        ramp(group, f"ramps/{codec.codec_id}", compressors=codec)
    sums = [numcodecs.CRC32(), numcodecs.Adler32(), numcodecs.Fletcher32(), numcodecs.CRC32C()]
    ramp(group, "ramps/checksums", filters=sums, compressors=None)
    ramp(group, "ramps/fortran", ">i4", order="F", chunk_key_encoding={"name": "v2", "separator": "/"})
    ramp(group, "ramps/delta", filters=[numcodecs.Delta("i4", "i2"), numcodecs.Shuffle(2)])
    ramp(group, "ramps/astype", filters=[numcodecs.AsType(">i2", "i4")])
    ramp(group, "lossy/scaled", "f4", filters=[numcodecs.FixedScaleOffset(1, 4, "f4", "i1")])
    ramp(group, "lossy/quantized", "f4", filters=[numcodecs.Quantize(1, "f4", "f2")])
    half_written(group, "bits", "?", True, False, filters=[numcodecs.PackBits()])
    common_types(group)
    zarr.consolidate_metadata(folder)
    small_type(folder, "zarr", "bfloat16")


def version_3(folder: Path) -> None:
    attributes = {"missing": float("nan"), "id": 2**63 + 1, "grid": [[1, 2], [3, 4.5]], "more": {"a": [1, None]}}
    group = zarr.open_group(folder, mode="w", attributes=attributes)
    ramp(group, "ramps/zstd", dimension_names=["t", None, "x"])
    ramp(
        group,
        "ramps/cycled",
        filters=[codecs.TransposeCodec(order=(1, 2, 0))],
        serializer=codecs.BytesCodec(endian="big"),
        compressors=[codecs.BloscCodec(), codecs.Crc32cCodec()],
        chunk_key_encoding={"name": "default", "separator": "."},
    )
    ramp(group, "ramps/delta", filters=[wrapped.Delta(dtype="i4", astype="i2")], compressors=[wrapped.Zlib()])
    ramp(group, "ramps/shards", chunks=(1, 2, 2), shards=(2, 4, 4))
    ramp(group, "ramps/first", chunks=(1, 3, 2), shards={"shape": (2, 3, 6), "index_location": "start"})
    inner = codecs.ShardingCodec(chunk_shape=(1, 3, 1))
    ramp(group, "ramps/nested", serializer=codecs.ShardingCodec(chunk_shape=(2, 3, 2), codecs=[inner]))
    group.create_array("x", data=np.arange(5) / 2, dimension_names=["x"], attributes={"units": "m"})
    common_types(group)
    zarr.consolidate_metadata(folder)
    for dtype in ("float8_e4m3fn", "int4"):
        small_type(folder, "zarr3", dtype)


def hdf5_filters() -> None:
    options = {
        "lzf": {"compression": "lzf"},
        "szip": {"compression": "szip"},
        "bzip2": hdf5plugin.BZip2(),
        "blosc": hdf5plugin.Blosc(),
        "lz4": hdf5plugin.LZ4(nbytes=300),
        "zstd": hdf5plugin.Zstd(),
        "bitshuffle": hdf5plugin.Bitshuffle(cname="none"),
        "bitshuffle_lz4": hdf5plugin.Bitshuffle(),
        "bitshuffle_zstd": hdf5plugin.Bitshuffle(128, "zstd"),
    }
    with h5py.File(FOLDER / "codecs/filters.h5", "w") as file:
        for name, option in options.items():
            file.create_dataset(name, data=np.arange(403, dtype="u2") // 20 * 257, chunks=(403,), **option)


def main() -> None:
    warnings.simplefilter("ignore")
    for name in ("zarr", "codecs"):
        (FOLDER / name).mkdir(exist_ok=True)
    for name, write in (("v2", version_2), ("v3", version_3)):
        with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(FOLDER / f"zarr/{name}.zip", "w") as archive:
            write(Path(scratch))
            for path in sorted(Path(scratch).rglob("*")):
                if path.is_file():
                    member = zipfile.ZipInfo(path.relative_to(scratch).as_posix())
                    archive.writestr(member, path.read_bytes(), zipfile.ZIP_DEFLATED)
    hdf5_filters()


if __name__ == "__main__":
    main()
