"""Checks a reply against api/openapi.yaml."""

import functools
import json
import re
from urllib.parse import urlsplit

import yaml
from jsonschema_rs import Draft202012Validator

from support.data import ROOT


@functools.cache
def specification():
    return yaml.load((ROOT / "api" / "openapi.yaml").read_text(), yaml.CSafeLoader)


def follow(node):
    while "$ref" in node:
        node = functools.reduce(dict.__getitem__, node["$ref"].split("/")[1:], specification())
    return node


@functools.cache
def path_patterns():
    templates = sorted(specification()["paths"].items(), key=lambda item: item[0].count("{"))
    return [(re.compile(re.sub(r"\\{\w+\\}", "[^/]+", re.escape(path))), item) for path, item in templates]


def find_operation(method, path):
    for pattern, operations in path_patterns():
        if pattern.fullmatch(path):
            return operations.get("get" if method == "HEAD" else method.lower())
    return None


@functools.cache
def validator(schema):
    return Draft202012Validator({**json.loads(schema), "components": specification()["components"]})


def check(reply):
    method, path, status = reply.request.method, urlsplit(reply.request.url).path, str(reply.status_code)
    operation = find_operation(method, path)
    if operation is None:
        assert reply.status_code >= 400 or method == "OPTIONS", f"{method} {path} is not documented"
        return
    responses = operation["responses"]
    response = responses.get(status) or responses.get(f"{status[0]}XX")
    assert response, f"{method} {path} answered an undocumented {status}: {reply.text[:300]}"
    if not reply.content:
        return
    media_type = reply.headers["Content-Type"].split(";")[0]
    content = follow(response).get("content", {})
    assert media_type in content or "*/*" in content, f"{method} {path} sent undocumented {media_type}"
    if media_type in ("application/json", "application/problem+json"):
        validator(json.dumps(content[media_type]["schema"])).validate(reply.json())
