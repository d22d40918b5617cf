"""Pad and CenterCropPad."""

import numpy as np

from tests.support.cases import dtypes_of, f32, i64, node_case, versions_of
from tests.support.tensors import counting, differing

ONE_FOLD = "it reflects or wraps once at most, and takes the rest from stray memory"


def versions_and_types():
    x = counting(2, 2)
    y = np.pad(x, [(0, 1), (2, 0)], constant_values=1.5)
    yield node_case("Pad", 1, [x], [y], paddings=[0, 2, 1, 0], value=1.5, mode="constant")
    yield node_case("Pad", 2, [x], [y], pads=[0, 2, 1, 0], value=1.5)
    for version in versions_of("Pad")[2:]:
        yield node_case("Pad", version, [x, i64(0, 2, 1, 0), np.float32(1.5)], [y])
    for dtype in dtypes_of("Pad", 25):
        x = counting(3, dtype=dtype)
        yield node_case("Pad", 25, [x, i64(1, -1), x[2:].reshape(())], [x[[2, 0, 1]]])
    for dtype in dtypes_of("CenterCropPad", 18):
        x = counting(1, 4, dtype=dtype)
        zero = np.full((1, 1), "" if dtype.kind == "O" else 0, dtype)
        expected = [np.concatenate([x[:, 1:2], zero])]
        yield node_case("CenterCropPad", 18, [x, i64(2, 1)], expected)


def sweep():
    rng = np.random.default_rng(0)
    for _ in range(160):
        x = counting(*rng.integers(1, 5, rng.integers(1, 4)))
        mode = str(rng.choice(["constant", "reflect", "edge", "wrap"]))
        axes = rng.permutation(x.ndim)[: rng.integers(1, x.ndim + 1)]
        widths = np.zeros((x.ndim, 2), np.int64)
        widths[axes] = rng.integers(0, rng.choice([2, 7]), (len(axes), 2))
        begins, ends = widths.T
        # It mirrors an end pad from its output, where the begin pad is already in place.
        folds_twice = mode == "reflect" and (np.maximum(begins, ends - begins) >= x.shape).any()
        inputs = [x, widths[axes].T.ravel(), None, axes - x.ndim * rng.integers(2)]
        expected = [np.pad(x, widths, mode)]
        case = node_case("Pad", 19, inputs, expected, mode=mode)
        wraps_twice = mode == "wrap" and (begins > x.shape).any()
        if mode == "reflect" and widths[np.equal(x.shape, 1)].any():
            case.onnxruntime_differs = "it refuses to reflect an axis of length 1"
        elif folds_twice or wraps_twice:
            case.onnxruntime_unsteady = ONE_FOLD
        yield case
    for _ in range(30):
        x = counting(*rng.integers(1, 7, 3))
        yield node_case("CenterCropPad", 18, [x, rng.integers(1, 7, 2)], axes=[-1, 0])


def crops():
    x = counting(4)

    def case(pads, mode, expected, **options):
        return node_case("Pad", 19, [x, i64(pads)], [f32(expected)], mode=mode, **options)

    for mode in ("constant", "reflect", "edge", "wrap"):
        yield case([-1, -1], mode, [2, 3])
    yield case([-4, 0], "constant", [])
    yield case([-5, 3], "constant", [0, 0])
    yield case([-2, 2], "edge", [3, 4, 4, 4])
    yield case([-1, 1], "reflect", [2, 3, 4, 3])
    ambiguous = {"flags": ("spec_ambiguous",)}
    yield case([-2, 2], "reflect", [3, 4, 3, 4], onnxruntime_unsteady=ONE_FOLD, **ambiguous)
    yield case([-2, 1], "wrap", [3, 4, 3], **ambiguous)
    yield node_case("Pad", 19, [x[:0], i64(1, 1), np.float32(5)], [f32(5, 5)])
    yield differing(
        node_case("Pad", 19, [np.float32(5), i64([])], [np.float32(5)]), "it refuses a scalar"
    )


def invalid():
    x = counting(4)
    yield node_case("Pad", 18, [x, i64(1, 1)], mode="wrap", invalid="from opset 19")
    yield node_case("Pad", 19, [x, i64(1)], invalid="must have 2 values")
    yield node_case("Pad", 19, [x, i64(-3, -2)], invalid="remove more than")
    yield node_case("Pad", 19, [x[:0], i64(1, 0)], mode="edge", invalid="empty tensor")
    yield node_case("Pad", 19, [x, i64(1, 1), f32(1, 2)], invalid="scalar")
    yield node_case("CenterCropPad", 18, [x, i64(-1)], invalid="negative")
    yield node_case("CenterCropPad", 18, [x, i64(1, 1)], invalid="must have 1 value")


def cases():
    yield from versions_and_types()
    yield from sweep()
    yield from crops()
    yield from invalid()
