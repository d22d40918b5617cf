"""conformance-bisect over releases, and how it tells failures apart."""

import pytest

from runner.bisect.search import next_revision
from tests.support.pooling_backend import CRASHING, DECLINING, DIVISOR_FAULT, OTHER_VALUES, SOURCE

PLUS_ONE = SOURCE.replace("sum(window)", "1 + sum(window)")


@pytest.mark.parametrize(
    ("other", "followed"),
    [
        (OTHER_VALUES, DIVISOR_FAULT),
        (OTHER_VALUES, PLUS_ONE),
        (DIVISOR_FAULT, CRASHING),
        (CRASHING, DECLINING),
    ],
    ids=["diagnosis", "values", "crash", "unsupported"],
)
def test_follows_one_failure_past_another(project, other, followed):
    search = project.bisect(*project.releases([SOURCE, SOURCE, other, SOURCE, followed, followed]))
    assert search.exit_code == 0, search.output
    assert [search.answer[key] for key in ("last_good", "first_bad", "skipped")] == [
        "4",
        "5",
        ["3"],
    ]


def test_a_looser_match_takes_any_mismatch(project):
    versions = project.releases([SOURCE, OTHER_VALUES, DIVISOR_FAULT])
    assert project.bisect(*versions, "--match", "status").answer["first_bad"] == "2"


def test_a_build_that_hangs_is_skipped(project):
    versions = project.releases([SOURCE, SOURCE, DIVISOR_FAULT])
    build = '[ "$BISECT_VERSION" != 2 ] || sleep 300'
    search = project.bisect(*versions, "--build", build, "--build-timeout", 2)
    assert (search.exit_code, search.answer["candidates"]) == (1, ["2", "3"])


@pytest.mark.parametrize(
    ("sources", "arguments", "message"),
    [
        ([SOURCE, SOURCE], [], "should fail at 2, but it gives pass"),
        ([DIVISOR_FAULT] * 2, [], "should pass at 1, but it gives mismatch"),
        ([SOURCE, DIVISOR_FAULT], ["--build", "echo no such release; false"], "no such release"),
        ([SOURCE, DIVISOR_FAULT], ["--case", "overhung"], "could not be run"),
        ([SOURCE], [], "two or more"),
        ([SOURCE, DIVISOR_FAULT], ["--good", "1"], "need --repo"),
    ],
    ids=["bad passes", "good fails", "no build", "no case", "one version", "mixed modes"],
)
def test_ends_that_are_not_as_given_stop_the_search(project, sources, arguments, message):
    search = project.bisect(*project.releases(sources), *arguments)
    assert (search.exit_code, search.answer) == (2, None)
    assert message in search.output


def test_a_long_run_of_broken_builds_is_left_at_once():
    suspects = {str(i): min(i, 1000 - i) for i in range(1, 1001)}
    assert next_revision(suspects, set()) == "500"
    assert next_revision(suspects, {"500"}) in ("250", "750")
