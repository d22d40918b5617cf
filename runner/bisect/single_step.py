"""One step of a plain `git bisect run`."""

from __future__ import annotations

from pathlib import Path
from typing import Sequence

from .errors import UntestableError, UsageError
from .failures import FAILURES, SUCCESSES, Failure, Result, Verdict, describe, only_failure
from .git import GitError, git, top_level
from .options import Options
from .terminal import say
from .trial import results_of_case, run_trial

EXIT_SKIP = 125


def run_step(options: Options) -> int:
    failure = _failure_in(options.like, options) if options.like else None
    tree = top_level(Path.cwd())
    try:
        # `git bisect` leaves submodules where they were, and the dependency is often one.
        git(tree, "submodule", "update", "--init", "--recursive")
        folder = options.out / "bisect-step"
        results = run_trial(options, folder, {"BISECT_TREE": str(tree)}, tree)
        verdict, reason = failure.judge(results, folder) if failure else _judge_any_failure(results)
    except (UntestableError, GitError) as error:
        verdict, reason = Verdict.SKIP, str(error)
    say(f"{verdict.value}: {reason}")
    if verdict == Verdict.SKIP:
        return EXIT_SKIP
    return int(verdict == (Verdict.GOOD if options.find_fix else Verdict.BAD))


def _failure_in(report: Path, options: Options) -> Failure:
    file = report / "report.json" if report.is_dir() else report
    if (options.out / "bisect-step").resolve() in file.resolve().parents:
        raise UsageError(f"each step overwrites {file}; give --like a copy of it")
    failing = [r for r in results_of_case(file, options) if r["status"] in FAILURES]
    if not failing:
        raise UsageError(
            f"{options.case} does not fail in {file}; give --like a report of the fault"
        )
    example = only_failure(failing)
    is_run = example["status"] in ("mismatch", "run_error") or example.get("stage") == "run"
    return Failure(example, options.match, "pass" if is_run else "compiled")


def _judge_any_failure(results: Sequence[Result]) -> tuple[Verdict, str]:
    statuses = {result["status"] for result in results}
    if any(status in SUCCESSES for status in statuses):
        statuses.discard("unsupported")  # some variants always decline
    reason = ", ".join(sorted(set(map(describe, results))))
    if statuses.intersection(FAILURES):
        return Verdict.BAD, reason
    return Verdict.GOOD if statuses.issubset(SUCCESSES) else Verdict.SKIP, reason
