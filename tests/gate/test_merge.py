"""Shards and `conformance merge`."""

import copy
import json
import shutil

import pytest

from tests.support.product import ONNXRUNTIME, conformance, run, validate_report

CONFIG = {"suites": ["onnx-node", "regressions"], "backends": [ONNXRUNTIME]}


def without_timings(value):
    if isinstance(value, dict):
        timings = ("duration_ms", "started")
        return {key: without_timings(item) for key, item in value.items() if key not in timings}
    return [without_timings(item) for item in value] if isinstance(value, list) else value


@pytest.fixture(scope="module")
def runs_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("runs")


@pytest.fixture(scope="module")
def runs(runs_folder):
    """The whole run, then its three shards."""
    parts = [[], *(["--shard", f"{i}/3"] for i in (1, 2, 3))]
    # Not every case: on a wide reflecting Pad, ONNX Runtime returns memory that it never set.
    return [run(runs_folder, CONFIG, "-k", "*averagepool*", *part) for part in parts]


@pytest.fixture
def shards(runs):
    return [copy.deepcopy(shard.report) for shard in runs[1:]]


def merge(folder, reports):
    files = [folder / f"{i}.json" for i in range(len(reports))]
    for file, report in zip(files, reports):
        file.write_text(json.dumps(report))
    done = conformance("merge", *files, "--out", folder / "merged")
    path = folder / "merged" / "report.json"
    return done, json.loads(path.read_text()) if path.exists() else None


def test_merged_shards_equal_the_unsharded_report(tmp_path, runs_folder, runs, shards):
    shutil.copytree(runs_folder / "out" / "artifacts", tmp_path / "artifacts")
    done, merged = merge(tmp_path, shards[::-1])
    validate_report(merged)
    assert without_timings(merged) == without_timings(runs[0].report)
    assert done.returncode == runs[0].exit_code == 1
    sizes = [len(shard.results("ort")) for shard in runs[1:]]
    assert max(sizes) - min(sizes) <= 1


def test_more_shards_than_cases(tmp_path):
    one_case = ["-k", "test_lstm_reverse", "--shard"]
    done, merged = merge(
        tmp_path, [run(tmp_path, CONFIG, *one_case, f"{i}/2").report for i in (1, 2)]
    )
    assert (done.returncode, merged["summary"]["ort"]) == (0, {"pass": 1})


SPOILERS = {
    "missing 1 shard: 3/3": lambda s: s.pop(),
    "shard 1/3 is repeated": lambda s: s.append(s[0]),
    "is repeated, so": lambda s: s[1]["results"].append(s[0]["results"][0]),
    "incomplete": lambda s: s[1].update(complete=False),
    "is not a shard": lambda s: s[1]["invocation"].pop("shard"),
    "shard count": lambda s: s[1]["invocation"]["shard"].update(count=4),
    "different selections": lambda s: s[1]["invocation"]["shard"].update(selection_sha256="0"),
    "config.sha256": lambda s: s[1]["invocation"].update(config_sha256="0"),
    "--compile-only": lambda s: s[1]["invocation"].update(options=["--compile-only"]),
    "XLA_FLAGS": lambda s: s[1]["environment"]["variables"].update(XLA_FLAGS="-x"),
    "libonnxruntime.so.sha256": lambda s: s[2]["backends"][0]["files"][0].update(sha256="0"),
    "ort.skipped": lambda s: s[1]["backends"][0].update(skipped="no GPU"),
}


@pytest.mark.parametrize("message", SPOILERS)
def test_refuses_and_leaves_no_earlier_merge(tmp_path, shards, message):
    assert merge(tmp_path, shards)[1]
    SPOILERS[message](shards)
    done, merged = merge(tmp_path, shards)
    assert (done.returncode, merged) == (2, None)
    assert message in done.stderr


def test_shards_may_run_on_other_machines_and_load_further_files(tmp_path, shards):
    late = {"path": "/lib/libengine.so", "sha256": "1" * 64}
    shards[1]["environment"]["host"] = "node2"
    shards[1]["backends"][0]["files"].append(late)
    _, merged = merge(tmp_path, shards)
    assert late in merged["backends"][0]["files"]
    assert "shard 2 differs in host" in merged["warnings"][0]


def test_artifacts_come_along_but_only_from_inside_a_shards_folder(tmp_path, shards):
    folder = tmp_path / "shards"
    for path in (folder / "artifacts" / "log", tmp_path / "outside" / "log"):
        path.parent.mkdir(parents=True)
        path.write_text("text")
    shards[0]["results"][0]["artifacts"] = "artifacts"
    shards[1]["results"][0]["artifacts"] = "../outside"
    _, merged = merge(folder, shards)
    assert [r["artifacts"] for r in merged["results"] if "artifacts" in r] == ["artifacts"]
    assert (folder / "merged" / "artifacts" / "log").read_text() == "text"
    assert not (folder / "outside").exists()


def test_a_shard_that_left_no_report(tmp_path):
    done = conformance("merge", tmp_path, "--out", tmp_path / "merged")
    assert (done.returncode, "a shard is missing" in done.stderr) == (2, True)


def test_never_overwrites_a_shard(tmp_path):
    run(tmp_path, CONFIG, "-k", "test_lstm_reverse", "--shard", "1/2")
    done = conformance("merge", tmp_path / "out", "--out", tmp_path / "out")
    assert (done.returncode, "would overwrite" in done.stderr) == (2, True)
    assert (tmp_path / "out" / "report.json").exists()
