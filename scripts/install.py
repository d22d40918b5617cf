"""Installs the build folder into a prefix. Run through `./dev install --prefix DIR`."""

import argparse
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from installation.prefix import check_prefix, install_tree
from installation.staging import stage
from installation.toolchain import ROOT, Refusal, version_of


def install(build: Path, prefix: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch) / "tree"
        stage(build, tree)
        for path in install_tree(tree, prefix):
            print(f"A file that you had changed is now {path}")
    program = prefix / "bin" / "conformance"
    found = shutil.which("conformance")
    command = "conformance" if found and program.samefile(found) else shlex.quote(str(program))
    print(f"Installed conformance {version_of(prefix)} into {prefix}")
    print(f"  To try it:    {command} run --config default")
    print(f"  To remove it: {shlex.quote(str(prefix / 'libexec' / 'conformance' / 'uninstall'))}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev install", description=__doc__)
    parser.add_argument("--prefix", required=True, metavar="DIR")
    parser.add_argument("--build", type=Path, default=ROOT / "build", metavar="DIR")
    parser.add_argument("--check", action="store_true", help="only see that DIR is writable")
    arguments = parser.parse_args()
    if not arguments.prefix:
        parser.error("--prefix is empty")

    # The shell leaves the ~ of --prefix=~/.local alone.
    prefix = Path(arguments.prefix).expanduser().absolute()
    try:
        check_prefix(prefix)
        if not arguments.check:
            install(arguments.build, prefix)
    except (Refusal, OSError) as error:
        print(f"install: {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
