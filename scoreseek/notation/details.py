"""How a symbol is drawn, where that changes its meaning but not what one searches for.

A reading keeps these details beside its tokens. A token can also spell them, as in `ligature.start.up-L3`.
"""

import re
from collections.abc import Collection
from functools import lru_cache

from scoreseek.notation.tokens import GAP, is_note, split_token, token_of

OF_LIGATURES = ("oblique", "up", "left", "right", "plain")
DETAILS = (*OF_LIGATURES, "dotted", "repeat", "red")

Details = frozenset[str]

_SIGN = re.compile(r"(metersign\.[CO])(\.?)(/?)")
_LIGATURE_DRAWINGS = {
    "start": ("up", "left", "plain", "oblique up", "oblique left", "oblique", "right"),
    "middle": ("plain", "oblique", "right"),
    "end": ("plain", "oblique", "right", "oblique right"),
}


@lru_cache(maxsize=8192)
def spelled(token: str, details: Details) -> str:
    """With those of the details that its shape can have, unless it spells some already.

    >>> spelled("metersign.O/-L3", frozenset({"dotted", "red"}))
    'metersign.O./-L3'
    """
    if token == GAP or not details or parted(token)[1]:
        return token
    shape, step = split_token(token)
    if sign := _SIGN.fullmatch(shape):
        return token_of(sign[1] + "." * ("dotted" in details) + sign[3], step)
    return token_of(".".join([shape, *(name for name in _possible(shape) if name in details)]), step)


@lru_cache(maxsize=8192)
def parted(token: str) -> tuple[str, Details]:
    """The token without its details, and those.

    >>> parted("barline.repeat-L1")
    ('barline-L1', frozenset({'repeat'}))
    """
    if token == GAP:
        return token, Details()
    shape, step = split_token(token)
    if sign := _SIGN.fullmatch(shape):
        return token_of(sign[1] + sign[3], step), Details(["dotted"] * bool(sign[2]))
    words = shape.split(".")
    details = Details(words[1:]).intersection(_possible(shape))
    return token_of(".".join(word for word in words if word not in details), step), details


def drawings(token: str) -> list[Details]:
    """The ways in which a bare token may be drawn, commonest first."""
    shape = split_token(token)[0]
    if shape.startswith("ligature"):
        ways = [Details(way.split()) for way in _LIGATURE_DRAWINGS.get(shape.rpartition(".")[2], ())]
    else:
        ways = [Details(), *(Details([name]) for name in ("dotted", "repeat") if name in _possible(shape))]
    return ways + [way | {"red"} for way in ways if "red" in _possible(shape)]


def _possible(shape: str) -> Collection[str]:
    if _SIGN.fullmatch(shape):
        return ("dotted",)
    if shape.partition(".")[0] == "barline":
        return ("repeat",)
    return (*OF_LIGATURES * shape.startswith("ligature"), "red") if is_note(shape) else ()
