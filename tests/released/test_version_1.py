"""Files that release 0.1.0 wrote or accepted, at version 1 of each format, still open whole."""

import json
from pathlib import Path

import pytest

from tests.support.product import conformance, run_config, validate_report

FILES = Path(__file__).parent / "version_1"


def test_the_config_its_expectations_and_its_cases_still_hold(tmp_path):
    done = run_config(FILES / "config.json", tmp_path)
    assert (done.exit_code, done.statuses("ort")) == (
        0,
        {"negate": "pass", "only_padding": "inconclusive"},
    )
    gate = ("gate", "--baseline", FILES / "report.json", "--candidate", tmp_path)
    assert conformance(*gate, "--out", tmp_path / "gate").returncode == 0


def test_the_report_fits_the_schema_and_is_shown():
    validate_report(json.loads((FILES / "report.json").read_text()))
    assert "the spec allows this answer too" in conformance("show", FILES, "only_padding").stdout
    markdown = conformance("report", FILES, "--format", "markdown").stdout
    assert "2 of 3 results judged, 1 not (1 inconclusive)" in markdown


@pytest.mark.parametrize("name", ["report.json", "gate.json"])
def test_it_becomes_a_page(name):
    done = conformance("report", FILES / name, "--format", "html")
    assert (done.returncode, "</html>" in done.stdout) == (0, True)
