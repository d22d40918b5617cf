"""The `python` backend, on modules as users would write them."""

import json
import os
import sys

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from tests.support.engines import engine, only
from tests.support.product import BUILD, conformance, run

MODULE = """\
import ctypes
import numpy as np
from onnx.backend.base import Backend, BackendRep
from onnx.backend.test.runner import BackendIsNotSupposedToImplementIt

__version__ = "1.2.3"

class Prepared(BackendRep):
    def __init__(self, op, scale):
        self.op, self.scale = op, scale

    def run(self, inputs):
        x = inputs[0]
        print("what an engine prints does no harm")
        if self.op == "Cos":
            ctypes.string_at(0)
        return {
            "Abs": lambda: [np.abs(x) * np.float32(self.scale)],
            "Neg": lambda: {"y": -x},
            "Floor": lambda: np.floor(x),
            "Ceil": lambda: [np.ceil(x).astype(np.float64)],
            "Sign": lambda: [np.sign(x)[None]],
            "Relu": lambda: [np.maximum(x, 0)] * 2,
            "Sin": lambda: None,
        }[self.op]()

class Mine(Backend):
    @classmethod
    def supports_device(cls, device):
        return device == "CPU"

    @classmethod
    def is_compatible(cls, model, device="CPU"):
        return model.graph.node[0].op_type != "Exp"

    @classmethod
    def prepare(cls, model, device="CPU", scale=1):
        op = model.graph.node[0].op_type
        if op == "Log":
            raise BackendIsNotSupposedToImplementIt("no logarithms")
        if op == "Sqrt":
            raise ValueError("no roots")
        return Prepared(op, scale)
"""


def config(folder, **keys):
    (folder / "mine.py").write_text(MODULE)
    backend = {"type": "python", "module": "mine", "path": ".", "python": sys.executable}
    return {"backends": [backend | keys], "jobs": 1}


def test_every_kind_of_answer(tmp_path):
    wanted = {
        "test_abs": "pass",
        "test_neg": "pass",
        "test_floor": "pass",
        "test_ceil": "mismatch",  # the right numbers in another type
        "test_sign": "mismatch",  # in another shape
        "test_relu": "mismatch",  # one output too many
        "test_sin": "run_error",
        "test_tan": "run_error",
        "test_cos": "crash",
        "test_exp": "unsupported",
        "test_log": "unsupported",
        "test_sqrt": "compile_error",
    }

    result = run(tmp_path, config(tmp_path), *only(*wanted))

    assert result.statuses("python") == wanted
    results = result.results("python")
    assert results["test_sqrt"]["message"] == "ValueError: no roots"
    assert results["test_cos"]["stage"] == "run"
    assert any("mine.py" in frame for frame in results["test_cos"]["crash"]["backtrace"])
    (backend,) = (each for each in result.report["backends"] if each["name"] == "python")
    assert backend["version"] == "1.2.3"
    assert backend["files"][0]["path"] == str(tmp_path / "mine.py")


def test_options_reach_prepare(tmp_path):
    result = run(tmp_path, config(tmp_path, options={"scale": 2}), "-k", "test_abs")

    assert result.statuses("python") == {"test_abs": "mismatch"}


def test_compile_only_runs_nothing(tmp_path):
    result = run(tmp_path, config(tmp_path), "-k", "test_cos", "--compile-only")

    assert result.statuses("python") == {"test_cos": "compiled"}


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"module": "absent"}, "has no module 'absent'"),
        ({"module": "mine:Absent"}, "mine has no backend 'Absent'"),
        ({"module": "textwrap"}, "0 subclasses"),
        ({"python": "./absent"}, 'correct "python"'),
        ({"device": "CUDA"}, "has no device 'CUDA'"),
        ({"options": [1]}, "must be an object"),
    ],
)
def test_a_wrong_setting_stops_the_run(keys, complaint, tmp_path):
    result = run(tmp_path, config(tmp_path, **keys), "-k", "test_abs")

    assert result.exit_code == 2
    assert complaint in result.stderr


def test_nothing_is_read_from_the_current_folder_or_written_to_the_product(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps(config(tmp_path)))
    current = tmp_path / "current"
    current.mkdir()
    (current / "onnx.py").write_text("raise SystemExit(9)")

    done = conformance(
        *("run", "--config", "../config.json", "-k", "test_abs"),
        cwd=current,
        env={"PYTHONDONTWRITEBYTECODE": ""},
    )

    assert done.returncode == 0, done.stderr
    assert not list((BUILD / "share" / "conformance" / "python").rglob("__pycache__"))


def test_a_relative_path_to_a_virtual_environment_stays_in_it(tmp_path):
    python = os.path.relpath(engine("openvino") / "python", tmp_path)
    backend = {"type": "python", "module": "conformance_adapters.openvino", "python": python}

    assert run(tmp_path, {"backends": [backend]}, "-k", "test_abs").exit_code == 0


@pytest.mark.parametrize("name", ["onnx-reference", "openvino", "xla"])
def test_initializers_unused_inputs_and_changing_shapes(name, tmp_path):
    engine(name)
    text = """
        <ir_version: 8, opset_import: ["": 17]>
        main (float[N] z, float[1] w, float[1] unused, float[N] a) => (float[N] y, float[N] b)
            <float[1] w = {3}> {
          b = Mul(a, w)
          y = Sub(z, b)
        }"""
    case = tmp_path / "cases" / "order"
    case.mkdir(parents=True)
    onnx.save(onnx.parser.parse_model(text), case / "model.onnx")
    for index, inputs in enumerate([([1, 2], [0], [5, 7]), ([1, 2, 3], [0], [4, 6, 8])]):
        (case / f"test_data_set_{index}").mkdir()
        for i, values in enumerate(inputs):
            tensor = numpy_helper.from_array(np.array(values, np.float32))
            onnx.save_tensor(tensor, case / f"test_data_set_{index}" / f"input_{i}.pb")
    backend = {"type": "python", "module": "conformance_adapters." + name.replace("-", "_")}

    result = run(tmp_path, {"suites": ["./cases"], "backends": [backend]})

    assert result.statuses("python") == {"order": "pass"}
