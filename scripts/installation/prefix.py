"""Puts a staged tree into a prefix that may hold other software, or an older installation."""

import contextlib
import itertools
import os
from collections.abc import Iterable
from pathlib import Path

from .manifest import MANIFEST, digest, manifest_text, public_mode, read_manifest
from .toolchain import Refusal

SHARED_FOLDERS = ("bin", "include", "lib", "lib/cmake", "libexec", "share", "share/doc")


def require_writable(folders: Iterable[Path]) -> None:
    for folder in sorted(folders):
        existing = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
        if not existing.is_dir():
            raise Refusal(f"{existing} is not a folder; choose another --prefix")
        if not os.access(existing, os.W_OK | os.X_OK):
            raise Refusal(f"{existing} is not writable; choose another --prefix, such as ~/.local")


def check_prefix(prefix: Path) -> None:
    """What can be told before the build."""
    if set(str(prefix)) & set(":;"):
        raise Refusal(f"{prefix} has a ':' or ';', at which PATH and CMake split; choose another")
    require_writable(prefix / folder for folder in SHARED_FOLDERS)


def _make_folder(folder: Path) -> None:
    if not folder.exists():
        _make_folder(folder.parent)
        folder.mkdir()
        folder.chmod(0o755)


def _write(path: Path, data: bytes, mode: int) -> None:
    """In one step, and never through a link. A program that is running keeps its old file."""
    _make_folder(path.parent)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(data)
        draft.chmod(public_mode(mode))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _set_aside(path: Path) -> Path:
    names = (path.with_name(f"{path.name}.saved-{number}") for number in itertools.count(1))
    return path.rename(next(name for name in names if not os.path.lexists(name)))


def _remove(prefix: Path, file: Path) -> None:
    (prefix / file).unlink(missing_ok=True)
    for folder in file.parents:
        if "conformance" in folder.parts:
            with contextlib.suppress(OSError):  # it holds something else
                (prefix / folder).rmdir()


def install_tree(tree: Path, prefix: Path) -> list[Path]:
    """Returns the files that the user had changed, under the names that they now have."""
    old, new = read_manifest(prefix), read_manifest(tree)
    old_files, new_files = {path for path, _ in old}, {path for path, _ in new}
    require_writable(prefix / folder for folder in {path.parent for path in old_files | new_files})
    foreign = sorted(path for path in new_files - old_files if os.path.lexists(prefix / path))
    if foreign:
        others = f" and {len(foreign) - 1} more files" if len(foreign) > 1 else ""
        raise Refusal(
            f"this would overwrite {prefix / foreign[0]}{others}, which it did not install; "
            "move what is in the way, or choose another --prefix. Nothing was changed"
        )

    # From here on, whatever an interrupt leaves is listed, for the next try or for removal.
    known = old | new
    _write(prefix / MANIFEST, manifest_text(known).encode(), 0o644)
    present = {(path, digest(prefix / path)) for path in old_files if (prefix / path).is_file()}
    changed = old_files - {path for path, _ in present & known}
    saved = [
        _set_aside(prefix / path) for path in sorted(changed) if os.path.lexists(prefix / path)
    ]
    for path in old_files - new_files:
        _remove(prefix, path)
    for path in (*sorted(path for path, _ in new - present), MANIFEST):
        _write(prefix / path, (tree / path).read_bytes(), (tree / path).stat().st_mode)
    return saved
