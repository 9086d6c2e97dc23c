import csv
from fractions import Fraction

import pytest

from scoreseek.engine import processes
from scoreseek.engine.melodies import export_evaluations, export_outcomes, export_rankings, importing
from scoreseek.engine.project import Project
from scoreseek.errors import InputError
from scoreseek.melody.model import Choices, Key, Metre
from scoreseek.melody.ranking.features import Features
from scoreseek.notation.work import Work
from scoreseek.progress import Cancelled
from tests.engine.melodies.listing import id_of, listing
from tests.melody.tunes import SONGS, STRANGER, tune, write_abc, write_songs


def test_the_song_comes_from_the_labels_else_the_sub_folder_else_the_title(project, tmp_path):
    folder = tmp_path / "Canción"
    for name in ("sub/a.abc", "sub/b.abc", "c.abc", "other/b.abc", ".hidden/d.abc"):
        write_abc(folder / name, STRANGER, title=f"Title of {name}")
    (folder / "broken.krn").write_text("not music")
    (folder / "notes.txt").write_text("not a melody file")
    labels = tmp_path / "labels.csv"
    labels.write_text("file,song,fold\nA,Labelled,2\nother\\b.abc,Elsewhere,1\nlost.abc,Lost,1\n")

    added = project.melodies.add([folder, tmp_path / "absent.mid"], labels)
    assert listing(project.melodies) == {
        "Elsewhere": ["b"],
        "Labelled": ["a"],
        "sub": ["b"],
        "Title of c.abc": ["c"],
    }
    assert project.melodies.variation(id_of(project.melodies, "a")).fold == 2
    assert [failure.source for failure in added.failures] == [
        str(tmp_path / "absent.mid"),
        str(folder / "broken.krn"),
    ]
    assert added.unmatched_labels == ("lost.abc",)


def test_adding_twice_reads_nothing_again_but_takes_new_labels(melodies, tmp_path, monkeypatch):
    monkeypatch.delattr(importing, "piece_readers")
    labels = tmp_path / "labels.csv"
    labels.write_text("file,song\njoy1,Ode\n")
    added = melodies.add([(tmp_path / "songs").rename(tmp_path / "moved")], labels)
    assert (added.ids, added.already_there, len(melodies)) == ((), 9, 9)
    assert listing(melodies)["Ode"] == ["joy1"]


def test_pieces_are_added_once(project):
    pieces = [("Song", "first", Work.of_notes("first", tune(STRANGER).notes))]
    assert [len(project.melodies.add_pieces(pieces).ids) for _ in range(2)] == [1, 0]


def test_a_cancelled_add_leaves_nothing(project, tmp_path):
    def cancel(done, total, activity):
        if done == 5:
            raise Cancelled

    with pytest.raises(Cancelled):
        project.melodies.add([write_songs(tmp_path / "songs")], progress=cancel)
    assert len(project.melodies) == 0


def test_worker_processes_give_the_same_rows(tmp_path, monkeypatch):
    paths = sorted(write_songs(tmp_path).rglob("*.abc"))
    paths.append(book := tmp_path / "book.volpiano")  # which is shared out, and holds one that is empty
    book.write_text("".join(f"1---{'fg' * count}---3\n" for count in range(5, -1, -1)))
    monkeypatch.setattr(importing, "_LARGE_BOOK", 0)
    monkeypatch.setattr(importing, "_SHARE", 4)
    expected = [importing.prepare_file(path) for path in paths]
    monkeypatch.setattr(processes, "_TRIAL_SECONDS", 0)
    monkeypatch.setattr(processes, "_WORTH_A_POOL", 0)
    read_here, read = [], importing.interpret
    monkeypatch.setattr(importing, "interpret", lambda work: read_here.append(work) or read(work))
    assert importing.prepare_files(paths, 2, lambda *_: None) == expected
    assert len(read_here) == 3 and len(expected[-1]) == 6


@pytest.mark.parametrize("method", ["best", "trees", "paper", "edit"])
def test_rankings_follow_every_edit_and_its_undoing(project, melodies, method):
    def ranked(melodies):
        return melodies.identify(tune(SONGS["Joy"][0]), method).candidates

    joys = [variation.id for variation in melodies.songs()[1].variations]
    edits = [
        lambda: melodies.move(joys[:1], "Jacques"),
        lambda: melodies.rename_song("Joy", "Ode"),
        lambda: melodies.merge(["Joy", "Twinkle"], "Both"),
        lambda: melodies.delete(joys),
        lambda: melodies.set_choices(joys[0], Choices(key=Key(2), metre=Metre(3, 4))),
    ]
    before = ranked(melodies)
    for edit in edits:
        edit()
        with Project(project.path) as reopened:
            assert ranked(melodies) == ranked(reopened.melodies) != before
        project.undo()
        assert ranked(melodies) == before


def test_choices_and_names_are_kept(melodies):
    id, choices = id_of(melodies, "joy1"), Choices(0, Key(9, minor=True), Metre(3, 4), Fraction(0))
    melodies.set_choices(id, choices)
    melodies.rename(id, " first ")
    assert (melodies.choices(id), melodies.variation(id).name) == (choices, "first")
    assert melodies.collection().entries[id].features.forest == Features.of(melodies.melody(id)).forest
    assert melodies.melody(id).key == Key(9, minor=True)


def test_bad_edits_are_refused(melodies):
    with pytest.raises(InputError, match="empty"):
        melodies.rename_song("Joy", " ")
    with pytest.raises(InputError, match="no part"):
        melodies.set_choices(1, Choices(part=7))
    with pytest.raises(InputError, match="no longer"):
        melodies.identify(99)
    assert melodies.choices(1) == Choices()


def test_an_edit_by_another_program_is_noticed(project, melodies):
    assert melodies.identify(id_of(melodies, "joy1")).candidates[0].song == "Joy"
    with Project(project.path) as other:
        other.melodies.rename_song("Joy", "Ode")
    assert melodies.identify(id_of(melodies, "joy1")).candidates[0].song == "Ode"


def test_a_stored_query_is_left_out_of_its_song(melodies, tmp_path):
    (id,) = melodies.add([write_abc(tmp_path / "lone.abc", STRANGER, "Lone")]).ids
    assert melodies.identify(id).none_of_these
    assert melodies.identify(melodies.work(id)).candidates[0].song == "Lone"
    assert id not in [neighbour.id for neighbour in melodies.more_like_this(id)]


def test_a_miss_is_explained_by_the_models_of_its_fold(melodies):
    stray = id_of(melodies, "twinkle1")
    melodies.move([stray], "Joy")
    evaluation = melodies.evaluate("paper", 3, folds=2)
    (miss,) = (outcome for outcome in evaluation.misses if outcome.id == stray)
    explanation = melodies.explain_outcome(evaluation, miss)
    assert (explanation.first.song, explanation.second.song) == ("Joy", "Twinkle")
    assert explanation.difference < 0
    assert not {explanation.first.variation, explanation.second.variation} & evaluation.left_out(miss)
    assert (
        explanation.first.forks[0].nodes[0].count == 0
    )  # only the query has this bar, in the song it was put in


def test_exports_keep_formulas_as_text(melodies, tmp_path):
    def rows(export, *results):
        export(tmp_path / "out.csv", *results)
        with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    melodies.rename_song("Joy", "=1+1")
    id, table = id_of(melodies, "joy1"), melodies.evaluate_all()
    first = rows(export_rankings, [melodies.identify(id)])[0]
    assert (first["rank"], first["song"]) == ("1", "'=1+1")
    assert [(row["method"], row["success"]) for row in rows(export_evaluations, table)][-1] == ("Best", "1.0")
    assert [row["chosen"] for row in rows(export_outcomes, table[-1], {id: "it"}) if row["variation"]] == [
        "'=1+1"
    ]


def test_real_folk_variants_and_humming(project, real_data, tmp_path):
    folk, melodies = real_data / "melodies/mtc-ann", project.melodies
    assert len(melodies.add([folk / "krn"], folk / "labels.csv").ids) == 360
    assert melodies.evaluate("paper", 3).success >= 0.88
    assert melodies.evaluate("trees", 3).success >= 0.92
    assert melodies.evaluate("best").success >= 0.975

    melodies.add([real_data / "melodies/hummed/references"])
    takes = sorted((real_data / "melodies/hummed/takes").glob("F04_*.mid"))[::4]
    named = [melodies.identify(importing.read_melodies(take)[0][0]).candidates[0].song for take in takes]
    assert named == [f"song-{take.name.split('_')[1]}" for take in takes]
