"""`kindred cluster`."""

import csv
import fcntl
import gzip
import io
import json
import os
import pty
import random
import signal
import struct
import subprocess
import termios
import unicodedata

import pytest
from support import docs
from support.daemon import BINARY, ndjson
from support.samples import THEMES, blobs, themed

POSTS = ndjson(themed())
ADDED = ["cluster", "label", "score"]


def run(*arguments, body=POSTS, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run([BINARY, "cluster", *map(str, arguments)], input=body, check=False, **options)


def output(*arguments, **options):
    done = run(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode()


def reply(*arguments, **options):
    return json.loads(output("-", "--format", "json", *arguments, **options))


def rows(*arguments, **options):
    return list(csv.reader(io.StringIO(output("-", "--format=csv", *arguments, **options), newline="")))


def table_of(lines, delimiter=","):
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=delimiter).writerows(lines)
    return text.getvalue()


def terminal(columns):
    screen, device = pty.openpty()
    fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    return screen, device


def shown_on(screen):
    """All that is left to read, once the device is closed."""
    shown = b""
    with open(screen, "rb", buffering=0) as file, pytest.raises(OSError):
        while True:
            shown += file.read(4096)
    return shown.decode()


def test_the_manual():
    table, own_rows, given = docs.run("docs/command-line.md")
    assert table.count("50.0%") == 2 and "Lost bag" in given
    assert own_rows.startswith('Ticket,Opened,"What happened",cluster,label,score\n101,2024-03-01,')


def test_a_file_gives_what_the_daemon_gives_and_leaves_nothing(daemon, name, tmp_path):
    (tmp_path / "-posts.jsonl.gz").write_bytes(gzip.compress(POSTS))
    env = {**os.environ, "HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
    done = run("--k", 3, "--format", "json", "--", "-posts.jsonl.gz", cwd=tmp_path, env=env)
    assert done.stderr == b"kindred: 3 themes in 90 documents, by words. The text is `text`.\n"
    assert os.listdir(tmp_path) == ["-posts.jsonl.gz"]
    daemon.upload(name, POSTS)
    model = daemon.fit(name, k=3)
    found = json.loads(done.stdout)
    assert found["assignments"] == daemon.items(f"{model}/assignments")
    assert [c["label"] for c in found["clusters"]] == [c["label"] for c in daemon.items(f"{model}/clusters")]


def test_the_table_has_each_theme_and_the_rest():
    body = POSTS + ndjson([{"id": n, "text": ""} for n in range(10)])
    header, *themes, rest = output("-", "--k", 3, body=body, env={"COLUMNS": "150"}).splitlines()
    assert header.split() == ["#", "THEME", "SIZE", "SHARE", "SENTIMENT", "EXAMPLE"]
    assert rest.split() == ["(no", "theme)", "10", "10.0%"]
    for line, cluster in zip(themes, reply("--k", 3, body=body)["clusters"], strict=True):
        assert cluster["label"] in line and "30  30.0%" in line
        assert line[header.index("EXAMPLE") :] == cluster["examples"][0]["text"]


@pytest.mark.parametrize("columns", [20, 45, 80, 200])
@pytest.mark.parametrize("kind", ["table", "csv", "json"])
def test_a_terminal_gets_no_controls_and_a_table_that_fits(columns, kind):
    noise = "\x1b]0;title\x07 \x9b2J\x08\x7f " + (
        "\u202e\r\n\0 行李箱丢了 🧳 e\u0301 " * 9 if kind == "table" else ""
    )
    body = ndjson([{"text": noise + post["text"]} for post in themed(6)])
    screen, device = terminal(columns)
    done = run("-", "--k", 2, "--format", kind, body=body, stdout=device)
    os.close(device)
    lines = shown_on(screen).replace("\r", "").splitlines()
    assert done.returncode == 0 and lines
    assert not [c for c in "".join(lines) if unicodedata.category(c) == "Cc" or c == "\u202e"]
    widths = [
        sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) == "W") for c in line)
        for line in lines
    ]
    assert kind != "table" or (max(widths) <= columns and (columns < 80 or max(widths) >= columns - 1))


@pytest.mark.parametrize("seed", range(6))
def test_rows_come_back_as_they_were_written(seed):
    pick = random.Random(seed)
    odd = ["", " padded ", "007", "1,50", "-3.5", "NA", 'a "b"', "two\r\nlines", "é;ü", "'tis", "1e5", "TRUE"]
    lines = [["Note ", "Comment", "Note ", "", "Wann"]]
    for number, post in enumerate(themed(30, seed)):
        text = post["text"] if number % 7 else ""
        lines.append(
            [pick.choice(odd), text, pick.choice(odd), pick.choice(odd), f"{number % 9 + 13}.01.2024"]
        )
    body = table_of(lines, pick.choice(",;\t")).encode(pick.choice(["utf-8", "utf-8-sig", "utf-16"]))
    header, *found = rows("--k", 3, body=body)
    assert [header[:5], *(row[:5] for row in found)] == lines and header[5:] == ADDED
    pairs = {(number % 3, row[5]) for number, row in enumerate(found) if row[1]}
    assert len(pairs) == len({cluster for _, cluster in pairs}) == 3
    assert all(row[5:] == ["", "", ""] for row in found if not row[1])


def test_formulas_are_guarded_and_the_files_own_label_stays():
    lines = [["text", "label", "=A1"], ["@air lost bag", "=1+1", "-2"], ["bag lost", "+A2", "-2+A3"]]
    header, first, second = rows("--k", 1, body=table_of(lines).encode())
    assert header == ["text", "label", "'=A1", "cluster", "kindred_label", "score"]
    assert (first[:3], second[:3]) == (["'@air lost bag", "'=1+1", "-2"], ["bag lost", "'+A2", "'-2+A3"])


def test_skipped_and_filtered_rows_keep_their_places():
    body = b"text,shop\nlost bag,a\nragged,a,extra\nlate flight,b\nbag lost,a\n"
    found = rows("--k", 1, "--input", "csv", "--on-error", "skip", "--filter.where.shop", "a", body=body)
    assert [row[:4] for row in found] == [
        ["text", "shop", "", "cluster"],
        ["lost bag", "a", "", "0"],
        ["ragged", "a", "extra", ""],
        ["late flight", "b", "", ""],
        ["bag lost", "a", "", "0"],
    ]


def test_json_records_become_columns():
    body = b'[{"body":"lost bag","user":{"n":1.50}}, "bag lost", {"body":"a bag","tags":["x"],"z":null}]'
    assert [row[:6] for row in rows("--k", 1, body=body)] == [
        ["body", "user.n", "text", "tags", "z", "cluster"],
        ["lost bag", "1.50", "", "", "", "0"],
        ["", "", "bag lost", "", "", "0"],
        ["a bag", "", "", '["x"]', "", "0"],
    ]


def test_the_flags_of_a_model():
    flags = (
        "--algorithm kmeans --k 2,3 --seed 7 --params.restarts 2 --max-df 0.9 --stop-words bag --threads 1"
    )
    spec = reply(*flags.split())["spec"]
    assert (spec["algorithm"], spec["k"], spec["seed"], spec["params"]["restarts"]) == (
        "kmeans",
        [2, 3],
        7,
        2,
    )
    assert (spec["features"]["max_df"], spec["features"]["stop_words"]) == (0.9, ["bag"])
    assert output("-", body=ndjson(blobs())).split()[:4] == ["#", "THEME", "SIZE", "SHARE"]


def test_given_themes(tmp_path):
    (tmp_path / "labels").write_text("\ufeffrefund\r\n\r\n")
    listed = json.dumps([{"label": "Bags", "keywords": THEMES["baggage"].split()}])
    found = reply(
        "--theme", "delay", "--themes", tmp_path / "labels", "--themes", listed, "--discover", "false"
    )
    assert {cluster["label"] for cluster in found["clusters"]} == {"delay", "refund", "Bags"}


def test_a_pulled_encoder_is_used(tiny, tmp_path):
    (tmp_path / "kindred/encoders").mkdir(parents=True)
    (tmp_path / "kindred/encoders/tiny").symlink_to(tiny)
    env = {"XDG_DATA_HOME": str(tmp_path)}
    assert reply(env=env)["spec"]["features"]["encoder"] == "tiny"
    assert b"by words" in run("-", "--encoder", "none", env=env).stderr


@pytest.mark.parametrize(
    ("arguments", "body", "code", "message"),
    [
        ([], b"", 2, "Name a file"),
        (["-", "other"], POSTS, 2, "Give one file"),
        (["-", "--kk", "3"], POSTS, 2, "no option --kk"),
        (["-", "--k"], POSTS, 2, "--k needs a value"),
        (["-", "--k", "0"], POSTS, 2, "`k` must be"),
        (["-", "--format", "xml"], POSTS, 2, "json, csv, table"),
        (["-", "--algorithm", "best"], POSTS, 2, "kmeans"),
        (["-", "--text-field", "absent"], POSTS, 2, "`--text-field` names `absent`"),
        (["-", "--filter.where.absent", "1"], POSTS, 2, "The documents have no field `absent`"),
        (["-", "--themes", "a,b"], POSTS, 2, "--theme LABEL"),
        (["absent\x1b[2J.csv"], b"", 1, "No such file"),
        (["/"], b"", 1, "Is a directory"),
        (["-"], b"", 1, "The input is empty"),
        (["-"], POSTS + b"{broken\n", 1, "`--on-error skip`"),
        (["-", "--max-body-bytes", "1K"], POSTS, 1, "at most 1024 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_failures(arguments, body, code, message):
    done = run(*arguments, body=body)
    assert (done.returncode, done.stdout) == (code, b"")
    assert message in done.stderr.decode() and b"\x1b" not in done.stderr


def test_help():
    assert all(flag in output("--help") for flag in ("--k", "--format", "--text-field", "--language"))


def test_output_that_cannot_be_written():
    reader, writer = os.pipe()
    os.close(reader)
    done = run("-", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (-signal.SIGPIPE, b"")
    with open("/dev/full", "wb") as full:
        done = run("-", stdout=full)
    assert done.returncode == 1 and b"No space left" in done.stderr


def test_a_terminal_shows_progress_until_ctrl_c(tmp_path):
    pick = random.Random(0)
    (tmp_path / "points").write_bytes(ndjson({"x": pick.random(), "y": pick.random()} for _ in range(5000)))
    slow = ["--algorithm", "kmeans", "--k", "500", "--params.restarts", "1000", "--threads", "1"]
    screen, device = terminal(60)
    command, env = [BINARY, "cluster", "points", *slow], {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, cwd=tmp_path, env=env, stdout=subprocess.PIPE, stderr=device) as process:
        os.close(device)
        first = os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        assert (process.stdout.read(), process.wait()) == (b"", -signal.SIGINT)
    assert first.startswith(b"\r[") and b"% " in first and shown_on(screen).endswith("\r\x1b[K")
    assert os.listdir(tmp_path) == ["points"]
