"""Rankings and evaluations count what they should, and say what they found."""

import csv
import shutil
import sqlite3
import zlib
from contextlib import closing
from dataclasses import replace

import pytest

from scoreseek.engine.melodies import export_evaluations, export_outcomes
from scoreseek.engine.project import Project
from scoreseek.melody.files import read_text
from tests.engine.melodies.listing import id_of, random_tune, write_labels
from tests.fixtures import VERSIONS
from tests.melody.tunes import SONGS, STRANGER, tune, write_abc

JOY = "M:4/4\nL:1/4\nK:D\nFFGA|AGFE|DDEF|FEE2|"


def exported(path, export, *results):
    export(path, *results)
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def run_sql(path, statement):
    with closing(sqlite3.connect(path)) as sql, sql:
        return sql.execute(statement).fetchall()


@pytest.mark.parametrize("read_only", [False, True])
def test_an_old_project_without_its_derived_data_is_ranked(tmp_path, read_only):
    path = shutil.copy(VERSIONS[0] / "project.scoreseek", tmp_path)
    run_sql(path, "DELETE FROM sketches WHERE id = 3")
    with Project(path) as project:
        if read_only:
            project.database.rows("PRAGMA query_only = ON")
        assert project.melodies.identify(read_text(JOY)).candidates[0].song == "Ode to Joy"
    assert run_sql(path, "SELECT count(*) FROM features") == [(0 if read_only else 3,)]


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM features",
        "UPDATE features SET version = 0",
        "UPDATE features SET forest = replace(forest, '4', '3')",
        "UPDATE features SET traits = x''",
        "UPDATE features SET traits = 7",
    ],
)
def test_features_that_are_missing_stale_or_damaged_are_made_again(project, melodies, damage):
    ranked, stored = melodies.identify(1, "paper").candidates, run_sql(project.path, "SELECT * FROM features")
    run_sql(project.path, damage)
    with Project(project.path) as reopened:
        assert reopened.melodies.identify(1, "paper").candidates == ranked
    assert run_sql(project.path, "SELECT * FROM features") == stored


@pytest.mark.parametrize(
    "spoil",
    [
        lambda forest, traits: (f"0({' '.join('7' * 5000)})\n{forest}", traits),
        lambda forest, traits: (f"0(0 12)\n{forest}", traits),
        lambda forest, traits: ("0", traits),
        lambda forest, traits: (forest, b""),
        lambda forest, traits: (forest, traits[4:]),
        lambda forest, traits: (forest, b"\0\0\xc0\x7f" + traits[4:]),
        lambda forest, traits: (forest, traits[:-4] + b"\0\0\xc0\x7f"),
    ],
)
def test_malformed_features_are_not_trusted_even_with_a_right_checksum(project, melodies, spoil):
    from scoreseek.engine.melodies.records import checksum

    ranked = melodies.identify(1, "edit").candidates
    select = "SELECT piece, choices, forest, traits FROM melodies JOIN features USING (id) WHERE id = 2"
    ((piece, choices, *features),) = run_sql(project.path, select)
    forest, traits = spoil(features[0], zlib.decompress(features[1]))
    values = [checksum(piece, choices, forest, zlib.compress(traits)), forest, zlib.compress(traits)]
    with project.database.transaction() as sql:
        sql.execute("UPDATE features SET checksum = ?, forest = ?, traits = ? WHERE id = 2", values)
    with Project(project.path) as reopened:
        assert reopened.melodies.identify(1, "edit").candidates == ranked
    assert run_sql(project.path, select) == [(piece, choices, *features)]


@pytest.mark.parametrize("folds", [None, 2, "loo"])
@pytest.mark.parametrize("twin", ["transposed", "in longer notes", "with its repeats played"])
def test_twins_are_never_each_others_evidence(project, tmp_path, twin, folds):
    """Each song has two unrelated tunes, so only a twin could name it."""
    rows = []
    for seed in range(8):
        text = random_tune(seed)
        write_abc(tmp_path / f"songs/a{seed}.abc", text)
        path = write_abc(tmp_path / f"songs/b{seed}.abc", f"{text} {text}" if "repeats" in twin else text)
        changes = {"transposed": ("K:C", "K:C#"), "in longer notes": ("M:4/4\nL:1/4", "M:4/2\nL:1/2")}
        path.write_text(path.read_text().replace(*changes.get(twin, ("", ""))))
        rows += [f"a{seed},{seed // 2},{seed % 2}", f"b{seed},{seed // 2},{2 + seed % 2}"]
    project.melodies.add([tmp_path / "songs"], write_labels(tmp_path, "\n".join(["file,song,fold", *rows])))
    evaluation = project.melodies.evaluate(folds=folds)
    assert evaluation.success < 0.7
    assert (len(evaluation.outcomes), evaluation.twins) == (16, 16)
    assert project.melodies.explain_outcome(evaluation, evaluation.outcomes[0]).first.variation in (2, 10)
    assert project.melodies.identify(1).left_out == {1, 9}


def test_variations_that_differ_in_one_note_or_one_length_are_not_twins(project, tmp_path):
    joy = SONGS["Joy"][0]
    for number, text in enumerate([joy, joy.replace("G G", "G A", 1), joy.replace("G G", "G:3/2 G:1/2", 1)]):
        write_abc(tmp_path / f"songs/Joy/{number}.abc", text)
    project.melodies.add([tmp_path / "songs"])
    assert project.melodies.evaluate(folds="loo").twins == 0


def test_real_kern_and_midi_twins_leave_the_figures_as_they_are(project, real_data, tmp_path):
    folk = real_data / "melodies/mtc-ann"
    names = [path.stem for path in sorted((folk / "krn").iterdir())[:60]]
    results = []
    for form in ("krn/{}.krn", "midi/{}.mid"):
        project.melodies.add([folk / form.format(name) for name in names], folk / "labels.csv")
        results.append({o.id: o.rank for o in project.melodies.evaluate(folds="loo").outcomes if o.id <= 60})
    assert results[0].keys() == results[1].keys()
    assert project.melodies.evaluate(folds="loo").twins == 120


def test_a_tune_after_the_two_thousandth_note_is_found(melodies, tmp_path):
    melodies.add([write_abc(tmp_path / "long.abc", f"{random_tune(0, bars=600)} {STRANGER}", "Long")])
    ranking = melodies.identify(tune(STRANGER))
    assert (ranking.candidates[0].song, ranking.none_of_these) == ("Long", False)
    assert min(note for _, note in melodies.explain(ranking, "Long", "Joy").first.pairs) > 2000


def test_the_verdict_is_the_head_of_its_list(melodies):
    words = SONGS["Joy"][0].split()
    queries = [
        f"{' '.join(words[:n])} {random_tune(seed, bars=2)}" for n in range(4, 16) for seed in range(12)
    ]
    rankings = [melodies.identify(tune(query)) for query in queries]
    verdicts = [ranking.none_of_these for ranking in rankings]
    assert verdicts == [ranking.none_probability > ranking.candidates[0].probability for ranking in rankings]
    assert set(verdicts) == {True, False}


def test_first_places_and_abstentions_are_reported_apart(melodies, tmp_path):
    melodies.add([write_abc(tmp_path / "stranger.abc", STRANGER)], song="Joy")
    evaluation, stranger = melodies.evaluate(folds="loo"), id_of(melodies, "stranger")
    rows = exported(tmp_path / "out.csv", export_outcomes, evaluation, {stranger: "it"})
    assert [row["variation"] for row in rows if row.get("none_of_these") == "True"] == ["it"]
    assert exported(tmp_path / "out.csv", export_evaluations, [evaluation])[0]["none_of_these"] == "1"
    explanation = melodies.explain_outcome(evaluation, evaluation.abstentions[0])
    assert explanation.sentence.startswith("The answer is “none of these”")


def test_folds_keep_the_labels_numbers(melodies, tmp_path):
    rows = [f"{song.lower()}{n},{song},{fold}" for song in SONGS for n, fold in ((1, 0), (2, 2), (3, 7))]
    melodies.add([tmp_path / "songs"], write_labels(tmp_path, "\n".join(["file,song,fold", *rows])))
    names = {id_of(melodies, f"joy{n}"): f"joy{n}" for n in (1, 2, 3)}
    rows = exported(tmp_path / "out.csv", export_outcomes, melodies.evaluate(), names)
    assert [(row["variation"], row["fold"]) for row in rows if row["variation"]] == [
        ("joy1", "0"),
        ("joy2", "2"),
        ("joy3", "7"),
    ]


def test_chant_is_asked_about_in_one_barring_only(melodies):
    chant = read_text("1---f--g--h--g--f--d--f--g--h--k--j--h--g--h--g--f--e--f--g--f---4")
    measured = replace(chant, voices=(replace(chant.voices[0], unmeasured=False),))
    assert melodies.identify(measured, "trees").rebarred and not melodies.identify(chant, "trees").rebarred
