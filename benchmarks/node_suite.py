"""onnx-node through the reference and ONNX Runtime, against ONNX's BackendTest on the latter."""

import json
from pathlib import Path

from benchmarks.measure import ROOT, Command, Cost, Figure, engine, measure, run_command, show

PEER = Path(__file__).parent / "peers" / "backend_test.py"
ROUNDS = 6


def fastest_in_a_row(command: Command) -> Cost:
    """The first run after another program finds cold caches."""
    return min(measure(command) for _ in range(3))


def run(scratch: Path) -> list[Figure]:
    python = engine("onnxruntime-python")
    (library,) = python.glob("lib/*/site-packages/onnxruntime/capi/libonnxruntime.so.*")
    expectations = ROOT / "configs" / "onnxruntime.expected.json"
    backend = {"type": "onnxruntime", "library": str(library), "expectations": str(expectations)}
    (scratch / "config.json").write_text(json.dumps({"backends": [backend]}))
    theirs = [python / "bin" / "python", PEER, scratch / "counts"]
    ours = run_command(scratch / "config.json", scratch)
    rounds = [
        [
            fastest_in_a_row(run_command(ROOT / "configs" / "default.json", scratch)),
            fastest_in_a_row(ours),
            fastest_in_a_row(theirs),
        ]
        for _ in range(ROUNDS)
    ]
    bundled, own, peer = (min(costs) for costs in zip(*rounds))
    counts = json.loads((scratch / "report.json").read_text())["summary"]["onnxruntime"]
    show("conformance, bundled build", bundled)
    show("conformance, peer's build", own, f"{counts['pass']} pass")
    show("BackendTest", peer, (scratch / "counts").read_text())
    return [Figure("times as fast as BackendTest on onnx-node", peer.seconds / own.seconds, 3.5)]
