"""Posts as X, Mastodon and Bluesky give them. All are invented."""

import json
from unittest.mock import ANY

import pytest

CUT = "Some reposts came without their originals"


def read(daemon, name, *values, **query):
    reply = daemon.upload(name, "\n".join(map(json.dumps, values)).encode(), **query)
    return daemon.items(f"/v1/corpora/{name}/documents"), reply["warnings"]


def skeet(created="2025-02-01T10:00:00Z"):
    return {
        "uri": "at://did:example:ann/app.bsky.feed.post/1",
        "author": {"did": "did:example:ann", "handle": "ann.example"},
        "record": {"text": "The tram is late", "createdAt": created},
        "likeCount": 9,
        "indexedAt": "2025-02-01T10:00:05Z",
    }


TOOT = {"id": "1", "content": "<p>The tram is late</p>", "account": {"id": "40", "acct": "ann"}}
X_PAGE = {"data": [{"id": "1", "text": "The tram is late"}], "meta": {"result_count": 1}}


@pytest.mark.parametrize(("post", "repost"), [("tweet", "retweet"), ("post", "repost")])
def test_both_sets_of_names_in_x_v2(daemon, name, post, repost):
    long = {"id": "1", "text": "No tram…", f"note_{post}": {"text": "No tram for an hour"}}
    long |= {f"edit_history_{post}_ids": ["1"], "public_metrics": {f"{repost}_count": 3}}
    shared = {"id": "2", "text": "RT @ann: No…", f"referenced_{post}s": [{"type": "retweeted", "id": "1"}]}
    documents, warnings = read(daemon, name, {"data": [long, shared], "includes": {f"{post}s": [long]}})
    assert [(item["text"], item["fields"]) for item in documents] == [
        ("No tram for an hour", {"reposts": 3}),
        ("No tram for an hour", {"repost_of": "1"}),
    ]
    assert warnings == []


@pytest.mark.parametrize("error_first", [False, True])
@pytest.mark.parametrize(
    ("page", "error"),
    [
        (X_PAGE, {"title": "Unauthorized", "type": "about:blank", "status": 401, "detail": "Unauthorized"}),
        (
            X_PAGE,
            {"errors": [{}], "title": "Invalid", "type": "https://api.x.com/2/problems/invalid-request"},
        ),
        ([TOOT], {"error": "Too many requests"}),
        ({"posts": [skeet()]}, {"error": "ExpiredToken", "message": "Token has expired"}),
    ],
)
def test_an_error_reply_is_no_document(daemon, name, page, error, error_first):
    documents, (warning,) = read(daemon, name, *([error, page] if error_first else [page, error]))
    assert [item["text"] for item in documents] == ["The tram is late"]
    assert error.get("error", error.get("title")) in warning


def test_a_log_of_errors_is_documents(daemon, name):
    documents, warnings = read(daemon, name, {"error": "Timeout", "message": "The door did not answer"})
    assert ([item["text"] for item in documents], warnings) == (["The door did not answer"], [])


def version(layout, text, ids):
    v1 = {"id_str": ids[-1], "full_text": text}
    edit = {"editTweetIds": ids}
    in_archive = {"edit": {"editControlInitial": edit}} if ids[1:] else {"initial": edit}
    return {
        "x_v2": {"id": ids[-1], "text": text, "edit_history_post_ids": ids},
        "x_v1": v1 | {"edit_history": {"edit_tweet_ids": ids}},
        "x_archive": {"tweet": v1 | {"edit_info": in_archive}},
    }[layout]


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0)])
@pytest.mark.parametrize("layout", ["x_v2", "x_v1", "x_archive"])
def test_an_edited_post_is_its_last_version(daemon, name, layout, order):
    versions = [version(layout, f"take {n}", ["5", "6", "7"][: n + 1]) for n in order]
    documents, _ = read(daemon, name, *versions)
    assert [(item["id"], item["text"]) for item in documents] == [("5", "take 2")]


@pytest.mark.parametrize(("text", "warned"), [("RT @ann: The tram is…", True), ("RT @ann: Late", False)])
def test_an_archives_cut_repost_is_warned_of(daemon, name, text, warned):
    _, warnings = read(daemon, name, [{"tweet": {"id_str": "1", "full_text": text}}])
    assert [CUT in warning for warning in warnings] == [True] * warned


@pytest.mark.parametrize("uri", ["at://did:example:bob/app.bsky.feed.repost/2", None])
def test_a_bluesky_repost_is_its_own_document(daemon, name, uri):
    by = {"did": "did:example:bob", "handle": "bob.example"}
    reason = {"by": by, "uri": uri, "indexedAt": "2025-03-01T07:00:00Z"}
    pinned = {"$type": "app.bsky.feed.defs#reasonPin"}
    feed = [{"post": skeet(), "reason": pinned}, {"post": skeet(), "reason": reason}]
    (post, repost), _ = read(daemon, name, {"feed": feed})
    assert post["fields"]["author"] == "ann.example"
    assert repost == {
        "id": uri or post["id"] + "#did:example:bob",
        "text": "The tram is late",
        "timestamp": "2025-03-01T07:00:00Z",
        "fields": {"author": "bob.example", "author_id": "did:example:bob", "repost_of": post["id"]},
        "derived": ANY,
    }


@pytest.mark.parametrize(
    ("created", "expected"),
    [("2077-01-01T00:00:00Z", "10:00:05"), ("soon", "10:00:05"), ("2025-02-01T11:00:00+02:00", "09:00:00")],
)
def test_a_bluesky_post_is_no_later_than_its_indexing(daemon, name, created, expected):
    assert read(daemon, name, skeet(created))[0][0]["timestamp"] == f"2025-02-01T{expected}Z"


def test_a_quoted_status_is_left_out(daemon, name):
    quote = {"state": "accepted", "quoted_status": TOOT | {"account": {"acct": "bob", "note": "A cyclist"}}}
    status = TOOT | {"quote": quote, "quotes_count": 2, "quote_approval": {"automatic": ["public"]}}
    assert read(daemon, name, status)[0][0]["fields"] == {"author": "ann", "author_id": "40", "quotes": 2}


def test_quotes_in_x_v1(daemon, name):
    post = {"id_str": "1", "full_text": "The tram is late", "quote_count": 2}
    assert read(daemon, name, post)[0][0]["fields"] == {"quotes": 2}
