import csv

import numpy as np

from scoreseek.engine.project import Project
from scoreseek.melody.families import grouping
from scoreseek.melody.families.grouping import group
from scoreseek.melody.families.likeness import Tune
from scoreseek.melody.ranking.traits import traits_of
from tests.melody.tunes import SONGS, STRANGER, tune


def test_families_are_found_without_labels_and_a_stranger_is_left_alone(songs):
    songs.melodies.add([tune(STRANGER), tune(SONGS["Joy"][0], transpose=3)], no_songs=True)
    songs.melodies.move(range(1, 12), "All")
    proposal = songs.explore.families()
    assert proposal.families == ((4, 5, 6, 11), (1, 2, 3), (7, 8, 9))
    assert proposal.duplicates_in(proposal.families[0]) == [(4, 11)]
    assert songs.undo_label == "Move to song"


def test_a_proposal_is_split_merged_accepted_and_exported(songs, tmp_path):
    proposal = songs.explore.families()
    jacques, joy, twinkle = proposal.families
    songs.explore.merge([twinkle, jacques])
    assert songs.explore.families().families == (jacques + twinkle, joy)
    songs.explore.split(songs.explore.graph(jacques + twinkle).branch())
    songs.explore.split([4])
    assert sorted(songs.explore.families().families) == [jacques, (5, 6), twinkle]
    songs.explore.forget_regroupings()

    songs.melodies.move(joy, None)
    songs.melodies.rename(4, "Twinkle")
    songs.melodies.set_field(joy, "title", "Twinkle")
    names = songs.explore.names(proposal.families)
    assert names == ["Jacques", "Twinkle (2)", "Twinkle"]
    songs.explore.accept(dict(zip(proposal.families, names, strict=True)))
    assert songs.melodies.variation(5).song == "Twinkle (2)"
    assert songs.explore.families() is proposal
    songs.undo()
    assert songs.melodies.variation(5).song is None

    proposal.export(tmp_path / "pairs.csv", songs.explore.catalogue().by_id)
    with (tmp_path / "pairs.csv").open(encoding="utf-8-sig") as file:
        assert sorted(row["family"] for row in csv.DictReader(file) if row["family"]) == [*"111222333"]


def test_splits_and_merges_outlast_closing_and_new_music_and_are_undone(songs, monkeypatch):
    jacques, joy, twinkle = songs.explore.families().families
    songs.explore.merge([twinkle, jacques])
    songs.explore.split([4])
    with Project(songs.path) as again, monkeypatch.context() as patch:
        patch.delattr("scoreseek.engine.exploring.families.group")  # the proposal is kept too
        assert again.explore.families().families == (jacques + twinkle, joy[1:])
    songs.undo()
    songs.melodies.add(tune(SONGS["Twinkle"][1], transpose=2), no_songs=True)
    songs.melodies.delete([1])
    assert songs.explore.families().families == ((2, 3, *twinkle, 10), joy)


def test_a_commonplace_tune_needs_more_likeness_to_join_a_family():
    pairs = np.array([(0, other) for other in range(2, 15)] + [(1, 2)])
    levels = grouping._levels(pairs, np.full(len(pairs), 0.2), np.arange(15))
    assert levels[0] > 0.2 > levels[1] == grouping.LEAST_LEVEL
    assert grouping._levels(pairs, np.full(len(pairs), 0.2), np.arange(15).clip(0, 2))[0] == levels[1]


def test_a_family_too_large_to_compare_in_full_stays_whole():
    random = np.random.default_rng(0)

    def variant(text):
        return " ".join(
            random.choice([*"CDEFGA"]) + it[1:] if random.random() < 0.1 else it for it in text.split()
        )

    texts = [variant(text) for text in SONGS["Joy"][:2] for _ in range(60)] + SONGS["Twinkle"]
    assert [*map(len, group([Tune.of(traits_of(tune(text))) for text in texts]).groups)] == [120, 3]


def test_aligned_notes_share_a_column_and_a_changed_one_is_marked(project):
    plain = SONGS["Twinkle"][0]
    variants = [
        tune(plain),
        tune(plain.replace("A A", "A:1/2 B:1/2 A", 1), transpose=2),
        tune(plain.replace("F F", "F A", 1)),
    ]
    stack = project.explore.stack(project.melodies.add(variants, no_songs=True).ids)
    first, ornamented, changed = stack.rows
    assert [it.column for it in ornamented if it.aligned] == [it.column for it in first]
    assert [it.pitch for it in ornamented if it.aligned] == [it.pitch for it in first]
    assert [index for index, it in enumerate(changed) if not it.usual] == [8]
    assert {column: share for column, share in stack.stability.items() if share < 1} == {
        first[8].column: 2 / 3
    }


def test_a_long_passage_without_partners_is_cut_short(project):
    texts = [*SONGS["Twinkle"], f"{SONGS['Twinkle'][0]} {STRANGER}"]
    *_, longest = project.explore.stack(project.melodies.add(map(tune, texts), no_songs=True).ids).rows
    assert len(longest) + sum(note.omitted for note in longest) == len(texts[-1].split()) > len(longest) + 10
