"""The real engines, installed on first use."""

import functools
import subprocess

from tests.support.product import BUILD, ROOT


@functools.cache
def engine(name):
    """The bin folder of the engine's environment."""
    subprocess.run([ROOT / "dev", "install", name], check=True)
    link = BUILD / "engines" / name
    if not link.exists():  # another build folder than ./dev's
        link.parent.mkdir(exist_ok=True)
        link.symlink_to((ROOT / "build" / "engines" / name).resolve())
    return link / "bin"


def only(*cases):
    return [word for case in cases for word in ("-k", case)]


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path
