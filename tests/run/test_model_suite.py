"""A model file as a suite, with given or seeded inputs."""

import json
import shutil
import subprocess
import zipfile

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from tests.support.backends import recorded, shell_backend
from tests.support.cases import f32, graph_case
from tests.support.product import ONNXRUNTIME, conformance, run

SUB = "g (float[N] a, float[N] b) => (float[N] y) { y = Sub(a, b) }"
LOOKUP = "g (float[N] x, int32[M] i) => (float[M] y) { y = Gather(x, i) }"
A, B = f32(5, 6, 7), f32(1, 2, 4)
WITH_ORT = {"backends": [ONNXRUNTIME]}


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_model(SUB, "net.onnx")
    np.savez("ab.npz", b=B, a=A)


def save_model(text, path):
    onnx.save(graph_case(text, 18, []).model, path)


def spy(folder):
    """A backend that keeps the inputs it is sent, and answers with the first of them."""
    script = f"cp $2/input_*.pb {folder}; cp $2/input_0.pb $3/output_0.pb"
    command = ["sh", "-c", script, "sh", "{model}", "{inputs}", "{outputs}"]
    return {"name": "spy", "type": "command", "command": command}


def taken_inputs(folder):
    files = sorted(folder.glob("input_*.pb"))
    assert files
    inputs = [numpy_helper.to_array(onnx.load_tensor(file)).tolist() for file in files]
    for file in files:
        file.unlink()
    return inputs


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_arrays_are_bound_by_name(tmp_path, save):
    save("sample.npz", b=B, a=A)
    right, wrong = (
        recorded(tmp_path, {"net": [y]}, name) for name, y in (("right", A - B), ("wrong", B - A))
    )
    config = {"backends": [ONNXRUNTIME, right, wrong]}
    done = run(tmp_path, config, "--suite", "net.onnx", "--inputs", "sample.npz")
    assert done.exit_code == 1
    statuses = [done.statuses(name) for name in ("ort", "right", "wrong")]
    assert statuses == [{"net": "pass"}, {"net": "pass"}, {"net": "mismatch"}]


def test_each_archive_is_a_data_set_and_a_single_file_is_in_all(tmp_path):
    np.savez("1.npz", a=A)
    np.savez("2.npz", a=2 * A)
    np.save("b.npy", f32(0, 0, 1))
    given = ["--inputs", "1.npz", "--inputs", "2.npz", "--input", "b=b.npy"]
    done = run(tmp_path, {"backends": [spy(tmp_path)]}, "--suite", "net.onnx", *given)
    outputs = done.results("spy")["net"]["outputs"]
    assert [output["elements"][0]["expected"] for output in outputs] == [6, 13]


def test_arrays_named_like_outputs_are_stored_outputs(tmp_path):
    for y, status in ((A - B, "pass"), (A + B, "mismatch")):
        np.savez("all.npz", a=A, b=B, y=y)
        done = run(tmp_path, {}, "--suite", "net.onnx", "--inputs", "all.npz")
        assert done.statuses("reference") == {"net": status}


def test_an_array_replaces_an_initializer_for_the_backend_too(tmp_path):
    model = onnx.load("net.onnx")
    model.graph.initializer.append(numpy_helper.from_array(f32(0, 0, 0), "b"))
    onnx.save(model, "net.onnx")
    config = {"backends": [ONNXRUNTIME, recorded(tmp_path, {"net": [A - B]})]}
    done = run(tmp_path, config, "--suite", "net.onnx", "--inputs", "ab.npz")
    assert done.report["summary"] == {"ort": {"pass": 1}, "board": {"pass": 1}}


def test_seeded_inputs_follow_the_seed_and_the_ranges(tmp_path):
    save_model(LOOKUP, "lookup.onnx")

    def drawn(*more):
        dims = ["--dim", "N=200", "--dim", "M=200"]
        run(tmp_path, {"backends": [spy(tmp_path)]}, "--suite", "lookup.onnx", *dims, *more)
        return taken_inputs(tmp_path)

    x, i = drawn()
    assert -1 <= min(x) < -0.9 < 0.9 < max(x) <= 1 and set(i) == {0, 1}
    assert drawn("--seed", 0) == [x, i] != drawn("--seed", 1)
    x, i = drawn("--range", "x=10:20.5", "--range", "i=-2:3")
    assert 10 <= min(x) < 11 < 20 < max(x) <= 20.5 and set(i) == set(range(-2, 4))


@pytest.mark.parametrize("in_config", [False, True])
def test_repro_and_replay_send_the_same_inputs_from_another_folder(tmp_path, in_config):
    save_model("g (float[N] a, float[N] b, float[M] c) => (float[N] y) {y = Sub(a, b)}", "net.onnx")
    np.savez("a.npz", a=A)
    np.save("b.npy", B)
    config = {"backends": [spy(tmp_path)]}
    arguments = ["--input", "b=b.npy", "--seed", 7]
    if in_config:
        entry = {"model": "net.onnx", "inputs": ["a.npz"], "ranges": {"c": [3, 4]}}
        config["suites"] = [entry | {"dims": {"M": 1}, "name": "other"}, entry | {"dims": {"M": 5}}]
        arguments += ["-k", "net"]
    else:
        arguments += [
            "--suite",
            "net.onnx",
            "--inputs",
            "a.npz",
            "--dim",
            "M=5",
            "--range",
            "c=3:4",
        ]
    result = run(tmp_path, config, *arguments).results("spy")["net"]
    sent = taken_inputs(tmp_path)
    assert sent[:2] == [A.tolist(), B.tolist()] and len(sent[2]) == 5 and min(sent[2]) >= 3

    (elsewhere := tmp_path / "elsewhere").mkdir()
    assert subprocess.run(result["repro"], shell=True, cwd=elsewhere).returncode == 1
    assert taken_inputs(tmp_path) == sent
    replayed = conformance("replay", tmp_path / "out", "net", cwd=elsewhere)
    assert "The result is the same as in the report" in replayed.stdout, replayed.stderr
    assert taken_inputs(tmp_path) == sent


def test_another_suite_of_the_same_run_is_reproduced_without_the_input_options(tmp_path):
    config = {"suites": ["net.onnx", "onnx-node"], "backends": [shell_backend(tmp_path, "exit 1")]}
    result = run(tmp_path, config, "--dim", "N=2", "-k", "test_abs").results("mine")["test_abs"]
    assert subprocess.run(result["repro"], shell=True).returncode == 1
    assert conformance("replay", "out", "test_abs").returncode == 1


def test_names(tmp_path):
    for path in ("bert/model.onnx", "old/net.onnx"):
        (tmp_path / path).parent.mkdir()
        shutil.copy("net.onnx", path)
    suites = ["bert/model.onnx", "net.onnx", "old/net.onnx", {"model": "net.onnx", "name": "mine"}]
    done = run(tmp_path, WITH_ORT | {"suites": suites}, "--dim", "N=2")
    assert [(r["suite"], r["case"], r["status"]) for r in done.report["results"]] == [
        ("bert", "bert", "pass"),
        ("mine", "mine", "pass"),
        ("net", "net", "pass"),
        ("net.onnx", "net", "pass"),
    ]


def test_the_gate_takes_a_model(tmp_path):
    for name, y in (("old", A - B), ("new", B - A)):
        backend = recorded(tmp_path, {"net": [y]}, name) | {"name": "board"}
        (tmp_path / f"{name}.json").write_text(json.dumps({"backends": [backend]}, default=str))
    sides = ["--baseline-config", "old.json", "--candidate-config", "new.json"]
    done = conformance("gate", *sides, "--suite", "net.onnx", "--inputs", "ab.npz", "--out", "out")
    assert done.returncode == 1, done.stderr
    gate = json.loads((tmp_path / "out" / "gate.json").read_text())
    assert [entry["case"] for entry in gate["regressions"]] == ["net"]


def test_what_is_drawn_or_overruled_beside_given_inputs_is_said(tmp_path):
    np.savez("a.npz", a=A)
    for given, warning in (
        (["--inputs", "a.npz"], "The input 'b' is float[3] from seed 0"),
        (["--inputs", "ab.npz", "--dim", "N=8"], "the length set for 'N' is not used"),
    ):
        done = run(tmp_path, WITH_ORT, "--suite", "net.onnx", *given)
        assert done.exit_code == 0 and warning in " ".join(done.report["warnings"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "--dim N=2"),
        ("--suite gone.onnx --dim N=1", "there is no model file"),
        ("--inputs gone.npz", "cannot read gone.npz"),
        ("--inputs a.npy", "--inputs takes a .npz file"),
        ("--input a=ab.npz", "to --inputs"),
        ("--inputs ab.npz --input a=a.npy", "given twice"),
        ("--inputs unnamed.npz", "Name each array"),
        ("--inputs typo.npz", "typo.npz: unknown input 'aa'; did you mean 'a'"),
        ("--inputs double.npz", "double.npz: input 'a'"),
        ("--inputs pickled.npz", "the array 'a'"),
        ("--inputs outputs.npz", "needs the input 'b' too"),
        ("--inputs empty.npz", "holds no array"),
        ("--inputs damaged.npz", "is damaged"),
        ("--inputs cut.npz", "cannot read cut.npz"),
        ("--inputs torch.npz", "data.pkl, which is no array"),
        ("--dim N=1 --range a=2:1", "LOW at most HIGH"),
        ("--dim N=1 --range a=0:1e39", "cannot be drawn"),
        ("--dim N=1 --range aa=0:1", "did you mean 'a'"),
        ("--inputs ab.npz --range a=0:1", "has no effect"),
    ],
)
def test_bad_inputs_stop_the_run(tmp_path, arguments, message):
    np.save("a.npy", A)
    np.savez("unnamed.npz", A, B)
    np.savez("typo.npz", aa=A, b=B)
    np.savez("double.npz", a=A.astype(np.float64), b=B)
    np.savez("pickled.npz", a=np.array([{}], object), b=B)
    np.savez("outputs.npz", a=A, y=B)
    np.savez("empty.npz")
    whole = (tmp_path / "ab.npz").read_bytes()
    (tmp_path / "damaged.npz").write_bytes(whole.replace(A.tobytes(), B.tobytes()))
    (tmp_path / "cut.npz").write_bytes(whole[:-30])
    with zipfile.ZipFile("torch.npz", "w") as archive:
        archive.writestr("data.pkl", "")
    done = run(tmp_path, WITH_ORT, "--suite", "net.onnx", *arguments.split())
    assert (done.exit_code, message in done.stderr) == (2, True), done.stderr


@pytest.mark.parametrize(
    ("suites", "message"),
    [
        (["regressions"], "go with a model file"),
        ([{"model": "net.onnx", "dim": {}}], "did you mean 'dims'"),
        ([{"model": "net.onnx"}, {"model": "net.onnx"}], "two models are named 'net'"),
        ([{"model": "net.onnx", "name": "edges"}], "cannot be named 'edges'"),
        ([{"model": "net.onnx", "ranges": {"a": [1]}}], "two numbers"),
    ],
)
def test_bad_suites_stop_the_run(tmp_path, suites, message):
    done = run(tmp_path, WITH_ORT | {"suites": suites}, "--seed", 1)
    assert (done.exit_code, message in done.stderr) == (2, True), done.stderr


def test_a_broken_model_is_an_invalid_case_and_no_backend_is_no_pass(tmp_path):
    assert run(tmp_path, {}, "--suite", "net.onnx", "--inputs", "ab.npz").exit_code == 2
    (tmp_path / "net.onnx").write_text("version https://git-lfs.github.com/spec/v1")
    done = run(tmp_path, WITH_ORT, "--suite", "net.onnx")
    assert done.exit_code != 0 and done.statuses("ort") == {"net": "invalid_case"}
