"""Times the reference against onnx.reference, whole process against whole process.

./dev build && ./dev exec python benchmarks/reference.py
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SUITES = ROOT / "build" / "share" / "conformance" / "suites"
PEER = Path(__file__).with_name("onnx_reference_loop.py")


@dataclass(order=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mib: float

    def __str__(self) -> str:
        return f"{self.seconds:5.2f} s, {self.cpu_seconds:5.2f} s of CPU, {self.peak_mib:4.0f} MiB"


def measure(command: list[str | Path]) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return Cost(
        time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    )


def compare(title: str, suite: Path, target: float, repeats: int) -> None:
    with tempfile.TemporaryDirectory() as out:
        ours: list[str | Path] = [ROOT / "build" / "bin" / "conformance", "run", "--jobs", "2"]
        ours += ["--config", ROOT / "configs" / "reference.json", "--suite", suite, "--out", out]
        pairs = [(measure(ours), measure([sys.executable, PEER, suite])) for _ in range(repeats)]
    own, peer = (min(costs) for costs in zip(*pairs))
    print(f"{title}\n  conformance     {own}\n  onnx.reference  {peer}")
    print(f"  {peer.seconds / own.seconds:.1f} times as fast; the target is {target:g}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5, help="the fastest of each counts")
    repeats = parser.parse_args().repeats
    compare("onnx-node", SUITES / "node", 15, repeats)
    compare("light ResNet-50", SUITES / "light" / "test_resnet50", 1, repeats)


if __name__ == "__main__":
    main()
