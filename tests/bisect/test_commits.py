"""conformance-bisect over git history."""

import shlex
import shutil

import pytest

from tests.support.bisecting import Repo, build_command
from tests.support.pooling_backend import CRASHING, DIVISOR_FAULT, NOT_BUILDING, SOURCE


def test_finds_the_divisor_fault_among_30_commits_of_which_some_do_not_build(project):
    sources = [SOURCE] * 19 + [DIVISOR_FAULT] * 11
    broken = [7, 13, 14, 15, 21, 22]
    commits = project.repo.history(
        NOT_BUILDING if i in broken else s for i, s in enumerate(sources)
    )
    (project.repo.path / "pool.py").write_text("work in progress")
    before = project.repo.state()

    search = project.bisect_commits("HEAD~29", "main")

    assert search.exit_code == 0, search.output
    assert (search.answer["last_good"], search.answer["first_bad"]) == (commits[18], commits[19])
    assert set() < set(search.answer["skipped"]) <= {commits[i] for i in broken}
    assert len(search.answer["steps"]) <= 12
    assert f"First bad commit: {commits[19][:7]}" in search.output
    assert "divisor_counts_overhang" in search.output
    assert "+y = [sum(window) / KERNEL" in (project.out / "bisect.diff").read_text()
    assert project.repo.state() == before
    assert (project.repo.path / "pool.py").read_text() == "work in progress"


def test_gives_the_range_that_skips_hide(project):
    commits = project.repo.history([SOURCE, SOURCE, NOT_BUILDING, CRASHING, *[DIVISOR_FAULT] * 2])
    search = project.bisect_commits(commits[0], commits[-1])
    assert search.exit_code == 1, search.output
    assert search.answer["last_good"] == commits[1]
    assert (search.answer["exact"], search.answer["candidates"]) == (False, commits[2:5])
    assert set(search.answer["skipped"]) == set(commits[2:4])
    assert "fails in another way: crash" in search.output


def test_finds_the_fix(project):
    commits = project.repo.history([DIVISOR_FAULT] * 3 + [SOURCE] * 2)
    assert "--find-fix" in project.bisect_commits(commits[-1], commits[0]).output
    search = project.bisect_commits(commits[-1], commits[0], "--find-fix")
    assert (search.answer["last_bad"], search.answer["first_good"]) == (commits[2], commits[3])


@pytest.mark.parametrize("first_parent", [False, True])
def test_enters_merged_branches_unless_told_not_to(project, first_parent):
    repo = project.repo
    start = repo.commit(SOURCE)
    repo.git("checkout", "-b", "side")
    side = repo.history([SOURCE, DIVISOR_FAULT, DIVISOR_FAULT])
    repo.git("checkout", "main")
    repo.history([SOURCE] * 2)
    repo.git("merge", "side", "-m", "Merge")
    merge = repo.git("rev-parse", "HEAD")
    search = project.bisect_commits(start, repo.commit(), *["--first-parent"] * first_parent)
    assert search.answer["first_bad"] == (merge if first_parent else side[1]), search.output


def test_a_fix_on_a_release_branch_does_not_get_the_next_commit_blamed(project):
    repo = project.repo
    fork = repo.commit(DIVISOR_FAULT)
    bad = repo.history([DIVISOR_FAULT] * 2)[-1]
    repo.git("checkout", "-b", "release", fork)
    search = project.bisect_commits(repo.commit(SOURCE), bad)
    assert (search.exit_code, search.answer) == (2, None)
    assert f"already bad at {fork[:7]}" in search.output


@pytest.fixture
def bumps(project):
    """The project pins a dependency, and its third commit bumps it past a fault."""
    dependency = Repo(project.folder / "dependency")
    inner = dependency.history([SOURCE] * 4 + [DIVISOR_FAULT] * 2)
    project.repo.git("submodule", "add", "../dependency", "third party/pool")
    outer = []
    for pin in (0, 1, 5, 5):
        project.repo.git("-C", "third party/pool", "checkout", inner[pin])
        outer.append(project.repo.commit())
    return outer, inner, build_command("third party/pool/pool.py")


def test_follows_a_submodule_and_searches_inside_it_without_its_remote(project, bumps):
    outer, inner, build = bumps
    shutil.rmtree(project.folder / "dependency")
    before = project.repo.state()

    search = project.bisect_commits(outer[0], outer[-1], build=build)
    assert search.answer["first_bad"] == outer[2], search.output
    assert "--submodule 'third party/pool'" in search.output

    search = project.bisect_commits(*outer[1:3], "--submodule", "third party/pool/", build=build)
    assert search.answer["first_bad"] == inner[4], search.output

    search = project.bisect_commits(inner[0], inner[5], repo=project.repo.path / "third party/pool")
    assert search.answer["first_bad"] == inner[4], search.output
    assert project.repo.state() == before


def test_fetches_a_submodule_that_the_user_never_checked_out(project, bumps):
    outer, _, build = bumps
    clone = project.folder / "elsewhere" / "clone"
    project.repo.git("clone", project.repo.path, clone)
    config = (clone / ".git" / "config").read_text()
    search = project.bisect_commits(outer[0], outer[-1], build=build, repo=clone)
    assert search.answer["first_bad"] == outer[2], search.output
    assert (clone / ".git" / "config").read_text() == config
    assert not any((clone / "third party/pool").iterdir())


def test_follows_nested_submodules_and_one_that_moves(project, bumps):
    outer, _, _ = bumps
    top = Repo(project.folder / "top")
    top.git("submodule", "add", "../repo", "old")
    commits = []
    for path, pin in (("old", 0), ("old", 1), ("new", 1), ("new", 2), ("new", 3)):
        if not (top.path / path).exists():
            top.git("mv", "old", "new")
        top.git("-C", path, "checkout", outer[pin])
        commits.append(top.commit())
    build = f"cp */third*/pool/pool.py pool.py && {build_command()}"
    search = project.bisect_commits(commits[0], commits[-1], build=build, repo=top.path)
    assert (search.answer["first_bad"], search.answer["skipped"]) == (commits[3], []), search.output


def test_serves_git_bisect_run_and_keeps_submodules_in_step(project, bumps):
    outer, _, build = bumps
    project.repo.git("bisect", "start", outer[-1], outer[0])
    project.repo.git("bisect", "run", *project.command("--step", "--build", build))
    assert project.repo.git("rev-parse", "refs/bisect/bad") == outer[2]


def test_a_step_exits_as_git_bisect_expects(project):
    def step(source, *arguments):
        project.repo.commit(source)
        build = ["--step", "--build", build_command()]
        return project.bisect(*build, *arguments, cwd=project.repo.path).exit_code

    assert step(DIVISOR_FAULT) == 1
    like = shutil.copy(project.out / "bisect-step" / "report.json", project.folder)
    assert step(DIVISOR_FAULT, "--like", like) == 1
    assert step(CRASHING, "--like", like) == 125
    assert step(CRASHING) == 1
    assert step(NOT_BUILDING) == 125
    assert step(SOURCE, "--like", like) == 0
    assert step(SOURCE, "--find-fix") == 1
    assert step(SOURCE, "--no-such-option") == 128


def test_never_takes_over_a_folder_that_is_not_its_worktree(project):
    commits = project.repo.history([SOURCE, DIVISOR_FAULT])
    project.out = project.repo.path / "out"
    (project.out / "bisect-tree").mkdir(parents=True)
    (project.out / "bisect-tree" / "notes").write_text("mine")
    before = project.repo.state()
    search = project.bisect_commits(*commits)
    assert (search.exit_code, project.repo.state()) == (2, before)
    assert "is not a worktree" in search.output
    assert (project.out / "bisect-tree" / "notes").exists()


def test_resumes_after_an_interrupt_and_does_not_count_the_cut_build_as_broken(project):
    commits = project.repo.history([SOURCE] * 5 + [DIVISOR_FAULT] * 3)
    log = project.folder / "builds"
    quoted = shlex.quote(str(log))
    interrupt = f"[ $(wc -l <{quoted}) != 4 ] || {{ kill -TERM $PPID; sleep 300; }}"
    build = f"git rev-parse HEAD >>{quoted}; {interrupt}; {build_command()}"

    search = project.bisect_commits(commits[0], commits[-1], build=build)
    assert (search.exit_code, search.answer["complete"]) == (130, False), search.output
    search = project.bisect_commits(commits[0], commits[-1], build=build)
    assert (search.answer["first_bad"], search.answer["skipped"]) == (commits[5], [])
    built = log.read_text().split()
    assert built[3] == built[4] and len(set(built)) == len(built) - 1
