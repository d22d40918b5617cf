"""The worked examples of docs/gate.md and docs/bisect.md, on real releases of ONNX Runtime."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.support.bisecting import BISECT
from tests.support.product import ROOT, conformance

EXAMPLE = ROOT / "examples" / "onnxruntime-releases"
SAME_UPPER = "test_averagepool_same_upper_include_pad_opset19"


@pytest.fixture
def releases(monkeypatch):
    """A folder in the cache of scripts/environment.sh, so that each release is fetched once."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = (
        Path(os.environ.get("CONFORMANCE_CACHE") or caches / "conformance") / "onnxruntime-releases"
    )
    monkeypatch.setenv("ORT_RELEASES", str(folder))
    return folder


def test_the_gate_from_1_20_1_to_1_21_1(releases, tmp_path):
    subprocess.run([EXAMPLE / "install.sh", "1.20.1", "1.21.1"], check=True)
    done = conformance(
        *("gate", "--config", ROOT / "configs" / "onnxruntime.json", "--suite", "regressions"),
        *("--baseline-env", f"ORT_LIBRARY={releases}/1.20.1/libonnxruntime.so"),
        *("--candidate-env", f"ORT_LIBRARY={releases}/1.21.1/libonnxruntime.so"),
        *("--out", tmp_path),
    )
    assert done.returncode == 1, done.stderr
    gate = json.loads((tmp_path / "gate.json").read_text())
    assert {SAME_UPPER, "test_max_int64_beyond_int32"} <= {r["case"] for r in gate["regressions"]}
    assert "test_averagepool_ceil_include_pad_opset19" in {fix["case"] for fix in gate["fixes"]}
    assert "backends.onnxruntime.version: 1.20.1 -> 1.21.1" in done.stdout


def test_bisecting_releases_names_1_21_1(releases, tmp_path):
    subprocess.run(
        [
            *(BISECT, "--config", EXAMPLE / "config.json", "--case", SAME_UPPER, "--out", tmp_path),
            *("--versions", "1.19.2,1.20.1,1.21.1,1.22.2,1.24.2"),
            *("--build", './install.sh "$BISECT_VERSION"'),
        ],
        cwd=EXAMPLE,
        check=True,
    )
    answer = json.loads((tmp_path / "bisect.json").read_text())
    assert (answer["last_good"], answer["first_bad"], answer["skipped"]) == ("1.20.1", "1.21.1", [])
