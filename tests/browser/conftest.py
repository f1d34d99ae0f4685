import pytest
from playwright.sync_api import expect
from support import chromium, replay, samples

# Only a failing test waits this long.
PATIENCE_MS = 30000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def browser():
    with chromium.launch() as running:
        yield running


@pytest.fixture
def page(browser, daemon):
    """Fails its test on any console error but those that hold one of `page.tolerated`."""
    context = browser.new_context(base_url=daemon.url, reduced_motion="reduce", **chromium.LAPTOP)
    page, errors = context.new_page(), []
    page.set_default_timeout(PATIENCE_MS)
    page.tolerated = []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(error.stack))
    yield page
    context.close()
    assert [error for error in errors if not any(part in error for part in page.tolerated)] == []


@pytest.fixture
def monitor(daemon, name):
    path = replay.start(daemon, name, model={"k": 3})
    replay.feed(daemon, path, samples.themed())
    return path
