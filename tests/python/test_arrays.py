"""Each library's arrays, as the program reads and changes them. A library that is not installed is skipped."""

import ctypes
import tracemalloc

import numpy as np
import pytest
from tensorloupe import _cuda
from tensorloupe._contents import Contents

X = np.arange(3 * 40 * 50, dtype="f4").reshape(3, 40, 50)
VIEWS = ["x[1, 30:2:-7, ::9]", "x.T[3, 5]", "x.reshape(-1, 8)[::100, 3]", "x[2, 3, 4]"]


def in_h5py(tmp_path):
    return pytest.importorskip("h5py").File(tmp_path / "a.h5", "w").create_dataset("w", data=X, chunks=(1, 8, 8))


def in_zarr(tmp_path):
    array = pytest.importorskip("zarr").open_array(
        str(tmp_path / "a.zarr"), mode="w", shape=X.shape, chunks=(1, 8, 8), dtype="f4"
    )
    array[...] = X
    return array


CHANGEABLE = {
    "numpy": lambda _: X.copy(),
    "fortran": lambda _: np.asfortranarray(X),
    "big-endian": lambda _: X.astype(">f4"),
    "torch": lambda _: pytest.importorskip("torch").tensor(X, requires_grad=True),
    "h5py": in_h5py,
    "zarr": in_zarr,
    "xarray": lambda _: pytest.importorskip("xarray").DataArray(X.copy(), dims=("t", "y", "x")),
}
FIXED = {
    "jax": lambda _: pytest.importorskip("jax.numpy").asarray(X),
    "dask": lambda _: pytest.importorskip("dask.array").from_array(X, chunks=(2, 15, 20)),
    "list": lambda _: X.tolist(),
    "broadcast": lambda _: np.broadcast_to(X, X.shape),
}


@pytest.mark.parametrize("kind", CHANGEABLE | FIXED)
def test_views_give_what_numpy_gives(kind, tmp_path, program, serve):
    address = serve((CHANGEABLE | FIXED)[kind](tmp_path))
    for view in VIEWS:
        assert program.query("cat", address, "-v", view)["values"] == np.ravel(eval(view, {"x": X})).tolist()
    assert program.query("stats", address)["tensors"][0]["mean"] == X.mean(dtype="f8")
    assert "editable=True" in program.refusal("edit", address, "-e", "x[0] = 1")


@pytest.mark.parametrize("kind", CHANGEABLE)
def test_a_save_changes_just_the_edited_values(kind, tmp_path, program, serve):
    value, wanted = CHANGEABLE[kind](tmp_path), X.copy()
    statements = ["x[1, ::3, 5] = -1", "x[2, 7, 9] *= 2", "x.T[4, 4] += 0.5"]
    done = program.run("edit", serve(value, editable=True), *(f"-e{statement}" for statement in statements))
    assert done.returncode == 0, done.stderr
    exec("\n".join(statements), {"x": wanted})
    assert np.array_equal(value.detach() if kind == "torch" else value[...], wanted)


@pytest.mark.parametrize("kind", FIXED)
def test_what_cannot_be_changed_says_so(kind, tmp_path, program, serve):
    assert "read-only" in program.refusal("edit", serve(FIXED[kind](tmp_path), editable=True), "-e", "x[0] = 1")


@pytest.mark.parametrize("name", ["float32", "uint32", "bool", "complex64"])
def test_a_save_leaves_the_other_elements_of_a_tensor_alone(name, program, serve):
    torch = pytest.importorskip("torch")
    x = torch.zeros(8).to(getattr(torch, name))
    done = program.run("edit", serve(x.unfold(0, 3, 1), editable=True), "-e", "x[0, 1] = 1", "-e", "x[5, 2] = 1")
    assert done.returncode == 0, done.stderr
    assert x.tolist() == [0, 1, 0, 0, 0, 0, 0, 1]


@pytest.mark.filterwarnings("ignore:invalid value")
def test_values_that_belie_their_dtype_are_refused(program, serve):
    class Scaled:
        shape, dtype = (4,), "i2"

        def __getitem__(self, index):
            return np.array([1, 2, 3.75, np.nan])[index]

    assert program.query("cat", serve(Scaled()), "-v", "x[:2]")["values"] == [1, 2]
    for view in ("x[2]", "x[3]"):
        assert "do not fit" in program.refusal("cat", serve(Scaled()), "-v", view)


def test_masked_floats_are_nan(program, serve):
    figures = program.query("stats", serve(np.ma.masked_equal([1, 2, -9999.0], -9999)))["tensors"][0]
    assert (figures["min"], figures["nan"]) == (1, 1)


def test_a_dtype_without_a_description_is_listed_with_the_reason(program, serve):
    records = np.zeros(2, "i1,i2,i4")
    listed = program.query("ls", serve({"turned": records[["f2", "f0"]], "plain": records}))["tensors"]
    assert {one["name"]: "error" in one for one in listed} == {"turned": True, "plain": False}


def test_a_failed_edit_changes_nothing(program, serve):
    x = np.array([1, 100], "u1")
    assert "uint8" in program.refusal("edit", serve(x, editable=True), "-e", "x *= 3")
    assert x.tolist() == [1, 100]


@pytest.mark.parametrize(
    "dtype", ["?", "i1", "u8", "f2", "g", "c8", "M8[s]", "S3", "U2", [("a", ">i2"), ("b", "f8", 2)]]
)
def test_a_dtype_keeps_its_bits(dtype, tmp_path, program, serve):
    x = np.array([[0, 1], [1, 1]]).astype(dtype)
    assert program.run("export", serve(x), "-o", tmp_path / "a.npy").returncode == 0
    copy = np.load(tmp_path / "a.npy")
    assert copy.dtype == x.dtype.newbyteorder("=") or copy.dtype == x.dtype
    assert (copy == x).all()


@pytest.mark.parametrize("name", ["bfloat16", "float8_e4m3fn", "float8_e5m2"])
@pytest.mark.parametrize("library", ["torch", "ml_dtypes"])
def test_the_dtypes_that_numpy_lacks(library, name, program, serve):
    module, values = pytest.importorskip(library), [0.5, -2.0, 12.0]
    dtype = getattr(module, name)
    x = module.tensor(values).to(dtype) if library == "torch" else np.array(values).astype(dtype)
    address = serve(x, editable=True)
    assert program.run("edit", address, "-e", "x[1] = 3").returncode == 0
    assert program.query("cat", address) == {"dtype": name, "shape": [3], "values": [0.5, 3.0, 12.0]}


def test_a_nest_is_named_as_a_checkpoint_is(program, serve):
    nest = {"net": {"fc.weight": X, 0: [X[0], X[1]]}, "step": 7, "note": "text", "none": None, "odd": np.array([None])}
    nest["loop"] = nest
    listed = {one["name"]: one.get("error", one.get("shape")) for one in program.query("ls", serve(nest))["tensors"]}
    assert "Python objects" in listed.pop("odd")
    assert listed == {"net/fc.weight": [3, 40, 50], "net/0/0": [40, 50], "net/0/1": [40, 50], "step": []}


def test_a_module_shows_its_state_and_a_conjugate_its_values(program, serve):
    torch = pytest.importorskip("torch")
    layer = torch.nn.Linear(2, 1)
    assert program.query("cat", serve(layer), "-t", "bias")["values"] == pytest.approx(layer.bias.tolist())
    assert program.query("cat", serve(torch.tensor([1 + 2j]).conj()))["values"] == [[1, -2]]


def test_xarray_brings_its_axes():
    array = pytest.importorskip("xarray").DataArray(X[:, 0, :2], dims=("day", "place"), coords={"place": ["a", "b"]})
    contents = Contents(array, 1, False)
    day, place = contents.describe()["tensors"][0]["axes"]
    assert (day["name"], day["coordinates"], place["name"]) == ("day", None, "place")
    assert contents.arrays[place["coordinates"]].read((slice(0, 2, 1),)).tolist() == ["a", "b"]


@pytest.mark.parametrize("error", [ValueError("no such band"), OSError("the disk has gone"), SystemExit("enough")])
def test_an_exception_in_the_array_reaches_the_program(error, program, serve):
    class Faulty:
        shape, dtype = (4,), "f4"

        def __getitem__(self, index):
            raise error

    assert f"x: {type(error).__name__}: {error}" in program.refusal("cat", serve(Faulty()))


def test_nothing_is_copied_but_the_regions(program, serve):
    huge = np.broadcast_to(X[0], (10**6, 40, 50))
    tracemalloc.start()
    address = serve(huge)
    assert program.query("cat", address, "-v", "x[-1, -1, -1]")["values"] == [1999]
    assert program.query("stats", address, "-v", "x[:20000]")["tensors"][0]["max"] == 1999
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 50 << 20


def test_a_gpu_array_without_a_way_to_map_it_is_sliced_in_python(program, serve):
    class OnGpu:
        shape, dtype = X.shape, X.dtype
        __cuda_array_interface__ = {"data": (0, False), "strides": None}  # noqa: RUF012

        def __getitem__(self, index):
            return X[index]

    assert program.query("cat", serve(OnGpu()), "-v", "x[1, 1, :2]")["values"] == X[1, 1, :2].tolist()


def test_gpu_memory_is_shared_by_its_block_after_pending_work(monkeypatch):
    calls = []

    class Driver:
        def __getattr__(self, name):
            def call(*arguments):
                calls.append(name)
                if name == "cuMemGetAddressRange_v2":
                    arguments[0]._obj.value, arguments[1]._obj.value = 4096, 8192
                if name == "cuIpcGetMemHandle":
                    arguments[0].raw = arguments[1].value.to_bytes(2, "big")
                return 0

            return call

    monkeypatch.setattr(ctypes, "CDLL", lambda _: Driver())
    shared = _cuda.share(4096 + 24, [8])
    assert (shared["offset_bytes"], shared["block_bytes"], shared["handle"][:4]) == (24, 8192, "1000")
    assert calls[-2:] == ["cuCtxSynchronize", "cuCtxPopCurrent_v2"]
