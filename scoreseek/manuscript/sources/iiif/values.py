"""Reading IIIF's JSON, where nearly any value may be missing, single or a list, and spelt in two ways."""

import json
import re
from html.parser import HTMLParser
from typing import Any

from scoreseek.errors import InputError
from scoreseek.manuscript.sources.names import is_address

Node = dict[str, Any]

_TAG = re.compile(r"</[a-z]+>|<br\s*/?>|<img\s", re.IGNORECASE)


def parse(data: bytes) -> Node:
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        raise InputError("not a IIIF manifest, since it is not JSON") from None
    return first(document)


def several(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def nodes(value: object) -> list[Node]:
    return [item for item in several(value) if isinstance(item, dict)]


def first(value: object) -> Node:
    return next(iter(nodes(value)), {})


def keyword(node: Node, name: str) -> str:
    """Version 2 writes `@id` and `@type` where version 3 writes `id` and `type`."""
    return _string(node.get(name) or node.get(f"@{name}"))


def kind(node: Node) -> str:
    """The type, without the prefix that version 2 gives it."""
    return keyword(node, "type").rpartition(":")[2]


def address(node: Node) -> str:
    """The node's id if it is on the web, with the scheme in lower case. Anything else could name a file."""
    scheme, colon, rest = keyword(node, "id").partition(":")
    return scheme.lower() + colon + rest if is_address(scheme + colon + rest) else ""


def number(node: Node, name: str) -> int:
    """A positive size, or 0 where none is given."""
    match = re.fullmatch(r"(\d{1,15})(\.\d*)?", str(node.get(name)))
    return int(match[1]) if match else 0


def texts(value: object) -> list[str]:
    """The strings of a label or statement: in English if it has any, else in its first language."""
    languages: dict[str, list[object]] = {}
    for item in several(value):
        if not isinstance(item, dict):
            languages.setdefault("none", []).append(item)
        elif "@value" in item or "@id" in item:
            language = _string(item.get("@language")) or "none"
            languages.setdefault(language, []).append(item.get("@value", item.get("@id")))
        else:
            for language, strings in item.items():
                languages.setdefault(language, []).extend(several(strings))
    english = [language for language in languages if language.partition("-")[0] == "en"]
    chosen = next(iter([*english, *languages]), "")
    return [text for item in languages.get(chosen, []) if (text := _string(item))]


def without_markup(text: str) -> str:
    """A statement may be HTML. Its links are kept, since they lead to the terms."""
    if not _TAG.search(text):
        return text
    reader = _PlainText()
    reader.feed(text.replace("<![", "&lt;!["))  # the parser asserts on unknown marked sections
    reader.close()
    return " ".join(reader.text.split())


def _string(value: object) -> str:
    """JSON can hold half a surrogate pair, which could be neither stored nor written."""
    return str(value).encode(errors="replace").decode().strip() if isinstance(value, str | int) else ""


class _PlainText(HTMLParser):
    text = link = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a":
            self.link = dict(attrs).get("href") or ""
        elif tag in ("br", "p", "div", "li"):
            self.text += " "

    def handle_endtag(self, tag: str) -> None:
        if tag == "a" and is_address(self.link) and not self.text.endswith(self.link):
            self.text += f" ({self.link})"

    def handle_data(self, data: str) -> None:
        self.text += data
