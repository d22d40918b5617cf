"""Every version, attribute and type of the pooling operators."""

import numpy as np

from tests.support.cases import dtypes_of, f32, i64, node_case, noise, versions_of

ROWS = f32([[[[1, -2, 3], [-4, 5, 6]]]])
# Of the two 2x2 windows of ROWS, and then of all of it.
WINDOWED = {"AveragePool": [0, 3], "MaxPool": [5, 6], "LpPool": [46**0.5, 74**0.5]}
GLOBAL = {"GlobalAveragePool": [1.5], "GlobalMaxPool": [6], "GlobalLpPool": [91**0.5]}


def every_version_and_type():
    for op, values in {**WINDOWED, **GLOBAL}.items():
        attributes = {"kernel_shape": [2, 2]} if op in WINDOWED else {}
        for version in versions_of(op):
            for dtype in dtypes_of(op, version):
                x = np.maximum(ROWS, 0) if dtype == np.uint8 else ROWS
                y = np.array([[[values]]]).astype(dtype)
                yield node_case(op, version, [x.astype(dtype)], [y], **attributes)


def against_onnxruntime():
    x = noise(2, 3, 5, 7)
    window = {"kernel_shape": [2, 3], "strides": [2, 1]}
    for op in WINDOWED:
        for version in [v for v in versions_of(op) if v >= 7]:
            yield node_case(op, version, [x], pads=[1, 0, 0, 2], **window)
            for auto_pad in ("VALID", "SAME_UPPER", "SAME_LOWER"):
                yield node_case(op, version, [x], auto_pad=auto_pad, **window)
    for version in (8, 10, 11, 12, 22):
        for order in (0, 1):
            yield node_case("MaxPool", version, [x], outputs=2, storage_order=order, **window)
    for p in (1, 3):
        yield node_case("LpPool", 18, [x], p=p, ceil_mode=1, dilations=[1, 2], **window)
        yield node_case("GlobalLpPool", 2, [x], p=p)
    for op in GLOBAL:
        yield node_case(op, 21, [noise(2, 2, 3, 40, 5)])


def max_unpool():
    for version in versions_of("MaxUnpool"):
        for dtype in dtypes_of("MaxUnpool", version, "T1"):
            x, y = np.array([[[7, 8]]]).astype(dtype), np.array([[[0, 7, 8]]]).astype(dtype)
            window = {"kernel_shape": [2], "strides": [2], "pads": [1, 0]}
            yield node_case("MaxUnpool", version, [x, i64([[[1, 2]]])], [y], **window)
    # An index that only output_shape has room for leaves one reading.
    inputs = [f32([[[7, 8]]]), i64([[[0, 4]]]), i64(1, 1, 5)]
    yield node_case(
        "MaxUnpool", 11, inputs, [f32([[[7, 0, 0, 0, 8]]])], kernel_shape=[2], strides=[2]
    )


def invalid():
    for attributes, rule in [
        ({"kernel_shape": [2]}, "kernel_shape must have 2 values"),
        ({"kernel_shape": [0, 1]}, "kernel_shape must be at least 1"),
        ({"kernel_shape": [1, 1], "strides": [0, 1]}, "strides must be at least 1"),
        ({"kernel_shape": [1, 1], "pads": [0, 0, -1, 0]}, "pads must be at least 0"),
        ({"kernel_shape": [1, 1], "pads": [1] * 4, "auto_pad": "VALID"}, "together with auto_pad"),
        ({"kernel_shape": [1, 1], "auto_pad": "SAME"}, "auto_pad must be"),
        ({"kernel_shape": [9, 1]}, "does not fit"),
    ]:
        yield node_case("AveragePool", 22, [ROWS], invalid=rule, **attributes)
    inputs = [f32([[[7]]]), i64([[[2]]])]
    yield node_case("MaxUnpool", 22, inputs, kernel_shape=[2], invalid="index 2 lies outside")
    # Their sizes once overflowed, or took terabytes or hours.
    rule = "empty axes counted as 1, is above the limit"
    for shape in [(1, 1, 0, 2**37), (1, 3, 2**34, 0, 2, 3)]:
        yield node_case("GlobalAveragePool", 22, [np.empty(shape, np.float16)], invalid=rule)
    inputs = [np.empty((0, 0, 2**59), dtype) for dtype in (np.float16, np.int64)]
    yield node_case("MaxUnpool", 22, inputs, kernel_shape=[1], strides=[23], invalid=rule)


def cases():
    yield node_case("LpPool", 1, [ROWS], [f32([[[[12, 16]]]])], kernel_shape=[2, 2], p=1.0)
    yield from every_version_and_type()
    yield from against_onnxruntime()
    yield from max_unpool()
    yield from invalid()
