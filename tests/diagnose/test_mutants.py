"""Plants wrong semantics in ONNX Runtime. `edges` must catch each, and no cause may be wrong."""

import sys

import pytest

from tests.support.mutants import MUTANTS, in_rounds
from tests.support.product import BUILD, ONNXRUNTIME, ROOT, run

# Their geometry is swept in thousands of cases, so a part of them must be enough.
SWEPT = {"AveragePool", "Conv", "ConvTranspose", "LpPool", "MaxPool"}


def catches(folder, suite, round, operators, *options):
    """For each operator, the mismatches of its mutant on cases that the plain engine passes."""
    mutated = {
        "name": "mutant",
        "type": "python",
        "python": sys.executable,
        "path": ROOT,
        "module": "tests.support.mutant_backend",
        "options": {"library": BUILD / "lib/conformance/libonnxruntime.so", "round": round},
    }
    config = {"suites": [suite], "backends": [ONNXRUNTIME | {"optimization": "none"}, mutated]}
    selection = [word for op in operators for word in ("--op", op)]
    done = run(folder, config, *selection, *options, "--max-elements", 1, validate=False)
    plain = done.statuses("ort")
    caught = {op: [] for op in operators}
    for case, result in done.results("mutant").items():
        if result["status"] == "mismatch" and plain[case] == "pass":
            caught[result["operators"][0]].append(result)
    return caught


def catches_by_mutant(folder, suite, *swept_options):
    caught = {}
    for round, mutants in enumerate(in_rounds()):
        found = catches(folder, suite, round, mutants.keys() - SWEPT)
        if swept := mutants.keys() & SWEPT:
            found |= catches(folder, suite, round, swept, *swept_options)
        caught |= {mutants[op].name: results for op, results in found.items()}
    return caught


@pytest.fixture(scope="module")
def by_edges(tmp_path_factory):
    return catches_by_mutant(tmp_path_factory.mktemp("edges"), "edges", "--shard", "1/13")


def test_edges_catches_every_mutant(by_edges):
    assert len(by_edges) == len(MUTANTS) >= 52
    assert [name for name, results in by_edges.items() if not results] == []


@pytest.mark.parametrize("mutant", MUTANTS, ids=lambda mutant: mutant.name)
def test_no_diagnosis_names_a_wrong_cause(by_edges, mutant):
    """A result has no diagnosis, or the planted fault is among its ties."""
    diagnosed = {r["case"]: r["diagnoses"] for r in by_edges[mutant.name] if "diagnoses" in r}
    wrong = {
        case: [d["text"] for d in ties]
        for case, ties in diagnosed.items()
        if not (mutant.cause and any(mutant.cause.items() <= d.items() for d in ties))
    }
    assert wrong == {}
    assert diagnosed or not mutant.cause


def test_the_official_cases_catch_fewer(tmp_path):
    caught = catches_by_mutant(tmp_path, "onnx-node")
    missed = sorted(name for name, results in caught.items() if not results)
    assert len(caught) == len(MUTANTS)
    assert missed == [
        "Conv: has strides reversed",
        "Conv: takes auto_pad SAME_LOWER for SAME_UPPER",
        "ConvTranspose: ignores its input B",
        "GRU: ignores linear_before_reset",
        "Gemm: ignores transB",
        "GreaterOrEqual: is true for NaN",
        "MaxPool: has pads swapped",
        "Min: computes in int32",
        "ReduceLogSumExp: overflows",
        "ReduceMean: ignores noop_with_empty_axes",
        "Softmax: never flattens",
    ]
