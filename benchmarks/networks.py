"""Seeded networks of the usual families, with weights of even size, in any floating type."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import DTypeLike, NDArray
from onnx import helper, numpy_helper

Array = NDArray[Any]


@dataclass
class Network:
    model: onnx.ModelProto
    inputs: dict[str, Array]

    def write(self, folder: Path) -> Path:
        """As a case with no stored outputs."""
        (data := folder / "test_data_set_0").mkdir(parents=True)
        onnx.save(self.model, folder / "model.onnx")
        for i, declared in enumerate(self.model.graph.input):
            tensor = numpy_helper.from_array(self.inputs[declared.name])
            onnx.save_tensor(tensor, data / f"input_{i}.pb")
        return folder


class Builder:
    """`quantised` is "dynamic" or "static", as ONNX Runtime's quantiser writes them, or empty."""

    def __init__(self, seed: int, dtype: DTypeLike, quantised: str = "") -> None:
        self.rng = np.random.default_rng(seed)
        self.dtype = np.dtype(dtype)
        self.quantised = quantised
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.inputs: dict[str, Array] = {}

    def pick(self, *choices: int) -> int:
        return int(self.rng.choice(choices))

    def input(self, *shape: int) -> str:
        name = f"input{len(self.inputs)}"
        self.inputs[name] = self.rng.normal(size=shape).astype(self.dtype)
        return name

    def constant(self, value: Any, dtype: DTypeLike | None = None) -> str:
        name = f"constant{len(self.constants)}"
        array = np.asarray(value).astype(dtype or self.dtype)
        self.constants.append(numpy_helper.from_array(array, name))
        return name

    def integers(self, *values: int) -> str:
        return self.constant(values, np.int64)

    def near(self, centre: float, *shape: int) -> str:
        return self.constant(centre + self.rng.uniform(-0.3, 0.3, shape))

    def several(self, count: int, op: str, *inputs: str, **attributes: Any) -> list[str]:
        outputs = [f"{op.lower()}{len(self.nodes)}_{i}" for i in range(count)]
        self.nodes.append(helper.make_node(op, inputs, outputs, **attributes))
        return outputs

    def __call__(self, op: str, *inputs: str, **attributes: Any) -> str:
        return self.several(1, op, *inputs, **attributes)[0]

    def on_grid(self, x: str) -> str:
        if self.quantised != "static":
            return x
        scale = self.constant(self.rng.uniform(0.03, 0.05))
        zero = self.constant(128, np.uint8)
        return self("DequantizeLinear", self("QuantizeLinear", x, scale, zero), scale, zero)

    def weights(self, fan_in: int, *shape: int) -> list[str]:
        """The floats, or the integers and their scale. Seven bits saturate on no processor."""
        values = self.rng.normal(size=shape) / np.sqrt(fan_in)
        if not self.quantised:
            return [self.constant(values)]
        scale = np.abs(values).max() / 63
        parts = [self.constant(np.round(values / scale), np.int8), self.constant(scale)]
        if self.quantised == "dynamic" and len(shape) == 2:
            return parts
        return [self("DequantizeLinear", *parts, self.constant(0, np.int8))]

    def linear(self, x: str, rows: int, columns: int) -> str:
        weights, *scale = self.weights(rows, rows, columns)
        if scale:
            integers, step, zero = self.several(3, "DynamicQuantizeLinear", x)
            sums = self("Cast", self("MatMulInteger", integers, weights, zero), to=1)
            product = self("Mul", sums, self("Mul", step, *scale))
        else:
            product = self.on_grid(self("MatMul", self.on_grid(x), weights))
        return self("Add", product, self.near(0, columns))

    def layer_norm(self, x: str, width: int) -> str:
        return self("LayerNormalization", x, self.near(1, width), self.near(0, width))

    def attend(self, q: str, k: str, v: str, size: int, mask: str = "") -> str:
        products = self("MatMul", q, self("Transpose", k, perm=[0, 1, 3, 2]))
        scores = self("Mul", products, self.constant(size**-0.5))
        shares = self("Softmax", self("Add", scores, mask) if mask else scores, axis=-1)
        merged = self("Transpose", self("MatMul", shares, v), perm=[0, 2, 1, 3])
        return self("Reshape", merged, self.integers(0, 0, -1))

    def heads(self, x: str, width: int, size: int) -> str:
        split = self("Reshape", self.linear(x, width, width), self.integers(0, 0, -1, size))
        return self("Transpose", split, perm=[0, 2, 1, 3])

    def finish(self, *outputs: str) -> Network:
        element = helper.np_dtype_to_tensor_dtype(self.dtype)
        fed = [helper.make_tensor_value_info(n, element, x.shape) for n, x in self.inputs.items()]
        declared = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(self.nodes, "network", fed, declared, self.constants)
        model = helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 22)])
        model = onnx.shape_inference.infer_shapes(model, strict_mode=True, data_prop=True)
        del model.graph.value_info[:]
        return Network(model, self.inputs)


def residual_stack(b: Builder, width: int) -> str:
    x = b.input(b.pick(1, 4, 16), width)
    for _ in range(b.pick(4, 6, 10)):
        wide = b("LeakyRelu", b.linear(b.layer_norm(x, width), width, 2 * width), alpha=0.1)
        x = b("Add", x, b.linear(wide, 2 * width, width))
    return x


def perceptron(b: Builder) -> Network:
    return b.finish(residual_stack(b, b.pick(48, 96, 160)))


def scorer(b: Builder) -> Network:
    """Its output is one number."""
    features = b("Tanh", residual_stack(b, 64))
    return b.finish(b("ReduceMean", b("Softplus", b.linear(features, 64, 32)), keepdims=0))


def classifier(b: Builder) -> Network:
    """Its outputs are integers."""
    logits = b.linear(b.layer_norm(residual_stack(b, 64), 64), 64, 200)
    _, best = b.several(2, "TopK", logits, b.integers(3))
    return b.finish(b("ArgMax", logits, axis=1), best)


def resnet(b: Builder) -> Network:
    def convolve(x: str, channels: int, maps: int, stride: int = 1) -> str:
        weights = b.weights(9 * channels, maps, channels, 3, 3)
        x = b.on_grid(b("Conv", b.on_grid(x), *weights, pads=[1] * 4, strides=[stride] * 2))
        return b("BatchNormalization", x, *(b.near(centre, maps) for centre in (1, 0, 0, 1)))

    maps, side = b.pick(8, 16), b.pick(24, 32)
    x = b("Relu", convolve(b.input(b.pick(1, 2), 3, side, side), 3, maps))
    x = b("MaxPool", x, kernel_shape=[3, 3], pads=[1] * 4, strides=[2, 2])
    for _ in range(2):
        for _ in range(2):
            x = b("Relu", b("Add", x, convolve(b("Relu", convolve(x, maps, maps)), maps, maps)))
        x, maps = b("Relu", convolve(x, maps, 2 * maps, 2)), 2 * maps
    logits = b.linear(b("Flatten", b("GlobalAveragePool", x)), maps, b.pick(10, 100))
    return b.finish(b("Softmax", logits) if b.pick(0, 1) else logits)


def encoder(b: Builder) -> Network:
    width, size = b.pick(64, 96), 16
    x = b.input(1, b.pick(7, 24), width)
    for _ in range(b.pick(2, 4)):
        q, k, v = (b.heads(x, width, size) for _ in range(3))
        x = b.layer_norm(b("Add", x, b.linear(b.attend(q, k, v, size), width, width)), width)
        wide = b.linear(x, width, 4 * width)
        gate = b("Add", b("Erf", b("Div", wide, b.constant(2**0.5))), b.constant(1))
        active = b("Mul", b("Mul", wide, gate), b.constant(0.5))
        x = b.layer_norm(b("Add", x, b.linear(active, 4 * width, width)), width)
    return b.finish(x)


def decoder(b: Builder) -> Network:
    """With RMS norms, rotary positions, a gated feed-forward block and a KV cache."""
    width, size, tokens, past = 64, 16, b.pick(1, 5), b.pick(3, 20)
    angles = np.outer(past + np.arange(tokens), 100.0 ** -np.tile(np.linspace(0, 1, size // 2), 2))
    mask = b.constant(np.triu(np.full((tokens, past + tokens), -1e4), past + 1))

    def normalize(x: str) -> str:
        mean_square = b("ReduceMean", b("Mul", x, x), b.integers(-1))
        root = b("Sqrt", b("Add", mean_square, b.constant(1e-4)))
        return b("Mul", b("Div", x, root), b.near(1, width))

    def rotate(x: str) -> str:
        first, second = b.several(2, "Split", x, axis=-1, num_outputs=2)
        turned = b("Mul", b("Concat", b("Neg", second), first, axis=-1), b.constant(np.sin(angles)))
        return b("Add", b("Mul", x, b.constant(np.cos(angles))), turned)

    x, cache = b.input(1, tokens, width), []
    for _ in range(b.pick(2, 4)):
        normal = normalize(x)
        q, k, v = (b.heads(normal, width, size) for _ in range(3))
        for new in (rotate(k), v):
            cache.append(b("Concat", b.input(1, width // size, past, size), new, axis=2))
        mixed = b.attend(rotate(q), cache[-2], cache[-1], size, mask)
        x = b("Add", x, b.linear(mixed, width, width))
        normal = normalize(x)
        gate, up = (b.linear(normal, width, 3 * width) for _ in range(2))
        active = b("Mul", b("Mul", gate, b("Sigmoid", gate)), up)
        x = b("Add", x, b.linear(active, 3 * width, width))
    return b.finish(b.linear(normalize(x), width, 300), *cache)


def recurrent(b: Builder) -> Network:
    width = b.pick(16, 32)
    x = b.input(b.pick(10, 40), 2, width)
    for op, gates in (("LSTM", 4), ("GRU", 3)):
        weights = [b.weights(width, 1, gates * width, width)[0] for _ in range(2)]
        states = b(op, x, *weights, b.near(0, 1, 2 * gates * width), hidden_size=width)
        x = b("Squeeze", states, b.integers(1))
    return b.finish(b("LogSoftmax", b.linear(x, width, 30)))


FAMILIES: dict[str, Callable[[Builder], Network]] = {
    family.__name__: family
    for family in (perceptron, scorer, classifier, resnet, encoder, decoder, recurrent)
}


def network(family: str, seed: int, dtype: DTypeLike = np.float32, quantised: str = "") -> Network:
    return FAMILIES[family](Builder(seed, dtype, quantised))
