"""The elements of mensural MEI as symbols."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from xml.etree.ElementTree import Element

from scoreseek.notation.mensuration import LEVELS, TimeSign
from scoreseek.notation.symbols import VALUES, Digit, Dot, MensurationSign, Proportion, Stated

LONG_RESTS = {"2B": 2, "3B": 3}  # in breves
# A note's quality, by its first letters, as MEI has spelled each in several ways.
_QUALITY_DIVISIONS, _DOUBLING_QUALITIES = {"p": 3, "i": 2}, ("a", "ma", "d")  # altera, maior, duplex


def tuplet_ratio(element: Element) -> Fraction:
    """The factor on lengths of an element that puts `num` notes in the time of `numbase`."""
    return _ratio(element.attrib)


def states_lengths(note: Element) -> bool:
    """Whether a mensural note shows that its encoder has worked out imperfection and alteration."""
    if note.get("dur") not in VALUES:
        return False
    return _quality(note)[:1] not in ("", "p") or (
        "num" in note.attrib and tuplet_ratio(note) not in (1, Fraction(3, 2))
    )


def stated_length(element: Element, ratio: Fraction) -> Stated | None:
    """`ratio` is that of the tuplets around the note or rest."""
    if "num" in element.attrib:  # the ratio is exact, and a quality beside it only gives its reason
        return Stated(None, ratio * tuplet_ratio(element))
    if quality := _quality(element):
        doubled = quality.startswith(_DOUBLING_QUALITIES)
        return Stated(_QUALITY_DIVISIONS.get(quality[0]), ratio * (2 if doubled else 1))
    if element.get("dur") in LONG_RESTS:
        return Stated(LONG_RESTS[element.attrib["dur"]], ratio)
    if element.get("dots", "0") != "0":
        return Stated(3, ratio)
    return None if ratio == 1 else Stated(None, ratio)


def dot_of(element: Element) -> Dot:
    return Dot(divides={"div": True, "aug": False}.get(element.get("form", "")))


def time_signs(facts: Mapping[str, str]) -> Iterator[TimeSign]:
    """From the attributes of a definition, among which those of a <proport> begin with "proport."."""
    divisions = tuple(int(facts[key]) if facts.get(key) in ("2", "3") else None for key in LEVELS)
    if "sign" in facts or any(divisions):
        marks = facts.get("dot") == "true", "slash" in facts, facts.get("orient") == "reversed"
        yield MensurationSign(facts.get("sign", "")[:1].upper(), *marks, divisions=divisions)
    if any(divisions):  # the encoder has said what a digit does, unless it is a ratio
        if "num" in facts and "numbase" in facts:
            yield Proportion(_ratio(facts))
    else:
        numbers = (("num", 6), ("numbase", 2))
        yield from (Digit(int(facts[key]), step) for key, step in numbers if int(facts.get(key, 0)) > 0)
    if "proport.num" in facts:
        yield Proportion(_ratio(facts, "proport."))


def _ratio(facts: Mapping[str, str], prefix: str = "") -> Fraction:
    count = int(facts.get(f"{prefix}num", 1))
    return Fraction(int(facts.get(f"{prefix}numbase", 2 if count == 3 else count)), count)


def _quality(note: Element) -> str:
    return note.get("dur.quality") or note.get("quality", "")
