"""Ranking, evaluating and explaining over the stored variations."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import product, starmap
from weakref import WeakKeyDictionary

from scoreseek.engine.melodies.library import Library
from scoreseek.engine.melodies.subjects import OpenMelody, Subject, other_barrings
from scoreseek.engine.melodies.voice_ranking import (
    Songs,
    are_one_line,
    is_mostly_chant,
    sought_line,
    with_voices,
)
from scoreseek.errors import InputError
from scoreseek.matching.lines import Line
from scoreseek.melody.families.one_tune import are_one_tune, joined
from scoreseek.melody.model import Melody
from scoreseek.melody.ranking.audit import Suspect, find_suspects
from scoreseek.melody.ranking.automaton import DISCOUNT
from scoreseek.melody.ranking.collection import Collection, Entry
from scoreseek.melody.ranking.evaluation import Evaluation, FoldCount, Outcome, cross_validate, make_folds
from scoreseek.melody.ranking.explanation import Explanation, explain
from scoreseek.melody.ranking.features import Features
from scoreseek.melody.ranking.methods import DEFAULT_K, TABLE, Method, Ranking, rank
from scoreseek.melody.ranking.neighbours import Neighbour, more_like
from scoreseek.melody.ranking.twins import twin_groups
from scoreseek.melody.singing.ranking import SungRanking, explain_sung, rank_sung
from scoreseek.melody.singing.transcript import Transcript
from scoreseek.progress import Progress, silent
from scoreseek.store.database import Database

_LINES = 3  # of a song's variations, that are compared with a library's song


class Melodies(Library):
    """`project.melodies`. Any thread may call it, and results follow the latest edit, undo or redo.

    Wherever a melody is taken, it may be a variation's id, the path of a file, typed ABC or Plaine & Easie,
    a music21 stream, a `Work` or a `Melody`.

    >>> from tempfile import TemporaryDirectory
    >>> from scoreseek.engine.project import Project
    >>> with TemporaryDirectory() as folder, Project(f"{folder}/my.scoreseek", create=True) as project:
    ...     added = project.melodies.add("CDEC|CDEC|EFG2|EFG2|", song="Jacques")
    ...     added = project.melodies.add("EEFG|GFED|CCDE|E>DD2|", song="Joy")
    ...     project.melodies.identify("BBcd|dcBA|GGAB|").candidates[0].song
    'Joy'
    """

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._rebarred: WeakKeyDictionary[Features, tuple[Features, ...]] = WeakKeyDictionary()  # for every K

    def identify(
        self,
        query: Subject,
        method: Method | str = Method.BEST,
        k: int = DEFAULT_K,
        libraries: Sequence[Songs] = (),
    ) -> Ranking:
        """Rank the songs that a melody may belong to. A variation is ranked as if it were new.

        `method` is "best", "trees", "paper" or "edit". `k`, from 2 to 4, is how many levels of a tree the
        "trees" and "paper" models see at once. "best" also looks in the other parts of scores, and in
        any `libraries`, which are the `songs` of those in `project.libraries.in_use()`.
        """
        opened = self.open(query)
        if Method(method) is Method.BEST:
            return self._identify_in_all_parts(opened, k, self.left_out(opened), libraries)
        return self._identify(opened, Method(method), k, self.left_out(opened))

    def identify_readings(
        self, readings: Sequence[tuple[float, Melody]], method: Method | str = Method.BEST, k: int = DEFAULT_K
    ) -> Ranking:
        """For a staff's readings, as (weight, melody) pairs. The heaviest becomes `Ranking.query`."""
        return self.identify(OpenMelody.of_readings(readings), method, k)

    def more_like_this(self, query: Subject, count: int = 50, progress: Progress = silent) -> list[Neighbour]:
        """The `count` likest single melodies, best first. Songs play no part."""
        opened = self.open(query)
        others = self.collection().changed(removed=[] if opened.id is None else [opened.id])
        return more_like(Features.of(opened.melody), others, progress)[:count]

    def evaluate(
        self,
        method: Method | str = Method.BEST,
        k: int = DEFAULT_K,
        folds: FoldCount = None,
        progress: Progress = silent,
        *,
        discount: float = DISCOUNT,
    ) -> Evaluation:
        """Cross-validate a method on the melodies that belong to songs.

        `folds` is a number, "loo" to leave one out, or None for the labels' folds, or else three.
        `discount` is the share of a count that the "paper" and "trees" models give up when they back off.
        A song that is the same tune as the true one counts as right, as `identify` gives them as one answer.
        """
        collection, method = self._in_songs(progress), Method(method)
        fixed = {v.id: v.fold for v in self.variations() if v.fold is not None}

        folded = make_folds(collection, folds, fixed)
        return cross_validate(
            collection,
            folded,
            method,
            k,
            progress,
            lambda entry: self.as_query(entry, method),
            discount,
            are_one_tune,
        )

    def as_query(self, entry: Entry, method: Method) -> Features:
        """A variation's features, with its other plausible barrings for the method that tries them."""
        if method is not Method.TREES:
            return entry.features
        if entry.features not in self._rebarred:
            work = self.work(entry.id)
            others = () if work.barred else other_barrings(work, self.choices(entry.id))
            self._rebarred[entry.features] = tuple(map(Features.of, others))
        rebarred = self._rebarred[entry.features]
        return replace(entry.features, rebarred=rebarred) if rebarred else entry.features

    def evaluate_all(
        self, folds: FoldCount = None, progress: Progress = silent, *, discount: float = DISCOUNT
    ) -> list[Evaluation]:
        """One evaluation for each row of `TABLE`, on the same folds."""

        def overall(done: int, total: int, activity: str) -> None:
            progress(len(rows) * total + done, len(TABLE) * total, activity)

        rows: list[Evaluation] = []
        for method, k in TABLE:
            rows.append(self.evaluate(method, k, folds, overall, discount=discount))
        return rows

    def fold_ranking(self, evaluation: Evaluation, outcome: Outcome) -> Ranking:
        """The whole ranking behind an outcome, from the models of its fold."""
        return self._identify(
            self.open(outcome.id),
            evaluation.method,
            evaluation.k,
            evaluation.left_out(outcome),
            evaluation.discount,
        )

    def explain(self, ranking: Ranking, first: str, second: str) -> Explanation:
        """Compare two songs, with the models that made the ranking."""
        if isinstance(ranking, SungRanking):
            return explain_sung(ranking, self._in_songs(), (first, second), self.melody)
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

    def left_out(self, opened: OpenMelody) -> frozenset[int]:
        """The ids that a melody is not ranked against: its own, and those of its twins in its own song."""
        if opened.id is None or opened.id not in (collection := self.collection().in_songs).entries:
            return frozenset()
        return twin_groups(collection.songs[collection.entries[opened.id].song])[opened.id]

    def _in_songs(self, progress: Progress = silent) -> Collection:
        collection = self.collection(progress)
        if collection.entries and not collection.in_songs.entries:
            raise InputError("no melody belongs to a song yet: look for similar melodies instead")
        return collection.in_songs

    def _identify_in_all_parts(
        self, opened: OpenMelody, k: int, left_out: frozenset[int], libraries: Sequence[Songs]
    ) -> Ranking:
        line, shelves = sought_line(opened), [self.parts.shelf(scores=True)]
        unmeasured = not (line.measured or isinstance(opened.work, Transcript))  # a curve has times
        among_chants = unmeasured and is_mostly_chant(self.parts.shelf(scores=False).shelf)
        shelves += [self.parts.shelf(scores=False)] if among_chants else []
        sources = [it for own in shelves if (it := Songs.of(own, left_out))] + [*libraries]
        ranking: Ranking
        if isinstance(opened.work, Transcript):
            book = self.collection().in_songs if sources else self._in_songs()
            ranking = sung = rank_sung(opened.work, opened.melody, book, sources)
            lines = sung.lines
        else:
            if sources and (among_chants or not self.collection().in_songs.entries):
                ranking = Ranking(opened.melody, Method.BEST, k, (), 1.0, left_out)
            else:
                ranking = self._identify(opened, Method.BEST, k, left_out)
            ranking, lines = with_voices(ranking, line, sources) if sources else (ranking, {})
        songs = Collection([]) if among_chants else self.collection()  # chants' features are not loaded

        def same(*pair: str) -> bool:
            if all(song in songs.songs for song in pair):
                return are_one_tune(songs, *pair)
            return any(starmap(are_one_line, product(*map(lines_of, pair))))

        @cache
        def lines_of(song: str) -> list[Line]:
            own = (self.open(entry.id) for entry in songs.songs.get(song, ())[:_LINES])
            return [lines[song]] if song in lines else [*map(sought_line, own)]

        return replace(ranking, candidates=joined(ranking.candidates, same))

    def _identify(
        self, opened: OpenMelody, method: Method, k: int, left_out: frozenset[int], discount: float = DISCOUNT
    ) -> Ranking:
        scorer = method.scorer(self._in_songs().changed(removed=left_out), k, discount)
        # The tree models depend on the bars, so they try the other barrings too.
        rebarred = (
            other_barrings(opened.work, opened.choices) if opened.work and method is Method.TREES else []
        )
        weighted = opened.readings or [(1.0, opened.melody)]
        candidates, none = rank(
            scorer, [(weight, Features.of(melody, rebarred)) for weight, melody in weighted]
        )
        return Ranking(opened.melody, method, k, candidates, none, left_out, tuple(rebarred), discount)
