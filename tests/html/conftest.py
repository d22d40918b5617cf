"""Opens pages in the system's Chromium, with the network off."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.product import ROOT


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        reason = "chromium is not on PATH; install Debian's package of that name"
        (pytest.fail if os.environ.get("CONFORMANCE_REQUIRE_BROWSER") else pytest.skip)(reason)
    folder = subprocess.check_output([ROOT / "scripts" / "web_tools.sh", "playwright"], text=True)
    sys.path.append(folder.strip())
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_context(offline=True)


@pytest.fixture
def page(browser):
    """A tab that must log nothing, throw nothing and ask for nothing but the page itself."""
    tab = browser.new_page()
    trouble = []
    tab.on("console", lambda message: trouble.append(message.text))
    tab.on("pageerror", lambda error: trouble.append(error))
    tab.on("request", lambda request: request.is_navigation_request() or trouble.append(request))
    yield tab
    assert tab.get_by_text("data is damaged").count() == 0
    tab.close()
    assert trouble == []
