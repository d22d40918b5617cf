"""Each diagnosis, on recordings computed with NumPy, and the look-alikes that must get none."""

import json

import numpy as np
import pytest

from tests.support.backends import recorded
from tests.support.cases import f32, graph_case, i64, node_case, noise
from tests.support.product import conformance, run

X = noise(2, 3, 4)
ROW = f32([[[1.5, 2.25, 4.5, 8.75]]])


def softmax(x, axes):
    return np.exp(x) / np.exp(x).sum(axes, keepdims=True)


def spoilt(array, where, value):
    copy = array.copy()
    copy.reshape(-1)[where] = value
    return copy


def attribute(name, change, as_if):
    return {"id": "attribute_changed", "attribute": name, "change": change, "as_if": as_if}


def pool(x, **attributes):
    return node_case("MaxPool", 12, [x], **attributes)


LEAKY = node_case("LeakyRelu", 16, [X], alpha=0.25)
LEAKY_BY_DEFAULT = np.where(X < 0, X * np.float32(0.01), X)
NEG = node_case("Neg", 13, [X])
GRID = noise(1, 1, 4, 4)
CUBE = noise(3, 3, 3)
IN_A_BRANCH = """g (bool c, float[2, 3, 4] x) => (float[2, 3, 4] y) { y = If(c) <
    then_branch = t () => (float[2, 3, 4] a) { a = LeakyRelu<alpha = 0.25>(x) },
    else_branch = e () => (float[2, 3, 4] b) { b = Identity(x) }> }"""

# The case, the backend's output, and the fields of each diagnosis that it must get.
NAMED = {
    # One cell of padding, where two are due.
    "undilated_pad_of_a_pool": (
        pool(ROW, kernel_shape=[2], dilations=[2], auto_pad="SAME_UPPER"),
        f32([[[4.5, 8.75, 4.5]]]),
        [{"id": "same_pad_ignores_dilation", "operator": "MaxPool"}],
    ),
    "undilated_pad_of_a_convolution": (
        node_case("Conv", 22, [ROW, f32([[[1, 10]]])], dilations=[2], auto_pad="SAME_LOWER"),
        f32([[[22.5, 46.5, 89.75]]]),
        [{"id": "same_pad_ignores_dilation", "operator": "Conv"}],
    ),
    "ignored": (LEAKY, LEAKY_BY_DEFAULT, [attribute("alpha", "default", pytest.approx(0.01))]),
    "in_a_subgraph": (
        graph_case(IN_A_BRANCH, 16, [np.array(True), X]),
        LEAKY_BY_DEFAULT,
        [{"operator": "LeakyRelu", "attribute": "alpha"}],
    ),
    "wrong_shape": (
        node_case("ReduceMax", 13, [X], axes=[1], keepdims=0),
        X.max(1, keepdims=True),
        [attribute("keepdims", "default", 1)],
    ),
    "one_index": (
        node_case("ArgMax", 13, [f32([[2, 2], [3, 10]])], axis=1, select_last_index=1),
        i64([[0], [1]]),
        [attribute("select_last_index", "default", 0)],
    ),
    "another_choice": (
        node_case("Pad", 18, [ROW, i64(0, 0, 2, 0, 0, 2)], mode="reflect"),
        np.pad(ROW, [(0, 0), (0, 0), (2, 2)], "edge"),
        [attribute("mode", "choice", "edge")],
    ),
    "another_axis": (
        node_case("Softmax", 13, [X], axis=1),
        softmax(X, 0),
        [attribute("axis", "choice", 0)],
    ),
    "reversed": (
        pool(GRID, kernel_shape=[1, 1], strides=[1, 2]),
        GRID[:, :, ::2],
        [attribute("strides", "reversed", [2, 1])],
    ),
    "swapped": (
        pool(ROW, kernel_shape=[2], pads=[1, 0]),
        f32([[[2.25, 4.5, 8.75, 8.75]]]),
        [attribute("pads", "swapped", [0, 1])],
    ),
    "other_opset": (
        node_case("Softmax", 13, [X], axis=1),
        softmax(X, (1, 2)),
        [{"id": "other_opset", "operator": "Softmax", "as_if": 11}],
    ),
    "layout_and_shape": (
        NEG,
        -X.transpose(0, 2, 1),
        [{"id": "layout_permuted", "as_if": [0, 2, 1]}],
    ),
    "layout_alone": (
        NEG,
        -X.transpose(2, 0, 1).reshape(X.shape),
        [{"id": "layout_permuted", "as_if": [2, 0, 1]}],
    ),
    "tie": (
        node_case("Transpose", 13, [CUBE], perm=[1, 2, 0]),
        CUBE.transpose(2, 0, 1),
        [attribute("perm", "inverted", [2, 0, 1]), {"id": "layout_permuted"}],
    ),
    "non_finite": (
        NEG,
        spoilt(spoilt(-X, slice(5, 12), np.nan), 7, np.inf),
        [{"id": "non_finite_block", "first": 5, "count": 7}],
    ),
}

UNNAMED = {
    "all_but_one_element": (LEAKY, spoilt(LEAKY_BY_DEFAULT, 23, 5)),
    "right_values_in_another_shape": (LEAKY, LEAKY_BY_DEFAULT.reshape(6, 4)),
    "right_values_in_another_type": (LEAKY, LEAKY_BY_DEFAULT.astype(np.float64)),
    "nearly_the_default": (LEAKY, np.where(X < 0, X * np.float32(0.0101), X)),
    "layout_but_for_one": (NEG, spoilt(-X.transpose(0, 2, 1), 0, 9)),
    "two_blocks": (NEG, spoilt(-X, [2, 3, 7, 8], np.nan)),
    "a_block_and_a_wrong_value": (NEG, spoilt(spoilt(-X, [2, 3], np.nan), 9, 7)),
    "nothing_but_nan": (NEG, np.full_like(X, np.nan)),
    # The rivals below do give these outputs, but so would a backend that wrote nothing.
    "zeros": (node_case("CumSum", 14, [noise(1, 5), np.array(0)]), np.zeros((1, 5), np.float32)),
    "false": (node_case("IsInf", 10, [f32(np.inf, 1)]), np.array([False, False])),
    "index_zero": (node_case("ArgMax", 13, [f32(2, 2)], select_last_index=1), i64(0)),
    "two_flags": (node_case("Not", 1, [np.tri(2) > 0]), np.tri(2).T == 0),
    # With the pads swapped, the last window would hold only padding, and so admit any value.
    "undefined_in_the_rival": (
        pool(ROW, kernel_shape=[1], pads=[1, 0]),
        f32([[[1.5, 2.25, 4.5, 8.75, 3]]]),
    ),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("diagnoses")
    rows = NAMED | UNNAMED
    for name, (case, *_) in rows.items():
        case.write(folder / "cases" / name)
    backend = recorded(folder, {name: [row[1]] for name, row in rows.items()})
    return run(folder, {"suites": ["./cases"], "backends": [backend]}).results("board")


@pytest.mark.parametrize("name", NAMED)
def test_the_cause_is_named(results, name):
    wanted = NAMED[name][2]
    found = results[name].get("diagnoses", [])
    assert results[name]["status"] == "mismatch"
    assert len(found) == len(wanted), found
    assert [{key: d.get(key) for key in w} for d, w in zip(found, wanted)] == wanted


@pytest.mark.parametrize("name", UNNAMED)
def test_no_cause_is_named(results, name):
    assert (results[name]["status"], results[name].get("diagnoses")) == ("mismatch", None)


@pytest.mark.parametrize(
    ("diagnosis", "exit_code"),
    [({}, 0), ({"diagnosis": "attribute_changed"}, 0), ({"diagnosis": "other_opset"}, 1)],
)
def test_an_expectation_without_a_diagnosis_accepts_any(tmp_path, diagnosis, exit_code):
    LEAKY.write(tmp_path / "cases" / "leaky")
    entries = [{"case": "leaky", "status": "mismatch", **diagnosis}]
    (tmp_path / "expected.json").write_text(json.dumps({"schema_version": 1, "cases": entries}))
    backend = recorded(tmp_path, {"leaky": [LEAKY_BY_DEFAULT]}) | {"expectations": "expected.json"}
    done = run(tmp_path, {"suites": ["./cases"], "backends": [backend]})
    assert done.results("board")["leaky"]["diagnoses"][0]["id"] == "attribute_changed"
    assert done.exit_code == exit_code, done.stdout


def test_failures_with_one_cause_are_one_finding(tmp_path):
    outputs = {}
    for length in range(3, 33):
        x = noise(2, length)
        name = f"sum_{length}"
        case = node_case("CumSum", 14 if length % 2 else 11, [x, np.array(1)], reverse=1)
        case.write(tmp_path / "cases" / name)
        outputs[name] = [np.cumsum(x, 1)]
    outputs["sum_20"] = [outputs["sum_20"][0] + 1]
    config = {"suites": ["./cases"], "backends": [recorded(tmp_path, outputs)]}

    done = run(tmp_path, config, "--jobs", 3)
    many, odd_one = done.report["findings"]
    assert (many["count"], many["cause"]) == (29, "attribute_changed (reverse ignored)")
    assert (many["smallest"]["case"], many["opsets"]) == ("sum_3", [11, 14])
    assert many["shared"] == {
        "attributes": {"exclusive": "0", "reverse": "1"},
        "input_type": "float",
    }
    assert (odd_one["count"], odd_one["cause"]) == (1, "wrong values")
    assert "finding 29 x mismatch in CumSum on board" in done.stdout
    shown = [line.split()[1] for line in done.stdout.splitlines() if line.startswith("mismatch")]
    assert shown == ["sum_3", "sum_20"]

    for shard in (1, 2):
        run(tmp_path, config, "--shard", f"{shard}/2", "--jobs", 1)
        (tmp_path / "out").rename(tmp_path / f"shard{shard}")
    conformance("merge", tmp_path / "shard2", tmp_path / "shard1", "--out", tmp_path / "merged")
    merged = json.loads((tmp_path / "merged" / "report.json").read_text())
    assert merged["findings"] == done.report["findings"]
