"""edges on ONNX Runtime: the pooling sweep, then the default budget against ten times that."""

from pathlib import Path
from statistics import mean
from tempfile import mkdtemp

from benchmarks.measure import ROOT, Cost, Figure, measure, result_count, run_command, show


def run_edges(title: str, scratch: Path, *options: str) -> tuple[Cost, int]:
    out = Path(mkdtemp(dir=scratch))  # no run pays for clearing the artifacts of another
    cost = measure(run_command(ROOT / "configs" / "onnxruntime.json", out, *options), exit_code=1)
    count = result_count(out)
    show(title, cost, f"{count} results")
    return cost, count


def run(scratch: Path) -> list[Figure]:
    pooling = ("--suite", "edges", "-k", "*pool_*_sweep_*")
    sweep, count = min(run_edges("pooling sweep", scratch, *pooling) for _ in range(3))
    # The long run averages over the machine's changes of pace, so the short one must too.
    small = [run_edges("budget 50,000", scratch, "--suite", "edges")[0] for _ in range(2)]
    large, _ = run_edges("budget 500,000", scratch, "--suite", "edges:budget=500000")
    small += [run_edges("budget 50,000", scratch, "--suite", "edges")[0] for _ in range(2)]
    seconds = mean(cost.seconds for cost in small)
    peak_mib = mean(cost.peak_mib for cost in small)
    return [
        Figure("cases a second on the pooling sweep", count / sweep.seconds, 2000),
        Figure("times the time at ten times the budget", large.seconds / seconds, 11, True),
        Figure("times the memory at that budget", large.peak_mib / peak_mib, 1.5, True),
    ]
