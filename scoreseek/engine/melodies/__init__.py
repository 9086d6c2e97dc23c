"""A project's melodies: `project.melodies`, and the results that it returns."""

from scoreseek.engine.melodies.adding import Added
from scoreseek.engine.melodies.exports import (
    export_evaluations,
    export_neighbours,
    export_outcomes,
    export_rankings,
)
from scoreseek.engine.melodies.library import Song, Variation
from scoreseek.engine.melodies.melodies import Melodies
from scoreseek.melody.model import Bar, Choices, Melody
from scoreseek.melody.ranking.audit import Suspect
from scoreseek.melody.ranking.evaluation import Evaluation, Outcome
from scoreseek.melody.ranking.explanation import BarForks, Explanation, Fork, Side
from scoreseek.melody.ranking.forks import ORDERS
from scoreseek.melody.ranking.methods import DEFAULT_K, Candidate, Method, Ranking
from scoreseek.melody.ranking.neighbours import Neighbour
from scoreseek.melody.trees import Node

__all__ = [
    "DEFAULT_K",
    "ORDERS",
    "Added",
    "Bar",
    "BarForks",
    "Candidate",
    "Choices",
    "Evaluation",
    "Explanation",
    "Fork",
    "Melodies",
    "Melody",
    "Method",
    "Neighbour",
    "Node",
    "Outcome",
    "Ranking",
    "Side",
    "Song",
    "Suspect",
    "Variation",
    "export_evaluations",
    "export_neighbours",
    "export_outcomes",
    "export_rankings",
]
