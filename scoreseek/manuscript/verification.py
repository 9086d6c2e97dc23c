"""Which lines of a transcription are the truth of a page's staves, and which belong to other music.

Lines and readings are compared by their symbols' positions alone. Those tell one voice from another with the
same rhythm, and do not depend on what a transcriber calls the shapes.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from scoreseek.manuscript.legibility import FULL_STAFF, doubt, error_rate, is_hopeless
from scoreseek.manuscript.pairing import pair_page
from scoreseek.manuscript.reading import Reading
from scoreseek.manuscript.transcription import Tokens, Transcription
from scoreseek.metrics import edit_distance
from scoreseek.notation.tokens import split_token
from scoreseek.plurals import counted

# Shares of the positions that differ, beyond what the recogniser's own doubt explains.
_FITS, _WRONG_PAGE, _WRONG_LINE = 0.2, 0.33, 0.4
_NEAR_CHANCE = 0.85  # of the differences from the readings taken backwards
_TOO_LUCKY = 5  # expected errors in readings that yet agree with every symbol
_WELL_READ = 0.03  # expected errors a symbol; under this, whole pages are often read without one

COPIED = "the transcription was not used: it is the recogniser's own reading, doubtful symbols and all"

Pair = tuple[Tokens, Reading]


@dataclass(frozen=True)
class Verdict:
    truths: tuple[Tokens | None, ...]  # for each staff
    unplaced: tuple[Tokens, ...] = ()  # lines that fit no staff, of a transcription that is this page's
    warning: str = ""  # why some or all of the transcription was not used


def verify(
    transcription: Transcription,
    readings: Sequence[Reading],
    vocabulary: Collection[str],
    guides: Sequence[Reading] | None = None,
) -> Verdict:
    """Lay a transcription on the written staves, given as a network's readings, and check it against them.

    `vocabulary` holds the network's tokens. Where it cannot read the page or lacks most of the shapes
    transcribed, it has no say. `guides` are another recogniser's readings, tried first for the pairing.
    """
    nothing = (None,) * len(readings)
    pairing = pair_page([reading.best for reading in guides or readings], transcription.lines)
    if guides and not any(pairing.staves):
        pairing = pair_page([reading.best for reading in readings], transcription.lines)
    truths = [part if part and transcription.vouches_for(part) else None for part in pairing.staves]
    unplaced = [part for part in pairing.missed if transcription.vouches_for(part)]
    pairs = {index: (truth, readings[index]) for index, truth in enumerate(truths) if truth}
    warnings = []
    if count := len(transcription.unchecked):
        warnings.append(f"left out of the transcription: {counted(count, 'line')} marked as unchecked")
    elif not unplaced and is_copied(list(pairs.values())):
        return Verdict(nothing, warning=COPIED)
    if (pairs or unplaced) and _can_judge(transcription, readings, vocabulary):
        if any(len(pair[0]) >= FULL_STAFF and _excess([pair]) < _FITS for pair in pairs.values()):
            for index, pair in pairs.items():
                if max(len(pair[0]), len(pair[1].best)) >= FULL_STAFF and _excess([pair]) > _WRONG_LINE:
                    truths[index] = None
                    unplaced.append(pair[0])
                    warnings.append(f"the line for written staff {index + 1} was not used: it is other music")
        elif not pairs or _is_other_music(list(pairs.values())):
            reason = "the transcription was not used: it does not match this page, and may be another's"
            return Verdict(nothing, warning=reason)
    return Verdict(tuple(truths), tuple(unplaced), "; ".join(warnings))


def is_copied(pairs: Sequence[Pair]) -> bool:
    """Whether lines are the readings themselves: so doubtful that they cannot all be right, yet the same."""
    readings = [reading for _, reading in pairs]
    too_many = _TOO_LUCKY if error_rate(readings) > _WELL_READ else 2.5 * _TOO_LUCKY
    return all(line == reading.best for line, reading in pairs) and sum(map(doubt, readings)) > too_many


def _can_judge(
    transcription: Transcription, readings: Sequence[Reading], vocabulary: Collection[str]
) -> bool:
    shapes = {split_token(token)[0] for token in vocabulary}
    known = [split_token(token)[0] in shapes for line in transcription.lines for token in line]
    read = any(len(reading.best) >= FULL_STAFF for reading in readings)
    return read and not is_hopeless(readings) and 2 * sum(known) > len(known)


def _is_other_music(pairs: Sequence[Pair]) -> bool:
    """However badly a page is read, its own lines are nearer to the readings than chance would bring them."""
    forwards = sum(_differences(line, reading.best) for line, reading in pairs)
    backwards = sum(_differences(line, reading.best[::-1]) for line, reading in pairs)
    sure = error_rate([reading for _, reading in pairs]) < _WELL_READ  # then imitation is no excuse
    return _excess(pairs) > _WRONG_PAGE and (sure or forwards > _NEAR_CHANCE * backwards)


def _excess(pairs: Sequence[Pair]) -> float:
    unexplained = sum(_differences(line, reading.best) - doubt(reading) / 2 for line, reading in pairs)
    return unexplained / sum(max(len(line), len(reading.best)) for line, reading in pairs)


def _differences(first: Tokens, second: Tokens) -> int:
    return edit_distance(*([split_token(token)[1] for token in tokens] for tokens in (first, second)))
