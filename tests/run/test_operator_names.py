"""An operator is known by its domain and its name."""

import numpy as np
import pytest

from tests.support.cases import f32, node_case
from tests.support.product import ONNXRUNTIME, run

X = f32(1, 2, 3)


@pytest.fixture
def config(tmp_path):
    """Each stored output is off by 1%."""
    y = f32(0.8413447, 1.9544997, 2.9959503) * np.float32(1.01)
    node_case("Gelu", 20, [X], [y]).write(tmp_path / "cases" / "standard")
    for name, op in (("contrib", "Gelu"), ("quick", "QuickGelu")):
        case = node_case("Gelu", 20, [X], [y])
        case.model.graph.node[0].domain, case.model.graph.node[0].op_type = "com.microsoft", op
        case.model.opset_import.add(domain="com.microsoft", version=1)
        case.write(tmp_path / "cases" / name)
    return {"suites": ["cases"], "backends": [ONNXRUNTIME]}


@pytest.mark.parametrize(
    ("op", "selected"),
    [
        ("Gelu", {"standard": ["Gelu"]}),
        ("ai.onnx.Gelu", {"standard": ["Gelu"]}),
        ("com.microsoft.Gelu", {"contrib": ["com.microsoft.Gelu"]}),
        ("QuickGelu", {"quick": ["QuickGelu"]}),
        ("com.microsoft.QuickGelu", {"quick": ["QuickGelu"]}),
    ],
)
def test_op_selects_one_operator(tmp_path, config, op, selected):
    results = run(tmp_path, config, "--op", op).results("ort")
    assert {case: result["operators"] for case, result in results.items()} == selected


@pytest.mark.parametrize(("op", "case"), [("Gelu", "standard"), ("com.microsoft.Gelu", "contrib")])
def test_an_override_loosens_one_operator(tmp_path, config, op, case):
    config["tolerance"] = {"rule": "onnx", "overrides": [{"op": op, "rule": "xla"}]}
    statuses = run(tmp_path, config).statuses("ort")
    assert [name for name, status in statuses.items() if status == "pass"] == [case]


def test_the_domain_may_be_given_for_any_suite(tmp_path):
    def selected(suite, op):
        config = {"suites": [suite], "backends": [ONNXRUNTIME]}
        return run(tmp_path, config, "--op", op).statuses("ort")

    assert selected("edges", "ai.onnx.Softsign") == selected("edges", "Softsign")
    assert selected("onnx-node", "ai.onnx.ml.Binarizer") == selected("onnx-node", "Binarizer")
