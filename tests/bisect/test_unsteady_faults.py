"""Faults that do not show alike in every run, and changes that no verdict shows."""

import json
import subprocess

import numpy as np
import onnx
import pytest

from tests.support.backends import recorded, shell_backend
from tests.support.cases import node_case
from tests.support.product import CONFORMANCE

X = np.arange(1, 201, dtype=np.float32)


def bisect(folder, backend, count, *words):
    (folder / "config.json").write_text(json.dumps({"suites": ["cases"], "backends": [backend]}))
    versions = ",".join(str(number + 1) for number in range(count))
    command = [
        CONFORMANCE.with_name("conformance-bisect"),
        "--config",
        "config.json",
        "--case",
        "c",
        "--versions",
        versions,
        *words,
    ]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    answer = folder / "conformance-out" / "bisect.json"
    return done, json.loads(answer.read_text()) if answer.exists() else None


def over_recordings(folder, outputs):
    for number, output in enumerate(outputs):
        recorded(folder, {"c": [output]}, str(number + 1))
    return bisect(folder, {"type": "recorded", "dir": "${BISECT_VERSION}"}, len(outputs))


def spoilt(first, count, error):
    return X + np.float32(error) * np.isin(X, range(first, first + count))


@pytest.mark.parametrize(
    ("second", "candidates"),
    [
        (spoilt(100, 43, 6), ["2"]),
        (spoilt(100, 43, 60), ["2", "3"]),
        (spoilt(100, 9, 5), ["2", "3"]),
    ],
    ids=["varies a little", "another size", "another count"],
)
def test_a_fault_is_followed_while_its_extent_varies_a_little(tmp_path, second, candidates):
    node_case("Identity", 13, [X], [X]).write(tmp_path / "cases" / "c")
    _, answer = over_recordings(tmp_path, [X, second, spoilt(1, 40, 5)])
    assert answer["candidates"] == candidates


def test_repeat_is_not_misled_by_a_lucky_pass(tmp_path):
    node_case("Identity", 13, [X], [X]).write(tmp_path / "cases" / "c")
    # From version 3 on it fails, but version 3 passes its first run.
    body = f"""
        [ "$BISECT_VERSION" -lt 3 ] && {{ answer; exit; }}
        [ "$BISECT_VERSION" = 3 ] && mkdir {tmp_path}/lucky && {{ answer; exit; }}
        exit 1"""
    backend = shell_backend(tmp_path, body)
    assert bisect(tmp_path, backend, 5)[1]["first_bad"] == "4"
    (tmp_path / "lucky").rmdir()
    _, answer = bisect(tmp_path, backend, 5, "--repeat", "3")
    assert (answer["first_bad"], answer["result"]["status"]) == ("3", "run_error")


@pytest.fixture
def custom_case(tmp_path):
    case = node_case("Neg", 13, [X], [-X])
    folder = case.write(tmp_path / "cases" / "c")
    case.model.graph.node[0].domain = "com.example"
    case.model.opset_import.add(domain="com.example", version=1)
    onnx.save(case.model, folder / "model.onnx")
    (folder / "test_data_set_0" / "output_0.pb").unlink()
    return tmp_path


def test_a_changed_output_is_followed_past_rounding(custom_case):
    last_bit = np.nextafter(X, np.float32(0))
    done, answer = over_recordings(custom_case, [X, last_bit, last_bit, X + 5, X + 5])
    assert (done.returncode, answer["last_good"], answer["first_bad"]) == (0, "3", "4")
    assert "the largest change is 5" in answer["reason"]


def test_ends_with_no_verdict_and_equal_outputs_stop_the_search(custom_case):
    done, answer = over_recordings(custom_case, [X, X + 5, X])
    assert (done.returncode, answer) == (2, None)
    assert "differ in its outputs" in done.stderr
