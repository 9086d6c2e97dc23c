import json
from fractions import Fraction

import pytest
from click.testing import CliRunner

from scoreseek.cli.main import commands
from scoreseek.engine.identification import Kind
from scoreseek.engine.project import Project
from scoreseek.engine.works import Span
from scoreseek.errors import InputError
from scoreseek.melody.files.volpiano import read_volpiano
from scoreseek.notation.work import Work
from tests.tunes import read_as, score, tokens, tune, voice, write_scores

EDITION = [*tune(2)[:12], (None, 2), *tune(2)[12:]]


@pytest.fixture
def project(choirbook):
    kyrie = Work(
        "Kyrie",
        (voice(tune(1), up=7), voice(EDITION, 3, Fraction(1, 2), "Tenor")),
        metadata={"composer": "Anon."},
    )
    choirbook.melodies.add_pieces((work.title, work.title, work) for work in (kyrie, score("Gloria", 3, 4)))
    return choirbook


def each_alone(project):
    """Whatever counterpoint makes of invented tunes, each voice is a work."""
    while work := next((work for work in project.works.all() if len(work.voices) > 1), None):
        project.works.move(work, 0)
    return project.works.all()


def collated(project, symbols):
    (staff,) = read_as(project, symbols)
    return staff, project.proofreader.collate(project.identifier.passage([Span(staff)]).answer.links[0])


def test_the_command_names_each_voice_among_melodies_and_libraries(project, tmp_path):
    read_as(project, tokens(EDITION), tokens(tune(99)), tokens(tune(6)))
    project.libraries.add(write_scores(tmp_path / "masses", score("Credo", 5, 7, 6)))
    result = CliRunner().invoke(
        commands, ["pages", "identify", str(project.path), "--json"], catch_exceptions=False
    )
    known, unknown, shelved = voices = json.loads(result.stdout)
    assert [[(it["page"], it["staff"]) for it in voice["staves"]] for voice in voices] == [
        [("hosanna", n)] for n in (1, 2, 3)
    ]
    assert [voice["none_of_these"] for voice in voices] == [False, True, False]
    expected = {
        "song": "Kyrie",
        "part": 2,
        "composer": "Anon.",
        "voice": "Tenor",
        "agreeing": 36,
        "library": None,
    }
    assert known["candidates"][0].items() >= expected.items()
    assert shelved["candidates"][0].items() >= {"song": "Credo", "part": 3, "library": "masses"}.items()
    assert unknown["candidates"][0]["chance"] > 0.01 > 1e-9 > known["candidates"][0]["chance"]
    assert sum(it["probability"] for it in unknown["candidates"]) + unknown[
        "none_probability"
    ] == pytest.approx(1)


def test_with_nothing_to_compare_with_the_answer_is_none(choirbook):
    result = CliRunner().invoke(commands, ["pages", "identify", str(choirbook.path)], catch_exceptions=False)
    assert (result.stdout.count("none of these"), "nothing to compare with" in result.stderr) == (4, True)


def test_a_passage_gives_its_bars_and_the_answer_follows_the_melodies(project):
    (staff,) = read_as(project, tokens(tune(4)))
    passage = [Span(staff, 20 + 12 * 18)]
    onsets = [note.onset for note in voice(tune(4)).notes]
    assert project.identifier.passage(passage).answer.bars == f"{onsets[16] // 8 + 1}–{onsets[-1] // 8 + 1}"
    project.undo()
    assert project.identifier.passage(passage).none_of_these


def test_the_voices_of_a_work_give_one_row(project):
    read_as(project, tokens(tune(3)), tokens(tune(4)))
    work = project.works.merge(*each_alone(project))
    found = project.identifier.work(work)
    assert [candidate.entry.title for candidate in found.candidates] == ["Gloria", "Kyrie"]
    assert (found.answer.voices, found.answer.notes) == ("Part of 3, Part of 4", "72 of 72")


def test_concordances_give_one_row_for_a_pair_with_chance_below(choirbook):
    run = [(step % 9, 1) for step in range(14)]
    copy = [(step + (at == 9), length) for at, (step, length) in enumerate(tune(1))]
    read_as(choirbook, *map(tokens, (tune(1), run + tune(2, 20), copy, tune(3, 20) + run[:8])))
    works = each_alone(choirbook)
    first, *rest = choirbook.identifier.concordances()
    assert (first.work, first.other, first.kind, first.candidate.notes) == (
        works[0],
        works[2],
        "same piece",
        "35 of 36",
    )
    assert [it.kind for it in rest] == ["may be chance"] * 5
    assert choirbook.identifier.concordances(between_books=True) == []
    found = choirbook.identifier.find(score("Sought", 50, 1, up=2))
    assert [(it.work, it.candidate.voices) for it in found if it.candidate.is_telling] == [
        (works[0], "Part of 1"),
        (works[2], "Part of 1"),
    ]


def test_a_verdict_on_a_concordance_is_kept_cited_and_undone(choirbook):
    read_as(choirbook, *map(tokens, (tune(1), tune(2, 20), tune(1), tune(3, 20))))
    each_alone(choirbook)
    identifier, melody = choirbook.identifier, score("Sought", 1)

    def cited():
        return sum(len(entry.concordances) for entry in choirbook.inventory.entries())

    found = identifier.concordances()
    assert cited() == 2
    identifier.judge(found[:1], False)
    assert cited() == 0
    identifier.judge(found[:2], True)
    identifier.judge(identifier.find(melody)[:1], False)
    assert [it.verdict for it in identifier.concordances()[:3]] == ["accepted", "accepted", ""]
    assert [it.accepted for it in identifier.find(melody)[:2]] == [False, None]
    assert {it.accepted for it in identifier.find(score("Sought", 1, up=1))} == {None}
    assert (cited(), choirbook.notes.all()) == (4, [])
    identifier.judge(found[:1], None)
    assert [it.accepted for it in identifier.judged(found[:2])] == [None, True]
    for _ in range(3):
        choirbook.undo()
    assert [it.accepted for it in identifier.judged(found[:2])] == [False, None]


def test_all_that_agrees_is_confirmed_in_one_step(project):
    staff, collation = collated(project, tokens(EDITION))
    assert (collation.transposition, collation.scale) == (-3, 2)
    project.proofreader.confirm_agreeing(collation)
    assert project.pages.staff(staff).known
    project.undo()
    assert project.pages.staff(staff).corrected is None


def test_each_difference_is_a_misreading_or_a_variant(project):
    right = tokens(EDITION)
    read = [*right]
    read[1], read[6] = (
        "note.minima-L6",
        right[6].replace("note.", "note.brevis-").partition("-")[0] + right[6][-3:],
    )
    read[13] = "rest.brevis-L3"
    read.insert(30, "note.minima-S0")
    del read[22]
    staff, collation = collated(project, read)
    kinds = [Kind.PITCH, Kind.LENGTH, Kind.RESTS, Kind.MISSING, Kind.EXTRA]
    assert [item.kind for item in collation.items if item.is_open] == kinds

    collation = project.proofreader.confirm_agreeing(collation)
    while item := next((item for item in collation.items if item.is_open), None):
        assert not project.pages.staff(staff).known
        collation = (
            project.proofreader.follow_edition if item.can_follow_edition else project.proofreader.keep
        )(collation, item)
    right[13] = read[13]
    assert project.pages.staff(staff).truth[2:-2] == tuple(right[1:])
    assert [(item.kind, item.tokens) for item in collation.items if item.is_variant] == [
        (Kind.RESTS, (read[13],))
    ]


def test_a_doubtful_sign_keeps_its_staff_from_being_confirmed(project):
    read = tokens(EDITION)
    read.insert(5, (("accidental.sharp-L3", 0.6), ("", 0.4)))
    staff, collation = collated(project, read)
    assert [item.kind for item in project.proofreader.confirm_agreeing(collation).items if item.is_open] == [
        Kind.DOUBT
    ]
    assert not project.pages.staff(staff).known


def test_neither_chance_nor_a_stale_collation_can_confirm(project):
    staff, collation = collated(project, tokens(EDITION))
    by_chance = project.proofreader.collate(project.identifier.passage([Span(staff)]).candidates[1].links[0])
    with pytest.raises(InputError, match="may be chance"):
        project.proofreader.confirm_agreeing(by_chance)
    read_as(project, tokens(tune(50)))
    with pytest.raises(InputError, match="changed in the meantime"):
        project.proofreader.confirm_agreeing(collation)


def test_a_score_is_not_its_own_match(project):
    assert project.melodies.identify(project.melodies.variations()[0].id).none_of_these


def test_a_chant_is_named_by_its_tune_and_words(tmp_path):
    def chant(seed, spacing):
        letters = ["cdefghjkl"[step] for step, _ in tune(seed)]
        return read_volpiano(
            "".join(letter + "--" + "-" * (at % spacing == 0) for at, letter in enumerate(letters))
        )

    with Project(tmp_path / "p.scoreseek", create=True) as project:
        project.melodies.add_pieces(
            (f"{seed}/{n}", "copy", chant(seed, n)) for seed in (1, 2) for n in (2, 3, 5)
        )
        assert project.melodies.identify(chant(2, 3)).candidates[0].song == "2/3"


def test_damaged_lines_are_made_again(project):
    with project.database.transaction() as sql:
        sql.execute("UPDATE lines SET data = x'ffffff7f'")
    assert len(project.melodies.parts.shelf(scores=True).shelf.index) == 4
