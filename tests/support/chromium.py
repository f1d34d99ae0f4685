"""The system's Chromium, driven by Playwright. No browser is downloaded."""

import contextlib
import shutil
import unittest

from playwright.sync_api import sync_playwright

PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
LAPTOP = {"viewport": {"width": 1440, "height": 900}, "locale": "en-US", "timezone_id": "UTC"}


@contextlib.contextmanager
def launch():
    """Skips the calling test or benchmark where there is none."""
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if not program:
        raise unittest.SkipTest("neither Chromium nor Chrome is installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--no-proxy-server"])
        yield browser
        browser.close()
