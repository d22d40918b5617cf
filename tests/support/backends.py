"""Small real backends, and cases for them, that tests set up in a folder."""

import stat
import sys
from pathlib import Path

from onnx import numpy_helper

from tests.support.cases import f32, node_case

# Passes every case but "bad", in whose place it sends BAD_REPLY.
PLUGIN = """
import json, os, struct, sys
stream = os.fdopen(3, "rb")
def receive():
    head = stream.read(8)
    if not head: sys.exit()
    count = struct.unpack("<I", head[4:])[0]
    return [stream.read(struct.unpack("<I", stream.read(4))[0]) for _ in range(count)]
def message(header, *values):
    parts = [json.dumps(header).encode(), *values]
    return b"CNFM" + struct.pack("<I", len(parts)) + b"".join(
        struct.pack("<I", len(part)) + part for part in parts)
def reply(*values, **outcome):
    outcome = {"status": "ok", "outputs": [["tensor"]], **outcome}
    return message({"type": "reply", "id": request["id"], "outcomes": [outcome]}, *values)
receive()
os.write(3, message({"type": "ready", "protocol": 1, **READY}))
while True:
    header, model, x = receive()
    request = json.loads(header)
    os.write(3, BAD_REPLY if request["case"] == "bad" else reply(x))
"""


def recorded(folder, outputs_by_case, name="board"):
    """A `recorded` backend that holds one data set for each case."""
    root = Path(folder) / name
    root.mkdir(exist_ok=True)
    for case, outputs in outputs_by_case.items():
        data = root / case / "test_data_set_0"
        data.mkdir(parents=True)
        for i, output in enumerate(outputs):
            (data / f"output_{i}.pb").write_bytes(
                numpy_helper.from_array(output).SerializeToString()
            )
    return {"name": name, "type": "recorded", "dir": root}


def shell_backend(folder, body, name="mine"):
    """A `command` backend in sh, with $model, $inputs, $outputs and $name, and `answer` to pass."""
    script = Path(folder) / f"{name}.sh"
    script.write_text(
        "#!/bin/sh\nmodel=$1 inputs=$2 outputs=$3 name=$4\n"
        'answer() { cp "$inputs/input_0.pb" "$outputs/output_0.pb"; }\n' + body + "\n"
    )
    script.chmod(script.stat().st_mode | stat.S_IXUSR)
    command = [f"./{script.name}", "{model}", "{inputs}", "{outputs}", "{case}"]
    return {"name": name, "type": "command", "command": command}


def identity_cases(folder, *names):
    """A suite of Identity cases, which a backend passes by handing back its input."""
    for name in names:
        node_case("Identity", 16, [f32(1, 2, 3)], [f32(1, 2, 3)]).write(
            Path(folder) / "cases" / name
        )
    return str(Path(folder) / "cases")


def plugin_backend(folder, bad_reply, ready="{}"):
    """PLUGIN with two Python expressions: its reply to "bad", and more keys for its handshake."""
    script = Path(folder) / "plugin.py"
    script.write_text(PLUGIN.replace("BAD_REPLY", bad_reply).replace("READY", ready))
    return {"name": "mine", "type": "plugin", "command": [sys.executable, "-I", "-S", str(script)]}
