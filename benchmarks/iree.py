"""Times the `iree` backend against calling IREE's three tools for each case.

./dev install iree && ./dev build && ./dev exec python benchmarks/iree.py
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import onnx

BUILD = Path(__file__).resolve().parents[1] / "build"
CASES = BUILD / "share" / "conformance" / "suites" / "node"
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
TARGET = 1.5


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


def measure(name: str, work: Callable[[], int]) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), sum(os.times()[:4])
    ran = work()
    wall, cpu = time.perf_counter() - wall, sum(os.times()[:4]) - cpu
    print(f"{name:12} {wall:7.1f} s wall {cpu:7.1f} s CPU   {ran} cases ran to the end", flush=True)
    return wall, cpu


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    cases = choose_cases(arguments.cases)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        commands = [commands_for(case, folder / case.name) for case in cases]
        theirs = measure("three tools", lambda: with_tools(commands, arguments.jobs))
        ours = measure("conformance", lambda: with_runner(cases, arguments.jobs, folder))
    wall, cpu = (a / b for a, b in zip(theirs, ours))
    print(f"{wall:.2f} times as fast by the wall, {cpu:.2f} by CPU time; the target is {TARGET}")
    return 0 if wall >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
