"""The `iree` backend against calling IREE's three tools for each case."""

import json
import os
import random
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import onnx

from benchmarks.measure import BUILD, SUITES, Figure, engine

CASES = SUITES / "node"
TOOLS = BUILD / "engines" / "iree" / "bin"
COMPILE_FLAGS = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=generic",
    "--iree-input-demote-f64-to-f32=false",
]
RUN_FLAGS = ["--device=local-sync"]
ELEMENT_TYPES: dict[int, str] = {
    onnx.TensorProto.BOOL: "i1",
    onnx.TensorProto.FLOAT: "f32",
    onnx.TensorProto.INT32: "i32",
    onnx.TensorProto.INT64: "i64",
}
CASE_COUNT = 100
JOBS = 2


def choose_cases(count: int) -> list[Path]:
    """A seeded sample of the cases whose inputs and outputs have the commonest types."""

    def is_plain(case: Path) -> bool:
        graph = onnx.load(case / "model.onnx").graph
        values = (*graph.input, *graph.output)
        return all(value.type.tensor_type.elem_type in ELEMENT_TYPES for value in values)

    return random.Random(0).sample([*filter(is_plain, sorted(CASES.iterdir()))], count)


def commands_for(case: Path, folder: Path) -> list[list[str]]:
    """Writes the inputs as IREE reads them, which is not timed."""
    folder.mkdir()
    mlir, vmfb = folder / "model.mlir", folder / "model.vmfb"
    graph = onnx.load(case / "model.onnx").graph
    run = [f"{TOOLS}/iree-run-module", *RUN_FLAGS, f"--module={vmfb}"]
    for i in range(len(graph.input)):
        tensor = onnx.load_tensor(case / "test_data_set_0" / f"input_{i}.pb")
        (folder / f"{i}.bin").write_bytes(onnx.numpy_helper.to_array(tensor).tobytes())
        type_name = "x".join([*map(str, tensor.dims), ELEMENT_TYPES[tensor.data_type]])
        run.append(f"--input={type_name}=@{folder}/{i}.bin")
    run += [f"--output=@{folder}/{i}.npy" for i in range(len(graph.output))]
    return [
        [f"{TOOLS}/iree-import-onnx", f"{case}/model.onnx", "-o", str(mlir)],
        [f"{TOOLS}/iree-compile", str(mlir), *COMPILE_FLAGS, "-o", str(vmfb)],
        run,
    ]


def with_tools(cases: list[list[list[str]]], jobs: int) -> int:
    def succeeds(commands: list[list[str]]) -> bool:
        return all(subprocess.run(c, capture_output=True).returncode == 0 for c in commands)

    with ThreadPoolExecutor(jobs) as pool:
        return sum(pool.map(succeeds, cases))


def with_runner(cases: list[Path], jobs: int, folder: Path) -> int:
    backend = {"type": "iree", "tools": str(TOOLS)}
    flags = {"compile_flags": COMPILE_FLAGS, "run_flags": RUN_FLAGS}
    config = folder / "config.json"
    config.write_text(json.dumps({"backends": [backend | flags], "timeout_seconds": 600}))
    command = [f"{BUILD}/bin/conformance", "run", f"--config={config}", f"--out={folder}/out"]
    subprocess.run(
        [*command, f"--jobs={jobs}", *(f"-k{c.name}" for c in cases)], capture_output=True
    )
    counts = json.loads((folder / "out" / "report.json").read_text())["summary"]["iree"]
    return sum(counts.get(status, 0) for status in ("pass", "mismatch", "inconclusive"))


def seconds_of(name: str, work: Callable[[], int]) -> float:
    wall, cpu = time.perf_counter(), sum(os.times()[:4])
    ran = work()
    wall, cpu = time.perf_counter() - wall, sum(os.times()[:4]) - cpu
    print(f"  {name:26} {wall:6.2f} s, {cpu:6.2f} s of CPU  {ran} cases ran to the end", flush=True)
    return wall


def run(scratch: Path) -> list[Figure]:
    engine("iree")
    cases = choose_cases(CASE_COUNT)
    commands = [commands_for(case, scratch / case.name) for case in cases]
    ours = seconds_of("conformance", lambda: with_runner(cases, JOBS, scratch))
    theirs = seconds_of("three tools", lambda: with_tools(commands, JOBS))
    return [Figure("times as fast as IREE's three tools", theirs / ours, 1.5)]
