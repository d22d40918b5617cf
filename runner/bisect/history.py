"""What is searched: a list of releases, or a range of commits."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Sequence

from .errors import UntestableError, UsageError
from .git import GitError, find_commit, git, submodule_pins, top_level, try_git
from .options import Options
from .worktree import Worktree


class History(ABC):
    """A revision is old if it behaves like the old end, and new if like the new end."""

    noun: str
    old_end: str
    new_end: str
    tree: Path | None = None

    @abstractmethod
    def suspects(self, old: Sequence[str], new: str) -> dict[str, int]:
        """The revisions that may be the first new one, oldest first, ending with `new`.

        Each comes with the least number of suspects that a verdict on it would clear.
        """

    @abstractmethod
    def before(self, revision: str) -> str: ...

    @abstractmethod
    def prepare(self, revision: str) -> dict[str, str]:
        """Returns the variables for the build command and the config."""

    def label(self, revision: str) -> str:
        return revision

    def fork_points(self) -> list[str]:
        """Where the two ends parted, if the old one is not an ancestor of the new."""
        return []

    def change(self, before: str, after: str, patch: Path) -> dict[str, Any]:
        """What is known of the change between two revisions, for bisect.json."""
        return {}

    def close(self) -> None:  # noqa: B027 (a list of releases holds nothing)
        pass


class Releases(History):
    noun = "version"

    def __init__(self, versions: list[str]) -> None:
        self._versions = versions
        self.old_end, self.new_end = versions[0], versions[-1]

    def suspects(self, old: Sequence[str], new: str) -> dict[str, int]:
        position = self._versions.index
        between = self._versions[max(map(position, old)) + 1 : position(new) + 1]
        return {version: min(i, len(between) - i) for i, version in enumerate(between, 1)}

    def before(self, revision: str) -> str:
        return self._versions[self._versions.index(revision) - 1]

    def prepare(self, revision: str) -> dict[str, str]:
        return {"BISECT_VERSION": revision}


class Commits(History):
    noun = "commit"

    def __init__(self, repo: Path, old: str, new: str, options: Options) -> None:
        self._repo = top_level(repo)
        self._options = options
        self.old_end, self.new_end = self._resolve(old), self._resolve(new)
        self._check_order()
        self.tree = options.out / "bisect-tree"
        self._worktree = Worktree(self._repo, self.tree, self.new_end)

    def _resolve(self, revision: str) -> str:
        commit = find_commit(self._repo, revision)
        if commit is None:
            raise UsageError(
                f"{self._repo} has no commit '{revision}'; "
                "if the clone is shallow, run `git fetch --unshallow`"
            )
        return commit

    def _check_order(self) -> None:
        if self.old_end == self.new_end:
            raise UsageError(f"both ends are the same commit, {self.label(self.old_end)}")
        if not self._merge_bases():
            raise UsageError("the two ends share no history; if the clone is shallow, deepen it")
        if self._merge_bases() == [self.new_end]:
            raise UsageError(
                "--good is older than --bad; leave out --find-fix, or swap them"
                if self._options.find_fix
                else "--bad is older than --good; add --find-fix, or swap them"
            )

    def _merge_bases(self) -> list[str]:
        return (
            try_git(self._repo, "merge-base", "--all", self.old_end, self.new_end) or ""
        ).split()

    def fork_points(self) -> list[str]:
        return [base for base in self._merge_bases() if base != self.old_end]

    def suspects(self, old: Sequence[str], new: str) -> dict[str, int]:
        walk = ["rev-list", *(["--first-parent"] if self._options.first_parent else [])]
        ends = [new, "--not", *old, "--"]
        ranked = git(self._repo, *walk, "--bisect-all", *ends)
        cleared = dict(re.findall(r"^(\w+) .*dist=(\d+)\)$", ranked, re.MULTILINE))
        ordered = git(self._repo, *walk, "--topo-order", "--reverse", *ends).split()
        return {commit: int(cleared.get(commit, 0)) for commit in ordered}

    def before(self, revision: str) -> str:
        return find_commit(self._repo, f"{revision}^") or self.old_end

    def prepare(self, revision: str) -> dict[str, str]:
        try:
            self._check_out(revision)
        except GitError as error:
            raise UntestableError(f"it could not be checked out\n{error}") from None
        return {"BISECT_TREE": str(self.tree)}

    def _check_out(self, revision: str) -> None:
        self._worktree.check_out(revision)

    def label(self, revision: str) -> str:
        return git(self._repo, "log", "-1", "--no-show-signature", "--format=%h %s", revision, "--")

    def change(self, before: str, after: str, patch: Path) -> dict[str, Any]:
        diff = ["diff", "--no-color", "--no-ext-diff", before, after]
        git(self._repo, *diff, f"--output={patch}")
        old_pins, new_pins = submodule_pins(self._repo, before), submodule_pins(self._repo, after)
        return {
            "diff": str(patch),
            "diff_stat": git(self._repo, *diff, "--stat", "--stat-count=20"),
            "submodules": [
                {"path": path, "before": old_pins[path], "after": pin}
                for path, pin in new_pins.items()
                if old_pins.get(path, pin) != pin
            ],
        }

    def close(self) -> None:
        if not self._options.keep_tree:
            self._worktree.remove()


class SubmoduleCommits(Commits):
    """The commits between two pins of a submodule, inside the newer of its parent's two ends."""

    def __init__(self, repo: Path, old: str, new: str, options: Options, path: str) -> None:
        super().__init__(repo, old, new, options)
        self._path = Path(path).as_posix()
        self._parent_commit = self.new_end
        try:
            self.old_end, self.new_end = self._pin(self.old_end), self._pin(self.new_end)
            for end in (self.old_end, self.new_end):
                self._check_out(end)  # which fetches it
            self._repo = self._worktree.path / self._path
            if not (self._repo / ".git").exists():
                raise UsageError(f".gitmodules does not let {self._path} be checked out")
            self._check_order()
        except UsageError:
            self.close()
            raise

    def _pin(self, commit: str) -> str:
        pins = submodule_pins(self._repo, commit)
        if self._path not in pins:
            raise UsageError(
                f"{self.label(commit)} has no submodule {self._path}; "
                f"it has: {', '.join(pins) or 'none'}"
            )
        return pins[self._path]

    def _check_out(self, revision: str) -> None:
        self._worktree.check_out(self._parent_commit, {self._path: revision})


def open_history(options: Options) -> History:
    if options.versions:
        return Releases(options.versions)
    assert options.repo and options.good and options.bad
    old, new = (options.bad, options.good) if options.find_fix else (options.good, options.bad)
    if options.submodule:
        return SubmoduleCommits(options.repo, old, new, options, options.submodule)
    return Commits(options.repo, old, new, options)
