"""Naming the music on the pages, finding its concordances, and proofreading it against an edition."""

from scoreseek.engine.identification.collation import Collated, Collation, Kind
from scoreseek.engine.identification.identifier import Identifier
from scoreseek.engine.identification.proofreading import Proofreader
from scoreseek.engine.identification.results import Candidate, Concordance, Identification, Link

__all__ = [
    "Candidate",
    "Collated",
    "Collation",
    "Concordance",
    "Identification",
    "Identifier",
    "Kind",
    "Link",
    "Proofreader",
]
