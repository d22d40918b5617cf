"""XLA: ONNX to StableHLO with torch-mlir, then compiled and run by jaxlib's PJRT client.

The options are XLA's own, such as {"xla_backend_optimization_level": 0}.
"""

import importlib.metadata
import re
from typing import Any

import jax
import jax.extend.backend
import numpy as np
import onnx
from jaxlib import xla_client
from onnx.backend.base import Backend, BackendRep
from torch_mlir import ir
from torch_mlir.dialects import torch
from torch_mlir.extras import onnx_importer
from torch_mlir.passmanager import PassManager

from conformance_adapters.static_model import make_static
from conformance_worker.libraries import loaded_libraries
from conformance_worker.protocol import Identity, Refusal, enter_stage

# Otherwise JAX narrows 64-bit inputs to 32 bits.
jax.config.update("jax_enable_x64", True)

_LOWERING = (
    "builtin.module(torch-onnx-to-torch-backend-pipeline,"
    "torch-backend-to-stablehlo-backend-pipeline)"
)
# Where torch-mlir takes a scalar input, such as Trilu's k, only as a constant.
_NEEDS_A_NUMBER = re.compile(r"'torch\.aten\.(item|\w+Implicit|(Int|Float|Bool)\.Tensor)'")


class LoweringError(Exception):
    """torch-mlir cannot express the model in StableHLO."""


def _find_device(name: str) -> Any:
    """From ONNX's spelling: "CPU", "CUDA" or "CUDA:1"."""
    platform, _, index = name.lower().partition(":")
    # Without this JAX starts every platform that it can find.
    jax.config.update("jax_platforms", platform)
    return jax.extend.backend.get_backend(platform).devices()[int(index or 0)]


def _to_stablehlo(model: onnx.ModelProto) -> str:
    model.graph.name = "main"  # the entry point that XLA looks for
    info = onnx_importer.ModelInfo(onnx.shape_inference.infer_shapes(model, data_prop=True))
    context = ir.Context()
    context.enable_multithreading(False)
    torch.register_dialect(context)
    module = info.create_module(context=context).operation
    onnx_importer.NodeImporter.define_function(info.main_graph, module).import_all()
    try:
        module.verify()
        PassManager.parse(_LOWERING, context).run(module)
    except ir.MLIRError as error:
        causes = [diagnostic.message for diagnostic in error.error_diagnostics]
        raise LoweringError(causes[0] if causes else str(error)) from error
    return str(module.get_asm())


def _compile(stablehlo: str, device: Any, options: dict[str, Any]) -> Any:
    settings = jax.extend.backend.get_compile_options(1, 1, np.array([[device.id]]))
    settings.env_option_overrides = list(options.items())
    return device.client.compile_and_load(stablehlo, xla_client.DeviceList((device,)), settings)


class Executable(BackendRep):
    def __init__(self, model: onnx.ModelProto, device: Any, options: dict[str, Any]) -> None:
        self._model = model
        self._device = device
        self._options = options
        self._inputs: list[Any] | None = None
        self._compiled: dict[bytes, Any] = {}

    def specialize(self, inputs: list[Any]) -> None:
        """Compiles for the shapes of these inputs, since XLA has only static ones."""
        try:
            self._select(inputs, fix_scalars=False)
        except LoweringError as error:
            if not _NEEDS_A_NUMBER.search(str(error)):
                raise
            self._select(inputs, fix_scalars=True)
        self._inputs = inputs

    def _select(self, inputs: list[Any], fix_scalars: bool) -> None:
        model, self._positions = make_static(self._model, inputs, fix_scalars)
        key = model.SerializeToString()
        if key not in self._compiled:
            enter_stage("import")
            stablehlo = _to_stablehlo(model)
            enter_stage("compile")
            self._compiled[key] = _compile(stablehlo, self._device, self._options)
        self._executable = self._compiled[key]

    def run(self, inputs: Any, **kwargs: Any) -> tuple[Any, ...]:
        if inputs is not self._inputs:
            self.specialize(inputs)
        buffers = [jax.device_put(inputs[position], self._device) for position in self._positions]
        return tuple(np.asarray(result) for result in self._executable.execute(buffers))


class Xla(Backend):
    @classmethod
    def identity(cls, device: str, **options: Any) -> Identity:
        found = _find_device(device)
        try:
            _compile("func.func @main() { return }", found, options)
        except RuntimeError as error:
            raise Refusal(f'XLA rejects the "options": {error}') from error
        versions = (
            f"{name} {importlib.metadata.version(name)}" for name in ("jaxlib", "torch-mlir")
        )
        files = loaded_libraries("libjax_common", "libTorchMLIR", "xla_cuda", "xla_rocm")
        return Identity(", ".join(versions), files, {"device": found.device_kind})

    @classmethod
    def supports_device(cls, device: str) -> bool:
        try:
            _find_device(device)
        except (AssertionError, IndexError, RuntimeError, ValueError):
            return False
        return True

    @classmethod
    def prepare(cls, model: onnx.ModelProto, device: str = "CPU", **options: Any) -> Executable:
        for value in (*model.graph.input, *model.graph.output):
            tensor = value.type.tensor_type
            if (
                not value.type.HasField("tensor_type")
                or tensor.elem_type == onnx.TensorProto.STRING
            ):
                raise NotImplementedError(
                    f"XLA has only numeric tensors, and '{value.name}' is none"
                )
        return Executable(model, _find_device(device), options)
