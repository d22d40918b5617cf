"""The manual lists every ambiguity that the operators define, under the right verdict."""

import re

from tests.support.product import ROOT

DEFINITION = re.compile(r'Ambiguity \w+\{\s*"(\w+)",(?:\s*"[^"]*")+,\s*(true|false)\}')


def test_the_page_matches_the_source():
    source = "".join(path.read_text() for path in (ROOT / "reference" / "ops").rglob("*.*"))
    defined = DEFINITION.findall(source)
    assert len(defined) == len(re.findall(r"Ambiguity \w+\{", source))

    _, inconclusive, mismatch = (ROOT / "docs" / "ambiguities.md").read_text().split("\n## ")
    listed = [
        (name, engines_differ)
        for section, engines_differ in ((inconclusive, "true"), (mismatch, "false"))
        for first_cell in re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)
        for name in re.findall(r"`(\w+)`", first_cell)
    ]
    assert sorted(listed) == sorted(defined)
