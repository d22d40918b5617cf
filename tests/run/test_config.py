"""Configs and options: the clean result, or exit 2 with the cause and the remedy."""

import pytest

from tests.support.backends import identity_cases, recorded, shell_backend
from tests.support.product import ONNXRUNTIME, conformance, run, run_config

ABS = ("-k", "test_abs")


def assert_refused(done, *words):
    assert done.exit_code == 2, done.stdout
    assert [word for word in words if word not in done.stderr] == [], done.stderr


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ({"sutes": []}, ["'sutes'", "did you mean 'suites'"]),
        ({"timeout": 3}, ["did you mean 'timeout_seconds'"]),
        ({"timeout_seconds": "3"}, ["timeout_seconds must be a number"]),
        ({"timeout_seconds": 0}, ["timeout_seconds must be a number"]),
        ({"suites": "onnx-node"}, ["suites must be a list"]),
        ({"suites": []}, ["no case is selected"]),
        ({"suites": ["onnx_node"]}, ["did you mean 'onnx-node'"]),
        ({"suites": ["."]}, ["holds no case"]),
        ({"tolerance": "ulp:x"}, ["tolerance", "ulp:N"]),
        ({"tolerance": {"overrides": [{"op": "Add"}]}}, ["overrides[0]", "rtol"]),
        ({"backends": [{"type": "onnxrt"}]}, ["backends[0].type", "did you mean 'onnxruntime'"]),
        ({"backends": [{"typ": "recorded"}]}, ["did you mean 'type'"]),
        ({"backends": [{"type": "recorded"}]}, ["'dir' is missing"]),
        ({"backends": [{**ONNXRUNTIME, "libary": "x"}]}, ["did you mean 'library'"]),
        ({"backends": [{**ONNXRUNTIME, "optimization": "O3"}]}, ["extended"]),
        ({"backends": [ONNXRUNTIME, ONNXRUNTIME]}, ["two backends are named 'ort'"]),
        ({"backends": [{**ONNXRUNTIME, "name": "reference"}]}, ["another name"]),
        ({"backends": [{**ONNXRUNTIME, "library": "${UNSET_NAME}"}]}, ["UNSET_NAME is not set"]),
        ({"backends": [{**ONNXRUNTIME, "library": "./no.so"}]}, ["'ort' cannot start", "library"]),
        ({"backends": [{**ONNXRUNTIME, "library": "libm.so.6"}]}, ["is not ONNX Runtime"]),
        ({"backends": [{**ONNXRUNTIME, "provider": "cuda"}]}, ["CPUExecutionProvider"]),
        ({"backends": [{**ONNXRUNTIME, "expectations": "no.json"}]}, ["--update-expectations"]),
        ({"backends": [{"type": "recorded", "dir": "none"}]}, ["is not a folder"]),
        ({"backends": [{"type": "command", "command": ["./no.sh"]}]}, ["no.sh", "not found"]),
        ({"backends": [{"type": "command", "command": ["config.json"]}]}, ["chmod +x"]),
        ({"backends": [{"type": "command", "command": []}]}, ["the program to run"]),
        ({"backends": [{"type": "plugin", "command": ["false"]}]}, ["no handshake", "code 1"]),
    ],
)
def test_broken_config(tmp_path, config, words):
    done = run(tmp_path, config, *ABS)
    assert_refused(done, *words)
    assert done.report is None


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", ["is empty"]),
        ("[]", ["must be an object"]),
        ('{\n  "suites": ["a" "b"]\n}', ["config.json:2:"]),
        ('{"jobs": 1,\n "jobs": 2}', ["config.json:2:2", "repeated"]),
        ("{,}", ["not valid JSON"]),
        ("{} /* open", ["not valid JSON"]),
        ("[" * 5000 + "]" * 5000, ["nested"]),
    ],
    ids=range(7),
)
def test_broken_json(tmp_path, text, words):
    (tmp_path / "config.json").write_text(text)
    assert_refused(run_config(tmp_path / "config.json", tmp_path / "out"), *words)


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["-k", "test_abz"], ["no case is selected", "'test_abs'"]),
        (["--op", "Averagepool"], ["no case is selected", "'AveragePool'"]),
        ([*ABS, "--op", "Add"], ["no case is selected"]),
        (["--backend", "orr"], ["did you mean 'ort'"]),
        (["--shard", "0/2"], ["--shard"]),
        (["--shard", "3/2"], ["--shard"]),
        (["--jobs", "0"], ["--jobs"]),
        (["--timeout", "-1"], ["--timeout"]),
        (["--tolerance", "loose"], ["tolerance rule"]),
        (["--tolerance", "rtol=0.1"], ["two numbers", "rtol=1e-3,atol=1e-7"]),
        (["--max-elements", "some"], ["--max-elements"]),
        (["--update-expectations"], ["no file to update"]),
        (["--frobnicate"], ["--frobnicate"]),
    ],
)
def test_bad_usage(tmp_path, args, words):
    assert_refused(run(tmp_path, {"backends": [ONNXRUNTIME]}, *args), *words)


def test_missing_config_and_unwritable_out(tmp_path):
    assert_refused(run_config(tmp_path / "no.json", tmp_path), "no.json", "--config")
    (tmp_path / "config.json").write_text("{}")
    done = conformance("run", "--config", "config.json", "--out", "config.json/out", cwd=tmp_path)
    assert (done.returncode, "--out" in done.stderr) == (2, True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_config_as_people_save_it(tmp_path, encoding):
    identity_cases(tmp_path / "dätä // 𝕏", "a")
    text = '// Mine\r\n{"suites": ["${WHERE:-dätä // 𝕏}/cases", /* , */],\r\n"backends": [],}\r\n'
    (tmp_path / "config.json").write_bytes(text.encode(encoding))
    done = run_config(tmp_path / "config.json", tmp_path / "out")
    assert done.statuses("reference") == {"a": "pass"}


def test_filters_repeat_and_combine(tmp_path):
    config = {"suites": ["./none"], "backends": [ONNXRUNTIME, {"type": "recorded", "dir": "none"}]}
    filters = (
        "--suite onnx-node -k test_a?s -k test_neg -k test_add --op Abs --op Neg --backend ort"
    )
    done = run(tmp_path, config, *filters.split())
    assert done.report["summary"] == {"ort": {"pass": 2}, "reference": {"pass": 2}}


def test_optional_backend_that_cannot_start_is_skipped(tmp_path):
    backend = {**ONNXRUNTIME, "library": "./no.so", "optional": True}
    done = run(tmp_path, {"backends": [backend]}, *ABS)
    result = done.results("ort")["test_abs"]
    assert (done.exit_code, result["status"]) == (0, "skipped")
    assert "no.so" in result["message"]


def test_skips_need_and_keep_their_reason(tmp_path):
    backend = {**ONNXRUNTIME, "skip": {"test_ab*": "too slow"}}
    result = run(tmp_path, {"backends": [backend]}, *ABS).results("ort")["test_abs"]
    assert (result["status"], result["message"]) == ("skipped", "too slow")
    assert_refused(run(tmp_path, {"skip": {"test_abs": ""}}), "reason")


def test_backend_that_declines_everything_tested_nothing(tmp_path):
    backend = recorded(tmp_path, {})
    assert_refused(run(tmp_path, {"backends": [backend]}, *ABS), "declined every case")
    config = {"backends": [{**backend, "expectations": "board.json"}]}
    assert run(tmp_path, config, *ABS, "--update-expectations").exit_code == 0
    assert run(tmp_path, config, *ABS).exit_code == 0


def test_exit_77_declines_and_env_reaches_the_command(tmp_path):
    backend = shell_backend(tmp_path, '[ "$name" = "$DECLINE" ] && exit 77; answer')
    config = {
        "suites": [identity_cases(tmp_path, "a", "b")],
        "backends": [{**backend, "env": {"DECLINE": "b"}}],
    }
    done = run(tmp_path, config)
    assert (done.exit_code, done.statuses("mine")) == (0, {"a": "pass", "b": "unsupported"})
    assert done.report["backends"][0]["files"][0]["path"].endswith("mine.sh")


def test_compile_only_never_passes(tmp_path):
    done = run(tmp_path, {"backends": [ONNXRUNTIME]}, *ABS, "--compile-only")
    assert (done.exit_code, done.statuses("ort")) == (0, {"test_abs": "compiled"})


def test_optimization_level_reaches_onnxruntime(tmp_path):
    backends = [{**ONNXRUNTIME, "name": level, "optimization": level} for level in ("none", "all")]
    done = run(tmp_path, {"suites": ["regressions"], "backends": backends}, "-k", "*zero_then_max*")
    assert done.report["summary"] == {
        "all": {"mismatch": 1},
        "none": {"pass": 1},
        "reference": {"pass": 1},
    }


def test_a_program_behind_a_link_keeps_its_own_name(tmp_path):
    (tmp_path / "configs").mkdir()
    backend = shell_backend(tmp_path, 'case "$0" in */link.sh) answer ;; esac')
    (tmp_path / "link.sh").symlink_to("mine.sh")
    backend["command"][0] = "../link.sh"
    config = {"suites": [identity_cases(tmp_path, "a")], "backends": [backend]}
    assert run(tmp_path / "configs", config).statuses("mine") == {"a": "pass"}


def test_a_shard_that_is_declined_in_full_tested_nothing_too(tmp_path):
    done = run(tmp_path, {"backends": [recorded(tmp_path, {})]}, "-k", "test_ab*", "--shard", "1/2")
    assert_refused(done, "declined every case")
