"""Checks that file-local C++ names mean one thing in their folder, which is compiled as one unit.

The compiler refuses most clashes. It accepts an overload, which can take over a neighbour's call.
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

UNNAMED_NAMESPACE = re.compile(r"^namespace \{$(.*?)^\}  // namespace$", re.S | re.M)
# clang-format starts only declarations at namespace level in the first column.
FUNCTION = re.compile(r"^(?!using |static_assert)[\w\[][^=(\n]*?[ *&](\w+)\(", re.M)


def local_functions(source: Path) -> set[str]:
    blocks = UNNAMED_NAMESPACE.findall(source.read_text())
    return {name for block in blocks for name in FUNCTION.findall(block)}


def clashes(folder: Path) -> list[str]:
    owners: dict[str, list[Path]] = defaultdict(list)
    for source in sorted(folder.glob("*.cpp")):
        if source.name != "main.cpp" and not source.name.endswith("_test.cpp"):
            for name in local_functions(source):
                owners[name].append(source)
    for header in sorted(folder.glob("*.h")):
        for name in owners.keys() & set(FUNCTION.findall(header.read_text())):
            owners[name].append(header)
    return [
        f"{files[0]}: '{name}' is also a function of {files[1].name}; rename one"
        for name, files in sorted(owners.items())
        if len(files) > 1
    ]


def main() -> int:
    folders = sorted({Path(file).parent for file in sys.argv[1:]})
    found = [clash for folder in folders for clash in clashes(folder)]
    for clash in found:
        print(clash)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
