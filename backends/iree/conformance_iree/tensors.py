"""Tensors as iree-run-module reads and writes them."""

import re
from pathlib import Path

import numpy as np
from onnx import TensorProto, numpy_helper

from conformance_worker.protocol import Unsupported, Value
from conformance_worker.wire import Header

# By ONNX's names. IREE's integers have no sign once imported, so both kinds share a name.
_ELEMENT_TYPES = {
    "bool": "i1",
    **{f"{sign}int{bits}": f"i{bits}" for sign in ("u", "") for bits in (2, 4, 8, 16, 32, 64)},
    "float16": "f16",
    "float": "f32",
    "double": "f64",
    "complex64": "cf64",
    "complex128": "cf128",
    "bfloat16": "bf16",
    "float8e4m3fn": "f8E4M3FN",
    "float8e4m3fnuz": "f8E4M3FNUZ",
    "float8e5m2": "f8E5M2",
    "float8e5m2fnuz": "f8E5M2FNUZ",
    "float8e8m0": "f8E8M0FNU",
}
_ONNX_TYPES = {element_type: name for name, element_type in _ELEMENT_TYPES.items()}
_NOT_IN_NPY = re.compile(r"bfloat16|float8.*|u?int[24]")


def require_passable(declared: Header) -> None:
    what = declared.get("dtype") if declared["kind"] == "tensor" else declared["kind"]
    if what not in _ELEMENT_TYPES:
        raise Unsupported(f"iree-run-module cannot pass '{declared['name']}', of type {what}")


def write_input(value: Value, path: Path) -> str:
    """Returns the argument of --input."""
    tensor = TensorProto.FromString(value.proto)
    path.write_bytes(tensor.raw_data)  # little-endian and packed, in ONNX as in IREE
    element_type = _ELEMENT_TYPES[TensorProto.DataType.Name(tensor.data_type).lower()]
    return "x".join([*map(str, tensor.dims), element_type]) + f"=@{path.name}"


def fits_npy(declared: Header) -> bool:
    return not _NOT_IN_NPY.fullmatch(declared["dtype"])


def listed_types(printed: str) -> list[str]:
    """Such as "2x3xbf16" for each result that iree-run-module has printed."""
    return re.findall(r"^result\[\d+\]: hal\.buffer_view\n(\w+)=", printed, re.MULTILINE)


def read_npy(path: Path, declared: Header) -> Value:
    return _with_declared_sign(numpy_helper.from_array(np.load(path)), declared)


def read_raw(path: Path, listed_type: str, declared: Header) -> Value:
    *dims, element_type = listed_type.split("x")
    tensor = TensorProto(
        data_type=TensorProto.DataType.Value(_ONNX_TYPES[element_type].upper()),
        dims=map(int, dims),
        raw_data=path.read_bytes(),
    )
    return _with_declared_sign(tensor, declared)


def _with_declared_sign(tensor: TensorProto, declared: Header) -> Value:
    if declared["dtype"].upper() == "U" + TensorProto.DataType.Name(tensor.data_type):
        tensor.data_type = TensorProto.DataType.Value(declared["dtype"].upper())
    return Value("tensor", tensor.SerializeToString())
