"""A small real backend, 1-D AveragePool behind the `command` type, and cases for it."""

import sys
from pathlib import Path

from tests.support.cases import f32, node_case

# It reads the bytes of its two cases directly, as importing onnx would take most of a test's time.
SOURCE = """\
import struct, sys

KERNEL = STRIDE = 3

stored = open(sys.argv[1] + "/input_0.pb", "rb").read()
length = stored[5]  # the third of the dimensions that start the TensorProto
x = struct.unpack(f"<{length}f", stored[-4 * length :])

windows = [x[start : start + KERNEL] for start in range(0, length, STRIDE)]
y = [sum(window) / len(window) for window in windows]

header = repr({"descr": "<f4", "fortran_order": False, "shape": (1, 1, len(y))}).ljust(117) + "\\n"
with open(sys.argv[2] + "/output_0.npy", "wb") as file:
    file.write(b"\\x93NUMPY\\1\\0" + struct.pack("<H", len(header)) + header.encode())
    file.write(struct.pack(f"<{len(y)}f", *y))
"""

DIVISOR_FAULT = SOURCE.replace("/ len(window)", "/ KERNEL")
OTHER_VALUES = SOURCE.replace("sum(window)", "max(window)")
CRASHING = SOURCE + "import os\nos.abort()\n"
DECLINING = "raise SystemExit(77)\n"
NOT_BUILDING = SOURCE + "def (\n"


def write_cases(folder):
    """`overhang` shows the divisor fault, and `even` does not."""
    for name, x, y in (("overhang", [1, 2, 3, 4, 5], [2, 4.5]), ("even", [1, 2, 6], [3])):
        attributes = {"kernel_shape": [3], "strides": [3], "ceil_mode": 1}
        case = node_case("AveragePool", 19, [f32([[x]])], [f32([[y]])], **attributes)
        case.write(Path(folder) / name)


def backend(program, name="pool", **more):
    command = [sys.executable, "-I", "-S", str(program), "{inputs}", "{outputs}"]
    return {"name": name, "type": "command", "command": command, **more}
