"""--version, --help, the names of the shipped configs, and colour."""

import contextlib
import json
import os
import pty
import re
import shlex
import subprocess

import pytest

from tests.support.product import BUILD, CONFORMANCE, ROOT, conformance

BISECT = BUILD / "bin" / "conformance-bisect"
CEIL = "test_averagepool_2d_ceil"


def output_of(*command):
    return subprocess.check_output(command, text=True)


def examples_in(text):
    [block] = re.findall(r"^Examples?:\n((?:  .*\n)+)", text, re.M)
    return [shlex.split(line) for line in block.replace("\\\n", "").splitlines()]


def assert_flags_exist(example, help_text):
    declared = re.split(r"^Examples?:", help_text, flags=re.M)[0]
    flags = {word for word in example if word.startswith("-")}
    assert flags <= set(re.findall(r"(?<![\w-])--?\w[\w-]*", declared)), example


def test_the_programs_give_the_projects_version():
    [version] = re.findall(r"conformance VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())
    assert output_of(CONFORMANCE, "--version") == f"conformance {version}\n"
    assert output_of(BISECT, "--version") == f"conformance-bisect {version}\n"


def test_every_command_has_examples_whose_flags_exist():
    overview = output_of(CONFORMANCE, "--help")
    commands = re.findall(r"^  (\w+)  ", overview.split("SUBCOMMANDS:")[1], re.M)
    assert {"run", "gate", "reduce"} < set(commands)
    helps = {command: output_of(CONFORMANCE, command, "--help") for command in commands}
    for command, text in {"": overview, **helps}.items():
        examples = examples_in(text)
        assert not command or command in [example[1] for example in examples]
        for example in examples:
            assert example[0] == "conformance"
            assert_flags_exist(example, helps[example[1]])

    text = output_of(BISECT, "--help")
    for example in examples_in(text):
        assert BISECT.name in example
        assert_flags_exist(example, text)


def test_no_command_or_a_mistyped_one_gets_help_and_exit_2():
    bare, mistyped = conformance(), conformance("rnu")
    assert (bare.returncode, mistyped.returncode) == (2, 2)
    assert "conformance run --config default" in bare.stderr
    assert "did you mean 'run'" in mistyped.stderr


def test_a_word_names_a_shipped_config_unless_it_is_a_file(tmp_path):
    def backends():
        done = conformance("run", "--config", "default", "-k", CEIL, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return set(json.loads((tmp_path / "conformance-out/report.json").read_text())["summary"])

    assert backends() == {"onnxruntime", "reference"}
    (tmp_path / "default").write_text('{"backends": []}')
    assert backends() == {"reference"}
    assert conformance("run", "--config", "default.json", cwd=tmp_path).returncode == 2
    mistyped = conformance("run", "--config", "defualt", cwd=tmp_path)
    assert mistyped.returncode == 2
    assert "did you mean 'default'" in mistyped.stderr


def on_a_terminal(cwd, env, *arguments):
    screen, terminal = pty.openpty()
    command = [CONFORMANCE, *arguments]
    with subprocess.Popen(command, stdout=terminal, stderr=terminal, cwd=cwd, env=env):
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):  # how a terminal ends
            while chunk := os.read(screen, 1 << 16):
                shown += chunk
    os.close(screen)
    return shown


@pytest.mark.parametrize(
    ("env", "escapes"),
    [
        ({"TERM": "xterm"}, {b"K", b"m"}),
        ({"TERM": "xterm", "NO_COLOR": ""}, {b"K", b"m"}),
        ({"TERM": "xterm", "NO_COLOR": "1"}, {b"K"}),  # the progress bar still clears its line
        ({"TERM": "dumb"}, set()),
    ],
)
def test_colour_is_for_terminals_that_want_it(tmp_path, env, escapes):
    config = ROOT / "examples" / "recorded" / "config.json"
    for arguments in (
        ["run", "--config", config, "-k", CEIL],
        ["show", "conformance-out", CEIL],
        ["replay", "conformance-out", CEIL],
    ):
        shown = on_a_terminal(tmp_path, env, *arguments)
        assert b"mismatch" in shown
        found = set(re.findall(rb"\033\[[\d;]*(.)", shown))
        assert found <= escapes
        assert (b"m" in found) == (b"m" in escapes)
        piped = conformance(*arguments, cwd=tmp_path, env=env)
        assert "\033" not in piped.stdout + piped.stderr
