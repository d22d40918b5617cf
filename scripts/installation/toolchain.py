"""The environment that ./dev builds with, whose Python runs these scripts."""

import os
import platform
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TOOLCHAIN = Path(sys.prefix)


class Refusal(Exception):
    """Stops a script. The message names the cause and the remedy."""


def output_of(*command: str | Path) -> str:
    # The build's own choice of libraries counts, not the caller's.
    environment = {k: v for k, v in os.environ.items() if not k.startswith("LD_")}
    return subprocess.run(
        command, check=True, stdout=subprocess.PIPE, text=True, env=environment
    ).stdout


def binutil(name: str, *arguments: str | Path) -> str:
    return output_of(TOOLCHAIN / "bin" / f"{platform.machine()}-conda-linux-gnu-{name}", *arguments)


def patchelf(*arguments: str | Path) -> str:
    return output_of(TOOLCHAIN / "bin" / "patchelf", *arguments)


def version_of(prefix: Path) -> str:
    return output_of(prefix / "bin" / "conformance", "--version").split()[-1]
