"""Models and data as hubs, zoos and exporters lay them out."""

import shutil

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from tests.support.backends import recorded
from tests.support.cases import f32, graph_case
from tests.support.product import ONNXRUNTIME, run

SUB = "g (float[3] a, float[3] b) => (float[3] y) { y = Sub(a, b) }"
A, B = f32(5, 6, 7), f32(1, 2, 4)


def sub_case(tmp_path, name="c"):
    return graph_case(SUB, 18, [A, B], [A - B]).write(tmp_path / "cases" / name)


def run_cases(tmp_path, *backends):
    return run(tmp_path, {"suites": ["cases"], "backends": backends or [ONNXRUNTIME]})


def save_named(folder, prefix, *named):
    for i, (name, array) in enumerate(named):
        onnx.save_tensor(numpy_helper.from_array(array, name), folder / f"{prefix}_{i}.pb")


def save_with_external_weights(folder, location="model.onnx_data"):
    """y = (x - v) * w, with both weights in one file."""
    text = "g (float[3] x) => (float[3] y) { d = Sub(x, v) y = Mul(d, w) }"
    model = graph_case(text, 18, []).model
    model.graph.initializer.extend(map(numpy_helper.from_array, (A, B), "vw"))
    folder.mkdir(parents=True)
    path = folder / "model.onnx"
    onnx.save(model, path, save_as_external_data=True, location=location, size_threshold=0)
    return onnx.load(path, load_external_data=False)


def run_with_weights(tmp_path, model):
    """The result of a backend that has the right answer."""
    np.savez(tmp_path / "x.npz", x=f32(0, 0, 0))
    suite = {"model": model, "name": "m", "inputs": ["x.npz"]}
    backends = [recorded(tmp_path, {"m": [-A * B]}), ONNXRUNTIME]
    done = run(tmp_path, {"suites": [suite], "backends": backends})
    assert done.statuses("ort") == done.statuses("board")
    return done.results("board")["m"]


@pytest.mark.parametrize(
    ("names", "status"),
    [
        ("ba", "pass"),
        (["b", ""], "pass"),
        ("ab", "mismatch"),
        ("aa", "mismatch"),
        ("qp", "mismatch"),
    ],
)
def test_inputs_are_bound_by_their_own_names(tmp_path, names, status):
    save_named(sub_case(tmp_path) / "test_data_set_0", "input", *zip(names, [B, A]))
    assert run_cases(tmp_path).statuses("reference") == {"c": status}


def test_stored_and_recorded_outputs_are_too(tmp_path):
    text = "g (float[3] a) => (float[3] y, float[3] z) { y = Neg(a) z = Abs(a) }"
    folder = graph_case(text, 18, [A]).write(tmp_path / "cases" / "c")
    save_named(folder / "test_data_set_0", "output", ("z", A), ("y", -A))
    backends = [recorded(tmp_path, {"c": []}, name) for name in ("right", "swapped")]
    save_named(tmp_path / "right/c/test_data_set_0", "output", ("z", A), ("y", -A))
    save_named(tmp_path / "swapped/c/test_data_set_0", "output", ("z", -A), ("y", A))
    assert run_cases(tmp_path, *backends).report["summary"] == {
        "reference": {"pass": 1},
        "right": {"pass": 1},
        "swapped": {"mismatch": 1},
    }


@pytest.mark.parametrize("name", ["output0.pb", "Output_0.pb", "output_0.bin", "expected.npy"])
def test_a_misnamed_stored_output_is_not_ignored(tmp_path, name):
    data = sub_case(tmp_path) / "test_data_set_0"
    (data / "output_0.pb").rename(data / name)
    done = run_cases(tmp_path)
    result = done.results("ort")["c"]
    assert (done.exit_code, result["status"]) == (1, "invalid_case")
    assert name in result["message"] and ".pb or .npy" in result["message"]


def test_the_model_zoos_layout(tmp_path):
    for name in ("one", "two"):
        folder = sub_case(tmp_path, name)
        (folder / "model.onnx").rename(folder / "resnet50-v1-7.onnx")
        (folder / "._resnet50-v1-7.onnx").write_text("what tar leaves on macOS")
    shutil.copy(folder / "resnet50-v1-7.onnx", folder / "other.onnx")
    done = run_cases(tmp_path)
    assert done.statuses("ort") == {"one": "pass", "two": "invalid_case"}
    assert "other.onnx, resnet50-v1-7.onnx" in done.results("ort")["two"]["message"]
    assert not done.report.get("warnings")


def test_what_looks_like_a_case_or_data_and_is_unused_gets_a_warning(tmp_path):
    folder = sub_case(tmp_path)
    unused = ["bare.onnx", "c/old.onnx", "c/output_0.pb", "c/test_data_set_0/output1.pb"]
    for name in [*unused, "README.md", "c/notes.txt", "c/test_data_set_0/.DS_Store"]:
        (tmp_path / "cases" / name).write_text("")
    shutil.copytree(folder / "test_data_set_0", folder / "test_dataset_1")
    sub_case(tmp_path, "c/inner")
    done = run_cases(tmp_path)
    assert (done.exit_code, done.statuses("ort")) == (0, {"c": "pass"})
    warned = [warning.split(" is not used")[0] for warning in done.report["warnings"]]
    names = sorted([*unused, "c/inner", "c/test_dataset_1"])
    assert warned == [str(tmp_path / "cases" / name) for name in names]
    assert "bare.onnx is not used" in done.stdout + done.stderr


def test_stored_data_beside_a_model_file_gets_a_warning(tmp_path):
    done = run(tmp_path, {"suites": [sub_case(tmp_path) / "model.onnx"], "backends": [ONNXRUNTIME]})
    assert "test_data_set_0 beside it is not used" in done.report["warnings"][0]


def test_an_error_names_the_accepted_formats(tmp_path):
    (sub_case(tmp_path, "model") / "model.onnx").write_text("not protobuf")
    (sub_case(tmp_path, "tensor") / "test_data_set_0/input_0.pb").write_text("not protobuf")
    data = sub_case(tmp_path, "raw") / "test_data_set_0"
    (data / "input_1.pb").rename(data / "input_1.raw")
    results = run_cases(tmp_path).results("ort")
    assert ".onnxtxt" in results["model"]["message"]
    assert ".npy" in results["tensor"]["message"] and ".npy" in results["raw"]["message"]


def hugging_face_cache(tmp_path):
    snapshot = tmp_path / "hub" / "snapshots" / "abc" / "onnx"
    model = save_with_external_weights(snapshot)
    (tmp_path / "hub" / "blobs").mkdir()
    for name, blob in (("model.onnx", "11aa"), ("model.onnx_data", "22bb")):
        (snapshot / name).rename(tmp_path / "hub" / "blobs" / blob)
        (snapshot / name).symlink_to(f"../../../blobs/{blob}")
    return snapshot, model


def test_the_hugging_face_cache(tmp_path):
    snapshot, _ = hugging_face_cache(tmp_path)
    assert run_with_weights(tmp_path, snapshot / "model.onnx")["status"] == "pass"


@pytest.mark.parametrize("location", ["../../../blobs/22bb", "folder/22bb", "elsewhere", "{blob}"])
def test_data_in_that_cache_still_reaches_no_other_file(tmp_path, location):
    snapshot, model = hugging_face_cache(tmp_path)
    blobs = tmp_path / "hub" / "blobs"
    shutil.copytree(blobs, tmp_path / "other" / "blobs")
    (snapshot / "elsewhere").symlink_to(tmp_path / "other" / "blobs" / "22bb")
    (snapshot / "folder").symlink_to(blobs)
    model.graph.initializer[0].external_data[0].value = location.format(blob=blobs / "22bb")
    (blobs / "11aa").write_bytes(model.SerializeToString())
    result = run_with_weights(tmp_path, snapshot / "model.onnx")
    assert result["status"] == "invalid_case" and "outside the model's folder" in result["message"]


@pytest.mark.parametrize("length", [None, "0"])
@pytest.mark.parametrize(("kept_bytes", "status"), [(24, "pass"), (23, "invalid_case")])
def test_external_data_without_a_length(tmp_path, length, kept_bytes, status):
    folder = tmp_path / "m"
    model = save_with_external_weights(folder, "weights")
    for tensor in model.graph.initializer:
        assert tensor.external_data.pop().key == "length"
        if length:
            tensor.external_data.add(key="length", value=length)
    (folder / "model.onnx").write_bytes(model.SerializeToString())
    (folder / "weights").write_bytes((folder / "weights").read_bytes()[:kept_bytes])
    assert run_with_weights(tmp_path, folder / "model.onnx")["status"] == status
