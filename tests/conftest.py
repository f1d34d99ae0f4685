import uuid

import pytest
from support.daemon import Daemon


@pytest.fixture(scope="session")
def daemon():
    """Shared by all tests; one that needs flags or a restart makes its own Daemon."""
    with Daemon() as running:
        yield running


@pytest.fixture
def name():
    """A corpus or monitor name that no other test uses."""
    return "t" + uuid.uuid4().hex[:12]
