"""RNN, GRU and LSTM."""

import itertools

import numpy as np

from tests.support.cases import dtypes_of, f32, node_case, noise, versions_of

GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}
FUNCTIONS = {"RNN": 1, "GRU": 2, "LSTM": 3}
OUTPUTS = {"RNN": 2, "GRU": 2, "LSTM": 3}
STEPS, BATCH, INPUT, HIDDEN = 3, 2, 4, 3
AMBIGUOUS = ("spec_ambiguous",)


def inputs_of(op, directions=1, seed=0):
    """X, W, R, B, sequence_lens and initial_h; for LSTM also initial_c and P."""
    rows = GATES[op] * HIDDEN
    state = (directions, BATCH, HIDDEN)
    shapes = [(STEPS, BATCH, INPUT), (directions, rows, INPUT), (directions, rows, HIDDEN)]
    shapes += [(directions, 2 * rows), None, state]
    shapes += [state, (directions, 3 * HIDDEN)] if op == "LSTM" else []
    return [
        np.int32([STEPS, STEPS - 1])
        if shape is None
        else np.round(16 * noise(*shape, seed=seed + i)) / 32
        for i, shape in enumerate(shapes)
    ]


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def forward(op, x, w, r, b, h, c=None, p=None):
    """The equations, for one direction and whole sequences."""
    w, r, h = (np.float64(value[0]) for value in (w, r, h))
    bias = np.sum(np.split(b[0], 2), axis=0)
    y = []
    for step in x:
        gates = np.split(step @ w.T + h @ r.T + bias, GATES[op], axis=1)
        if op == "RNN":
            h = np.tanh(gates[0])
        elif op == "GRU":
            update, reset = sigmoid(gates[0]), sigmoid(gates[1])
            candidate = np.tanh(gates[2] + ((reset - 1) * h) @ r[2 * HIDDEN :].T)
            h = (1 - update) * candidate + update * h
        else:
            to_input, to_output, to_forget = np.split(p[0], 3)
            old = c[0]
            new = sigmoid(gates[2] + to_forget * old) * old
            new += sigmoid(gates[0] + to_input * old) * np.tanh(gates[3])
            h, c = sigmoid(gates[1] + to_output * new) * np.tanh(new), new[None]
        y.append(h[None])
    return [np.array(y), h[None], c][: OUTPUTS[op]]


def every_version_and_type(op):
    inputs = inputs_of(op)
    inputs[4] = None
    outputs = forward(op, *(value for value in inputs if value is not None))

    def typed(values, dtype):
        return [None if value is None else value.astype(dtype) for value in values]

    for version in versions_of(op):
        for dtype in dtypes_of(op, version):
            options = {"hidden_size": HIDDEN, **({"output_sequence": 1} if version < 7 else {})}
            if dtype == np.float64:
                options["cancels"] = "the terms of each gate have both signs"
            yield node_case(op, version, typed(inputs, dtype), typed(outputs, dtype), **options)

    for i in (0, 5, 6)[: OUTPUTS[op]]:
        inputs[i] = inputs[i].swapaxes(0, 1)
    outputs = [outputs[0].transpose(2, 0, 1, 3), *(state.swapaxes(0, 1) for state in outputs[1:])]
    yield node_case(
        op, 22, inputs, typed(outputs, np.float32), layout=1,
        onnxruntime_differs="it has no layout=1, and needs hidden_size",
    )  # fmt: skip


def against_onnxruntime(op):
    variants = [{}, {"clip": 0.4}]
    variants += {"GRU": [{"linear_before_reset": 1}], "LSTM": [{"input_forget": 1}]}.get(op, [])
    for seed, (direction, options, given) in enumerate(
        itertools.product(("forward", "reverse", "bidirectional"), variants, (3, 4, 5, 8))
    ):
        inputs = inputs_of(op, 2 if direction == "bidirectional" else 1, seed)[:given]
        options = {"hidden_size": HIDDEN, "direction": direction, **options}
        yield node_case(op, 14, inputs, outputs=OUTPUTS[op], **options)

    count = 2 * FUNCTIONS[op]
    names = "Relu Affine LeakyRelu ThresholdedRelu ScaledTanh HardSigmoid Elu Softsign Softplus"
    for name in names.split():
        yield node_case(
            op, 22, inputs_of(op, 2), outputs=OUTPUTS[op], hidden_size=HIDDEN,
            direction="bidirectional", activations=[name] * count,
            activation_alpha=np.linspace(0.3, 0.6, count).tolist(),
            activation_beta=np.linspace(0.5, 0.2, count).tolist(),
        )  # fmt: skip


def stated_values():
    one = np.ones((1, 1, 1), np.float32)
    x = f32([[[-1], [1], [2]]])
    for name, y in [
        ("Affine", [-1, 1, 2]),
        ("LeakyRelu", [-0.01, 1, 2]),
        ("ThresholdedRelu", [0, 1, 2]),
        ("HardSigmoid", [0.3, 0.7, 0.9]),
        ("Elu", [np.expm1(-1), 1, 2]),
    ]:
        # On these inputs a threshold of 0 gives the same.
        why = "" if name == "ThresholdedRelu" else "its alpha and beta default to 0"
        yield node_case(
            "RNN", 22, [x, one, one], [None, f32(y).reshape(x.shape)], hidden_size=1,
            activations=[name], onnxruntime_differs=why,
        )  # fmt: skip

    # Tanh takes no alpha, so the first one is LeakyRelu's.
    both = np.ones((2, 1, 1), np.float32)
    yield node_case(
        "RNN", 22, [-one, both, both], [None, f32([[[np.tanh(-1)]], [[-0.25]]])], hidden_size=1,
        direction="bidirectional", activations=["Tanh", "LeakyRelu"],
        activation_alpha=[0.25, 0.5], flags=AMBIGUOUS,
        onnxruntime_differs="its RNN, unlike its GRU and LSTM, takes alphas by position",
    )  # fmt: skip
    inputs = [one, one, one, None, np.int32([0]), one]
    yield node_case(
        "RNN", 22, inputs, [0 * one[None], 0 * one], hidden_size=1, flags=AMBIGUOUS,
        onnxruntime_unsteady="for a length of 0 it reads before its buffer, as ASan shows",
    )  # fmt: skip

    zeros = np.zeros((1, 4, 1), np.float32)
    inputs = [one, zeros, zeros, None, None, None, 6 * one]
    expected = [None, one * np.float32(np.tanh(3) / 2)]
    yield node_case("LSTM", 22, inputs, expected, hidden_size=1, clip=0.5, flags=AMBIGUOUS)


def invalid_models(op):
    names = [
        "X must",
        "W must",
        "R must",
        "B must",
        "sequence_lens",
        "initial_h",
        "initial_c",
        "P ",
    ]
    inputs = inputs_of(op)
    for i, value in enumerate(inputs):
        broken = [*inputs[:i], value[None], *inputs[i + 1 :]]
        yield node_case(op, 22, broken, hidden_size=HIDDEN, invalid=names[i])
    yield node_case(op, 22, [*inputs[:4], np.int32([1, 9])], invalid="sequence_lens must lie")
    yield node_case(op, 22, inputs, hidden_size=2, invalid="R must")
    yield node_case(op, 22, inputs, direction="up", invalid="direction")
    yield node_case(op, 22, inputs, layout=2, invalid="layout")
    yield node_case(op, 22, inputs, activations=["Tanh"] * 5, invalid="activations")
    yield node_case(op, 22, inputs, activations=["Sin"] * FUNCTIONS[op], invalid="'Sin'")


def cases():
    for op in GATES:
        yield from every_version_and_type(op)
        yield from against_onnxruntime(op)
        yield from invalid_models(op)
    yield from stated_values()
