"""What this process has really loaded."""

from pathlib import Path


def loaded_libraries(*prefixes: str) -> list[str]:
    """The shared libraries whose file names start with one of `prefixes`, or else all."""
    lines = Path("/proc/self/maps").read_text(errors="replace").splitlines()
    paths = {line[line.index("/") :] for line in lines if ".so" in line and "/" in line}
    return sorted(
        path
        for path in paths
        if path.rpartition("/")[2].startswith(prefixes or "") and not path.endswith("(deleted)")
    )
