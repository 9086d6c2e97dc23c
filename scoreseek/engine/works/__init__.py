"""The works in a project's books: their voices, their scores and their exports."""

from scoreseek.engine.works.records import REDUCTIONS, TRANSPOSITIONS, PageVoice, PageWork
from scoreseek.engine.works.scores import ScoreVoice, WorkScore
from scoreseek.engine.works.works import Works
from scoreseek.manuscript.parts import Change, Clash, Place, Span

__all__ = [
    "REDUCTIONS",
    "TRANSPOSITIONS",
    "Change",
    "Clash",
    "PageVoice",
    "PageWork",
    "Place",
    "ScoreVoice",
    "Span",
    "WorkScore",
    "Works",
]
