"""`conformance replay`."""

import json
import shutil

import pytest

from tests.support.product import conformance, run


@pytest.fixture
def report(tmp_path, pooling):
    env = {"POOL": str(tmp_path / "faulty.py"), "XLA_FLAGS": "--in_ci"}
    assert run(tmp_path, pooling, "--tolerance", "ulp:3", env=env).exit_code == 1
    return tmp_path / "out" / "report.json"


def test_repeats_a_failure_with_the_reports_variables_and_options(tmp_path, report):
    done = conformance("replay", report, "overhang", cwd=tmp_path, env={"XLA_FLAGS": "--in_ci"})
    assert done.returncode == 1, done.stderr
    assert "divisor_counts_overhang" in done.stdout
    assert "The result is the same as in the report.\nNothing that" in done.stdout
    replayed = json.loads((tmp_path / "conformance-out/replay/report.json").read_text())
    assert replayed["invocation"]["options"] == ["--tolerance", "ulp:3"]


def test_lists_what_differs_when_the_result_does(tmp_path, report):
    done = conformance(
        "replay", report, "overhang", cwd=tmp_path, env={"POOL": str(tmp_path / "right.py")}
    )
    assert done.returncode == 0, done.stderr
    assert "divisor_counts_overhang in the report, but pass here" in done.stdout
    assert "variables.XLA_FLAGS: --in_ci -> (none)" in done.stdout
    assert f"variables.POOL: {tmp_path}/faulty.py -> {tmp_path}/right.py" in done.stdout


def test_finds_the_config_and_the_cases_of_another_machines_checkout(tmp_path, report):
    report.write_text(report.read_text().replace(str(tmp_path), "/ci/work/checkout"))
    env = {"POOL": str(tmp_path / "faulty.py")}
    assert conformance("replay", report, "overhang", cwd=tmp_path, env=env).returncode == 1

    shutil.move(tmp_path / "config.json", tmp_path / "mine.json")
    done = conformance("replay", report, "overhang", cwd=tmp_path, env=env)
    assert (done.returncode, "--config" in done.stderr) == (2, True)
    done = conformance("replay", report, "overhang", "--config", "mine.json", cwd=tmp_path, env=env)
    assert done.returncode == 1


def test_a_replay_that_tests_nothing_is_no_pass(tmp_path, report):
    (tmp_path / "faulty.py").write_text("raise SystemExit(77)")
    assert conformance("replay", report, "overhang", cwd=tmp_path).returncode == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["overhung"], "did you mean 'overhang'"),
        (["overhang", "--backend", "pol"], "did you mean 'pool'"),
        (["overhang", "--out", "out"], "would overwrite"),
    ],
)
def test_bad_usage(tmp_path, report, arguments, message):
    done = conformance("replay", report, *arguments, cwd=tmp_path)
    assert done.returncode == 2
    assert message in done.stderr
