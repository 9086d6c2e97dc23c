"""How well transcribed staves were read and can be searched, as the poster measures it.

The same queries are put to the probabilistic index and to the best reading alone. They come from the
transcriptions: every symbol, and samples of two and of three symbols that share a staff.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scoreseek import metrics
from scoreseek.errors import InputError
from scoreseek.manuscript.reading import Reading
from scoreseek.plurals import counted

SAMPLED_QUERIES = 800  # pairs, and again trios: about as many as the poster has
SIZE_NAMES = {1: "Single symbols", 2: "Pairs", 3: "Trios"}

TranscribedStaff = tuple[Sequence[str], Reading | None]
"""The true tokens, and what the recogniser made of the staff: None if it was not found."""


@dataclass(frozen=True)
class Retrieval:
    curve: metrics.PrecisionRecall  # over all (query, staff) pairs
    ap: float  # the area under that curve
    mean_ap: float  # over the queries


@dataclass(frozen=True)
class SearchQuality:
    """One kind of query."""

    size: int  # symbols in a query
    operator: str  # "AND" or "OR"; empty for single symbols
    queries: int
    index: Retrieval
    best: Retrieval

    @property
    def name(self) -> str:
        return ", ".join(filter(None, [SIZE_NAMES[self.size], self.operator]))

    @property
    def gain(self) -> float:
        """The index's mAP over the best reading's, less one: 0.2 is 20% better."""
        return self.index.mean_ap / self.best.mean_ap - 1 if self.best.mean_ap else float("nan")


@dataclass(frozen=True)
class Evaluation:
    staves: int
    missed: int  # of those, not found on the page
    symbols: int
    symbol_error: float
    searches: tuple[SearchQuality, ...]  # single symbols first
    reliability: metrics.Reliability  # of every entry in the index
    seen: int = 0  # staves that are known to have trained their model
    unseen_error: float = float("nan")  # symbol error on the others
    pages_left_out: int = 0  # whose transcriptions were not used, whole or in part

    @property
    def caveats(self) -> list[str]:
        """What a reader of the figures must know, as sentences."""
        caveats = []
        if self.seen:
            rest = f" On the others it is {self.unseen_error:.1%}." * (self.seen < self.staves)
            caveats.append(
                f"The model was trained on {counted(self.seen, 'staff')} here, which lowers the error.{rest}"
            )
        if self.pages_left_out:
            pages = counted(self.pages_left_out, "page")
            caveats.append(f"On {pages}, some or all of the transcription was not used.")
        return caveats


def evaluate(staves: Sequence[TranscribedStaff], seed: int = 0) -> Evaluation:
    """A staff that was not found counts as all errors, and as missed by every query that it answers."""
    truths = [truth for truth, _ in staves]
    readings = [reading or Reading((), {}) for _, reading in staves]
    tokens = sorted({token for truth in truths for token in truth})
    if not tokens:
        raise InputError("there is nothing to evaluate: add transcriptions or confirm some staves")
    relevant = _holds(tokens, truths)
    best = _holds(tokens, [reading.best for reading in readings])
    index = np.array([[r.spots[t].probability if t in r.spots else 0 for r in readings] for t in tokens])

    searches = []
    for size in SIZE_NAMES:
        queries = _queries(relevant, size, seed)
        for operator in ("AND", "OR") if size > 1 else ("",):
            if len(queries):
                join = np.max if operator == "OR" else np.min
                wanted, *scores = (join(table[queries], axis=1) for table in (relevant, index, best))
                searches.append(
                    SearchQuality(size, operator, len(queries), *(_retrieval(wanted, s) for s in scores))
                )

    entries = [
        (token in truth, spot.probability)
        for truth, reading in zip(truths, readings, strict=True)
        for token, spot in reading.spots.items()
    ]
    return Evaluation(
        staves=len(staves),
        missed=sum(reading is None for _, reading in staves),
        symbols=sum(map(len, truths)),
        symbol_error=metrics.symbol_error_rate(zip(truths, (r.best for r in readings), strict=True)),
        searches=tuple(searches),
        reliability=metrics.reliability(*np.reshape(entries, (-1, 2)).T),
    )


def _holds(tokens: Sequence[str], staves: Sequence[Sequence[str]]) -> NDArray[np.bool_]:
    """(tokens, staves)"""
    sets = [set(staff) for staff in staves]
    return np.array([[token in staff for staff in sets] for token in tokens])


def _queries(relevant: NDArray[np.bool_], size: int, seed: int) -> NDArray[np.int64]:
    """(queries, size) rows of `relevant`. Each query's symbols share a staff, so even AND has an answer."""
    if size == 1:
        return np.arange(len(relevant))[:, None]
    chance = random.Random(seed)
    staves = [np.flatnonzero(staff).tolist() for staff in relevant.T if staff.sum() >= size]
    draws = (chance.sample(chance.choice(staves), size) for _ in range(4 * SAMPLED_QUERIES if staves else 0))
    return np.array(list(dict.fromkeys(tuple(sorted(draw)) for draw in draws))[:SAMPLED_QUERIES])


def _retrieval(relevant: NDArray[np.bool_], scores: metrics.Floats) -> Retrieval:
    curve = metrics.precision_recall(relevant, scores)
    return Retrieval(curve, curve.average_precision, metrics.mean_average_precision(relevant, scores))
