"""One run of the whole default suite, and what it must show."""

import fnmatch
import json
import re
import shlex
import subprocess

import onnx.defs
import pytest

from tests.support.engines import only
from tests.support.product import ONNXRUNTIME, ROOT, conformance, run

FAILURES = {"mismatch", "compile_error", "run_error", "crash"}
RANDOM = re.compile("Random.*|Bernoulli|Multinomial")


@pytest.fixture(scope="module")
def whole_run(tmp_path_factory):
    config = {"suites": ["edges"], "backends": [ONNXRUNTIME], "max_elements": 2}
    return run(tmp_path_factory.mktemp("edges"), config, validate=False)


@pytest.fixture(scope="module")
def results(whole_run):
    return whole_run.results("ort")


def matching(results, glob):
    found = [results[name] for name in fnmatch.filter(results, glob)]
    assert found, glob
    return found


def test_the_reference_runs_every_case(whole_run, results):
    names = conformance("list", "cases", "--suite", "edges").stdout.split()
    assert 45_000 < len(names) < 55_000
    assert sorted(results) == sorted(names)
    # Without stored outputs, the reference has a result only where it fails.
    assert {name: r["message"] for name, r in whole_run.results("reference").items()} == {}


def test_every_deterministic_operator_version_is_the_subject_of_a_case(results):
    subjects = {
        (op, onnx.defs.get_schema(op, opset).since_version)
        for op, opset in {
            (op, result["opset"])
            for name, result in results.items()
            for op in result["operators"]
            if name.startswith(op.lower() + "_")
        }
    }
    wanted = set()
    for op in {s.name for s in onnx.defs.get_all_schemas() if not s.domain}:
        for opset in range(7, onnx.defs.onnx_opset_version() + 1):
            if onnx.defs.has(op, opset) and not RANDOM.fullmatch(op):
                schema = onnx.defs.get_schema(op, opset)
                if not schema.deprecated:
                    wanted.add((op, schema.since_version))
    assert len(wanted) > 450
    assert wanted - subjects == set()


@pytest.mark.parametrize(
    "glob",
    [
        "averagepool_v11_sweep_*_p??_ceil_mode_count_include_pad",
        "averagepool_v22_sweep_*_d1_same_upper_count_include_pad",
        "averagepool_v22_sweep_*_d2_same_upper",
        "pad_maxpool_*",
        "pad_v*",
        "cast_cast_*_float_*",
        "max_*_int64_*",
        "layernormalization_*_float_offset_*",
    ],
)
def test_it_finds_the_faults_known_from_bug_reports(results, glob):
    assert any(result["status"] == "mismatch" for result in matching(results, glob))


def test_the_cases_on_the_findings_pages_fail(tmp_path):
    pages = "".join(page.read_text() for page in (ROOT / "docs").glob("findings*.md"))
    names = set(re.findall(r"`([a-z0-9_]+_v\d+_[a-z0-9_]+)`", pages))
    assert len(names) > 70
    done = run(tmp_path, {"suites": ["edges"], "backends": [ONNXRUNTIME]}, *only(*names))
    failing = {name for name, status in done.statuses("ort").items() if status in FAILURES}
    assert names - failing <= {"convinteger_v10_int8_special_4"}  # which needs a CPU without VNNI


def test_only_a_feature_that_is_called_unsupported_is_declined(results):
    def statuses(glob):
        return {result["status"] for result in matching(results, glob)}

    assert statuses("conv_v*_sweep_*_d2_same_upper") == {"unsupported"}
    assert statuses("lrn_v13_float_constant_8") == {"compile_error"}  # a failed assertion
    assert all(r.get("message") for r in results.values() if r["status"] == "unsupported")


def test_no_right_result_is_called_narrow(results):
    assert [name for name, r in results.items() if r["status"] == "pass" and "diagnoses" in r] == []


@pytest.mark.parametrize(
    "op", ["add", "div", "exp", "tanh", "gemm", "matmul", "conv", "softmax", "reducesum", "lstm"]
)
def test_correct_float32_arithmetic_raises_no_alarm(results, op):
    statuses = [
        result["status"]
        for theme in ("plain", "long", "constant")
        for result in matching(results, f"{op}_v*_float_{theme}_*")
    ]
    assert "mismatch" not in statuses
    assert statuses.count("pass") > len(statuses) / 2


def test_repro_carries_the_seed(tmp_path):
    suite = "edges:seed=7,budget=60000"
    first = run(tmp_path, {"suites": [suite], "backends": [ONNXRUNTIME]}, "-k", "cast_cast_v13_f*")
    failure = next(r for r in first.results("ort").values() if r["status"] == "mismatch")
    assert suite in shlex.split(failure["repro"])
    again = subprocess.run(failure["repro"], shell=True, cwd=tmp_path, capture_output=True)
    assert again.returncode == 1
    (repeated,) = json.loads((tmp_path / "conformance-out/repro/report.json").read_text())[
        "results"
    ]
    assert repeated["outputs"] == failure["outputs"]
