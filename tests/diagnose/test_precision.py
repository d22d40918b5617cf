"""Bug or precision: narrow arithmetic is named, and neither float32 nor a small bug is."""

import ml_dtypes
import numpy as np
import pytest

from tests.support.backends import recorded
from tests.support.cases import f32, graph_case, node_case, noise
from tests.support.product import run

LONG = 2048


def tf32(x, truncated=False):
    """Rounds ties away from zero, as NVIDIA's conversion does."""
    return ((x.view(np.uint32) + (0 if truncated else 0x1000)) & 0xFFFFE000).view(np.float32)


def bfloat16(x):
    return x.astype(ml_dtypes.bfloat16).astype(np.float32)


def float16(x):
    return x.astype(np.float16).astype(np.float32)


def in_order(a, b, rounded=lambda x: x):
    total = np.zeros((len(a), b.shape[1]), np.float32)
    for k in range(len(b)):
        total = rounded(total + a[:, k : k + 1] * b[k])
    return total


def product(terms, compute, side=12, positive=False):
    a, b = noise(side, terms), noise(terms, side, seed=1)
    if positive:
        a, b = abs(a), abs(b)
    return node_case("MatMul", 13, [a, b]), compute(a, b)


def stored(row):
    """ONNX's tolerance then decides, and admits more than float32's noise."""
    case, _ = row
    a, b = case.inputs
    case.expected = [(a.astype(np.float64) @ b).astype(np.float32)]
    return row


def in_tf32(a, b):
    return tf32(a) @ tf32(b)


def one_element_off(a, b):
    y = in_tf32(a, b)
    y[3, 3] += 0.05 * np.median(abs(y))
    return y


def noisy(a, b):
    return (a @ b) * (1 + np.float32(2.5e-4) * noise(len(a), len(a), seed=2))


def two_layers():
    x, w, v = noise(8, 64), noise(64, 32), noise(32, 16)
    text = """g (float[8, 64] x, float[64, 32] w, float[32, 16] v) => (float[8, 16] y) {
        h = MatMul(x, w) r = Relu(h) y = MatMul(r, v) }"""
    return graph_case(text, 14, [x, w, v]), in_tf32(np.maximum(in_tf32(x, w), 0), v)


def cancelled():
    """Float32 throughout, as x·a + b, and yet every output is a float16."""
    x = np.float32([[[20003.79, 20001.47], [19999.14, 19998.07]]])
    case = node_case("InstanceNormalization", 22, [x, f32(2.22, -3.34), f32(3.5857, -3.0239)])
    return case, np.float32([[[5948, 1400], [-6520, 320]]]) / 1024


X = noise(100)
DOUBLES = noise(100, dtype=np.float64)
LIKE_TF32 = ["tf32", "float16"]

# The case with the backend's output, its status, and the formats that are named.
ROWS = {
    "short_tf32": (product(16, in_tf32), "mismatch", LIKE_TF32),
    "tiny_tf32": (product(4, in_tf32, side=3), "mismatch", LIKE_TF32),
    "long_tf32": (product(LONG, in_tf32, positive=True), "mismatch", LIKE_TF32),
    "long_tf32_stored": (stored(product(LONG, in_tf32, positive=True)), "pass", LIKE_TF32),
    "long_tf32_of_both_signs": (product(LONG, in_tf32), None, LIKE_TF32),
    "truncated": (product(64, lambda a, b: tf32(a, True) @ tf32(b, True)), "mismatch", ["tf32"]),
    "two_layers": (two_layers(), "mismatch", LIKE_TF32),
    "bfloat16": (product(64, lambda a, b: bfloat16(a) @ bfloat16(b)), "mismatch", ["bfloat16"]),
    "bfloat16_results": (
        product(64, lambda a, b: bfloat16(bfloat16(a) @ bfloat16(b))),
        "mismatch",
        ["bfloat16"],
    ),
    "float16_sums": (product(256, lambda a, b: in_order(a, b, float16)), "mismatch", ["float16"]),
    "float16_exp": ((node_case("Exp", 13, [X]), float16(np.exp(float16(X)))), None, ["float16"]),
    "double_in_float": (
        (node_case("Exp", 13, [DOUBLES]), np.exp(DOUBLES.astype(np.float32)).astype(np.float64)),
        "mismatch",
        ["float32"],
    ),
    "float32": (product(LONG, np.matmul), "pass", []),
    "float32_in_order": (product(4 * LONG, in_order), "pass", []),
    "float32_in_order_positive": (product(4 * LONG, in_order, positive=True), "pass", []),
    "float32_cancelled": (cancelled(), "pass", []),
    "a_dropped_term": (product(LONG, lambda a, b: a[:, 1:] @ b[1:]), None, []),
    "a_dropped_term_in_tf32": (product(LONG, lambda a, b: in_tf32(a[:, 1:], b[1:])), None, []),
    "a_dropped_term_in_float16": (product(64, lambda a, b: float16(a[:, 1:] @ b[1:])), None, []),
    "one_element_off": (product(64, one_element_off), "mismatch", []),
    "scaled": (product(16, lambda a, b: a @ b * np.float32(1.0003)), "mismatch", []),
    "noisy": (product(LONG, noisy), "mismatch", []),
    "noisy_stored": (stored(product(LONG, noisy)), "pass", []),
    "flushed_subnormal": (
        (node_case("Sign", 13, [np.float32([1e-40, -1e-40, 2, -3])]), np.float32([0, 0, 1, -1])),
        None,
        [],
    ),
}


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("precision")
    for name, ((case, _), *_) in ROWS.items():
        case.write(folder / "cases" / name)
    backend = recorded(folder, {name: [row[0][1]] for name, row in ROWS.items()})
    return run(folder, {"suites": ["./cases"], "backends": [backend]})


@pytest.mark.parametrize("name", ROWS)
def test_formats(done, name):
    _, status, formats = ROWS[name]
    result = done.results("board")[name]
    named = [(d["id"], d.get("format")) for d in result.get("diagnoses", [])]
    assert named == [("reduced_precision", format) for format in formats]
    assert status in (None, result["status"])


def test_a_spread_that_no_format_explains_is_flagged(done):
    results = done.results("board")
    flagged = {name for name in ROWS if "wide_error_spread" in results[name].get("flags", [])}
    assert "noisy_stored" in flagged
    assert not any(name.startswith("float32") or ROWS[name][2] for name in flagged)


def test_the_terminal_says_so_of_a_pass(done):
    assert "x pass in MatMul on board: reduced_precision (tf32)" in done.stdout
