"""The example plugin, and what `doctor` makes of a handshake."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.support.engines import only
from tests.support.product import ONNXRUNTIME, ROOT, conformance, run_config

EXAMPLE = ROOT / "examples" / "plugin"


def test_the_example_builds_elsewhere_and_passes(tmp_path):
    assert len((EXAMPLE / "plugin.cpp").read_text().splitlines()) < 100
    copy = shutil.copytree(EXAMPLE, tmp_path / "plugin")
    compiler = "-DCMAKE_CXX_COMPILER=x86_64-conda-linux-gnu-g++"
    subprocess.run(["cmake", "-S", copy, "-B", copy / "build", "-GNinja", compiler], check=True)
    subprocess.run(["cmake", "--build", copy / "build"], check=True)

    doctor = conformance("doctor", "--config", copy / "config.json")
    result = run_config(copy / "config.json", tmp_path, *only("test_relu", "test_abs"))

    assert doctor.returncode == 0
    for text in ("example (plugin): ready", "protocol 1", str(copy / "build/plugin"), "sha256"):
        assert text in doctor.stdout
    assert result.statuses("example") == {"test_relu": "pass", "test_abs": "unsupported"}


def greeting(header):
    """A plugin that sends one message."""
    text = json.dumps(header).encode()
    data = b"CNFM" + (1).to_bytes(4, "little") + len(text).to_bytes(4, "little") + text
    return [sys.executable, "-c", f"import os; os.read(3, 9999); os.write(3, {data!r})"]


def doctor(folder, *backends):
    (folder / "config.json").write_text(json.dumps({"backends": backends}))
    return conformance("doctor", "--config", folder / "config.json")


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        (greeting({"type": "ready", "protocol": 2}), "speaks protocol 2"),
        (greeting({"type": "refusal", "message": "no licence"}), "no licence"),
        (["sh", "-c", "echo hello >&3; sleep 9"], "does not start with 'CNFM'"),
        (["sh", "-c", "echo out of luck; exit 3"], "out of luck"),
        (["./absent"], "was not found"),
    ],
)
def test_doctor_explains_a_bad_handshake_and_goes_on(command, complaint, tmp_path):
    done = doctor(tmp_path, {"type": "plugin", "command": command}, ONNXRUNTIME)

    assert done.returncode == 2
    assert complaint in done.stdout
    assert "ort (onnxruntime): ready" in done.stdout
    assert "libonnxruntime" in done.stdout


def test_doctor_lets_an_optional_backend_be_missing(tmp_path):
    done = doctor(tmp_path, {"type": "plugin", "command": ["./absent"], "optional": True})

    assert done.returncode == 0
    assert "cannot start, but is optional" in done.stdout


def test_doctor_notices_missing_expectations(tmp_path):
    done = doctor(tmp_path, {**ONNXRUNTIME, "expectations": "absent.json"})

    assert done.returncode == 2
    assert "absent.json" in done.stdout
