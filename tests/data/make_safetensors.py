"""Writes the fixture in safetensors/ with the format's own library."""

from pathlib import Path

import torch
from safetensors.torch import save_file

FOLDER = Path(__file__).parent / "safetensors"
DTYPES = (
    "bool uint8 int8 uint16 int16 uint32 int32 uint64 int64 float16 bfloat16 float32 float64 complex64 "
    "float8_e4m3fn float8_e4m3fnuz float8_e5m2 float8_e5m2fnuz float8_e8m0fnu"
)


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    tensors = {name: torch.tensor([1.0, 2, 4]).to(getattr(torch, name)) for name in DTYPES.split()}
    tensors["float4_e2m1fn"] = torch.tensor([0x21, 0x43], dtype=torch.uint8).view(torch.float4_e2m1fn_x2)
    tensors['é"\n\x01'] = torch.empty(0, 2)
    save_file(tensors, FOLDER / "dtypes.safetensors", {"format": "pt"})


if __name__ == "__main__":
    main()
