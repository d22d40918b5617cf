from __future__ import annotations

import contextlib
import fcntl
import sys
import traceback

from .answer import make_answer, print_answer
from .errors import UsageError
from .git import forget_repository_variables
from .history import open_history
from .journal import Journal
from .options import Options, parse_options
from .processes import interrupt_on_termination
from .search import Search
from .single_step import run_step
from .terminal import say

EXIT_RANGE = 1
EXIT_USAGE = 2
EXIT_ABORT_GIT_BISECT = 128  # it would take any lower code for a verdict
EXIT_INTERRUPTED = 130


def run_search(options: Options) -> int:
    history = open_history(options)
    journal = Journal(options, (history.old_end, history.new_end))
    if journal.steps:
        say(f"Resuming from {journal.path}; --restart starts afresh.")
    journal.save()
    # After an interrupt the worktree stays, so that its build is not lost.
    try:
        finding = Search(options, history, journal).run()
        answer = make_answer(finding, history, options)
        journal.save(answer)
        print_answer(finding, answer, history, options)
    except UsageError:
        history.close()
        raise
    history.close()
    say(f"Wrote {journal.path}")
    return 0 if answer["exact"] else EXIT_RANGE


def run(options: Options) -> int:
    options.out.mkdir(parents=True, exist_ok=True)
    with (options.out / ".bisect.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(f"another search is using {options.out}; use another --out") from None
        return run_step(options) if options.step else run_search(options)


def main() -> None:
    interrupt_on_termination()
    forget_repository_variables()
    is_step = "--step" in sys.argv
    code = EXIT_ABORT_GIT_BISECT if is_step else EXIT_USAGE
    try:
        code = run(parse_options(sys.argv[1:]))
    except (UsageError, OSError) as error:
        say(f"conformance-bisect: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        say("\nInterrupted." + ("" if is_step else " The same command resumes."), file=sys.stderr)
        code = EXIT_INTERRUPTED
    except Exception:
        traceback.print_exc()  # Python's own exit code, 1, would pass for a verdict
    # What could not be printed was reported above. Python would try again, and exit with 120.
    with contextlib.suppress(OSError):
        sys.stdout.close()
    sys.exit(code)
