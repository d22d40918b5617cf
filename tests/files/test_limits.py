"""Past a limit the refusal is quick, names the limit, and says how to raise it."""

import json
import resource
import subprocess

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from tests.support.backends import identity_cases, plugin_backend, recorded, shell_backend
from tests.support.cases import f32, graph_case, i64, node_case
from tests.support.product import CONFORMANCE, conformance, run

TERA = [10**6, 10**6]
DENSE = TensorProto(name="w", dims=TERA, data_type=TensorProto.FLOAT, raw_data=b"1234")
SPARSE = helper.make_sparse_tensor(
    numpy_helper.from_array(f32(1), "w"), numpy_helper.from_array(i64(0)), TERA
)
TRUE = np.array(True)


def assert_refusal(message, limit):
    assert f"limits.{limit}" in message and f"CONFORMANCE_LIMITS={limit}=N" in message, message


def npy_header(path, descr):
    with open(path, "wb") as file:
        header = {"descr": descr, "fortran_order": True, "shape": tuple(TERA)}
        np.lib.format.write_array_header_1_0(file, header)
        file.write(b"1234")


def sparse_file(path, size):
    with open(path, "wb") as file:
        file.truncate(size)


def model_of(node, **parts):
    y = helper.make_tensor_value_info("y", TensorProto.FLOAT, None)
    graph = helper.make_graph([node], "g", [], [y], **parts)
    return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 21)])


def external(location, length=1):
    tensor = TensorProto(name="w", dims=[length], data_type=1, data_location=TensorProto.EXTERNAL)
    tensor.external_data.add(key="location", value=location)
    return tensor


def write_giants(cases):
    """Returns the words that refuse each case."""
    one, shape = f32([[1]]), i64(*TERA)
    computed = {
        "ConstantOfShape": [shape],
        "Expand": [one, shape],
        "Tile": [one, shape],
        "Pad": [one, i64(0, 0, *TERA)],
        "Range": [np.array(value, np.int64) for value in (0, 10**12, 1)],
        "Resize": [one, None, None, shape],
    }
    for op, inputs in computed.items():
        node_case(op, 21, inputs).write(cases / op)
    copy = helper.make_node("Identity", ["w"], ["y"])
    models = {
        "initializer": model_of(copy, initializer=[DENSE]),
        "sparse": model_of(copy, sparse_initializer=[SPARSE]),
        "constant": model_of(helper.make_node("Constant", [], ["y"], sparse_value=SPARSE)),
        "random": model_of(helper.make_node("RandomNormal", [], ["y"], shape=TERA)),
        "external": model_of(copy, initializer=[external("w.bin", 5 << 28)]),
    }
    for name, model in models.items():
        (cases / name).mkdir()
        (cases / name / "model.onnx").write_bytes(model.SerializeToString())
    sparse_file(cases / "external" / "w.bin", 5 << 30)
    files = {
        "claim.pb": lambda path: path.write_bytes(DENSE.SerializeToString()),
        "claim.npy": lambda path: npy_header(path, "<f4"),
        "strings.npy": lambda path: npy_header(path, "<U1"),
        "huge.pb": lambda path: sparse_file(path, 5 << 30),
        "huge.npy": lambda path: sparse_file(path, 5 << 30),
    }
    identity_cases(cases.parent, *files)
    for name, write in files.items():
        path = cases / name / "test_data_set_0" / "input_0.pb"
        path.unlink()
        write(path.with_suffix(name[name.index(".") :]))
    return dict.fromkeys([*computed, *models, *files], "CONFORMANCE_LIMITS=tensor_bytes=N") | {
        "initializer": "needs 4000000000000 bytes",
        "claim.pb": "needs 4000000000000 bytes",
        "claim.npy": "1000000000000",
        "strings.npy": "does not hold 1000000000000 strings",
        "huge.pb": "protobuf's 2 GiB",
    }


def test_a_small_file_that_claims_a_giant_allocates_nothing_and_reaches_no_backend(tmp_path):
    refusals = write_giants(tmp_path / "cases")
    config = {"suites": ["cases"], "backends": [shell_backend(tmp_path, "touch ran")], "jobs": 1}
    (tmp_path / "config.json").write_text(json.dumps(config))
    subprocess.run(
        [CONFORMANCE, "run", "--config", "config.json", "--out", "out", "--no-step-summary"],
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (200 << 20, 200 << 20)),
    )
    results = json.loads((tmp_path / "out" / "report.json").read_text())["results"]
    assert len(results) == 2 * len(refusals)
    for result in results:
        assert result["status"] == "invalid_case", result
        assert refusals[result["case"]] in result["message"], result
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("kind", ["recorded", "plugin"])
def test_tensor_bytes_holds_for_what_a_backend_returns(tmp_path, kind):
    large = np.zeros(1000, np.float32)
    backend = recorded(tmp_path, {"bad": [large]}, "mine")
    if kind == "plugin":
        backend = plugin_backend(
            tmp_path, f"reply({numpy_helper.from_array(large).SerializeToString()})"
        )
    config = {"suites": [identity_cases(tmp_path, "bad")], "backends": [backend]}
    result = run(tmp_path, config | {"limits": {"tensor_bytes": 3999}}).results("mine")["bad"]
    assert result["status"] == "run_error"
    assert_refusal(result["message"], "tensor_bytes")
    assert run(tmp_path, config | {"limits": {"tensor_bytes": 4000}}).statuses("mine") == {
        "bad": "mismatch"
    }


def field(number, payload):
    """Python's protobuf refuses to nest deeply, so these models are put together by hand."""
    length, size = b"", len(payload)
    while size >= 128:
        length, size = length + bytes([size & 127 | 128]), size >> 7
    return bytes([number << 3 | 2]) + length + bytes([size]) + payload


def write_nested_ifs(folder, depth):
    def graph(name, nodes=()):
        y = helper.make_tensor_value_info(name, TensorProto.BOOL, [])
        return helper.make_graph(nodes, "g", [], [y])

    def leaf(name):
        return graph(name, [helper.make_node("Not", ["x0"], [name])])

    inner = leaf("y").SerializeToString()
    branch = onnx.AttributeProto(name="then_branch", type=onnx.AttributeProto.GRAPH)
    for level in range(depth):
        node = helper.make_node("If", ["x0"], [f"y{level}"], else_branch=leaf("z"))
        node = node.SerializeToString() + field(5, branch.SerializeToString() + field(6, inner))
        inner = graph(f"y{level}").SerializeToString() + field(1, node)
    case = node_case("Not", 21, [TRUE], [~TRUE])
    case.write(folder)
    del case.model.graph.node[:], case.model.graph.output[:]
    (folder / "model.onnx").write_bytes(case.model.SerializeToString() + field(7, inner))


def test_graph_nesting(tmp_path):
    for depth in (64, 65, 1000, 1500):
        write_nested_ifs(tmp_path / "cases" / str(depth), depth)
    header = '<ir_version: 10, opset_import: ["" : 21]>'
    text = header + "g () => (bool y) { y = If(c) <then_branch = " * 50_000
    (tmp_path / "cases" / "text.onnxtxt").write_text(text)
    results = run(tmp_path, {"suites": ["cases"]}).results("reference")
    assert results.pop("64")["status"] == "pass"
    for result in results.values():
        assert_refusal(result["message"], "graph_nesting")

    config = {"suites": ["cases"], "limits": {"graph_nesting": 1e9}, "jobs": 2}
    results = run(tmp_path, config).results("reference")
    assert (results["65"]["status"], results["1000"]["status"]) == ("pass", "pass")
    assert all("more than 1000 deep" in results[name]["message"] for name in ("1500", "text"))


LOOP = """g (int64 n, bool c, float[1] x) => (float[1] y) {
  y = Loop(n, c, x) <body = b (int64 i, bool go, float[1] a) => (bool on, float[1] z) {
    on = And(go, go) z = Neg(a) }> }"""


def test_a_counted_loop_is_refused_before_its_first_iteration(tmp_path):
    counted = LOOP.replace("And(go, go)", "Identity(go)")
    for name, goes in (("runs", TRUE), ("skipped", ~TRUE)):
        case = graph_case(counted, 21, [np.array(10**12), goes, f32(1)], [f32(1)])
        case.write(tmp_path / "cases" / name)
    config = {"suites": ["cases"], "limits": {"loop_iterations": 1e11}}
    results = run(tmp_path, config).results("reference")
    assert_refusal(results["runs"]["message"], "loop_iterations")
    assert results["skipped"]["status"] == "pass"


def test_the_config_sets_a_limit_and_the_variable_overrides_it_for_any_command(tmp_path):
    folder = graph_case(LOOP, 21, [np.array(11), TRUE, f32(1)], [f32(-1)]).write(tmp_path / "loop")
    backend = shell_backend(tmp_path, "exit 1")
    config = {"suites": ["loop"], "backends": [backend], "limits": {"loop_iterations": 10}}
    assert_refusal(run(tmp_path, config).results("mine")["loop"]["message"], "loop_iterations")
    enough = {"CONFORMANCE_LIMITS": "json_depth=50, loop_iterations=1.1e1"}
    done = run(tmp_path, config, env=enough)
    assert done.statuses("reference") == {"loop": "pass"}
    assert done.results("mine")["loop"]["repro"].startswith("CONFORMANCE_LIMITS=")

    inputs = [f"--input={n}={folder}/test_data_set_0/input_{i}.pb" for i, n in enumerate("ncx")]
    for command, exit_code in (
        (["exec", folder / "model.onnx", *inputs], 0),
        (["locate", "--config", tmp_path / "config.json", folder], 1),
        (["reduce", "--config", tmp_path / "config.json", folder, "--max-runs", 1], 1),
    ):
        command += ["--out", tmp_path / command[0]]
        assert conformance(*command, env=enough).returncode == exit_code
        done = conformance(*command, env={"CONFORMANCE_LIMITS": "loop_iterations=10"})
        assert done.returncode == 2
        assert_refusal(done.stderr, "loop_iterations")


@pytest.mark.parametrize("text", ["tensor=1", "tensor_bytes", "tensor_bytes=4GB", "json_depth=0"])
def test_a_malformed_variable(text):
    done = conformance("list", "backends", env={"CONFORMANCE_LIMITS": text})
    assert (done.returncode, f"holds '{text}'" in done.stderr) == (2, True)


def nested(depth):
    return "[" * depth + "]" * depth


def test_json_depth_in_a_config_a_data_json_and_a_reply(tmp_path):
    suite = identity_cases(tmp_path, "bad", "data")
    (tmp_path / "cases" / "data" / "data.json").write_text(f'{{"notes": {nested(150)}}}')
    backend = plugin_backend(tmp_path, f"reply(x, notes=json.loads('{nested(150)}'))")
    config = {"suites": [suite], "backends": [backend]}
    for result in run(tmp_path, config).results("mine").values():
        assert_refusal(result["message"], "json_depth")
    backend["options"] = json.loads(nested(150))
    assert_refusal(run(tmp_path, config).stderr, "json_depth")
    assert run(tmp_path, config | {"limits": {"json_depth": 200}}).exit_code == 0


@pytest.mark.parametrize(
    ("start", "command"),
    [
        ('{"config_name": ', "doctor --config deep.json"),
        ('{"schema_version": 1, "cases": ', "run --config config.json -k test_abs"),
        ('{"schema_version": ', "show deep.json"),
    ],
    ids=["iree", "expectations", "report"],
)
def test_json_depth_in_other_files(tmp_path, start, command):
    (tmp_path / "config.json").write_text('{"reference_expectations": "deep.json"}')
    (tmp_path / "deep.json").write_text(start + nested(100_000) + "}")
    assert_refusal(conformance(*command.split(), cwd=tmp_path).stderr, "json_depth")
    (tmp_path / "deep.json").write_text(start + nested(999) + "}")
    done = conformance(*command.split(), cwd=tmp_path, env={"CONFORMANCE_LIMITS": "json_depth=1e3"})
    assert (done.returncode, "must be" in done.stderr) == (2, True)


def test_external_data_is_held_to_the_folder_wherever_a_model_names_it(tmp_path):
    (tmp_path / "secret").write_bytes(b"1234")
    tensor = external("../../secret")
    graph = helper.make_graph([], "g", [], [], [tensor])
    sparse = helper.make_sparse_tensor(tensor, numpy_helper.from_array(i64(0)), [1])

    def attribute(value):
        return lambda model: model.graph.node[0].attribute.append(helper.make_attribute("a", value))

    places = {
        "tensor": attribute(tensor),
        "graphs": attribute([graph]),
        "sparse_tensors": attribute([sparse]),
        "default": lambda m: m.functions.add(attribute_proto=[helper.make_attribute("a", tensor)]),
        "training": lambda model: model.training_info.add(algorithm=graph),
    }
    for name, add in places.items():
        case = node_case("Echo", 1, [f32(1)], [f32(1)], domain="my")
        add(case.model)
        case.write(tmp_path / "cases" / name)
    identity_cases(tmp_path, "input")
    path = tmp_path / "cases" / "input" / "test_data_set_0" / "input_0.pb"
    path.write_bytes(external(str(tmp_path / "secret")).SerializeToString())
    config = {"suites": ["cases"], "backends": [shell_backend(tmp_path, "answer")]}
    results = run(tmp_path, config).results("mine")
    assert len(results) == 6
    assert all("outside the model's folder" in result["message"] for result in results.values())
