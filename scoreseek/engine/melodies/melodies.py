"""Ranking, evaluating and explaining over the stored variations."""

from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

from scoreseek.engine.melodies.library import Library
from scoreseek.errors import InputError
from scoreseek.melody.interpret import NO_CHOICES, alternatives, interpret
from scoreseek.melody.model import Choices, Melody
from scoreseek.melody.ranking.audit import Suspect, find_suspects
from scoreseek.melody.ranking.collection import Collection, Entry
from scoreseek.melody.ranking.evaluation import Evaluation, FoldCount, Outcome, cross_validate, make_folds
from scoreseek.melody.ranking.explanation import Explanation, explain
from scoreseek.melody.ranking.features import Features
from scoreseek.melody.ranking.methods import DEFAULT_K, TABLE, Method, Ranking, rank
from scoreseek.melody.ranking.neighbours import Neighbour, more_like
from scoreseek.melody.ranking.twins import twin_groups
from scoreseek.notation.work import Work
from scoreseek.progress import Progress, silent
from scoreseek.store.database import Database

Subject = Melody | Work | int
"""A melody, a work still to be interpreted, or the id of a variation, which is then left out of its song."""


class Melodies(Library):
    """Any thread may call it. Results always follow the latest edit, undo or redo."""

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._rebarred: WeakKeyDictionary[Features, tuple[Features, ...]] = WeakKeyDictionary()  # for every K

    def identify(self, query: Subject, method: Method | str = Method.BEST, k: int = DEFAULT_K) -> Ranking:
        return self._identify(query, Method(method), k, self.left_out(query))

    def identify_readings(
        self, readings: Sequence[tuple[float, Melody]], method: Method | str = Method.BEST, k: int = DEFAULT_K
    ) -> Ranking:
        """For a query known only as (weight, melody) alternatives. The heaviest becomes `Ranking.query`."""
        usable = sorted((r for r in readings if r[0] > 0 and r[1].notes), key=lambda reading: -reading[0])
        if not usable:
            raise InputError("the query has no notes")
        scorer = Method(method).scorer(self._in_songs(), k)
        candidates, none = rank(scorer, [(weight, Features.of(melody)) for weight, melody in usable])
        return Ranking(usable[0][1], Method(method), k, candidates, none)

    def more_like_this(self, query: Subject, count: int = 50) -> list[Neighbour]:
        """The likest single melodies, best first. Song labels play no part."""
        others = self.collection().changed(removed=[query] if isinstance(query, int) else [])
        return more_like(Features.of(self._melodies(query, Method.BEST)[0]), others)[:count]

    def evaluate(
        self,
        method: Method | str = Method.BEST,
        k: int = DEFAULT_K,
        folds: FoldCount = None,
        progress: Progress = silent,
    ) -> Evaluation:
        collection, method = self._in_songs(progress), Method(method)
        fixed = {v.id: v.fold for v in self.variations() if v.fold is not None}

        def as_query(entry: Entry) -> Features:
            if method is not Method.TREES:
                return entry.features
            if entry.features not in self._rebarred:
                work = self.work(entry.id)
                others = () if work.barred else barrings(work, self.choices(entry.id))[1:]
                self._rebarred[entry.features] = tuple(map(Features.of, others))
            rebarred = self._rebarred[entry.features]
            return replace(entry.features, rebarred=rebarred) if rebarred else entry.features

        return cross_validate(collection, make_folds(collection, folds, fixed), method, k, progress, as_query)

    def evaluate_all(self, folds: FoldCount = None, progress: Progress = silent) -> list[Evaluation]:
        """One evaluation for each row of `TABLE`, on the same folds."""

        def overall(done: int, total: int, activity: str) -> None:
            progress(len(rows) * total + done, len(TABLE) * total, activity)

        rows: list[Evaluation] = []
        for method, k in TABLE:
            rows.append(self.evaluate(method, k, folds, overall))
        return rows

    def fold_ranking(self, evaluation: Evaluation, outcome: Outcome) -> Ranking:
        """The whole ranking behind an outcome, from the models of its fold."""
        return self._identify(
            outcome.id, evaluation.method, evaluation.k, evaluation.fold_of(outcome).left_out
        )

    def explain(self, ranking: Ranking, first: str, second: str) -> Explanation:
        """Compare two songs, with the models that made the ranking."""
        return explain(ranking, self._in_songs(), (first, second), self.melody)

    def explain_outcome(self, evaluation: Evaluation, outcome: Outcome) -> Explanation:
        """The true song against its strongest rival, which for a miss is the chosen song."""
        ranking = self.fold_ranking(evaluation, outcome)
        rival = next((c.song for c in ranking.candidates if c.song != outcome.song), outcome.song)
        return self.explain(ranking, outcome.song, rival)

    def suspects(self, progress: Progress = silent) -> list[Suspect]:
        """Variations that are probably mislabelled, the likeliest first, and then duplicates."""
        return find_suspects(self.collection(progress), progress)

    def collection(self, progress: Progress = silent) -> Collection:
        """The features of all the melodies, as they now stand."""
        return self._loader.collection(progress)

    def left_out(self, query: Subject) -> frozenset[int]:
        """What a query is not ranked against: for a variation, itself and its twins in its own song."""
        if not isinstance(query, int):
            return frozenset()
        collection = self.collection().in_songs
        entry = collection.entries.get(query)
        return twin_groups(collection.songs[entry.song])[query] if entry else frozenset([query])

    def _in_songs(self, progress: Progress = silent) -> Collection:
        collection = self.collection(progress)
        if collection.entries and not collection.in_songs.entries:
            raise InputError("no melody belongs to a song yet: look for similar melodies instead")
        return collection.in_songs

    def _melodies(self, query: Subject, method: Method) -> list[Melody]:
        """The query's melody. For the tree models, which hang on the bars, its other barrings follow."""
        if isinstance(query, Melody):
            if not query.notes:
                raise InputError("the query has no notes")
            return [query]
        work, choices = (
            (query, NO_CHOICES) if isinstance(query, Work) else (self.work(query), self.choices(query))
        )
        return barrings(work, choices) if method is Method.TREES else [interpret(work, choices)]

    def _identify(self, query: Subject, method: Method, k: int, left_out: frozenset[int]) -> Ranking:
        melody, *rebarred = self._melodies(query, method)
        scorer = method.scorer(self._in_songs().changed(removed=left_out), k)
        candidates, none = rank(scorer, [(1.0, Features.of(melody, rebarred))])
        return Ranking(melody, method, k, candidates, none, left_out, tuple(rebarred))


def barrings(work: Work, choices: Choices = NO_CHOICES) -> list[Melody]:
    """The likeliest melody, and then its notes under other plausible metres and pickups."""
    melody, *others = alternatives(work, choices)
    return [melody, *(other for other in others if other.key == melody.key)]
