"""A headless Chromium that fails a test on a script error, a dialog or a network request."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@contextmanager
def opened(browser, path, **options):
    page = browser.new_page(**options)
    trouble = []
    page.on("pageerror", trouble.append)
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda it: it.url.startswith("file:") or trouble.append(it.url))
    page.goto(path.as_uri())
    yield page
    page.close()
    assert trouble == []
