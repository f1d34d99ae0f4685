import os
import re
import uuid

import pytest
from support import tiny_encoder
from support.daemon import Daemon
from support.samples import mentions

# Settings meant for a daemon in real use, such as its key, must not reach those under test.
for variable in [variable for variable in os.environ if variable.startswith("KINDRED_")]:
    del os.environ[variable]
# Nor must the encoders that were pulled for it.
os.environ["KINDRED_ENCODER"] = "none"


@pytest.fixture(scope="session")
def daemon():
    """Shared by all tests; one that needs flags or a restart makes its own Daemon."""
    with Daemon() as running:
        yield running


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The folder of a small encoder, which is named `tiny`."""
    return tiny_encoder.make(tmp_path_factory.mktemp("encoders") / "tiny")


@pytest.fixture(scope="session")
def tiny_for_mentions(tmp_path_factory):
    """Also named `tiny`. It has the words of mentions(), which it would otherwise take for foreign."""
    words = re.findall("[a-z]{2,}", " ".join(mention["text"] for mention in mentions()).lower())
    folder = tmp_path_factory.mktemp("encoders") / "tiny"
    return tiny_encoder.make(folder, words=sorted({*tiny_encoder.WORDS, *words}))


@pytest.fixture
def name():
    """A corpus or monitor name that no other test uses."""
    return "t" + uuid.uuid4().hex[:12]
