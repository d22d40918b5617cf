"""Whole networks with no stored outputs: a right engine passes, and one wrong node does not."""

import ml_dtypes
import numpy as np
import pytest

from benchmarks.networks import FAMILIES, network
from tests.support.examining import examine, planted
from tests.support.product import ONNXRUNTIME, run

SMOOTH = [family for family in FAMILIES if family != "classifier"]
OTHER_ATTRIBUTES = [
    ("perceptron", "LeakyRelu", "set alpha 0.101"),
    ("perceptron", "LayerNormalization", "set epsilon 1e-3"),
    ("scorer", "LeakyRelu", "set alpha 0.01"),
    ("resnet", "BatchNormalization", "set epsilon 1e-3"),
    ("resnet", "MaxPool", "set pads [0,0,1,1]"),
    ("encoder", "Softmax", "set axis 2"),
    ("encoder", "LayerNormalization", "set epsilon 1e-3"),
    ("decoder", "Softmax", "set axis 1"),
    ("recurrent", "GRU", "set linear_before_reset 1"),
]


def with_fault(net, operators, fault, seed=0):
    nodes = [node for node in net.model.graph.node if node.op_type in operators]
    nodes[np.random.default_rng(seed).integers(len(nodes))].doc_string = fault
    return net


def judge(folder, networks, backend=None, *args):
    for name, net in networks.items():
        net.write(folder / "cases" / name)
    backend = backend or planted("as_noted")
    config = {"suites": ["./cases"], "backends": [backend], "timeout_seconds": 600}
    return run(folder, config, *args).results(backend["name"])


def statuses(results):
    return {name: result["status"] for name, result in results.items()}


def noise_ratio(result):
    return max(float(output.get("noise_ratio", 0)) for output in result["outputs"])


def formats(result):
    return [d["format"] for d in result.get("diagnoses", []) if d["id"] == "reduced_precision"]


def in_bfloat16(family, seed):
    net = network(family, seed, ml_dtypes.bfloat16)
    net.model.graph.doc_string = "widen"
    return net


def test_onnxruntime_passes_in_every_type(tmp_path):
    networks = {f"{family}_float32": network(family, 0) for family in FAMILIES}
    networks |= {f"{family}_float16": network(family, 1, np.float16) for family in SMOOTH}
    networks |= {f"{family}_bfloat16": in_bfloat16(family, 2) for family in SMOOTH}
    results = judge(tmp_path, networks)
    assert statuses(results) == dict.fromkeys(networks, "pass")
    assert 0.1 < noise_ratio(results["encoder_float32"]) < 1.5
    assert 0.1 < noise_ratio(results["encoder_bfloat16"]) < 1.5


@pytest.mark.parametrize("fault", ["scale 1.001", "round float16"])
def test_a_small_fault_in_one_node_is_a_mismatch(tmp_path, fault):
    # One number, a mean of hundreds, would average the roundings away.
    families = [family for family in SMOOTH if family != "scorer" or fault.startswith("scale")]
    networks = {
        f"{family}_{seed}": with_fault(network(family, seed), ("MatMul", "Conv"), fault, seed)
        for family in families
        for seed in range(2)
    }
    assert statuses(judge(tmp_path, networks)) == dict.fromkeys(networks, "mismatch")


def test_another_attribute_in_one_node_is_a_mismatch_and_no_precision(tmp_path):
    networks = {
        f"{family}_{op}": with_fault(network(family, 3), [op], fault)
        for family, op, fault in OTHER_ATTRIBUTES
    }
    results = judge(tmp_path, networks)
    assert statuses(results) == dict.fromkeys(networks, "mismatch")
    assert [name for name, result in results.items() if formats(result)] == []


def test_a_fault_in_a_16_bit_network_is_a_mismatch(tmp_path):
    networks = {
        "float16": with_fault(network("encoder", 0, np.float16), ["Softmax"], "scale 1.5"),
        "bfloat16": with_fault(in_bfloat16("encoder", 0), ["Softmax"], "scale 0"),
    }
    assert statuses(judge(tmp_path, networks)) == dict.fromkeys(networks, "mismatch")


@pytest.mark.parametrize("quantised", ["dynamic", "static"])
def test_a_quantised_network_passes_unless_it_is_grossly_wrong(tmp_path, quantised):
    families = ("perceptron", "resnet", "encoder", "classifier")
    right = {f"{f}_{s}": network(f, s, quantised=quantised) for f in families for s in range(2)}
    wrong = {
        f"{family}_wrong": with_fault(network(family, 0, quantised=quantised), ["Add"], "scale -1")
        for family in families
    }
    seen = statuses(judge(tmp_path, right | wrong))
    assert {name for name, status in seen.items() if status == "mismatch"} == set(wrong)
    assert list(seen.values()).count("pass") >= len(right) - 1


def rounding_factors(narrow):
    networks = {family: network(family, 0) for family in ("perceptron", "encoder", "decoder")}
    for net in networks.values():
        net.model.graph.doc_string = f"factors {narrow}"
    return networks


@pytest.mark.parametrize("narrow", ["tf32", "bfloat16"])
def test_narrow_arithmetic_is_named(tmp_path, narrow):
    for result in judge(tmp_path, rounding_factors(narrow)).values():
        assert (result["status"], formats(result)[:1]) == ("mismatch", [narrow])


@pytest.mark.parametrize(
    ("used", "declared", "status"),
    [
        ("tf32", "tf32", "pass"),
        ("tf32", "float32", "mismatch"),
        ("bfloat16", "bfloat16", "pass"),
        ("bfloat16", "float64", "mismatch"),
    ],
)
def test_a_backend_is_held_to_the_precision_that_it_declares(tmp_path, used, declared, status):
    backend = {**planted("as_noted"), "precision": declared}
    assert set(statuses(judge(tmp_path, rounding_factors(used), backend)).values()) == {status}


def test_narrow_arithmetic_is_named_after_an_optimiser_has_changed_the_weights(tmp_path):
    net = network("resnet", 0)
    net.model.graph.doc_string = "folded tf32"
    assert formats(judge(tmp_path, {"a": net})["a"])[:1] == ["tf32"]


def test_a_declared_precision_hides_no_larger_fault(tmp_path):
    networks = rounding_factors("tf32")
    for net in networks.values():
        with_fault(net, ["MatMul"], "scale 1.3")
    backend = {**planted("as_noted"), "precision": "tf32"}
    assert set(statuses(judge(tmp_path, networks, backend)).values()) == {"mismatch"}


def test_the_verdict_is_the_same_for_any_jobs(tmp_path):
    def results(jobs):
        (folder := tmp_path / jobs).mkdir()
        networks = {"a": network("resnet", 0), "b": network("encoder", 0, quantised="dynamic")}
        found = judge(folder, networks, ONNXRUNTIME, "--jobs", jobs)
        return {name: result["outputs"] for name, result in found.items()}

    assert results("1") == results("3")


def test_locate_names_the_node_behind_a_small_fault(tmp_path):
    net = network("perceptron", 0)
    faulty = [node.output for node in net.model.graph.node if node.op_type == "MatMul"][3]
    backend = planted("named_output_is_slightly_off")
    backend["env"]["FAULTY_OUTPUT"] = faulty[0]
    done = examine("locate", tmp_path, backend, net.write(tmp_path / "case"))
    assert (done.finding, done.json["nodes"][0]["outputs"]) == ("wrong_node", list(faulty))
