"""edges on ONNX Runtime: the pooling sweep, then the default budget against ten times that."""

from pathlib import Path

from benchmarks.measure import ROOT, Cost, Figure, measure, result_count, run_command, show


def run_edges(title: str, scratch: Path, *options: str, repeats: int = 1) -> tuple[Cost, int]:
    command = run_command(ROOT / "configs" / "onnxruntime.json", scratch, *options)
    cost = min(measure(command, exit_code=1) for _ in range(repeats))
    count = result_count(scratch)
    show(title, cost, f"{count} results")
    return cost, count


def run(scratch: Path) -> list[Figure]:
    sweep, count = run_edges(
        "pooling sweep", scratch, "--suite", "edges", "-k", "*pool_*_sweep_*", repeats=3
    )
    small, _ = run_edges("budget 50,000", scratch, "--suite", "edges")
    large, _ = run_edges("budget 500,000", scratch, "--suite", "edges:budget=500000")
    return [
        Figure("cases a second on the pooling sweep", count / sweep.seconds, 2000),
        Figure("times the time at ten times the budget", large.seconds / small.seconds, 11, True),
        Figure("times the memory at that budget", large.peak_mib / small.peak_mib, 1.5, True),
    ]
