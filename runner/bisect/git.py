from __future__ import annotations

import os
import subprocess
from pathlib import Path

from .errors import UsageError

# Set inside hooks and aliases, where they would point every command at the user's checkout.
REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


class GitError(UsageError):
    pass


def forget_repository_variables() -> None:
    for name in REPOSITORY_VARIABLES:
        os.environ.pop(name, None)


def git(folder: Path, *arguments: str) -> str:
    settings = ["-c", "core.hooksPath=/dev/null", "-c", "submodule.recurse=false"]
    try:
        done = subprocess.run(
            ["git", "-C", str(folder), *settings, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
    except FileNotFoundError:
        raise UsageError("git is not on PATH; install it") from None
    if done.returncode != 0:
        raise GitError(f"git {' '.join(arguments)} failed in {folder}: {done.stderr.strip()}")
    return done.stdout.rstrip("\n")


def try_git(folder: Path, *arguments: str) -> str | None:
    try:
        return git(folder, *arguments)
    except GitError:
        return None


def top_level(folder: Path) -> Path:
    """The root of the checkout that holds `folder`, or of a bare repository."""
    if try_git(folder, "rev-parse", "--git-dir") is None:
        raise UsageError(f"{folder} is not a git repository")
    return Path(try_git(folder, "rev-parse", "--show-toplevel") or folder)


def common_dir(repo: Path) -> Path:
    return (repo / git(repo, "rev-parse", "--git-common-dir")).resolve()


def find_commit(repo: Path, revision: str) -> str | None:
    return try_git(repo, "rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}")


def submodule_pins(repo: Path, commit: str) -> dict[str, str]:
    """The commit of each submodule, by path."""
    entries = git(repo, "ls-tree", "-r", "-d", "-z", commit).split("\0")
    links = (entry.split("\t", 1) for entry in entries if entry.startswith("160000 "))
    return {path: fields.split()[2] for fields, path in links}
