"""Holds the reference to the cases of each *_cases.py file here, and those to the schemas."""

import importlib
import re
from pathlib import Path

import onnx
import pytest

from tests.support.product import NODE_CASES, ONNXRUNTIME, run

FAMILIES = sorted(path.stem for path in Path(__file__).parent.glob("*_cases.py"))


def cases_of(family):
    return list(importlib.import_module(f"tests.operators.{family}").cases())


def summary(result):
    elements = [e for output in result.get("outputs", []) for e in output.get("elements", [])]
    return f"{result['backend']}: {result['status']} {result.get('message', '')} {elements[:2]}"


def complaint(case, reference, onnxruntime):
    if case.invalid:
        refused = onnxruntime["status"] == "invalid_case"
        return "" if refused and re.search(case.invalid, onnxruntime["message"]) else "not refused"
    if not set(case.flags) <= set(onnxruntime.get("flags", [])):
        return f"flags are {onnxruntime.get('flags')}"
    if case.expected is None:
        return "" if onnxruntime["status"] == "pass" else "the engines differ"
    if reference["status"] != "pass":
        return summary(reference)
    agrees = onnxruntime["status"] in ("pass", "unsupported")
    return "" if agrees or case.onnxruntime_differs else "settle this by the spec's text"


@pytest.mark.parametrize("family", FAMILIES)
def test_family(family, tmp_path):
    cases = {
        f"{i:04}_{case.model.graph.name}_{case.model.opset_import[-1].version}": case
        for i, case in enumerate(cases_of(family))
    }
    for name, case in cases.items():
        case.write(tmp_path / "cases" / name)
    backend = {**ONNXRUNTIME, "optimization": "none"}
    done = run(tmp_path, {"suites": ["./cases"], "backends": [backend]}, validate=False)
    reference, onnxruntime = done.results("reference"), done.results("ort")

    complaints = [
        f"{name}: {why}; {summary(onnxruntime[name])}"
        for name, case in cases.items()
        if (why := complaint(case, reference.get(name), onnxruntime[name]))
    ]
    if complaints:
        pytest.fail(f"in {tmp_path}/cases:\n" + "\n".join(complaints), pytrace=False)


def nodes_of(graph):
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            yield from nodes_of(attribute.g)


def features_of(model):
    """The operator versions that a model uses, and the attributes that it sets in each."""
    opsets = {opset.domain: opset.version for opset in model.opset_import}
    for node in nodes_of(model.graph):
        if onnx.defs.has(node.op_type, opsets[node.domain], node.domain):
            schema = onnx.defs.get_schema(node.op_type, opsets[node.domain], node.domain)
            yield f"{schema.name}-{schema.since_version}"
            yield from (f"{schema.name}.{attribute.name}" for attribute in node.attribute)


def test_every_version_and_attribute_is_reached():
    models = [onnx.load(path) for path in NODE_CASES.glob("*/model.onnx")]
    models += [case.model for family in FAMILIES for case in cases_of(family) if not case.invalid]
    reached = {feature for model in models for feature in features_of(model)}

    schemas = onnx.defs.get_all_schemas_with_history()
    defined = {f"{schema.name}-{schema.since_version}" for schema in schemas}
    defined |= {f"{schema.name}.{name}" for schema in schemas for name in schema.attributes}
    if missing := sorted(defined - reached):
        pytest.fail("no case reaches " + " ".join(missing), pytrace=False)
