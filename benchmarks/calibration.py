"""False alarms on seeded networks with correct engines, and the smallest fault that is caught."""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import DTypeLike

from benchmarks.measure import BUILD, ROOT, Figure, engine, measure, results_in, run_command
from benchmarks.networks import FAMILIES, Network, network

SEEDS = 20
FAULT_SEEDS = 3
WORKER = BUILD / "libexec" / "conformance" / "conformance-worker-onnxruntime"
ENGINES: dict[str, dict[str, Any]] = {
    "ort": {"type": "onnxruntime"},
    "ort unoptimised": {"type": "onnxruntime", "optimization": "none"},
    # It does what a model's doc strings ask for: see tests/support/noted_faults.py.
    "ort rewritten": {
        "type": "plugin",
        "command": [sys.executable, "-m", "tests.support.planted_fault", str(WORKER), "as_noted"],
        "env": {"PYTHONPATH": str(ROOT)},
    },
    "openvino": {
        "type": "python",
        "module": "conformance_adapters.openvino",
        "options": {"INFERENCE_PRECISION_HINT": "f32", "EXECUTION_MODE_HINT": "ACCURACY"},
    },
    "numpy": {"type": "python", "module": "conformance_adapters.onnx_reference"},
}
COMPILED = ["ort", "ort unoptimised", "openvino"]
# The type, the quantisation, and the engines that compute in that type.
KINDS: dict[str, tuple[DTypeLike, str, list[str]]] = {
    "float32": (np.float32, "", COMPILED),
    "float64": (np.float64, "", ["numpy"]),
    "float16": (np.float16, "", COMPILED),
    "bfloat16": (ml_dtypes.bfloat16, "", ["ort rewritten", "openvino"]),
    "dynamic int8": (np.float32, "dynamic", COMPILED),
    "static int8": (np.float32, "static", COMPILED),
}
# TopK has no bfloat16 at this opset.
LEFT_OUT = {"bfloat16": ("classifier",)}
# Not a correct engine there: on some seeds a fusion saturates every output of one layer.
ENGINE_FAULTS = {("static int8", "openvino", "scorer")}


def family_of(result: dict[str, Any]) -> str:
    return str(result["case"]).rsplit("_", 1)[0]


def build(kind: str, seeds: int) -> dict[str, Network]:
    dtype, quantised, _ = KINDS[kind]
    families = [family for family in FAMILIES if family not in LEFT_OUT.get(kind, ())]
    networks = {f"{f}_{s}": network(f, s, dtype, quantised) for f in families for s in range(seeds)}
    for net in networks.values():
        net.model.graph.doc_string = "widen" if kind == "bfloat16" else ""
    return networks


def judge(networks: dict[str, Network], engines: list[str], folder: Path) -> list[dict[str, Any]]:
    for name, net in networks.items():
        net.write(folder / "cases" / name)
    backends = [{"name": name, **ENGINES[name]} for name in engines]
    config = {"suites": ["cases"], "backends": backends, "timeout_seconds": 600}
    (folder / "config.json").write_text(json.dumps(config))
    measure(run_command(folder / "config.json", folder), exit_code=None)
    return results_in(folder)


def survey(kind: str, scratch: Path) -> Counter[str]:
    results = judge(build(kind, SEEDS), KINDS[kind][2], scratch / kind)
    results = [r for r in results if (kind, r["backend"], family_of(r)) not in ENGINE_FAULTS]
    counts = Counter(result["status"] for result in results)
    outputs = [output for result in results for output in result.get("outputs", [])]
    ratios = [float(output["noise_ratio"]) for output in outputs if "noise_ratio" in output]
    median, high = np.percentile(ratios, [50, 99])
    print(f"  {kind:13} {dict(counts)}, noise ratio {median:.2f}, 99% below {high:.2f}", flush=True)
    for result in results:
        if result["status"] == "mismatch":
            print(f"    {result['case']} on {result['backend']}: {result['message']}")
    return counts


def catches(kind: str, size: float, scratch: Path) -> Counter[str]:
    """One product of each network is scaled by 1 + size."""
    networks = {n: net for n, net in build(kind, FAULT_SEEDS).items() if "classifier" not in n}
    rng = np.random.default_rng(0)
    for net in networks.values():
        products = [node for node in net.model.graph.node if node.op_type in ("MatMul", "Conv")]
        products[rng.integers(len(products))].doc_string = f"scale {1 + size}"
    results = judge(networks, ["ort rewritten"], scratch / f"{kind} {size}")
    return Counter(result["status"] for result in results)


def run(scratch: Path) -> list[Figure]:
    engine("openvino")
    engine("onnx-reference")
    counts = sum((survey(kind, scratch) for kind in KINDS), Counter[str]())
    sizes = {
        "float32": [1e-5, 3e-5, 1e-4, 3e-4, 1e-3],
        "float16": [0.01, 0.03, 0.1, 0.3, 1],
        "bfloat16": [0.1, 0.3, 1, 3],
        "static int8": [0.01, 0.1, 0.3, 1],
    }
    caught = {(kind, size): catches(kind, size, scratch) for kind in sizes for size in sizes[kind]}
    for (kind, size), statuses in caught.items():
        print(f"  {kind:13} one product scaled by 1 + {size:g}: {dict(statuses)}")
    missed = caught["float32", 1e-3].total() - caught["float32", 1e-3]["mismatch"]
    compared = counts["pass"] + counts["mismatch"] + counts["inconclusive"]
    return [
        Figure("network runs on correct engines", compared, 1000),
        Figure("false alarms among them", counts["mismatch"], 0, is_limit=True),
        Figure("float32 networks that hide a scale of 1.001", missed, 0, is_limit=True),
    ]
