"""The `workloads` suite gives real verdicts, for a right engine and for a wrong one."""

import onnx

from tests.support.engines import only
from tests.support.examining import planted
from tests.support.product import ONNXRUNTIME, conformance, run

PATIENT = {"jobs": 1, "timeout_seconds": 600}


def test_onnxruntime_passes_every_case_by_the_bound(tmp_path):
    done = run(tmp_path, {"suites": ["workloads"], "backends": [ONNXRUNTIME], **PATIENT})
    statuses = done.statuses("ort")
    assert {name: status for name, status in statuses.items() if status != "pass"} == {}
    assert len(statuses) == 101
    assert done.results("reference") == {}  # it has results only for stored outputs


def test_a_fault_inside_a_deep_case_is_a_mismatch(tmp_path):
    cases = ["vae_batch1", "adbench_gmm_d2_k5_n1000", "adbench_lstm_l2_c1024"]
    config = {"suites": ["workloads"], "backends": [planted("exp_is_base_two")], **PATIENT}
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
