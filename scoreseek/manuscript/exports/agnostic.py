"""A page's readings as an `.agnostic` transcription."""

from collections.abc import Sequence

from scoreseek.manuscript.exports.records import Leaf, ReadStaff
from scoreseek.manuscript.transcription import Transcription


def page_agnostic(leaf: Leaf, staves: Sequence[ReadStaff]) -> str:
    """Readings that nobody has checked are marked, so that they never come back as truth."""
    unchecked = frozenset(index for index, staff in enumerate(staves) if not staff.checked)
    return str(Transcription(tuple(staff.reading.best for staff in staves), unchecked))
