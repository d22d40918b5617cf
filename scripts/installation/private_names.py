"""Renames our protobuf, ONNX and RE2, so that a program can link other versions beside them.

Their releases use the same C++ symbols for classes of different layouts. Under those names, the
linker would give one side the other's code.
"""

import re
import tempfile
from pathlib import Path

from .toolchain import binutil, patchelf

LIBRARIES = re.compile(r"lib(protobuf|onnx|onnx_proto|re2)\.so")
# Their namespaces as they are mangled, and the tables that protoc generates.
SYMBOLS = re.compile(r"(?<!\d)(6google8protobuf|4onnx|3re2)|N2pb|NK2pb|_2eproto")


def private_name(library: str) -> str:
    return library.replace("lib", "libconformance_", 1) if LIBRARIES.match(library) else library


def _write_renamings(path: Path, listing: str) -> None:
    names = sorted(set(filter(SYMBOLS.search, listing.split())))
    # Demanglers take what follows a dot for the name of a clone, so backtraces stay readable.
    path.write_text("".join(f"{name} {name}.conformance\n" for name in names))


def rename_in_object(path: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        renamings = Path(scratch) / "renamings"
        # With the local symbols, some of which name a group of inline functions.
        _write_renamings(renamings, binutil("nm", "--just-symbols", path))
        binutil("objcopy", f"--redefine-syms={renamings}", path)


def rename_in_binary(path: Path) -> None:
    needed = list(filter(LIBRARIES.match, patchelf("--print-needed", path).split()))
    is_renamed = path.name.startswith("libconformance_")
    if not needed and not is_renamed:
        return
    with tempfile.TemporaryDirectory() as scratch:
        renamings = Path(scratch) / "renamings"
        _write_renamings(renamings, binutil("nm", "--dynamic", "--just-symbols", path))
        patchelf("--rename-dynamic-symbols", renamings, path)
    for library in needed:
        patchelf("--replace-needed", library, private_name(library), path)
    if is_renamed:
        patchelf("--set-soname", path.name, path)
