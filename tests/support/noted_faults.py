"""Changes that a model asks for in its doc strings, for the plugin of planted_fault.py.

On a node: "scale FACTOR", "round FORMAT" for its output, or "set ATTRIBUTE VALUE".
On the graph: "factors FORMAT" rounds the operands of every product, "folded FORMAT" does so once
each BatchNormalization has moved its factor into the weights before it, and "widen" computes a
bfloat16 graph in float32, rounding only the results of products, as a fusing engine does.
"""

import ast
import itertools

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

DROPPED_BITS = {"tf32": 13, "float16": 13, "bfloat16": 16}


def constant(graph, value):
    name = f"planted{len(graph.initializer)}"
    graph.initializer.append(numpy_helper.from_array(np.float32(value), name))
    return name


def rounding(graph, source, target, narrow):
    """Veltkamp's splitting, since an optimiser may drop a pair of casts."""
    factor = constant(graph, 2 ** DROPPED_BITS[narrow] + 1)
    return [
        helper.make_node("Mul", [source, factor], [f"{target}_wide"]),
        helper.make_node("Sub", [f"{target}_wide", source], [f"{target}_rest"]),
        helper.make_node("Sub", [f"{target}_wide", f"{target}_rest"], [target]),
    ]


def with_fault(graph, node):
    kind, *words = node.doc_string.split()
    if kind == "set":
        kept = [attribute for attribute in node.attribute if attribute.name != words[0]]
        del node.attribute[:]
        node.attribute.extend([*kept, helper.make_attribute(words[0], ast.literal_eval(words[1]))])
        return [node]
    name = node.output[0]
    node.output[0] = right = f"{name}_right"
    if kind == "round":
        return [node, *rounding(graph, right, name, words[0])]
    return [
        node,
        helper.make_node("CastLike", [constant(graph, float(words[0])), right], [f"{name}_factor"]),
        helper.make_node("Mul", [right, f"{name}_factor"], [name]),
    ]


def with_rounded_factors(graph, node, narrow):
    before = []
    for i in (0, 1) if node.op_type in ("MatMul", "Conv") else ():
        before += rounding(graph, node.input[i], f"{node.output[0]}_factor{i}", narrow)
        node.input[i] = f"{node.output[0]}_factor{i}"
    return [*before, node]


def fold_norms(graph):
    tensors = {tensor.name: tensor for tensor in graph.initializer}

    def put(name, values):
        tensors[name].CopyFrom(numpy_helper.from_array(values.astype(np.float32), name))

    for conv, norm in itertools.pairwise(graph.node):
        if norm.op_type == "BatchNormalization":
            scale, _, mean, variance = (numpy_helper.to_array(tensors[n]) for n in norm.input[1:])
            factor = scale / np.sqrt(variance + 1e-5)
            weights = numpy_helper.to_array(tensors[conv.input[1]])
            put(conv.input[1], weights * factor.reshape(-1, 1, 1, 1))
            put(norm.input[1], scale / factor)
            put(norm.input[3], mean * factor)


def widen(graph):
    nodes = []
    for tensor in graph.initializer:
        if tensor.data_type == TensorProto.BFLOAT16:
            wide = numpy_helper.to_array(tensor).astype(np.float32)
            tensor.CopyFrom(numpy_helper.from_array(wide, tensor.name))
    fed = {info.name for info in graph.input}
    given = {info.name for info in graph.output}
    for name in sorted(fed):
        nodes.append(helper.make_node("Cast", [name], [f"{name}_wide"], to=TensorProto.FLOAT))
    for node in graph.node:
        node.input[:] = [f"{n}_wide" if n in fed | given else n for n in node.input]
        nodes.append(node)
        name = node.output[0]
        if name in given:
            node.output[0] = f"{name}_wide"
            nodes.append(helper.make_node("Cast", node.output, [name], to=TensorProto.BFLOAT16))
        elif node.op_type in ("MatMul", "Conv"):
            node.output[0] = f"{name}_unrounded"
            nodes += rounding(graph, node.output[0], name, "bfloat16")
    return nodes


def replace_nodes(graph, nodes):
    copies = [onnx.NodeProto.FromString(node.SerializeToString()) for node in nodes]
    del graph.node[:]
    graph.node.extend(copies)


def rewrite(graph, change):
    replace_nodes(graph, [changed for node in graph.node for changed in change(node)])


def as_noted(graph):
    rewrite(graph, lambda node: with_fault(graph, node) if node.doc_string else [node])
    if graph.doc_string == "widen":
        replace_nodes(graph, widen(graph))
    elif graph.doc_string:
        if graph.doc_string.startswith("folded"):
            fold_norms(graph)
        rewrite(graph, lambda node: with_rounded_factors(graph, node, graph.doc_string.split()[1]))
