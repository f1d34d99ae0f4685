"""Runs the commands of a page of the manual against a test daemon."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from support.data import DATA, ROOT

SEPARATOR = "\x1e"


def blocks(page):
    """The blocks fenced as `sh`. A page fences what must not be run, such as installing, as `bash`."""
    return re.findall(r"^```sh\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


def run(page, daemon):
    """What each block printed. They share one shell, so variables carry over, and any failure fails the test:
    a command, a part of a pipe, or an HTTP error from curl. They run in a scratch folder that looks like the
    checkout, with the public data at ../shared/data."""
    script = "".join(f"{block}printf '{SEPARATOR}'\n" for block in blocks(page))
    assert script, f"{page} has no sh blocks"
    script = re.sub(r"(127\.0\.0\.1|localhost):8080", f"127.0.0.1:{daemon.port}", script)
    with tempfile.TemporaryDirectory(prefix="kindred-") as folder:
        checkout = Path(folder, "checkout")
        checkout.mkdir()
        for entry in ROOT.iterdir():
            if entry.is_dir():
                (checkout / entry.name).symlink_to(entry)
        Path(folder, "shared").symlink_to(DATA.parent)
        Path(folder, ".curlrc").write_text("fail-with-body\nshow-error\nnoproxy = 127.0.0.1\n")
        shell = subprocess.run(
            ["bash", "-euxo", "pipefail", "-c", script],
            cwd=checkout,
            env={**os.environ, "CURL_HOME": folder},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )
    assert shell.returncode == 0, f"{page} failed:\n{shell.stderr[-2000:]}\n{shell.stdout[-2000:]}"
    return shell.stdout.split(SEPARATOR)[:-1]
