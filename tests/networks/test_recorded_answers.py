"""Answers that NumPy computes, right and wrong, where the worst-case bound says nothing."""

import ml_dtypes
import numpy as np
import onnx
import pytest

from tests.support.backends import recorded
from tests.support.cases import graph_case, i64, node_case, noise
from tests.support.product import conformance, run

HALVES = [np.float16, ml_dtypes.bfloat16]


def type_name(dtype):
    number = onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    return onnx.TensorProto.DataType.Name(number).lower()


def plain_loop(dtype):
    def multiply(a, b):
        total = np.zeros((len(a), b.shape[1]), dtype)
        for k in range(len(b)):
            term = a[:, k : k + 1].astype(np.float32) * b[k].astype(np.float32)
            total = (total.astype(np.float32) + term).astype(dtype)
        return total.astype(a.dtype)

    return multiply


def deep(dtype=np.float32, rows=4, width=256, outputs=256, multiply=np.matmul, layers=10):
    """The case, and what NumPy gives for it."""
    shapes = [(width, width)] * layers + [(width, outputs)]
    weights = [(noise(*s, seed=i) * (2 / width) ** 0.5).astype(dtype) for i, s in enumerate(shapes)]
    h = x = noise(rows, width, dtype=dtype)
    for w in weights[:-1]:
        h = np.maximum(multiply(h, w), 0)
    element = type_name(dtype)
    declared = ", ".join(f"{element}[] w{i}" for i in range(layers + 1))
    nodes = " ".join(f"m{i} = MatMul(h{i}, w{i}) h{i + 1} = Relu(m{i})" for i in range(layers))
    text = f"""g ({element}[] h0, {declared}) => ({element}[] y) {{
        {nodes} y = MatMul(h{layers}, w{layers}) }}"""
    return graph_case(text, 21, [x, *weights]), multiply(h, weights[-1])


def judge(folder, case, answers, *args, **backend):
    """The run, with a case for each answer."""
    for name in answers:
        case.write(folder / "cases" / name)
    board = recorded(folder, {name: [y] for name, y in answers.items()}) | backend
    return run(folder, {"suites": ["./cases"], "backends": [board]}, *args)


def with_element(y, value):
    changed = y.copy()
    changed.flat[y.size // 3] = value
    return changed


@pytest.mark.parametrize("is_stored", [False, True])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_one_wrong_element_and_a_small_error_in_all(tmp_path, dtype, is_stored):
    case, y = deep(dtype)
    case.expected = [y] if is_stored else None
    size = 1e4 * np.finfo(dtype).eps * np.abs(y).mean()
    wrong = {
        "nan": np.full_like(y, np.nan),
        "one_infinity": with_element(y, np.inf),
        "zeros": y * 0,
        "one_element": with_element(y, y.flat[y.size // 3] + (0.1 if is_stored else size)),
    }
    if not is_stored:  # ONNX's tolerance passes it
        wrong["all_slightly"] = y * dtype(1 + 1e3 * np.finfo(dtype).eps)
    right = y if not is_stored else deep(dtype, multiply=lambda a, b: a[:, ::-1] @ b[::-1])[1]
    done = judge(tmp_path, case, {"right": right, **wrong})
    assert done.statuses("board") == {"right": "pass", **dict.fromkeys(wrong, "mismatch")}
    assert done.results("board")["one_element"]["outputs"][0]["mismatch_count"] == 1
    assert set(done.statuses("reference").values()) <= {"pass"}


@pytest.mark.parametrize(("rows", "outputs"), [(1, 1), (1, 3), (512, 4096)])
def test_outputs_from_one_element_to_millions(tmp_path, rows, outputs):
    case, y = deep(rows=rows, width=64, outputs=outputs)
    off = with_element(y, y.flat[y.size // 3] + 2e-3 * np.abs(y).max())
    done = judge(tmp_path, case, {"right": y, "off": off})
    assert done.statuses("board") == {"right": "pass", "off": "mismatch"}


def test_the_size_of_the_error_is_reported_and_shown(tmp_path):
    case, y = deep()
    done = judge(tmp_path, case, {"right": y, "scaled": y * np.float32(1.01)})
    right, scaled = (done.results("board")[name]["outputs"][0] for name in ("right", "scaled"))
    assert 0.1 < right["noise_ratio"] < 1.5 < 1000 < scaled["noise_ratio"]
    assert scaled["relative_rms_error"] == pytest.approx(0.01, rel=1e-3)
    assert scaled["snr_db"] == pytest.approx(40, abs=0.01)
    assert scaled["cosine"] == pytest.approx(1)
    assert "relative RMS error 0.01, SNR 40 dB, cosine 1" in done.stdout
    assert f"{right['noise_ratio']:.3g}" in done.stdout
    markdown = conformance("report", tmp_path / "out", "--format", "markdown").stdout
    assert "Noise ratio" in markdown and f"{right['noise_ratio']:.3g}" in markdown


def sums_and_softmax(dtype):
    a, b, x = noise(8, 2048, dtype=dtype), noise(2048, 8, dtype=dtype), noise(2, 4096, dtype=dtype)
    powers = np.exp(x.astype(float))
    return {
        "matmul": (node_case("MatMul", 13, [a, b]), a.astype(float) @ b.astype(float)),
        "sum": (node_case("ReduceSum", 13, [abs(x)], keepdims=0), np.abs(x.astype(float)).sum()),
        "mean": (node_case("ReduceMean", 18, [x, i64(1)], keepdims=0), x.astype(float).mean(1)),
        "softmax": (node_case("Softmax", 13, [x]), powers / powers.sum(1, keepdims=True)),
    }


@pytest.mark.parametrize("is_stored", [False, True])
@pytest.mark.parametrize("name", ["matmul", "sum", "mean", "softmax"])
@pytest.mark.parametrize("dtype", HALVES)
def test_zeros_negation_and_doubling_in_16_bits(tmp_path, dtype, name, is_stored):
    case, exact = sums_and_softmax(dtype)[name]
    factors = {"right": 1, "zeros": 0, "negated": -1, "doubled": 2}
    answers = {key: np.asarray(exact * factor).astype(dtype) for key, factor in factors.items()}
    case.expected = [answers["right"]] if is_stored else None
    expected = dict.fromkeys(factors, "mismatch") | {"right": "pass"}
    assert judge(tmp_path, case, answers).statuses("board") == expected


@pytest.mark.parametrize(
    ("dtype", "precision", "status"),
    [
        (np.float32, None, "mismatch"),
        (np.float32, "float16_sums", "pass"),
        (np.float16, None, "inconclusive"),
        (np.float16, "float32", "mismatch"),
        (np.float16, "float16_sums", "pass"),
    ],
)
def test_sums_in_16_bits_are_told_from_faults(tmp_path, dtype, precision, status):
    case, y = deep(dtype, width=1024, multiply=plain_loop(np.float16), layers=4)
    declared = {"precision": precision} if precision else {}
    results = judge(tmp_path, case, {"sums": y, "fault": -y}, **declared).results("board")
    assert (results["sums"]["status"], results["fault"]["status"]) == (status, "mismatch")
    assert "diagnoses" not in results["fault"]
    if not precision:
        assert [d["format"] for d in results["sums"]["diagnoses"]] == ["float16"]


def test_a_wrong_scale_or_element_is_not_taken_for_sums_in_16_bits(tmp_path):
    case, y = deep(np.float16, width=1024, layers=4)
    size = 0.1 * np.abs(y).mean()
    wrong = {"scale": y * np.float16(1.015), "one": with_element(y, y.flat[y.size // 3] + size)}
    assert judge(tmp_path, case, wrong).statuses("board") == dict.fromkeys(wrong, "mismatch")


@pytest.mark.parametrize(("count", "status"), [(20_000, "pass"), (1_000_000, "mismatch")])
def test_a_plain_loop_may_drift_as_far_as_onnxs_tolerance(tmp_path, count, status):
    x = np.full(count, 0.1, np.float32)
    drifted = np.cumsum(x)[-1]
    assert abs(drifted / (count * 0.1) - 1) > 1e-4
    case = node_case("ReduceSum", 13, [x], keepdims=0)
    assert judge(tmp_path, case, {"a": np.asarray(drifted)}).statuses("board") == {"a": status}
