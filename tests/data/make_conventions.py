"""Writes the fixtures in conventions/ with netCDF4, xarray and h5py, which also stands in for MATLAB."""

from pathlib import Path
from typing import Any

import h5py
import netCDF4
import numpy as np
import xarray
import zarr

FOLDER = Path(__file__).parent / "conventions"


def matlab_variable(group: h5py.Group, name: str, values: Any, matlab_class: str) -> h5py.Dataset:
    dataset = group.create_dataset(name, data=np.asarray(values).T)
    dataset.attrs["MATLAB_class"] = np.bytes_(matlab_class)
    return dataset


def utf16(*rows: str) -> np.ndarray:
    return np.array([np.frombuffer(row.encode("utf-16-le"), "<u2") for row in rows])


def matlab_sparse(group: h5py.Group, matlab_class: str, rows: int, **parts: np.ndarray) -> None:
    group.attrs.update(MATLAB_class=np.bytes_(matlab_class), MATLAB_sparse=np.uint64(rows))
    group.update(parts)


def write_matlab(path: Path) -> None:
    with h5py.File(path, "w", userblock_size=512, libver=("v108", "v108")) as file:
        matlab_variable(file, "matrix", [[1.0, 2, 3], [4, 5, 6]], "double")
        matlab_variable(file, "word", utf16("a😀"), "char")
        matlab_variable(file, "rows", utf16("abc", "def"), "char")
        matlab_variable(file, "flags", np.array([[1, 0]], "u1"), "logical")
        matlab_variable(file, "wave", np.array([[(1, -2)]], [("real", "f4"), ("imag", "f4")]), "single")
        matlab_variable(file, "nothing", np.array([0, 3], "u8"), "int16").attrs["MATLAB_empty"] = np.uint8(1)
        held = matlab_variable(file, "#refs#/a", utf16("in"), "char")
        matlab_variable(file, "cell", np.array([[held.ref, held.ref]], h5py.ref_dtype), "cell")
        starts, rows = np.array([0, 1, 1, 2], "u8"), np.array([1, 0], "u8")
        matlab_sparse(file.create_group("sparse"), "double", 2, jc=starts, ir=rows, data=np.array([5.0, 7]))
        matlab_sparse(file.create_group("zeros"), "logical", 1, jc=np.zeros(3, "u8"))
    with path.open("r+b") as raw:
        raw.write(b"MATLAB 7.3 MAT-file")


def write_netcdf(path: Path) -> None:
    with netCDF4.Dataset(path, "w") as file:

        def add(name: str, values: np.ndarray, dimensions: list[str], fill: int | None = None, **keys: Any) -> None:
            variable = file.createVariable(name, values.dtype, dimensions, fill_value=fill)
            variable[...] = values
            variable.setncatts(keys)

        for name, size in {"time": 2, "level": 3, "x": 3}.items():
            file.createDimension(name, size)
        add("time", np.array([0, 60], "i4"), ["time"], units="days since 2000-01-01")
        add("level", np.array([1, 2, 4], "f4"), ["level"], units="m")
        heat = np.array([[0, 2, -99], [4, 600, 6]], "i2")
        packing = {"scale_factor": np.float32(0.5), "add_offset": np.float32(10)}
        add("heat", heat, ["time", "level"], -99, valid_range=np.array([-500, 500], "i2"), **packing)
        add("cloud", np.array([1, -56, -1], "i1"), ["level"], -1, _Unsigned="true")
        add("large", np.array([2 - 2**63, 3 - 2**63, 1]), ["level"], 2 - 2**63)
        add("station", np.array(["ab", "cde"], "S3").view("S1").reshape(2, 3), ["time", "x"])
        add("x", np.array([8, 9], "i1"), ["time"])


def write_zarr(path: Path, version: int) -> None:
    times = np.array(["2000-01-01", "2000-01-03"], "M8[ns]")
    dataset = xarray.Dataset({"rain": ("time", np.array([1.5, np.nan], "f4"))}, {"time": times})
    with zarr.storage.ZipStore(path, mode="w") as store:
        dataset.to_zarr(store, zarr_format=version, consolidated=False, encoding={"rain": {"_FillValue": -999.9}})


def nexus_group(parent: h5py.Group, name: str, nx_class: str, **keys: Any) -> h5py.Group:
    group = parent.create_group(name)
    group.attrs.update(NX_class=np.bytes_(nx_class), **keys)
    return group


def write_nexus(path: Path, old_path: Path) -> None:
    with h5py.File(path, "w", libver=("v108", "v108")) as file:
        file.attrs["default"] = "second"
        nexus_group(file, "first", "NXentry")
        entry = nexus_group(file, "second", "NXentry", default="data")
        data = nexus_group(entry, "data", "NXdata", signal="counts", axes=[".", "energy"], energy_indices=1)
        data.update(counts=np.zeros((2, 3), "i4"), energy=[0.0, 1, 3, 7])
        data["energy"].attrs["units"] = "eV"
    with h5py.File(old_path, "w", libver=("v108", "v108")) as file:
        data = nexus_group(nexus_group(file, "entry", "NXentry"), "data", "NXdata")
        data.update(counts=np.zeros((2, 3), "i4"), x=np.arange(3), y=np.arange(2))
        data["counts"].attrs.update(signal=1, axes=np.bytes_("y:x"))


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    write_matlab(FOLDER / "variables.mat")
    write_netcdf(FOLDER / "weather.nc")
    write_zarr(FOLDER / "weather2.zip", 2)
    write_zarr(FOLDER / "weather3.zip", 3)
    write_nexus(FOLDER / "scan.nxs", FOLDER / "old.nxs")
