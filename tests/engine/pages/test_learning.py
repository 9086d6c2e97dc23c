from contextlib import nullcontext

import pytest

from scoreseek.engine import extras
from scoreseek.engine.pages import learning
from scoreseek.engine.project import Project
from scoreseek.errors import InputError
from scoreseek.manuscript import correction
from tests.songbook import PAGES, write_songbook

needs_torch = pytest.mark.skipif(not extras.is_installed("train"), reason="needs the train extra")


@pytest.fixture
def transcribed(indexed, songbook):
    indexed.pages.add([write_songbook(songbook, transcribed=PAGES)])
    return indexed


@needs_torch
def test_a_model_that_is_no_better_is_not_kept(transcribed):
    from scoreseek.manuscript.neural.training import Budget

    for staff in transcribed.pages.known_staves():
        transcribed.staves.correct(staff.id, correction.accept_all(staff.recognised))
    lesson = transcribed.learning.learn_hand(budget=Budget(2, 60))
    assert (lesson.trained, lesson.held_out, lesson.before, lesson.key) == (2, 2, 0, None)
    assert list(transcribed.models.names()) == ["neural", "hmm"]


@needs_torch
@pytest.mark.parametrize(("after", "kept"), [((0.04, 5.0), True), ((0.04, 5.9), False), ((0.05, 5.0), False)])
def test_a_tie_goes_to_the_new_model_only_if_it_is_clearly_surer(transcribed, monkeypatch, after, kept):
    from scoreseek.manuscript.neural.training import Budget

    verdicts = iter([(0.04, 6.0), after])
    monkeypatch.setattr(learning, "_judge", lambda recogniser, samples: next(verdicts))
    transcribed.learning.learn_hand(budget=Budget(1, 60))
    assert (transcribed.models.key != "neural") == kept


@needs_torch
def test_a_book_with_no_known_staff_is_learnt_from_its_own_readings(tmp_path, monkeypatch):
    from scoreseek.manuscript.neural.training import Budget

    monkeypatch.setattr(learning, "FEWEST_UNKNOWN", 4)
    with Project(tmp_path / "unknown.scoreseek", create=True) as project:
        project.pages.add([write_songbook(tmp_path / "songbook")])
        lesson = project.learning.learn_hand(budget=Budget(2, 60))
        assert (lesson.trained, lesson.self_taught, lesson.held_out) == (0, 4, 0)
        assert project.models.names()[project.models.key] == "songbook, self-taught"
        assert project.pages.known_staves() == []


@needs_torch
def test_too_few_staves_are_refused(indexed):
    with pytest.raises(InputError, match="confirm 2 more staves"):
        indexed.learning.learn_hand()


def test_a_staff_that_the_transcription_lacks_counts_as_errors(indexed, songbook):
    (songbook / "f1r.agnostic").write_text(" ".join(PAGES["f1r"][0]))
    indexed.pages.add([songbook])
    extra = len(PAGES["f1r"][1]) / len(PAGES["f1r"][0])
    assert indexed.learning.evaluate().symbol_error == pytest.approx(extra, abs=0.15)


def test_only_staves_that_nobody_vouches_for_are_suggested(indexed):
    indexed.models.use("hmm")  # which has doubts about any handwriting
    indexed.pages.index()
    assert {(staff.page, staff.number) for staff in indexed.learning.suggestions()} == {(2, 1), (2, 2)}


def test_a_missing_extra_is_named_with_its_command(transcribed, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r'-m pip install .*"onnx.*"torch'):
        transcribed.learning.train("neural", "scribe")


@pytest.mark.parametrize(("script", "complaint"), [("exit 0", None), ("echo no room >&2; exit 1", "no room")])
def test_installing_an_extra_calls_pip_and_passes_on_its_complaint(tmp_path, monkeypatch, script, complaint):
    python = tmp_path / "python"
    python.write_text(f'#!/bin/sh\necho "$@" > "{tmp_path}/call"\nsleep 0.3\n{script}\n')
    python.chmod(0o755)
    monkeypatch.setattr("sys.executable", str(python))
    with pytest.raises(InputError, match=complaint) if complaint else nullcontext():
        extras.install("train")
    assert (tmp_path / "call").read_text().split() == [
        "-m",
        "pip",
        "install",
        "--only-binary=:all:",
        *extras.requirements("train"),
    ]
