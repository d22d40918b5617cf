"""Git histories of the pooling backend, and `conformance-bisect` on them."""

import json
import os
import shlex
import subprocess
import sys
from dataclasses import dataclass

from tests.support import pooling_backend
from tests.support.product import BUILD

BISECT = BUILD / "bin" / "conformance-bisect"
PYTHON = f"{shlex.quote(sys.executable)} -I -S"
GIT_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_SYSTEM": os.devnull,
    **{f"GIT_{who}_NAME": "test" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "test@example.invalid" for who in ("AUTHOR", "COMMITTER")},
}


def build_command(source="pool.py"):
    script = f'import py_compile; py_compile.compile("{source}", "pool.pyc", doraise=True)'
    return f"{PYTHON} -c '{script}'"


class Repo:
    def __init__(self, path):
        self.path = path
        self.commits = 0
        path.mkdir(parents=True)
        self.git("init", "--quiet", "--initial-branch=main")

    def git(self, *arguments, check=True):
        command = ["git", "-c", "protocol.file.allow=always", *map(str, arguments)]
        env = {**os.environ, **GIT_ENVIRONMENT}
        done = subprocess.run(command, cwd=self.path, env=env, capture_output=True, text=True)
        assert done.returncode == 0 or not check, done.stderr
        return done.stdout.strip()

    def commit(self, source=None):
        if source is not None:
            (self.path / "pool.py").write_text(source)
            self.git("add", "pool.py")
        self.commits += 1
        self.git("commit", "--all", "--allow-empty", "-m", f"Change {self.commits}")
        return self.git("rev-parse", "HEAD")

    def history(self, sources):
        return [self.commit(source) for source in sources]

    def state(self):
        """All that a search must leave as it is."""
        queries = (
            "status --porcelain",
            "rev-parse HEAD",
            "worktree list",
            "config --local -l",
            "show-ref",
        )
        return [self.git(*query.split()) for query in queries]


@dataclass
class Search:
    exit_code: int
    output: str
    answer: dict | None


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.repo = Repo(folder / "repo")
        self.out = folder / "out"
        self.config = folder / "config.json"
        pooling_backend.write_cases(folder / "cases")
        self.configure("${BISECT_TREE}/pool.pyc")

    def configure(self, program):
        config = {"suites": ["./cases"], "backends": [pooling_backend.backend(program)]}
        self.config.write_text(json.dumps(config))

    def releases(self, sources):
        """Returns the arguments that search them."""
        for version, source in enumerate(sources, 1):
            (self.folder / f"{version}.py").write_text(source)
        self.configure(self.folder / "${BISECT_VERSION}.py")
        return "--versions", ",".join(str(version + 1) for version in range(len(sources)))

    def command(self, *arguments):
        fixed = ["--config", self.config, "--case", "overhang", "--out", self.out]
        return [BISECT, *map(str, [*fixed, *arguments])]

    def bisect(self, *arguments, cwd=None):
        done = subprocess.run(
            self.command(*arguments),
            cwd=cwd or self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )
        path = self.out / "bisect.json"
        return Search(
            done.returncode, done.stdout, json.loads(path.read_text()) if path.exists() else None
        )

    def bisect_commits(self, good, bad, *arguments, build=None, repo=None):
        ends = ["--repo", repo or self.repo.path, "--good", good, "--bad", bad]
        return self.bisect(*ends, "--build", build or build_command(), *arguments)
