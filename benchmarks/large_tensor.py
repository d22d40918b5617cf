"""A whole run that compares a recorded float32 output of 100 million elements."""

import json
import subprocess
import sys
from pathlib import Path

from benchmarks.measure import Cost, Figure, measure, run_command, show

ELEMENTS = 100_000_000
WRITER = Path(__file__).with_name("large_tensor_case.py")


def compare(scratch: Path, elements: int, wrong: int) -> Cost:
    # In a process of its own, since a child's peak memory starts at its parent's.
    subprocess.run([sys.executable, WRITER, scratch, str(elements), str(wrong)], check=True)
    command = run_command(scratch / "config.json", scratch / "out")
    cost = min(measure(command, exit_code=int(wrong > 0)) for _ in range(2))
    results = json.loads((scratch / "out" / "report.json").read_text())["results"]
    (output,) = next(result for result in results if result["backend"] == "recorded")["outputs"]
    if (output["element_count"], output["mismatch_count"]) != (elements, wrong):
        sys.exit(f"the comparison is wrong: {output}")
    show(f"{elements:,} elements", cost, f"{wrong} wrong")
    return cost


def run(scratch: Path) -> list[Figure]:
    idle = compare(scratch, 1000, 0)
    figures = []
    for title, wrong in (("all right", 0), ("1,000 wrong", 1000)):
        tenth, whole = compare(scratch, ELEMENTS // 10, wrong), compare(scratch, ELEMENTS, wrong)
        # To a tenth, since buffers of a few MiB are no copy.
        copies = round((whole.peak_mib - idle.peak_mib) / (4 * ELEMENTS / 2**20), 1)
        growth = whole.seconds / tenth.seconds
        figures += [
            Figure(f"times the time for ten times the elements, {title}", growth, 11, True),
            Figure(f"copies of 100 million elements in memory, {title}", copies, 3, True),
        ]
    return figures
