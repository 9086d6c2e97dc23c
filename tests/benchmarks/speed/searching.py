"""Opening and searching simulated projects of 10,000 and 100,000 staves."""

import random
import sqlite3
from contextlib import closing
from dataclasses import replace
from functools import partial
from statistics import mean

from scoreseek.engine.project import Project
from scoreseek.manuscript.search.packing import CERTAIN
from scoreseek.notation.staff_pitches import note_degrees
from scoreseek.notation.symbols import symbols_of
from scoreseek.queries.query import melodic_term
from tests.benchmarks.speed.projects import simulated_project
from tests.benchmarks.speed.rows import Row, afresh, command, compared, growth, seconds, timed

SMALL, LARGE = 10_000, 100_000
THRESHOLD = 0.5

_PAIR = "FROM scores a JOIN scores b USING (staff) WHERE a.token = ?1 AND b.token = ?2 AND a.score >= ?4"
FORMS = {  # each with SQL for the staves that score at least ?4
    "{} AND {}": f"SELECT staff, min(a.score, b.score) {_PAIR} AND b.score >= ?4",
    "{} OR {} OR {}": "SELECT staff, max(score) FROM scores WHERE token IN (?1, ?2, ?3) AND score >= ?4 "
    "GROUP BY staff",
    "{} AND NOT {}": "SELECT a.staff, min(a.score, 1 - ifnull(b.score, 0)) FROM scores a "
    "LEFT JOIN scores b ON b.token = ?2 AND b.staff = a.staff "
    "WHERE a.token = ?1 AND a.score >= ?4 AND 1 - ifnull(b.score, 0) >= ?4",
    "{} AND ({} OR {})": "SELECT staff, min(a.score, max(b.score)) FROM scores a JOIN scores b USING (staff) "
    "WHERE a.token = ?1 AND b.token IN (?2, ?3) AND a.score >= ?4 AND b.score >= ?4 GROUP BY staff",
}


def prepare(folder):
    return {staves: simulated_project(folder, staves) for staves in (SMALL, LARGE)}


def rows(folder):
    paths = prepare(folder)
    with Project(paths[SMALL]) as small, Project(paths[LARGE]) as large:
        readings = [
            staff.reading.best for page in small.pages.all()[:25] for staff in small.pages.staves(page.id)
        ]
        chance = random.Random(0)
        symbols = [token for reading in readings for token in reading]
        booleans = [(form, chance.sample(symbols, 3)) for form in FORMS for _ in range(5)]
        passages = [_passage(readings, length, chance) for length in range(4, 9) for _ in range(3)]
        yield from _booleans(large, booleans)
        yield _intervals(large, passages)
        kinds = {
            "Boolean query": [(form.format(*tokens),) for form, tokens in booleans],
            "Interval query": [(passage,) for passage in passages],
            "Interval query allowing one error": [(passage, 1) for passage in passages[::3]],
            "A shape at any position": [("note.minima",), ("clef.C",)],
            "Three symbols in a row": [(f'"{" ".join(reading[5:8])}"',) for reading in readings[:5]],
        }
        for kind, calls in kinds.items():
            yield _growth(kind, *(_mean_time(project.search, calls) for project in (large, small)))
        thorough = (
            _mean_time(partial(p.search, lowest=0), kinds["Interval query"][::3]) for p in (large, small)
        )
        yield _growth("Interval query for a threshold under 0.01", *thorough)
        yield _growth(
            "Passages that recur",
            *(seconds(p.search.concordances, between_books=False) for p in (large, small)),
        )
        staves = large.pages.written_staves()

    first = [afresh(_first_times, paths[size]) for size in (LARGE, SMALL)]
    for step, times in zip(first[0], zip(*(each.values() for each in first), strict=True), strict=True):
        yield _growth(step, *times)
    runs = [command("pages", "search", paths[size], "intervals(+2 +2 -3 -2)") for size in (LARGE, SMALL)]
    yield _growth("`pages search`, intervals", *(run.seconds for run in runs))
    most, least = (run.megabytes for run in runs)
    yield Row("Its memory", f"{most:.0f} MB", f"{least:.0f} MB, 10,000 staves", "", "1 GB", most < 1000)
    size = paths[LARGE].stat().st_size / staves / 1000
    yield Row("File size, 100,000 staves", f"{size:.2f} kB a staff", target="3 kB", met=size <= 3)


def _booleans(project, queries):
    """The table holds only the symbols asked for, and lies in memory: both favour the baseline."""
    index, ours, ranking, cutting = project.search.index(), [], [], []
    with closing(sqlite3.connect(":memory:")) as sql:
        sql.execute("CREATE TABLE scores (token, staff, score, PRIMARY KEY (token, staff)) WITHOUT ROWID")
        for token in sorted({token for _, tokens in queries for token in tokens}):
            results = project.search(token)
            found = [(token, hit.staff, hit.probability) for hit in results.hits(1 / CERTAIN)]
            sql.executemany("INSERT INTO scores VALUES (?, ?, ?)", sorted(found))

        def ask(form, tokens, least):
            return sql.execute(f"{FORMS[form]} ORDER BY 2 DESC, 1", [*tokens, least]).fetchall()

        for form, tokens in queries:
            time, results = timed(project.search, form.format(*tokens))
            ours.append(time)
            ranking.append(seconds(ask, form, tokens, 1e-9))
            time, hits = timed(ask, form, tokens, THRESHOLD)
            cutting.append(time)
            assert hits == [(hit.staff, hit.probability) for hit in results.hits(THRESHOLD)]
    work = f"Boolean query over {len(index.ids):,} staves"
    yield compared(work, mean(ours), mean(ranking), "SQL ranking the same staves", 10)
    yield compared("The same", mean(ours), mean(cutting), f"SQL for scores from {THRESHOLD} only")


def _intervals(project, passages):
    index, ours, baseline, same = project.search.index(), [], [], 0
    project.search(passages[0])
    for passage in passages:
        time, results = timed(project.search, passage)
        ours.append(time)
        time, scores = timed(index.matcher(True).scores, passage, 0, range(len(index.ids)), prefiltered=False)
        baseline.append(time)
        same += {hit.staff for hit in results.hits(THRESHOLD)} == set(index.ids[scores >= THRESHOLD].tolist())
    work = f"Interval query over {len(index.ids):,} staves (the same hits in {same} of {len(passages)})"
    row = compared(work, mean(ours), mean(baseline), "the same scoring on every staff", 10)
    return replace(row, met=row.met and same == len(passages))


def _passage(readings, length, chance):
    melodies = (list(note_degrees(symbols_of(reading)).values()) for reading in readings)
    pitches = chance.choice([melody for melody in melodies if len(melody) >= length])
    start = chance.randrange(len(pitches) - length + 1)
    return melodic_term("intervals", pitches[start : start + length])


def _mean_time(search, calls):
    search(*calls[0])
    return mean(seconds(search, *call) for call in calls)


def _first_times(path):
    opening, project = timed(Project, path)
    with project:
        first, later = (seconds(project.search, query) for query in ("clef.C-L1", "intervals(+2 +2 -3 -2)"))
        project.staves.confirm(project.search.index().ids[0].item())
        edited = seconds(project.search, "clef.C-L1")
        project.undo()
    return {
        "Opening": opening,
        "First search, which loads the index": first,
        "First interval query after it": later,
        "First search after a staff has changed": edited,
    }


def _growth(work, large, small):
    return growth(work, large, small, f"{LARGE:,} staves", f"{SMALL:,} staves")
