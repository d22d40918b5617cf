"""Names and messages from models, cases and backends stay text, and choose no path."""

import json
import os
import re
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest

from tests.support.backends import identity_cases, plugin_backend, shell_backend
from tests.support.bisecting import Project
from tests.support.cases import f32, node_case
from tests.support.pooling_backend import SOURCE
from tests.support.product import ONNXRUNTIME, conformance, run

NASTY = "../../up <img src=x> [a](b) @all `|\x1b[2J\x07\x9b\u202e\r\n::error::x\n ##[error]y"
CASE_NAMES = [
    "-k",
    "--help",
    "[ab]",
    "a",
    "a*",
    "a\\b",
    'it\'s "so" 100% $(touch made) `touch made`; x',
    "\x1b[31mred\ttab",
    "line\n::error::break",
    "::warning::x",
    "##[error]x",
    "evil\u202etxt",
    "größe",
    os.fsdecode(b"latin\xe9"),
    os.fsdecode(b"latin\xe8"),
    "long" * 63,
]


def assert_inert_in_a_terminal(text):
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]", text)
    assert not re.search(r"(?m)^\s*::|##\[", text)


def assert_inert_markdown(text):
    prose = re.sub(r"(?s)(`+)(?!`).*?(?<!`)\1(?!`)", "", text)
    assert not re.search(r"<img|@all|\[a\]|error\]|::", prose), prose
    assert not re.search("[\x1b\x9b\u202e]", text)


def test_a_repro_command_as_printed_runs_that_case_and_no_other(tmp_path):
    folder = tmp_path / "my\x1b 'project'"
    identity_cases(folder, *CASE_NAMES)
    backend = shell_backend(folder, "exit 1") | {"name": "[-x,\n$(touch made)]"}
    results = run(folder, {"suites": ["cases"], "backends": [backend]}).results(backend["name"])
    assert len(results) == len(CASE_NAMES) and "latin%E9" in results
    shown = conformance("show", folder / "out", "*").stdout
    listed = conformance("list", "cases", "--suite", folder / "cases").stdout
    assert_inert_in_a_terminal(shown + listed)
    assert len(listed.splitlines()) == len(CASE_NAMES)
    for name, result in results.items():
        assert f"repro: {result['repro']}\n" in shown
        done = subprocess.run(["sh", "-c", result["repro"] + " --no-step-summary"], cwd=tmp_path)
        again = json.loads((tmp_path / "conformance-out" / "repro" / "report.json").read_text())
        assert (done.returncode, [r["case"] for r in again["results"]]) == (1, [name, name])
    assert not list(tmp_path.rglob("made"))


def test_no_backend_is_blamed_for_an_input_whose_name_is_not_utf8(tmp_path):
    suite = identity_cases(tmp_path, "a")
    model = tmp_path / "cases" / "a" / "model.onnx"
    model.write_bytes(model.read_bytes().replace(b"x0", b"x\xff"))
    result = run(tmp_path, {"suites": [suite], "backends": [ONNXRUNTIME]}).results("ort")["a"]
    assert (result["status"], "'x%FF' is not UTF-8" in result["message"]) == ("invalid_case", True)


def test_expectations_hold_any_name(tmp_path):
    backend = shell_backend(tmp_path, '[ "$name" = a ] && answer') | {"expectations": "known.json"}
    config = {"suites": [identity_cases(tmp_path, *CASE_NAMES)], "backends": [backend]}
    assert run(tmp_path, config, "--update-expectations").exit_code == 0
    done = run(tmp_path, config)
    assert (done.exit_code, done.report.get("warnings")) == (0, None)


@pytest.fixture
def nasty(tmp_path):
    """A folder, deep in tmp_path, in which everything that can have a name has a bad one."""
    folder = tmp_path / "a" / "b" / "c"
    case = node_case("Neg", 13, [f32(1)], [f32(-1)])
    graph = case.model.graph
    graph.node[0].name = graph.node[0].input[0] = graph.input[0].name = NASTY
    graph.node[0].output[0] = graph.output[0].name = NASTY * 20
    case.write(folder / "cases" / "bad")
    identity_cases(folder, "good")
    texts = f"message={NASTY!r}, variant={NASTY!r}, stage={NASTY!r}, flags=[{NASTY!r}]"
    leave_artifact = 'os.makedirs(request["artifacts_folder"])'
    reply = f"print({NASTY!r}, flush=True) or {leave_artifact} or reply(x, {texts})"
    ready = {"version": NASTY, "details": {NASTY: NASTY}, "files": [NASTY]}
    backend = plugin_backend(folder, reply, repr(ready)) | {"name": NASTY}
    (folder / "config.json").write_text(json.dumps({"suites": ["cases"], "backends": [backend]}))
    np.save(folder / "x.npy", f32(1))
    return folder


def test_every_command(tmp_path, nasty):
    before = set(tmp_path.rglob("*"))
    out = nasty / "out"
    out.mkdir()
    for line, exit_code in {
        "run --config config.json --shard 1/1 --out out/run --junit out/run.xml": 1,
        "run --config config.json -k good --out out/good": 0,
        "merge out/run --out out/merged --junit out/merge.xml": 1,
        "gate --baseline out/run --candidate out/good --out out/gate --junit out/gate.xml": 1,
        "show out/run": 0,
        "show out/run bad": 0,
        "show out/run bad --backend none": 2,
        "replay out/run bad --out out/replay": 1,
        "doctor --config config.json": 0,
        "locate --config config.json bad --out out/locate": 1,
        "reduce --config config.json bad --out out/reduce": 1,
        "exec cases/bad/model.onnx --out out/exec": 2,
        "exec cases/bad/model.onnx --out out/exec --save-intermediates --input INPUT": 0,
    }.items():
        words = [word.replace("INPUT", f"{NASTY}=x.npy") for word in line.split()]
        done = conformance(*words, cwd=nasty, env={"GITHUB_STEP_SUMMARY": str(out / "step.md")})
        assert done.returncode == exit_code, (line, done.stderr)
        assert_inert_in_a_terminal(done.stdout + done.stderr)

    assert {p for p in set(tmp_path.rglob("*")) - before if out not in p.parents} == {out}
    assert len(list(out.glob("merged/artifacts/*/cases/bad"))) == 1
    assert len(list(out.glob("exec/intermediates/*"))) == 1
    for name in ("step.md", "gate/gate.md", "reduce/bug-report.md"):
        assert "<img" in (out / name).read_text()
        assert_inert_markdown((out / name).read_text())
    for name in ("run.xml", "merge.xml", "gate.xml"):
        tags = {element.tag for element in ElementTree.parse(out / name).iter()}
        assert tags == {"testsuites", "testsuite", "testcase", "failure"}
        assert "\u202e" not in (out / name).read_text()


@pytest.mark.parametrize(
    "path", ["artifacts/link/in", "artifacts/link/../in", "{tmp}/in", "report.json"]
)
def test_merge_copies_nothing_but_a_shards_own_artifacts(tmp_path, path):
    run(tmp_path, {}, "-k", "test_abs", "--shard", "1/1")
    shard = tmp_path / "out" / "report.json"
    report = json.loads(shard.read_text())
    report["results"][0]["artifacts"] = path.format(tmp=tmp_path)
    shard.write_text(json.dumps(report))
    for folder in ("in", "elsewhere/in", "out/artifacts"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "out" / "artifacts" / "link").symlink_to(tmp_path / "elsewhere")
    assert conformance("merge", shard, "--out", tmp_path / "merged").returncode == 0
    assert os.listdir(tmp_path / "merged") == ["report.json"]
    assert (
        "artifacts" not in json.loads((tmp_path / "merged/report.json").read_text())["results"][0]
    )


def test_bisect(tmp_path):
    project = Project(tmp_path)
    name = "-[a]\x1b[2J"
    (tmp_path / "cases" / "overhang").rename(tmp_path / "cases" / name)
    versions = project.releases([SOURCE, "raise SystemExit(1)"])
    search = project.bisect(*versions, f"--case={name}")
    assert (search.answer["first_bad"], "repro: " in search.output) == ("2", True), search.output
    (tmp_path / "log").write_text(NASTY)
    broken = project.bisect(*versions, f"--case={name}", "--build", f"! cat {tmp_path}/log")
    assert "<img" in broken.output
    assert_inert_in_a_terminal(search.output + broken.output)
