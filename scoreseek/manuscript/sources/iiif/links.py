"""The manifest behind a viewer's link or a content state (IIIF Content State API 1.0)."""

import base64
import re
from contextlib import suppress
from urllib.parse import unquote

from scoreseek.errors import InputError
from scoreseek.manuscript.sources.iiif.values import Node, address, first, kind, nodes, parse, several
from scoreseek.manuscript.sources.names import is_address

# In the query, or in the fragment, where Universal Viewer keeps its parameters.
_PARAMETER = re.compile(r"[?&#](?:manifest|iiif-?manifest|iiif-content|manifestUri)=([^&#]+)", re.IGNORECASE)


def linked_manifest(link: str) -> str:
    """The address that a viewer's link or a library's IIIF icon carries, else the link itself."""
    for value in (unquote(value).strip() for value in _PARAMETER.findall(link)):
        if is_address(value):
            return value
        with suppress(InputError, ValueError):
            if manifest := _manifest_of(parse(_decoded(value).encode())):
                return manifest
    return link


def stated_manifest(document: Node) -> str:
    """The manifest that a content state points to. Empty for any other document."""
    return _manifest_of(document) if kind(document) in ("Annotation", "Canvas", "Range") else ""


def _decoded(state: str) -> str:
    """A content state is JSON, percent-encoded and then put in base64url without padding."""
    return state if state.startswith("{") else unquote(base64.urlsafe_b64decode(state + "==").decode())


def _manifest_of(state: Node) -> str:
    targets = several(state.get("target"))
    if targets and isinstance(targets[0], str):
        return address({"id": targets[0]})
    target = first(targets) or state
    target = first(target.get("source")) or target
    wholes = [target, *nodes(target.get("partOf"))]
    return next((address(node) for node in wholes if kind(node) in ("Manifest", "Collection")), "")
