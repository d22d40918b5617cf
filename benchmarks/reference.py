"""The reference against onnx.reference, whole process against whole process."""

import sys
from pathlib import Path

from benchmarks.measure import ROOT, SUITES, Figure, measure, run_command, show

PEER = Path(__file__).parent / "peers" / "onnx_reference_loop.py"
REPEATS = 5  # the fastest counts


def compare(title: str, suite: Path, target: float, scratch: Path) -> Figure:
    ours = run_command(ROOT / "configs" / "reference.json", scratch, "--suite", suite)
    pairs = [(measure(ours), measure([sys.executable, PEER, suite])) for _ in range(REPEATS)]
    own, peer = (min(costs) for costs in zip(*pairs))
    show("conformance", own, title)
    show("onnx.reference", peer, title)
    return Figure(f"times as fast as onnx.reference on {title}", peer.seconds / own.seconds, target)


def run(scratch: Path) -> list[Figure]:
    return [
        compare("onnx-node", SUITES / "node", 15, scratch),
        compare("ResNet-50", SUITES / "light" / "test_resnet50", 1, scratch),
    ]
