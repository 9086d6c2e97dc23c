from dataclasses import replace
from fractions import Fraction

import pytest

from scoreseek.engine.exploring import cause_of
from scoreseek.engine.melodies import Choices, Difference
from scoreseek.errors import InputError
from scoreseek.melody.ranking.evaluation import Fold
from scoreseek.notation.work import Key, Metre
from tests.melody.tunes import SONGS, STRANGER, tune


def explained(project, id, method="best"):
    evaluation = project.melodies.evaluate(method, folds="loo")
    (miss,) = (miss for miss in evaluation.misses if miss.id == id)
    return cause_of(project.melodies, evaluation, miss)


def is_mended(project, cause, id, method="best"):
    cause.mend(project.melodies)
    return id not in [miss.id for miss in project.melodies.evaluate(method, folds="loo").misses]


def test_a_wrong_label_is_named_and_mended(songs):
    songs.melodies.move([7], "Joy")
    cause = explained(songs, 7)
    assert (cause.kind, cause.song, is_mended(songs, cause, 7)) == ("label", "Twinkle", True)


def test_a_wrong_tonic_is_named_and_mended(songs):
    songs.melodies.set_choices(4, Choices(key=Key(7)))
    cause = explained(songs, 4, "paper")
    assert (cause.kind, cause.choices.key, is_mended(songs, cause, 4, "paper")) == ("tonic", Key(0), True)


def test_another_metre_is_named_and_mended(songs):
    songs.melodies.add(tune(STRANGER, "3/8"), song="Stranger")
    songs.melodies.set_choices(2, Choices(metre=Metre(3, 8), pickup=Fraction(0)))
    cause = explained(songs, 2, "edit")
    assert (cause.kind, cause.choices.metre, is_mended(songs, cause, 2, "edit")) == (
        "metre",
        Metre(4, 4),
        True,
    )


def test_a_fragment_is_named(songs):
    (id,) = songs.melodies.add(tune(" ".join(SONGS["Joy"][0].split()[:8])), song="Joy").ids
    songs.melodies.add([tune("C E G c c G E C"), tune("C E G c c G E D")], song="Call")
    assert explained(songs, id, "edit").kind == "fragment"


def test_a_twin_in_the_same_fold_is_named_and_otherwise_no_cause_is_made_up(songs):
    (id,) = songs.melodies.add(tune(STRANGER), song="Joy").ids
    alone = songs.melodies.evaluate(folds="loo")
    (miss,) = alone.misses
    cause = cause_of(songs.melodies, alone, miss)
    assert cause.kind == "none"
    assert "Unrelated melodies can be as alike" in cause.finding
    with pytest.raises(InputError, match="no edit"):
        cause.mend(songs.melodies)
    (twin,) = songs.melodies.add(tune(f"{STRANGER} C:4"), song="Joy").ids
    together = replace(alone, folds=(Fold(miss.fold, frozenset({id, twin})),))
    assert cause_of(songs.melodies, together, miss).kind == "twin"


def test_two_methods_are_compared_by_mcnemars_test(songs):
    assert [Difference(*pair).p for pair in [(0, 0), (0, 6), (9, 1)]] == [1, 2 / 64, 22 / 1024]
    best = songs.melodies.evaluate()
    worse = replace(best, outcomes=tuple(replace(it, rank=1 + (it.id <= 6)) for it in best.outcomes))
    assert (best.against(worse), best.against(worse).is_significant) == ((6, 0), True)


def test_the_discount_changes_the_papers_model_and_its_explanations(songs):
    low, high = (songs.melodies.evaluate("paper", discount=it) for it in (0.1, 0.9))
    scores = [songs.melodies.explain_outcome(it, it.outcomes[0]).second.score for it in (low, high)]
    assert scores[0] < scores[1] - 1
    assert low.outcomes != high.outcomes
    with pytest.raises(InputError, match="discount"):
        songs.melodies.evaluate("paper", discount=1)
