"""The toolchain's PoCL, less the declarations of built-ins that take vectors, images or atomics.

PoCL parses all 18,000 lines of them for each program, which is most of what a small kernel costs.
The generated kernels are scalar, so they compile to the same code.
"""

import os
import re
import shutil
import sys
from pathlib import Path

# Whole declarations only: the few that span lines stay.
DECLARATION = re.compile(r"\w[\w ]* __ovld .*\);")
NOT_SCALAR = re.compile(r"(char|short|int|long|half|float|double)(2|3|4|8|16)\b|image\dd|atomic")


def _is_unused(line):
    return DECLARATION.fullmatch(line.rstrip()) and NOT_SCALAR.search(line)


def scalar_pocl(folder):
    """Returns the path of a driver, for OCL_ICD_VENDORS. PoCL finds its headers from there."""
    toolchain = Path(sys.prefix)
    driver = (toolchain / "lib" / "libpocl.so").resolve(strict=True)
    (folder / "lib").mkdir(parents=True)
    for entry in (toolchain / "lib").iterdir():
        if entry != driver:
            (folder / "lib" / entry.name).symlink_to(entry)
    (folder / "bin").symlink_to(toolchain / "bin")
    data = folder / "share" / "pocl"
    shutil.copytree(toolchain / "share" / "pocl", data, copy_function=os.symlink)
    header = data / "include" / "opencl-c.h"
    lines = header.read_text().splitlines(keepends=True)
    header.unlink()
    header.write_text("".join(x for x in lines if not _is_unused(x)))
    return shutil.copy(driver, folder / "lib")
