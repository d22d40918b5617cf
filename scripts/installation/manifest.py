"""The list of an installation's files, in the format of sha256sum. Only these are ours."""

import hashlib
import os
from pathlib import Path

from .toolchain import Refusal

MANIFEST = Path("share/conformance/manifest.sha256")

# Pairs of a path from the prefix and its hash. During an upgrade a path may have two.
Entries = set[tuple[Path, str]]


def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def public_mode(mode: int) -> int:
    """Whatever the umask of the one who built it, everyone may use it."""
    return 0o755 if mode & 0o100 else 0o644


def manifest_text(entries: Entries) -> str:
    return "".join(sorted(f"{sha256}  {path}\n" for path, sha256 in entries))


def write_manifest(tree: Path) -> None:
    walk = os.walk(tree, followlinks=True)
    files = (Path(folder, name) for folder, _, names in walk for name in names)
    entries = {(path.relative_to(tree), digest(path)) for path in files}
    (tree / MANIFEST).parent.mkdir(parents=True, exist_ok=True)
    (tree / MANIFEST).write_text(manifest_text(entries))


def read_manifest(prefix: Path) -> Entries:
    if not (prefix / MANIFEST).exists():
        return set()
    entries: Entries = set()
    for number, line in enumerate((prefix / MANIFEST).read_text().splitlines(), 1):
        sha256, _, name = line.partition("  ")
        path = Path(name)
        if len(sha256) != 64 or not name or path.is_absolute() or ".." in path.parts:
            raise Refusal(f"{prefix / MANIFEST}:{number} is damaged; correct or remove that line")
        entries.add((path, sha256))
    return entries
