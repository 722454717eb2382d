"""Writes the fixtures in onnx/ with the onnx package."""

from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

FOLDER = Path(__file__).parent / "onnx"
VALUES = [0, 1, 1, 0, 1]


def every_dtype() -> list[TensorProto]:
    """The same values under each dtype's name, once in raw_data and once in a typed field."""
    tensors = []
    for code in sorted(set(helper.get_all_tensor_dtypes()) - {TensorProto.STRING, TensorProto.FLOAT8E8M0}):
        dtype = helper.tensor_dtype_to_np_dtype(code)
        tensors.append(numpy_helper.from_array(np.array(VALUES).astype(dtype), f"raw {dtype.name}"))
        tensors.append(helper.make_tensor(f"listed {dtype.name}", code, [5], VALUES))
    return tensors


def branch(value: int) -> onnx.GraphProto:
    tensors = [helper.make_tensor(name, TensorProto.INT64, [2], [value, 1]) for name in ("shared", f"only{value}")]
    return helper.make_graph([], "branch", [], [], tensors)


def sparse(name: str, indices: list[int] | list[list[int]]) -> onnx.SparseTensorProto:
    values = numpy_helper.from_array(np.array([5, 7], "f4"), name)
    return helper.make_sparse_tensor(values, numpy_helper.from_array(np.array(indices)), [2, 3])


def model() -> onnx.ModelProto:
    weight = numpy_helper.from_array(np.arange(6, dtype="f4").reshape(2, 3), "w")
    weight.doc_string = "weights"
    nodes = [
        helper.make_node("If", ["c"], ["y"], "choice", then_branch=branch(1), else_branch=branch(2)),
        helper.make_node("Constant", [], ["/block/value"], value=numpy_helper.from_array(np.array(2.5))),
        helper.make_node("Constant", [], ["count"], value_int=-3),
        helper.make_node("Constant", [], ["ratios"], value_floats=[0.5, 2.0]),
        helper.make_node("Constant", [], ["word"], value_string="größe"),
        helper.make_node("Constant", [], ["by_position"], sparse_value=sparse("", [1, 5])),
    ]
    tensors = [
        helper.make_tensor("long", TensorProto.INT32, [3, 700], [i % 100 - (i % 97 == 0) * 200 for i in range(2100)]),
        helper.make_tensor("labels", TensorProto.STRING, [2, 2], [b"a", b"", "é".encode(), b"d"]),
        weight,
        TensorProto(name="future", data_type=60, dims=[1], raw_data=b"x"),
    ]
    inputs = [helper.make_tensor_value_info("c", TensorProto.BOOL, ["batch", 1])]
    graph = helper.make_graph(nodes, "main", inputs, [], tensors, sparse_initializer=[sparse("eye", [[0, 1], [1, 2]])])
    inner = helper.make_node("Constant", [], ["inner"], value_ints=[4, 5])
    function = helper.make_function("local", "f", [], ["inner"], [inner], [])
    result = helper.make_model(graph, producer_name="maker", functions=[function])
    helper.set_model_props(result, {"author": "someone"})
    return result


def model_of(tensors: list[TensorProto]) -> onnx.ModelProto:
    return helper.make_model(helper.make_graph([], "g", [], [], tensors))


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    onnx.save(model(), FOLDER / "model.onnx")
    onnx.save(model_of(every_dtype()), FOLDER / "dtypes.onnx")
    onnx.save_tensor(helper.make_tensor("", TensorProto.INT4, [3], [1, -2, 3]), FOLDER / "int4.pb")
    (FOLDER / "external.data").unlink(missing_ok=True)
    pair = [numpy_helper.from_array(np.arange(3, dtype=dtype), dtype) for dtype in ("int8", "float32")]
    onnx.save(
        model_of(pair), FOLDER / "external.onnx", save_as_external_data=True, size_threshold=0, location="external.data"
    )
