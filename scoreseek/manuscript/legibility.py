"""Whether a page is the right way up, and whether its notation can be read, judged from its readings.

The tests rest on how notation is laid out, and on comparing a page with itself turned, so that they hold for
any calibrated network. docs/accuracy/pages.md measures them.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import log
from statistics import fmean

from scoreseek.manuscript.reading import Reading
from scoreseek.notation.tokens import is_note

FULL_STAFF = 8  # symbols; ornament and text that pass for a staff give fewer
_HOPELESS = 0.4  # expected errors a symbol

# Totals of `_uprightness` over the staves, less that of the same staves turned.
_UPRIGHT, _INVERTED, _PLAINLY_INVERTED = 1, -1, -4
_MODERN_CLEFS = {"clef.G-L2", "clef.F-L4"}
_SHORT_NOTES = ("note.semiminima", "note.fusa", "note.semifusa")


def doubt(reading: Reading) -> float:
    """The number of errors that the recogniser expects in its own best reading."""
    return sum(1 - slot.confidence for slot in reading.slots)


def error_rate(readings: Sequence[Reading]) -> float:
    """The expected errors for each symbol read, on the staves that are not blank."""
    written = [reading for reading in readings if not reading.looks_blank]
    return sum(map(doubt, written)) / max(sum(len(reading.best) for reading in written), 1)


def is_hopeless(readings: Sequence[Reading]) -> bool:
    """Whether most symbols are guessed. Stains raise the expected errors too, but leave the symbols sure."""
    symbols = [slot for reading in readings if not reading.looks_blank for slot in reading.symbols]
    return error_rate(readings) >= _HOPELESS and 2 * sum(slot.is_doubtful for slot in symbols) > len(symbols)


def is_legible(readings: Sequence[Reading]) -> bool:
    """False for a page of modern notation or tablature, and for one of which most symbols are guessed."""
    return not is_hopeless(readings) and not _is_modern(readings)


def is_upside_down(readings: Sequence[Reading], inverted: Iterable[Reading]) -> bool:
    """Whether the staves read clearly better when turned.

    `inverted` gives the readings of the same staves turned by half. It is drawn on only until the answer is
    clear: for most upright pages, not at all.
    """
    if not readings or _is_plainly_upright(readings):
        return False
    total = 0.0
    for reading, turned in zip(readings, inverted, strict=True):
        if max(len(reading.best), len(turned.best)) >= FULL_STAFF:
            total += _uprightness(reading) - _uprightness(turned)
        if not _PLAINLY_INVERTED < total < _UPRIGHT:
            break
    return total < _INVERTED


def reads_better(turned: Sequence[Reading], readings: Sequence[Reading]) -> bool:
    """Whether a half turn is worth keeping. In an unknown notation, any sign may have passed for a clef."""
    return is_legible(turned) or error_rate(turned) < error_rate(readings)


def may_be_sideways(readings: Sequence[Reading]) -> bool:
    """Whether the page shows no readable music as it lies, so that it is worth searching when turned."""
    return not _music(readings) or error_rate(readings) >= _HOPELESS


def is_sideways(readings: Sequence[Reading], turned: Sequence[Reading]) -> bool:
    """Whether far more music is found on the page after a quarter turn."""
    return _music(turned) > 2 * max(_music(readings), FULL_STAFF)


def _is_plainly_upright(readings: Sequence[Reading]) -> bool:
    """Whether most staves have a clef and a custos, or many have a sure clef."""
    clefs, custodes = fmean(map(_clef, readings)), fmean(map(_custos, readings))
    return clefs + custodes > 1.3 or (len(readings) >= 6 and clefs > 0.85)


def _music(readings: Sequence[Reading]) -> int:
    """The symbols on full staves."""
    return sum(count for reading in readings if (count := len(reading.best)) >= FULL_STAFF)


def _uprightness(reading: Reading) -> float:
    """A staff begins with a clef, may end with a custos, and leaves less doubt the right way up."""
    return _clef(reading) + _custos(reading) / 2 - log(0.03 + doubt(reading) / max(len(reading.best), 1))


def _clef(reading: Reading) -> float:
    return _probability(reading, "clef", slice(2))


def _custos(reading: Reading) -> float:
    return _probability(reading, "custos", slice(-2, None))


def _probability(reading: Reading, family: str, among: slice) -> float:
    slots = reading.symbols[among]
    return max((slot.confidence for slot in slots if slot.best.startswith(family)), default=0)


def _is_modern(readings: Sequence[Reading]) -> bool:
    """A network reads round notes with confidence, so modern notation is known by its layout.

    Its staves have no custos. They end at one of many bar lines, or else hold short notes under treble and
    bass clefs: bar lines drawn through several staves often go unread. Early music can be barred too, so a
    page with other clefs counts only if it is also read badly, as tablature is.
    """
    staves = [reading.best for reading in readings if len(reading.best) >= FULL_STAFF]
    if len(staves) < 2 or fmean(_holds(staff[-2:], "custos") for staff in staves) > 0.15:
        return False
    notes = [token for staff in staves for token in staff if is_note(token)]
    bars = sum(
        token.startswith("barline") and not before.startswith("barline")
        for staff in staves
        for before, token in pairwise(staff[:-2])
    )
    barred = bars > 0.1 * len(notes) and fmean(_holds(staff[-1:], "barline") for staff in staves) > 0.6
    if fmean(not _MODERN_CLEFS.isdisjoint(staff[:3]) for staff in staves) <= 0.6:
        return barred and error_rate(readings) > 0.2
    short = sum(note.startswith(_SHORT_NOTES) for note in notes) / max(len(notes), 1)
    if len(staves) >= 4:
        return barred or short > 2 / 3
    return barred and short > 1 / 3


def _holds(tokens: Sequence[str], family: str) -> bool:
    return any(token.startswith(family) for token in tokens)
