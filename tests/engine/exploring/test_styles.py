import random

import numpy as np
import pytest

from scoreseek.engine.melodies import open_files
from scoreseek.errors import InputError
from scoreseek.melody.files import read_text
from scoreseek.melody.interpret import interpret
from scoreseek.melody.ranking.traits import traits_of
from scoreseek.melody.styles.names import pattern_name
from scoreseek.melody.styles.patterns import Kind, kind_of, patterns_of
from tests.melody.tunes import tune, write_abc

RHYTHMS = {"dotted": ["3/2 1/2", "1/2 3/2", "3/4 1/4 1", "3 1"], "long": ["2", "1 1", "4", "2 1 1"]}


def dance(kind, seed):
    chance = random.Random(seed)
    lengths = " ".join(chance.choices(RHYTHMS[kind], k=16)).split()
    return " ".join(f"{chance.choice('CDEFGABc')}:{length}" for length in lengths)


@pytest.fixture
def dances(project):
    """Ten of each kind, two from each of five villages."""
    for seed in range(20):
        kind = [*RHYTHMS][seed % 2]
        ids = project.melodies.add(tune(dance(kind, seed)), no_songs=True).ids
        project.melodies.set_field(ids, "kind", kind.upper() if seed == 4 else kind)
        project.melodies.set_field(ids, "village", str(seed // 4))
    return project


def test_a_field_is_learnt_by_each_method_with_its_groups_kept_whole(dances, tmp_path):
    classification = dances.explore.classification("Kind", "village")
    assert sorted(sorted(fold.members) for fold in classification.folds) == [
        [*range(n, n + 4)] for n in range(1, 21, 4)
    ]
    ((_, opened),) = open_files([write_abc(tmp_path / "new.abc", dance("long", 99))])
    for method in ("best", "trees", "paper"):
        assert classification.evaluate(method).accuracy >= 0.8
        assert classification.guess([opened], method)[0][0].value == "long"
    strongest = classification.telling["dotted"][0]
    assert strongest.inside - strongest.outside > 0.7


def test_a_field_that_the_music_does_not_show_is_not_learnt(dances):
    assert dances.explore.classification("village").evaluate().accuracy < 0.5


def test_variants_of_one_tune_share_a_fold(dances):
    ids = dances.melodies.add(tune(f"{dance('dotted', 0)} C:2 D:2"), no_songs=True).ids
    dances.melodies.set_field(ids, "kind", "dotted")
    assert any({1, *ids} <= fold.members for fold in dances.explore.classification("kind").folds)


def test_what_cannot_be_classified_is_refused(dances):
    with pytest.raises(InputError, match="there are name, song"):
        dances.explore.classification("genre")
    with pytest.raises(InputError, match="to learn from and to test on"):
        dances.explore.classification("kind", "kind").evaluate()
    with pytest.raises(InputError, match="two different values"):
        dances.explore.classification("song")


def test_every_kind_of_pattern_has_a_name():
    work = read_text("X:1\nM:3/4\nL:1/4\nK:C\nV:1\nc>de|z2g|e3|\nV:2\nC2C|G,2G,|C3|\n")
    works = work, read_text("X:1\nM:3/4\nL:1/4\nK:C\nc>de|z2g|e3|dcB|c3|\n")
    codes = np.concatenate([patterns_of(it, traits_of(interpret(it))).codes for it in works])
    assert set(map(kind_of, codes.tolist())) == set(Kind)
    named = {
        "intervals +2 +2",
        "lengths 1 rest 2 1",
        "metre 3/4",
        "ends G5 E5",
        "a bar with notes at 0, 1/2, 2/3",
        "notes at 1/2, 2/3 | 2/3 of the bar",
    }
    assert named <= set(map(pattern_name, codes.tolist()))
