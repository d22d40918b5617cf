"""ONNX's own evaluator in NumPy, onnx.reference."""

import inspect
from typing import Any

import ml_dtypes
import numpy as np
import onnx
from onnx.backend.base import Backend, BackendRep
from onnx.reference import ReferenceEvaluator

from conformance_adapters import fed_inputs
from conformance_worker.libraries import loaded_libraries
from conformance_worker.protocol import Identity


def _unwrapped(value: Any, declared: onnx.TypeProto) -> Any:
    """The evaluator's Optional operator, and no other, wraps its result in a list of one."""
    if not (declared.HasField("optional_type") and isinstance(value, list) and len(value) == 1):
        return value
    is_sequence = declared.optional_type.elem_type.HasField("sequence_type")
    return value if is_sequence and isinstance(value[0], np.ndarray) else value[0]


class Evaluator(BackendRep):
    def __init__(self, model: onnx.ModelProto, **options: Any) -> None:
        self._names = [value.name for value in fed_inputs(model)]
        self._output_types = [value.type for value in model.graph.output]
        self._evaluator = ReferenceEvaluator(model, **options)

    def run(self, inputs: Any, **kwargs: Any) -> tuple[Any, ...]:
        with np.errstate(all="ignore"):
            results = self._evaluator.run(None, dict(zip(self._names, inputs)))
        return tuple(_unwrapped(*pair) for pair in zip(results, self._output_types))


class OnnxReference(Backend):
    @classmethod
    def identity(cls, device: str, **options: Any) -> Identity:
        files = [inspect.getfile(ReferenceEvaluator), *loaded_libraries("onnx_cpp2py")]
        return Identity(
            onnx.__version__, files, {"numpy": np.__version__, "ml_dtypes": ml_dtypes.__version__}
        )

    @classmethod
    def supports_device(cls, device: str) -> bool:
        return device == "CPU"

    @classmethod
    def prepare(cls, model: onnx.ModelProto, device: str = "CPU", **options: Any) -> Evaluator:
        return Evaluator(model, **options)
