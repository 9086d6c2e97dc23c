"""The figures of docs/accuracy/melodies.md: python -m tests.benchmarks.melodies [PART...]"""

import sys
import time
from dataclasses import replace

import numpy as np

from scoreseek import metrics
from scoreseek.engine.melodies.subjects import other_barrings
from scoreseek.melody.ranking.alignment import similarity
from scoreseek.melody.ranking.collection import Collection, Entry
from scoreseek.melody.ranking.evaluation import cross_validate, make_folds
from scoreseek.melody.ranking.features import Features
from scoreseek.melody.ranking.methods import DEFAULT_K, TABLE, Method, rank
from scoreseek.melody.ranking.neighbours import more_like
from tests.benchmarks.melody_data import collection_of, folder, fragment, hummed, library, mtc, sample


def halves(values, samples):
    """The mean over all queries, over the tuning ones, and over the others."""
    values, tuning = np.array(values, float), np.array([item.tuning for item in samples])
    groups = {"all": values, "tune": values[tuning], "report": values[~tuning]}
    return "  ".join(f"{name} {100 * np.nanmean(group):.1f}" for name, group in groups.items())


def evaluate(samples, method, k=DEFAULT_K, folds=None):
    collection = collection_of(samples)
    fixed = {id: item.fold for id, item in enumerate(samples)}

    def as_query(entry):
        item = samples[entry.id]
        return (
            Features.of(item.melody, other_barrings(item.piece)) if method is Method.TREES else item.features
        )

    evaluation = cross_validate(
        collection, make_folds(collection, folds, fixed), method, k, as_query=as_query
    )
    return replace(evaluation, outcomes=tuple(sorted(evaluation.outcomes, key=lambda outcome: outcome.id)))


def show(form, method, k=DEFAULT_K, folds=None):
    evaluation = evaluate(mtc(form), method, k, folds)
    print(
        f"{form} {folds or 'folds'} {evaluation.caption}: {100 * evaluation.success:.1f}",
        f"± {100 * evaluation.dispersion:.1f}, {len(evaluation.misses)} misses,",
        f"{len(evaluation.abstentions)} none of these, {evaluation.twins} twins;",
        halves([outcome.rank == 1 for outcome in evaluation.outcomes], mtc(form)),
    )
    return evaluation


def identify(collection, features):
    """(first candidate, probability of none) for each query."""
    scorer = Method.BEST.scorer(collection, DEFAULT_K)
    return [(candidates[0], none) for candidates, none in (rank(scorer, [(1, s)]) for s in features)]


def table():
    for method, k in TABLE:
        show("krn", method, k)


def midi():
    for method in (Method.PAPER, Method.TREES, Method.BEST):
        show("midi", method)
    show("midi", Method.BEST, folds="loo")


def twins():
    evaluation = evaluate(mtc("krn") + mtc("midi"), Method.BEST, folds="loo")
    print(
        f"kern and MIDI together, leaving one out: {100 * evaluation.success:.1f}, {evaluation.twins} twins"
    )


def absent():
    """Leave one out; then leave each song out, and see whether its variations get "none of these"."""
    samples, outcomes = mtc("krn"), show("krn", Method.BEST, folds="loo").outcomes
    print("  missed:", [samples[outcome.id].name for outcome in outcomes if outcome.rank > 1])
    collection, rejected = collection_of(samples), np.empty(len(samples))
    for entries in collection.songs.values():
        ids = [entry.id for entry in entries]
        answers = identify(collection.changed(removed=ids), [entry.features for entry in entries])
        rejected[ids] = [none > first.probability for first, none in answers]
    print("kept", halves([np.nan if o.rank > 1 else not o.none_of_these for o in outcomes], samples))
    print("rejected", halves(rejected, samples))
    curve = metrics.reliability([o.rank == 1 for o in outcomes], [o.probability for o in outcomes])
    print("probability, right, count:", curve.score.round(2), curve.right.round(2), curve.count)


def scarce():
    """One example of each song, in each of five draws; then fragments against the other folds."""
    samples, random = mtc("krn"), np.random.default_rng(1)
    collection, right, asked = collection_of(samples), [], []
    for _ in range(5):
        examples = [
            samples[entries[random.integers(len(entries))].id] for entries in collection.songs.values()
        ]
        queries = [item for item in samples if not any(item is example for example in examples)]
        answers = identify(collection_of(examples), [item.features for item in queries])
        right += [first.song == item.song for (first, _), item in zip(answers, queries, strict=True)]
        asked += queries
    print("one example a song:", halves(right, asked))
    right, asked = [], []
    for fold in sorted({item.fold for item in samples}):
        queries = [item for item in samples if item.fold == fold]
        others = collection_of([item for item in samples if item.fold != fold])
        answers = identify(others, [Features.of(fragment(item.melody, random)) for item in queries])
        right += [first.song == item.song for (first, _), item in zip(answers, queries, strict=True)]
        asked += queries
    print("fragments:", halves(right, asked))


def similar():
    samples = mtc("krn")
    collection, precisions = collection_of(samples), []
    for id, item in enumerate(samples):
        found = more_like(item.features, collection.changed(removed=[id]))
        precisions.append(
            metrics.average_precision([n.song == item.song for n in found], range(len(found), 0, -1))
        )
    print("more like this, MAP × 100:", halves(precisions, samples))


def performed():
    for kind in ("takes", "takes-noisy"):
        takes = hummed(kind)
        answers = identify(collection_of(hummed("references")), [take.features for take in takes])
        print(
            kind, halves([first.song == t.song for (first, _), t in zip(answers, takes, strict=True)], takes)
        )
        print("  none of these", halves([none > first.probability for first, none in answers], takes))
    scores = [sample(path, path.stem) for path in sorted((folder() / "piano").glob("*.musicxml"))]
    played = [sample(path, path.stem[:-4]) for path in sorted((folder() / "piano").glob("*.mid"))]
    answers = identify(collection_of(mtc("krn") + scores), [item.features for item in played])
    for item, (first, _) in zip(played, answers, strict=True):
        print(f"{item.name}: {first.song} {first.probability:.3f}")


def scale(size=10_000, count=100):
    """Each melody is a song of its own. Half the queries are from the same books, and half from MTC-ANN."""
    melodies = library("essenFolksong", "oneills1850")
    tunes = [Features.of(melodies[i]) for i in np.random.default_rng(1).permutation(len(melodies))]
    collection = Collection(Entry(id, str(id), features) for id, features in enumerate(tunes[:size]))
    queries = (
        tunes[size:][: count // 2] + [item.features for item in mtc("krn") if not item.tuning][: count // 2]
    )
    identify(collection, queries[:1])
    started = time.process_time()
    identify(collection, queries)
    shortlisted = time.process_time()
    nearest = [np.argmax([similarity(query.traits, s.traits) for s in tunes[:size]]) for query in queries]
    times = np.diff([started, shortlisted, time.process_time()]) * 1000 / len(queries)
    found = sum(str(id) in collection.shortlist(query) for id, query in zip(nearest, queries, strict=True))
    print(f"the nearest melody is on the shortlist for {found} of {len(queries)} queries")
    print("CPU ms a query: identify {:.0f}, alignment with every melody {:.0f}".format(*times))


PARTS = {part.__name__: part for part in (table, midi, twins, absent, scarce, similar, performed, scale)}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
