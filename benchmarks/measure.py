"""What the benchmarks share: timing a whole process, and holding a figure to its target."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
SUITES = BUILD / "share" / "conformance" / "suites"

Command = Sequence[str | Path]


@dataclass(order=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mib: float  # of the largest process

    def __str__(self) -> str:
        return f"{self.seconds:6.2f} s, {self.cpu_seconds:6.2f} s of CPU, {self.peak_mib:4.0f} MiB"


@dataclass
class Figure:
    name: str
    value: float
    target: float
    is_limit: bool = False

    @property
    def holds(self) -> bool:
        return self.value <= self.target if self.is_limit else self.value >= self.target


def run_command(config: Path, out: Path, *options: str | Path) -> Command:
    program = BUILD / "bin" / "conformance"
    return [program, "run", "--jobs", "2", "--config", config, "--out", out, *options]


def measure(command: Command, exit_code: int | None = 0) -> Cost:
    """With None for `exit_code`, any will do."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if exit_code not in (None, process.returncode):
        sys.exit(f"exit code {process.returncode}, not {exit_code}: {' '.join(map(str, command))}")
    seconds = time.perf_counter() - start
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def show(name: str, cost: Cost, remark: str = "") -> None:
    print(f"  {name:26} {cost}  {remark}".rstrip(), flush=True)


def result_count(out: Path) -> int:
    """A report has one result a line, and may be too large to parse."""
    with (out / "report.json").open("rb") as report:
        return sum(line.startswith(b'    {"suite":') for line in report)


def results_in(out: Path) -> list[dict[str, Any]]:
    return list(json.loads((out / "report.json").read_text())["results"])


def engine(name: str) -> Path:
    subprocess.run([ROOT / "dev", "install", name], check=True)
    return BUILD / "engines" / name
