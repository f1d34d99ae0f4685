"""Runs the commands of a page of the manual against a test daemon."""

import math
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from support.daemon import BINARY
from support.data import DATA, ROOT

SEPARATOR = "\x1e"
COMMANDS_AND_OUTPUT = re.compile(r"^```sh\n.*?^```\n(?:\n```text\n(.*?)^```\n)?", re.MULTILINE | re.DOTALL)
# Not a part of a name, date or time.
FIGURE = re.compile(r"(?<![\w.-])(?<!\d:)(-?\d+(?:\.\d+)?)(?![\w:-])")
# Processors round differently, and an iterative fit then stops at a slightly different place.
FIGURE_TOLERANCE = 0.02


def blocks(page, language="sh"):
    """The blocks fenced as that. A page fences what must not be run, such as installing, as `bash`."""
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


def aimed_at(daemon, script):
    return re.sub(r"(127\.0\.0\.1|localhost):8080", f"127.0.0.1:{daemon.port}", script) if daemon else script


def environment(**more):
    """With `kindred` and the tests' Python on the path, and tables of one width in any terminal."""
    path = os.pathsep.join([str(BINARY.parent), str(Path(sys.executable).parent), os.environ["PATH"]])
    return {**os.environ, "PATH": path, "no_proxy": "127.0.0.1", "COLUMNS": "120", **more}


def run_python(page, daemon=None, runner=()):
    """What the blocks fenced as `python` printed, as one file. `runner` goes between Python and its name."""
    with tempfile.TemporaryDirectory(prefix="kindred-") as folder:
        Path(folder, "test_page.py").write_text(aimed_at(daemon, "\n\n".join(blocks(page, "python"))))
        command = [sys.executable, *runner, "test_page.py"]
        done = subprocess.run(
            command, cwd=folder, env=environment(), capture_output=True, text=True, timeout=600, check=False
        )
    assert done.returncode == 0, f"{page} failed:\n{done.stderr[-2000:]}\n{done.stdout[-2000:]}"
    return done.stdout


def run(page, daemon=None):
    """What each block printed. They share one shell, so variables carry over, and any failure fails the test:
    a command, a part of a pipe, or an HTTP error from curl. They run in a scratch folder that looks like the
    checkout, with the public data at ../shared/data."""
    script = "".join(f"{block}printf '{SEPARATOR}'\n" for block in blocks(page))
    assert script, f"{page} has no sh blocks"
    with tempfile.TemporaryDirectory(prefix="kindred-") as folder:
        checkout = Path(folder, "checkout")
        checkout.mkdir()
        for entry in ROOT.iterdir():
            if entry.is_dir():
                (checkout / entry.name).symlink_to(entry)
        Path(folder, "shared").symlink_to(DATA.parent)
        Path(folder, ".curlrc").write_text("fail-with-body\nshow-error\nnoproxy = 127.0.0.1\n")
        shell = subprocess.run(
            ["bash", "-euxo", "pipefail", "-c", aimed_at(daemon, script)],
            cwd=checkout,
            env=environment(CURL_HOME=folder),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )
    assert shell.returncode == 0, f"{page} failed:\n{shell.stderr[-2000:]}\n{shell.stdout[-2000:]}"
    return shell.stdout.split(SEPARATOR)[:-1]


def reads_the_same(shown, printed):
    """Words must be equal and figures close. Spacing does not count."""
    ours, theirs = (FIGURE.split(" ".join(output.split())) for output in (shown, printed))
    return ours[::2] == theirs[::2] and all(
        math.isclose(float(a), float(b), rel_tol=FIGURE_TOLERANCE)
        for a, b in zip(ours[1::2], theirs[1::2], strict=True)
    )


def with_outputs(text, printed):
    """The page with those outputs in place of the ones that it shows."""
    for block, output in reversed(list(zip(COMMANDS_AND_OUTPUT.finditer(text), printed, strict=True))):
        if block[1] is not None:
            text = text[: block.start(1)] + output.rstrip() + "\n" + text[block.end(1) :]
    return text


def run_as_shown(page, daemon):
    """Like run(), but each block must print what the `text` block after it shows, or nothing if it has none.
    Gives only the outputs that are shown."""
    file, printed = ROOT / page, run(page, daemon)
    if os.environ.get("REWRITE_OUTPUTS"):
        file.write_text(with_outputs(file.read_text(), printed))
    for shown, output in zip(COMMANDS_AND_OUTPUT.findall(file.read_text()), printed, strict=True):
        assert reads_the_same(shown, output), f"{page} shows\n{shown}\nbut the commands printed\n{output}"
    return [output for output in printed if output]
