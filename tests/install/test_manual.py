"""Every relative link of the manual leads to a file, and to a heading where it names one."""

import pytest

from tests.support.manual import broken_links, links, pages
from tests.support.product import ROOT

PAGES = pages(ROOT)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    assert broken_links(page) == []


def test_a_missing_file_or_heading_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# The `gate`, 1.2\n[a](#the-gate-12) [b](#gone) [c](gone.md) `[d](code.md)`\n")
    assert broken_links(page) == [f"{page}#gone", f"{tmp_path}/gone.md#"]


def test_every_page_can_be_reached_from_the_readme():
    reached = [PAGES[0]]
    for page in reached:
        reached += {target for target, _ in links(page) if target in PAGES} - set(reached)
    assert sorted(reached) == sorted(PAGES)
