"""Exploring a collection: `project.explore`, and the values that it takes and returns."""

from scoreseek.engine.exploring.catalogue import ANY_FIELD, FILE, FOLD, NAME, SONG, Catalogue, Record
from scoreseek.engine.exploring.causes import Cause, cause_of
from scoreseek.engine.exploring.explorer import Explorer
from scoreseek.engine.exploring.families import Family, Proposal
from scoreseek.engine.exploring.listing import OCCURRENCES, Listing
from scoreseek.engine.exploring.styles import METHODS, Classification, Guess
from scoreseek.melody.families.graph import Graph
from scoreseek.melody.families.likeness import NEAR_DUPLICATES
from scoreseek.melody.families.stack import Placed, Stack, stack
from scoreseek.melody.motifs import Found, Occurrence
from scoreseek.melody.styles.classifier import Telling

__all__ = [
    "ANY_FIELD",
    "FILE",
    "FOLD",
    "METHODS",
    "NAME",
    "NEAR_DUPLICATES",
    "OCCURRENCES",
    "SONG",
    "Catalogue",
    "Cause",
    "Classification",
    "Explorer",
    "Family",
    "Found",
    "Graph",
    "Guess",
    "Listing",
    "Occurrence",
    "Placed",
    "Proposal",
    "Record",
    "Stack",
    "Telling",
    "cause_of",
    "stack",
]
