"""Builds test cases in ONNX's folder layout."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

IR_VERSION = 11
LAST_OPSET_OF_ONNXRUNTIME = 25


@dataclass
class Case:
    """A model with one data set.

    Values are arrays, lists (sequences), dicts (maps) or None (an empty optional).
    Without `expected`, ONNX Runtime must agree with the reference within the rounding bound.
    With it, the reference must give those values to their last digits, and ONNX Runtime must agree
    or decline.

    `cancels` says where the digits of small values are lost. Those are then held to the last
    digits of the largest input or output.
    `onnxruntime_differs` says which rule of the spec the engine breaks or which limit it has. It
    must then neither agree nor decline.
    `onnxruntime_unsteady` says why its answer depends on stray memory or on the machine, so that
    it may be right by luck. That answer is not judged.
    `invalid` is a pattern for the error that the reference must give instead.
    """

    model: onnx.ModelProto
    inputs: list
    expected: list | None = None
    cancels: str = ""
    onnxruntime_differs: str = ""
    onnxruntime_unsteady: str = ""
    invalid: str = ""
    flags: tuple = ()

    def write(self, folder):
        data = Path(folder) / "test_data_set_0"
        data.mkdir(parents=True)
        (Path(folder) / "model.onnx").write_bytes(self.model.SerializeToString())
        constants = {tensor.name for tensor in self.model.graph.initializer}
        fed = [info for info in self.model.graph.input if info.name not in constants]
        write_values(data, "input", self.inputs, fed)
        write_values(data, "output", self.expected or [], self.model.graph.output)
        return Path(folder)


def f32(*values):
    """f32(1, 2) is a vector, and f32([[1], [2]]) the nested list as it is."""
    return np.array(values[0] if isinstance(values[0], list) else values, np.float32)


def i64(*values):
    return np.array(values[0] if isinstance(values[0], list) else values, np.int64)


def noise(*shape, dtype=np.float32, seed=0):
    """Seeded normal values; whole numbers from 0 to 9 for integer types."""
    rng = np.random.default_rng([seed, *shape])
    values = rng.integers(0, 10, shape) if np.dtype(dtype).kind in "iu" else rng.normal(size=shape)
    return np.asarray(values).astype(dtype)


def versions_of(op, domain=""):
    schemas = onnx.defs.get_all_schemas_with_history()
    return sorted(s.since_version for s in schemas if (s.domain, s.name) == (domain, op))


def dtypes_of(op, version, constraint="T", domain=""):
    """The NumPy types of the tensors that a type constraint allows."""
    constraints = onnx.defs.get_schema(op, version, domain).type_constraints
    allowed = next(c.allowed_type_strs for c in constraints if c.type_param_str == constraint)
    names = [text[len("tensor(") : -1].upper() for text in allowed if text.startswith("tensor(")]
    return [helper.tensor_dtype_to_np_dtype(onnx.TensorProto.DataType.Value(n)) for n in names]


def type_of(value, with_shape=True):
    if isinstance(value, list):
        return helper.make_sequence_type_proto(type_of(value[0], with_shape=False))
    if isinstance(value, dict):
        key, item = next(iter(value.items()))
        key_type = onnx.TensorProto.STRING if isinstance(key, str) else onnx.TensorProto.INT64
        return helper.make_map_type_proto(key_type, type_of(item))
    value = np.asarray(value)
    element = helper.np_dtype_to_tensor_dtype(value.dtype)
    return helper.make_tensor_type_proto(element, value.shape if with_shape else None)


def to_proto(value, declared):
    kind = declared.WhichOneof("value")
    if kind == "sequence_type":
        return numpy_helper.from_list(value, dtype=None if value else onnx.SequenceProto.TENSOR)
    if kind == "optional_type":
        return numpy_helper.from_optional(value, name="optional")
    if kind == "map_type":
        # numpy_helper.from_dict fails on string keys.
        keys = [key.encode() if isinstance(key, str) else key for key in value]
        items = numpy_helper.from_list([np.asarray(item) for item in value.values()])
        return helper.make_map("map", declared.map_type.key_type, keys, items)
    return numpy_helper.from_array(np.asarray(value))


def write_values(folder, prefix, values, declared):
    for i, (value, info) in enumerate(zip(values, declared)):
        (folder / f"{prefix}_{i}.pb").write_bytes(to_proto(value, info.type).SerializeToString())


def _declare_outputs(model, names, inputs, expected):
    """Outputs get a type and no shape, so that the model does not hint at the answer."""
    if expected is None:
        inferred = onnx.shape_inference.infer_shapes(model).graph.value_info
        types = {info.name: info.type for info in inferred}
        declared = [types[n] if n in types else type_of(inputs[0]) for n in names]
    else:
        declared = [type_of(value) for value in expected]
    for name, output_type in zip(names, declared):
        if output_type.HasField("tensor_type"):
            output_type.tensor_type.ClearField("shape")
        model.graph.output.append(helper.make_value_info(name, output_type))


def node_case(op, version, inputs, expected=None, *, outputs=None, domain="", **options):
    """A case of one node. None in `inputs` or `expected` leaves an optional one out.

    `outputs` counts the outputs when nothing is expected. Options are the fields of Case;
    all others are the node's attributes.
    """
    remarks = {f.name: options.pop(f.name) for f in fields(Case) if f.name in options}
    wanted = [True] * (outputs or 1) if expected is None else expected
    input_names = ["" if value is None else f"x{i}" for i, value in enumerate(inputs)]
    output_names = ["" if value is None else f"y{i}" for i, value in enumerate(wanted)]
    inputs = [value for value in inputs if value is not None]
    expected = expected and [value for value in expected if value is not None]

    if not domain and version < 6 and any(getattr(x, "dtype", None) == np.float16 for x in inputs):
        remarks["onnxruntime_differs"] = "it widens float16 with a Cast of a later opset"

    node = helper.make_node(op, input_names, output_names, domain=domain, **options)
    declared = map(helper.make_value_info, filter(None, input_names), map(type_of, inputs))
    opsets = {"": LAST_OPSET_OF_ONNXRUNTIME, domain: version}
    model = helper.make_model(
        helper.make_graph([node], op, list(declared), []),
        ir_version=IR_VERSION,
        opset_imports=[helper.make_opsetid(*opset) for opset in opsets.items()],
    )
    _declare_outputs(model, list(filter(None, output_names)), inputs, expected)
    return Case(model, inputs, expected, **remarks)


def graph_case(text, opset, inputs, expected=None, *, domains=None, **remarks):
    """A case from a graph, and any functions after it, in ONNX's text syntax."""
    imports = ", ".join(f'"{d}" : {v}' for d, v in {"": opset, **(domains or {})}.items())
    model = onnx.parser.parse_model(f"<ir_version: {IR_VERSION}, opset_import: [{imports}]>{text}")
    return Case(model, inputs, expected, **remarks)
