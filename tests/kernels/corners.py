"""Seeded cases that the official ones leave out. The reference supplies the expected values."""

import random

import ml_dtypes
import numpy as np
from onnx import helper

from tests.support.cases import f32, graph_case, i64, node_case, noise

NARROW_FLOATS = [
    np.float16,
    ml_dtypes.bfloat16,
    ml_dtypes.float8_e4m3fn,
    ml_dtypes.float8_e4m3fnuz,
    ml_dtypes.float8_e5m2,
    ml_dtypes.float8_e5m2fnuz,
]
WIDE_FLOATS = [np.float32, np.float64, np.float16, ml_dtypes.bfloat16]


def cast(x, dtype, **attributes):
    to = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    return node_case("Cast", 24, [x], to=to, **attributes)


def conversions():
    """Every bit pattern, and the numbers on and beside every tie. Compare these exactly."""
    for dtype in NARROW_FLOATS:
        size = np.dtype(dtype).itemsize
        every = np.arange(256**size).astype(f"u{size}").view(dtype)
        yield cast(every, np.float32)
        with np.errstate(invalid="ignore"):
            finite = np.unique(every[np.isfinite(every)].astype(np.float64))
        beyond = 2 * finite[-1] - finite[-2]
        finite = np.concatenate([[-beyond], finite, [beyond]])
        ties = (finite[1:] + finite[:-1]) / 2
        for source, saturate in [(np.float32, 1), (np.float64, 0)]:
            near = ties.astype(source)
            special = np.array([0, -0.0, np.inf, -np.inf, np.nan, 1e-45, 3e38], source)
            x = [near, np.nextafter(near, source(0)), np.nextafter(near, source(np.inf)), special]
            yield cast(np.concatenate(x), dtype, saturate=saturate)
    # Rounding through float32 or double would land on a tie, and then on the wrong side.
    whole = i64(2**60 + 2**52 + 1, 2**60 + 2**36 + 1, -(2**63), 2**63 - 1, 2049, 65520, -1, 0)
    for dtype in [ml_dtypes.bfloat16, np.float16, np.float32, np.int8, np.uint32, np.bool_]:
        yield cast(whole, dtype)
    yield cast(whole.view(np.uint64), ml_dtypes.bfloat16)


def window_attributes(rng, rank):
    def some(low, high, count=rank):
        return [rng.randint(low, high) for _ in range(count)]

    kernel = some(2, 3)
    attributes = {"kernel_shape": kernel, "strides": some(1, 2), "dilations": some(1, 2)}
    if rng.random() < 0.3:
        return {**attributes, "auto_pad": rng.choice(["SAME_UPPER", "SAME_LOWER", "VALID"])}
    return {**attributes, "pads": some(0, 1, 2 * rank)}


def windows(rng):
    sparse = {"kernel_shape": [1], "strides": [3], "auto_pad": "SAME_UPPER"}
    yield node_case("Conv", 22, [noise(1, 1, 6), noise(1, 1, 1)], **sparse)
    yield node_case("MaxPool", 22, [noise(1, 1, 6)], **sparse)
    for last, length in [(3, 5), (4, 5), (2, 3)]:
        inputs = [f32([[[7, 8]]]), i64([[[1, last]]]), i64(1, 1, length)]
        yield node_case("MaxUnpool", 22, inputs, kernel_shape=[2], strides=[2])
    for i in range(12):
        rank, dtype = i % 3 + 1, WIDE_FLOATS[i % 4]
        x = noise(2, 4, *(rng.randint(5, 8) for _ in range(rank)), dtype=dtype)
        window = window_attributes(rng, rank)
        pool = {**window, "ceil_mode": int("pads" in window and rng.random() < 0.7)}
        yield node_case("AveragePool", 22, [x], count_include_pad=rng.randint(0, 1), **pool)
        yield node_case("MaxPool", 22, [x], outputs=2, storage_order=i % 2, **pool)
        if i < 4:
            yield node_case("LpPool", 22, [x], p=i + 1, **pool)
        if i < 6:
            w, bias = noise(4, 2, *window["kernel_shape"], dtype=dtype), noise(4, dtype=dtype)
            yield node_case("Conv", 22, [x, w, bias], group=2, **window)
            yield node_case("ConvTranspose", 22, [x, w, bias], group=2, **window)


def integers():
    """Overflow wraps, and nothing passes through a floating type."""
    for dtype in [np.int8, np.int64, np.uint64]:
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        a = np.array([[low], [low + 1], [high], [high - 2], [7], [0]], dtype)
        b = np.array([high, 2, 3, low + 5], dtype)
        for op, version in [("Sub", 14), ("Mul", 14), ("Div", 14), ("Mod", 13), ("Max", 13)]:
            yield node_case(op, version, [a, b])
    yield node_case("Pow", 15, [i64(3, -3, 2, 1), i64(39, 5, 62, 0)])
    yield node_case("Pow", 15, [f32(-1, -2, 0.5), i64(2**40 + 1, 3, -2)])
    yield node_case("MatMul", 13, [i64([[2**40, -3]]), i64(2**20 + 1, 7)])
    yield node_case("ReduceMean", 18, [i64([[-7, 1], [2**60, 4]]), i64(1)])
    yield node_case("ReduceMin", 20, [np.zeros((2, 0), np.int32), i64(1)])


def extremes():
    x = f32(-np.inf, -1e30, -100, -20, -1e-20, -0.0, 1e-20, 20, 100, 1e30, np.inf, np.nan)
    for op, version in [("Sigmoid", 13), ("Softplus", 22), ("Elu", 22), ("HardSigmoid", 22)]:
        yield node_case(op, version, [x])
    yield node_case("Gelu", 20, [x], approximate="tanh")
    yield node_case("Clip", 13, [x])
    yield node_case("Max", 13, [x, x[::-1]])
    yield node_case("Conv", 22, [f32([[[1, 2]]]), f32([[[np.inf, 1]]])], pads=[1, 0])
    yield node_case("LogSoftmax", 13, [f32([[1000, 999, -np.inf], [-1000, -1001, -1002]])])
    yield node_case("TopK", 11, [f32([[1, np.nan, 5, 5, -np.inf]]), i64(4)], outputs=2)
    yield node_case("ArgMin", 13, [f32([[3, np.nan, 1], [1, 2, 1]])], axis=1)


def movements(rng):
    x = noise(3, 4, 5)
    for mode in ["constant", "reflect", "edge", "wrap"]:
        yield node_case("Pad", 21, [x, i64(-1, 9, 0, 0, 2, -2)], mode=mode)
    yield node_case("Slice", 13, [x, i64(-1, 9), i64(-(2**63), 0), i64(2, 0), i64(-2, -(2**63))])
    yield node_case("Concat", 13, [x[:, :0], x, x[:, :1]], axis=1)
    yield node_case("Add", 14, [x[:0], x[0]])
    yield node_case("MatMul", 13, [x[..., :0], noise(0, 2)])
    yield node_case("Gather", 13, [x.astype(np.float16), i64([[-1, 0], [3, -4]])], axis=1)
    yield node_case("Softmax", 11, [x], axis=1)
    for mode in ["nearest", "linear", "cubic"]:
        for transformation in ["half_pixel_symmetric", "align_corners", "asymmetric"]:
            yield node_case(
                "Resize",
                19,
                [noise(2, 7, 6), None, None, i64(2, rng.randint(2, 6), rng.randint(7, 15))],
                mode=mode,
                coordinate_transformation_mode=transformation,
                antialias=int(mode != "nearest" and rng.random() < 0.5),
            )


def computed_shape():
    text = """computed (float[2, 3, 4] x, int64[1] factor) => (float[?, ?] y) {
        shape = Shape<end = 1>(x)
        rows = Mul(shape, factor)
        rest = Constant<value_ints = [-1]>()
        target = Concat<axis = 0>(rows, rest)
        flat = Reshape(x, target)
        y = Softmax(flat)
    }"""
    return graph_case(text, 21, [noise(2, 3, 4), i64(3)])


def corners():
    rng = random.Random(0)
    return [*windows(rng), *integers(), *extremes(), *movements(rng), computed_shape()]
