"""What is installed beside this program."""

from __future__ import annotations

import shutil
import subprocess
import sys
from pathlib import Path

from .errors import UsageError


def find_conformance() -> str:
    beside = Path(sys.argv[0]).resolve().with_name("conformance")
    found = shutil.which(beside) or shutil.which("conformance")
    if found is None:
        raise UsageError(f"{beside} is missing, and PATH has no conformance; install both together")
    return found


def version() -> str:
    return subprocess.check_output([find_conformance(), "--version"], text=True).split()[-1]


def config_path(argument: str) -> Path:
    """As for `conformance run`, a word with no dot or slash may name a shipped config."""
    if not set(argument) & set("./") and not Path(argument).is_file():
        prefix = Path(find_conformance()).resolve().parents[1]
        shipped = prefix / "share" / "conformance" / "configs" / f"{argument}.json"
        if shipped.is_file():
            return shipped
    return Path(argument).absolute()
