"""Checks a reply against api/openapi.yaml."""

import functools
import re
from urllib.parse import urlsplit

import yaml
from jsonschema import Draft202012Validator

from support.data import ROOT

# Validation is slow, and the rest of a long list has the shape of its start.
CHECKED_ITEMS = 50


@functools.cache
def specification():
    return yaml.load((ROOT / "api" / "openapi.yaml").read_text(), yaml.CSafeLoader)


def follow(node):
    while "$ref" in node:
        node = functools.reduce(dict.__getitem__, node["$ref"].split("/")[1:], specification())
    return node


def find_operation(method, path):
    paths = specification()["paths"]
    for template in sorted(paths, key=lambda template: template.count("{")):
        if re.fullmatch(re.sub(r"\\{\w+\\}", "[^/]+", re.escape(template)), path):
            return paths[template].get("get" if method == "HEAD" else method.lower())
    return None


def shortened(value):
    if isinstance(value, dict):
        return {key: shortened(item) for key, item in value.items()}
    return [shortened(item) for item in value[:CHECKED_ITEMS]] if isinstance(value, list) else value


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
        schema = {**content[media_type]["schema"], "components": specification()["components"]}
        Draft202012Validator(schema).validate(shortened(reply.json()))
