"""ConvInteger, MatMulInteger, QLinearConv and QLinearMatMul."""

import itertools

import numpy as np

from tests.support.cases import dtypes_of, f32, graph_case, node_case, noise

BYTES = (np.uint8, np.int8)
ONE = np.float32(1)
CONV_ATTRIBUTES = [
    {},
    {"pads": [1, 0, 2, 1], "strides": [2, 1], "kernel_shape": [2, 3]},
    {"dilations": [2, 1], "group": 2},
    {"auto_pad": "SAME_LOWER", "strides": [2, 2]},
]


def small(*shape, dtype, seed=0):
    """Of at most 6 bits: pairs of larger products saturate in ONNX Runtime on some CPUs."""
    low = -32 if dtype == np.int8 else 0
    return np.random.default_rng([seed, *shape]).integers(low, low + 64, shape).astype(dtype)


def u8(values):
    return np.array(values, np.uint8)


def against_onnxruntime():
    pairs = [(np.uint8, np.uint8), (np.uint8, np.int8), (np.int8, np.int8)]
    for (left, right), attributes in itertools.product(pairs, CONV_ATTRIBUTES):
        x = small(2, 4, 5, 6, dtype=left)
        w = small(4, 4 // attributes.get("group", 1), 2, 3, dtype=right)
        yield node_case("ConvInteger", 10, [x, w, left(9), right(3)], **attributes)
        for w_scale in (np.float32(0.02), f32(0.01, 0.02, 0.03, 0.04)):
            inputs = [x, np.float32(0.1), left(9), w, w_scale, np.full(w_scale.shape, 3, right)]
            inputs += [np.float32(0.3719), left(5), 100 * noise(4, dtype=np.int32)]
            yield node_case("QLinearConv", 10, inputs, **attributes)

    shapes = [((3, 5), (5, 4)), ((2, 1, 3, 5), (2, 5, 4)), ((5,), (5, 4))]
    for (left, right), (a_shape, b_shape) in itertools.product(pairs, shapes):
        a, b = small(*a_shape, dtype=left), small(*b_shape, dtype=right)
        yield node_case("MatMulInteger", 10, [a, b])
        per_column = small(*(b_shape[:-2] + (1, 4) if len(b_shape) > 2 else (4,)), dtype=right)
        yield node_case("MatMulInteger", 10, [a, b, left(7), per_column])
        for version in (10, 21):
            scales = (1 + noise(*per_column.shape) ** 2) / 50
            inputs = [a, np.float32(0.1), left(7), b, scales, per_column, np.float32(0.3), left(9)]
            yield node_case("QLinearMatMul", version, inputs)

    # The integers of the first step are in doubt near ties, and the second must carry that.
    dynamic = """dynamic (float[4,64] x, int8[64,3] w) => (int32[4,3] y) {
        q, scale, zero = DynamicQuantizeLinear(x)
        y = MatMulInteger(q, w, zero)
    }"""
    yield graph_case(dynamic, 13, [noise(4, 64), small(64, 3, dtype=np.int8)])


def stated_values():
    per_row = "it has no scale or zero point per row"
    a, b = u8([[1, 2], [3, 4]]), u8([[1], [2]])
    for zero in (u8([1, 3]), u8([[1], [3]])):
        yield node_case(
            "MatMulInteger", 10, [a, b, zero], [np.int32([[2], [2]])], onnxruntime_differs=per_row
        )
    inputs = [a, f32(1, 10), u8([1, 3]), b, ONE, u8(0), ONE, u8(0)]
    yield node_case("QLinearMatMul", 21, inputs, [u8([[2], [20]])], onnxruntime_differs=per_row)

    # Padding stands for the zero point.
    x, w = u8([[[3, 4]]]), u8([[[2, 3]], [[5, 7]]])
    yield node_case(
        "ConvInteger", 10, [x, w, u8(2), u8([1, 4])], [np.int32([[[2, 5], [3, 7]]])], pads=[1, 0]
    )

    # Ties go to even before the zero point is added, and the result saturates.
    inputs = [u8([[1]]), ONE, u8(4), u8([[1, 3, 5, 0, 200]]), ONE, u8(4), np.float32(2), u8(1)]
    yield node_case("QLinearMatMul", 21, inputs, [u8([[5, 3, 0, 7, 0]])])
    inputs = [u8([[63]]), ONE, u8(0), u8([[63]]), ONE, u8(0), ONE, u8(0)]
    yield node_case("QLinearMatMul", 10, inputs, [u8([[255]])])

    long = np.full((1, 40000), 255, np.uint8)  # the sum wraps
    yield node_case("MatMulInteger", 10, [long, long.T], [np.int32([[255 * 255 * 40000 - 2**32]])])


def every_type():
    for scale, dtype in itertools.product(
        *(dtypes_of("QLinearMatMul", 21, t) for t in ("TS", "T1"))
    ):
        half, zero = np.array(0.5, scale), np.array(0, dtype)
        a, b = np.array([[1, 2]], dtype), np.array([[4, 8], [4, 8]], dtype)
        inputs = [a, half, zero, b, half, zero, half, zero]
        yield node_case("QLinearMatMul", 21, inputs, [np.array([[6, 12]], dtype)])
    for first, second, third in itertools.product(BYTES, repeat=3):
        x, w = np.array([[[3, 4]]], first), np.array([[[2, 5]]], second)
        inputs = [x, ONE, first(1), w, ONE, second(1), np.float32(2), third(3)]
        yield node_case("QLinearConv", 10, inputs, [np.array([[[10]]], third)])
        yield node_case("ConvInteger", 10, [x, w], [np.int32([[[26]]])])
        yield node_case("MatMulInteger", 10, [x[0, 0], w[0, 0]], [np.int32(26)])


def invalid_models():
    a, x = u8([[1, 2], [3, 4]]), u8([[[1, 2]]])
    yield node_case("MatMulInteger", 10, [a, a, a], invalid="per row")
    yield node_case("MatMulInteger", 10, [a, a, None, a], invalid="per column")
    yield node_case("MatMulInteger", 10, [a, a, None, u8([1, 2, 3])], invalid="broadcast")
    yield node_case("ConvInteger", 10, [x, x, u8([1, 2])], invalid="scalar")
    yield node_case("ConvInteger", 10, [x, x, None, u8([1, 2])], invalid="scalar or have shape")
    inputs = [a, ONE, u8(0), a, ONE, u8([0, 0]), ONE, u8(0)]
    yield node_case("QLinearMatMul", 21, inputs, invalid="same shape")


def cases():
    yield from against_onnxruntime()
    yield from stated_values()
    yield from every_type()
    yield from invalid_models()
