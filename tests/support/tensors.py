"""Helps to write cases for operators that take tensors of any type."""

import math
from dataclasses import replace

import numpy as np

from tests.support.cases import dtypes_of, versions_of


def counting(*shape, dtype=np.float32):
    """1, 2, 3 and so on, as well as the type can tell them apart."""
    dtype = np.dtype(dtype)
    values = np.arange(1, math.prod(shape) + 1).reshape(shape)
    if dtype.kind == "O":
        return values.astype(str).astype(object)
    if dtype.kind == "b":
        return values % 3 != 2
    return (values - 2j * values if dtype.kind == "c" else values).astype(dtype)


def one_version_for_each_type(op, constraint="T"):
    """(version, type): every version with float32, and every type in the last version."""
    *earlier, last = versions_of(op)
    yield from ((version, np.dtype(np.float32)) for version in earlier)
    yield from ((last, dtype) for dtype in dtypes_of(op, last, constraint))


def differing(case, why, when=True):
    """The case, with the reason why ONNX Runtime does not give its expected values."""
    return replace(case, onnxruntime_differs=why) if when else case
