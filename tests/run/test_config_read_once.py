"""A config may be a pipe, and may go away while its run lasts."""

import hashlib
import json
import subprocess

import pytest

from tests.support.backends import identity_cases, shell_backend
from tests.support.product import CONFORMANCE, ONNXRUNTIME, run

IREE_CONFIG = "{config_name: 'c', iree_compile_flags: [], iree_run_module_flags: []}"


def bash(folder, text, arguments):
    command = ["bash", "-c", f'"$0" {arguments}', CONFORMANCE, text]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize("source", ['<(printf %s "$1")', '/dev/stdin < <(printf %s "$1")'])
def test_a_piped_config_starts_its_paths_in_the_current_folder(tmp_path, source):
    identity_cases(tmp_path, "a")
    text = json.dumps({"suites": ["./cases"], "backends": [ONNXRUNTIME]})
    done = bash(tmp_path, text, f"run --out out --no-step-summary --config {source}")
    assert done.returncode == 0, done.stderr
    report = json.loads((tmp_path / "out" / "report.json").read_text())
    assert report["summary"]["ort"] == {"pass": 1}
    assert report["invocation"]["config_sha256"] == hashlib.sha256(text.encode()).hexdigest()


@pytest.mark.parametrize(
    "command",
    ["gate -k test_abs --no-step-summary", "replay out test_abs", "locate test_abs", "doctor"],
)
def test_every_command_takes_a_piped_config(tmp_path, command):
    config = {"backends": [ONNXRUNTIME]}
    run(tmp_path, config, "-k", "test_abs")
    done = bash(tmp_path, json.dumps(config), f'{command} --config <(echo "$1")')
    assert done.returncode == 0, done.stderr


def test_a_piped_config_of_iree_is_recognised(tmp_path):
    assert "c (iree): " in bash(tmp_path, IREE_CONFIG, 'doctor --config <(echo "$1")').stdout


def test_a_config_that_moves_during_the_run_costs_no_report(tmp_path):
    (tmp_path / "known.json").write_text('{"schema_version": 1, "cases": []}')
    script = f"mv {tmp_path}/config.json {tmp_path}/moved.json; exit 1"
    backend = shell_backend(tmp_path, script) | {"expectations": "known.json"}
    done = run(tmp_path, {"backends": [backend]}, "--suite", "onnx-node", "-k", "test_abs")
    assert (tmp_path / "moved.json").exists()
    assert (done.exit_code, done.statuses("mine")) == (1, {"test_abs": "run_error"})
