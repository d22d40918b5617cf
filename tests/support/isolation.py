"""Runs a command as on a machine that has neither the checkout nor its environment."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.product import BUILD, ROOT

UNSHARE = [shutil.which("unshare") or "false", "--user", "--map-root-user", "--mount"]
# The mounts are private to the command. The last folder is the cache, with the toolchain in it.
HIDDEN = [BUILD, ROOT, Path(sys.prefix).parent]
HIDE = """
until [ "$1" = -- ]; do mount -t tmpfs none "$1" || exit 99; shift; done
shift
exec "$@"
"""


def alone(cwd, *command):
    command = [*UNSHARE, "sh", "-c", HIDE, "sh", *HIDDEN, "--", *command]
    env = {"PATH": os.defpath}
    return subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=900)


needs_namespaces = pytest.mark.skipif(
    alone("/", "true").returncode != 0, reason="this machine allows no private mount namespace"
)
