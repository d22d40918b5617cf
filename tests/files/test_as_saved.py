"""Files and folders as people really save them."""

import json
import os
import shutil
import subprocess

import numpy as np
import pytest

from tests.support.backends import identity_cases, recorded, shell_backend
from tests.support.cases import f32, node_case
from tests.support.product import conformance, run, run_config

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32"]


def nearly_right_case(folder, data_json):
    node_case("Abs", 13, [f32(100)], [f32(101)]).write(folder)
    (folder / "data.json").write_bytes(data_json)


def test_data_json_is_read_as_a_config_is(tmp_path):
    text = '// Größe\r\n{"rtol": 2e-2, /* wide */ "url": "https://x",}\r\n'
    for encoding in ENCODINGS:
        nearly_right_case(tmp_path / "cases" / encoding, text.encode(encoding))
    statuses = run(tmp_path, {"suites": ["cases"]}).statuses("reference")
    assert statuses == dict.fromkeys(ENCODINGS, "pass")


def test_a_broken_data_json_is_named_with_the_place_and_the_cause(tmp_path):
    messages = {
        '{"rtol": 0,\n "rtol": 1}': 'data.json:2:2: the key "rtol" is repeated',
        '{"rtol": 0, "r\\u0074ol": 1}': "is repeated",
        '{"rtol": "0.02"}': 'data.json: rtol must be a number of at least 0, not "0.02"',
        '{"atol": -1}': "data.json: atol must be",
        '{"rtol": NaN}': "data.json:1:10: not valid JSON",
        "[0.02]": "data.json: it must hold an object",
        "": "data.json: the file is empty",
    }
    for number, text in enumerate(messages):
        nearly_right_case(tmp_path / "cases" / str(number), text.encode())
    results = run(tmp_path, {"suites": ["cases"]}).results("reference")
    for number, message in enumerate(messages.values()):
        assert results[str(number)]["status"] == "invalid_case"
        assert message in results[str(number)]["message"]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_expectations_are_read_and_updated(tmp_path, encoding):
    folder = tmp_path / "my project"
    suite = identity_cases(folder, "größe 𝕏", "new")
    entry = '{"case": "größe 𝕏", "status": "run_error"}, // bekannt'
    text = f'{{"schema_version": 1.0, "cases": [\r\n{entry}\r\n],}}\r\n'
    (folder / "kept elsewhere.json").write_bytes(text.encode(encoding))
    (folder / "known.json").symlink_to("kept elsewhere.json")
    backend = shell_backend(folder, "exit 1") | {"expectations": "known.json"}
    config = {"suites": [suite], "backends": [backend]}
    results = run(folder, config).results("mine")
    assert (results["größe 𝕏"]["unexpected"], results["new"]["unexpected"]) == (False, True)

    assert run(folder, config, "--update-expectations").exit_code == 0
    assert run(folder, config).exit_code == 0
    assert b"// bekannt\r\n" in (folder / "kept elsewhere.json").read_bytes()


def test_whole_numbers_may_have_a_point_or_an_exponent(tmp_path):
    text = '{"$schema": "config.schema.json", "jobs": 1.0, "limits": {"tensor_bytes": 8e9}}'
    (tmp_path / "config.json").write_text(text)
    assert run_config(tmp_path / "config.json", tmp_path / "out", "-k", "test_abs").exit_code == 0


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ('{"suites": ["größe"]}'.encode("cp1252"), "config.json:1:16: not valid JSON"),
        (b'{"suites": ["C:\\cases"]}', "config.json:1:16: not valid JSON"),
        (b"{}\n\n\0\0\0", "save it as UTF-8"),
        (b'{"suites": ["cases\\u0000old"]}', "config.json: suites[0] holds a NUL"),
        (b'{"skip": {"a": "${UNSET_NAME}"}}', "config.json: skip.a: the environment variable"),
        (b'{"config_name": "a",\nconfig_name: "b"}', "config.json:2:1: the key"),
    ],
    ids=range(6),
)
def test_what_cannot_be_read_is_named(tmp_path, saved, message):
    (tmp_path / "config.json").write_bytes(saved)
    done = run_config(tmp_path / "config.json", tmp_path / "out")
    assert (done.exit_code, message in done.stderr) == (2, True), done.stderr


def test_links_are_followed_and_stray_files_ignored(tmp_path):
    real = tmp_path / "store" / "cases"
    identity_cases(real.parent, "plain", "linked")
    suite = tmp_path / "my suite"
    shutil.copytree(real / "plain", suite / "cluttered")
    (suite / "linked").symlink_to(real / "linked")
    data = suite / "cluttered" / "test_data_set_0"
    (data / "input_0.pb").unlink()
    (data / "input_0.pb").symlink_to(real / "plain" / "test_data_set_0" / "input_0.pb")
    for name in (".DS_Store", "._input_0.pb", "input_0.pb.bak", "output_1.txt", "../README"):
        (data / name).write_text("stray")
    for folder in ("__MACOSX/cluttered", ".git/old"):
        shutil.copytree(real / "plain", suite / folder)
    (suite / "empty").mkdir()
    (tmp_path / "link").symlink_to(suite)
    statuses = run(tmp_path, {"suites": ["link"]}).statuses("reference")
    assert statuses == {"cluttered": "pass", "linked": "pass"}


def test_a_dead_link_or_a_pipe_is_a_broken_case_and_no_silent_gap(tmp_path):
    cases = tmp_path / "cases"
    identity_cases(tmp_path, "set", "json", "pipe", "model")
    for path in ("moved", "set/test_data_set_1", "json/data.json"):
        (cases / path).symlink_to("gone")
    for path in ("pipe/test_data_set_0/input_0.pb", "model/model.onnx"):
        (cases / path).unlink()
        os.mkfifo(cases / path)
    results = run(tmp_path, {"suites": ["cases"]}).results("reference")
    assert [result["status"] for result in results.values()] == ["invalid_case"] * 5
    for name, result in results.items():
        assert ("is not a file" if name in ("pipe", "model") else "nowhere") in result["message"]


def test_npy_files_of_any_kind_serve_as_a_cases_inputs_and_outputs(tmp_path):
    x = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
    for version in (1, 2, 3):
        folder = node_case("Neg", 13, [x], [-x]).write(tmp_path / "cases" / str(version))
        for name, array in (("input_0", np.asfortranarray(x)), ("output_0", (-x).astype(">f4"))):
            (folder / "test_data_set_0" / f"{name}.pb").unlink()
            with open(folder / "test_data_set_0" / f"{name}.npy", "wb") as file:
                np.lib.format.write_array(file, array, (version, 0))
    board = {"type": "recorded", "dir": "cases"}
    done = run(tmp_path, {"suites": ["cases"], "backends": [board]})
    assert done.report["summary"] == {"recorded": {"pass": 3}, "reference": {"pass": 3}}


def test_two_suites_share_a_case_name_and_a_repro_finds_the_same_recording(tmp_path):
    suites = [identity_cases(tmp_path / name, "a") for name in ("one", "two")]
    board = recorded(tmp_path, {"one/cases/a": [f32(1, 2, 3)], "two/cases/a": [f32(0, 0, 0)]})
    results = run(tmp_path, {"suites": suites, "backends": [board]}).report["results"]
    right, wrong = (result for result in results if result["backend"] == "board")
    assert (right["status"], wrong["status"]) == ("pass", "mismatch")
    subprocess.run(wrong["repro"] + " --no-step-summary", shell=True, cwd=tmp_path)
    again = json.loads((tmp_path / "conformance-out/repro/report.json").read_text())["results"]
    assert [(r["suite"], r["status"]) for r in again if r["backend"] == "board"] == [
        ("two/cases", "mismatch")
    ]


def test_a_report_that_went_through_an_editor(tmp_path):
    run(tmp_path, {}, "-k", "test_abs")
    path = tmp_path / "out" / "report.json"
    text, shown = path.read_text(), conformance("show", path).stdout
    path.write_bytes(f"// the baseline\n{text}".replace("\n", "\r\n").encode("utf-16"))
    assert conformance("show", path).stdout == shown
    path.write_text(text.replace('"status":', '"status":"crash","status":'))
    assert 'the key "status" is repeated' in conformance("show", path).stderr
    path.write_text(text + '\0"left over": 1}')
    shown = conformance("show", path)
    assert shown.returncode == 2 and "not a text file" in shown.stderr
