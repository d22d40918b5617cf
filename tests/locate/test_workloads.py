"""The `workloads` suite gives real verdicts, for a right engine and for a wrong one."""

import numpy as np
import onnx
import pytest

from tests.support.engines import only
from tests.support.examining import planted
from tests.support.product import ONNXRUNTIME, conformance, run

PATIENT = {"jobs": 1, "timeout_seconds": 600}


def test_onnxruntime_passes_every_case(tmp_path):
    done = run(tmp_path, {"suites": ["workloads"], "backends": [ONNXRUNTIME], **PATIENT})
    statuses = done.statuses("ort")
    assert {name: status for name, status in statuses.items() if status != "pass"} == {}
    assert len(statuses) == 101
    assert done.results("reference") == {}  # it has results only for stored outputs


def test_revision_2_has_even_weights_and_still_passes(tmp_path):
    def share_of_large_weights(suite):
        out = tmp_path / suite
        conformance("generate", "--suite", suite, "-k", "resnet_stem", "--all", "--out", out)
        tensors = onnx.load(out / "resnet_stem" / "model.onnx").graph.initializer
        (weights,) = [np.abs(onnx.numpy_helper.to_array(t)) for t in tensors if len(t.dims) == 4]
        return np.mean(weights > weights.max() / 2)

    assert share_of_large_weights("workloads") < 0.05
    assert share_of_large_weights("workloads:revision=latest") == pytest.approx(0.5, abs=0.02)
    config = {"suites": ["workloads:revision=2"], "backends": [ONNXRUNTIME], **PATIENT}
    done = run(tmp_path, config, *only("vae_*", "resnet_stem", "resnet_bottleneck", "feed_*"))
    assert list(done.statuses("ort").values()) == ["pass"] * 5
    unknown = run(tmp_path, config, "--suite", "workloads:revision=3")
    assert (unknown.exit_code, "its latest is 2" in unknown.stderr) == (2, True)


@pytest.mark.parametrize("suite", ["workloads", "workloads:revision=2"])
def test_a_fault_inside_a_deep_case_is_a_mismatch(tmp_path, suite):
    cases = ["vae_batch1", "adbench_gmm_d2_k5_n1000", "adbench_lstm_l2_c1024"]
    config = {"suites": [suite], "backends": [planted("exp_is_base_two")], **PATIENT}
    done = run(tmp_path, config, *only(*cases))
    assert done.statuses("planted") == dict.fromkeys(cases, "mismatch")


def test_generate_writes_a_case_for_other_runners(tmp_path):
    name, cases = "matmul_m127_n33_k47", tmp_path / "cases"
    assert (
        conformance("generate", "--suite", "workloads", "-k", name, "--out", cases).returncode == 0
    )
    onnx.checker.check_model(cases / name / "model.onnx", full_check=True)
    done = run(tmp_path, {"suites": [cases], "backends": [ONNXRUNTIME], "tolerance": "onnx"})
    assert done.statuses("ort") == done.statuses("reference") == {name: "pass"}
