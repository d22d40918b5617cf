"""Turns the build folder into a relocatable archive. Run through `./dev package`."""

import argparse
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TOOLCHAIN = Path(sys.prefix)
INSTALLED_FOLDERS = ("bin", "lib", "libexec", "share")
LARGEST_ARCHIVE = 50 << 20

# These belong to the machine that runs the package: glibc, and NVIDIA's driver and libraries.
HOSTS_OWN = re.compile(
    r"(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|util|resolv|cuda|cudart|cudnn.*|cublas.*|nv.*))\.so"
)


def output_of(*command: str | Path) -> str:
    # The build's own choice of libraries counts, not the caller's.
    environment = {k: v for k, v in os.environ.items() if not k.startswith("LD_")}
    return subprocess.run(
        command, check=True, stdout=subprocess.PIPE, text=True, env=environment
    ).stdout


def elf_files(folder: Path) -> list[Path]:
    def is_elf(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(4) == b"\x7fELF"

    return sorted(path for path in folder.rglob("*") if path.is_file() and is_elf(path))


def needed_libraries(binary: Path) -> dict[str, Path]:
    """The libraries to bundle, by the names that they are loaded under."""
    found = re.findall(r"^\s*(\S+) => (.*?)(?: \(0x\w+\))?$", output_of("ldd", binary), re.M)
    libraries = {name: Path(path) for name, path in found if not HOSTS_OWN.match(Path(name).name)}
    for name, path in libraries.items():
        if not path.is_file():
            sys.exit(f"package: {binary} needs {name}, which was not found")
    return libraries


def forget_toolchain(library: Path) -> None:
    """Conda writes its prefix into libraries. Without it, OpenCL's loader looks in /etc."""
    prefix = os.fsencode(TOOLCHAIN)
    library.write_bytes(
        re.sub(
            re.escape(prefix) + rb"[^\0]*",
            lambda text: text[0].replace(prefix, b"").ljust(len(text[0]), b"\0"),
            library.read_bytes(),
        )
    )


def relocate(binary: Path, libraries: Path) -> None:
    binary.chmod(0o755)
    output_of(f"{platform.machine()}-conda-linux-gnu-strip", "--strip-unneeded", binary)
    forget_toolchain(binary)
    # This sets RUNPATH, so LD_LIBRARY_PATH can still choose a library under test.
    relative = os.path.relpath(libraries, binary.parent)
    output_of("patchelf", "--set-rpath", f"$ORIGIN/{relative}", binary)


def stage(build: Path, package: Path) -> None:
    libraries: dict[str, Path] = {}
    for folder in INSTALLED_FOLDERS:
        # Links are followed: the build folder borrows the configs and ONNX Runtime.
        shutil.copytree(
            build / folder, package / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
        for binary in elf_files(package / folder):
            libraries |= needed_libraries((build / binary.relative_to(package)).resolve())
    for name, path in libraries.items():
        shutil.copy(path, package / "lib" / name)
    for binary in elf_files(package):
        relocate(binary, package / "lib")
    shutil.copy(ROOT / "scripts" / "conformance-gpu", package / "bin")
    shutil.copytree(ROOT / "docs", package / "share" / "doc" / "conformance")


def without_owner(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    entry.mtime = int(entry.mtime)
    return entry


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--out", type=Path, default=ROOT / "dist")
    arguments = parser.parse_args()

    version = output_of(arguments.build / "bin" / "conformance", "--version").split()[-1]
    name = f"conformance-{version}-linux-{platform.machine()}"
    archive = arguments.out / f"{name}.tar.gz"
    arguments.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=arguments.out) as scratch:
        stage(arguments.build, Path(scratch) / name)
        draft = Path(scratch) / archive.name
        with tarfile.open(draft, "w:gz", compresslevel=6) as tar:
            tar.add(Path(scratch) / name, name, filter=without_owner)
        size = draft.stat().st_size
        if size >= LARGEST_ARCHIVE:
            sys.exit(f"package: the archive takes {size / 2**20:.1f} MiB, and must stay under 50")
        draft.replace(archive)
    print(f"{archive} ({size / 2**20:.1f} MiB)")


if __name__ == "__main__":
    main()
