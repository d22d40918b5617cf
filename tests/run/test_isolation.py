"""Whatever a backend does costs one case, never the run."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support.backends import identity_cases, plugin_backend, shell_backend
from tests.support.product import BUILD, CONFORMANCE, run, validate_report


def run_with_bad_case(folder, backend, *args, **settings):
    suite = identity_cases(folder, "after", "bad", "good")
    done = run(folder, {"suites": [suite], "backends": [backend], **settings}, "--jobs", 1, *args)
    results = done.results("mine")
    assert (results["after"]["status"], results["good"]["status"]) == ("pass", "pass")
    assert done.exit_code == 1
    return results["bad"]


def misbehaving(folder, action):
    return shell_backend(folder, f'if [ "$name" = bad ]; then {action}; else answer; fi')


def is_alive(pid_file):
    return Path("/proc", pid_file.read_text().strip()).exists()


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("name", ["SEGV", "ABRT", "KILL"])
@pytest.mark.parametrize("how", ["kill -{} $$", "sh -c 'kill -{} $$'; exit $?"])
def test_crash_of_a_command(tmp_path, name, how):
    backend = misbehaving(tmp_path, "echo last words >&2; " + how.format(name))
    result = run_with_bad_case(tmp_path, backend)
    assert result["status"] == "crash"
    assert result["crash"] == {"signal": f"SIG{name}", "repeated": True}
    assert "last words" in result["stderr_tail"]


def test_crash_of_our_own_worker_has_a_backtrace(tmp_path):
    result = run_with_bad_case(tmp_path, misbehaving(tmp_path, "kill -SEGV $PPID; sleep 100"))
    assert (result["status"], result["crash"]["signal"]) == ("crash", "SIGSEGV")
    assert any("conformance::protocol::serve" in frame for frame in result["crash"]["backtrace"])


def test_crash_that_does_not_repeat_still_fails_and_says_so(tmp_path):
    action = "if [ -e once ]; then answer; else touch once; kill -SEGV $$; fi"
    result = run_with_bad_case(tmp_path, misbehaving(tmp_path, action))
    assert (result["status"], result["crash"]["repeated"]) == ("crash", False)
    assert "did not repeat" in result["message"]


def test_timeout_kills_even_what_left_the_session(tmp_path):
    action = "(setsid sh -c 'echo $$ > daemon; exec sleep 600' &); echo $$ > child; exec sleep 600"
    result = run_with_bad_case(tmp_path, misbehaving(tmp_path, action), "--timeout", 3)
    assert result["status"] == "timeout"
    assert not is_alive(tmp_path / "daemon")
    assert not is_alive(tmp_path / "child")


def test_memory_blow_up(tmp_path):
    hog = f"{sys.executable} -c 'import time; a = b\"x\" * (400 << 20); time.sleep(600)'"
    result = run_with_bad_case(tmp_path, misbehaving(tmp_path, hog), memory_limit_mb=200)
    assert (result["status"], result["flags"]) == ("crash", ["out_of_memory"])


def test_output_flood(tmp_path):
    result = run_with_bad_case(tmp_path, misbehaving(tmp_path, "yes"), "--timeout", 120)
    assert result["status"] == "run_error"
    assert "flooding" in result["message"]
    assert len(result["stderr_tail"]) <= 4000


@pytest.mark.parametrize(
    ("action", "status", "words"),
    [
        ("true", "run_error", "no outputs"),
        ("exit 3", "run_error", "code 3"),
        ("answer; exit 3", "run_error", "code 3"),
        ('echo junk > "$outputs/output_0.pb"', "run_error", "output_0.pb"),
        ('answer; cp "$outputs/output_0.pb" "$outputs/output_1.pb"', "mismatch", "2 outputs"),
        (r"printf '\377\033[2J' >&2; exit 1", "run_error", "code 1"),
    ],
)
def test_failing_command(tmp_path, action, status, words):
    result = run_with_bad_case(tmp_path, misbehaving(tmp_path, action))
    assert result["status"] == status
    assert words in result["message"]


@pytest.mark.parametrize(
    "bad_reply",
    [
        "b'hello, world'",
        r"b'CNFM\xff\xff\xff\xff'",
        "message('not an object')",
        "message({'type': 'reply', 'id': 99, 'outcomes': []})",
        "reply(status='pass', outputs=[])",
        "reply(outputs=[])",
        "reply()",
        "reply(x[:-1])",
        "reply(x, x)",
        "reply(x) + reply(x)",
    ],
)
def test_garbled_reply(tmp_path, bad_reply):
    backend = plugin_backend(tmp_path, f"({bad_reply})")
    assert run_with_bad_case(tmp_path, backend)["status"] == "run_error"


def test_command_never_sees_the_expected_outputs(tmp_path):
    backend = shell_backend(tmp_path, 'find "$inputs/.." -type f -printf "%P\\n" > seen; answer')
    run(tmp_path, {"suites": [identity_cases(tmp_path, "a")], "backends": [backend]})
    assert sorted((tmp_path / "seen").read_text().split()) == ["inputs/input_0.pb", "model.onnx"]


def test_workers_live_across_cases(tmp_path):
    backend = shell_backend(tmp_path, "echo $PPID >> workers; answer")
    suite = identity_cases(tmp_path, *"abcdefgh")
    assert run(tmp_path, {"suites": [suite], "backends": [backend]}, "--jobs", 2).exit_code == 0
    assert len(set((tmp_path / "workers").read_text().split())) <= 2


HANG = "echo $PPID > worker; echo $$ > child; exec sleep 600"


def interrupt_at_hang(folder, backend, interrupt, *command):
    """Nothing may be left behind but the command's results."""
    suite = identity_cases(folder, "after", "bad", "good")
    (folder / "config.json").write_text(json.dumps({"suites": [suite], "backends": [backend]}))
    (folder / "tmp").mkdir()
    process = subprocess.Popen(
        [CONFORMANCE, *command, "--config", "config.json", "--jobs", "1"],
        cwd=folder,
        env={**os.environ, "TMPDIR": str(folder / "tmp")},
    )
    wait_for(lambda: (folder / "child").exists() and (folder / "child").read_text())
    process.send_signal(interrupt)
    assert process.wait(60) == 128 + interrupt
    assert not is_alive(folder / "worker")
    assert not is_alive(folder / "child")
    assert list((folder / "tmp").iterdir()) == []


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM])
def test_interrupt_leaves_a_report_and_nothing_else(tmp_path, interrupt):
    interrupt_at_hang(tmp_path, misbehaving(tmp_path, HANG), interrupt, "run")
    report = json.loads((tmp_path / "conformance-out" / "report.json").read_text())
    validate_report(report)
    assert not report["complete"]
    assert {result["case"] for result in report["results"]} == {"after"}


@pytest.mark.parametrize("command", ["locate", "reduce"])
def test_interrupt_of_an_examination_leaves_no_worker(tmp_path, command):
    interrupt_at_hang(tmp_path, misbehaving(tmp_path, HANG), signal.SIGINT, command, "bad")


def test_interrupt_of_reduce_keeps_the_smallest_case_so_far(tmp_path):
    backend = misbehaving(tmp_path, f"echo >> runs; [ $(wc -l < runs) -gt 3 ] || exit 1; {HANG}")
    interrupt_at_hang(tmp_path, backend, signal.SIGTERM, "reduce", "bad")
    found = json.loads((tmp_path / "conformance-out" / "reduce.json").read_text())
    assert (found["complete"], found["reduced"]["element_count"]) == (False, 1)


def test_runner_links_no_engine():
    needed = subprocess.check_output(["ldd", BUILD / "bin" / "conformance"], text=True)
    assert not [
        word for word in ("onnxruntime", "cud", "python", "OpenCL") if f"lib{word}" in needed
    ]


def test_a_rebuild_during_the_run_does_not_cost_the_report(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "libexec").symlink_to(BUILD / "libexec")
    program = shutil.copy(CONFORMANCE, tmp_path / "bin")
    backend = misbehaving(tmp_path, "rm -f bin/conformance; kill -SEGV $$")
    suite = identity_cases(tmp_path, "bad", "good")
    (tmp_path / "config.json").write_text(json.dumps({"suites": [suite], "backends": [backend]}))
    subprocess.run([program, "run", "--config", "config.json", "--jobs", "1"], cwd=tmp_path)
    report = json.loads((tmp_path / "conformance-out" / "report.json").read_text())
    assert report["summary"]["mine"] == {"crash": 1, "pass": 1}
