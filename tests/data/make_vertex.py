"""Writes the Vertex AI fixtures with Google's protobuf library: python make_vertex.py."""

from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory

Field = descriptor_pb2.FieldDescriptorProto
DTYPES = "DATA_TYPE_UNSPECIFIED BOOL STRING FLOAT DOUBLE INT8 INT16 INT32 INT64 UINT8 UINT16 UINT32 UINT64"
LISTS = {
    2: ("shape", Field.TYPE_INT64),
    3: ("bool_val", Field.TYPE_BOOL),
    5: ("float_val", Field.TYPE_FLOAT),
    6: ("double_val", Field.TYPE_DOUBLE),
    7: ("int_val", Field.TYPE_INT32),
    8: ("int64_val", Field.TYPE_INT64),
    9: ("uint_val", Field.TYPE_UINT32),
    10: ("uint64_val", Field.TYPE_UINT64),
    14: ("string_val", Field.TYPE_STRING),
    15: ("bytes_val", Field.TYPE_BYTES),
}


def message_class(name: str) -> Any:
    """Tensor or Request, from a schema built here."""
    file = descriptor_pb2.FileDescriptorProto(name="vertex.proto", syntax="proto3")
    kinds = file.enum_type.add(name="DataType")
    for number, kind in enumerate(DTYPES.split()):
        kinds.value.add(name=kind, number=number)
    tensor = file.message_type.add(name="Tensor")
    tensor.field.add(name="dtype", number=1, type_name="DataType")
    for number, (field, wire) in LISTS.items():
        tensor.field.add(name=field, number=number, type=wire, label=Field.LABEL_REPEATED)
    entry = tensor.nested_type.add(name="StructValEntry")
    entry.options.map_entry = True
    entry.field.add(name="key", number=1, type=Field.TYPE_STRING)
    entry.field.add(name="value", number=2, type_name="Tensor")
    tensor.field.add(name="list_val", number=11, type_name="Tensor", label=Field.LABEL_REPEATED)
    tensor.field.add(name="struct_val", number=12, type_name="StructValEntry", label=Field.LABEL_REPEATED)
    tensor.field.add(name="tensor_val", number=13, type=Field.TYPE_BYTES)
    request = file.message_type.add(name="Request")
    request.field.add(name="endpoint", number=1, type=Field.TYPE_STRING)
    request.field.add(name="inputs", number=2, type_name="Tensor", label=Field.LABEL_REPEATED)
    request.field.add(name="parameters", number=3, type_name="Tensor")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(name))


def main() -> None:
    members = {
        "ids": {"dtype": "INT64", "shape": [2, 1], "int64Val": [2**53 + 1, -1]},
        "words": {"dtype": "STRING", "shape": [2], "stringVal": ["é", '"']},
        "image": {"dtype": "UINT16", "shape": [2], "tensorVal": "AQACAA=="},
        "more": {"listVal": [{"dtype": "BOOL", "boolVal": [True]}, {"dtype": "INT8", "shape": [0]}]},
    }
    content = {
        "endpoint": "projects/p/locations/l/endpoints/7",
        "inputs": [{"dtype": "FLOAT", "shape": [2, 2], "floatVal": [1.5, "NaN", -0.0, 4]}, {"structVal": members}],
        "parameters": {"structVal": {"temperature": {"doubleVal": [0.25]}}},
    }
    request = json_format.ParseDict(content, message_class("Request")())
    folder = Path(__file__).parent / "vertex"
    folder.mkdir(exist_ok=True)
    (folder / "request.json").write_text(json_format.MessageToJson(request, sort_keys=True) + "\n")
    (folder / "request.pb").write_bytes(request.SerializeToString(deterministic=True))
    (folder / "struct.pb").write_bytes(request.inputs[1].SerializeToString(deterministic=True))


if __name__ == "__main__":
    main()
