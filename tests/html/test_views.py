"""Findings, the matrix, search, the gate, and text that looks like markup."""

import json

import pytest

from tests.support.html_page import make_page, write_report
from tests.support.product import conformance

MARKUP = '</script><!--<script><img src=x onerror="throw 1">&amp;\u2028\\u003c'
DIVISOR = [{"id": "divisor_counts_overhang", "text": "The divisor is too large."}]


def result(case, backend, status, op, **fields):
    return {
        "suite": "s",
        "case": case,
        "backend": backend,
        "status": status,
        "operators": [op],
    } | fields


RESULTS = [
    result("pool_a", "fast", "mismatch", "AveragePool", diagnoses=DIVISOR, size=9),
    result("pool_a", "slow", "pass", "AveragePool"),
    result(
        "pool_b", "fast", "mismatch", "AveragePool", diagnoses=DIVISOR, size=4, unexpected=False
    ),
    result("conv", "fast", "pass", "Conv", variant="direct"),
    result("conv", "fast", "crash", "Conv", variant="winograd", message="Segmentation fault"),
    result("conv", "slow", "unsupported", "Conv", message="no groups"),
]


def listed(page):
    return page.locator("tbody .name").all_text_contents()


def go(page, tab):
    page.get_by_role("link", name=tab, exact=True).click()
    page.locator("nav [aria-current]", has_text=tab).wait_for()


def test_from_findings_and_the_matrix_to_results(page, tmp_path):
    page.goto(make_page(write_report(tmp_path / "r.json", RESULTS), tmp_path / "page.html"))
    assert page.inner_text("header .badge") == "2 of 6 results unexpected"
    assert page.locator(".finding .cause").all_text_contents() == [
        "divisor_counts_overhang",
        "Segmentation fault",
    ]
    assert page.locator(".finding .name").all_text_contents() == ["pool_b", "conv [winograd]"]
    page.locator(".finding > a").first.press("Enter")
    page.wait_for_selector("tbody")
    assert listed(page) == ["pool_a", "pool_b"]

    go(page, "Matrix")
    pool, conv = page.locator("tbody tr").all()[1:]
    texts = pool.locator(".passes, .badge").all_text_contents()
    assert texts == ["0 of 2 pass", "1 unexpected", "1 known failure", "1 of 1 pass"]
    conv.get_by_role("link").first.click()
    page.get_by_role("link", name="conv [winograd]").click()
    page.get_by_role("heading", name="conv [winograd] on fast").wait_for()
    assert page.locator("dd .name").all_text_contents() == ["fast [direct]", "slow"]
    page.go_back()
    page.wait_for_selector("tbody")
    assert listed(page) == ["conv [winograd]", "conv [direct]"]

    page.get_by_role("button", name="Clear").press("Enter")
    page.keyboard.press("/")
    page.keyboard.type("GROUPS slow")
    assert listed(page) == ["conv"]
    page.get_by_role("searchbox").fill("")
    page.get_by_label("status").select_option("any failure")
    assert listed(page) == ["pool_a", "conv [winograd]", "pool_b"]
    page.get_by_label("Unexpected only").check()
    page.reload()
    assert listed(page) == ["pool_a", "conv [winograd]"]


def test_a_run_without_a_verdict_says_so(page, tmp_path):
    shard = {"shard": {"index": 2, "count": 3}}
    report = write_report(tmp_path / "r.json", RESULTS[1:2], complete=False, invocation=shard)
    page.goto(make_page(report, tmp_path / "page.html"))
    assert page.inner_text("header .badge") == "No verdict"
    incomplete, part = page.locator(".notice").all_text_contents()
    assert "incomplete" in incomplete and "shard 2 of 3" in part
    page.goto(make_page(write_report(report, []), tmp_path / "empty.html"))
    assert page.inner_text("header .badge") == "No verdict"


def test_light_and_dark(page, tmp_path):
    page.goto(make_page(write_report(tmp_path / "r.json", RESULTS), tmp_path / "page.html"))
    red = "Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])"
    assert page.evaluate(red) > 200
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(red) < 50


@pytest.fixture
def gated(tmp_path):
    """A folder with the reports old.json and new.json, and their gate's in gate/."""
    before = [
        RESULTS[0] | {"status": "pass", "diagnoses": []},
        RESULTS[1] | {"status": "crash"},
        *RESULTS[2:],
    ]
    old = write_report(tmp_path / "old.json", before, environment={"driver": "550"})
    new = write_report(tmp_path / "new.json", RESULTS[:-1], environment={"driver": "580"})
    done = conformance("gate", "--baseline", old, "--candidate", new, "--out", tmp_path / "gate")
    assert done.returncode == 1, done.stderr
    return tmp_path


def test_a_gate_from_its_file_or_from_two_reports(page, gated):
    for source, *options in (
        [gated / "gate"],
        [gated / "new.json", "--baseline", gated / "old.json"],
    ):
        page.goto(make_page(source, gated / f"{source.stem}.html", *options))
        assert page.inner_text("header .badge") == "Gate failed"
        for title, case in {"Regressions": "pool_a", "Fixes": "pool_a", "Missing": "conv"}.items():
            section = page.get_by_role("region", name=title, exact=True)
            assert section.locator(".name").all_text_contents() == [case]
            assert ("blocks" in section.inner_text()) == (title != "Fixes")
        assert "550\t580" in page.get_by_role("region", name="What differs").inner_text()
    page.get_by_role("link", name="pool_a").first.click()
    page.get_by_role("heading", name="pool_a on fast").wait_for()
    page.goto(make_page(gated / "new.json", gated / "same.html", "--baseline", gated / "new.json"))
    assert page.inner_text("header .badge") == "Gate passed"


def test_the_command_refuses_what_it_cannot_show(gated):
    new, old = gated / "new.json", gated / "old.json"
    assert (
        conformance("report", new, "--baseline", old).stdout
        == (gated / "gate" / "gate.md").read_text()
    )
    (gated / "other.json").write_text("[]")
    refusals = {
        "only --format html": [gated / "gate" / "gate.json"],
        "is not a report": [gated / "other.json", "--format", "html"],
        "would overwrite": [new, "--format", "html", "--out", new],
        "need --baseline": [new, "--strict"],
        "incomplete": [new, "--baseline", write_report(old, RESULTS, complete=False)],
    }
    for message, arguments in refusals.items():
        done = conformance("report", *arguments)
        assert (done.returncode, done.stdout) == (2, "") and message in done.stderr
    assert json.loads(new.read_text())["results"] == RESULTS[:-1]


def test_names_and_messages_stay_text(page, tmp_path):
    texts = ("variant", "message", "stage", "expectation", "stderr_tail", "artifacts", "repro")
    element = {"index": [], "expected": MARKUP, "actual": "", "flags": [MARKUP]}
    output = {
        "name": MARKUP,
        "dtype": "string",
        "shape": [],
        "mismatch_count": 1,
        "elements": [element],
    }
    failure = result(
        MARKUP, MARKUP, "mismatch", MARKUP, suite=MARKUP, **dict.fromkeys(texts, MARKUP)
    ) | {
        "flags": [MARKUP],
        "details": {MARKUP: MARKUP, "__proto__": "x"},
        "diagnoses": [{"id": MARKUP, "text": MARKUP}],
        "outputs": [output],
    }
    fields = {"warnings": [MARKUP], "backends": [{"name": MARKUP, "version": MARKUP}]}
    new = write_report(tmp_path / "new.json", [failure], **fields)
    old = write_report(tmp_path / "old.json", [failure | {"status": "pass"}], **fields)
    url = make_page(new, tmp_path / "page.html", "--baseline", old)
    for view in ("gate", "findings", "matrix", "results", "run", "case&id=0"):
        page.goto(f"{url}#view={view}")
        page.reload()
        assert MARKUP in page.text_content(".view"), view
        assert page.locator("img, script:not([type])").count() == 1, view
    policy = page.get_attribute("meta[http-equiv=Content-Security-Policy]", "content")
    assert policy.startswith("default-src 'none'; script-src 'sha256-")


def test_the_document_stays_small_with_50000_results(page, tmp_path):
    results = [
        result(f"case_{i}", "b", "crash" if i % 10 == 0 else "pass", f"Op{i % 997}")
        for i in range(50_000)
    ]
    page.goto(make_page(write_report(tmp_path / "r.json", results), tmp_path / "page.html"))
    for tab in ("Findings", "Matrix", "Results"):
        go(page, tab)
        assert 100 < page.locator("*").count() < 4000
    page.get_by_role("button", name="Next").click()
    assert page.inner_text(".pager [role=status]") == "101 to 200 of 50,000"
    page.locator("tbody a").first.click()
    page.wait_for_selector("h1")
    page.go_back()
    assert page.inner_text(".pager [role=status]") == "101 to 200 of 50,000"
    page.get_by_role("searchbox").fill("case_49999")
    assert listed(page) == ["case_49999"]


def test_a_whole_model_goes_by_its_name_and_shows_its_noise(page, tmp_path):
    output = {"name": "y", "shape": [2], "dtype": "float", "noise_ratio": 21.5, "snr_db": 60}
    model = result("encoder", "fast", "mismatch", "", outputs=[output]) | {
        "operators": ["Add", "Erf", "MatMul", "Mul", "Softmax"]
    }
    report = write_report(
        tmp_path / "r.json", [model, model | {"backend": "slow", "status": "pass"}]
    )
    url = make_page(report, tmp_path / "page.html")
    page.goto(url)
    assert "encoder on fast" in page.inner_text(".finding h2")
    go(page, "Matrix")
    assert page.locator("tbody tr > :first-child").all_text_contents() == ["All", "encoder"]
    for position, backend in enumerate(["fast", "slow"]):
        page.goto(f"{url}#view=case&id={position}")
        page.locator("h1", has_text=backend).wait_for()
        assert page.get_by_text("noise ratio 21.5, SNR 60 dB").count() == 1
