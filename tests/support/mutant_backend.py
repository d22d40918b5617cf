"""A `python` backend: ONNX Runtime with one round of mutants. It declines what they leave alone."""

import functools

from tests.support.mutants import in_rounds
from tests.support.onnxruntime_session import Runtime

ROUNDS = in_rounds()
runtime = functools.cache(Runtime)


class Prepared:
    def __init__(self, model, library):
        self.model, self.library = model, library

    def run(self, inputs):
        if any(
            getattr(array, "dtype", None) is None or array.dtype.kind not in "fiub"
            for array in inputs
        ):
            raise NotImplementedError("only tensors of plain types")
        constants = {tensor.name for tensor in self.model.graph.initializer}
        names = [info.name for info in self.model.graph.input if info.name not in constants]
        try:
            return runtime(self.library).run(self.model, dict(zip(names, inputs)))
        except RuntimeError as error:
            # Only wrong answers count as catches, not models that a mutant made invalid.
            raise NotImplementedError(str(error)) from error


def prepare(model, device, library, round):
    graph = model.graph
    mutant = ROUNDS[round].get(graph.node[0].op_type) if len(graph.node) == 1 else None
    nodes = mutant and mutant.change(graph.node[0])
    if not nodes:
        raise NotImplementedError("no mutant applies")
    nodes = [type(node).FromString(node.SerializeToString()) for node in nodes]
    del graph.node[:]
    graph.node.extend(nodes)
    del graph.value_info[:]
    for output in graph.output:
        output.type.tensor_type.ClearField("shape")
    for imported in model.opset_import:
        imported.version = mutant.opset(imported.version)
    model.ir_version = min(model.ir_version, 11)
    return Prepared(model, library)
