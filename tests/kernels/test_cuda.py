"""Compiles the generated kernels with NVRTC, and runs them where there is a GPU."""

import struct
from pathlib import Path

import pytest

from tests.kernels.corners import conversions, corners
from tests.kernels.workers import CUDA, EXAMPLES, needs_cuda_toolkit, other_than, write_cases
from tests.support.product import ROOT, run, run_config

pytestmark = needs_cuda_toolkit

CONFIG = ROOT / "configs" / "cuda.json"
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}
EM_CUDA = 190
EXECUTABLE = 4


def architecture_of(cubin):
    assert cubin[:4] == b"\x7fELF"
    assert struct.unpack_from("<H", cubin, 18) == (EM_CUDA,)
    # The header's flags hold it: in their second byte from ABI version 8 on, else in the first.
    return cubin[49 if cubin[8] >= 8 else 48]


def compile_one(folder, case, **options):
    folder.mkdir(exist_ok=True)
    config = {"suites": ["onnx-node"], "backends": [{**CUDA, "dump": "dump", **options}]}
    return run(folder, config, "--compile-only", "-k", case, env=NO_GPU)


def only_cubin(folder):
    (path,) = folder.rglob("*.cubin")
    return path.read_bytes()


def machine_code(folder):
    """The executable sections alone: the rest of a cubin quotes the compiler's flags."""
    cubin = only_cubin(folder)
    (table,) = struct.unpack_from("<Q", cubin, 40)
    stride, count = struct.unpack_from("<HH", cubin, 58)
    sections = [struct.unpack_from("<8xQ8xQQ", cubin, table + i * stride) for i in range(count)]
    return [cubin[start : start + size] for flags, start, size in sections if flags & EXECUTABLE]


def test_the_shipped_config_compiles_for_an_h100(tmp_path):
    env = {**NO_GPU, "KERNEL_DUMP": str(tmp_path / "dump")}
    done = run_config(CONFIG, tmp_path, "--compile-only", env=env)
    assert done.exit_code == 0, done.stdout + done.stderr
    results = done.results("cuda").values()
    assert {r["status"] for r in results} == {"compiled", "unsupported"}
    whole = [r for r in results if "partly_compiled" not in r.get("flags", [])]
    assert sum(r["suite"] == "onnx-node" and r["status"] == "compiled" for r in whole) >= 1100
    assert {architecture_of(path.read_bytes()) for path in tmp_path.rglob("*.cubin")} == {90}

    backend = next(b for b in done.report["backends"] if b["name"] == "cuda")
    assert backend["version"] == backend["details"]["nvrtc"]
    assert any(Path(file["path"]).name.startswith("libnvrtc.so") for file in backend["files"])


def test_without_a_gpu_the_run_stops_and_says_so(tmp_path):
    done = run_config(CONFIG, tmp_path, "-k", "test_relu", env=NO_GPU)
    assert done.exit_code == 2
    assert "no GPU was found" in done.stdout + done.stderr


def test_the_corners_compile(tmp_path):
    config = {"suites": [write_cases(tmp_path, [*corners(), *conversions()])], "backends": [CUDA]}
    results = run(tmp_path, config, "--compile-only", env=NO_GPU).results("cuda")
    assert other_than("compiled", results) == {}
    partial = [case for case, r in results.items() if "partly_compiled" in r.get("flags", [])]
    assert [case.split("_")[1] for case in partial] == ["computed"]


def test_flags_and_the_architecture_change_the_cubin(tmp_path):
    compile_one(tmp_path / "plain", "test_exp")
    compile_one(tmp_path / "fast", "test_exp", flags=["--use_fast_math"])
    compile_one(tmp_path / "older", "test_exp", architecture="sm_80")
    assert machine_code(tmp_path / "fast") != machine_code(tmp_path / "plain")
    assert architecture_of(only_cubin(tmp_path / "older")) == 80


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"flags": ["--no-such-flag"]}, "--no-such-flag"),
        ({"flags": ["-arch=sm_80"]}, 'set "architecture"'),
        ({"architecture": "compute_90"}, "no cubin"),
        ({"nvrtc": "."}, "neither NVRTC nor"),
    ],
)
def test_a_wrong_option_stops_the_run(options, complaint, tmp_path):
    done = compile_one(tmp_path, "test_relu", **options)
    assert done.exit_code == 2
    assert complaint in done.stdout + done.stderr


def test_the_example_compiles_or_declines(tmp_path):
    cases = ["-k", "test_averagepool_2d_ceil", "-k", "test_averagepool_1d_default"]
    results = run_config(EXAMPLES / "cuda.json", tmp_path, "--compile-only", *cases).results("mine")
    assert results["test_averagepool_2d_ceil"]["status"] == "compiled"
    assert results["test_averagepool_1d_default"]["message"].endswith("pools two spatial axes")


def test_a_file_without_the_entry_is_not_called_compiled(tmp_path):
    (tmp_path / "mine.cu").write_text("KERNEL void node_relu(PARAMETERS) { y0[0] = x0[0]; }")
    done = compile_one(tmp_path, "test_relu", kernels={"Relu": "mine.cu"})
    assert done.statuses("cuda") == {"test_relu": "compile_error"}


@pytest.mark.parametrize(("cases", "rule"), [(corners, "bound"), (conversions, "exact")])
def test_kernels_agree_with_the_reference_on_a_gpu(cases, rule, tmp_path):
    suite = write_cases(tmp_path, cases())
    done = run(tmp_path, {"suites": [suite], "backends": [CUDA]}, "--tolerance", rule)
    if "no GPU was found" in done.stdout + done.stderr:
        pytest.skip("no GPU was found")
    assert other_than("pass", done.results("cuda")) == {}
