"""Makes HTML pages from wrong answers, and reads what they show."""

import json
import re

from tests.support.cases import write_values
from tests.support.product import conformance, run


def run_answers(folder, cases, *args):
    """Runs {name: (case, outputs)} on a backend that gives those outputs."""
    for name, (case, outputs) in cases.items():
        case.write(folder / "cases" / name)
        answer = folder / "answers" / name / "test_data_set_0"
        answer.mkdir(parents=True)
        write_values(answer, "output", outputs, case.model.graph.output)
    backend = {"name": "board", "type": "recorded", "dir": "./answers"}
    return run(folder, {"suites": ["./cases"], "backends": [backend]}, *args)


def write_report(path, results, **fields):
    report = {"schema_version": 1, "complete": True, "results": results} | fields
    path.write_text(json.dumps(report))
    return path


def make_page(report, out, *args):
    done = conformance("report", report, "--format", "html", "--out", out, *args)
    assert done.returncode == 0, done.stderr
    return out.as_uri()


def open_case(page, url, report, name, backend="board"):
    names = [(result["case"], result["backend"]) for result in report["results"]]
    page.goto(f"{url}#view=case&id={names.index((name, backend))}")
    page.locator("h1", has_text=re.compile(rf"^{name} (\[.*\] )?on {backend}")).wait_for()


def cells(page, title, selector="td"):
    """The texts in the heat map of that title."""
    return page.locator(f'.map[aria-label^="{title}"] table {selector}').all_text_contents()


def facts(page, selector):
    names = page.locator(f"{selector} dt").all_text_contents()
    return dict(zip(names, page.locator(f"{selector} dd").all_text_contents()))
