"""Runs the fuzzer that ./dev fuzz has built. See docs/development.md."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from fuzz.seeds import FUZZER, PARSER_SEEDS, ROOT, replay_suites, write_parser_seeds

WORK = ROOT / "build-fuzz"
TARGETS = [*PARSER_SEEDS, "interpreter"]
LARGEST_INPUT = 8000
SHORT_RUNS = {"interpreter": 15_000, "npy": 5_000, "value": 5_000, "image": 5_000, "rule": 5_000}
SHORT_RUNS_OF_OTHERS = 1_500


def stop_on_fault(what: str, done: subprocess.CompletedProcess[bytes]) -> None:
    if done.returncode != 0:
        tail = done.stderr.decode(errors="replace").splitlines()[-120:]
        sys.exit("\n".join([*tail, f"fuzz: {what} found a fault"]))


def write_seeds(target: str, folder: Path, *, is_short: bool) -> None:
    if target != "interpreter":
        write_parser_seeds(target, folder, LARGEST_INPUT)
        return
    done = replay_suites(folder, *((7, 2_000) if is_short else (1, 6_000)))
    if done.returncode != 0:
        shutil.rmtree(folder, ignore_errors=True)
    stop_on_fault("replaying the suites", done)
    print(done.stdout.decode(), end="", flush=True)


def command_for(target: str) -> list[str]:
    return [
        str(FUZZER),
        f"--target={target}",
        f"-max_len={LARGEST_INPUT}",
        "-malloc_limit_mb=128",
        "-timeout=60",
        "-print_funcs=0",
        *(["-mutate_depth=2", "-use_counters=0"] if target == "interpreter" else []),
        f"-artifact_prefix={WORK}/faults/{target}-",
    ]


def run_short() -> None:
    shutil.rmtree(WORK / "short", ignore_errors=True)
    for target in TARGETS:
        folder = WORK / "short" / target
        write_seeds(target, folder, is_short=True)
        # A folder would be read in the file system's order.
        listing = folder.with_suffix(".txt")
        listing.write_text(",".join(sorted(path.name for path in folder.iterdir())))
        runs = len(list(folder.iterdir())) + SHORT_RUNS.get(target, SHORT_RUNS_OF_OTHERS)
        options = [f"-seed_inputs=@{listing}", "-seed=1", f"-runs={runs}"]
        # Compared strings, such as the name of a temporary folder, would steer the mutations.
        options += ["-use_cmp=0", "-use_memmem=0"]
        done = subprocess.run(
            command_for(target) + options, cwd=folder, capture_output=True, check=False
        )
        stop_on_fault(target, done)
        covered = re.findall(rb"DONE +cov: (\d+)", done.stderr)[-1].decode()
        print(f"{target}: {runs} inputs, {covered} edges covered, no fault", flush=True)


def run_long(target: str, arguments: list[str]) -> int:
    if all(argument.startswith("-") for argument in arguments):
        corpus, seeds = WORK / "corpus" / target, WORK / "seeds" / target
        corpus.mkdir(parents=True, exist_ok=True)
        if not seeds.exists():
            write_seeds(target, seeds, is_short=False)
        arguments = [*arguments, str(corpus), str(seeds)]
    return subprocess.run(command_for(target) + arguments, check=False).returncode


def main(arguments: list[str]) -> int:
    (WORK / "faults").mkdir(exist_ok=True)
    # Protobuf's library resizes containers without telling ASan.
    asan = "detect_container_overflow=0"
    # Both would slow down every run, and most of all those that throw.
    asan += ":detect_stack_use_after_return=0:malloc_context_size=2"
    os.environ.setdefault("ASAN_OPTIONS", asan)
    os.environ.setdefault("UBSAN_OPTIONS", "halt_on_error=1:print_stacktrace=1")
    if not arguments:
        run_short()
        return 0
    if arguments[0] not in TARGETS:
        sys.exit(f"fuzz: unknown target '{arguments[0]}'. Known: {' '.join(TARGETS)}")
    return run_long(arguments[0], arguments[1:])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
