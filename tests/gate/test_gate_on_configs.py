"""`conformance gate` making its own reports, and expectations files in real runs."""

import json

import pytest

from tests.support.pooling_backend import SOURCE
from tests.support.product import conformance, run


@pytest.fixture
def gate(tmp_path, pooling):
    def call(*arguments, **configs):
        for name, changes in {"both": {}, **configs}.items():
            (tmp_path / name).write_text(json.dumps({**pooling, **changes}))
        sides = [
            f"--baseline-env=POOL={tmp_path}/right.py",
            f"--candidate-env=POOL={tmp_path}/faulty.py",
        ]
        return conformance("gate", "--config", "both", *sides, *arguments, cwd=tmp_path)

    return call


def test_runs_both_sides_and_keeps_their_reports(gate, tmp_path):
    done = gate()
    assert done.returncode == 1, done.stderr
    assert "AveragePool on pool, mismatch: divisor_counts_overhang\n    overhang\n" in done.stdout
    out = tmp_path / "conformance-out"
    again = conformance(
        "gate", "--baseline", out / "candidate", "--candidate", out / "baseline", "--out", out
    )
    assert (again.returncode, "1 fix" in again.stdout) == (0, True)
    assert gate("-k", "even").returncode == 0


def test_a_repro_command_carries_its_sides_variables(gate, tmp_path):
    gate("--candidate-env", "XLA_FLAGS=--a --b")
    (regression,) = json.loads((tmp_path / "conformance-out/gate.json").read_text())["regressions"]
    assert regression["repro"].startswith("XLA_FLAGS='--a --b' POOL=")


def test_sees_an_error_grow_within_the_tolerance(gate, tmp_path):
    (tmp_path / "faulty.py").write_text(SOURCE.replace("sum(window)", "1.0005 * sum(window)"))
    done = gate()
    assert (done.returncode, "Gate passed: 2 grown errors" in done.stdout) == (0, True)


def test_a_tolerance_loosened_in_the_candidates_config_cannot_hide_the_fault(gate):
    loose = {"tolerance": {"overrides": [{"op": "AveragePool", "rtol": 1}]}}
    done = gate("--candidate-config", "loose", loose=loose)
    assert done.returncode == 2
    assert "'auto; rtol=1,atol=0 for op AveragePool' in the candidate" in done.stderr
    assert gate("--candidate-config", "loose", "--allow-other-tolerance").returncode == 0


def test_a_skip_added_with_the_bump_cannot_hide_the_fault(gate):
    assert gate("--candidate-config", "skips", skips={"skip": {"over*": "later"}}).returncode == 1


def test_a_broken_candidate_config_is_found_before_the_baseline_runs(gate, tmp_path):
    assert gate("--candidate-config", "typo", typo={"sutes": []}).returncode == 2
    assert not (tmp_path / "conformance-out" / "baseline").exists()


def test_expectations_follow_a_fault_from_its_arrival_to_its_fix(tmp_path, pooling):
    pooling["backends"][0]["expectations"] = "expected.json"
    file = tmp_path / "expected.json"

    def exit_code(program, *arguments):
        return run(tmp_path, pooling, *arguments, env={"POOL": str(tmp_path / program)}).exit_code

    assert exit_code("faulty.py") == 2
    assert exit_code("faulty.py", "--update-expectations") == 0
    entry = {"case": "overhang", "suite": "cases", "status": "mismatch"}
    assert json.loads(file.read_text())["cases"] == [
        entry
        | {
            "diagnosis": "divisor_counts_overhang",
            "extent": {"wrong_elements": 1, "max_abs_error": 1.5},
        }
    ]
    assert (exit_code("faulty.py"), exit_code("right.py")) == (0, 1)
    assert exit_code("right.py", "--update-expectations", "-k", "even") == 0
    assert exit_code("faulty.py") == 0
    assert exit_code("right.py", "--update-expectations") == 0
    assert json.loads(file.read_text())["cases"] == []
