"""The example kernel passes, and each fault planted in it is caught. All on PoCL."""

import numpy as np
import pytest

from tests.kernels.workers import EXAMPLES, POCL, write_cases
from tests.support.cases import node_case
from tests.support.product import run

OVERHANG = "test_averagepool_2d_ceil"
GUARD = "if (i >= Y0_SIZE) return;"
STORE = "y0[i] = Y0_STORE(sum / divisor);"


def run_kernel(folder, op, source, *args, suites=("onnx-node",), **options):
    (folder / "mine.cl").write_text(source)
    backend = {**POCL, "kernels": {op: "mine.cl"}, **options}
    return run(folder, {"suites": suites, "backends": [backend]}, *args)


def run_planted(folder, right, wrong, *args):
    source = (EXAMPLES / "average_pool.cl").read_text()
    assert source.count(right) == 1
    return run_kernel(folder, "AveragePool", source.replace(right, wrong), "-k", OVERHANG, *args)


def test_the_example_passes_what_it_does_not_decline(tmp_path):
    source = (EXAMPLES / "average_pool.cl").read_text()
    suites = ["onnx-node", "regressions"]
    done = run_kernel(tmp_path, "AveragePool", source, "--op", "AveragePool", suites=suites)
    assert done.exit_code == 0
    results = done.results("opencl")
    for case, result in results.items():
        if "averagepool_2d" in case:
            assert result["status"] == "pass"
            assert result["details"]["kernel for AveragePool"] == str(tmp_path / "mine.cl")
    declined = results["test_averagepool_3d_default"]
    assert declined["status"] == "unsupported"
    assert declined["message"] == "mine.cl: this kernel pools two spatial axes"


def test_a_wrong_divisor_is_caught(tmp_path):
    done = run_planted(tmp_path, "sum / divisor", "sum / (window[0] * window[1])")
    result = done.results("opencl")[OVERHANG]
    assert (done.exit_code, result["status"]) == (1, "mismatch")
    assert result["outputs"][0]["mismatch_count"] == 3


@pytest.mark.parametrize(
    ("right", "wrong", "flag", "words"),
    [
        (GUARD, "if (i >= Y0_SIZE - 1) return;", "unwritten_element", "first at [0, 0, 1, 1]"),
        (STORE, STORE + "y0[Y0_SIZE] = 0;", "out_of_bounds_write", "1 element past the end of 'y'"),
        (STORE, STORE + "y0[-2] = 0;", "out_of_bounds_write", "before the start of 'y'"),
    ],
)
def test_a_fault_in_memory_is_named(right, wrong, flag, words, tmp_path):
    done = run_planted(tmp_path, right, wrong)
    result = done.results("opencl")[OVERHANG]
    assert (done.exit_code, result["status"]) == (1, "mismatch")
    assert flag in result["flags"]
    assert words in result["message"]


def test_a_device_fault_is_charged_to_its_case_alone(tmp_path):
    trap = STORE + "if (Y0_SIZE == 4) *(volatile GLOBAL i64*)i = 0;"
    later = "test_averagepool_2d_default"
    done = run_planted(tmp_path, STORE, trap, "-k", later, "--jobs", 1)
    assert done.statuses("opencl") == {OVERHANG: "crash", later: "pass"}


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [(GUARD, "no such code;", "mine.cl:13"), ("void node(", "void pool(", "does not define")],
)
def test_a_file_that_does_not_compile_is_a_compile_error(right, wrong, words, tmp_path):
    result = run_planted(tmp_path, right, wrong).results("opencl")[OVERHANG]
    assert result["status"] == "compile_error"
    assert words in result["message"]


def test_an_operator_with_no_generated_kernel_takes_the_declared_shapes(tmp_path):
    source = """KERNEL void node(PARAMETERS) {
      const i64 i = THREAD_INDEX;
      if (i < Y0_SIZE) y0[i] = x0[4 * i] * x0[4 * i + 3] - x0[4 * i + 1] * x0[4 * i + 2];
    }"""
    done = run_kernel(tmp_path, "Det", source, "--op", "Det")
    assert done.statuses("opencl") == {"test_det_2d": "pass", "test_det_nd": "pass"}


def test_attributes_and_narrow_types_reach_the_kernel(tmp_path):
    source = """KERNEL void node(PARAMETERS) {
      const i64 i = THREAD_INDEX;
      if (i >= Y0_SIZE) return;
      const X0_VALUE x = X0_LOAD(x0[i]);
      y0[i] = Y0_STORE(x < 0 ? ATTR_alpha * x : x);
    }"""
    x = np.array([-300, -1, 2], np.float16)
    cases = [node_case("LeakyRelu", 16, [x]), node_case("LeakyRelu", 16, [x], alpha=-2.0)]
    done = run_kernel(tmp_path, "LeakyRelu", source, suites=[write_cases(tmp_path, cases)])
    assert list(done.statuses("opencl").values()) == ["pass", "pass"]


@pytest.mark.parametrize(("floor", "status"), [("0.0f", "pass"), ("0.5f", "mismatch")])
def test_flags_reach_the_compiler(floor, status, tmp_path):
    source = """KERNEL void node(PARAMETERS) {
      if (THREAD_INDEX < Y0_SIZE) y0[THREAD_INDEX] = fmax(x0[THREAD_INDEX], FLOOR);
    }"""
    done = run_kernel(tmp_path, "Relu", source, "-k", "test_relu", flags=[f"-DFLOOR={floor}"])
    assert done.statuses("opencl") == {"test_relu": status}
