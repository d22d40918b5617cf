"""ONNX Runtime's draws must pass as random outputs. test_random.py shows that wrong ones fail."""

from itertools import product

import numpy as np
from onnx import helper

from tests.support.cases import dtypes_of, f32, graph_case, i64, node_case, noise, versions_of

RANDOM = {"flags": ("random_output",)}
TRUE, FALSE = np.array(True), np.array(False)
code = helper.np_dtype_to_tensor_dtype


def distributions():
    for op, parameters in (
        ("RandomNormal", {"mean": -3.0, "scale": 0.5}),
        ("RandomUniform", {"low": -3.0, "high": 0.5}),
    ):
        for dtype, options in product([np.float32, np.float64], [{}, parameters]):
            yield node_case(
                op, 1, [], shape=[20, 50], dtype=code(np.dtype(dtype)), **options, **RANDOM
            )
            yield node_case(
                op + "Like", 1, [noise(500, dtype=dtype)], seed=2.0, **options, **RANDOM
            )
        yield node_case(op + "Like", 1, [noise(5, dtype=np.int8)], dtype=1, **RANDOM)
        yield node_case(op, 1, [], shape=[0, 3], seed=1.0)
        yield node_case(op, 1, [], [f32(0)], shape=[-1], invalid="negative")
        yield node_case(op + "Like", 22, [i64(1)], invalid="floating type")
        for dtype in dtypes_of(op, 22):
            draw = [np.array([-2.75, -3], dtype)]
            yield node_case(op, 22, [], draw, shape=[2], dtype=code(dtype), **parameters)
            yield node_case(op + "Like", 22, [noise(2, dtype=dtype)], draw, **parameters)
    yield node_case("RandomUniform", 22, [], [f32(0)], shape=[1], low=2.0, invalid="in order")
    yield node_case("RandomNormal", 22, [], [f32(0)], shape=[1], scale=-1.0, invalid="negative")
    downstream = """Downstream (float[50] x) => (float[] y) {
        r = RandomUniformLike(x) s = Mul(r, x) y = Tanh(s) }"""
    yield graph_case(downstream, 21, [noise(50)], **RANDOM)


def choices():
    inverted = "it runs ONNX's function body, which gives 1 with probability 1 - p"
    for version in versions_of("Bernoulli"):
        for dtype in dtypes_of("Bernoulli", version, "T1"):
            p = np.array([0, 1, 1], dtype)
            why = inverted if version == 15 else ""
            yield node_case("Bernoulli", version, [p], [p], onnxruntime_differs=why)
    for dtype in dtypes_of("Bernoulli", 22, "T2"):
        draw = [np.array([1, 0], dtype)]
        yield node_case("Bernoulli", 22, [f32(0.3, 0.6)], draw, dtype=code(dtype), seed=1.0)
    yield node_case("Bernoulli", 15, [np.full(300, 0.5, np.float32)], **RANDOM)
    for p in -0.1, 1.1, np.nan:
        yield node_case("Bernoulli", 22, [f32(p)], invalid=r"\[0, 1\]")

    logits = f32([[0, -np.inf, 1, 2], [-np.inf, 5, -np.inf, -np.inf], [1000, 1000, 999, 0]])
    for dtype, samples in product([6, 7], [1, 2000]):
        yield node_case(
            "Multinomial", 7, [logits], dtype=dtype, sample_size=samples, seed=3.0, **RANDOM
        )
    for dtype in dtypes_of("Multinomial", 22, "T1"):
        yield node_case("Multinomial", 22, [logits.astype(dtype)], [np.int32([[3], [1], [0]])])
    yield node_case("Multinomial", 22, [logits[0]], invalid="batch_size")
    yield node_case("Multinomial", 22, [logits], dtype=1, invalid="may not be")


def dropouts():
    x = noise(20, 20)
    for version in 7, 10:
        yield node_case("Dropout", version, [x], outputs=2, ratio=0.3)
    for version in 12, 13, 22:
        yield node_case(
            "Dropout",
            version,
            [x, f32(7)[0], FALSE],
            [x, x == x],
            onnxruntime_differs="outside training, ratio is ignored",
        )
        yield node_case("Dropout", version, [x, f32(0)[0], TRUE], [x, x == x])
        yield node_case("Dropout", version, [x, None, TRUE], seed=1, **RANDOM)
        for dtype, ratio in product([np.float32, np.float64], [0.1, 0.75]):
            inputs = [x.astype(dtype), np.float32(ratio), TRUE]
            yield node_case("Dropout", version, inputs, outputs=2, **RANDOM)
    for dtype in dtypes_of("Dropout", 22):
        inputs = [np.array([1, -3], dtype), np.array(0.75, dtype), TRUE]
        yield node_case("Dropout", 22, inputs, [np.array([0, -12], dtype), np.array([False, True])])
    for version, legacy in (1, {"consumed_inputs": [0]}), (6, {}):
        yield node_case("Dropout", version, [x], [x], is_test=1, **legacy)
        yield node_case("Dropout", version, [f32(1, 3)], [f32(4, 0), f32(1, 0)], ratio=0.75)
    for ratio in -0.5, 1, np.nan:
        yield node_case("Dropout", 22, [x, np.float32(ratio), TRUE], invalid="ratio")


def cases():
    for group in distributions, choices, dropouts:
        yield from group()
