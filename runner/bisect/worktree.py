"""A second checkout, with its submodules, that leaves the user's own as it is."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import Mapping

from .errors import UsageError
from .git import GitError, common_dir, find_commit, git, submodule_pins, try_git


class Worktree:
    def __init__(self, repo: Path, path: Path, start: str) -> None:
        self.repo = repo
        self.path = path
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            git(repo, "worktree", "add", "--force", "--detach", str(path), start)
        elif not (path / ".git").is_file() or common_dir(path) != common_dir(repo):
            raise UsageError(f"{path} is not a worktree of {repo}; move it or use another --out")

    def check_out(self, commit: str, pins: Mapping[str, str] | None = None) -> None:
        """`pins` overrides the commits of submodules. Untracked files stay, for a quick build."""
        _check_out(self.path, commit, self.repo, _origin(self.repo), pins or {})

    def remove(self) -> None:
        try_git(self.repo, "worktree", "remove", "--force", "--force", str(self.path))


def _origin(repo: Path) -> str:
    return try_git(repo, "config", "remote.origin.url") or str(repo)


def _check_out(
    tree: Path, commit: str, users_copy: Path | None, url: str, overrides: Mapping[str, str]
) -> None:
    # Without it, git would look in the folders above, and may find the user's checkout.
    if not (tree / ".git").exists():
        raise UsageError(f"{tree} is no longer a checkout; does the build command remove it?")
    pins = {**submodule_pins(tree, commit), **overrides}
    if find_commit(tree, "HEAD"):
        for path in submodule_pins(tree, "HEAD").keys() - pins.keys():
            shutil.rmtree(tree / path, ignore_errors=True)
    git(tree, "checkout", "--quiet", "--force", "--detach", commit)

    for path, (name, declared_url) in _declared_submodules(tree).items():
        if path not in pins:
            continue
        chosen_url = users_copy and try_git(users_copy, "config", f"submodule.{name}.url")
        own_url = chosen_url or _resolve_url(url, declared_url)
        own_copy = _users_submodule(users_copy, path, name)
        _fetch_submodule(tree / path, pins[path], own_copy, own_url)
        _check_out(tree / path, pins[path], own_copy, own_url, {})


def _declared_submodules(tree: Path) -> dict[str, tuple[str, str]]:
    """The name and URL of each submodule that is to be checked out, by path."""
    listing = try_git(tree, "config", "--file", ".gitmodules", "--null", "--list") or ""
    settings = {key: value for key, _, value in (s.partition("\n") for s in listing.split("\0"))}
    names = [key[len("submodule.") : -len(".path")] for key in settings if key.endswith(".path")]
    return {
        settings[f"submodule.{name}.path"]: (name, settings.get(f"submodule.{name}.url", ""))
        for name in names
        if settings.get(f"submodule.{name}.update") != "none"
    }


def _resolve_url(parent_url: str, url: str) -> str:
    if not url.startswith(("./", "../")):
        return url
    resolved = parent_url.rstrip("/")
    for part in url.split("/"):
        if part == "..":
            cut = max(resolved.rfind("/"), resolved.rfind(":") + 1)
            resolved = resolved[:cut]
        elif part != ".":
            resolved += part if resolved.endswith(":") else f"/{part}"
    return resolved


def _users_submodule(parent: Path | None, path: str, name: str) -> Path | None:
    if parent is None:
        return None
    if (parent / path / ".git").exists():
        return parent / path
    # One that is not checked out now may still have its history here.
    stored = common_dir(parent) / "modules" / name
    return stored if stored.is_dir() else None


def _fetch_submodule(tree: Path, commit: str, users_copy: Path | None, url: str) -> None:
    """`git submodule update --init` would write to the user's config and download it all again."""
    if not (tree / ".git").exists():
        tree.mkdir(parents=True, exist_ok=True)
        git(tree, "init", "--quiet")
        if users_copy is not None and _is_whole(users_copy):
            objects = common_dir(users_copy) / "objects"
            (tree / ".git/objects/info/alternates").write_text(f"{objects}\n")
    attempts = [
        (url, "+refs/heads/*:refs/remotes/origin/*"),
        (url, commit),  # on no branch
        (str(users_copy), commit),
    ]
    for source, wanted in attempts if users_copy else attempts[:2]:
        if find_commit(tree, commit):
            return
        try_git(tree, "fetch", "--quiet", "--update-shallow", "--", source, wanted)
    if not find_commit(tree, commit):
        raise GitError(f"the submodule {tree.name} has no commit {commit}, here or at {url}")


def _is_whole(repo: Path) -> bool:
    """Shallow and partial clones cannot lend their objects, since some are missing."""
    is_partial = any((common_dir(repo) / "objects/pack").glob("*.promisor"))
    return not is_partial and not (common_dir(repo) / "shallow").exists()
