"""A project's melodies: `project.melodies`, and the values that it takes and returns."""

from scoreseek.engine.melodies.adding import Added
from scoreseek.engine.melodies.exports import (
    SCORE_FORMATS,
    export_evaluations,
    export_neighbours,
    export_outcomes,
    export_rankings,
    export_score,
)
from scoreseek.engine.melodies.library import Song, Variation
from scoreseek.engine.melodies.melodies import Melodies
from scoreseek.engine.melodies.subjects import OpenMelody, Subject, Typed, open_files
from scoreseek.melody.model import Bar, Choices, Melody
from scoreseek.melody.ranking.audit import Suspect
from scoreseek.melody.ranking.automaton import DISCOUNT, DISCOUNTS
from scoreseek.melody.ranking.evaluation import Difference, Evaluation, FoldCount, Outcome
from scoreseek.melody.ranking.explanation import Explanation, Fork, Side
from scoreseek.melody.ranking.forks import ORDERS
from scoreseek.melody.ranking.methods import DEFAULT_K, TABLE, Candidate, Method, Ranking
from scoreseek.melody.ranking.neighbours import Neighbour
from scoreseek.melody.trees import Node

__all__ = [
    "DEFAULT_K",
    "DISCOUNT",
    "DISCOUNTS",
    "ORDERS",
    "SCORE_FORMATS",
    "TABLE",
    "Added",
    "Bar",
    "Candidate",
    "Choices",
    "Difference",
    "Evaluation",
    "Explanation",
    "FoldCount",
    "Fork",
    "Melodies",
    "Melody",
    "Method",
    "Neighbour",
    "Node",
    "OpenMelody",
    "Outcome",
    "Ranking",
    "Side",
    "Song",
    "Subject",
    "Suspect",
    "Typed",
    "Variation",
    "export_evaluations",
    "export_neighbours",
    "export_outcomes",
    "export_rankings",
    "export_score",
    "open_files",
]
