"""Writes the fuzzers' seeds for what the formats' own fixtures do not reach. Run it after the other generators."""

import io
import json
import struct
import zipfile
from pathlib import Path
from unittest import mock

DATA = Path(__file__).parent
Files = dict[str, bytes]


def as_json(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def write_folder(name: str, files: Files) -> None:
    packed = b"".join(b"\n==> " + path.encode() + b"\n" + content for path, content in files.items())
    (DATA / "seeds" / f"{name}.folder").write_bytes(packed)


def zipped(files: Files) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in files.items():
            archive.writestr(zipfile.ZipInfo(path), content)
    return buffer.getvalue()


def group(path: str, **attributes: object) -> Files:
    return {f"{path}.zgroup": as_json({"zarr_format": 2}), f"{path}.zattrs": as_json(attributes)}


def array(path: str, shape: list[int], values: list[int], dtype: object = "<u2", **attributes: object) -> Files:
    nothing = dict.fromkeys(["fill_value", "filters", "compressor"])
    metadata = {"zarr_format": 2, "shape": shape, "chunks": shape, "dtype": dtype, "order": "C", **nothing}
    return {
        f"{path}/.zarray": as_json(metadata),
        f"{path}/.zattrs": as_json(attributes),
        f"{path}/{'.'.join('0' * len(shape))}": struct.pack(f"<{len(values)}H", *values),
    }


def write_conventions() -> None:
    """The conventions of HDF5 files, laid over Zarr, since the HDF5 library is not fuzzed."""
    parts = [["real", "<u2"], ["imag", "<u2"]]
    variables = {
        "text": array("s", [2, 2], [0xD83D, 66, 0xDE00, 67], MATLAB_class="char")
        | array("e", [2], [0, 3], MATLAB_class="single", MATLAB_empty=1),
        "numbers": array("b", [1, 2], [0, 1], MATLAB_class="logical")
        | array("c", [2, 1], [1, 2, 3, 4], parts, MATLAB_class="double"),
        "sparse": group("m/", MATLAB_class="double", MATLAB_sparse=3)
        | array("m/jc", [3], [0, 1, 2])
        | array("m/ir", [2], [2, 0])
        | array("m/data", [2], [5, 6]),
    }
    for name, files in variables.items():
        write_folder(f"matlab-{name}", {"MATLAB": b"MATLAB "} | group("") | files)
    plot = group("d/", NX_class="NXdata", signal="y", axes=["x"], x_indices=0)
    write_folder("nexus", group("", default="d") | plot | array("d/y", [2], [1, 2]) | array("d/x", [3], [0, 1, 2]))


def write_sets_of_files() -> None:
    def shard(name: str) -> bytes:
        header = as_json({name: {"dtype": "U8", "shape": [2], "data_offsets": [0, 2]}})
        return struct.pack("<Q", len(header)) + header + b"ab"

    places = {"w": "a.safetensors", "b.v": "b.safetensors"}
    index = {"model.safetensors.index.json": as_json({"metadata": {"total_size": 4}, "weight_map": places})}
    write_folder("model", index | {file: shard(name) for name, file in places.items()})
    parts = sorted(DATA.glob("gguf/split-*"))
    write_folder("split", {part.name.replace("split", "main"): part.read_bytes() for part in parts})
    model, values = ((DATA / "onnx" / f"external.{ending}").read_bytes() for ending in ("onnx", "data"))
    write_folder("external", {"main.onnx": model, "external.data": values})


if __name__ == "__main__":
    write_conventions()
    write_sets_of_files()
    with mock.patch("zipfile.ZIP64_LIMIT", 1):
        member = (DATA / "npy/bfloat16.npy").read_bytes()
        (DATA / "seeds/zip64.zip").write_bytes(zipped({"a.npy": member, "b.npy": member}))
