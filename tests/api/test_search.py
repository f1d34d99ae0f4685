"""`q`, terms and labels go by a text as it reads."""

import pytest

TEXTS = {
    "tag": "Off to #DestinationDragons after 45mins",
    "styled": "𝐛𝐨𝐥𝐝 _wifi_ in the U.S.A. is sooooo slow",
    "entity": "AT&amp;T caf&eacute;",
    "escaped": r"still no\nrefund",
    "path": r"cannot open C:\new",
    "glued": "lost parcelhttps://example.org/9",
    "html": '<div dir="ltr"><b>vou</b>cher<br>code</div>',
    "title": "How to centre a <div>",
    "near": "#Snapdragons, destination. Dragon",
}
FOUND = {
    "tag": ["dragons", "DRAGONS off", '"to destination dragons"', "#destinationdragons", "mins"],
    "styled": ["bold", "wifi", "usa", "sooo", "bol*"],
    "entity": ["at&t", "café", "&amp;"],
    "escaped": ["refund", '"no refund"'],
    "path": ["new", r"c:\new"],
    "glued": ["parcel", "example.org"],
    "html": ['"voucher code"', "<br>"],
    "title": ["div"],
    None: ["nrefund", "ew", "amp", "ltr", "br", "drag", '"destination dragon"'],
}


def test_what_each_query_finds(daemon, name):
    daemon.upload(name, [{"id": id, "text": text} for id, text in TEXTS.items()])
    path = f"/v1/corpora/{name}/documents"
    expected = {query: [id] if id else [] for id, queries in FOUND.items() for query in queries}
    assert {query: [item["id"] for item in daemon.items(path, q=query)] for query in expected} == expected
    assert {item["id"]: item["text"] for item in daemon.items(path)} == TEXTS


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: text.replace(" ", r"\n"),
        lambda text: f"{text}pic.twitter.com/Ab1",
        lambda text: f'<table border="0"><tr><td class="msg">{text}</td></tr></table>',
    ],
    ids=["escapes", "links", "html"],
)
def test_terms_and_labels_are_those_of_the_clean_text(daemon, name, spoil):
    def clusters(corpus, texts):
        daemon.upload(corpus, texts)
        found = daemon.items(daemon.fit(corpus, k=3) + "/clusters")
        return sorted((cluster["label"], [term["term"] for term in cluster["terms"]]) for cluster in found)

    themes = ["they lost my parcel", "waiting for a refund", "cannot reset the password"]
    texts = [f"{opening} {theme}" for theme in themes for opening in ("so", "and", "but", "now", "then")]
    assert clusters(name + "x", list(map(spoil, texts))) == clusters(name, texts)
