"""ONNX Runtime by its version, from the wheels that pip fetches, or in a virtual environment."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.bisecting import BISECT
from tests.support.product import ONNXRUNTIME, ROOT, conformance, run

SAME_UPPER = "test_averagepool_same_upper_include_pad_opset19"
OFFLINE = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "", "PIP_CONFIG_FILE": os.devnull}


def run_abs(folder, env=None, **keys):
    folder.mkdir(exist_ok=True)
    return run(folder, {"backends": [ONNXRUNTIME | keys]}, "-k", "test_abs*", "-j", 2, env=env)


def version_in(done):
    assert done.exit_code == 0, done.stderr
    return done.report["backends"][0]["version"]


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    """A folder made as the message for offline machines says."""
    folder = tmp_path_factory.mktemp("wheels")
    download = [sys.executable, "-m", "pip", "download", "--no-deps", "onnxruntime==1.20.1"]
    subprocess.run(download, cwd=folder, check=True)
    return folder


def test_runs_at_the_same_time_fetch_once_and_later_ones_need_no_pip(tmp_path, wheels):
    cache = {"CONFORMANCE_CACHE": str(tmp_path / "cache")}
    left_by_a_killed_run = tmp_path / "cache/onnxruntime-wheels/1.20.1.draft/onnxruntime/capi"
    left_by_a_killed_run.mkdir(parents=True)
    (left_by_a_killed_run / "libonnxruntime.so.1.20.1").write_text("half")
    env = cache | OFFLINE | {"PIP_FIND_LINKS": str(wheels)}
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda name: run_abs(tmp_path / name, env, version="1.20.1"), "abc"))
    assert [version_in(done) for done in runs] == ["1.20.1"] * 3
    assert sum(done.stderr.count("Fetching ONNX Runtime") for done in runs) == 1
    assert version_in(run_abs(tmp_path, cache | {"PATH": ""}, version="1.20.1")) == "1.20.1"


@pytest.mark.parametrize(
    ("keys", "env", "message"),
    [
        ({"version": "1.20.1"}, {}, "pip download --no-deps onnxruntime==1.20.1"),
        ({"version": "1.20.1"}, {"PATH": ""}, "python3 is not on PATH"),
        ({"version": "latest"}, {}, "takes a release such as"),
        ({"version": "1.20.1/../x"}, {}, "takes a release such as"),
        ({"version": "1.20.1", "library": "./other.so"}, {}, "leave one out"),
    ],
)
def test_a_release_that_cannot_be_had_is_never_the_bundled_one(tmp_path, keys, env, message):
    done = run_abs(tmp_path, OFFLINE | env | {"CONFORMANCE_CACHE": str(tmp_path)}, **keys)
    assert (done.exit_code, message in done.stderr) == (2, True), done.stderr
    assert not (tmp_path / "onnxruntime-wheels" / "1.20.1").exists()


def test_a_virtual_environment_is_a_library(tmp_path, wheels):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / ".venv"], check=True)
    assert "has no onnxruntime" in run_abs(tmp_path, library=".venv").stderr
    pip = [sys.executable, "-m", "pip", "--python", tmp_path / ".venv/bin/python"]
    subprocess.run([*pip, "install", "--no-deps", "--no-compile", *wheels.iterdir()], check=True)
    assert version_in(run_abs(tmp_path, library=".venv")) == "1.20.1"


def test_the_shipped_config_gates_two_versions(tmp_path):
    done = conformance(
        *("gate", "--config", "onnxruntime", "--suite", "regressions", "--out", tmp_path),
        *("--baseline-env", "ORT_VERSION=1.20.1", "--candidate-env", "ORT_VERSION=1.21.1"),
    )
    assert done.returncode == 1, done.stderr
    gate = json.loads((tmp_path / "gate.json").read_text())
    assert SAME_UPPER in {regression["case"] for regression in gate["regressions"]}
    assert "backends.onnxruntime.version: 1.20.1 -> 1.21.1" in done.stdout


def test_a_bisect_needs_no_build_command(tmp_path):
    config = ROOT / "examples" / "onnxruntime-releases" / "wheels.json"
    search = ["--case", SAME_UPPER, "--versions", "1.19.2,1.20.1,1.21.1,1.24.2"]
    subprocess.run([BISECT, "--config", config, *search, "--out", tmp_path], check=True)
    answer = json.loads((tmp_path / "bisect.json").read_text())
    assert (answer["last_good"], answer["first_bad"], answer["skipped"]) == ("1.20.1", "1.21.1", [])
