"""From the staves of parts to a score: voices, the works that they make, and their joint reading."""

from scoreseek.manuscript.parts.grouping import group_voices
from scoreseek.manuscript.parts.part import Part, Place, ReadPage, ReadStaff, Span, part_of
from scoreseek.manuscript.parts.score import Change, Clash, Score, ScoredVoice
from scoreseek.manuscript.parts.scoring import score_up
from scoreseek.manuscript.parts.voices import propose_voices

VERSION = 4
"""Raise it when voices would be proposed or grouped otherwise: projects store it with their proposals."""

__all__ = [
    "VERSION",
    "Change",
    "Clash",
    "Part",
    "Place",
    "ReadPage",
    "ReadStaff",
    "Score",
    "ScoredVoice",
    "Span",
    "group_voices",
    "part_of",
    "propose_voices",
    "score_up",
]
