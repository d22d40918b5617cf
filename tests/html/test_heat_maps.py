"""A failing case's tensors, with and without the run's artifacts."""

import json
import shutil

import numpy as np
import pytest

from tests.support.cases import f32, i64, node_case, noise
from tests.support.html_page import cells, facts, make_page, open_case, run_answers

NAN, INF = np.nan, np.inf
RANK_4 = np.arange(120, dtype=np.float32).reshape(2, 3, 4, 5)
LARGE = noise(3, 200, 300)


def changed(array, changes):
    array = array.copy()
    for index, value in changes.items():
        array[index] = value
    return array


def identity(expected, actual):
    return node_case("Identity", 21, [expected], [expected]), [actual]


def strings(*values):
    return np.array(values, object)


CASES = {
    "non_finite": identity(f32(NAN, NAN, INF, -INF, 1), f32(NAN, 0, INF, INF, NAN)),
    "tolerated": identity(f32(1000, 0.1), f32(1000.5, 0.2)),
    "int64": identity(i64(2**53, -(2**63)), i64(2**53 + 1, -(2**63))),
    "uint64": identity(np.array([2**64 - 1], np.uint64), np.array([2**64 - 2], np.uint64)),
    "strings": identity(strings("</script>", "", "NaN"), strings("<b>x</b>", " ", "NaN")),
    "bools": identity(np.array([True, False]), np.array([True, True])),
    "scalar": identity(np.float16(1.5), np.float16(2)),
    "complex": identity(np.array([1 + 2j], np.complex64), np.array([1 + 3j], np.complex64)),
    "shape": identity(f32([[1, 2, 3]]), f32([[1], [2], [3]])),
    "empty": identity(np.zeros((0, 3), np.float32), f32(7)),
    "sequence": identity(
        [f32(1), np.zeros(0, np.float32), f32(2, 3)], [f32(1), np.zeros(0, np.float32), f32(2, 4)]
    ),
    "length": identity([f32(1), f32(2)], [f32(1)]),
    "rank_4": identity(RANK_4, changed(RANK_4, {(0, 1, 2, 3): -1, (1, 2, 0, 0): -2})),
    "large": identity(LARGE, changed(LARGE, {(0, 0, 0): 9, (2, 150, 250): 99})),
    "many": identity(np.zeros((8, 8), np.float32), np.ones((8, 8), np.float32)),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("heat maps")
    # A second data set of "tolerated", whose files the run finds beside the first's.
    second, answer = identity(f32(5, 6), f32(5, 7))
    run_answers(folder / "other", {"tolerated": (second, answer)})
    for part in ("cases", "answers"):
        data = folder / "other" / part / "tolerated" / "test_data_set_0"
        shutil.copytree(data, folder / part / "tolerated" / "test_data_set_1")
    assert set(run_answers(folder, CASES).statuses("board").values()) == {"mismatch"}
    return folder


@pytest.fixture
def report(folder):
    return json.loads((folder / "out" / "report.json").read_text())


@pytest.fixture
def show(page, folder, report, tmp_path):
    """Opens a case of the run, or of a copy of its report that has no artifacts."""
    urls = {
        True: make_page(folder / "out", tmp_path / "whole.html"),
        False: make_page(
            shutil.copy(folder / "out" / "report.json", tmp_path), tmp_path / "copy.html"
        ),
    }
    return lambda name, artifacts=True: open_case(page, urls[artifacts], report, name)


SHOWN = {
    "non_finite": (["NaN", "-Infinity", "1"], ["0", "Infinity", "NaN"], ["Infinity"] * 3),
    "tolerated": (["0.1"], ["0.2"], ["0.1"]),
    "int64": (["9007199254740992"], ["9007199254740993"], ["1"]),
    "uint64": (["18446744073709551615"], ["18446744073709551614"], ["1"]),
    "strings": (['"</script>"', '""'], ['"<b>x</b>"', '" "'], ["≠", "≠"]),
    "bools": (["false"], ["true"], ["≠"]),
    "scalar": (["1.5"], ["2"], ["0.5"]),
    "complex": (["2"], ["3"], ["1"]),
    "sequence": (["3"], ["4"], ["1"]),
}


@pytest.mark.parametrize("artifacts", [True, False])
def test_just_the_wrong_elements_are_marked_and_their_values_are_exact(page, show, artifacts):
    for name, wanted in SHOWN.items():
        show(name, artifacts)
        kinds = page.locator('.map[aria-label^="Error"] td').evaluate_all(
            "c => c.map(td => td.classList[0])"
        )
        wrong = [i for i, kind in enumerate(kinds) if kind == "wrong"]
        maps = [cells(page, title) for title in ("Expected", "Actual", "Error")]
        assert tuple([texts[i] for i in wrong] for texts in maps) == wanted, name
        assert set(kinds) <= {"wrong", "right" if artifacts else "unknown"}, name


def test_data_sets_and_items_of_a_sequence_are_chosen(page, show):
    show("tolerated")
    assert cells(page, "Error", ".right") == ["0.5"]
    page.get_by_label("output", exact=True).select_option(index=1)
    assert (cells(page, "Expected"), cells(page, "Actual")) == (["5", "6"], ["5", "7"])
    show("sequence")
    page.get_by_label("output", exact=True).select_option(index=1)
    assert page.get_by_text("It has no elements").is_visible()


def test_wrong_forms_are_shown_side_by_side(page, show):
    show("shape")
    assert cells(page, "Expected: float[1, 3]", "tr:nth-child(2) td") == ["1", "2", "3"]
    assert cells(page, "Actual: float[3, 1]") == ["1", "2", "3"]
    show("empty")
    assert page.get_by_text("Expected: float[0, 3], which has no elements").is_visible()
    assert cells(page, "Actual") == ["7"]
    show("length")
    assert "expected a sequence of 2, got a sequence of 1" in page.inner_text(".panel")


def test_slices_follow_the_keyboard(page, show):
    def shown():
        return [float(text) for text in cells(page, "Expected")]

    show("rank_4")
    assert shown() == RANK_4[0, 1].ravel().tolist()
    assert facts(page, ".element")["Actual"] == "-1"
    page.locator(".map").first.press("ArrowDown")
    page.keyboard.press("ArrowDown")  # at the edge already
    page.keyboard.press("ArrowLeft")
    assert page.inner_text(".element h3") == "Element [0, 1, 3, 2]"
    assert facts(page, ".element")["Verdict"] == "right"
    page.get_by_role("button", name="Next wrong").press("Enter")
    assert page.inner_text(".element h3") == "Element [1, 2, 0, 0]"
    page.get_by_label("axis 1", exact=True).press("ArrowDown")
    assert shown() == RANK_4[1, 1].ravel().tolist()
    page.get_by_label("rows", exact=True).select_option("0")
    assert shown() == RANK_4[:, 1, 0].ravel().tolist()


def test_a_large_output_is_kept_around_its_worst_element(page, show):
    show("large")
    assert "only [2, 100:200, 150:300] and the listed elements" in page.inner_text(".panel .notice")
    assert (len(cells(page, "Error", ".wrong")), len(cells(page, "Error", ".unknown"))) == (1, 63)
    page.get_by_role("button", name="Next wrong").click()
    assert facts(page, ".element")["Actual"] == "99"
    assert (len(cells(page, "Error", ".wrong")), len(cells(page, "Error", ".right"))) == (1, 63)
    picture = page.locator("canvas").last
    pixels = picture.evaluate("c => [...c.getContext('2d').getImageData(149, 0, 2, 1).data]")
    assert pixels[3::4] == [0, 255]  # clear where unknown
    picture.click(position={"x": 0.5, "y": 0.5})
    assert page.inner_text(".element h3") == "Element [2, 128, 0]"
    assert "Unknown" in page.inner_text(".element")


def test_without_artifacts_unlisted_elements_are_unknown(page, show):
    show("many")
    assert len(cells(page, "Error", ".wrong")) == 64
    assert page.locator(".panel .notice").count() == 0
    show("many", artifacts=False)
    assert (len(cells(page, "Error", ".wrong")), cells(page, "Error", ".unknown")) == (
        32,
        ["?"] * 32,
    )
    assert "artifacts are not beside the report" in page.inner_text(".panel .notice")


def test_artifacts_count_only_if_they_are_the_results_own(page, folder, report, tmp_path):
    many = next(r for r in report["results"] if (r["case"], r["backend"]) == ("many", "board"))
    kept = folder / "out" / many["artifacts"]
    shutil.copytree(
        folder / "out" / "artifacts" / "board" / "cases" / "bools", tmp_path / "in" / "old"
    )
    shutil.copytree(kept, tmp_path / "outside")
    (tmp_path / "in" / "link").symlink_to(kept)
    (tmp_path / "in" / "cut").mkdir()
    (tmp_path / "in" / "cut" / "tensors.json").write_text('{"outputs": [')
    reasons = {
        "../outside": "leads out",
        str(kept): "leads out",
        "link": "leads out",
        "old": "those of another run",
        "cut": "cannot be read",
    }
    report["results"] = [
        many | {"case": f"case {i}", "artifacts": path} for i, path in enumerate(reasons)
    ]
    report["results"].append(many | {"case": "excused", "status": "inconclusive"})
    shutil.copy(kept / "tensors.json", tmp_path / "in" / "old" / "tensors-a%2Fb.json")
    report["results"].append(many | {"case": "varied", "variant": "a/b", "artifacts": "old"})
    (tmp_path / "in" / "report.json").write_text(json.dumps(report))
    url = make_page(tmp_path / "in", tmp_path / "page.html")
    for i, reason in enumerate(reasons.values()):
        open_case(page, url, report, f"case {i}")
        assert reason in page.inner_text(".panel .notice")
        assert len(cells(page, "Error", ".unknown")) == 32
    open_case(page, url, report, "varied")
    assert len(cells(page, "Error", ".wrong")) == 64
    open_case(page, url, report, "excused")
    assert (cells(page, "Error", ".wrong"), len(cells(page, "Error", ".undecided"))) == ([], 32)


def test_past_its_budget_the_page_says_what_it_lacks(page, folder, report, tmp_path):
    large = next(r for r in report["results"] if (r["case"], r["backend"]) == ("large", "board"))
    shutil.copytree(folder / "out" / large["artifacts"], tmp_path / large["artifacts"])
    report["results"] = [large | {"case": f"case {i:02}", "unexpected": i > 40} for i in range(50)]
    (tmp_path / "report.json").write_text(json.dumps(report))
    url = make_page(tmp_path, tmp_path / "page.html")
    assert (tmp_path / "page.html").stat().st_size < 17 * 2**20
    for name, is_left_out in {"case 00": False, "case 40": True, "case 49": False}.items():
        open_case(page, url, report, name)
        assert (
            "16 MiB for tensors were used up" in page.inner_text(".panel .notice")
        ) == is_left_out
