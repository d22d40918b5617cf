"""Bounds that pass from node to node, above all into results that jump."""

import numpy as np

from tests.support.cases import graph_case, noise

# Thirds, times three: many of the results lie within rounding of a whole number or of each other.
NEAR_TIES = "three = Constant<value_float = 3.0>() t = Div(x, three) s = Mul(t, three)"
BODIES = {
    "float": [
        "y = Floor(s)",
        "y = Sign(d)",
        "y = ThresholdedRelu<alpha = 2.0>(s)",
        "y = Shrink<lambd = 2.0, bias = 0.5>(s)",
        "y = Hardmax(s)",
        "c = Less(s, x) y = Where(c, t, s)",
        "y = PRelu(d, x)",
        "y = Max(s, x, t)",
        "y = Softmax(s)",
        "y = LogSoftmax(s)",
        "y = ReduceLogSumExp(s)",
        "y = Tan(s)",
        "e = Gelu(s) y = Mish(e)",
        "h = Cast<to = 10>(t) y = Cast<to = 1>(h)",
        "q = QuantizeLinear(s, two) y = DequantizeLinear(q, two)",
        "q, scale, zero = DynamicQuantizeLinear(s) y = DequantizeLinear(q, scale, zero)",
        "k = Constant<value_ints = [3]>() y, i = TopK(s, k)",
    ],
    "int64": [
        "i = Cast<to = 7>(s) j = Mul(i, i) y = Add(i, j)",
        "i = Cast<to = 7>(s) y = ReduceSum(i)",
    ],
    "bool": ["a = Equal(s, x) b = Greater(x, two) c = And(a, b) y = Not(c)"],
}


def masked_softmax():
    text = """masked (float[4, 8] x, float[8] mask) => (float[4, 8] y) {
        e = Erf(x) s = Add(e, mask) y = Softmax(s)
    }"""
    mask = np.where(np.arange(8) < 5, 0, np.finfo(np.float32).min).astype(np.float32)
    return graph_case(text, 21, [noise(4, 8), mask])


def cases():
    x = np.rint(noise(6, 20) * 4)
    for dtype, bodies in BODIES.items():
        for body in bodies:
            text = f"""chain (float[6, 20] x) => ({dtype}[M, N] y) {{
                {NEAR_TIES} two = Constant<value_float = 2.0>() d = Sub(s, x) {body}
            }}"""
            yield graph_case(text, 21, [x])
    yield masked_softmax()
