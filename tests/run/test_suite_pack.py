"""The one file from which the small cases of onnx-node are read."""

import json
import shutil
import subprocess

import pytest

from tests.support.product import CONFORMANCE, NODE_CASES, ONNXRUNTIME, ROOT, run

PACK = NODE_CASES.with_suffix(".pack")


def test_the_pack_gives_the_results_of_the_folders(tmp_path):
    def results(suite):
        done = run(tmp_path, {"suites": [suite], "backends": [ONNXRUNTIME]}, validate=False)
        unlike = ("suite", "duration_ms", "repro", "artifacts")
        return [{k: v for k, v in r.items() if k not in unlike} for r in done.report["results"]]

    packed = results("onnx-node")
    assert len(packed) == 2 * 1765
    assert packed == results(NODE_CASES)


@pytest.fixture
def suites(tmp_path):
    """Those of a copy of the program, with the pack and no case folder."""
    folder = tmp_path / "share" / "conformance" / "suites"
    (folder / "node").mkdir(parents=True)
    (tmp_path / "bin").mkdir()
    shutil.copy(CONFORMANCE, tmp_path / "bin")
    shutil.copy(PACK, folder)
    return folder


def run_copy(prefix, *args):
    command = [prefix / "bin" / "conformance", "run", "--suite", "onnx-node", "--out", prefix]
    config = ROOT / "configs" / "reference.json"
    return subprocess.run([*command, "--config", config, *args], capture_output=True, text=True)


def statuses(prefix):
    results = json.loads((prefix / "report.json").read_text())["results"]
    return {result["case"]: result["status"] for result in results}


def test_a_small_case_needs_no_folder_and_a_large_one_does(tmp_path, suites):
    run_copy(tmp_path, "-k", "test_add", "-k", "test_maxpool_3d_default")
    assert statuses(tmp_path) == {"test_add": "pass", "test_maxpool_3d_default": "invalid_case"}


def test_without_the_pack_the_folders_are_read(tmp_path, suites):
    (suites / "node.pack").unlink()
    shutil.copytree(NODE_CASES / "test_add", suites / "node" / "test_add")
    run_copy(tmp_path)
    assert statuses(tmp_path) == {"test_add": "pass"}


@pytest.mark.parametrize("kept", [0, 2, 100_000, -1])
def test_a_pack_that_is_cut_short_runs_nothing(tmp_path, suites, kept):
    (suites / "node.pack").write_bytes(PACK.read_bytes()[:kept])
    done = run_copy(tmp_path)
    assert done.returncode == 2
    assert "node.pack is broken" in done.stderr


def test_a_limit_names_the_file_of_a_packed_case(tmp_path):
    config = {"suites": ["onnx-node"], "backends": [], "limits": {"tensor_bytes": 16}}
    result = run(tmp_path, config, "-k", "test_add").results("reference")["test_add"]
    assert result["status"] == "invalid_case"
    assert "test_add/test_data_set_0/input_0.pb" in result["message"]
