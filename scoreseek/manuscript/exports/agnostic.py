"""A page's readings as an `.agnostic` transcription."""

from collections.abc import Sequence

from scoreseek.manuscript.exports.records import Leaf, ReadStaff
from scoreseek.manuscript.transcription import format_transcription


def page_agnostic(leaf: Leaf, staves: Sequence[ReadStaff]) -> str:
    text = format_transcription([staff.reading.best for staff in staves])
    # A lone first line is taken for a whole page, and cut wherever a clef follows a custos.
    would_be_cut = len(staves) == 1 and any(
        token.startswith("custos") for token in staves[0].reading.best[:-1]
    )
    return "\n" + text if would_be_cut else text
