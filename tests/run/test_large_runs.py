"""Large tensors and long runs, which take paths of their own to save memory."""

import json

import ml_dtypes
import numpy as np
import pytest
from onnx import TensorProto, numpy_helper

from tests.support.backends import identity_cases, recorded, shell_backend
from tests.support.cases import node_case, noise
from tests.support.product import ONNXRUNTIME, conformance, run

LENGTH = 1_000_003  # several blocks of a MiB, and a rest


def run_identity(folder, x, recording):
    node_case("Identity", 21, [x], [x]).write(folder / "cases" / "large")
    backend = recorded(folder, {"large": [x[:1]]})
    (backend["dir"] / "large" / "test_data_set_0" / "output_0.pb").write_bytes(recording)
    return run(folder, {"suites": ["./cases"], "backends": [backend]}).results("board")["large"]


def serialized(values):
    return numpy_helper.from_array(values).SerializeToString()


@pytest.mark.parametrize("dtype", [np.float32, np.int64, np.uint8, ml_dtypes.int4])
def test_each_wrong_element_of_a_large_tensor_is_found(tmp_path, dtype):
    x = (noise(LENGTH, dtype=np.int8) % 5).astype(dtype)
    wrong = [0, 2**18 - 1, 2**18, LENGTH - 1]
    y = x.copy()
    y[wrong] = 7
    (output,) = run_identity(tmp_path, x, serialized(y))["outputs"]
    assert [(e["index"], e["expected"], e["actual"]) for e in output["elements"]] == [
        ([i], int(x[i]), 7) for i in wrong
    ]


def test_the_fields_of_a_large_tensor_may_come_in_any_order(tmp_path):
    x = noise(LENGTH)
    head = TensorProto(dims=[LENGTH], data_type=TensorProto.FLOAT).SerializeToString()
    data = TensorProto(raw_data=x.tobytes()).SerializeToString()
    assert run_identity(tmp_path, x, data + head)["status"] == "pass"


def test_the_last_raw_data_counts_as_in_protobuf(tmp_path):
    x = noise(LENGTH)
    again = TensorProto(raw_data=(x + 1).tobytes()).SerializeToString()
    assert run_identity(tmp_path, x, serialized(x) + again)["status"] == "mismatch"


def test_a_large_tensor_that_is_cut_short_is_an_error(tmp_path):
    x = noise(LENGTH)
    result = run_identity(tmp_path, x, serialized(x)[:-1])
    assert result["status"] == "run_error"
    assert "cut short" in result["message"]


def test_a_large_tensor_goes_to_an_engine_and_back(tmp_path):
    x = noise(3, LENGTH)
    node_case("Neg", 13, [x], [-x]).write(tmp_path / "cases" / "large")
    done = run(tmp_path, {"suites": ["./cases"], "backends": [ONNXRUNTIME]}, "--tolerance", "exact")
    assert done.report["summary"] == {"ort": {"pass": 1}, "reference": {"pass": 1}}


def test_results_stay_in_order_behind_a_slow_case(tmp_path):
    names = [f"case_{i:02}" for i in range(30)]
    backend = shell_backend(tmp_path, '[ "$name" = case_00 ] && sleep 0.5; answer', name="zed")
    config = {"suites": [identity_cases(tmp_path, *names)], "backends": [backend]}
    results = run(tmp_path, config, "--jobs", "3").report["results"]
    assert [(r["case"], r["backend"]) for r in results] == [
        (name, backend) for name in names for backend in ("reference", "zed")
    ]
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["report.json"]


@pytest.mark.parametrize("count", [2, 12])
def test_a_slow_case_holds_up_no_other(tmp_path, count):
    """The first case ends only once all the others have run."""
    names = [f"case_{i:02}" for i in range(count)]
    seen = tmp_path / "seen"
    seen.mkdir()
    wait = f'until [ "$(ls "{seen}" | wc -l)" = {count} ]; do sleep 0.05; done'
    backend = shell_backend(
        tmp_path, f'touch "{seen}/$name"; [ "$name" = case_00 ] && {wait}; answer', name="zed"
    )
    config = {"suites": [identity_cases(tmp_path, *names)], "backends": [backend]}
    assert run(tmp_path, config, "--jobs", "2").statuses("zed") == dict.fromkeys(names, "pass")


def test_unexpected_results_beyond_those_listed_are_counted(tmp_path):
    names = [f"case_{i:03}" for i in range(130)]
    (tmp_path / "expected.json").write_text(
        json.dumps({"schema_version": 1, "cases": [{"case": "*", "status": "mismatch"}]})
    )
    config = {
        "suites": [identity_cases(tmp_path, *names)],
        "backends": [ONNXRUNTIME | {"expectations": "expected.json"}],
    }
    summary = tmp_path / "summary.md"
    done = run(tmp_path, config, env={"GITHUB_STEP_SUMMARY": str(summary)})
    assert done.exit_code == 1, done.stderr
    assert "pass case_099 on ort\nand 30 more\n" in done.stdout
    assert "130 unexpected results" in summary.read_text()
    assert "And 110 more" in summary.read_text()


def test_a_larger_budget_adds_that_many_cases_in_sorted_order():
    def names(suite):
        return conformance("list", "cases", "--suite", suite).stdout.split()

    default, larger = names("edges"), names("edges:budget=300000")
    assert larger == sorted(set(larger))
    assert set(default) < set(larger)
    assert len(larger) - len(default) == pytest.approx(250_000, rel=0.01)
