"""Runs real models from huggingface.co on the reference and ONNX Runtime, and compares them.

./dev build && ./dev exec python scripts/check_real_models.py
"""

import json
import subprocess
import sys
import tempfile
import urllib.request
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx

CONFORMANCE = Path(__file__).resolve().parents[1] / "build" / "bin" / "conformance"
# A worst-case bound says nothing at this depth, so the rule is a fixed one.
TOLERANCE = "rtol=0.001,atol=0.0001"

TOKENS = np.array([[101, 1996, 4248, 2829, 4419, 14523, 2058, 1996, 13971, 3899, 102, 0]], np.int64)
SENTENCE = {
    "input_ids": TOKENS,
    "attention_mask": (TOKENS != 0).astype(np.int64),
    "token_type_ids": np.zeros_like(TOKENS),
}
PHONEMES = np.array([[1, 0, 20, 0, 59, 0, 24, 0, 120, 0, 27, 0, 100, 0, 2]], np.int64)
# The scales are of the noise, the length and the noise of the durations.
SPEECH = {
    "input": PHONEMES,
    "input_lengths": np.array([PHONEMES.shape[1]], np.int64),
    "scales": np.array([0, 1, 0], np.float32),
}
MODELS: dict[str, tuple[str, Mapping[str, Any]]] = {
    "Xenova/all-MiniLM-L6-v2": ("onnx/model.onnx", SENTENCE),
    "rhasspy/piper-voices": ("en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx", SPEECH),
}


def write_case(folder: Path, url: str, inputs: Mapping[str, Any]) -> None:
    data = folder / "test_data_set_0"
    data.mkdir(parents=True)
    urllib.request.urlretrieve(url, folder / "model.onnx")
    for i, value in enumerate(onnx.load(folder / "model.onnx").graph.input):
        np.save(data / f"input_{i}.npy", inputs[value.name])


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for repository, (file, inputs) in MODELS.items():
            url = f"https://huggingface.co/{repository}/resolve/main/{file}"
            write_case(folder / "models" / repository, url, inputs)
        config = {"suites": ["models"], "backends": [{"type": "onnxruntime"}]}
        (folder / "config.json").write_text(json.dumps(config))
        options = ["--config", "config.json", "--tolerance", TOLERANCE, "--timeout", "600"]
        subprocess.run([CONFORMANCE, "run", *options, "--out", "."], cwd=folder)
        results = json.loads((folder / "report.json").read_text())["results"]
    for result in results:
        error = max((output["max_abs_error"] for output in result.get("outputs", [])), default=None)
        print(f"{result['case']}: {result['status']}, largest difference {error}")
        print("  ", result.get("message", ""), result.get("flags", ""))
    return 0 if [result["status"] for result in results] == ["pass"] * len(MODELS) else 1


if __name__ == "__main__":
    sys.exit(main())
