"""Runs a case's model once on onnx.reference and once on ONNX Runtime, and prints the gap."""

import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx.reference import ReferenceEvaluator

folder = Path(sys.argv[1])
model = onnx.load(folder / "model.onnx")
data = folder / "test_data_set_0"
feeds = {info.name: np.load(data / f"input_{i}.npy") for i, info in enumerate(model.graph.input)}
expected = ReferenceEvaluator(model).run(None, feeds)
actual = onnxruntime.InferenceSession(folder / "model.onnx").run(None, feeds)
print(max(np.abs(a - e).max() for a, e in zip(actual, expected)))
