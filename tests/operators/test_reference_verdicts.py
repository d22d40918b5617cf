"""Where the reference must decline a model, or doubt its own answer."""

import numpy as np
import pytest

from tests.operators.control_cases import TRUE, doubling, scalar
from tests.operators.training_cases import DOMAIN
from tests.support.cases import f32, graph_case, i64, node_case, noise, write_values
from tests.support.product import run

ML = {"domains": {"ai.onnx.ml": 3}}


def verdict(folder, case, outputs, backend="board"):
    case.write(folder / "cases" / "case")
    recorded = folder / "recorded" / "case" / "test_data_set_0"
    recorded.mkdir(parents=True)
    write_values(recorded, "output", outputs, case.model.graph.output)
    board = {"name": "board", "type": "recorded", "dir": "./recorded"}
    return run(folder, {"suites": ["./cases"], "backends": [board]}).results(backend)["case"]


def test_gradient_names_the_operator_that_it_cannot_differentiate(tmp_path):
    text = f"""g (float[1] a) => (float[] d) {{
        y = Erf(a) d = {DOMAIN}.Gradient<xs = ["a"], y = "y">(a) }}"""
    case = graph_case(text, 21, [f32(1)], [f32(0.415)], domains={DOMAIN: 1})
    result = verdict(tmp_path, case, case.expected, "reference")
    assert result["status"] == "unsupported"
    assert "Erf" in result["message"]


def test_a_loop_without_an_end_meets_the_limit(tmp_path):
    x = f32(1, 3)
    case = graph_case(doubling('""', '""'), 21, [scalar(0), TRUE, x], [x, x])
    assert "limits.loop_iterations" in verdict(tmp_path, case, [x, x], "reference")["message"]


NEAR_TIES = {
    "branch": """c = Greater(e, t) y = If(c) <
        then_branch = a () => (int64[] u) { u = Constant<value_ints = [1]>() },
        else_branch = b () => (int64[] v) { v = Constant<value_ints = [0]>() }>""",
    "linear": """d = Sub(e, t) y, z = ai.onnx.ml.LinearClassifier
        <coefficients = [1.0], classlabels_ints = [0, 1]>(d)""",
    "tree": """d = Sub(e, t) y, z = ai.onnx.ml.TreeEnsembleClassifier<
        nodes_treeids = [0, 0, 0], nodes_nodeids = [0, 1, 2], nodes_featureids = [0, 0, 0],
        nodes_modes = ["BRANCH_LEQ", "LEAF", "LEAF"], nodes_values = [0.0, 0.0, 0.0],
        nodes_truenodeids = [1, 0, 0], nodes_falsenodeids = [2, 0, 0], class_treeids = [0, 0],
        class_nodeids = [1, 2], class_ids = [0, 1], class_weights = [1.0, 1.0],
        classlabels_int64s = [0, 1]>(d)""",
}


@pytest.mark.parametrize("name", NEAR_TIES)
@pytest.mark.parametrize(("threshold", "status"), [(np.e, "inconclusive"), (2.72, "mismatch")])
def test_only_a_near_tie_excuses_the_other_choice(tmp_path, name, threshold, status):
    text = f"g (float[1,1] x, float[1,1] t) => (int64[] y) {{ e = Exp(x) {NEAR_TIES[name]} }}"
    case = graph_case(text, 21, [f32([[1]]), f32([[threshold]])], **ML)
    assert verdict(tmp_path, case, [i64(1)])["status"] == status


@pytest.mark.parametrize(("factor", "status"), [(1, "pass"), (1.0005, "mismatch")])
def test_the_bound_of_a_transform_is_tight(tmp_path, factor, status):
    x = noise(1, 64, 1)
    z = np.fft.fft(x[..., 0]) * factor
    y = np.stack([z.real, z.imag], -1).astype(np.float32)
    assert verdict(tmp_path, node_case("DFT", 20, [x]), [y])["status"] == status


@pytest.mark.parametrize(
    ("exponent", "error", "status"),
    [
        (f32(19), 0, "pass"),
        (f32(19), 1, "inconclusive"),
        (f32(19), 1000, "mismatch"),
        (f32(18), 1, "mismatch"),
        (i64(19), 1, "mismatch"),
    ],
)
def test_only_a_floating_exponent_excuses_the_digits_past_a_double(
    tmp_path, exponent, error, status
):
    case = node_case("Pow", 15, [i64(7), exponent])
    assert verdict(tmp_path, case, [i64(7 ** int(exponent[0]) + error)])["status"] == status


@pytest.mark.parametrize(("version", "status"), [(10, "inconclusive"), (11, "mismatch")])
def test_only_slice_10_may_run_backward_to_int_max(tmp_path, version, status):
    case = node_case("Slice", version, [f32(1, 2, 3), i64(1), i64(2**63 - 1), i64(0), i64(-1)])
    assert verdict(tmp_path, case, [f32(2, 1)])["status"] == status


@pytest.mark.parametrize(("align_corners", "status"), [(1, "inconclusive"), (0, "mismatch")])
def test_one_pixel_has_no_corners_to_align(tmp_path, align_corners, status):
    inputs = [noise(1, 2, 3), i64(1, 1, 2, 1)]
    case = node_case("AffineGrid", 20, inputs, align_corners=align_corners)
    assert verdict(tmp_path, case, [np.full((1, 2, 1, 2), np.nan, np.float32)])["status"] == status
