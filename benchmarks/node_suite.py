"""onnx-node through the reference and ONNX Runtime, against ONNX's BackendTest on the latter."""

import json
from pathlib import Path

from benchmarks.measure import ROOT, Figure, engine, measure, run_command, show

PEER = Path(__file__).parent / "peers" / "backend_test.py"
REPEATS = 7  # the fastest counts


def run(scratch: Path) -> list[Figure]:
    python = engine("onnxruntime-python")
    (library,) = python.glob("lib/*/site-packages/onnxruntime/capi/libonnxruntime.so.*")
    ours = run_command(ROOT / "configs" / "onnxruntime.json", scratch, "--suite", "onnx-node")
    theirs = [python / "bin" / "python", PEER, scratch / "counts"]
    rounds = [
        (
            measure(run_command(ROOT / "configs" / "default.json", scratch)),
            measure(ours, exit_code=1, env={"ORT_LIBRARY": str(library)}),
            measure(theirs),
        )
        for _ in range(REPEATS)
    ]
    bundled, own, peer = (min(costs) for costs in zip(*rounds))
    counts = json.loads((scratch / "report.json").read_text())["summary"]["onnxruntime"]
    show("conformance, bundled build", bundled)
    show("conformance, peer's build", own, f"{counts['pass']} of {sum(counts.values())} pass")
    show("BackendTest", peer, (scratch / "counts").read_text())
    return [Figure("times as fast as BackendTest on onnx-node", peer.seconds / own.seconds, 4)]
